#include "launch/inspect.h"

#include "base/bits.h"
#include "check/race.h"
#include "check/shared.h"
#include "check/undo.h"
#include "core/converge.h"
#include "core/schedule.h"
#include "device/barrier.h"
#include "launch/state.h"
#include "launch/uninstrumented.h"
#include "memory/address.h"

#include <string.h>

void cuemu_rt_line(const struct cuemu_site *site)
{
    struct thread *const thread = schedule_caller(site);
    OBSERVE(thread, site, line, site);
}

void launch_observe(struct launch *launch, const struct observer *observer)
{
    launch->observer = observer ? *observer : (struct observer){0};
    launch->careful = launch->plan.capability->lockstep || launch->observer.access;
    cuemu_rt_running.stepping = launch->observer.line != NULL;
    if (here.thread)
        windows_choose(here.worker, here.thread);
}

uint64_t launch_skip_output(struct launch *launch, uint64_t count)
{
    const uint64_t old = device_launch(launch)->prints_shown;
    device_launch(launch)->prints_shown = count;
    return old;
}

void launch_run_only(struct launch *launch, struct thread *thread)
{
    launch->run.only = thread;
    if (thread)
        converge_unpark(thread);
}

const struct finding_list *launch_findings(const struct launch *launch)
{
    return &launch->findings;
}

struct device *launch_device(const struct launch *launch)
{
    return launch->device;
}

static struct block *resident_block(const struct launch *launch, uint64_t number)
{
    const struct worker *const worker = launch->workers[0];
    uint64_t rank = 0;
    if (!seed_order_rank_of(&launch->order, number, &rank))
        return NULL;
    for (size_t i = 0; i < worker->resident_count; i++)
        if (worker->residents[i]->rank == rank)
            return worker->residents[i];
    return NULL;
}

enum block_state launch_block_state(const struct launch *launch, uint64_t block)
{
    uint64_t rank = 0;
    if (!seed_order_rank_of(&launch->order, block, &rank) ||
        !seed_order_has_started(&launch->order, rank))
        return BLOCK_PENDING;
    const struct block *const resident = resident_block(launch, block);
    return resident && !whole_block(resident)->has_ended ? BLOCK_RESIDENT : BLOCK_DONE;
}

struct thread *launch_thread(const struct launch *launch, uint64_t block, unsigned thread)
{
    const struct block *const resident = resident_block(launch, block);
    return resident && thread < launch->plan.block_threads ? &resident->threads[thread] : NULL;
}

void thread_view(const struct thread *thread, struct thread_view *view)
{
    enum thread_state state = thread->state;
    if (thread_is_ready(thread) && state != THREAD_NEW)
        state = THREAD_READY;
    const unsigned barrier =
        state == THREAD_AT_NAMED_BARRIER ? (unsigned)meeting_of(thread)->operand : 0;
    *view = (struct thread_view){
        .state = barrier == BARRIER_OF_CLUSTER ? THREAD_AT_CLUSTER_BARRIER : state,
        .barrier = barrier % BARRIERS_PER_BLOCK,
        .block = thread->block->index,
        .thread = thread->index,
        .block_number = seed_order_number_of(&launch_of(thread)->order, thread->block->rank),
        .thread_number = thread->number,
        .cluster_rank = thread->block->cluster_rank,
    };
    if (state == THREAD_NEW || state == THREAD_EXITED)
        return;
    view->site = thread->site;
    view->calls = thread->calls;
    view->frame_pointer = thread->frame_pointer;
    view->stack_low = thread->fiber->low;
    view->stack_high = thread->fiber->top;
}

uint64_t thread_shared_owner(const struct thread *thread, uint64_t address)
{
    const struct block *const owner = shared_owner(thread->block, address) ?: thread->block;
    return xyz_to_linear(owner->index, plan_of(thread)->config.grid);
}

struct spot {
    unsigned char *host;
    unsigned char *written; /* may be NULL */
    uint64_t offset;        /* in the bitmap */
    struct region *region;  /* if it is global or constant memory */
};

static unsigned char *find_in_stack(const struct thread *thread, uint64_t address, size_t size)
{
    if (!thread || !thread->fiber)
        return NULL;
    if (address_is_local(address)) {
        const struct local local =
            address_decode_local(address, thread->fiber->top, thread->number);
        address = local.variable ? local.real + (uint64_t)local.offset : 0;
    }
    const struct region stack = {.base = thread->fiber->low,
                                 .size = thread->fiber->top - thread->fiber->low};
    return region_contains(&stack, address, size) ? address_pointer(address) : NULL;
}

static struct spot find(const struct launch *launch, const struct thread *thread, uint64_t address,
                        size_t size)
{
    unsigned char *host = find_in_stack(thread, address, size);
    if (!host && thread)
        host = uninstrumented_find_shared(thread->block, address, size);
    if (host)
        return (struct spot){.host = host};
    const struct view *const view = thread ? shared_view(thread->block, address) : NULL;
    struct region *const region =
        view ? view->region : memory_find(launch->device->memory, address);
    if (!region || region->is_freed || !region_contains(region, address, size))
        return (struct spot){0};
    const uint64_t offset = address - region->base;
    if (view)
        return (struct spot){
            .host = view->host + offset, .written = view->written, .offset = offset};
    return (struct spot){.host = region->host ? region->host + offset : NULL,
                         .written = region->written,
                         .offset = offset,
                         .region = region};
}

/* A debugger may look anywhere in a stack, the sanitizer's red zones included. */
__attribute__((no_sanitize_address)) static void
copy_unchecked(volatile unsigned char *to, const unsigned char *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from[i];
}

bool launch_peek(const struct launch *launch, const struct thread *thread, uint64_t address,
                 void *to, bool *written, size_t size)
{
    struct spot spot = find(launch, thread, address, size);
    if (!spot.host && module_is_read_only(launch->plan.module, address, size))
        spot.host = address_pointer(address);
    if (!spot.host)
        return false;
    copy_unchecked(to, spot.host, size);
    for (size_t i = 0; written && i < size; i++)
        written[i] = !spot.written || bits_get(spot.written, spot.offset + i);
    return true;
}

bool launch_poke(struct launch *launch, const struct thread *thread, uint64_t address,
                 const void *from, size_t size)
{
    const struct spot spot = find(launch, thread, address, size);
    if (!spot.host || module_is_read_only(launch->plan.module, (uintptr_t)spot.host, 1))
        return false;
    for (uint64_t page = spot.offset >> PAGE_SHIFT;
         spot.region && page < shadow_page_count(spot.offset + size); page++)
        if (!undo_save(launch, spot.region, page))
            return false;
    copy_unchecked(spot.host, from, size);
    if (spot.written)
        bits_set(spot.written, spot.offset, size, true);
    return true;
}

bool launch_last_writer(const struct launch *launch, const struct thread *thread, uint64_t address,
                        struct writer *writer)
{
    return race_last_writer(launch, thread, address, writer);
}
