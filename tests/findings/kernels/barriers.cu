// Barriers that some threads miss.
#include <cooperative_groups.h>

// clean <<<2, 64>>>(64)
// warning[barrier-divergence] <<<2, 64>>>(63)
// warning[barrier-divergence] <<<1, 64>>>(40) --seed 1
__global__ void some_have_exited(int *data, int *unset, int n)
{
    if (threadIdx.x >= n)
        return;
    __syncthreads();
}

// error[assert] <<<1, 4>>>(0)
__global__ void a_fault_explains_the_exit(int *data, int *unset, int n)
{
    if (threadIdx.x == 1)
        __trap();
    __syncthreads();
}

// The odd one out arrives first, in between, and last.
// error[barrier-divergence] <<<1, 64>>>(0)
// error[barrier-divergence] <<<1, 64>>>(20)
// error[barrier-divergence] <<<1, 64>>>(63)
__global__ void two_barriers(int *data, int *unset, int n)
{
    if (threadIdx.x == n) {
        data[0] = 1;
        __syncthreads();
    } else {
        __syncthreads();
        unset[threadIdx.x] = 1;
    }
    __syncthreads();
}

__device__ void wait_for_all()
{
    __syncthreads();
}

// clean <<<1, 8>>>(8)
// error[barrier-divergence] <<<1, 8>>>(3)
__global__ void one_barrier_through_two_calls(int *data, int *unset, int n)
{
    if (threadIdx.x == n)
        wait_for_all();
    else
        wait_for_all();
}

// error[barrier-divergence] <<<1, 8>>>(0)
__global__ void loop_counts_differ(int *data, int *unset, int n)
{
    for (int i = 0; i <= threadIdx.x % 2; i++)
        __syncthreads();
    data[threadIdx.x] = __syncthreads_count(1);
}

// clean <<<1, 40>>>(39) --print data[0:3]
// clean <<<1, 40>>>(40) --print data[0:3]
// warning[barrier-divergence] <<<1, 41>>>(40) --print data[0:3]
__global__ void barrier_votes(int *data, int *unset, int n)
{
    if (threadIdx.x == 40)
        return;
    const int count = __syncthreads_count(threadIdx.x < n);
    const int all = __syncthreads_and(threadIdx.x < n);
    const int any = __syncthreads_or(threadIdx.x >= n);
    if (threadIdx.x == 0)
        data[0] = count, data[1] = all, data[2] = any;
}

// clean <<<1, 128>>>(64)
// error[barrier-divergence] <<<1, 128>>>(32)
// error[barrier-divergence] <<<1, 128>>>(127)
__global__ void split_tile(int *data, int *unset, int n)
{
    auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    if (threadIdx.x < n)
        tile.sync();
    __syncthreads();
}

// clean <<<1, 64>>>(32)
__global__ void half_a_tile_exits(int *data, int *unset, int n)
{
    auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    if (threadIdx.x < n)
        tile.sync();
}

// clean <<<3, 2>>>(3) --cooperative
// error[deadlock] <<<3, 2>>>(0) --cooperative
// error[deadlock] <<<3, 2>>>(2) --cooperative
// error[launch-config] <<<3, 2>>>(3)
__global__ void a_block_skips_the_grid_barrier(int *data, int *unset, int n)
{
    if (blockIdx.x != n)
        cooperative_groups::this_grid().sync();
}

// clean <<<1, 4>>>(0) --print data[0:4]
__global__ void every_thread_gets_the_count(int *data, int *unset, int n)
{
    data[threadIdx.x] = __syncthreads_count(threadIdx.x == n);
}
