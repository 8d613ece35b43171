// Clusters whose blocks use each other's shared memory at the wrong time, or miss their barrier.
#include <cooperative_groups.h>

using cooperative_groups::cluster_group;

template <class T> __device__ T *in_next_block(T *own)
{
    return cluster_group::map_shared_rank(own, (cluster_group::block_rank() + 1) %
                                                   cluster_group::num_blocks());
}

__device__ int read_through(const int *pointer)
{
    return *pointer;
}

// clean <<<4, 32>>>(1)
// clean <<<4, 32>>>(1) --seed 3
// error[use-after-free] <<<2, 32>>>(0)
// error[use-after-free] <<<2, 32>>>(0) --seed 1
// error[use-after-free] <<<2, 32>>>(0) --check use-after-free
__global__ void __cluster_dims__(2) reads_a_block_that_exits(int *data, int *unset, int n)
{
    __shared__ int tile[32];
    tile[threadIdx.x] = 1;
    cluster_group::sync();
    if (blockIdx.x == 0)
        data[threadIdx.x] = read_through(in_next_block(tile) + threadIdx.x);
    if (n)
        cluster_group::sync();
}

// A relaxed barrier is enough to know that a block runs. The arrival alone is not.
// clean <<<2, 1>>>(1)
// error[race] <<<2, 1>>>(0)
// error[race] <<<2, 1>>>(0) --seed 1
__global__ void __cluster_dims__(2) writes_before_the_start(int *data, int *unset, int n)
{
    __shared__ int inbox;
    __cluster_barrier_arrive_relaxed();
    if (n)
        __cluster_barrier_wait();
    *in_next_block(&inbox) = 1;
    if (!n)
        __cluster_barrier_wait();
    cluster_group::sync();
    data[blockIdx.x] = inbox;
}

// One warp waits for the start, and the block's own barrier tells the other.
// clean <<<2, 64>>>(0)
// clean <<<2, 64>>>(0) --seed 1
__global__ void __cluster_dims__(2) learns_of_the_start(int *data, int *unset, int n)
{
    __shared__ int inbox[64];
    __cluster_barrier_arrive();
    if (threadIdx.x < 32)
        __cluster_barrier_wait();
    __syncthreads();
    in_next_block(inbox)[threadIdx.x] = 1;
    if (threadIdx.x >= 32)
        __cluster_barrier_wait();
    cluster_group::sync();
}

// The owner stays until it has seen the signal, which is the last use of its memory.
// clean <<<4, 1>>>(1)
// clean <<<4, 1>>>(1) --seed 1
// error[use-after-free] <<<2, 1>>>(0)
__global__ void __cluster_dims__(2) waits_for_a_signal(int *data, int *unset, int n)
{
    __shared__ int flag, payload;
    flag = 0;
    cluster_group::sync();
    if (blockIdx.x % 2) {
        *in_next_block(&payload) = 7;
        __threadfence();
        atomicExch(in_next_block(&flag), 1);
    } else if (n) {
        while (!*(volatile int *)&flag) {
        }
        __threadfence();
        data[blockIdx.x] = payload;
    }
}

// clean <<<2, 8>>>(0)
// error[race] <<<2, 8>>>(1)
// error[race] <<<2, 8>>>(2)
__global__ void __cluster_dims__(2) too_weak_a_barrier(int *data, int *unset, int n)
{
    __shared__ int tile[8];
    tile[threadIdx.x] = 0;
    cluster_group::sync();
    in_next_block(tile)[threadIdx.x] = 1;
    if (n == 1) {
        __syncthreads();
    } else {
        n ? __cluster_barrier_arrive_relaxed() : __cluster_barrier_arrive();
        __cluster_barrier_wait();
    }
    data[blockIdx.x * 8 + threadIdx.x] = tile[threadIdx.x];
    cluster_group::sync();
}

// clean <<<2, 1>>>(0)
// error[uninitialized] <<<2, 1>>>(3)
// error[out-of-bounds] <<<2, 1>>>(4)
__global__ void __cluster_dims__(2) element_of_a_peer(int *data, int *unset, int n)
{
    __shared__ int tile[4], neighbour[4];
    tile[0] = neighbour[0] = 1;
    cluster_group::sync();
    data[blockIdx.x] = in_next_block(tile)[n] + 1;
    cluster_group::sync();
}

// An address that is never used may be in any rank.
// clean <<<2, 1>>>(1)
// error[invalid-pointer] <<<2, 1>>>(2)
// error[invalid-pointer] <<<2, 1>>>(-1)
__global__ void __cluster_dims__(2) rank_by_number(int *data, int *unset, int n)
{
    __shared__ int cell;
    unsigned address = __cvta_generic_to_shared(&cell);
    unset[blockIdx.x] = cluster_group::map_shared_rank(&cell, 2) != &cell;
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(n));
    cluster_group::sync();
    if (blockIdx.x == 0 && n > 0)
        *cluster_group::map_shared_rank(&cell, n) = 1;
    else if (blockIdx.x == 0)
        asm volatile("st.shared::cluster.u32 [%0], 1;" ::"r"(address) : "memory");
    cluster_group::sync();
}

// error[invalid-pointer] <<<2, 1>>>(0)
__global__ void __cluster_dims__(2) maps_global_memory(int *data, int *unset, int n)
{
    *in_next_block(data) = 1;
}

// clean <<<2, 64>>>(64)
// error[deadlock] <<<2, 64>>>(1)
__global__ void __cluster_dims__(2) some_threads_sync_the_cluster(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        cluster_group::sync();
    __syncthreads();
}

// clean <<<2, 32>>>(2)
// warning[barrier-divergence] <<<2, 32>>>(1)
// warning[barrier-divergence] <<<2, 32>>>(1) --seed 1
__global__ void __cluster_dims__(2) a_block_has_exited(int *data, int *unset, int n)
{
    if (blockIdx.x >= n)
        return;
    cluster_group::sync();
}

// clean <<<2, 2>>>(1)
// error[deadlock] <<<2, 2>>>(0)
// error[barrier-divergence] <<<2, 2>>>(2)
__global__ void __cluster_dims__(2) arrivals_for_one_wait(int *data, int *unset, int n)
{
    for (int i = 0; i < n; i++)
        __cluster_barrier_arrive();
    __cluster_barrier_wait();
}

// clean <<<2, 40>>>(40)
// error[barrier-divergence] <<<2, 40>>>(1)
__global__ void __cluster_dims__(2) part_of_a_warp_arrives(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        asm volatile("barrier.cluster.arrive.aligned;" ::: "memory");
    asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
}

// clean <<<4, 1>>>(1)
// error[deadlock] <<<4, 1>>>(0)
__global__ void __cluster_dims__(2) waits_for_a_later_cluster(int *data, int *unset, int n)
{
    if (blockIdx.x == 3)
        atomicExch(data, n);
    while (blockIdx.x == 0 && !atomicAdd(data, 0)) {
    }
    cluster_group::sync();
}

// clean <<<4, 1>>>(0) --cluster 2
// clean <<<6, 1>>>(0) --cluster 3 --only-blocks 4
// error[launch-config] <<<4, 1>>>(0)
// error[launch-config] <<<4, 1>>>(0) --cluster 3
// error[launch-config] <<<4, 1>>>(0) --cluster 2 --cc 8.0
__global__ void __cluster_dims__() size_from_the_launch(int *data, int *unset, int n)
{
    cluster_group::sync();
}

// A pointer to a block's own shared memory names that memory in every block of the cluster.
// clean <<<4, 1>>>(1)
// error[out-of-bounds] <<<2, 1>>>(2)
__global__ void __cluster_dims__(2) hands_over_a_pointer(int *data, int *unset, int n)
{
    __shared__ int own[2], *theirs;
    own[cluster_group::block_rank() ? n : 1] = blockIdx.x;
    cluster_group::sync();
    *in_next_block(&theirs) = own;
    cluster_group::sync();
    assert(n > 1 || theirs[1] == (blockIdx.x ^ 1));
    cluster_group::sync();
}
