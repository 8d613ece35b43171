/* The sum of each block's part of the input: shuffles add up each warp, and then the warps' sums.
 * The block is a whole number of warps.
 *
 *     cuemu run shuffle_reduction.c --grid 8 --block 256 --print sums
 */
#include <cuemu/kernel.h>

static __device__ float warp_sum(float value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
    return value;
}

__global__ void shuffle_reduction(float *sums, const float *in, int n)
{
    __shared__ float warp_sums[32];
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = warp_sum(i < n ? in[i] : 0);
    if (lane == 0)
        warp_sums[warp] = sum;
    __syncthreads();
    if (warp == 0) {
        sum = warp_sum(lane < blockDim.x / 32 ? warp_sums[lane] : 0);
        if (lane == 0)
            sums[blockIdx.x] = sum;
    }
}

CUEMU_DEFAULTS(shuffle_reduction, "sums=empty:8 in=random:2000:1 n=2000");
