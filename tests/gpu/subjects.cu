// Kernels for the tests of `cuemu compare`. Some differ on purpose between cuemu and nvcc, and
// mock_driver.c does what a GPU does with each.
#include <cuemu/kernel.h>

#ifdef __CUEMU__
constexpr bool on_gpu = false;
#else
constexpr bool on_gpu = true;
#endif

__global__ void planted(float *out)
{
    out[threadIdx.x] = 0.5f * threadIdx.x + (on_gpu && threadIdx.x == 37);
}
CUEMU_DEFAULTS(planted, "out=empty:64");

namespace settings
{
__constant__ float factor = 2;
}
static __device__ unsigned visits;

__global__ void scale(float *out, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = settings::factor * in[i];
    atomicAdd(&visits, 1u);
}
CUEMU_DEFAULTS(scale, "out=empty:200 in=iota:200 n=200");

__global__ void sum(float *total, const float *in)
{
    atomicAdd(total, in[threadIdx.x]);
}
CUEMU_DEFAULTS(sum, "total=zeros:1 in=1,1,1,1,16777216");

struct node {
    char tag;
    node *next;
};

__global__ void chain(node *nodes)
{
    nodes[threadIdx.x].tag = 'a' + threadIdx.x;
    nodes[threadIdx.x].next = &nodes[threadIdx.x + 1];
}
CUEMU_DEFAULTS(chain, "nodes=empty:4");

__global__ void speak(int gpu_offset)
{
    printf("thread %d\n", threadIdx.x + (on_gpu ? gpu_offset : 0));
}
CUEMU_DEFAULTS(speak, "gpu_offset=0");

__global__ void await_flag(volatile int *flag)
{
    while (*flag == 0)
        continue;
}

template <int N> __global__ void repeat(int *out)
{
    out[threadIdx.x] = N;
}
