// expect: race
// The host refills the second half of a pinned input while the kernel may still read it.
#include <cstdio>
#ifndef N
#define N 4096
#endif
__global__ void twice(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 2 * in[i];
}
int main()
{
    float *in, *out;
    cudaMallocHost(&in, N * sizeof(float));
    cudaMallocHost(&out, N * sizeof(float));
    for (int i = 0; i < N; i++)
        in[i] = i;
    twice<<<N / 256, 256>>>(in, out);
#ifdef FIXED
    cudaDeviceSynchronize();
#endif
    for (int i = N / 2; i < N; i++)
        in[i] = 0; // FAULT
    cudaDeviceSynchronize();
    printf("%g\n", out[N - 1]);
    return 0;
}
