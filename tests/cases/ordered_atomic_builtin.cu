// expect: clean
// The atomic builtins of CUDA 12.8, behind a test of the version.
#include <cstdio>
#include <cuda.h>

__global__ void keep_largest(int *largest)
{
    const int mine = threadIdx.x * 7 % 31;
#if CUDA_VERSION >= 12080
    int seen = __nv_atomic_load_n(largest, __NV_ATOMIC_RELAXED);
#else
    int seen = atomicAdd(largest, 0);
#endif
    for (int expected = -1; seen < mine && seen != expected;)
        seen = atomicCAS(largest, expected = seen, mine);
}

int main()
{
    int *largest, value;
    cudaMalloc(&largest, sizeof value);
    cudaMemset(largest, 0, sizeof value);
    keep_largest<<<2, 64>>>(largest);
    cudaMemcpy(&value, largest, sizeof value, cudaMemcpyDeviceToHost);
    printf("largest %d\n", value);
    return 0;
}
