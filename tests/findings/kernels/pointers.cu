// Pointers to nothing, to what is gone, and to the wrong space; the device's heap.
#include <stdlib.h>

// error[null-pointer] <<<1, 2>>>(3)
// error[null-pointer] <<<1, 1>>>(-1)
// error[out-of-bounds] <<<1, 1>>>(100000000)
__global__ void null_store(int *data, int *unset, int n)
{
    int *to = *(int **)data;
    to[n] = 1;
}

// error[null-pointer] <<<1, 1>>>(0)
__global__ void null_on_both_sides(int *data, int *unset, int n)
{
    int *to = *(int **)data;
    to[1] = to[2];
}

// The null pointer, the division and the assertion only follow from the first read.
// error[out-of-bounds] <<<1, 1>>>(128)
__global__ void consequences_are_not_listed(int *data, int *unset, int n)
{
    int *from = ((int **)data)[n];
    data[0] = 1 / *from;
    free(from + 1);
    if (!from)
        __trap();
}

// error[null-pointer] <<<1, 1>>>(100000000)
__global__ void heap_is_full(int *data, int *unset, int n)
{
    int *own = (int *)malloc(n);
    own[0] = 1;
    free(own);
}

__device__ void leak(int **to)
{
    int cells[4096];
    cells[0] = 1;
    *to = cells;
}

// error[use-after-free] <<<1, 1>>>(0)
__global__ void dead_local(int *data, int *unset, int n)
{
    int *gone;
    leak(&gone);
    data[0] = *gone + 1;
}

// clean <<<1, 2>>>(0)
// error[invalid-pointer] <<<1, 2>>>(1)
__global__ void another_threads_local(int *data, int *unset, int n)
{
    __shared__ int *published;
    int own = 1;
    if (threadIdx.x == 0)
        published = &own;
    __syncthreads();
    if (threadIdx.x == n)
        data[0] = *published;
    __syncthreads();
}

// error[invalid-pointer] <<<1, 2>>>(0)
__global__ void atomic_on_local(int *data, int *unset, int n)
{
    int count = 0;
    atomicAdd(&count, 1);
}

__constant__ int settings[4];

__device__ void overwrite(const void *to)
{
    *(char *)to = 1;
}

// error[invalid-pointer] <<<1, 1>>>(0)
// error[invalid-pointer] <<<1, 1>>>(1)
__global__ void store_to_read_only(int *data, int *unset, int n)
{
    data[0] = settings[n];
    overwrite(n ? (const void *)"text" : settings);
}

// error[null-pointer] <<<1, 1>>>(0)
// error[invalid-pointer] <<<1, 1>>>(64)
__global__ void bad_call(int *data, int *unset, int n)
{
    ((void (*)())(size_t)n)();
    data[256] = 1;
}

// clean <<<1, 1>>>(0)
// error[use-after-free] <<<1, 1>>>(1)
__global__ void use_after_free(int *data, int *unset, int n)
{
    int *own = (int *)malloc(16);
    own[0] = own[1] = 1;
    if (n)
        free(own);
    own[1] = 2;
}

// error[out-of-bounds] <<<1, 1>>>(4)
__global__ void heap_overrun(int *data, int *unset, int n)
{
    int *own = new int[4];
    own[n] = 1;
    delete[] own;
}

// clean <<<1, 1>>>(0)
// error[api-misuse] <<<1, 1>>>(1)
// error[api-misuse] <<<1, 1>>>(2)
// error[api-misuse] <<<1, 1>>>(3)
// error[api-misuse] <<<1, 1>>>(4)
__global__ void bad_free(int *data, int *unset, int n)
{
    int *own = (int *)malloc(16), *other = (int *)malloc(16);
    int *const second[] = {NULL, own, other + 1, data, (int *)64};
    free(own);
    free(second[n]);
}

// clean <<<1, 1>>>(0)
// error[invalid-pointer] <<<1, 1>>>(1)
// error[invalid-pointer] <<<1, 1>>>(2)
__global__ void cache_hint_outside_global(int *data, int *unset, int n)
{
    __shared__ int common;
    int own = common = 1;
    int *const places[] = {data, &common, &own};
    __stcg(places[n], __ldg(places[n]));
}

// error[invalid-pointer] <<<1, 8>>>(5)
__global__ void a_later_threads_local(int *data, int *unset, int n)
{
    __shared__ int *published;
    int own[2] = {1, 2};
    if (threadIdx.x == n)
        published = own;
    __syncthreads();
    if (threadIdx.x == 0)
        published[1] = 1;
    __syncthreads();
}

// error[invalid-pointer] <<<1, 1>>>(0)
__global__ void atomic_on_constant(int *data, int *unset, int n)
{
    data[0] = atomicAdd(settings + n, 1);
}
