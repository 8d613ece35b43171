// expect: race
// A producer stream fills CHUNKS chunks; a consumer stream reads the first without waiting.
#include <cstdio>
#ifndef CHUNKS
#define CHUNKS 300
#endif
__global__ void produce(int *p)
{
    p[threadIdx.x] = 1;
}
__global__ void consume(const int *p, int *sum)
{
    atomicAdd(sum, p[threadIdx.x]); // FAULT
}
int main()
{
    int *data, *sum, host;
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    cudaMalloc(&data, CHUNKS * 32 * sizeof(int));
    cudaMalloc(&sum, sizeof(int));
    cudaMemset(sum, 0, sizeof(int));
    for (int c = 0; c < CHUNKS; c++)
        produce<<<1, 32, 0, a>>>(data + 32 * c);
#ifdef FIXED
    cudaStreamSynchronize(a);
#endif
    consume<<<1, 32, 0, b>>>(data, sum);
    cudaMemcpy(&host, sum, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d\n", host);
    return 0;
}
