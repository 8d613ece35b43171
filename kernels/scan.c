/* The inclusive prefix sums of each block's part of the input, by doubling the distance.
 *
 *     cuemu run scan.c --grid 4 --block 256 --print out
 */
#include <cuemu/kernel.h>

__global__ void scan(int *out, const int *in, int n)
{
    __shared__ int sums[1024];
    unsigned self = threadIdx.x;
    int i = blockIdx.x * blockDim.x + self;
    sums[self] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
        int earlier = self >= distance ? sums[self - distance] : 0;
        __syncthreads();
        sums[self] += earlier;
        __syncthreads();
    }
    if (i < n)
        out[i] = sums[self];
}

CUEMU_DEFAULTS(scan, "out=empty:1000 in=random:1000:1:0:100 n=1000");
