/* cuda_pipeline_primitives.h - one thread's asynchronous copies from global to shared memory.
 *
 * A copy happens at once, and the emulator reports a read of its destination, or a change to its
 * source, that comes before the wait for it.
 */
#ifndef CUEMU_CUDA_PIPELINE_PRIMITIVES_H
#define CUEMU_CUDA_PIPELINE_PRIMITIVES_H

#include "cuda_awbarrier_primitives.h"

/* Copies size bytes, of which the last `zeros` are filled with zeros instead of being read. */
CUEMU_INLINE void __pipeline_memcpy_async(void *to, const void *from, size_t size,
                                          size_t zeros CUEMU_DEFAULT(0))
{
    cuemu_rt_copy_async(cuemu_rt_here(), CUEMU_GROUP_PIPELINE, to, from, size, size - zeros,
                        (unsigned)size);
}

CUEMU_INLINE void __pipeline_commit(void)
{
    cuemu_rt_commit_copies(cuemu_rt_here(), CUEMU_GROUP_PIPELINE);
}

CUEMU_INLINE void __pipeline_wait_prior(size_t pending)
{
    cuemu_rt_wait_for_copies(cuemu_rt_here(), CUEMU_GROUP_PIPELINE, pending);
}

/* The barrier's current phase also waits for the thread's copies so far. */
CUEMU_INLINE void __pipeline_arrive_on(__mbarrier_t *barrier)
{
    cuemu_rt_mbarrier_arrive_after_copies(cuemu_rt_here(), barrier, 0);
}

#ifndef __cplusplus
#define CUEMU_PIPELINE_COPY(to, from, size, zeros, ...)                                            \
    (__pipeline_memcpy_async)(to, from, size, zeros)
#define __pipeline_memcpy_async(...) CUEMU_PIPELINE_COPY(__VA_ARGS__, 0, 0)
#endif

#endif
