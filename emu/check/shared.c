#include "check/shared.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "base/round.h"
#include "check/short_address.h"
#include "memory/address.h"

#include <stdlib.h>
#include <string.h>

enum {
    STORAGE_ALIGNMENT = 64,
    /* On 1.x neighbours are reachable, so variables are packed as tightly as host moves allow. */
    PACKED_ALIGNMENT = 16,
};

static void add_shared(struct launch_plan *plan, struct region region)
{
    for (size_t i = 0; i < plan->shared_count; i++)
        if (plan->shared[i].region.base == region.base)
            return;
    region.was_written = false;
    const uint64_t offset =
        round_up(plan->shared_storage_bytes,
                 plan->capability->faults ? STORAGE_ALIGNMENT : PACKED_ALIGNMENT);
    *APPEND(plan->shared, plan->shared_count) =
        (struct shared_object){.region = region, .offset = offset};
    plan->shared_storage_bytes = offset + region.size;
}

static void add_other_units_shared(struct launch_plan *plan)
{
    for (size_t u = 0; u < plan->module->unit_count; u++) {
        const struct cuemu_unit *const unit = plan->module->units[u];
        for (uint32_t i = 0; i < unit->variable_count; i++)
            if (unit->variables[i].storage == CUEMU_STORAGE_SHARED)
                add_shared(plan, memory_describe_variable(&unit->variables[i]));
    }
}

void shared_lay_out(struct launch_plan *plan)
{
    const struct cuemu_kernel *const kernel = plan->config.kernel->info;
    struct region dynamic = {.kind = REGION_VARIABLE, .space = CUEMU_SPACE_SHARED};
    for (uint32_t i = 0; i < kernel->shared_count; i++) {
        const struct cuemu_variable *const variable = kernel->shared[i];
        if (variable->storage == CUEMU_STORAGE_SHARED)
            add_shared(plan, memory_describe_variable(variable));
        else if (!dynamic.variable)
            dynamic = memory_describe_variable(variable);
    }
    plan->dynamic_shared = ADDRESS_DYNAMIC_SHARED + plan->config.kernel->dynamic_shared_offset;
    dynamic.base = plan->dynamic_shared;
    dynamic.size = plan->config.shared_bytes;
    add_shared(plan, dynamic);
    if (!plan->capability->faults)
        plan->shared_storage_bytes += plan->capability->shared_bytes;
    if (kernel->traits & CUEMU_TRAIT_OPEN)
        add_other_units_shared(plan);
    short_address_assign(plan);
}

bool shared_create(struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    struct check_block *const check = check_block(block);
    check->regions = alloc_zeroed(plan->shared_count, sizeof *check->regions);
    check->views = alloc_zeroed(plan->shared_count, sizeof *check->views);
    check->shared = aligned_alloc(STORAGE_ALIGNMENT,
                                  round_up(plan->shared_storage_bytes + 1, STORAGE_ALIGNMENT));
    for (size_t i = 0; check->shared && i < plan->shared_count; i++) {
        struct region *const region = &check->regions[i];
        *region = plan->shared[i].region;
        struct view *const view = &check->views[i];
        *view = (struct view){
            .region = region, .size = region->size, .host = check->shared + plan->shared[i].offset};
        if (plan->tracking) {
            view->pages = alloc_zeroed(shadow_page_count(region->size), sizeof(struct page));
            view->written = alloc_zeroed(bits_bytes(region->size), 1);
        }
    }
    return check->shared != NULL;
}

void shared_destroy(struct block *block)
{
    const struct check_block *const check = check_block(block);
    for (size_t i = 0; i < block->worker->launch->plan.shared_count; i++) {
        free(check->views[i].pages);
        free(check->views[i].touched);
        free(check->views[i].written);
    }
    free(check->views);
    free(check->regions);
    free(check->shared);
}

void shared_clear(struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct check_block *const check = check_block(block);
    memset(check->shared, 0, plan->shared_storage_bytes);
    for (size_t i = 0; i < plan->shared_count; i++)
        check->regions[i].base = address_in_rank(check->regions[i].base, block->cluster_rank);
    for (size_t i = 0; plan->tracking && i < plan->shared_count; i++) {
        memset(check->views[i].written, 0, bits_bytes(check->views[i].size));
        shadow_clear_view(&check_worker(block->worker)->shadow, &check->views[i]);
    }
}

const struct shared_object *shared_object_at(const struct launch_plan *plan, uint64_t address)
{
    const uint64_t slot = address_in_rank(address, 0) >> SLOT_SHIFT;
    for (size_t i = 0; i < plan->shared_count; i++)
        if (plan->shared[i].region.base >> SLOT_SHIFT == slot)
            return &plan->shared[i];
    return NULL;
}

struct block *shared_owner(const struct block *block, uint64_t address)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const unsigned rank = address_rank(address);
    return rank < plan->cluster_blocks && shared_object_at(plan, address) ? block->peers[rank]
                                                                          : NULL;
}

struct view *shared_view(const struct block *block, uint64_t address)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct shared_object *const object = shared_object_at(plan, address);
    const unsigned rank = address_rank(address);
    return object && rank < plan->cluster_blocks
               ? &check_block(block->peers[rank])->views[object - plan->shared]
               : NULL;
}

uint64_t shared_at_offset(const struct block *block, uint32_t offset)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct region *before = NULL;
    for (size_t i = 0; i < plan->shared_count; i++) {
        const struct region *const region = &check_block(block)->regions[i];
        const uint32_t start = address_shared_offset(region->base);
        if (start > offset || !(region->size || region->variable))
            continue;
        if (offset - start < region->size)
            return region->base + (offset - start);
        if (!before || start > address_shared_offset(before->base))
            before = region;
    }
    return before ? before->base + (offset - address_shared_offset(before->base))
                  : SHORT_ORIGIN + offset;
}

bool shared_has_real_address(const struct block *block, uint64_t address)
{
    const struct check_block *const check = check_block(block);
    return region_contains(&check->real_static, address, 1) ||
           region_contains(&check->real_dynamic, address, 1);
}
