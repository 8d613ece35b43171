#include "shared.cuh"

static __constant__ int own;

static __global__ void step()
{
    Shape shape;
    const Shape *any = &shape;
    total += twice(own) * any->corners();
}

int kernels_step()
{
    int value = 100;
    cudaMemcpyToSymbol(own, &value, sizeof value);
    step<<<1, 1>>>();
    add<10><<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, total, sizeof value);
    return value;
}
