// What orders two accesses, and what only seems to.
#include <cooperative_groups.h>

// clean <<<1, 64>>>(0)
// error[race] <<<1, 64>>>(1)
// error[race] <<<2, 64>>>(0)
__global__ void barrier_orders_its_block(int *data, int *unset, int n)
{
    const int rank = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < 2; round++) {
        if (rank == 40)
            data[0] = round;
        __syncthreads();
        unset[rank] = data[0] + 1;
        if (!n)
            __syncthreads();
    }
}

enum { BY_SYNCWARP, BY_SHUFFLE, BY_VOTE, BY_HALVES, BY_CHAIN, BY_BACKWARD_CHAIN, BY_HALF_SHUFFLE };

// Lane 0 and lane 31 meet in this way.
__device__ void meet(int way)
{
    const unsigned lane = threadIdx.x % 32;
    const unsigned chain[] = {0x3, 0x80000002};
    if (way == BY_SYNCWARP)
        __syncwarp();
    if (way == BY_SHUFFLE)
        __shfl_sync(~0u, way, 0);
    if (way == BY_VOTE)
        __any_sync(~0u, way);
    if (way == BY_HALVES)
        __syncwarp(lane < 16 ? 0xffff : 0xffff0000);
    for (int i = 0; i < 2 && (way == BY_CHAIN || way == BY_BACKWARD_CHAIN); i++)
        if (chain[i ^ (way == BY_BACKWARD_CHAIN)] >> lane & 1)
            __syncwarp(chain[i ^ (way == BY_BACKWARD_CHAIN)]);
    if (way == BY_HALF_SHUFFLE && lane % 31 == 0)
        __shfl_sync(0x80000001, way, 0);
}

// clean <<<1, 32>>>(0)
// error[race] <<<1, 64>>>(0)
// error[race] <<<1, 32>>>(1)
// error[race] <<<1, 32>>>(2)
// error[race] <<<1, 32>>>(3)
// clean <<<1, 32>>>(4)
// error[race] <<<1, 32>>>(5)
// error[race] <<<1, 32>>>(6)
__global__ void write_meet_read(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        data[0] = 1;
    meet(n);
    if (threadIdx.x == blockDim.x - 1)
        data[1] = data[0] + 1;
}

// clean <<<1, 32>>>(1)
// clean <<<1, 32>>>(2)
// error[race] <<<1, 32>>>(3)
// clean <<<1, 32>>>(6)
// error[race] <<<1, 64>>>(1)
__global__ void read_meet_write(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        data[1] = data[0] + 1;
    meet(n);
    if (threadIdx.x == blockDim.x - 1)
        data[0] = 1;
}

// error[race] <<<1, 32>>>(0)
// error[race] <<<1, 32>>>(4)
__global__ void meet_write_read(int *data, int *unset, int n)
{
    meet(n);
    if (threadIdx.x == 0)
        data[0] = 1;
    if (threadIdx.x == 31)
        data[1] = data[0] + 1;
}

// Of many readers, only one is left out of the meeting.
// clean <<<1, 32>>>(32)
// error[race] <<<1, 32>>>(17)
__global__ void one_reader_is_late(int *data, int *unset, int n)
{
    unset[threadIdx.x] = data[0] + 1;
    if (threadIdx.x != n)
        __syncwarp(n < 32 ? ~(1u << n) : ~0u);
    if (threadIdx.x == 0)
        data[0] = 1;
}

// clean <<<1, 32>>>(0) --cc 6.1
// error[race] <<<1, 32>>>(0) --cc 7.0
// error[race] <<<1, 64>>>(0) --cc 6.1
// error[race] <<<1, 32>>>(1) --cc 6.1
__global__ void lockstep(int *data, int *unset, int n)
{
    if (!n) {
        data[threadIdx.x] = 1;
        unset[threadIdx.x] = data[blockDim.x - 1 - threadIdx.x] + 1;
    } else if (threadIdx.x == 0) {
        data[0] = 1;
    } else {
        unset[threadIdx.x] = data[0] + 1;
    }
}

enum { FENCED, UNFENCED, BLOCK_FENCE, EARLY_FENCE, OTHER_FLAG, UNUSED_RESULT, SYSTEM_FENCE };

// clean <<<2, 1>>>(0)
// clean <<<2, 1>>>(0) --seed 1
// error[race] <<<2, 1>>>(1)
// error[race] <<<2, 1>>>(2)
// clean <<<1, 2>>>(2)
// error[race] <<<2, 1>>>(3)
// error[race] <<<2, 1>>>(4)
// error[race] <<<2, 1>>>(5)
// clean <<<2, 1>>>(6)
__global__ void hands_over(int *data, int *unset, int n)
{
    int *flag = &data[1];
    if (blockIdx.x + threadIdx.x == 0) {
        if (n == EARLY_FENCE)
            __threadfence();
        data[0] = 1;
        if (n == OTHER_FLAG)
            atomicAdd(flag + 1, 1);
        if (n == FENCED || n == OTHER_FLAG || n == UNUSED_RESULT)
            __threadfence();
        if (n == BLOCK_FENCE)
            __threadfence_block();
        if (n == SYSTEM_FENCE)
            __threadfence_system();
        atomicAdd(flag, 1);
        return;
    }
    if (n == UNUSED_RESULT)
        atomicAdd(flag, 1);
    else
        while (!atomicAdd(flag + (n == OTHER_FLAG), 0))
            continue;
    unset[0] = data[0] + 1;
}

// A fence covers another thread's write only after a barrier, and so does a wait.
// clean <<<2, 2>>>(0)
// error[race] <<<2, 2>>>(1)
// error[race] <<<2, 2>>>(2)
// clean <<<2, 2>>>(3)
__global__ void hands_over_for_its_block(int *data, int *unset, int n)
{
    volatile int *flag = &data[1];
    if (blockIdx.x == 0 && threadIdx.x == 0)
        data[0] = 1;
    if (blockIdx.x == 1 && threadIdx.x == 0)
        while (!*flag)
            continue;
    if (n == 3)
        __syncwarp();
    else if (n != 1 + blockIdx.x)
        __syncthreads();
    if (blockIdx.x == 0 && threadIdx.x == 1) {
        __threadfence();
        *flag = 1;
    }
    if (blockIdx.x == 1 && threadIdx.x == 1)
        unset[0] = data[0] + 1;
}

// The second block passes on what it has seen. A store in its place passes on nothing.
// clean <<<3, 1>>>(0)
// error[race] <<<3, 1>>>(1)
__global__ void hands_on(int *data, int *unset, int n)
{
    int *flag = &data[1];
    if (blockIdx.x == 0) {
        data[0] = 1;
        __threadfence();
        atomicAdd(flag, 1);
    } else if (blockIdx.x == 1) {
        if (n)
            *(volatile int *)flag = 2;
        else
            atomicAdd(flag, 1);
    } else if (atomicAdd(flag, 0) == 2) {
        unset[0] = data[0] + 1;
    }
}

// clean <<<2, 2>>>(1)
// error[race] <<<2, 2>>>(0)
__global__ void lock(int *data, int *unset, int n)
{
    while (atomicCAS(&data[1], 0, 1))
        continue;
    data[0] += 1;
    if (n)
        __threadfence();
    atomicExch(&data[1], 0);
}

// Only who has seen the latest atomic may use its place plainly.
// clean <<<3, 1>>>(2)
// error[race] <<<3, 1>>>(1)
__global__ void resets_its_ticket(int *data, int *unset, int n)
{
    if (atomicAdd(data, 1) == n)
        data[0] = 0;
}

// clean <<<1, 128>>>(63)
// error[race] <<<1, 128>>>(64)
__global__ void tile_orders_its_threads(int *data, int *unset, int n)
{
    auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    if (threadIdx.x == 0)
        data[0] = 1;
    tile.sync();
    if (threadIdx.x == n)
        data[1] = data[0] + 1;
}

// clean <<<2, 2>>>(0) --cooperative
// error[race] <<<2, 2>>>(1) --cooperative
__global__ void grid_barrier_orders_all(int *data, int *unset, int n)
{
    if (blockIdx.x + threadIdx.x == 0)
        data[0] = 1;
    cooperative_groups::this_grid().sync();
    unset[2 * blockIdx.x + threadIdx.x] = data[0] + 1;
    if (n && blockIdx.x + threadIdx.x == 2)
        data[0] = 2;
}

// What lanes knew of each other before a barrier says nothing of what comes after it.
// clean <<<1, 32>>>(0)
// error[race] <<<1, 32>>>(1)
__global__ void meets_again_after_a_barrier(int *data, int *unset, int n)
{
    meet(BY_CHAIN);
    __syncthreads();
    if (threadIdx.x == 0)
        data[0] = 1;
    meet(n ? BY_HALVES : BY_CHAIN);
    if (threadIdx.x == 31)
        data[1] = data[0] + 1;
}

// A block's barrier and one fence cover all its readers. The last may read too late.
// clean <<<3, 64>>>(0)
// error[race] <<<3, 64>>>(1)
__global__ void last_block_overwrites_an_input(int *data, int *unset, int n)
{
    __shared__ bool is_last;
    const bool is_late = n && blockIdx.x == 1 && threadIdx.x == 50;
    if (!is_late)
        unset[64 * blockIdx.x + threadIdx.x] = data[0] + 1;
    __syncthreads();
    if (is_late)
        unset[255] = data[0] + 1;
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicAdd(&data[1], 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x == 9)
        data[0] = 1;
}

// A shuffle before the fence covers the other lane's read, and not its write.
// clean <<<2, 2>>>(0)
// error[race] <<<2, 2>>>(1)
__global__ void hands_over_after_a_shuffle(int *data, int *unset, int n)
{
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        if (n)
            data[0] = 1;
        else
            unset[0] = data[0] + 1;
    }
    __shfl_sync(0x3, n, 0);
    if (threadIdx.x == 1) {
        __threadfence();
        if (atomicAdd(&data[1], 1) == 1)
            data[0] = 2;
    }
}

// clean <<<1, 64>>>(1)
// error[race] <<<1, 64>>>(0)
__global__ void hands_over_in_shared_memory(int *data, int *unset, int n)
{
    __shared__ int value, flag;
    if (threadIdx.x == 0)
        flag = 0;
    __syncthreads();
    if (threadIdx.x == 40) {
        value = 1;
        if (n)
            __threadfence_block();
        atomicExch(&flag, 1);
    } else if (threadIdx.x == 0) {
        while (!atomicOr(&flag, 0))
            continue;
        data[0] = value + 1;
    }
}

// error[race] <<<2, 2>>>(0)
__global__ void syncwarp_of_another_block(int *data, int *unset, int n)
{
    if (blockIdx.x + threadIdx.x == 0)
        data[0] = 1;
    __syncwarp();
    if (blockIdx.x + threadIdx.x == 2)
        data[1] = data[0] + 1;
}

// A shuffle passes on the writes of others that a lane has come after.
// clean <<<1, 32>>>(1)
// error[race] <<<1, 32>>>(0)
__global__ void syncwarp_then_shuffle(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        data[0] = 1;
    if (n && threadIdx.x < 2)
        __syncwarp(0x3);
    meet(BY_SHUFFLE);
    if (threadIdx.x == 31)
        data[1] = data[0] + 1;
}

__device__ void await(int *flag)
{
    while (!*(volatile int *)flag)
        continue;
}

enum { FENCE_THEN_BARRIER, PAIR_THEN_FENCE, FLAG_THEN_FENCE, FLAG_THEN_FLAG, UNFENCED_HOP };

// Thread 0 writes, and thread 1 of its block tells the other block.
// clean <<<2, 32>>>(0)
// clean <<<2, 32>>>(1)
// clean <<<2, 32>>>(2)
// clean <<<2, 32>>>(3)
// error[race] <<<2, 32>>>(4)
__global__ void hands_over_through_a_neighbour(int *data, int *unset, int n)
{
    const int rank = 32 * blockIdx.x + threadIdx.x;
    if (rank == 0) {
        data[0] = 1;
        if (n == FENCE_THEN_BARRIER || n == FLAG_THEN_FLAG)
            __threadfence();
        else if (n != PAIR_THEN_FENCE)
            __threadfence_block();
        atomicExch(&data[1], 1);
    }
    if (n == FENCE_THEN_BARRIER)
        __syncthreads();
    else if (n == PAIR_THEN_FENCE && rank < 2)
        __syncwarp(0x3);
    else if (rank == 1)
        await(&data[1]);
    if (rank == 1) {
        if (n == PAIR_THEN_FENCE || n == FLAG_THEN_FENCE)
            __threadfence();
        atomicExch(&data[2], 1);
    }
    if (rank == 32) {
        await(&data[2]);
        unset[0] = data[0] + 1;
    }
}

// What one thread has waited for reaches its tile, and neither the next tile nor the next block.
// clean <<<3, 128>>>(191)
// error[race] <<<3, 128>>>(192)
// error[race] <<<3, 128>>>(256)
__global__ void waits_for_its_tile(int *data, int *unset, int n)
{
    auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    const int rank = 128 * blockIdx.x + threadIdx.x;
    if (rank == 0) {
        data[0] = 1;
        __threadfence();
        atomicExch(&data[1], 1);
    }
    if (rank == 128)
        await(&data[1]);
    tile.sync();
    if (rank == n)
        unset[0] = data[0] + 1;
}

// Each block has a flag of its own at this address.
// error[race] <<<2, 1>>>(0)
__global__ void shared_flag_stays_in_its_block(int *data, int *unset, int n)
{
    __shared__ int flag;
    flag = 0;
    if (blockIdx.x == 0)
        data[0] = 1;
    __threadfence();
    if (atomicAdd(&flag, 1) == 0 && blockIdx.x == 1)
        unset[0] = data[0] + 1;
}

// clean <<<3, 2>>>(0)
__global__ void all_who_saw_the_flag_may_read_it(int *data, int *unset, int n)
{
    const int rank = 2 * blockIdx.x + threadIdx.x;
    if (rank == 0)
        atomicExch(data, 1);
    await(data);
    unset[rank] = data[0] + 1;
}

// An atomic that changes the value outdates what the thread has seen.
// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
__global__ void reads_after_a_later_atomic(int *data, int *unset, int n)
{
    if (threadIdx.x == 0)
        unset[0] = atomicAdd(data, 1);
    __shfl_sync(0x3, n, 0);
    if (threadIdx.x == 1)
        atomicAdd(data, n);
    __shfl_sync(0x3, n, 0);
    if (threadIdx.x == 0)
        unset[1] = data[0] + 1;
}

// error[race] <<<2, 1>>>(0)
__global__ void reads_the_count_after_taking_a_slot(int *data, int *unset, int n)
{
    unset[atomicAdd(data, 1)] = 1;
    if (blockIdx.x == 1)
        data[1] = data[0] + 1;
}

// Whichever arm of the branch runs first.
// error[race] <<<1, 32>>>(0) --cc 6.1
// error[race] <<<1, 32>>>(31) --cc 6.1 --seed 1
__global__ void lockstep_arms(int *data, int *unset, int n)
{
    if (threadIdx.x != n)
        unset[threadIdx.x] = data[0] + 1;
    else
        data[0] = 1;
}

// Having seen the flag orders nothing but its writes.
// error[race] <<<3, 1>>>(0)
__global__ void clears_a_flag_that_another_reads(int *data, int *unset, int n)
{
    if (blockIdx.x == 0)
        atomicExch(data, 1);
    else if (atomicOr(data, 0) && blockIdx.x == 1)
        unset[0] = data[0] + 1;
    else
        data[0] = 0;
}

// The flag's own accesses give a warning, but the data is in order.
// warning[race] <<<2, 1>>>(0)
__global__ void looks_once_at_a_flag(int *data, int *unset, int n)
{
    volatile int *flag = &data[1];
    if (blockIdx.x == 0) {
        data[0] = 1;
        __threadfence();
        *flag = 1;
    } else if (*flag) {
        unset[0] = data[0] + 1;
    }
}

// clean <<<2, 64>>>(0)
__global__ void fence_then_tile_barrier(int *data, int *unset, int n)
{
    auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    const int rank = 64 * blockIdx.x + threadIdx.x;
    if (rank == 0) {
        data[0] = 1;
        __threadfence();
    }
    tile.sync();
    if (rank == 63)
        atomicExch(&data[1], 1);
    if (rank == 64) {
        await(&data[1]);
        unset[0] = data[0] + 1;
    }
}

// clean <<<1, 64>>>(0)
__global__ void block_fence_then_syncwarp(int *data, int *unset, int n)
{
    if (threadIdx.x == 0) {
        data[0] = 1;
        __threadfence_block();
    }
    __syncwarp();
    if (threadIdx.x == 1)
        atomicExch(&data[1], 1);
    if (threadIdx.x == 32) {
        await(&data[1]);
        unset[0] = data[0] + 1;
    }
}
