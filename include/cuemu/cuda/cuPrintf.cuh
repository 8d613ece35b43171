/* cuPrintf.cuh - printing from kernels as it was done before device printf.
 *
 * cuPrintf stores its text in a buffer, which cudaPrintfInit makes and cudaPrintfDisplay empties.
 */
#ifndef CUEMU_CUDA_CUPRINTF_CUH
#define CUEMU_CUDA_CUPRINTF_CUH

#include "cuda_runtime.h"

#include <stdio.h>

#define CUPRINTF_UNRESTRICTED (-1)

#ifdef __cplusplus
extern "C" {
#endif

/* The compiler plugin replaces each call. */
__device__ int cuPrintf(const char *format, ...);

CUEMU_EXPORT cudaError_t cudaPrintfInit(size_t bytes CUEMU_OR(1 << 20));
CUEMU_EXPORT cudaError_t cudaPrintfDisplay(void *file CUEMU_OR(NULL), int show_thread CUEMU_OR(0));
CUEMU_EXPORT void cudaPrintfEnd(void);
CUEMU_EXPORT void cuemu_rt_cuprintf_restrict(int thread, int block);

#ifdef __cplusplus
}
#endif

/* From now on only this thread and this block print. Both are linear indices. */
CUEMU_INLINE __host__ __device__ void cuPrintfRestrict(int thread, int block)
{
    cuemu_rt_cuprintf_restrict(thread, block);
}

#endif
