/* barrier_calls.h - the emulator's side of named barriers, which are PTX's bar and barrier. */
#ifndef CUEMU_DEVICE_BARRIER_CALLS_H
#define CUEMU_DEVICE_BARRIER_CALLS_H

#include "../abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A form is an enum cuemu_barrier, and any of these. */
enum cuemu_barrier_flag {
    CUEMU_BARRIER_ARRIVE = 1 << 2,  /* the thread does not wait for the others */
    CUEMU_BARRIER_ALIGNED = 1 << 3, /* a warp's lanes must all come by one instruction */
};

/* Barrier 0 is that of __syncthreads. The first is for all the block's threads, and the second for
 * as many whole warps as make up the count. */
CUEMU_EXPORT int cuemu_rt_named_barrier(const struct cuemu_site *site, unsigned form, unsigned id,
                                        int predicate);
CUEMU_GIVES(CUEMU_TRAIT_COUNTED_BARRIER)
CUEMU_EXPORT int cuemu_rt_counted_barrier(const struct cuemu_site *site, unsigned form, unsigned id,
                                          unsigned count, int predicate);

#ifdef __cplusplus
}
#endif

#endif
