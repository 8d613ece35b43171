/* sum = a + b, one element a thread.
 *
 *     cuemu run vector_add.c --grid 4 --block 256 --print sum
 */
#include <cuemu/kernel.h>

__global__ void vector_add(float *sum, const float *a, const float *b, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        sum[i] = a[i] + b[i];
}

CUEMU_DEFAULTS(vector_add, "sum=empty:1000 a=random:1000:1 b=random:1000:2 n=1000");
