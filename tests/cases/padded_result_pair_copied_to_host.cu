// expect: clean
// A correct program: the result is a value and a position with four bytes of padding between, and
// the host copies all sixteen.
#include <stdio.h>

struct Best {
    int value;
    long long position;
};

__global__ void findLargest(const int *data, int n, Best *best)
{
    int at = 0;
    for (int i = 1; i < n; i++)
        if (data[i] > data[at])
            at = i;
    best->value = data[at];
    best->position = at;
}

int main(void)
{
    const int n = 50;
    int host[n], *data;
    Best best, *dBest;
    for (int i = 0; i < n; i++)
        host[i] = i * 17 % 53;
    cudaMalloc(&data, sizeof host);
    cudaMalloc(&dBest, sizeof best);
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    findLargest<<<1, 1>>>(data, n, dBest);
    if (cudaMemcpy(&best, dBest, sizeof best, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    printf("largest %d at %lld\n", best.value, best.position);
    cudaFree(data);
    cudaFree(dBest);
    return 0;
}
