/* Every conversion of cuda_fp8.h, from every seventh 16-bit pattern. It prints a hash of each one's
 * results on the device, and one of those on the host. It builds with nvcc too. */
#include <cuda_fp8.h>
#include <stdio.h>
#include <string.h>

typedef unsigned long long u64;

enum { CASES = 1 << 16, BLOCK = 256 };

template <class To, class From> __host__ __device__ To as(From value)
{
    union {
        u64 words[2];
        char bytes[16];
    } bits = {};
    memcpy(bits.bytes, &value, sizeof value);
    bits.words[0] += 31 * bits.words[1];
    To result;
    memcpy((void *)&result, bits.bytes, sizeof result);
    return result;
}

/* clang-format off */
#define FUNCTIONS(X, ...)                                                                          \
    X(__nv_cvt_double_to_fp8(d, __VA_ARGS__)) X(__nv_cvt_double2_to_fp8x2(d2, __VA_ARGS__))        \
    X(__nv_cvt_float_to_fp8(f, __VA_ARGS__)) X(__nv_cvt_float2_to_fp8x2(f2, __VA_ARGS__))          \
    X(__nv_cvt_halfraw_to_fp8(h2.x, __VA_ARGS__)) X(__nv_cvt_halfraw2_to_fp8x2(h2, __VA_ARGS__))   \
    X(__nv_cvt_bfloat16raw_to_fp8(b2.x, __VA_ARGS__))                                              \
    X(__nv_cvt_bfloat16raw2_to_fp8x2(b2, __VA_ARGS__))
#define KIND(X, kind)                                                                              \
    FUNCTIONS(X, __NV_NOSAT, kind) FUNCTIONS(X, __NV_SATFINITE, kind)                              \
    X(__nv_cvt_fp8_to_halfraw(i, kind)) X(__nv_cvt_fp8x2_to_halfraw2(i, kind))
#define POWERS(X, ...)                                                                             \
    X(__nv_cvt_double_to_e8m0(d, __VA_ARGS__)) X(__nv_cvt_double2_to_e8m0x2(d2, __VA_ARGS__))      \
    X(__nv_cvt_float_to_e8m0(f, __VA_ARGS__)) X(__nv_cvt_float2_to_e8m0x2(f2, __VA_ARGS__))        \
    X(__nv_cvt_bfloat16raw_to_e8m0(b2.x, __VA_ARGS__))                                             \
    X(__nv_cvt_bfloat162raw_to_e8m0x2(b2, __VA_ARGS__))
#define CLASSES(X, one, two, four)                                                                 \
    X(one(f)) X(one(d)) X(one(h2.x)) X(one(b2.x)) X(one((short)i)) X(one((unsigned short)i))       \
    X(one((int)n)) X(one((unsigned)n)) X(one((long)n)) X(one((unsigned long)n))                    \
    X(one((long long)n)) X(one(n)) X((float)as<one>(i)) X((double)as<one>(i))                      \
    X((__half)as<one>(i)) X((__nv_bfloat16)as<one>(i)) X((bool)as<one>(i)) X((char)as<one>(i))     \
    X((signed char)as<one>(i)) X((unsigned char)as<one>(i)) X((short)as<one>(i))                   \
    X((unsigned short)as<one>(i)) X((int)as<one>(i)) X((unsigned)as<one>(i)) X((long)as<one>(i))   \
    X((unsigned long)as<one>(i)) X((long long)as<one>(i)) X((u64)as<one>(i))                       \
    X(two(f2)) X(two(d2)) X(two(h2)) X(two(b2)) X((float2)as<two>(i)) X((__half2)as<two>(i))       \
    X(four(make_float4(f, 1, f2.y, -f))) X(four(make_double4_16a(d, 2, d2.y, -3)))                 \
    X(four(h2, __lowhigh2highlow(h2))) X(four(b2, __lowhigh2highlow(b2))) X((float4)as<four>(pair))
#define ROWS(X)                                                                                    \
    KIND(X, __NV_E4M3) KIND(X, __NV_E5M2)                                                          \
    POWERS(X, __NV_NOSAT, cudaRoundPosInf) POWERS(X, __NV_SATFINITE, cudaRoundZero)                \
    X(__nv_cvt_e8m0_to_bf16raw(i)) X(__nv_cvt_e8m0x2_to_bf162raw(i))                               \
    CLASSES(X, __nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3)                                    \
    CLASSES(X, __nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2)                                    \
    CLASSES(X, __nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0)                                    \
    X((__nv_bfloat162)as<__nv_fp8x2_e8m0>(i))
/* clang-format on */

#define NAME(...) #__VA_ARGS__,
static const char *const names[] = {ROWS(NAME)};
enum { ROW_COUNT = sizeof names / sizeof *names };

/* Floats and doubles are ties of the 8-bit formats, or one step from them. */
__host__ __device__ void convert(unsigned i, unsigned *hashes)
{
    const unsigned pair = i | i * 40503 << 16;
    const u64 n = ((u64)(short)i << i % 49) + i % 3 - 1;
    const float f = as<float>((i << 16) + i / 16 % 3 - 1);
    const double d = as<double>(as<u64>((double)as<float>(i << 16)) + i / 16 % 3 - 1);
    const float2 f2 = make_float2(f, as<float>(pair));
    const double2 d2 = make_double2(d, f2.y);
    const __half2 h2 = as<__half2>(pair);
    const __nv_bfloat162 b2 = as<__nv_bfloat162>(pair);
#define HASH(...) *hashes++ += (as<u64>(__VA_ARGS__) + 1) * 0x9e3779b97f4a7c15 * (2 * i + 1) >> 32;
    ROWS(HASH)
}

__global__ void convert_all(unsigned *totals, int stride)
{
    unsigned hashes[ROW_COUNT] = {0};
    for (int i = threadIdx.x * stride; i < CASES; i += BLOCK * stride)
        convert(i, hashes);
    for (int row = 0; row < ROW_COUNT; row++)
        atomicAdd(&totals[row], hashes[row]);
}

int main()
{
    enum { STRIDE = 7 };
    unsigned on_device[ROW_COUNT], on_host[ROW_COUNT] = {0}, *totals;
    cudaMalloc(&totals, sizeof on_device);
    cudaMemset(totals, 0, sizeof on_device);
    convert_all<<<1, BLOCK>>>(totals, STRIDE);
    cudaMemcpy(on_device, totals, sizeof on_device, cudaMemcpyDeviceToHost);
    cudaFree(totals);
    for (int i = 0; i < CASES; i += STRIDE)
        convert(i, on_host);
    for (int row = 0; row < ROW_COUNT; row++)
        printf("%s %x %x\n", names[row], on_device[row], on_host[row]);
}
