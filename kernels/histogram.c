/* Counts bytes. Each block fills bins of its own in shared memory, then adds them to the result.
 *
 *     cuemu run histogram.c --grid 4 --block 128 --print counts
 */
#include <cuemu/kernel.h>

enum { BINS = 256 };

__global__ void histogram(unsigned *counts, const unsigned char *bytes, int n)
{
    __shared__ unsigned bins[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        bins[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[bytes[i]], 1u);
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&counts[bin], bins[bin]);
}

CUEMU_DEFAULTS(histogram, "counts=zeros:256 bytes=random:5000:1:0:255 n=5000");
