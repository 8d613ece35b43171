// expect: clean
// flags: -gencode arch=compute_90a,code=sm_90a
// One wgmma of 64 x 8 x 16 with both operands in shared memory, unswizzled, in core matrices of 8
// x 8.
#include <cstdint>
#include <cstdio>
#include <cuda_fp16.h>

__host__ __device__ int valueA(int row, int k)
{
    return (row * 3 + k * k) % 7 - 3;
}
__host__ __device__ int valueB(int column, int k)
{
    return (column * k + column + 2 * k) % 5 - 2;
}

// Core matrices lie 128 bytes apart along k, and 256 apart along the rows.
__device__ int place(int row, int k)
{
    return row / 8 * 128 + k / 8 * 64 + row % 8 * 8 + k % 8;
}
__device__ uint64_t descriptor(const half *tile)
{
    return (__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | uint64_t(128 >> 4) << 16 |
           uint64_t(256 >> 4) << 32;
}

__global__ void product(float *c)
{
    __shared__ __align__(128) half a[64 * 16], b[8 * 16];
    int t = threadIdx.x;
    for (int i = t; i < 64 * 16; i += 128)
        a[place(i / 16, i % 16)] = __int2half_rn(valueA(i / 16, i % 16));
    b[place(t / 16, t % 16)] = __int2half_rn(valueB(t / 16, t % 16));
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    float d[4] = {1, 1, 1, 1};
    asm volatile(
        "wgmma.fence.sync.aligned;\n"
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;\n"
        "wgmma.commit_group.sync.aligned;\n"
        "wgmma.wait_group.sync.aligned 0;"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "l"(descriptor(a)), "l"(descriptor(b))
        : "memory");
    for (int i = 0; i < 4; i++)
        c[(t / 32 * 16 + t % 32 / 4 + i / 2 * 8) * 8 + t % 4 * 2 + i % 2] = d[i];
}

int main()
{
    float c[64 * 8], *dC;
    cudaMalloc(&dC, sizeof c);
    product<<<1, 128>>>(dC);
    cudaError_t status = cudaMemcpy(c, dC, sizeof c, cudaMemcpyDeviceToHost);
    unsigned hash = 0, wrong = 0;
    for (int i = 0; i < 64 * 8; i++) {
        int sum = 1;
        for (int k = 0; k < 16; k++)
            sum += valueA(i / 8, k) * valueB(i % 8, k);
        wrong += c[i] != sum;
        hash = hash * 31 + (int)c[i];
    }
    printf("%s %08x wrong %u\n", cudaGetErrorName(status), hash, wrong);
    return 0;
}
