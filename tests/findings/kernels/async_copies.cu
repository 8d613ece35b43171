// Asynchronous copies into shared memory.
#include <cuda_pipeline.h>

// clean <<<1, 1>>>(0)
// error[race] <<<1, 1>>>(1)
// error[race] <<<1, 1>>>(2)
// error[race] <<<1, 2>>>(1)
__global__ void reads_before_the_wait(int *data, int *unset, int n)
{
    __shared__ int cell;
    if (threadIdx.x == 0)
        __pipeline_memcpy_async(&cell, data, 4);
    if (n < 2)
        __pipeline_commit();
    __pipeline_wait_prior(n == 1);
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1)
        unset[0] = cell + 1;
}

// clean <<<1, 1>>>(1)
// error[race] <<<1, 1>>>(0)
// error[race] <<<1, 2>>>(0)
__global__ void changes_the_source(int *data, int *unset, int n)
{
    __shared__ int cell;
    if (threadIdx.x == 0)
        __pipeline_memcpy_async(&cell, data, 4);
    __pipeline_commit();
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1)
        data[n] = 1;
    __pipeline_wait_prior(0);
}

// error[race] <<<1, 2>>>(0)
__global__ void barrier_before_the_wait(int *data, int *unset, int n)
{
    __shared__ int cell;
    if (threadIdx.x == 0)
        __pipeline_memcpy_async(&cell, data, 4);
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    unset[threadIdx.x] = cell + 1;
}

// clean <<<1, 1>>>(0)
// error[uninitialized] <<<1, 1>>>(1)
__global__ void copies_half_set(int *data, int *unset, int n)
{
    __shared__ __align__(8) int pair[2];
    unset[0] = 1;
    __pipeline_memcpy_async(pair, unset, 8);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    data[0] = pair[n] + 1;
}

// error[misaligned] <<<1, 1>>>(1)
__global__ void misaligned_copy(int *data, int *unset, int n)
{
    __shared__ __align__(8) int pair[2];
    __pipeline_memcpy_async(pair, data + n, 8);
}

// Every early reader counts, also where many have read the finished stage beside it.
// clean <<<1, 64>>>(0)
// error[race] <<<1, 64>>>(1)
__global__ void all_read_the_next_stage(int *data, int *unset, int n)
{
    __shared__ int stages[2];
    for (int stage = 0; stage < 2; stage++) {
        if (threadIdx.x == 0)
            __pipeline_memcpy_async(&stages[stage], data, 4);
        __pipeline_commit();
    }
    __pipeline_wait_prior(1);
    __syncthreads();
    unset[threadIdx.x] = stages[0] + stages[n];
}
