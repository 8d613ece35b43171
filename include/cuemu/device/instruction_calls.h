/* instruction_calls.h - the arithmetic that translated PTX leaves to the emulator's library, beyond
 * that of math_calls.h, whose terms hold here too.
 */
#ifndef CUEMU_DEVICE_INSTRUCTION_CALLS_H
#define CUEMU_DEVICE_INSTRUCTION_CALLS_H

#include "math_calls.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The roundings, as PTX spells them. */
enum {
    CUEMU_PTX_rn = CUEMU_ROUND_rn,
    CUEMU_PTX_rz = CUEMU_ROUND_rz,
    CUEMU_PTX_rm = CUEMU_ROUND_rd,
    CUEMU_PTX_rp = CUEMU_ROUND_ru,
    CUEMU_PTX_rni = CUEMU_ROUND_rn,
    CUEMU_PTX_rzi = CUEMU_ROUND_rz,
    CUEMU_PTX_rmi = CUEMU_ROUND_rd,
    CUEMU_PTX_rpi = CUEMU_ROUND_ru,
};

/* An instruction's modifiers are a rounding, or'ed with some of these. */
enum cuemu_modifier {
    CUEMU_ROUNDING_MASK = 3,
    CUEMU_WITH_FTZ = 1 << 2,
    CUEMU_WITH_SAT = 1 << 3,
    CUEMU_WITH_RELU = 1 << 4,
    CUEMU_WITH_SATFINITE = 1 << 5,
    CUEMU_WITH_WHOLE = 1 << 6, /* it rounds to an integer */
    CUEMU_WITH_OOB = 1 << 7,
    CUEMU_WITH_NAN = 1 << 8,
    CUEMU_WITH_XORSIGN = 1 << 9,
    CUEMU_WITH_MAXIMUM = 1 << 10, /* max, where it would be min */
};

enum cuemu_number {
    CUEMU_NUMBER_S8,
    CUEMU_NUMBER_U8,
    CUEMU_NUMBER_S16,
    CUEMU_NUMBER_U16,
    CUEMU_NUMBER_S32,
    CUEMU_NUMBER_U32,
    CUEMU_NUMBER_S64,
    CUEMU_NUMBER_U64,
    CUEMU_NUMBER_F16,
    CUEMU_NUMBER_BF16,
    CUEMU_NUMBER_TF32,
    CUEMU_NUMBER_F32,
    CUEMU_NUMBER_F64,
    CUEMU_NUMBER_F16X2,
    CUEMU_NUMBER_BF16X2,
    CUEMU_NUMBER_E4M3X2,
    CUEMU_NUMBER_E5M2X2,
};

/* cvt, from bits to bits, but not from a float or a double to an integer. An integer comes extended
 * by its sign, and a pair is made of two values side by side. */
CUEMU_EXPORT uint64_t cuemu_rt_convert(int to, int from, int modifiers, uint64_t bits);

/* These continue enum cuemu_operation. */
enum cuemu_narrow_operation {
    CUEMU_NARROW_NEG = CUEMU_OPERATION_SQRT + 1,
    CUEMU_NARROW_ABS,
    CUEMU_NARROW_EXTREME,
    CUEMU_NARROW_TANH,
    CUEMU_NARROW_EXP2,
};

/* On a half or a bfloat16, or on each of a pair. */
CUEMU_EXPORT unsigned cuemu_rt_narrow_instruction(const struct cuemu_site *site, int type,
                                                  int operation, int modifiers, unsigned a,
                                                  unsigned b, unsigned c);

/* min or max. */
CUEMU_EXPORT float cuemu_rt_extreme(int modifiers, float a, float b);

/* 1 / x or 1 / sqrt(x), which reads and writes only the upper word of a double. */
CUEMU_EXPORT double cuemu_rt_rough_reciprocal(const struct cuemu_site *site, int of_root, double x);

/* For an operation that gave the least normal float, or its negative: that result, or a zero if
 * flushing takes it. A GPU flushes what is below it after rounding to a full 24 bits. */
CUEMU_EXPORT float cuemu_rt_flush_least_normal(int operation, int rounding, double a, double b,
                                               double c);

/* These continue enum cuemu_simd_op. */
enum cuemu_video_shift { CUEMU_SIMD_LEFT = CUEMU_SIMD_GE + 1, CUEMU_SIMD_RIGHT };

/* What a video instruction does with its result and c. */
enum cuemu_video_join { CUEMU_JOIN_NONE, CUEMU_JOIN_ADD, CUEMU_JOIN_MIN, CUEMU_JOIN_MAX };

enum cuemu_video_flag {
    CUEMU_VIDEO_SIGNED = 1 << 0, /* the result */
    CUEMU_VIDEO_SIGNED_A = 1 << 1,
    CUEMU_VIDEO_SIGNED_B = 1 << 2,
    CUEMU_VIDEO_SATURATE = 1 << 3,
    CUEMU_VIDEO_ACCUMULATE = 1 << 4,
    CUEMU_VIDEO_NEGATE_PRODUCT = 1 << 5,
    CUEMU_VIDEO_NEGATE_C = 1 << 6,
    CUEMU_VIDEO_PLUS_ONE = 1 << 7,
};

/* vadd and the like. The result joins c, or else replaces the bits of it that `part` has set. */
CUEMU_EXPORT unsigned cuemu_rt_video(int op, int flags, int join, unsigned part, int64_t a,
                                     int64_t b, unsigned c);

/* vadd2, vadd4 and the like, on the lanes that `part` covers. */
CUEMU_EXPORT unsigned cuemu_rt_video_lanes(int op, int flags, int lanes, unsigned part, unsigned a,
                                           unsigned b, unsigned c);

CUEMU_EXPORT unsigned cuemu_rt_video_multiply_add(int flags, int shift, int32_t a, int32_t b,
                                                  int32_t c);

#ifdef __cplusplus
}
#endif

#endif
