#include "module/shared_layout.h"

#include "base/alloc.h"
#include "base/map.h"
#include "base/round.h"
#include "memory/address.h"

#include <stdlib.h>

/* The fast checks take an aligned address for an aligned offset in its variable. */
enum { LEAST_ALIGNMENT = 16 };

/* A variable, however many units describe it. */
struct placement {
    const struct cuemu_variable *variable;
    uint64_t offset; /* 0 until it is placed */
    size_t *kernels; /* those that reach it */
    size_t kernel_count;
};

/* The static variables that one kernel reaches, in source order. */
struct reach {
    struct placement **placements;
    size_t count;
};

struct layout {
    struct map placements; /* by address */
    struct reach *reaches; /* for each kernel */
};

static uint64_t align_for(const struct cuemu_variable *variable, uint64_t offset)
{
    return round_up(offset,
                    variable->alignment > LEAST_ALIGNMENT ? variable->alignment : LEAST_ALIGNMENT);
}

static uint64_t end_of(const struct placement *placement)
{
    return placement->offset + placement->variable->size;
}

static struct placement *placement_of(struct layout *layout, const struct cuemu_variable *variable)
{
    struct placement *placement = map_get(&layout->placements, variable->address);
    if (!placement) {
        placement = alloc_zeroed(1, sizeof *placement);
        placement->variable = variable;
        map_put(&layout->placements, variable->address, placement);
    }
    return placement;
}

static void add_reach(struct layout *layout, size_t kernel, struct placement *placement)
{
    *APPEND(placement->kernels, placement->kernel_count) = kernel;
    *APPEND(layout->reaches[kernel].placements, layout->reaches[kernel].count) = placement;
}

/* A variable that no kernel names is for those that call into other units. */
static void add_unnamed(struct layout *layout, const struct module *module,
                        const struct cuemu_variable *variable)
{
    if (map_get(&layout->placements, variable->address))
        return;
    struct placement *const placement = placement_of(layout, variable);
    for (size_t k = 0; k < module->kernel_count; k++)
        if (module->kernels[k].info->traits & CUEMU_TRAIT_OPEN)
            add_reach(layout, k, placement);
}

static void find_reaches(struct layout *layout, const struct module *module)
{
    for (size_t k = 0; k < module->kernel_count; k++) {
        const struct cuemu_kernel *const info = module->kernels[k].info;
        for (uint32_t i = 0; i < info->shared_count; i++)
            if (info->shared[i]->storage == CUEMU_STORAGE_SHARED)
                add_reach(layout, k, placement_of(layout, info->shared[i]));
    }
    for (size_t u = 0; u < module->unit_count; u++)
        for (uint32_t i = 0; i < module->units[u]->variable_count; i++)
            if (module->units[u]->variables[i].storage == CUEMU_STORAGE_SHARED)
                add_unnamed(layout, module, &module->units[u]->variables[i]);
}

/* A variable that would overlap this one at the offset, in a kernel that reaches both; or NULL. */
static const struct placement *obstacle(const struct layout *layout,
                                        const struct placement *placement, uint64_t offset)
{
    for (size_t k = 0; k < placement->kernel_count; k++) {
        const struct reach *const reach = &layout->reaches[placement->kernels[k]];
        for (size_t i = 0; i < reach->count; i++) {
            const struct placement *const other = reach->placements[i];
            if (other->offset && other->offset < offset + placement->variable->size &&
                offset < end_of(other))
                return other;
        }
    }
    return NULL;
}

/* Takes the first gap from the offset on. What no block could hold may overlap. */
static void place(const struct layout *layout, struct placement *placement, uint64_t offset)
{
    const struct cuemu_variable *const variable = placement->variable;
    offset = align_for(variable, offset);
    for (const struct placement *other; (other = obstacle(layout, placement, offset));)
        offset = align_for(variable, end_of(other));
    placement->offset = offset + variable->size <= SHARED_OFFSET_LIMIT
                            ? offset
                            : align_for(variable, SHARED_FIRST_OFFSET);
}

static void place_common(const struct layout *layout, const struct reach *reach)
{
    for (size_t i = 0; i < reach->count; i++)
        if (!reach->placements[i]->offset && reach->placements[i]->kernel_count > 1)
            place(layout, reach->placements[i], SHARED_FIRST_OFFSET);
}

static void place_own(const struct layout *layout, const struct reach *reach, struct kernel *kernel)
{
    uint64_t end = SHARED_FIRST_OFFSET;
    for (size_t i = 0; i < reach->count; i++)
        if (reach->placements[i]->offset && end_of(reach->placements[i]) > end)
            end = end_of(reach->placements[i]);
    for (size_t i = 0; i < reach->count; i++)
        if (!reach->placements[i]->offset) {
            place(layout, reach->placements[i], end);
            end = end_of(reach->placements[i]);
        }
    end = round_up(end, LEAST_ALIGNMENT);
    for (uint32_t i = 0; i < kernel->info->shared_count; i++)
        if (kernel->info->shared[i]->storage == CUEMU_STORAGE_DYNAMIC_SHARED)
            end = align_for(kernel->info->shared[i], end);
    kernel->dynamic_shared_offset = end;
}

static void free_placement(void *value)
{
    free(((struct placement *)value)->kernels);
    free(value);
}

void shared_layout_assign(struct module *module)
{
    struct layout layout = {.reaches = alloc_zeroed(module->kernel_count, sizeof(struct reach))};
    find_reaches(&layout, module);
    for (size_t k = 0; k < module->kernel_count; k++)
        place_common(&layout, &layout.reaches[k]);
    for (size_t k = 0; k < module->kernel_count; k++)
        place_own(&layout, &layout.reaches[k], &module->kernels[k]);
    for (size_t u = 0; u < module->unit_count; u++)
        for (uint32_t i = 0; i < module->units[u]->variable_count; i++) {
            struct cuemu_variable *const variable = &module->units[u]->variables[i];
            if (variable->storage == CUEMU_STORAGE_SHARED)
                variable->address += placement_of(&layout, variable)->offset;
        }
    for (size_t k = 0; k < module->kernel_count; k++)
        free(layout.reaches[k].placements);
    free(layout.reaches);
    map_free(&layout.placements, free_placement);
}
