// expect: race
// The last thread raises a shared flag; all test it once, and the barrier between is missing.
#include <cstdio>
__global__ void any_negative(int *out)
{
    __shared__ volatile int found;
    if (threadIdx.x == 0)
        found = 0;
    __syncthreads();
    if (threadIdx.x == 127)
        found = 1; // FAULT
#ifdef FIXED
    __syncthreads();
#endif
    if (found) // FAULT
        out[threadIdx.x] = 1;
    else
        out[threadIdx.x] = 0;
}
int main()
{
    int *d, h[128], sum = 0;
    cudaMalloc(&d, sizeof h);
    any_negative<<<1, 128>>>(d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    for (int v : h)
        sum += v;
    printf("%d\n", sum);
    return 0;
}
