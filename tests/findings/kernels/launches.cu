// Launches that a GPU refuses, and features that its capability lacks.
#include <stdio.h>
#include <stdlib.h>

// error[launch-config] <<<0, 1>>>(0)
// error[launch-config] <<<1, 4,0>>>(0)
// error[launch-config] <<<1,65536, 1>>>(0)
// error[launch-config] <<<1,1,2, 1>>>(0) --cc 1.3
// clean <<<1, 1,1,64>>>(0)
// error[launch-config] <<<1, 1,1,65>>>(0)
// clean <<<1, 1024>>>(0)
// error[launch-config] <<<1, 1025>>>(0)
// error[launch-config] <<<256, 4096>>>(0)
// clean <<<1, 1>>>(0) --shmem 49152
// error[launch-config] <<<1, 1>>>(0) --shmem 49153
// clean <<<1, 1>>>(0) --shmem 60000 --max-shmem 60000
// error[launch-config] <<<1, 1>>>(0) --shmem 60001 --max-shmem 60000
// error[launch-config] <<<1, 1>>>(0) --shmem 300000
// error[launch-config] <<<1, 1>>>(0) --cooperative --cc 5.2
// clean <<<2, 1024>>>(0) --cooperative --multiprocessors 1
__global__ void idle(int *data, int *unset, int n) {}

// clean <<<1, 64>>>(0)
// error[launch-config] <<<1, 65>>>(0)
__global__ void __launch_bounds__(64) bounded(int *data, int *unset, int n) {}

// clean <<<1, 1>>>(0) --shmem 16384
// error[launch-config] <<<1, 1>>>(0) --shmem 16385
// error[launch-config] <<<1, 1>>>(0) --cc 1.3
__global__ void large_tile(int *data, int *unset, int n)
{
    __shared__ int tile[8192];
    tile[n] = 1;
    data[0] = tile[0];
}

// clean <<<1, 1>>>(0) --cc 1.3
// error[launch-config] <<<1, 1>>>(0) --cc 1.2
__global__ void uses_double(int *data, int *unset, int n)
{
    *(double *)data *= n;
}

// error[launch-config] <<<1, 1>>>(0) --cc 1.0
// clean <<<1, 1>>>(0) --cc 6.0
__global__ void atomics_by_capability(int *data, int *unset, int n)
{
    __shared__ unsigned long long wide;
    __shared__ int narrow;
    wide = narrow = 0;
    atomicAdd(data, 1);
    atomicAdd(&narrow, 1);
    atomicAdd((unsigned long long *)data, 1);
    atomicAdd(&wide, 1);
    atomicAdd((float *)data, 1);
    atomicOr((unsigned long long *)data, 1);
    atomicAdd_block(data, 1);
}

// error[launch-config] <<<1, 1>>>(0) --cc 1.1
// clean <<<1, 1>>>(0) --cc 8.0
__global__ void calls_by_capability(int *data, int *unset, int n)
{
    data[0] = __any_sync(1, n);
    data[1] = __ballot_sync(1, n);
    data[2] = __shfl_sync(1, n, 0);
    data[3] = __match_any_sync(1, n);
    data[4] = __reduce_add_sync(1, n);
    data[5] = __syncthreads_or(n);
    data[6] = __ldg(&data[9]);
    free(malloc(4));
}

// clean <<<1, 1>>>(0) --cc 6.2
// error[launch-config] <<<1, 1>>>(0) --cc 7.0
__global__ void vote_without_a_mask(int *data, int *unset, int n)
{
    data[0] = __any(n);
}

// error[launch-config] <<<1, 1>>>(0) --cc 5.2
// clean <<<1, 1>>>(0) --cc 7.0
__global__ void later_atomics(int *data, int *unset, int n)
{
    atomicAdd((double *)data, 1);
    atomicCAS((unsigned short *)data, 0, 1);
}
