/* Kernels for a build by any C compiler, without the plugin. */
#include <cuemu/kernel.h>

#include "plain_kernels.h"

#ifndef FACTOR
#define FACTOR 1
#endif

__constant__ int offsets[2] = {10, 20};

/* The C library has a function of this name too. */
__device__ int step(int value)
{
    return value * FACTOR;
}

__global__ void reverse(int *data)
{
    __shared__ int tile[64];
    CUEMU_DYNAMIC_SHARED(int, spare);
    tile[threadIdx.x] = data[blockIdx.x * 64 + threadIdx.x];
    spare[threadIdx.x] = offsets[blockIdx.x];
    __syncthreads();
    data[blockIdx.x * 64 + threadIdx.x] =
        __shfl_xor_sync(~0U, step(tile[63 - threadIdx.x]), 1) + spare[63 - threadIdx.x];
}

__global__ void gather(double *out, signed char small, float single, struct mixed mixed,
                       float4 vector, struct large large, union either either, struct lone lone,
                       double twice, unsigned short last)
{
    const double all[] = {small,     single,   mixed.real,  mixed.bits,   mixed.wide,
                          vector.x,  vector.w, large.at[0], large.at[19], either.real,
                          lone.only, twice,    last};
    for (unsigned i = 0; i < sizeof all / sizeof *all; i++)
        out[i] = all[i];
}

__global__ void overrun(int *data)
{
    data[threadIdx.x] = 1;
}
