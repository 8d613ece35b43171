// expect: clean
// A standard attribute after __shared__.
#include <cstdio>
__global__ void flip(int *out)
{
    __shared__ alignas(16) int tile[32];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[31 - threadIdx.x];
}
int main()
{
    int *d, h;
    cudaMalloc(&d, 128);
    flip<<<1, 32>>>(d);
    cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost);
    printf("%d\n", h);
    return 0;
}
