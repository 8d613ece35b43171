/* Kernels that show how threads are scheduled and how they meet. */
#include <cuemu/kernel.h>

#define GLOBAL_ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))

static __device__ int busy(int seed)
{
    unsigned value = (unsigned)seed;
    for (int i = 0; i < 200; i++)
        value = value * 1664525U + 1013904223U;
    return (int)(value >> 8);
}

__global__ void arrival(int *counter, int *order)
{
    order[atomicAdd(counter, 1)] = GLOBAL_ID;
}

/* Only late blocks do what makes their order show, so that workers have started by then. */
__global__ void mixed(int *out, float *total, int mode)
{
    __shared__ int tile[64];
    const int local = GLOBAL_ID;
    const int is_late = blockIdx.x >= gridDim.x / 2;
    tile[threadIdx.x] = busy(GLOBAL_ID);
    __syncthreads();
    out[GLOBAL_ID] += tile[63 - threadIdx.x] + (int)(size_t)&local + (int)(size_t)tile;
    if (mode == 1 && is_late)
        atomicAdd(total, 1.0F / (float)(GLOBAL_ID + 1));
    if (mode == 2 && is_late && threadIdx.x == 0)
        printf("%d %p\n", GLOBAL_ID, (void *)&out[GLOBAL_ID]);
    if (mode == 3 && (blockIdx.x == gridDim.x / 2 || blockIdx.x == gridDim.x - 1) && !threadIdx.x)
        *total = *total * 2 + (float)blockIdx.x;
}

__global__ void active_lanes(int *out)
{
    const int lane = (int)threadIdx.x;
    if (lane % 2)
        out[lane] = (int)__activemask();
    for (int i = 0; i < lane % 4; i++)
        out[32 + lane] = (int)__activemask();
    out[64 + lane] = (int)__activemask();
}

__global__ void collectives(int *out)
{
    const int lane = (int)threadIdx.x;
    out[lane] = (int)__ballot_sync(~0U, lane % 3 == 0);
    out[32 + lane] = (int)__match_any_sync(~0U, lane / 8);
    out[64 + lane] = __reduce_min_sync(~0U, 5 - lane); // reduce
    out[96 + lane] = __shfl_up_sync(~0U, lane, 2, 8);
}

__global__ void half_warps(int *out, int fixed)
{
    const unsigned mask = 0xffffU << (fixed ? threadIdx.x & 16 : 0);
    out[threadIdx.x] = __shfl_xor_sync(mask, (int)threadIdx.x, 1); // own mask
}

__global__ void absent_lanes(int *out, int how)
{
    int value = 0;
    if (how == 0 && threadIdx.x >= 16)
        return;
    if (threadIdx.x < 16)
        value = __shfl_sync(~0U, 1, how == 3 ? 20 : 0); // absent
    if (how == 1)
        __syncthreads();
    if (how != 3)
        out[threadIdx.x] = value;
}

static __device__ void meet(void)
{
    __syncthreads(); // inner barrier
}

__global__ void barriers(int *out, int how)
{
    if (how == 1 && threadIdx.x >= 40)
        return;
    if (how == 2 && threadIdx.x % 2)
        meet(); // NOLINT(bugprone-branch-clone): the same barrier by another path
    else if (how == 3 && threadIdx.x < 8)
        __syncthreads(); // lone barrier
    else
        meet();
    if (how == 0)
        out[threadIdx.x] = __syncthreads_count(threadIdx.x % 4 == 0);
}

__global__ void pause_for(int *times, int cycles)
{
    times[0] = (int)clock64();
    while ((times[1] = (int)clock64()) - times[0] < cycles) {
    }
}

__global__ void indices(int *out)
{
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    out[block * blockDim.x * blockDim.y * blockDim.z + thread] += 1;
}
