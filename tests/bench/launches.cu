// Launches one small block 10,000 times, and fails unless every launch counted.
#include <cuda_runtime.h>

__global__ void count(int *counters)
{
    counters[threadIdx.x]++;
}

int main()
{
    const int launches = 10000, threads = 32;
    int *counters, host[threads];
    cudaMalloc(&counters, sizeof host);
    cudaMemset(counters, 0, sizeof host);
    for (int i = 0; i < launches; i++)
        count<<<1, threads>>>(counters);
    cudaMemcpy(host, counters, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(counters);
    for (int value : host)
        if (value != launches)
            return 1;
    return 0;
}
