// expect: clean
// Both fp8 formats on the device and the host: rounding, saturation, subnormals and pairs.
#include <cstdio>
#include <cuda_fp8.h>

__host__ __device__ unsigned convert(int i)
{
    float x = (i % 2 ? -1 : 1) * (float)(i % 37 + 1) * (float)(1 << i % 23) / 4096;
    __nv_fp8_e4m3 narrow(x);
    __nv_fp8_e5m2 wide(x);
    __nv_fp8x2_e4m3 pair(make_float2(x, x / 8));
    return (narrow.__x | wide.__x << 8 | pair.__x << 16) + (int)((float)narrow * 512) +
           (int)((float)wide * 4);
}

__global__ void all(unsigned *out)
{
    out[threadIdx.x] = convert(threadIdx.x);
}

int main()
{
    unsigned out[851], *dOut, hash = 0, differ = 0;
    cudaMalloc(&dOut, sizeof out);
    all<<<1, 851>>>(dOut);
    cudaError_t status = cudaMemcpy(out, dOut, sizeof out, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 851; i++)
        hash = hash * 31 + out[i], differ += out[i] != convert(i);
    printf("%s %08x host differs %u\n", cudaGetErrorName(status), hash, differ);
    return 0;
}
