// Prints its arguments and its input. With the argument "order" it prints which block came first.
#include <cuda_fp16.h>
#include <stdint.h>
#include <stdio.h>

template <typename T, int N> __global__ void scale(T *values)
{
    values[threadIdx.x] = values[threadIdx.x] * T(N);
}

__global__ void widen(float *out, const __half2 *pairs, __half bias)
{
    out[threadIdx.x] = __half2float(pairs[threadIdx.x].y) + __half2float(bias);
}

__global__ void first(int *winner, int fault)
{
    if (atomicCAS(winner, -1, blockIdx.x) == -1 && blockIdx.x > 0 && fault)
        winner[1] = 0;
}

template __global__ void scale<unsigned short, 2>(unsigned short *);

CUEMU_DEFAULTS(widen, "bias=0.5");

int main(int argc, char **argv)
{
    int *winner, found = -1;
    const char *mode = argc > 1 ? argv[1] : "";
    cudaMalloc(&winner, sizeof found);
    cudaMemcpy(winner, &found, sizeof found, cudaMemcpyHostToDevice);
    first<<<4, 1>>>(winner, strcmp(mode, "fault") == 0);
    cudaMemcpy(&found, winner, sizeof found, cudaMemcpyDeviceToHost);
    cudaFree(winner);
    for (int i = 1; i < argc; i++)
        printf("<%s>\n", argv[i]);
    for (int c; (c = getchar()) != EOF;)
        putchar(c);
    if (strcmp(mode, "order") == 0)
        printf("winner %d\n", found);
    return argc > 3 ? 7 : 0;
}
