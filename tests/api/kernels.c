#include <cuemu/kernel.h>

struct span {
    int count;
    const float *data;
};

__constant__ float bias = 0;
__device__ const int fixed[2] = {1, 2};

__global__ void scale(float *out, struct span in, float factor, unsigned char skip)
{
    int i = threadIdx.x + skip;
    if (i < in.count)
        out[i] = in.data[i] * factor + bias;
}

__global__ void add(int *sum, const int *in)
{
    *sum += in[threadIdx.x] * fixed[threadIdx.x % 2];
}

__global__ void add_atomically(int *sum, const int *in)
{
    atomicAdd(sum, in[threadIdx.x]);
}

__global__ void enlist(int *count, int *order)
{
    order[atomicAdd(count, 1)] = threadIdx.x;
}

__device__ int deeper(int depth)
{
    return depth < 0 ? 0 : 1 + deeper(depth + 1);
}

__global__ void misbehave(int how, int *out)
{
    if (how == 0)
        out[1 << 28] = 1;
    if (how == 1)
        assert(!out);
    if (how == 2)
        *out = deeper(0);
    while (how == 3) /* NOLINT(bugprone-infinite-loop) */
        ;
    if (how == 4) /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero) */
        printf("thread %u: %d\n", threadIdx.x, 7 / (how - 4));
}
