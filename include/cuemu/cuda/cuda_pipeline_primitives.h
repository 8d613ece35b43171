/* cuda_pipeline_primitives.h - one thread's asynchronous copies from global to shared memory.
 *
 * A copy happens at once, which leaves nothing to commit or wait for.
 */
#ifndef CUEMU_CUDA_PIPELINE_PRIMITIVES_H
#define CUEMU_CUDA_PIPELINE_PRIMITIVES_H

#include "../device/common.h"

/* Copies size bytes, of which the last `zeros` are filled with zeros instead of being read. */
CUEMU_INLINE void __pipeline_memcpy_async(void *to, const void *from, size_t size,
                                          size_t zeros CUEMU_DEFAULT(0))
{
    if ((size != 4 && size != 8 && size != 16) || zeros > size ||
        ((uintptr_t)to | (uintptr_t)from) % size != 0) {
        cuemu_rt_misuse(cuemu_rt_here(), "misaligned",
                        "__pipeline_memcpy_async was given a bad size or a misaligned address",
                        "it copies 4, 8 or 16 bytes, between addresses that are multiples of that");
        return;
    }
    if (zeros < size)
        cuemu_rt_memmove(cuemu_rt_here(), to, from, size - zeros);
    if (zeros > 0)
        cuemu_rt_memset(cuemu_rt_here(), (char *)to + size - zeros, 0, zeros);
}

CUEMU_INLINE void __pipeline_commit(void) {}

CUEMU_INLINE void __pipeline_wait_prior(size_t pending)
{
    (void)pending;
}

#endif
