/* cluster_calls.h - the emulator's side of thread block clusters.
 *
 * In a launch without clusters, each block is a cluster of its own.
 */
#ifndef CUEMU_DEVICE_CLUSTER_CALLS_H
#define CUEMU_DEVICE_CLUSTER_CALLS_H

#include "../abi.h"

#ifdef __cplusplus
extern "C" {
#endif

enum cuemu_cluster_value {
    CUEMU_CLUSTER_SHAPE, /* this and the next three have axes, from 0 for x */
    CUEMU_CLUSTER_BLOCK_INDEX,
    CUEMU_CLUSTER_GRID,
    CUEMU_CLUSTER_INDEX,
    CUEMU_CLUSTER_BLOCKS,
    CUEMU_CLUSTER_BLOCK_RANK,
    CUEMU_CLUSTER_IS_EXPLICIT,
};

enum cuemu_cluster_flag {
    CUEMU_CLUSTER_RELAXED = 1 << 0,
    CUEMU_CLUSTER_ALIGNED = 1 << 1,
    CUEMU_CLUSTER_WHOLE = 1 << 2, /* no thread of the cluster should have exited */
};

CUEMU_EXPORT unsigned cuemu_rt_cluster_value(int value, int axis);

CUEMU_GIVES(CUEMU_TRAIT_FENCE | CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_cluster_arrive(const struct cuemu_site *site, unsigned flags);
CUEMU_GIVES(CUEMU_TRAIT_FENCE | CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_cluster_wait(const struct cuemu_site *site, unsigned flags);

/* An arrival with CUEMU_CLUSTER_WHOLE, and its wait. */
CUEMU_GIVES(CUEMU_TRAIT_FENCE)
CUEMU_EXPORT void cuemu_rt_cluster_sync(const struct cuemu_site *site);

/* These take generic addresses. A bad address or rank is reported when the result is used. */
CUEMU_EXPORT void *cuemu_rt_map_shared(uint64_t address, unsigned rank);
CUEMU_EXPORT unsigned cuemu_rt_shared_rank(uint64_t address);

#ifdef __cplusplus
}
#endif

#endif
