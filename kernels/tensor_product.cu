// c = a x transposed b on tensor cores. A pipeline of cp.async copies keeps two tiles on their way
// while ldmatrix and mma.sync work on a third. m and n are multiples of 64, and k of 32.
//
//     cuemu run tensor_product.cu --grid 2,1 --block 128 --print c
#include <cuda_fp16.h>
#include <cuemu/kernel.h>

constexpr int TILE = 64, STEP = 32, STAGES = 3;
constexpr int CHUNK = 8;          // halves in the 16 bytes that one copy moves
constexpr int ROW = STEP + CHUNK; // padded, so that ldmatrix meets no bank twice

static __device__ uint32_t shared_address(const half *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

static __device__ void start_copy(half (*tile)[ROW], const half *corner, int k)
{
    for (int i = threadIdx.x; i < TILE * STEP / CHUNK; i += blockDim.x) {
        int row = i / (STEP / CHUNK), column = i % (STEP / CHUNK) * CHUNK;
        asm volatile(
            "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(&tile[row][column])),
            "l"(corner + row * k + column));
    }
}

static __device__ void load_matrices(uint32_t (&to)[4], const half *row)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(row)));
}

static __device__ void multiply(float (&sum)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// Each of the four warps makes 16 rows of the block's tile.
__global__ void tensor_product(float *c, const half *a, const half *b, int n, int k)
{
    __shared__ __align__(16) half tile_a[STAGES][TILE][ROW], tile_b[STAGES][TILE][ROW];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, steps = k / STEP;
    float sums[TILE / 8][4] = {};
    for (int step = 1 - STAGES; step < steps; step++) {
        if (step >= 0) {
            asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
            __syncthreads();
        }
        int next = step + STAGES - 1;
        if (next < steps) {
            start_copy(tile_a[next % STAGES], a + blockIdx.y * TILE * k + next * STEP, k);
            start_copy(tile_b[next % STAGES], b + blockIdx.x * TILE * k + next * STEP, k);
        }
        asm volatile("cp.async.commit_group;"); // even if empty, since the wait counts groups
        for (int at = 0; step >= 0 && at < STEP; at += 16) {
            uint32_t left[4], right[4];
            load_matrices(left, &tile_a[step % STAGES][warp * 16 + lane % 16][at + lane / 16 * 8]);
#pragma unroll
            for (int j = 0; j < TILE / 8; j += 2) {
                load_matrices(
                    right,
                    &tile_b[step % STAGES][j * 8 + lane / 16 * 8 + lane % 8][at + (lane & 8)]);
                multiply(sums[j], left, right[0], right[1]);
                multiply(sums[j + 1], left, right[2], right[3]);
            }
        }
    }
    float *corner =
        c + (blockIdx.y * TILE + warp * 16 + lane / 4) * n + blockIdx.x * TILE + lane % 4 * 2;
#pragma unroll
    for (int j = 0; j < TILE / 8; j++)
        for (int i = 0; i < 4; i++)
            corner[i / 2 * 8 * n + j * 8 + i % 2] = sums[j][i];
}

CUEMU_DEFAULTS(tensor_product, "c=empty:8192 a=random:10240:1 b=random:20480:2 n=128 k=160");
