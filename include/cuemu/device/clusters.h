/* clusters.h - the built-in functions of thread block clusters. */
#ifndef CUEMU_DEVICE_CLUSTERS_H
#define CUEMU_DEVICE_CLUSTERS_H

#include "cluster_calls.h"
#include "memory_access.h"
#include "shared_address.h"
#include "vector_types.h"

#define CUEMU_CLUSTER_FORMULA(result, name, parameters, ...)                                       \
    CUEMU_FORMULA(result, name, parameters, CUEMU_REQUIRE(90, #name), __VA_ARGS__)

CUEMU_INLINE dim3 cuemu_cluster_axes(int value)
{
    const dim3 axes = {cuemu_rt_cluster_value(value, 0), cuemu_rt_cluster_value(value, 1),
                       cuemu_rt_cluster_value(value, 2)};
    return axes;
}

/* The shared address in x, and the mask of blocks in y. */
CUEMU_INLINE uint2 __cluster_map_shared_multicast(const void *p, unsigned mask)
{
    CUEMU_REQUIRE(90, "__cluster_map_shared_multicast");
    return make_uint2(cuemu_short_address(p), mask);
}

/* clang-format off */
CUEMU_CLUSTER_FORMULA(dim3, __clusterDim, (void), cuemu_cluster_axes(CUEMU_CLUSTER_SHAPE))
CUEMU_CLUSTER_FORMULA(dim3, __clusterRelativeBlockIdx, (void),
                      cuemu_cluster_axes(CUEMU_CLUSTER_BLOCK_INDEX))
CUEMU_CLUSTER_FORMULA(dim3, __clusterGridDimInClusters, (void),
                      cuemu_cluster_axes(CUEMU_CLUSTER_GRID))
CUEMU_CLUSTER_FORMULA(dim3, __clusterIdx, (void), cuemu_cluster_axes(CUEMU_CLUSTER_INDEX))
CUEMU_CLUSTER_FORMULA(unsigned, __clusterSizeInBlocks, (void),
                      cuemu_rt_cluster_value(CUEMU_CLUSTER_BLOCKS, 0))
CUEMU_CLUSTER_FORMULA(unsigned, __clusterRelativeBlockRank, (void),
                      cuemu_rt_cluster_value(CUEMU_CLUSTER_BLOCK_RANK, 0))
CUEMU_CLUSTER_FORMULA(unsigned, __clusterDimIsSpecified, (void),
                      cuemu_rt_cluster_value(CUEMU_CLUSTER_IS_EXPLICIT, 0))
CUEMU_CLUSTER_FORMULA(void *, __cluster_map_shared_rank, (const void *p, unsigned rank),
                      cuemu_rt_map_shared((uintptr_t)p, rank))
CUEMU_CLUSTER_FORMULA(unsigned, __cluster_query_shared_rank, (const void *p),
                      cuemu_rt_shared_rank((uintptr_t)p))
CUEMU_CLUSTER_FORMULA(unsigned, __isCtaShared, (const void *p), __isShared(p))
CUEMU_CLUSTER_FORMULA(unsigned, __isClusterShared, (const void *p),
                      cuemu_rt_space_of(p) == CUEMU_SPACE_SHARED)
/* clang-format on */

CUEMU_INLINE void __cluster_barrier_arrive(void)
{
    cuemu_rt_cluster_arrive(cuemu_rt_here(), 0);
}

CUEMU_INLINE void __cluster_barrier_arrive_relaxed(void)
{
    cuemu_rt_cluster_arrive(cuemu_rt_here(), CUEMU_CLUSTER_RELAXED);
}

CUEMU_INLINE void __cluster_barrier_wait(void)
{
    cuemu_rt_cluster_wait(cuemu_rt_here(), 0);
}

#endif
