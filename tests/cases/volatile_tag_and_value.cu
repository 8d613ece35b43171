// expect: clean warning
// Correct under PTX, where volatile accesses are relaxed: one word holds a tag and a value, and a
// reader that does not find the tag computes the value itself.
#include <cstdio>
__device__ volatile unsigned long long memo;
__global__ void lookup(unsigned key, unsigned *out)
{
    unsigned long long seen = memo;
    unsigned value = (unsigned)seen;
    if (seen >> 32 != key) {
        value = key * key;
        memo = (unsigned long long)key << 32 | value;
    }
    out[blockIdx.x] = value;
}
int main()
{
    unsigned *d, h[4];
    cudaMalloc(&d, sizeof h);
    lookup<<<4, 1>>>(9, d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("%u %u\n", h[0], h[3]);
    return 0;
}
