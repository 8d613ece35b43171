// expect: race
// flags: -lcuda
// A bulk tensor copy brings a swizzled tile that overhangs the matrix. The fault: only the issuing
// thread waits on the mbarrier.
#include <cstdint>
#include <cstdio>
#include <cuda.h>

const int ROWS = 12, COLUMNS = 64, TILE_ROWS = 8, TILE_COLUMNS = 32;

__global__ void fetch(const __grid_constant__ CUtensorMap map, int *out)
{
    __shared__ __align__(1024) int tile[TILE_ROWS * TILE_COLUMNS];
    __shared__ __align__(8) uint64_t arrived;
    uint32_t barrier = __cvta_generic_to_shared(&arrived),
             destination = __cvta_generic_to_shared(tile);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
                     "r"((int)sizeof tile)
                     : "memory");
        asm volatile( // FAULT
            "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
            "[%0], [%1, {%2, %3}], [%4];" ::"r"(destination),
            "l"(&map), "r"(TILE_COLUMNS), "r"((int)blockIdx.x * TILE_ROWS), "r"(barrier)
            : "memory");
    }
#ifndef FIXED
    if (threadIdx.x == 0)
#endif
        for (int done = 0; !done;)
            asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; "
                         "selp.b32 %0, 1, 0, p; }"
                         : "=r"(done)
                         : "r"(barrier)
                         : "memory");
    out[blockIdx.x * blockDim.x + threadIdx.x] = tile[threadIdx.x]; // FAULT
}

int main()
{
    int matrix[ROWS * COLUMNS], out[512], *dMatrix, *dOut;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        matrix[i] = i + 1;
    cudaMalloc(&dMatrix, sizeof matrix), cudaMalloc(&dOut, sizeof out);
    cudaMemcpy(dMatrix, matrix, sizeof matrix, cudaMemcpyHostToDevice);
    CUtensorMap map;
    cuuint64_t sizes[] = {COLUMNS, ROWS}, strides[] = {COLUMNS * sizeof(int)};
    cuuint32_t box[] = {TILE_COLUMNS, TILE_ROWS}, steps[] = {1, 1};
    CUresult made =
        cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, dMatrix, sizes, strides, box,
                               steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    fetch<<<2, 256>>>(map, dOut);
    printf("%d %s\n", (int)made,
           cudaGetErrorName(cudaMemcpy(out, dOut, sizeof out, cudaMemcpyDeviceToHost)));
    for (int row = 0; row < 16; row++)
        for (int chunk = 0; chunk < 8; chunk++)
            printf("%d%c", out[row * 32 + chunk * 4], chunk == 7 ? '\n' : ' ');
    return 0;
}
