/* sync_point.h - a place that threads release into and acquire from.
 *
 * One phase of an mbarrier, a named barrier or a cluster's barrier is a point. It belongs to a
 * block or to a whole cluster, and only threads of its owner acquire from it. Start from {0}, and
 * clear it when it is done with, on the worker that ran it. A kernel that uses one needs
 * CUEMU_TRAIT_FENCE or CUEMU_TRAIT_COUNTED_BARRIER. In a launch that is not tracked, nothing here
 * has any effect.
 *
 * A relaxed arrival releases what fences have made ready, and what a relaxed wait misses is left
 * for a later fence to acquire. Between blocks, an arrival or a wait of block scope orders earlier
 * reads but no writes. That is how pipelines hand a buffer back to a peer, and GPUs honour it.
 */
#ifndef CUEMU_CHECK_SYNC_POINT_H
#define CUEMU_CHECK_SYNC_POINT_H

#include "check/handover.h"

/* Arrivals mostly know the same, so that is kept apart from what each adds of its own. */
struct arrivals {
    struct knowledge common;
    struct clock *own;
};

struct sync_point {
    struct arrivals near, far;    /* from the owner, and from other blocks */
    struct arrivals narrow;       /* from other blocks, with block scope */
    bool is_weak;                 /* an arrival was relaxed, or its scope was too narrow */
    struct handover_side arrival; /* the latest such, or else the latest of all */
};

/* The thread is in the running block. `is_remote` if the point is another block's, or a whole
 * cluster's. An order that does not release is relaxed. */
void sync_point_release(struct sync_point *point, struct thread *thread,
                        const struct cuemu_site *site, enum cuemu_order order,
                        enum cuemu_scope scope, bool is_remote);

/* The thread need not be running. An order that does not acquire is relaxed. */
void sync_point_acquire(const struct sync_point *point, const struct thread *thread,
                        const struct cuemu_site *site, enum cuemu_order order,
                        enum cuemu_scope scope);

/* Adds all that one point holds to another. Into an empty one it is a copy, and costs nothing. */
void sync_point_join(struct sync_point *to, const struct sync_point *from);
void sync_point_clear(struct sync_point *point);

#endif
