// Launches from a program, and the error that each kind of fault leaves behind.
#include "scene.h"

#include <assert.h>

// error[api-misuse]
SCENE(bad_launches)
{
    void *values[] = {device};
    cudaLaunchKernel((void *)abort, 1, 1, values, 0, 0);
    cudaLaunchKernel((void *)put, 1, 1, values, 0, 0);
    cudaLaunchKernel((void *)put, 1, 1, NULL, 0, 0);
    cudaFuncSetAttribute(put, cudaFuncAttributeMaxDynamicSharedMemorySize, 0);
    put<<<1, 1, 4>>>(device);
    void (*unconfigured)(int *) = put;
    unconfigured(device);
}

__global__ void allocate_and_print()
{
    *(int *)malloc(4) = 1;
    printf("printed\n");
}

// error[api-misuse]
SCENE(late_limits)
{
    allocate_and_print<<<1, 1>>>();
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 20);
    cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20);
}

struct Large {
    char bytes[4097];
};

__global__ void take_large(Large) {}

// error[launch-config] CUEMU_OPTIONS=--cc=6.1
SCENE(large_parameters)
{
    take_large<<<1, 1>>>({});
}

// error[launch-config] CUEMU_OPTIONS=--multiprocessors=1
SCENE(too_large_to_cooperate)
{
    void *arguments[] = {&device};
    puts(cudaGetErrorName(cudaLaunchCooperativeKernel((void *)put, 3, 1024, arguments, 0, 0)));
}

// error[invalid-pointer]
SCENE(host_pointer)
{
    put<<<1, 1>>>(host);
}

// error[invalid-pointer]
SCENE(hosts_address_of_a_variable)
{
    put<<<1, 1>>>(table);
}

// error[use-after-free]
SCENE(freed_pointer)
{
    cudaFree(device);
    put<<<1, 1>>>(device);
}

// error[misaligned]
SCENE(misaligned_pointer)
{
    put<<<1, 1>>>((int *)((char *)device + 1));
}

__global__ void fail(int way)
{
    __shared__ int common;
    extern __shared__ int sized[];
    int own = common = 0;
    assert(way != 0);
    if (way == 1)
        __trap();
    if (way == 2)
        common = __ldg(&common);
    if (way == 3)
        atomicAdd(&own, 1);
    if (way == 4)
        sized[1] = 1;
}

// error[assert]
SCENE(failed_assertion)
{
    fail<<<1, 1>>>(0);
}

// error[assert]
SCENE(trap)
{
    fail<<<1, 1>>>(1);
}

// error[invalid-pointer]
SCENE(wrong_space)
{
    fail<<<1, 1>>>(2);
}

// error[invalid-pointer]
SCENE(atomic_on_local)
{
    fail<<<1, 1>>>(3);
}

// error[out-of-bounds]
SCENE(shared_size_too_small)
{
    fail<<<1, 1, 4>>>(4);
}

__global__ void pick(const int *a, const int *b, const int *c, const int *d, const int *e,
                     const int *f, const int *g, const int *h, const int *i)
{
}

// unchecked[invalid-pointer]
SCENE(many_host_constants)
{
    static const int all[9] = {1};
    pick<<<1, 1>>>(all, all + 1, all + 2, all + 3, all + 4, all + 5, all + 6, all + 7, all + 8);
}

__global__ void copy_pair(int2 *to, const int2 *from)
{
    *to = *from;
}

// unchecked[uninitialized]
SCENE(unset_bytes_reach_a_vast_buffer)
{
    int2 *vast, *half_set;
    cudaMalloc(&vast, 256 << 20);
    cudaMemset(vast, 0, 256 << 20);
    cudaMalloc(&half_set, sizeof *half_set);
    cudaMemset(half_set, 0, sizeof(int));
    copy_pair<<<1, 1>>>(vast, half_set);
}
