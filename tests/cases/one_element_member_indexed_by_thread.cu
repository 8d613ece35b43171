// expect: out-of-bounds
// A member of the block's scratch struct was cut down to one element, but every thread still stores
// into it.
#include <stdio.h>

const int N = 32;

struct Scratch {
    int offset[N];
#ifdef FIXED
    int vertex[N];
#else
    int vertex[1];
#endif
    int queue[N];
};

__global__ void expand(int *out)
{
    __shared__ Scratch s;
    int t = threadIdx.x;
    s.offset[t] = t;
    s.queue[t] = 100;
    __syncthreads();
    s.vertex[t] = 2 * t; // FAULT
    __syncthreads();
    out[t] = s.offset[t] + s.vertex[t] + s.queue[t]; // FAULT
}

int main(void)
{
    int host[N], *out, sum = 0;
    cudaMalloc(&out, sizeof host);
    expand<<<1, N>>>(out);
    if (cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    for (int v : host)
        sum += v;
    printf("sum %d\n", sum);
    cudaFree(out);
    return 0;
}
