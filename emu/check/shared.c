#include "check/shared.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "base/round.h"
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
    dynamic.base = ADDRESS_DYNAMIC_SHARED;
    dynamic.size = plan->config.shared_bytes;
    add_shared(plan, dynamic);
    if (!plan->capability->faults)
        plan->shared_storage_bytes += plan->capability->shared_bytes;
    if (kernel->traits & CUEMU_TRAIT_OPEN)
        add_other_units_shared(plan);
}

bool shared_create(struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    struct check_block *const check = check_block(block);
    check->views = alloc_zeroed(plan->shared_count, sizeof *check->views);
    check->shared = aligned_alloc(STORAGE_ALIGNMENT,
                                  round_up(plan->shared_storage_bytes + 1, STORAGE_ALIGNMENT));
    for (size_t i = 0; check->shared && i < plan->shared_count; i++) {
        struct region *const region = &plan->shared[i].region;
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
    free(check->shared);
}

void shared_clear(struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct check_block *const check = check_block(block);
    memset(check->shared, 0, plan->shared_storage_bytes);
    for (size_t i = 0; plan->tracking && i < plan->shared_count; i++) {
        memset(check->views[i].written, 0, bits_bytes(check->views[i].size));
        shadow_clear_view(&check_worker(block->worker)->shadow, &check->views[i]);
    }
}

struct view *shared_view(const struct block *block, uint64_t address)
{
    const struct launch *const launch = block->worker->launch;
    for (size_t i = 0; i < launch->plan.shared_count; i++)
        if (launch->plan.shared[i].region.base >> SLOT_SHIFT == address >> SLOT_SHIFT)
            return &check_block(block)->views[i];
    return NULL;
}

bool shared_has_real_address(const struct block *block, uint64_t address)
{
    const struct check_block *const check = check_block(block);
    return region_contains(&check->real_static, address, 1) ||
           region_contains(&check->real_dynamic, address, 1);
}
