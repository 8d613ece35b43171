/* cuPrintf.cuh - printing from kernels as it was done before device printf.
 *
 * cuPrintf stores its text in a buffer, which cudaPrintfInit makes and cudaPrintfDisplay empties.
 */
#ifndef CUEMU_CUDA_CUPRINTF_CUH
#define CUEMU_CUDA_CUPRINTF_CUH

#include "cuda_runtime.h"

#include <stdio.h>

#define CUPRINTF_UNRESTRICTED (-1)
#define CUEMU_CUPRINTF_RESTRICT "\001restrict "

#ifdef __cplusplus
extern "C" {
#endif

/* The compiler plugin replaces each call. */
__device__ int cuPrintf(const char *format, ...);

CUEMU_EXPORT cudaError_t cudaPrintfInit(size_t bytes CUEMU_OR(1 << 20));
CUEMU_EXPORT cudaError_t cudaPrintfDisplay(void *file CUEMU_OR(NULL), int show_thread CUEMU_OR(0));
CUEMU_EXPORT void cudaPrintfEnd(void);
CUEMU_EXPORT int cuemu_rt_cuprintf_is_buffered(void);

#ifdef __cplusplus
}
#endif

/* From now on only this thread and this block print. Both are linear indices. The request
 * travels with the text, so that it takes effect in schedule order. */
CUEMU_INLINE __device__ void cuPrintfRestrict(int thread, int block)
{
    if (cuemu_rt_cuprintf_is_buffered())
        cuPrintf(CUEMU_CUPRINTF_RESTRICT "%d %d", thread, block);
}

#endif
