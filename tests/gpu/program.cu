// A whole program for the tests of `cuemu compare`. It prints a number read from standard input,
// divided by three on the device, and exits with the status that its argument gives.
#include <cstdio>
#include <cstdlib>

__global__ void third(float *values)
{
    values[threadIdx.x] /= 3;
}

int main(int argc, char **argv)
{
    float value = 1, *device;
    if (argc > 2 && scanf("%f", &value) != 1)
        return 9;
    cudaMalloc(&device, sizeof value);
    cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
    third<<<1, getenv("OVERRUN") ? 2 : 1>>>(device);
    cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
    cudaFree(device);
    printf("result %.6f\ntook 1 ms\n", value);
    return argc > 1 ? atoi(argv[1]) : 0;
}
