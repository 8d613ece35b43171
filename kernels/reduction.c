/* The sum of each block's part of the input, by a tree in shared memory. The block's size is a
 * power of two up to 1024.
 *
 *     cuemu run reduction.c --grid 8 --block 256 --print sums
 */
#include <cuemu/kernel.h>

__global__ void reduction(float *sums, const float *in, int n)
{
    __shared__ float partial[1024];
    int self = threadIdx.x, i = blockIdx.x * blockDim.x + self;
    partial[self] = i < n ? in[i] : 0;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (self < half)
            partial[self] += partial[self + half];
        __syncthreads();
    }
    if (self == 0)
        sums[blockIdx.x] = partial[0];
}

CUEMU_DEFAULTS(reduction, "sums=empty:8 in=random:2000:1 n=2000");
