/* out = 3 x + y, by a loop that lets a grid of any size cover the arrays.
 *
 *     cuemu run grid_stride.c --grid 2 --block 64 --print out
 */
#include <cuemu/kernel.h>

__global__ void grid_stride(float *out, const float *x, const float *y, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = 3 * x[i] + y[i];
}

CUEMU_DEFAULTS(grid_stride, "out=empty:1000 x=random:1000:1 y=random:1000:2 n=1000");
