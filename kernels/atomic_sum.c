/* Every thread adds its element to one float. The last bits of the total depend on the order in
 * which the threads arrive, here as on a GPU.
 *
 *     cuemu run atomic_sum.c --grid 32 --block 256 --print total
 */
#include <cuemu/kernel.h>

__global__ void atomic_sum(float *total, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(total, in[i]);
}

CUEMU_DEFAULTS(atomic_sum, "total=zeros:1 in=random:8000:1 n=8000");
