/* Prints a hash of what each matrix instruction gives for data of many kinds. It builds with nvcc
 * too, for sm_90a, and must print the same there. With the name of a file, it runs more trials and
 * writes all their operands and results there.
 */
#include <initializer_list>
#include <mma.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "tensor_forms.h"

enum { POOL = 8192, TILE = 1024, STRIDE = 32, MOST_RESULTS = 128 * 128 };

enum type { f16, bf16, tf32, f32, f64, e4m3, e5m2, s32, b1, TYPE_COUNT };
static const type s8 = b1, u8 = b1, s4 = b1, u4 = b1;

static const struct {
    int bits, exponent_bits;
} formats[] = {{16, 5}, {16, 8}, {32, 8}, {32, 8}, {64, 11}, {8, 4}, {8, 5}, {32, 0}, {32, 0}};

/* The products of LOW or HIGH numbers lie near the ends of their type's range. POWERS of two give
 * ties and cancel each other, and TINY ones do so among the subnormal sums. */
enum style {
    NEAR,
    WIDE,
    ANY,
    LEAST,
    MOST,
    LOW,
    HIGH,
    SPECIAL,
    SPARSE,
    FULL,
    ZERO,
    MINUS_ZERO,
    POWERS,
    TINY
};

/* Of A, B and C, in each trial. */
static const style styles[][3] = {
    {NEAR, NEAR, NEAR},     {WIDE, WIDE, WIDE},         {ANY, ANY, ANY},
    {LOW, LOW, LEAST},      {LOW, LOW, ZERO},           {LEAST, WIDE, LEAST},
    {LEAST, MOST, SPARSE},  {HIGH, HIGH, MOST},         {SPECIAL, SPECIAL, SPECIAL},
    {SPARSE, SPARSE, ZERO}, {FULL, FULL, FULL},         {MINUS_ZERO, FULL, MINUS_ZERO},
    {ZERO, MOST, ANY},      {LEAST, LEAST, MINUS_ZERO}, {NEAR, WIDE, MOST},
    {SPARSE, LOW, LEAST},   {POWERS, POWERS, POWERS},   {POWERS, POWERS, NEAR},
    {TINY, TINY, ZERO},     {TINY, TINY, LEAST}};
enum { STYLE_COUNT = sizeof styles / sizeof *styles };

static unsigned trials = STYLE_COUNT;
static FILE *dump;
static uint64_t state;

static uint64_t random_bits()
{
    uint64_t x = state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static int between(int least, int most)
{
    return least + (int)(random_bits() % (most - least + 1));
}

static int exponent_in(style style, int bias)
{
    switch (style) {
    case WIDE:
    case SPARSE:
        return bias + between(-7, 7);
    case ANY:
        return between(0, 2 * bias);
    case LEAST:
        return between(-2, 3);
    case MOST:
        return 2 * bias - between(0, 2);
    case LOW:
        return bias / 2 + between(-10, 1);
    case HIGH:
        return bias + bias / 2 - between(0, 2);
    case FULL:
        return bias;
    default:
        return bias + between(-1, 1);
    }
}

/* Every other TINY number is so much smaller that its products barely count. */
static int power_in(style style, int bias, bool is_odd)
{
    if (style == POWERS)
        return between(0, 1) ? between(-1, 1) : between(-13, 7);
    if (bias < 127)
        return is_odd ? between(-24, -21) : between(-13, -12);
    return is_odd ? between(-82, -77) : between(-73, -68);
}

/* A sum of integers is either anywhere, or near the limits at which it saturates. */
static uint64_t random_number(type type, style style, bool is_odd)
{
    const int bits = formats[type].bits, exponent_bits = formats[type].exponent_bits;
    const int fraction_bits = bits - 1 - exponent_bits;
    const uint64_t sign = (random_bits() & 1) << (bits - 1), ones = (1ull << fraction_bits) - 1;
    uint64_t fraction = random_bits() & ones;
    if (type == b1 || (type == s32 && style == ANY))
        return sign | fraction;
    if (type == s32)
        return fraction >> between(13, 28) ^ (sign ? 0x80000000 : 0x7fffffff);
    if (style == MINUS_ZERO)
        return 1ull << (bits - 1);
    if (style == ZERO || (style == SPARSE && between(0, 3)) || (style == TINY && between(0, 1)))
        return sign;
    const int bias = (1 << (exponent_bits - 1)) - 1;
    if (style == POWERS || style == TINY) {
        const int field = bias + power_in(style, bias, is_odd);
        return sign | (field > 0 ? (uint64_t)field << fraction_bits : (ones + 1) >> (1 - field));
    }
    int exponent = exponent_in(style, bias);
    if (style == SPECIAL && !between(0, 15)) {
        const int which = between(0, 7);
        exponent = which < 3 ? 0 : 2 * bias + 1;
        fraction = which < 6 ? 0 : which == 6 ? ones : fraction >> between(0, fraction_bits);
    }
    if (exponent < 0)
        fraction >>= between(0, fraction_bits), exponent = 0;
    if (style == FULL)
        return (uint64_t)exponent << fraction_bits | fraction | (ones & ~(ones >> 3));
    return sign | (uint64_t)exponent << fraction_bits | fraction;
}

static void write_record(const char *name, const void *data, size_t size)
{
    if (dump) {
        fprintf(dump, "%zu %s\n", size, name);
        fwrite(data, 1, size, dump);
    }
}

/* POOL words for each trial. */
static const uint32_t *pool(type type, int role)
{
    static uint32_t *pools[TYPE_COUNT][3];
    if (pools[type][role])
        return pools[type][role];
    const size_t size = trials * POOL * sizeof(uint32_t), bits = formats[type].bits;
    uint64_t *const words = (uint64_t *)calloc(size, 1);
    state = type * 3 + role;
    for (size_t bit = 0; bit < size * 8; bit += bits)
        words[bit / 64] |=
            random_number(type, styles[bit / 32 / POOL % STYLE_COUNT][role], bit / bits % 2)
            << bit % 64;
    char name[32];
    snprintf(name, sizeof name, "pool %d %d", type, role);
    write_record(name, words, size);
    cudaMalloc(&pools[type][role], size);
    cudaMemcpy(pools[type][role], words, size, cudaMemcpyHostToDevice);
    free(words);
    return pools[type][role];
}

struct trial {
    int form;
    const uint32_t *a, *b, *c;
    uint32_t *results;
    uint64_t descriptor; /* of A and of B, if each began at 0 */

    template <class T> __device__ void read(const uint32_t *pool, T *to, int count) const
    {
        const T *const from = (const T *)(pool + blockIdx.x * POOL);
        for (int i = 0; i < count; i++)
            to[i] = from[(threadIdx.x * count + i) % POOL];
    }

    template <class T> __device__ void keep(const T *from, int count) const
    {
        for (int i = 0; i < count; i++)
            ((T *)results)[(blockIdx.x * blockDim.x + threadIdx.x) * count + i] = from[i];
    }
};

#define FOUR(kind, x, at) kind(x[at]), kind(x[at + 1]), kind(x[at + 2]), kind(x[at + 3])
#define EIGHT(kind, x, at) FOUR(kind, x, at), FOUR(kind, x, at + 4)
#define SIXTEEN(kind, x, at) EIGHT(kind, x, at), EIGHT(kind, x, at + 8)
#define SIXTY_FOUR(kind, x, at)                                                                    \
    SIXTEEN(kind, x, at), SIXTEEN(kind, x, at + 16), SIXTEEN(kind, x, at + 32),                    \
        SIXTEEN(kind, x, at + 48)

#define FORM(a_type, b_type, c_type, instruction, operands)                                        \
    if (t.form == form++)                                                                          \
        asm volatile(BEFORE instruction " " operands ";" AFTER:OPERANDS : "memory");
#define BEFORE ""
#define AFTER ""

#define PRODUCT_KERNEL(name, T, forms)                                                             \
    __global__ void name(trial t)                                                                  \
    {                                                                                              \
        T a[8], b[8], d[8];                                                                        \
        int form = 0;                                                                              \
        t.read(t.a, a, 8), t.read(t.b, b, 8), t.read(t.c, d, 8);                                   \
        forms t.keep(d, 8);                                                                        \
    }

#define OPERANDS EIGHT("+r", d, 0) : EIGHT("r", a, 0), EIGHT("r", b, 0)
PRODUCT_KERNEL(products, uint32_t, PRODUCTS)
#undef OPERANDS
#define OPERANDS EIGHT("+d", d, 0) : EIGHT("d", a, 0), EIGHT("d", b, 0)
PRODUCT_KERNEL(double_products, double, DOUBLE_PRODUCTS)
#undef OPERANDS

/* The results are 16 words of a lane's registers, and its share of the tile. */
#define MOVE_KERNEL(name, T, forms)                                                                \
    __global__ void name(trial t)                                                                  \
    {                                                                                              \
        __shared__ __align__(128) uint32_t tile[TILE];                                             \
        const uint32_t *const row = &tile[threadIdx.x * 13 % 64 * 4];                              \
        T d[(16 + TILE / 32) * 4 / sizeof(T)] = {};                                                \
        int form = 0;                                                                              \
        t.read(t.a, &tile[threadIdx.x * TILE / 32], TILE / 32), t.read(t.c, d, 8);                 \
        __syncwarp();                                                                              \
        forms __syncwarp();                                                                        \
        memcpy((uint32_t *)d + 16, &tile[threadIdx.x * TILE / 32], TILE / 32 * 4);                 \
        t.keep(d, sizeof d / sizeof *d);                                                           \
    }

#define SHORT(pointer) "r"((uint32_t)__cvta_generic_to_shared(pointer))
#define PLACES "l"(&tile[0]), SHORT(tile), "r"((int)STRIDE), "l"(row), SHORT(row)
#define OPERANDS EIGHT("+r", d, 0) : PLACES
MOVE_KERNEL(moves, uint32_t, MOVES)
#undef OPERANDS
#define OPERANDS EIGHT("+l", d, 0) : PLACES
MOVE_KERNEL(double_moves, uint64_t, DOUBLE_MOVES)
#undef OPERANDS

#undef BEFORE
#undef AFTER
#define BEFORE "wgmma.fence.sync.aligned;"
#define AFTER "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"

enum { A_BYTES = POOL * 2, B_BYTES = POOL * 4 };

__device__ uint64_t stage(const trial &t, const uint32_t *pool, int offset, int size)
{
    extern __shared__ __align__(1024) uint4 tiles[];
    uint4 *const tile = &tiles[offset / 16];
    for (int i = threadIdx.x; i < size / 16; i += blockDim.x)
        tile[i] = ((const uint4 *)(pool + blockIdx.x * POOL))[i];
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    return t.descriptor + ((__cvta_generic_to_shared(tile) & 0x3ffff) >> 4);
}

#define GROUP_KERNEL(name, count, forms)                                                           \
    __global__ void name(trial t)                                                                  \
    {                                                                                              \
        const uint64_t left = stage(t, t.a, 0, A_BYTES), right = stage(t, t.b, A_BYTES, B_BYTES);  \
        uint32_t a[4], d[count];                                                                   \
        int form = 0;                                                                              \
        t.read(t.a, a, 4), t.read(t.c, d, count);                                                  \
        forms t.keep(d, count);                                                                    \
    }

#define OPERANDS SIXTEEN("+r", d, 0) : FOUR("r", a, 0), "l"(left), "l"(right)
GROUP_KERNEL(group_products, 16, GROUP_PRODUCTS)
#undef OPERANDS
#define OPERANDS SIXTY_FOUR("+r", d, 0), SIXTY_FOUR("+r", d, 64) : "l"(left), "l"(right)
GROUP_KERNEL(wide_group_products, 128, WIDE_GROUP_PRODUCTS)
#undef FORM

using namespace nvcuda::wmma;
namespace narrow = experimental::precision;

template <int k, class T, class Multiply>
__device__ void use_header(const trial &t, Multiply multiply)
{
    fragment<matrix_a, 8, 8, k, T, row_major> a;
    fragment<matrix_b, 8, 8, k, T, col_major> b;
    fragment<accumulator, 8, 8, k, int> sums;
    load_matrix_sync(a, t.a + blockIdx.x * POOL, 2 * k);
    load_matrix_sync(b, t.b + blockIdx.x * POOL, k);
    load_matrix_sync(sums, (const int *)t.c + blockIdx.x * POOL, 8, mem_col_major);
    multiply(sums, a, b);
    fill_fragment(b, 13);
    const int results[] = {sums.x[0], sums.x[1], (int)b.x[0],
                           a.num_elements << 8 | a.num_storage_elements};
    t.keep(results, 4);
}

__global__ void header_products(trial t)
{
    if (t.form == 0)
        use_header<32, narrow::s4>(t,
                                   [](auto &d, auto &a, auto &b) { mma_sync(d, a, b, d, true); });
    else if (t.form == 1)
        use_header<32, narrow::u4>(t, [](auto &d, auto &a, auto &b) { mma_sync(d, a, b, d); });
    else
        use_header<128, narrow::b1>(t, [&](auto &d, auto &a, auto &b) {
            bmma_sync(d, a, b, d,
                      t.form == 2 ? experimental::bmmaBitOpXOR : experimental::bmmaBitOpAND);
        });
}

struct form {
    type a, b, c;
    const char *instruction;
};

struct kernel {
    void (*function)(trial);
    unsigned threads, words; /* of results, from each thread */
};

struct layout {
    unsigned swizzle, leading, stride, start, base;
};

static void run(kernel kernel, int index, form form, unsigned blocks, layout at = {})
{
    static uint32_t *results, *host;
    if (!results) {
        cudaMalloc(&results, trials * MOST_RESULTS * sizeof *results);
        host = (uint32_t *)malloc(trials * MOST_RESULTS * sizeof *host);
    }
    const uint64_t descriptor = at.start >> 4 | at.leading >> 4 << 16 |
                                (uint64_t)at.stride >> 4 << 32 | (uint64_t)at.base << 49 |
                                (uint64_t)at.swizzle << 62;
    kernel.function<<<blocks, kernel.threads, at.stride ? A_BYTES + B_BYTES : 0>>>(
        {index, pool(form.a, 0), pool(form.b, 1), pool(form.c, 2), results, descriptor});
    const size_t count = blocks * kernel.threads * kernel.words;
    const cudaError_t status = cudaMemcpy(host, results, count * 4, cudaMemcpyDeviceToHost);
    uint32_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = (hash << 13 | hash >> 19) * 2654435761u + host[i];
    char name[160];
    const int length = snprintf(name, sizeof name, "%s", form.instruction);
    if (at.stride)
        snprintf(name + length, sizeof name - length, " #%d %016llx", index,
                 (unsigned long long)descriptor);
    write_record(name, host, count * 4);
    printf("%08x %s\n", hash, status ? cudaGetErrorName(status) : name);
}

template <int count>
static void run_all(kernel kernel, const form (&forms)[count], unsigned blocks, layout at = {})
{
    for (int i = 0; i < count; i++)
        run(kernel, i, forms[i], blocks, at);
}

/* Swizzles 1, 2 and 3 are of 128, 64 and 32 bytes. */
static const layout layouts[] = {
    {0, 128, 256},          {0, 1024, 128},          {0, 144, 304, 48},      {0, 0, 256, 0, 3},
    {3, 512, 256},          {3, 256, 1024, 16},      {3, 1024, 256, 128},    {3, 1024, 256, 128, 1},
    {3, 1024, 256, 384, 3}, {2, 1024, 512},          {2, 512, 1024, 32},     {2, 1024, 512, 48},
    {2, 1024, 512, 64},     {2, 1024, 512, 384},     {2, 1024, 512, 384, 3}, {2, 1024, 512, 640, 5},
    {1, 2048, 1024},        {1, 16, 1024, 32},       {1, 1024, 1536, 96},    {1, 2048, 1024, 112},
    {1, 2048, 1024, 384},   {1, 2048, 1024, 416, 3}, {1, 2048, 1024, 0, 5},  {1, 2080, 1168, 64}};

#define FORM(a_type, b_type, c_type, instruction, operands) {a_type, b_type, c_type, instruction},

int main(int argc, char **argv)
{
    if (argc > 1) {
        dump = fopen(argv[1], "wb");
        trials *= 4;
    }
    run_all({products, 32, 8}, {PRODUCTS}, trials);
    run_all({double_products, 32, 16}, {DOUBLE_PRODUCTS}, trials);
    run_all({header_products, 32, 4},
            {{s4, s4, s32, "mma_sync of s4"},
             {u4, u4, s32, "mma_sync of u4"},
             {b1, b1, s32, "bmma_sync with xor"},
             {b1, b1, s32, "bmma_sync with and"}},
            4);
    const form slim[] = {GROUP_PRODUCTS}, wide[] = {WIDE_GROUP_PRODUCTS};
    run_all({group_products, 128, 16}, slim, trials, layouts[0]);
    for (int i : {0, 4, 9, 16})
        run_all({wide_group_products, 128, 128}, wide, 1, layouts[i]);
    for (const layout &at : layouts)
        for (int i = 0; i < 4; i++)
            run({group_products, 128, 16}, i, slim[i], 1, at);
    run_all({moves, 32, 16 + TILE / 32}, {MOVES}, 4);
    run_all({double_moves, 32, 16 + TILE / 32}, {DOUBLE_MOVES}, 4);
    return dump && fclose(dump);
}
