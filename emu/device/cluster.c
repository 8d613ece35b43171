/* What device code asks about its cluster, and about the shared memory of other blocks in it. */
#include "check/shared.h"
#include "check/short_address.h"
#include "core/schedule.h"
#include "memory/address.h"

#include <cuemu/device/cluster_calls.h>

static unsigned along(struct xyz xyz, int axis)
{
    return axis == 0 ? xyz.x : axis == 1 ? xyz.y : xyz.z;
}

unsigned cuemu_rt_cluster_value(int value, int axis)
{
    const struct block *const block = schedule_caller(NULL)->block;
    const struct launch_plan *const plan = &block->worker->launch->plan;
    switch (value) {
    case CUEMU_CLUSTER_SHAPE:
        return along(plan->cluster, axis);
    case CUEMU_CLUSTER_BLOCK_INDEX:
        return along(block->index, axis) % along(plan->cluster, axis);
    case CUEMU_CLUSTER_GRID:
        return along(plan->config.grid, axis) / along(plan->cluster, axis);
    case CUEMU_CLUSTER_INDEX:
        return along(block->index, axis) / along(plan->cluster, axis);
    case CUEMU_CLUSTER_BLOCKS:
        return plan->cluster_blocks;
    case CUEMU_CLUSTER_BLOCK_RANK:
        return block->cluster_rank;
    default:
        return plan->config.cluster.x != 0;
    }
}

void *cuemu_rt_map_shared(uint64_t address, unsigned rank)
{
    const struct launch_plan *const plan = plan_of(schedule_caller(NULL));
    if (plan->has_real_addresses)
        schedule_fail("another block's shared memory needs a kernel that `cuemu cc` has built");
    return shared_object_at(plan, address)
               ? address_pointer(address_in_rank(address, rank))
               : cuemu_rt_shared_pointer(cuemu_rt_short_address(address));
}

unsigned cuemu_rt_shared_rank(uint64_t address)
{
    const struct thread *const thread = schedule_caller(NULL);
    return shared_object_at(plan_of(thread), address) ? address_rank(address)
                                                      : thread->block->cluster_rank;
}
