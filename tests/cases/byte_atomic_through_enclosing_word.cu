// expect: clean warning
// A working program: a byte minimum is a compare-and-swap on the aligned word around it, whose last
// three bytes lie past the array.
#include <stdio.h>

__device__ void byteMin(unsigned char *p, unsigned value)
{
    unsigned *word = (unsigned *)((size_t)p & ~(size_t)3);
    unsigned shift = 8 * ((size_t)p & 3), seen = *word, expected;
    do {
        expected = seen;
        unsigned least = min(expected >> shift & 0xff, value);
        seen = atomicCAS(word, expected, (expected & ~(0xffu << shift)) | least << shift);
    } while (seen != expected);
}

__global__ void groupMinimum(unsigned char *least, int groups)
{
    byteMin(least + threadIdx.x % groups, 100 - threadIdx.x);
}

int main(void)
{
    unsigned char host[5], *least;
    cudaMalloc(&least, sizeof host);
    cudaMemset(least, 0xff, sizeof host);
    groupMinimum<<<1, 40>>>(least, 5);
    if (cudaMemcpy(host, least, sizeof host, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    printf("%d %d %d %d %d\n", host[0], host[1], host[2], host[3], host[4]);
    cudaFree(least);
    return 0;
}
