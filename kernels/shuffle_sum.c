/* The sum of the whole input: shuffles add up each warp, and a float atomic adds up the warps.
 * The last bits of the total depend on the order in which the warps arrive, here as on a GPU.
 *
 *     cuemu run shuffle_sum.c --grid 32 --block 256 --print total
 */
#include <cuemu/kernel.h>

__global__ void shuffle_sum(float *total, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = i < n ? in[i] : 0;
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

CUEMU_DEFAULTS(shuffle_sum, "total=zeros:1 in=random:8000:1 n=8000");
