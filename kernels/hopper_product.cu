// c = a x transposed b, as Hopper wants it. One thread fetches swizzled tiles with TMA, a warpgroup
// multiplies them with wgmma, and two mbarriers for each stage say when it is full and empty.
//
//     cuemu run hopper_product.cu -arch=sm_90a -lcuda
#include <cstdint>
#include <cstdio>
#include <cuda.h>
#include <cuda_fp16.h>

constexpr int M = 128, N = 32, K = 320;
constexpr int TILE_M = 64, TILE_N = 16, STEP = 64, STAGES = 2, WARPGROUP = 128;

struct Stage {
    alignas(1024) half a[TILE_M * STEP]; // the swizzle repeats every 1024 bytes
    alignas(1024) half b[TILE_N * STEP];
};

static __device__ uint32_t in_shared(const void *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

static __device__ void wait(const uint64_t *barrier, int parity)
{
    asm volatile("{ .reg .pred done;\n"
                 "AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "       @!done bra AGAIN; }" ::"r"(in_shared(barrier)),
                 "r"(parity)
                 : "memory");
}

static __device__ void fetch(half *tile, const CUtensorMap *map, int column, int row,
                             uint64_t *full)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" ::"r"(in_shared(tile)),
                 "l"(map), "r"(column), "r"(row), "r"(in_shared(full))
                 : "memory");
}

// Rows of 128 swizzled bytes, in groups of eight.
static __device__ uint64_t descriptor(const half *start)
{
    return (in_shared(start) & 0x3ffff) >> 4 | 1ULL << 16 | (1024ULL >> 4) << 32 | 1ULL << 62;
}

static __device__ void multiply(float (&d)[8], const Stage &stage)
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    for (int k = 0; k < STEP; k += 16)
        asm volatile("wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 "
                     "{%0, %1, %2, %3, %4, %5, %6, %7}, %8, %9, 1, 1, 1, 0, 0;"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]),
                       "+f"(d[6]), "+f"(d[7])
                     : "l"(descriptor(stage.a + k)), "l"(descriptor(stage.b + k)));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
}

__global__ void hopper_product(float *c, const __grid_constant__ CUtensorMap a,
                               const __grid_constant__ CUtensorMap b)
{
    __shared__ Stage stages[STAGES];
    __shared__ uint64_t full[STAGES], empty[STAGES];
    int t = threadIdx.x;
    if (t < STAGES)
        asm volatile(
            "mbarrier.init.shared::cta.b64 [%0], 1; mbarrier.init.shared::cta.b64 [%1], %2;\n"
            "fence.proxy.async.shared::cta;" ::"r"(in_shared(full + t)),
            "r"(in_shared(empty + t)), "n"(WARPGROUP)
            : "memory");
    __syncthreads();
    for (int step = 0; t == WARPGROUP && step < K / STEP; step++) {
        int at = step % STAGES;
        wait(empty + at, (step / STAGES + 1) % 2); // a new barrier counts as past its odd phase
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(in_shared(full + at)),
            "n"(sizeof(Stage))
            : "memory");
        fetch(stages[at].a, &a, step * STEP, blockIdx.y * TILE_M, full + at);
        fetch(stages[at].b, &b, step * STEP, blockIdx.x * TILE_N, full + at);
    }
    if (t >= WARPGROUP)
        return;
    float d[8] = {};
    for (int step = 0; step < K / STEP; step++) {
        wait(full + step % STAGES, step / STAGES % 2);
        multiply(d, stages[step % STAGES]);
        asm volatile(
            "mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(in_shared(empty + step % STAGES))
            : "memory");
    }
    c += (blockIdx.y * TILE_M + t / 32 * 16 + t % 32 / 4) * N + blockIdx.x * TILE_N + t % 4 * 2;
    for (int i = 0; i < 8; i++)
        c[i / 2 % 2 * 8 * N + i / 4 * 8 + i % 2] = d[i];
}

static float element(long seed, long index)
{
    return __half2float(__float2half((float)((index * index + seed * index) % 1999) / 1000 - 1));
}

static CUtensorMap upload(int seed, int rows, unsigned tile_rows)
{
    static half host[M * K];
    for (int i = 0; i < rows * K; i++)
        host[i] = __float2half(element(seed, i));
    half *matrix = nullptr;
    cudaMalloc(&matrix, sizeof(half) * rows * K);
    cudaMemcpy(matrix, host, sizeof(half) * rows * K, cudaMemcpyHostToDevice);
    const cuuint64_t sizes[] = {K, (cuuint64_t)rows}, pitch = K * sizeof(half);
    const cuuint32_t tile[] = {STEP, tile_rows}, strides[] = {1, 1};
    CUtensorMap map;
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, sizes, &pitch, tile,
                           strides, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

int main()
{
    static float host[M * N];
    float *c = nullptr;
    cudaMalloc(&c, sizeof host);
    hopper_product<<<dim3(N / TILE_N, M / TILE_M), WARPGROUP + 32>>>(c, upload(3, M, TILE_M),
                                                                     upload(7, N, TILE_N));
    cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);
    uint32_t hash = 0, wrong = 0;
    for (int i = 0; i < M * N; i++) {
        double exact = 0;
        for (int k = 0; k < K; k++)
            exact += (double)element(3, i / N * K + k) * element(7, i % N * K + k);
        wrong += !(fabs(host[i] - exact) < 1e-3);
        uint32_t bits;
        memcpy(&bits, &host[i], sizeof bits);
        hash = hash * 31 + bits;
    }
    printf("c[0] is %.9g, %u elements are wrong, and all their bits hash to %08x\n", host[0], wrong,
           hash);
}
