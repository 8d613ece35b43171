/* ptx.h - the functions that `cuemu cc` turns inline PTX into. It includes this file when needed.
 *
 * Each is named after its instruction or special register. Operands arrive as their bits.
 */
#ifndef CUEMU_CUDA_PTX_H
#define CUEMU_CUDA_PTX_H

#include "../device/threads.h"

typedef uint8_t cuemu_ptx_u8;
typedef uint16_t cuemu_ptx_u16;
typedef uint32_t cuemu_ptx_u32;
typedef uint64_t cuemu_ptx_u64;
typedef int8_t cuemu_ptx_s8;
typedef int16_t cuemu_ptx_s16;
typedef int32_t cuemu_ptx_s32;
typedef int64_t cuemu_ptx_s64;

#define CUEMU_PTX_CAST(name, from_type, from, to_type, to)                                         \
    CUEMU_INLINE to_type cuemu_ptx_##name(from_type value)                                         \
    {                                                                                              \
        union cuemu_bits bits = {0};                                                               \
        bits.from = value;                                                                         \
        return bits.to;                                                                            \
    }

CUEMU_PTX_CAST(bits_of_f, float, f32, uint32_t, u32)
CUEMU_PTX_CAST(bits_of_d, double, f64, uint64_t, all)
CUEMU_PTX_CAST(f_of_bits, uint32_t, u32, float, f32)
CUEMU_PTX_CAST(d_of_bits, uint64_t, all, double, f64)

#define CUEMU_PTX(name, parameters, ...)                                                           \
    CUEMU_FORMULA(uint64_t, cuemu_ptx_##name, parameters, __VA_ARGS__)

/* ---- Special registers ---- */

CUEMU_FORMULA(uint3, cuemu_ptx_tid, (void), threadIdx)
CUEMU_FORMULA(dim3, cuemu_ptx_ntid, (void), blockDim)
CUEMU_FORMULA(uint3, cuemu_ptx_ctaid, (void), blockIdx)
CUEMU_FORMULA(dim3, cuemu_ptx_nctaid, (void), gridDim)
CUEMU_PTX(thread, (void), threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
CUEMU_PTX(laneid, (void), cuemu_ptx_thread() % 32)
CUEMU_PTX(warpid, (void), cuemu_ptx_thread() / 32)
CUEMU_PTX(smid, (void), cuemu_rt_multiprocessor())
CUEMU_PTX(nsmid, (void), cuemu_rt_multiprocessor_count())
CUEMU_PTX(lanemask_eq, (void), 1U << cuemu_ptx_laneid())
CUEMU_PTX(lanemask_lt, (void), cuemu_ptx_lanemask_eq() - 1)
CUEMU_PTX(lanemask_le, (void), cuemu_ptx_lanemask_eq() * 2 - 1)
CUEMU_PTX(lanemask_gt, (void), cuemu_ptx_lanemask_le() ^ 0xffffffffU)
CUEMU_PTX(lanemask_ge, (void), cuemu_ptx_lanemask_lt() ^ 0xffffffffU)
CUEMU_PTX(clock, (void), (uint32_t)cuemu_rt_clock())
CUEMU_PTX(clock64, (void), cuemu_rt_clock())
CUEMU_PTX(globaltimer, (void), cuemu_rt_clock())
CUEMU_PTX(dynamic_smem_size, (void), cuemu_rt_dynamic_shared_size())

/* ---- Ordering and ending ---- */

#define CUEMU_PTX_ACTION(name, function)                                                           \
    CUEMU_INLINE void cuemu_ptx_##name(void)                                                       \
    {                                                                                              \
        function();                                                                                \
    }

CUEMU_PTX_ACTION(bar_sync, __syncthreads)
CUEMU_PTX_ACTION(membar_cta, __threadfence_block)
CUEMU_PTX_ACTION(membar_gl, __threadfence)
CUEMU_PTX_ACTION(membar_sys, __threadfence_system)
CUEMU_PTX_ACTION(trap, __trap)
CUEMU_PTX_ACTION(exit, cuemu_rt_exit_thread)

/* ---- Arithmetic ---- */

#define CUEMU_PTX_WRAPPING(type, bits)                                                             \
    CUEMU_PTX(add_##type, (uint64_t a, uint64_t b), (uint##bits##_t)(a + b))                       \
    CUEMU_PTX(sub_##type, (uint64_t a, uint64_t b), (uint##bits##_t)(a - b))                       \
    CUEMU_PTX(mul_lo_##type, (uint64_t a, uint64_t b), (uint##bits##_t)(a * b))                    \
    CUEMU_PTX(mad_lo_##type, (uint64_t a, uint64_t b, uint64_t c), (uint##bits##_t)(a * b + c))

CUEMU_PTX_WRAPPING(u32, 32)
CUEMU_PTX_WRAPPING(s32, 32)
CUEMU_PTX_WRAPPING(u64, 64)
CUEMU_PTX_WRAPPING(s64, 64)
CUEMU_PTX(mul_wide_u32, (uint32_t a, uint32_t b), (uint64_t)a *b)
CUEMU_PTX(mul_hi_u32, (uint32_t a, uint32_t b), (uint64_t)a *b >> 32)
CUEMU_PTX(mul_hi_s32, (int32_t a, int32_t b), (uint64_t)((int64_t)a *b) >> 32)
CUEMU_PTX(distance, (uint8_t a, uint8_t b), a > b ? a - b : b - a)
CUEMU_PTX(vabsdiff4_u32_u32_u32_add, (uint32_t a, uint32_t b, uint32_t sum),
          (uint32_t)(sum + cuemu_ptx_distance(a, b) + cuemu_ptx_distance(a >> 8, b >> 8) +
                     cuemu_ptx_distance(a >> 16, b >> 16) + cuemu_ptx_distance(a >> 24, b >> 24)))

/* ---- Bits ---- */

CUEMU_PTX(not_b32, (uint32_t a), ~a)
CUEMU_PTX(and_b32, (uint32_t a, uint32_t b), a &b)
CUEMU_PTX(or_b32, (uint32_t a, uint32_t b), a | b)
CUEMU_PTX(xor_b32, (uint32_t a, uint32_t b), a ^ b)
CUEMU_PTX(shl_b32, (uint32_t a, uint32_t count), count < 32 ? a << count : 0)
CUEMU_PTX(shr_b32, (uint32_t a, uint32_t count), count < 32 ? a >> count : 0)
CUEMU_PTX(shr_u32, (uint32_t a, uint32_t count), cuemu_ptx_shr_b32(a, count))
CUEMU_PTX(shr_s32, (int32_t a, uint32_t count), (uint32_t)(a >> (count < 32 ? count : 31)))
CUEMU_PTX(popc_b32, (uint32_t a), __builtin_popcount(a))
CUEMU_PTX(popc_b64, (uint64_t a), __builtin_popcountll(a))
CUEMU_PTX(clz_b32, (uint32_t a), a ? __builtin_clz(a) : 32)
CUEMU_PTX(clz_b64, (uint64_t a), a ? __builtin_clzll(a) : 64)

CUEMU_INLINE uint64_t cuemu_ptx_brev_b32(uint32_t a)
{
    a = (a & 0x55555555U) << 1 | (a >> 1 & 0x55555555U);
    a = (a & 0x33333333U) << 2 | (a >> 2 & 0x33333333U);
    return __builtin_bswap32((a & 0x0f0f0f0fU) << 4 | (a >> 4 & 0x0f0f0f0fU));
}

/* The highest bit that differs from the sign, or how far it is from the top; all ones if none. */
CUEMU_PTX(highest, (uint64_t a), a ? 63 - cuemu_ptx_clz_b64(a) : 0xffffffffU)
CUEMU_PTX(from_top, (uint64_t bit, unsigned top), bit > top ? bit : top - bit)
CUEMU_PTX(bfind_u32, (uint32_t a), cuemu_ptx_highest(a))
CUEMU_PTX(bfind_u64, (uint64_t a), cuemu_ptx_highest(a))
CUEMU_PTX(bfind_s32, (int32_t a), cuemu_ptx_highest(a < 0 ? ~a : a))
CUEMU_PTX(bfind_s64, (int64_t a), cuemu_ptx_highest(a < 0 ? ~a : a))
CUEMU_PTX(bfind_shiftamt_u32, (uint32_t a), cuemu_ptx_from_top(cuemu_ptx_bfind_u32(a), 31))
CUEMU_PTX(bfind_shiftamt_s32, (int32_t a), cuemu_ptx_from_top(cuemu_ptx_bfind_s32(a), 31))
CUEMU_PTX(bfind_shiftamt_u64, (uint64_t a), cuemu_ptx_from_top(cuemu_ptx_bfind_u64(a), 63))
CUEMU_PTX(bfind_shiftamt_s64, (int64_t a), cuemu_ptx_from_top(cuemu_ptx_bfind_s64(a), 63))

/* A field's start and length count only in their low eight bits. */
CUEMU_PTX(ones, (unsigned count), count < 64 ? (1ULL << count) - 1 : ~0ULL)
CUEMU_PTX(bfe_u64, (uint64_t a, uint8_t start, uint8_t length),
          start < 64 ? a >> start &cuemu_ptx_ones(length) : 0)
CUEMU_PTX(bfe_u32, (uint32_t a, uint8_t start, uint8_t length), cuemu_ptx_bfe_u64(a, start, length))

CUEMU_INLINE uint64_t cuemu_ptx_bfe_s64(int64_t a, uint8_t start, uint8_t length)
{
    if (length == 0)
        return 0;
    unsigned unused = length < 64 ? 64 - length : 0;
    return (int64_t)((uint64_t)(a >> (start < 64 ? start : 63)) << unused) >> unused;
}

CUEMU_PTX(bfe_s32, (int32_t a, uint8_t start, uint8_t length),
          (uint32_t)cuemu_ptx_bfe_s64(a, start, length))

CUEMU_INLINE uint64_t cuemu_ptx_bfi_b64(uint64_t field, uint64_t into, uint8_t start,
                                        uint8_t length)
{
    if (start >= 64)
        return into;
    uint64_t mask = cuemu_ptx_ones(length) << start;
    return (into & ~mask) | (field << start & mask);
}

CUEMU_PTX(bfi_b32, (uint32_t field, uint32_t into, uint8_t start, uint8_t length),
          (uint32_t)cuemu_ptx_bfi_b64(field, into, start, length))

/* Bit 4a + 2b + c of the table is the result for those three input bits. */
CUEMU_PTX(pick, (uint32_t chooser, uint32_t ones, uint32_t zeros),
          (chooser & ones) | (~chooser & zeros))
CUEMU_PTX(lop1, (uint32_t c, unsigned table), cuemu_ptx_pick(c, -(table >> 1 & 1), -(table & 1)))
CUEMU_PTX(lop2, (uint32_t b, uint32_t c, unsigned table),
          cuemu_ptx_pick(b, cuemu_ptx_lop1(c, table >> 2), cuemu_ptx_lop1(c, table)))
CUEMU_PTX(lop3_b32, (uint32_t a, uint32_t b, uint32_t c, unsigned table),
          cuemu_ptx_pick(a, cuemu_ptx_lop2(b, c, table >> 4), cuemu_ptx_lop2(b, c, table)))

/* A selector's top bit asks for the chosen byte's sign in place of the byte. */
CUEMU_PTX(byte, (uint64_t bytes, unsigned selector),
          (uint8_t)((int8_t)(bytes >> selector % 8 * 8) >> (selector & 8 ? 7 : 0)))

CUEMU_INLINE uint64_t cuemu_ptx_prmt_b32(uint32_t low, uint32_t high, uint32_t selectors)
{
    uint64_t bytes = (uint64_t)high << 32 | low;
    return cuemu_ptx_byte(bytes, selectors) | cuemu_ptx_byte(bytes, selectors >> 4) << 8 |
           cuemu_ptx_byte(bytes, selectors >> 8) << 16 |
           cuemu_ptx_byte(bytes, selectors >> 12) << 24;
}

#endif
