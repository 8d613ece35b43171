// expect: race
// Two streams store different values in one buffer. The first element happens to agree, as in any i
// * k.
#include <cstdio>
__global__ void ramp(int *out, int step)
{
    out[threadIdx.x] = threadIdx.x * step; // FAULT
}
int main()
{
    int *out, host[64];
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    cudaMalloc(&out, sizeof host);
    ramp<<<1, 64, 0, a>>>(out, 2);
#ifdef FIXED
    cudaStreamSynchronize(a);
#endif
    ramp<<<1, 64, 0, b>>>(out, 3);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d\n", host[63]);
    return 0;
}
