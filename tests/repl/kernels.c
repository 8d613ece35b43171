/* What the debugger's tests step through. Their transcripts name these lines by number. */
#include <cuemu/kernel.h>

enum shade { DARK, LIGHT = 5 };

struct particle {
    float4 position;
    short id;
    enum shade shade;
    unsigned flags : 3;
    int charge : 5;
};

__constant__ float weights[4] = {0.5f, 1.5f, 2.5f, 3.5f};
__device__ int total;

__device__ int square(int x)
{
    int result = x * x;
    return result;
}

__device__ int sum_of_squares(int count)
{
    int sum = 0;
    for (int k = 1; k <= count; k++) {
        sum += square(k);
    }
    return sum;
}

__global__ void reverse(const int *in, int *out)
{
    __shared__ int tile[64];
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    int count = blockDim.x * blockDim.y;
    int i = blockIdx.x * count + t;
    tile[t] = in[i];
    __syncthreads();
    int other = tile[count - 1 - t];
    int bonus = sum_of_squares(3);
    __syncthreads();
    out[i] = other + bonus;
}

__global__ void values(struct particle *particles, int n)
{
    CUEMU_DYNAMIC_SHARED(float, scratch);
    const char *name = "quark\n";
    int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
    struct particle p = {{1, 2, 3, 4.5f}, -7, LIGHT, 5, -3};
    struct particle *own = &p;
    unsigned char byte = 200;
    double wide = weights[n] * 0.1;
    scratch[1] = wide;
    particles[0] = *own;
    total = table[1][n] + byte + name[0];
}

__global__ void shuffle(int *out)
{
    int v = threadIdx.x;
    v += __shfl_xor_sync(0xffffffff, v, 1);
    if (threadIdx.x < 40)
        v = -v;
    __syncthreads();
    out[threadIdx.x] = v;
}

__global__ void count_up(int *counter)
{
    int seen = *counter;
    seen++;
    *counter = seen;
}

__global__ void overrun(float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n)
        out[i] = 1;
    printf("thread %d\n", i);
}

__global__ void endless(int *out)
{
    unsigned turns = 0;
    while (out[0] == 0)
        turns++;
    atomicAdd(&out[1], turns);
}

__global__ void mixed(float *sums, int *out)
{
    __shared__ int ring[48];
    int t = threadIdx.x;
    int v = t + blockIdx.x;
    ring[t] = v;
    for (int round = 0; round < 3; round++) {
        __syncthreads();
        v += ring[(t + 1) % 48] + sum_of_squares(round);
        __syncthreads();
        ring[t] = v;
        atomicAdd(&sums[t % 2], 1.0f / (v + 1));
        if (t < 32)
            v ^= __shfl_down_sync(0xffffffff, v, 0);
    }
    out[blockIdx.x * 48 + t] = v;
}
