// expect: clean warning
// A working program: an insert looks at a slot with a plain load, and claims it with atomicCAS only
// if it looked empty.
#include <stdio.h>

const int SLOTS = 64, EMPTY = -1;

__global__ void countKeys(int *keys, int *counts)
{
    int key = (blockIdx.x * blockDim.x + threadIdx.x) % 23 * 16;
    for (int slot = key % SLOTS;; slot = (slot + 1) % SLOTS) {
        int holder = keys[slot];
        if (holder == EMPTY)
            holder = atomicCAS(&keys[slot], EMPTY, key);
        if (holder == EMPTY || holder == key) {
            atomicAdd(&counts[slot], 1);
            return;
        }
    }
}

int main(void)
{
    int host[SLOTS], *keys, *counts, distinct = 0, total = 0;
    cudaMalloc(&keys, sizeof host);
    cudaMalloc(&counts, sizeof host);
    cudaMemset(keys, 0xff, sizeof host);
    cudaMemset(counts, 0, sizeof host);
    countKeys<<<2, 64>>>(keys, counts);
    if (cudaMemcpy(host, counts, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    for (int v : host)
        distinct += v > 0, total += v;
    printf("distinct %d total %d\n", distinct, total);
    cudaFree(keys);
    cudaFree(counts);
    return 0;
}
