#include <cuemu/kernel.h>

/* Each element becomes the mean of itself and its left neighbour. A block's ends are joined. */
__global__ void smooth(const float *in, float *out)
{
    __shared__ float tile[8];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    tile[t] = in[i];
    __syncthreads();
    int left = (t - 1) % 8;
    float mean = (tile[left] + tile[t]) / 2;
    tile[t] = mean;
    __syncthreads();
    out[i] = tile[t];
}

CUEMU_DEFAULTS(smooth, "in=iota:16 out=empty:16");
