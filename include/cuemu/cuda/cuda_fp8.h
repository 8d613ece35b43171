/* cuda_fp8.h - the 8-bit floating-point formats e4m3, e5m2 and e8m0, for host and device code.
 *
 * They have conversions and no arithmetic. C sees only the functions here, and C++ also the classes
 * of device/fp8_types.h.
 */
#ifndef CUEMU_CUDA_FP8_H
#define CUEMU_CUDA_FP8_H

#include <assert.h>

#include "../device/fp8_calls.h"
#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

#define CUEMU_FP8_FORMAT(kind) ((kind) == __NV_E4M3 ? CUEMU_NARROW_E4M3 : CUEMU_NARROW_E5M2)
#define CUEMU_WIDEN_HALF(bits) cuemu_rt_narrow_to_float(CUEMU_NARROW_HALF, bits)
#define CUEMU_WIDEN_BFLOAT16(bits) cuemu_rt_narrow_to_float(CUEMU_NARROW_BFLOAT16, bits)

#define CUEMU_TO_fp8(real, value)                                                                  \
    cuemu_rt_##real##_to_fp8(CUEMU_FP8_FORMAT(how), value, saturation == __NV_SATFINITE)
#define CUEMU_TO_e8m0(real, value)                                                                 \
    (assert(how == cudaRoundZero || how == cudaRoundPosInf),                                       \
     cuemu_rt_##real##_to_e8m0(value, how == cudaRoundPosInf, saturation == __NV_SATFINITE))
#define CUEMU_HOW_fp8 __nv_fp8_interpretation_t
#define CUEMU_HOW_e8m0 enum cudaRoundMode

/* A conversion of one value, whose bits are `member` if it has that, and of a pair. */
#define CUEMU_FP8_CONVERSIONS(to, name, type, member, pair_name, pair, real, WIDEN)                \
    CUEMU_FORMULA(__nv_fp8_storage_t, __nv_cvt_##name##_to_##to,                                   \
                  (type a, __nv_saturation_t saturation, CUEMU_HOW_##to how),                      \
                  (__nv_fp8_storage_t)CUEMU_TO_##to(real, WIDEN(a member)))                        \
    CUEMU_FORMULA(__nv_fp8x2_storage_t, __nv_cvt_##pair_name##_to_##to##x2,                        \
                  (pair a, __nv_saturation_t saturation, CUEMU_HOW_##to how),                      \
                  (__nv_fp8x2_storage_t)(CUEMU_TO_##to(real, WIDEN(a.x)) |                         \
                                         CUEMU_TO_##to(real, WIDEN(a.y)) << 8))

CUEMU_FP8_CONVERSIONS(fp8, double, double, , double2, double2, double, )
CUEMU_FP8_CONVERSIONS(fp8, float, float, , float2, float2, float, )
CUEMU_FP8_CONVERSIONS(fp8, halfraw, __half_raw, .x, halfraw2, __half2_raw, float, CUEMU_WIDEN_HALF)
CUEMU_FP8_CONVERSIONS(fp8, bfloat16raw, __nv_bfloat16_raw, .x, bfloat16raw2, __nv_bfloat162_raw,
                      float, CUEMU_WIDEN_BFLOAT16)
CUEMU_FP8_CONVERSIONS(e8m0, double, double, , double2, double2, double, )
CUEMU_FP8_CONVERSIONS(e8m0, float, float, , float2, float2, float, )
CUEMU_FP8_CONVERSIONS(e8m0, bfloat16raw, __nv_bfloat16_raw, .x, bfloat162raw, __nv_bfloat162_raw,
                      float, CUEMU_WIDEN_BFLOAT16)

CUEMU_INLINE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t a,
                                                __nv_fp8_interpretation_t kind)
{
    const float value = cuemu_rt_narrow_to_float(CUEMU_FP8_FORMAT(kind), a);
    const __half_raw raw = {
        (unsigned short)cuemu_rt_float_to_narrow(CUEMU_NARROW_HALF, value, CUEMU_ROUND_rn)};
    return raw;
}

CUEMU_INLINE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t a,
                                                    __nv_fp8_interpretation_t kind)
{
    const __half2_raw raw = {__nv_cvt_fp8_to_halfraw((__nv_fp8_storage_t)a, kind).x,
                             __nv_cvt_fp8_to_halfraw((__nv_fp8_storage_t)(a >> 8), kind).x};
    return raw;
}

/* The least power is a subnormal bfloat16. */
CUEMU_INLINE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t a)
{
    const __nv_bfloat16_raw raw = {(unsigned short)(a == 0xff ? 0x7fff : a == 0 ? 0x40 : a << 7)};
    return raw;
}

CUEMU_INLINE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t a)
{
    const __nv_bfloat162_raw raw = {__nv_cvt_e8m0_to_bf16raw((__nv_fp8_storage_t)a).x,
                                    __nv_cvt_e8m0_to_bf16raw((__nv_fp8_storage_t)(a >> 8)).x};
    return raw;
}

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__
extern "C++" {
#include "../device/fp8_types.h"
}
#endif

#endif
