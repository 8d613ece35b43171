// expect: race
// may-hang
// The flag is raised with a block-scoped atomic, but another block waits for it.
#include <cstdio>
__device__ int payload, flag, result;
__global__ void hand_over()
{
    if (blockIdx.x == 0) {
        payload = 42; // FAULT
        __threadfence();
#ifdef FIXED
        atomicExch(&flag, 1);
#else
        atomicExch_block(&flag, 1); // FAULT
#endif
    } else {
        while (*(volatile int *)&flag == 0) { // FAULT
        }
        __threadfence();
        result = payload; // FAULT
    }
}
int main()
{
    int h;
    hand_over<<<2, 1>>>();
    cudaMemcpyFromSymbol(&h, result, sizeof h);
    printf("%d\n", h);
    return 0;
}
