// out = softmax(q x transposed keys / sqrt(32)) x values, where no row sees a later one. The scores
// never leave registers: each tile of keys rescales what the earlier ones gave. A block makes 64
// rows.
//
//     cuemu run flash_attention.cu --grid 2 --block 128 --print out
#include <cuda_fp16.h>
#include <cuemu/kernel.h>

constexpr int DEPTH = 32, TILE = 64, ROW = DEPTH + 8;
constexpr float SCALE = 0.25503487f; // log2(e) / sqrt(DEPTH)
constexpr float MASKED = -1e30f;

static __device__ uint32_t shared_address(const half *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

// 2^x for x <= 0. Unlike exp2f, a polynomial has the same bits on every machine.
static __device__ float power_of_two(float x)
{
    float whole = floorf(x), part = x - whole;
    float near = fmaf(fmaf(fmaf(0.0790204f, part, 0.2249466f), part, 0.6960330f), part, 1);
    return x < -100 ? 0 : __int_as_float(__float_as_int(near) + (int)whole * (1 << 23));
}

static __device__ void copy_tile(half (*tile)[ROW], const half *rows)
{
    for (int i = threadIdx.x * 8; i < TILE * DEPTH; i += blockDim.x * 8)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                         shared_address(&tile[i / DEPTH][i % DEPTH])),
                     "l"(rows + i));
}

static __device__ void multiply_add(float (&sum)[4], const uint32_t *a, const uint32_t *b)
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// A warp has 16 rows. A lane has parts of two of them, 8 apart, and shares each with three others.
struct Rows {
    uint32_t query[DEPTH / 16][4];
    float sums[DEPTH / 8][4] = {}, scores[TILE / 8][4];
    float most[2] = {MASKED, MASKED}, total[2] = {};

    __device__ void score(const half (*keys)[ROW], int lane, int lead)
    {
#pragma unroll
        for (int j = 0; j < TILE / 8; j++) {
            uint32_t key[4];
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(key[0]), "=r"(key[1]), "=r"(key[2]), "=r"(key[3])
                         : "r"(shared_address(&keys[j * 8 + lane % 8][lane / 8 * 8])));
            float dot[4] = {};
            multiply_add(dot, query[0], key);
            multiply_add(dot, query[1], key + 2);
            for (int i = 0; i < 4; i++)
                scores[j][i] = j * 8 + lane % 4 * 2 + i % 2 <= lead + i / 2 * 8
                                   ? __fmul_rn(dot[i], SCALE)
                                   : MASKED;
        }
    }

    __device__ void normalize(int row)
    {
        float top = most[row];
        for (auto &score : scores)
            top = fmaxf(top, fmaxf(score[2 * row], score[2 * row + 1]));
        for (int other = 1; other < 4; other *= 2)
            top = fmaxf(top, __shfl_xor_sync(~0U, top, other));
        float shrink = power_of_two(most[row] - top), added = 0;
        for (int i = 2 * row; i < 2 * row + 2; i++) {
            for (auto &sum : sums)
                sum[i] *= shrink;
            for (auto &score : scores)
                added += score[i] = power_of_two(score[i] - top);
        }
        total[row] = fmaf(total[row], shrink, added);
        most[row] = top;
    }

    __device__ void gather(const half (*values)[ROW], int lane)
    {
#pragma unroll
        for (int j = 0; j < TILE / 16; j++) {
            uint32_t weight[4], value[2];
            for (int i = 0; i < 4; i++) {
                const float *pair = &scores[2 * j + i / 2][i % 2 * 2];
                asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(weight[i]) : "f"(pair[0]), "f"(pair[1]));
            }
            for (int d = 0; d < DEPTH / 8; d++) {
                asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                             : "=r"(value[0]), "=r"(value[1])
                             : "r"(shared_address(&values[j * 16 + lane % 16][d * 8])));
                multiply_add(sums[d], weight, value);
            }
        }
    }
};

__global__ void flash_attention(float *out, const half *q, const half *keys, const half *values)
{
    __shared__ __align__(16) half key_tile[TILE][ROW], value_tile[TILE][ROW];
    int lane = threadIdx.x % 32, first = blockIdx.x * TILE + threadIdx.x / 32 * 16 + lane / 4;
    Rows rows;
    for (int i = 0; i < DEPTH / 4; i++)
        rows.query[i / 4][i % 4] =
            *(const uint32_t *)&q[(first + i % 2 * 8) * DEPTH + i / 2 * 8 + lane % 4 * 2];
    for (int start = 0; start <= first; start += TILE) {
        copy_tile(key_tile, keys + start * DEPTH);
        copy_tile(value_tile, values + start * DEPTH);
        asm volatile("cp.async.wait_all;" ::: "memory");
        __syncthreads();
        rows.score(key_tile, lane, first - start);
        rows.normalize(0);
        rows.normalize(1);
        rows.gather(value_tile, lane);
        __syncthreads();
    }
    for (int row = 0; row < 2; row++) {
        float total = rows.total[row];
        for (int other = 1; other < 4; other *= 2)
            total += __shfl_xor_sync(~0U, total, other);
        for (int i = 0; i < DEPTH / 4; i++)
            out[(first + row * 8) * DEPTH + i / 2 * 8 + lane % 4 * 2 + i % 2] =
                rows.sums[i / 2][2 * row + i % 2] / total;
    }
}

CUEMU_DEFAULTS(flash_attention,
               "out=empty:4096 q=random:4096:1 keys=random:4096:2 values=random:4096:3");
