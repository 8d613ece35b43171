/* integer.h - the integer intrinsics: bit counts, permutations, wide products and averages. */
#ifndef CUEMU_DEVICE_INTEGER_H
#define CUEMU_DEVICE_INTEGER_H

#include "common.h"
#include "math_calls.h"
#include "vector_types.h"

CUEMU_FORMULA(int, __popc, (unsigned x), __builtin_popcount(x))
CUEMU_FORMULA(int, __popcll, (unsigned long long x), __builtin_popcountll(x))
CUEMU_FORMULA(int, __clz, (int x), x ? __builtin_clz((unsigned)x) : 32)
CUEMU_FORMULA(int, __clzll, (long long x), x ? __builtin_clzll((unsigned long long)x) : 64)
CUEMU_FORMULA(int, __ffs, (int x), __builtin_ffs(x))
CUEMU_FORMULA(int, __ffsll, (long long x), __builtin_ffsll(x))
CUEMU_FORMULA(unsigned, __fns, (unsigned mask, unsigned base, int offset),
              cuemu_rt_find_nth_set(mask, base, offset))

CUEMU_FORMULA(unsigned short, __nv_bswap16, (unsigned short x), __builtin_bswap16(x))
CUEMU_FORMULA(unsigned, __nv_bswap32, (unsigned x), __builtin_bswap32(x))
CUEMU_FORMULA(unsigned long long, __nv_bswap64, (unsigned long long x), __builtin_bswap64(x))

CUEMU_INLINE unsigned long long __brevll(unsigned long long x)
{
    x = (x >> 1 & 0x5555555555555555ULL) | (x & 0x5555555555555555ULL) << 1;
    x = (x >> 2 & 0x3333333333333333ULL) | (x & 0x3333333333333333ULL) << 2;
    x = (x >> 4 & 0x0f0f0f0f0f0f0f0fULL) | (x & 0x0f0f0f0f0f0f0f0fULL) << 4;
    return __builtin_bswap64(x);
}

CUEMU_FORMULA(unsigned, __brev, (unsigned x), (unsigned)(__brevll(x) >> 32))

#define CUEMU_JOIN(low, high) ((unsigned long long)(high) << 32 | (low))

CUEMU_INLINE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector)
{
    unsigned long long bytes = CUEMU_JOIN(x, y);
    return (unsigned)((bytes >> (selector & 7) * 8 & 0xff) |
                      (bytes >> (selector >> 4 & 7) * 8 & 0xff) << 8 |
                      (bytes >> (selector >> 8 & 7) * 8 & 0xff) << 16 |
                      (bytes >> (selector >> 12 & 7) * 8 & 0xff) << 24);
}

#define CUEMU_FUNNEL_SHIFT(name, shifted)                                                          \
    CUEMU_REPLACEABLE unsigned name(unsigned low, unsigned high, unsigned shift)                   \
    {                                                                                              \
        CUEMU_REQUIRE(32, #name);                                                                  \
        return (unsigned)(shifted);                                                                \
    }

CUEMU_FUNNEL_SHIFT(__funnelshift_l, CUEMU_JOIN(low, high) << (shift & 31) >> 32)
CUEMU_FUNNEL_SHIFT(__funnelshift_lc, CUEMU_JOIN(low, high) << (shift < 32 ? shift : 32) >> 32)
CUEMU_FUNNEL_SHIFT(__funnelshift_r, CUEMU_JOIN(low, high) >> (shift & 31))
CUEMU_FUNNEL_SHIFT(__funnelshift_rc, CUEMU_JOIN(low, high) >> (shift < 32 ? shift : 32))

#define CUEMU_SIGNED24(x) ((unsigned)((int)((unsigned)(x) << 8) >> 8))
CUEMU_FORMULA(int, __mul24, (int a, int b), (int)(CUEMU_SIGNED24(a) * CUEMU_SIGNED24(b)))
CUEMU_FORMULA(unsigned, __umul24, (unsigned a, unsigned b), (a & 0xffffff) * (b & 0xffffff))
CUEMU_FORMULA(int, __mulhi, (int a, int b), (int)((long long)a *b >> 32))
CUEMU_FORMULA(unsigned, __umulhi, (unsigned a, unsigned b),
              (unsigned)((unsigned long long)a *b >> 32))
CUEMU_FORMULA(long long, __mul64hi, (long long a, long long b), (long long)((__int128_t)a *b >> 64))
CUEMU_FORMULA(unsigned long long, __umul64hi, (unsigned long long a, unsigned long long b),
              (unsigned long long)((__uint128_t)a *b >> 64))

CUEMU_FORMULA(int, __hadd, (int a, int b), (int)(((long long)a + b) >> 1))
CUEMU_FORMULA(int, __rhadd, (int a, int b), (int)(((long long)a + b + 1) >> 1))
CUEMU_FORMULA(unsigned, __uhadd, (unsigned a, unsigned b),
              (unsigned)(((unsigned long long)a + b) >> 1))
CUEMU_FORMULA(unsigned, __urhadd, (unsigned a, unsigned b),
              (unsigned)(((unsigned long long)a + b + 1) >> 1))
CUEMU_FORMULA(unsigned, __sad, (int a, int b, unsigned sum),
              sum + (a > b ? (unsigned)a - (unsigned)b : (unsigned)b - (unsigned)a))
CUEMU_FORMULA(unsigned, __usad, (unsigned a, unsigned b, unsigned sum),
              sum + (a > b ? a - b : b - a))

#define CUEMU_PACK2(v) ((unsigned)(unsigned short)(v).x | (unsigned)(unsigned short)(v).y << 16)
#define CUEMU_PACK4(v)                                                                             \
    ((unsigned)(unsigned char)(v).x | (unsigned)(unsigned char)(v).y << 8 |                        \
     (unsigned)(unsigned char)(v).z << 16 | (unsigned)(unsigned char)(v).w << 24)
#define CUEMU_PACK1(v) ((unsigned)(v))

#define CUEMU_DOT(name, tag, type, a_type, a_lanes, b_type, b_lanes, count, shift)                 \
    CUEMU_REPLACEABLE type CUEMU_VARIANT(name, tag)(a_type a, b_type b, type sum)                  \
    {                                                                                              \
        CUEMU_REQUIRE(61, #name);                                                                  \
        return (type)((unsigned)sum + cuemu_rt_dot(count, (type)-1 < 1, (type)-1 < 1,              \
                                                   CUEMU_PACK##a_lanes(a),                         \
                                                   CUEMU_PACK##b_lanes(b) >> shift));              \
    }

#define CUEMU_DOTS(name, a_vector, count, shift)                                                   \
    CUEMU_DOT(name, i32, int, int, 1, int, 1, count, shift)                                        \
    CUEMU_DOT(name, u32, unsigned, unsigned, 1, unsigned, 1, count, shift)                         \
    CUEMU_DOT(name, i8x4, int, a_vector, count, char4, 4, count, shift)                            \
    CUEMU_DOT(name, u8x4, unsigned, u##a_vector, count, uchar4, 4, count, shift)

CUEMU_DOTS(__dp4a, char4, 4, 0)
CUEMU_DOTS(__dp2a_lo, short2, 2, 0)
CUEMU_DOTS(__dp2a_hi, short2, 2, 16)

#ifndef __cplusplus
#define CUEMU_DOT_TYPES(X, ...)                                                                    \
    X(int, i32, __VA_ARGS__)                                                                       \
    X(unsigned, u32, __VA_ARGS__) X(char4, i8x4, __VA_ARGS__) X(uchar4, u8x4, __VA_ARGS__)
#define CUEMU_DOT_OF(name, a, b, sum)                                                              \
    _Generic((b)CUEMU_DOT_TYPES(CUEMU_VALUE_CASE, name))(a, b, sum)
#define __dp4a(a, b, sum) CUEMU_DOT_OF(__dp4a, a, b, sum)
#define __dp2a_lo(a, b, sum) CUEMU_DOT_OF(__dp2a_lo, a, b, sum)
#define __dp2a_hi(a, b, sum) CUEMU_DOT_OF(__dp2a_hi, a, b, sum)
#endif

#endif
