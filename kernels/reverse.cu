// A whole program with a bug that a GPU seldom shows. -DFIXED adds the barrier that it lacks.
#include <cstdio>

__global__ void reverse(int *values)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = values[threadIdx.x];
#ifdef FIXED
    __syncthreads();
#endif
    values[threadIdx.x] = tile[63 - threadIdx.x];
}

int main()
{
    int host[64];
    for (int i = 0; i < 64; i++)
        host[i] = i;
    int *values = nullptr;
    cudaMalloc(&values, sizeof host);
    cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
    reverse<<<1, 64>>>(values);
    cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(values);
    printf("%d ... %d\n", host[0], host[63]);
}
