// expect: api-misuse
// Host code fills more of a malloc block than it has, then copies that much from a device buffer
// that is as short.
#include <cstdio>
#include <cstdlib>

__global__ void mark(float *out)
{
    if (threadIdx.x >= 48)
        return;
    __syncthreads();
    out[threadIdx.x] = 1;
}

int main()
{
    const int wanted = 4096;
#ifdef FIXED
    const int held = wanted;
#else
    const int held = 64;
#endif
    float *result = (float *)malloc(held * sizeof(float));
    float *d_result;
    cudaMalloc(&d_result, held * sizeof(float));
#ifdef FIXED
    mark<<<1, 48>>>(d_result);
#else
    mark<<<1, 64>>>(d_result);
#endif
    for (int i = 0; i < wanted; i++)
        result[i] = 0.5f + i;
    cudaMemcpy(result, d_result, wanted * sizeof(float), cudaMemcpyDeviceToHost); // FAULT
    printf("first %g\n", result[0]);
    return 0;
}
