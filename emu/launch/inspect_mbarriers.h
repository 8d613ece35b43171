/* inspect_mbarriers.h - a block's mbarriers, as a debugger sees them. */
#ifndef CUEMU_LAUNCH_INSPECT_MBARRIERS_H
#define CUEMU_LAUNCH_INSPECT_MBARRIERS_H

#include "launch/inspect.h"

struct mbarrier_view {
    char *name; /* "full[1]" */
    uint64_t address;
    uint32_t phase;                        /* the current one */
    uint32_t arrivals, count;              /* so far in it, and in all */
    int64_t bytes_arrived, bytes_expected; /* in it */
    unsigned waiters;                      /* threads that are parked or spin at it */
};

/* The live mbarriers of the thread's block, by address. The caller frees the array and its names.
 */
struct mbarrier_view *mbarrier_views(const struct thread *thread, size_t *count);

#endif
