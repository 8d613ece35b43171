/* Races, each with a switch that mends it, and correct idioms that look like races. */
#include <cuemu/kernel.h>

#define GLOBAL_ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))

__global__ void sum(int *total, int fixed)
{
    if (fixed)
        atomicAdd(total, 1);
    else
        *total += 1; // sum
}

__global__ void bins(int *out, int fixed)
{
    __shared__ int counts[8];
    if (threadIdx.x < 8)
        counts[threadIdx.x] = 0; // clear
    if (fixed)
        __syncthreads();
    atomicAdd(&counts[(threadIdx.x + 1) % 8], 1); // count
    __syncthreads();
    if (threadIdx.x < 8)
        out[threadIdx.x] = counts[threadIdx.x];
}

__global__ void phases(int *total, int *out, int which)
{
    if (which & 1)
        atomicAdd(total, 1); // phase one
    __syncthreads();
    if (which & 2)
        out[GLOBAL_ID] = *total + 1;
}

__global__ void warp_tail(int *out, int fixed)
{
    __shared__ int values[32];
    volatile int *const tail = values;
    tail[threadIdx.x] = (int)threadIdx.x;
    __syncthreads();
    for (unsigned gap = 16; gap; gap /= 2) {
        if (threadIdx.x < gap)
            tail[threadIdx.x] += tail[threadIdx.x + gap]; // tail
        if (fixed)
            __syncwarp();
    }
    if (threadIdx.x == 0)
        *out = tail[0];
}

enum { TAIL, SCAN, JOINED, BRANCHES };

static __device__ void publish(volatile int *to, int value)
{
    *to = value;
}

__global__ void in_lockstep(int *out, int form)
{
    __shared__ int storage[32];
    volatile int *const values = storage;
    const int lane = (int)threadIdx.x;
    values[lane] = 1;
    if (form == TAIL) {
        if (lane >= 16)
            return;
        values[lane] += values[lane + 16];
        if (lane < 8)
            values[lane] += values[lane + 8];
        if (lane == 7)
            *out = values[0];
    } else if (form == SCAN) {
        if (lane >= 1)
            values[lane] += values[lane - 1];
        if (lane >= 2)
            values[lane] += values[lane - 2];
        if (lane == 31)
            *out = values[3];
    } else if (form == JOINED) {
        if (lane == 31)
            publish(&values[5], 4);
        if (lane == 0)
            *out = values[5];
    } else if (lane == 31) {
        values[5] = 4; // one arm
    } else if (lane == 0) {
        *out = values[5]; // other arm
    }
}

// NOLINTBEGIN(clang-analyzer-*): the analyzer follows one thread
__global__ void frees_early(int *out, int fixed)
{
    __shared__ int *block;
    if (threadIdx.x == 63)
        block = malloc(64 * sizeof *block);
    __syncthreads();
    block[threadIdx.x] = 1;
    out[threadIdx.x] = block[threadIdx.x];
    if (fixed)
        __syncthreads();
    if (threadIdx.x == 63)
        free(block); // early free
}
// NOLINTEND(clang-analyzer-*)

__global__ void same_value(int *flag, int varies)
{
    *flag = varies ? GLOBAL_ID : 1; // flag
}

static __device__ void fence(int scope)
{
    if (scope == 1)
        __threadfence_block();
    if (scope == 2)
        __threadfence();
}

__global__ void locked(int *lock, int *total, int scope)
{
    while (atomicCAS(lock, 0, 1) != 0) { // lock
    }
    fence(scope);
    *total += 1; // guarded
    fence(scope);
    atomicExch(lock, 0);
}

__global__ void never_unlocked(int *lock)
{
    if (threadIdx.x == 0)
        while (atomicCAS(lock, 0, 1) != 0) { // forever
        }
    __syncthreads(); // behind the lock
}

__global__ void last_block(int *ticket, int *partial, int scope)
{
    __shared__ int is_last;
    partial[GLOBAL_ID] = 1;
    fence(scope);
    __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicAdd(ticket, 1) == (int)gridDim.x - 1;
    __syncthreads();
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): thread 0 set it
    if (is_last && threadIdx.x == 1) {
        int total = 0;
        for (unsigned i = 0; i < gridDim.x * blockDim.x; i++)
            total += partial[i]; // partial
        *ticket = total;
    }
}

/* Each block waits for the one before it, or with `backwards` for the one after. */
__global__ void chain(volatile int *ready, int *prefix, int backwards)
{
    const int me = backwards ? (int)(gridDim.x - 1 - blockIdx.x) : (int)blockIdx.x;
    if (threadIdx.x == 0)
        while (me && !ready[me - 1]) {
        }
    __syncthreads();
    if (threadIdx.x == 1) {
        prefix[me] = me + (me ? prefix[me - 1] : 0);
        __threadfence();
        ready[me] = 1;
    }
}

__global__ void ping_pong(volatile int *flag, int *data)
{
    for (int round = 0; round < 5; round++) {
        while (*flag != (int)blockIdx.x) {
        }
        *data += round;
        __threadfence();
        *flag = !blockIdx.x;
    }
}

__global__ void claim(volatile int *owner, int by_name)
{
    while (*owner == 0)
        *owner = by_name ? GLOBAL_ID + 1 : 1; // claim
}

__global__ void plain_flag(int *flag)
{
    if (threadIdx.x == 32)
        *flag = 1; // plain flag
    if (threadIdx.x == 0)
        while (!*flag) {
        }
}

__global__ void bounded_wait(const volatile int *flag, int *out)
{
    int tries = 0;
    while (!*flag && tries < 20000)
        tries++;
    out[GLOBAL_ID] = tries;
}

__global__ void compare_and_swap(int *largest)
{
    int seen = *largest;
    while (seen < GLOBAL_ID) {
        const int assumed = seen;
        seen = atomicCAS(largest, assumed, GLOBAL_ID);
        if (seen == assumed)
            break;
    }
}

__global__ void neighbours(char *bytes, int overlap)
{
    bytes[GLOBAL_ID] = (char)GLOBAL_ID;
    if (overlap && GLOBAL_ID == 70)
        ((short *)bytes)[35] = -1; // wide
}

__global__ void across_shuffle(int *values, int write_first)
{
    int seen = 0;
    if (write_first)
        values[threadIdx.x] = 1;
    else
        seen = values[threadIdx.x ^ 1] + 1;
    seen = __shfl_xor_sync(~0U, seen, 1);
    if (write_first)
        values[32 + threadIdx.x] = values[threadIdx.x ^ 1] + seen; // after shuffle
    else
        values[threadIdx.x] = seen;
}

__global__ void block_scoped(int *total)
{
    atomicAdd_block(total, 1); // scoped
}
