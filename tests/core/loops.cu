// Loops that many threads share: endless ones, and long ones that only look so. The first argument
// names one, and the second is how many rounds a long one takes.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace cg = cooperative_groups;

__device__ __noinline__ float block_sum(float *tile, float value)
{
    tile[threadIdx.x] = value;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half; half /= 2) {
        if (threadIdx.x < half)
            tile[threadIdx.x] += tile[threadIdx.x + half];
        __syncthreads();
    }
    const float sum = tile[0];
    __syncthreads();
    return sum;
}

__global__ void barrier(int *, int)
{
    for (unsigned stride = blockDim.x / 2; stride + 1 > 0; stride /= 2) // barrier
        __syncthreads();
}

__global__ void callee(int *data, int)
{
    __shared__ float tile[64];
    while (block_sum(tile, data[blockIdx.x * 64 + threadIdx.x]) >= 0) // callee
        data[blockIdx.x * 64 + threadIdx.x] ^= 1;
}

__global__ void shuffle(int *, int)
{
    for (int value = threadIdx.x; value >= 0;) // shuffle
        value = __shfl_xor_sync(~0u, value, 1);
}

__global__ void grid(int *data, int)
{
    const cg::grid_group all = cg::this_grid();
    while (data[0] == 0) { // grid
        data[1 + all.thread_rank()] = 1;
        all.sync();
    }
}

// The rounds are counted in shared memory alone, and are in a register while it holds 0.
__device__ __noinline__ bool count_in_passing(int *counts, int rounds)
{
    const int count = counts[threadIdx.x];
    counts[threadIdx.x] = 0;
    __syncthreads();
    counts[threadIdx.x] = count + 1;
    return count < rounds;
}

__global__ void in_shared(int *data, int rounds)
{
    __shared__ int counts[64];
    counts[threadIdx.x] = 0;
    while (count_in_passing(counts, rounds)) {
    }
    data[threadIdx.x] = counts[threadIdx.x];
}

__global__ void in_global(int *data, int rounds)
{
    while (count_in_passing(data, rounds)) {
    }
}

__global__ void in_register(int *data, int rounds)
{
    int count = 0;
    while (count <= rounds)
        count += __syncthreads_and(1);
    data[blockIdx.x * blockDim.x + threadIdx.x] = count;
}

__global__ void by_clock(int *data, int rounds)
{
    const long long end = clock64() + 64ll * rounds;
    while (__syncthreads_or(threadIdx.x == 0 && clock64() < end)) {
    }
    data[threadIdx.x] = rounds + 1;
}

// The volatile store hides that the first block only waits, so the second is long in starting.
__global__ void for_later_block(int *data, int rounds)
{
    __shared__ volatile int beat[64];
    if (blockIdx.x == 1 && threadIdx.x == 0)
        atomicExch(data, rounds + 1);
    while (blockIdx.x == 0 && __syncthreads_or(threadIdx.x == 0 && atomicAdd(data, 0) == 0))
        beat[threadIdx.x] = 1;
}

__global__ void bounded_poll(int *data, int rounds)
{
    int tries = 0;
    while (tries <= rounds && !((volatile int *)data)[1])
        tries++;
    data[0] = tries;
}

// Filling a local array takes the most steps in the least time.
__global__ void fills(int *data, int rounds)
{
    char bytes[16384];
    for (int i = 0; i <= rounds; i++) {
        memset(bytes, i, sizeof bytes + data[2]);
        __syncthreads();
    }
    if (threadIdx.x + blockIdx.x == 0)
        data[0] = rounds + 1;
}

int main(int, char **argv)
{
    static const struct {
        const char *name;
        void (*kernel)(int *, int);
        int blocks, threads;
    } loops[] = {
        {"barrier", barrier, 1000, 1024},
        {"callee", callee, 8, 64},
        {"shuffle", shuffle, 2, 64},
        {"grid", grid, 4, 64},
        {"in_shared", in_shared, 1, 64},
        {"in_global", in_global, 1, 64},
        {"in_register", in_register, 2, 1024},
        {"by_clock", by_clock, 1, 64},
        {"for_later_block", for_later_block, 2, 64},
        {"bounded_poll", bounded_poll, 1, 1},
        {"fills", fills, 2, 2},
    };
    int *data, rounds = atoi(argv[2]), first = 0;
    cudaMalloc(&data, 8192);
    cudaMemset(data, 0, 8192);
    void *arguments[] = {&data, &rounds};
    for (const auto &loop : loops) {
        if (strcmp(loop.name, argv[1]) != 0)
            continue;
        if (loop.kernel == grid)
            cudaLaunchCooperativeKernel((void *)grid, loop.blocks, loop.threads, arguments);
        else
            cudaLaunchKernel((void *)loop.kernel, loop.blocks, loop.threads, arguments);
    }
    cudaMemcpy(&first, data, sizeof first, cudaMemcpyDeviceToHost);
    printf("%d\n", first);
}
