// expect: clean
// Correct on any GPU with 20 or more multiprocessors.
#include <cooperative_groups.h>
#include <cstdio>
__device__ int count;
__global__ void meet()
{
    if (threadIdx.x == 0)
        atomicAdd(&count, 1);
    cooperative_groups::this_grid().sync();
}
int main()
{
    int h = 0;
    cudaError_t e = cudaLaunchCooperativeKernel((void *)meet, 20, 1024, nullptr);
    cudaMemcpyFromSymbol(&h, count, sizeof h);
    printf("%s %d\n", cudaGetErrorName(e), h);
    return 0;
}
