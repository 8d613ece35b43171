// Named barriers whose threads do not add up, or that order too little.

#define BAR_SYNC(id, count) asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(count) : "memory")
#define BAR_ARRIVE(id, count) asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(count) : "memory")

// clean <<<2, 128>>>(64)
// error[deadlock] <<<2, 128>>>(96)
// error[deadlock] <<<1, 128>>>(256) --seed 1
// error[barrier-divergence] <<<1, 128>>>(50)
__global__ void two_warps_meet(int *data, int *unset, int n)
{
    if (threadIdx.x < 64)
        BAR_SYNC(1, n);
    __syncthreads();
}

// clean <<<1, 64>>>(15)
// error[barrier-divergence] <<<1, 64>>>(16)
__global__ void barrier_by_number(int *data, int *unset, int n)
{
    __barrier_sync(n);
}

// clean <<<1, 96>>>(96)
// error[barrier-divergence] <<<1, 96>>>(64)
__global__ void counts_disagree(int *data, int *unset, int n)
{
    if (threadIdx.x < 64)
        BAR_SYNC(2, 96);
    else
        BAR_ARRIVE(2, n);
}

// clean <<<1, 64>>>(1)
// error[barrier-divergence] <<<1, 64>>>(0)
// error[barrier-divergence] <<<1, 64>>>(0) --seed 1
__global__ void shares_the_barrier_of_syncthreads(int *data, int *unset, int n)
{
    if (threadIdx.x < 32)
        BAR_SYNC(n, 32);
    __syncthreads();
}

// Warps may come by different instructions, and with the whole block's count or none.
// clean <<<1, 100>>>(3)
// clean <<<1, 100>>>(3) --seed 1
// error[deadlock] <<<1, 100>>>(4)
__global__ void one_barrier_by_three_ways(int *data, int *unset, int n)
{
    if (threadIdx.x < 32) {
        data[threadIdx.x] = 1;
        BAR_ARRIVE(3, 128);
    } else if (threadIdx.x < 64) {
        asm volatile("bar.sync 3;" ::: "memory");
    } else {
        __barrier_sync(n);
        unset[threadIdx.x] = data[threadIdx.x % 32];
    }
}

// The producer arrives for one turn too few.
// clean <<<1, 64>>>(3)
// error[deadlock] <<<1, 64>>>(2)
__global__ void a_turn_without_arrival(int *data, int *unset, int n)
{
    for (int turn = 0; turn < (threadIdx.x < 32 ? n : 3); turn++) {
        if (threadIdx.x < 32)
            BAR_ARRIVE(1 + turn, 64);
        else
            BAR_SYNC(1 + turn, 64);
    }
}

// An arrival orders what came before it, and only for those that wait.
// clean <<<1, 96>>>(0)
// error[race] <<<1, 96>>>(1)
// error[race] <<<1, 96>>>(2)
__global__ void what_an_arrival_orders(int *data, int *unset, int n)
{
    const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (warp == 0) {
        data[lane] = 1;
        BAR_ARRIVE(1, 64);
        data[32 + lane] = 2;
    } else if (warp == 1) {
        BAR_SYNC(1, 64);
        unset[lane] = data[n == 1 ? 32 + lane : lane];
    } else if (n == 2) {
        unset[32 + lane] = data[lane];
    }
}

// clean <<<1, 64>>>(32)
// error[barrier-divergence] <<<1, 64>>>(16)
__global__ void part_of_a_warp_waits_elsewhere(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        BAR_SYNC(1, 32);
    __syncthreads();
}

// clean <<<1, 64>>>(32)
// warning[barrier-divergence] <<<1, 64>>>(48)
__global__ void part_of_a_warp_goes_past(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        asm volatile("bar.sync 0;" ::: "memory");
}

// clean <<<1, 64>>>(32)
// error[barrier-divergence] <<<1, 64>>>(8)
__global__ void a_warp_is_split_between_instructions(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        asm volatile("bar.sync 0;" ::: "memory");
    else
        asm volatile("barrier.sync.aligned 0;" ::: "memory");
}

// clean <<<1, 64>>>(32)
// error[barrier-divergence] <<<1, 32>>>(16)
__global__ void lanes_name_two_barriers(int *data, int *unset, int n)
{
    __barrier_sync_count(1 + threadIdx.x / n, 32);
}

// clean <<<1, 32>>>(32)
// error[deadlock] <<<1, 32>>>(24)
__global__ void lanes_wait_for_their_warp(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        __barrier_sync_count(1, 32);
    __syncthreads();
}

// clean <<<1, 64>>>(64)
// error[barrier-divergence] <<<1, 64>>>(32)
__global__ void only_some_reduce(int *data, int *unset, int n)
{
    if (threadIdx.x < n)
        asm volatile("{ .reg .pred p; setp.eq.u32 p, 0, 0; bar.red.popc.u32 %0, 1, 64, p; }"
                     : "=r"(data[threadIdx.x]));
    else
        BAR_SYNC(1, 64);
}

// In this schedule the right warps happen to meet.
// clean <<<1, 128>>>(1)
// error[barrier-divergence] <<<1, 128>>>(0)
__global__ void two_groups_share_a_barrier(int *data, int *unset, int n)
{
    BAR_SYNC(1 + n * (threadIdx.x / 64), 64);
}

// clean <<<1, 128>>>(0)
// clean <<<1, 128>>>(0) --seed 1
__global__ void two_groups_take_turns_at_a_barrier(int *data, int *unset, int n)
{
    if (threadIdx.x >= 64)
        BAR_SYNC(2, 128);
    BAR_SYNC(1, 64);
    if (threadIdx.x < 64)
        BAR_ARRIVE(2, 128);
    BAR_SYNC(3, 32);
}

// Either wait may be the one at fault.
// clean <<<1, 64>>>(32)
// error[deadlock] <<<1, 64>>>(64)
__global__ void the_missing_warp_spins(int *data, int *unset, int n)
{
    if (threadIdx.x >= 32) {
        BAR_SYNC(1, n);
        atomicExch(data, 1);
    }
    while (!atomicAdd(data, 0)) {
    }
}

// Two stages share one barrier. Under seed 1 the consumer happens to be there first.
// clean <<<1, 64>>>(1)
// clean <<<1, 64>>>(1) --seed 1
// error[barrier-divergence] <<<1, 64>>>(0)
// error[barrier-divergence] <<<1, 64>>>(0) --seed 1
__global__ void a_producer_arrives_twice(int *data, int *unset, int n)
{
    for (int turn = 0; turn < 4; turn++) {
        const int stage = turn % 2;
        if (threadIdx.x < 32) {
            if (turn >= 2)
                BAR_SYNC(3 + stage, 64);
            BAR_ARRIVE(1 + n * stage, 64);
        } else {
            BAR_SYNC(1 + n * stage, 64);
            if (turn < 2)
                BAR_ARRIVE(3 + stage, 64);
        }
    }
}

// The first group gives itself the first turn.
// clean <<<1, 128>>>(3)
// clean <<<1, 128>>>(3) --seed 1
// clean <<<1, 128>>>(3) --seed 3
__global__ void ping_pong(int *data, int *unset, int n)
{
    const int group = threadIdx.x / 64;
    if (group == 0)
        BAR_ARRIVE(1, 128);
    for (int turn = 0; turn < n; turn++) {
        BAR_SYNC(1 + group, 128);
        data[threadIdx.x % 64]++;
        BAR_ARRIVE(2 - group, 128);
    }
}

// Two readers stand for all only while every barrier is for the whole block.
// clean <<<1, 96>>>(96)
// error[race] <<<1, 96>>>(64)
__global__ void third_reader_is_left_out(int *data, int *unset, int n)
{
    __shared__ int cell;
    if (threadIdx.x == 0)
        cell = 1;
    BAR_SYNC(1, 96);
    data[threadIdx.x] = cell;
    if (threadIdx.x < n)
        BAR_SYNC(2, n);
    if (threadIdx.x == 0)
        cell = 2;
}
