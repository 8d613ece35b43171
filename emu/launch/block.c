#include "launch/block.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "base/round.h"
#include "check/async_copy.h"
#include "check/ordering.h"
#include "core/schedule.h"
#include "memory/address.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STORAGE_ALIGNMENT = 64,
    /* On 1.x neighbours are reachable, so variables are packed as tightly as host moves allow. */
    PACKED_ALIGNMENT = 16,
    PLAIN_GUARD_BYTES = 1 << 20,
};

static void add_shared(struct launch *launch, struct region region)
{
    for (size_t i = 0; i < launch->shared_count; i++)
        if (launch->shared[i].region.base == region.base)
            return;
    region.was_written = false;
    const uint64_t offset =
        round_up(launch->shared_storage_bytes,
                 launch->capability->faults ? STORAGE_ALIGNMENT : PACKED_ALIGNMENT);
    *APPEND(launch->shared, launch->shared_count) = (struct shared_object){region, offset};
    launch->shared_storage_bytes = offset + region.size;
}

static void add_other_units_shared(struct launch *launch)
{
    for (size_t u = 0; u < launch->module->unit_count; u++) {
        const struct cuemu_unit *const unit = launch->module->units[u];
        for (uint32_t i = 0; i < unit->variable_count; i++)
            if (unit->variables[i].storage == CUEMU_STORAGE_SHARED)
                add_shared(launch, memory_describe_variable(&unit->variables[i]));
    }
}

void block_lay_out_shared(struct launch *launch)
{
    if (launch->module->is_plain)
        return;
    const struct cuemu_kernel *const kernel = launch->config.kernel->info;
    struct region dynamic = {.kind = REGION_VARIABLE, .space = CUEMU_SPACE_SHARED};
    for (uint32_t i = 0; i < kernel->shared_count; i++) {
        const struct cuemu_variable *const variable = kernel->shared[i];
        if (variable->storage == CUEMU_STORAGE_SHARED)
            add_shared(launch, memory_describe_variable(variable));
        else if (!dynamic.variable)
            dynamic = memory_describe_variable(variable);
    }
    dynamic.base = ADDRESS_DYNAMIC_SHARED;
    dynamic.size = launch->config.shared_bytes;
    add_shared(launch, dynamic);
    if (!launch->capability->faults)
        launch->shared_storage_bytes += launch->capability->shared_bytes;
    if (kernel->traits & CUEMU_TRAIT_OPEN)
        add_other_units_shared(launch);
}

struct view *block_shared_view(const struct block *block, uint64_t address)
{
    const struct launch *const launch = block->worker->launch;
    for (size_t i = 0; i < launch->shared_count; i++)
        if (launch->shared[i].region.base >> SLOT_SHIFT == address >> SLOT_SHIFT)
            return &block->views[i];
    return NULL;
}

/* A plain block's mapping holds its static variables while it is not running, and then its dynamic
 * shared memory between two guards. */
static unsigned char *plain_dynamic(const struct block *block)
{
    return block->shared + block->shared_mapped - PLAIN_GUARD_BYTES -
           round_up(block->worker->launch->config.shared_bytes, PACKED_ALIGNMENT);
}

static bool map_plain_shared(struct block *block, const struct launch *launch)
{
    const size_t statics = round_up(launch->module->plain.shared_bytes, (uint64_t)getpagesize());
    const size_t dynamic = round_up(launch->config.shared_bytes, (uint64_t)getpagesize());
    const size_t bytes = statics + dynamic + 2 * (size_t)PLAIN_GUARD_BYTES;
    unsigned char *const mapping = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    block->shared = mapping;
    block->shared_mapped = bytes;
    return mprotect(mapping, statics, PROT_READ | PROT_WRITE) == 0 &&
           mprotect(mapping + statics + PLAIN_GUARD_BYTES, dynamic, PROT_READ | PROT_WRITE) == 0;
}

unsigned char *block_plain_shared(const struct block *block, uint64_t address, uint64_t size)
{
    const struct launch *const launch = block->worker->launch;
    const struct plain_support *const plain = &launch->module->plain;
    if (!launch->module->is_plain)
        return NULL;
    const struct region statics = {.base = (uintptr_t)plain->shared, .size = plain->shared_bytes};
    if (region_contains(&statics, address, size))
        return (block == block->worker->block ? plain->shared : block->shared) +
               (address - statics.base);
    const struct region dynamic = block_plain_dynamic_region(block);
    return region_contains(&dynamic, address, size) ? address_pointer(address) : NULL;
}

struct region block_plain_dynamic_region(const struct block *block)
{
    return (struct region){.kind = REGION_VARIABLE,
                           .space = CUEMU_SPACE_SHARED,
                           .base = (uintptr_t)plain_dynamic(block),
                           .size = block->worker->launch->config.shared_bytes};
}

static void destroy(struct block *block)
{
    const struct launch *const launch = block->worker->launch;
    for (size_t i = 0; i < launch->shared_count; i++) {
        free(block->views[i].pages);
        free(block->views[i].touched);
        free(block->views[i].written);
    }
    for (unsigned i = 0; i < launch->block_warps; i++) {
        free(block->warps[i].rows);
        free(block->warps[i].trails);
    }
    if (block->shared_mapped)
        munmap(block->shared, block->shared_mapped);
    else
        free(block->shared);
    free(block->views);
    free(block->threads);
    free(block->by_position);
    free(block);
}

static struct block *create(struct worker *worker)
{
    const struct launch *const launch = worker->launch;
    const bool is_plain = launch->module->is_plain;
    struct block *const block = alloc_zeroed(1, sizeof *block);
    block->worker = worker;
    block->threads = calloc(launch->block_threads, sizeof *block->threads);
    block->by_position = alloc_zeroed(launch->block_threads, sizeof *block->by_position);
    block->views = alloc_zeroed(launch->shared_count, sizeof *block->views);
    if (!is_plain)
        block->shared = aligned_alloc(
            STORAGE_ALIGNMENT, round_up(launch->shared_storage_bytes + 1, STORAGE_ALIGNMENT));
    if (!block->threads || !(is_plain ? map_plain_shared(block, launch) : block->shared != NULL)) {
        destroy(block);
        return NULL;
    }
    for (size_t i = 0; i < launch->shared_count; i++) {
        struct region *const region = &launch->shared[i].region;
        struct view *const view = &block->views[i];
        *view = (struct view){.region = region,
                              .size = region->size,
                              .host = block->shared + launch->shared[i].offset};
        if (launch->tracking) {
            view->pages = alloc_zeroed(shadow_page_count(region->size), sizeof(struct page));
            view->written = alloc_zeroed(bits_bytes(region->size), 1);
        }
    }
    for (unsigned i = 0; i < launch->block_threads; i++) {
        block->threads[i].block = block;
        block->threads[i].warp = &block->warps[i / WARP_SIZE];
        block->threads[i].number = i;
        block->threads[i].index = xyz_from_linear(i, launch->config.block);
    }
    return block;
}

static void clear_shared(struct block *block, const struct launch *launch)
{
    if (launch->module->is_plain) {
        memset(block->shared, 0, launch->module->plain.shared_bytes);
        memset(plain_dynamic(block), 0, launch->config.shared_bytes);
        return;
    }
    memset(block->shared, 0, launch->shared_storage_bytes);
    for (size_t i = 0; launch->tracking && i < launch->shared_count; i++) {
        memset(block->views[i].written, 0, bits_bytes(block->views[i].size));
        shadow_clear_view(&block->worker->shadow, &block->views[i]);
    }
}

static void order_block(struct block *block, const struct launch *launch)
{
    const unsigned count = launch->block_threads;
    seed_order_threads(&launch->order, block->rank, count, block->by_position);
    for (unsigned position = 0; position < count; position++) {
        struct thread *const thread = &block->threads[block->by_position[position]];
        thread->position = position;
        thread->follower =
            &block->threads[block->by_position[position + 1 < count ? position + 1 : 0]];
    }
}

static void reset_threads(struct block *block, const struct launch *launch)
{
    const unsigned count = launch->block_threads;
    if (!block->threads[0].follower || launch->order.seed > SEED_DESCENDING)
        order_block(block, launch);
    for (struct thread *thread = block->threads; thread < block->threads + count; thread++) {
        thread->calls = NULL;
        thread->steps = thread->waited_cycles = 0;
        thread->time = 0;
        thread->state = THREAD_NEW;
        thread->taint = 0;
        if (thread->spin.site)
            thread->spin = (struct spin){0};
    }
    for (unsigned i = 0; i < launch->block_warps; i++) {
        const uint32_t live = existing_lanes(launch, i);
        block->warps[i] = (struct warp){
            .live = live, .rows = block->warps[i].rows, .trails = block->warps[i].trails};
        block->alive[i / 2] |= (uint64_t)live << i % 2 * WARP_SIZE;
    }
    block->live = count;
    schedule_wake_all(block);
}

struct block *block_start(struct worker *worker, uint64_t rank)
{
    const struct launch *const launch = worker->launch;
    struct block *const block = worker->spare_blocks ? worker->spare_blocks : create(worker);
    if (!block)
        return NULL;
    worker->spare_blocks = block->next_spare;
    memset((char *)block + offsetof(struct block, rank), 0,
           offsetof(struct block, shared) - offsetof(struct block, rank));
    block->rank = rank;
    block->index = xyz_from_linear(seed_order_number_of(&launch->order, rank), launch->config.grid);
    clear_shared(block, launch);
    reset_threads(block, launch);
    if (launch->module->is_plain && worker->block == block)
        worker->block = NULL;
    return block;
}

static void swap_plain_shared(const struct block *old, const struct block *block)
{
    const struct plain_support *const plain = &block->worker->launch->module->plain;
    if (old)
        memcpy(old->shared, plain->shared, plain->shared_bytes);
    memcpy(plain->shared, block->shared, plain->shared_bytes);
}

void block_activate(struct block *block)
{
    struct worker *const worker = block->worker;
    const struct launch *const launch = worker->launch;
    if (worker->block != block) {
        for (size_t i = 0; i < launch->shared_count; i++)
            worker->windows[(launch->shared[i].region.base >> SLOT_SHIFT) % CUEMU_WINDOW_COUNT] =
                (struct cuemu_window){0};
        if (launch->module->plain.shared_bytes)
            swap_plain_shared(worker->block, block);
        worker->block = block;
    }
    cuemu_rt_running.dynamic_shared =
        launch->module->is_plain ? plain_dynamic(block) : address_pointer(ADDRESS_DYNAMIC_SHARED);
    ordering_enter_block(block);
}

void block_finish(struct block *block)
{
    struct worker *const worker = block->worker;
    const bool cut_short = block->live || worker->launch->abandoned || worker->stopped;
    for (unsigned i = 0; cut_short && i < worker->launch->block_threads; i++) {
        struct thread *const thread = &block->threads[i];
        pending_forget_copies(thread);
        if (thread->fiber) {
            thread->fiber->next = worker->spare_fibers;
            worker->spare_fibers = thread->fiber;
            thread->fiber = NULL;
        }
    }
    if (block->async_copies)
        async_copy_finish_block(block);
    ordering_finish_block(block);
    map_free(&block->counted, free);
    block->next_spare = worker->spare_blocks;
    worker->spare_blocks = block;
}

void block_free_spares(struct worker *worker)
{
    while (worker->spare_blocks) {
        struct block *const block = worker->spare_blocks;
        worker->spare_blocks = block->next_spare;
        destroy(block);
    }
}
