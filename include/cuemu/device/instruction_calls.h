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

/* cvt, from bits to bits. An integer comes extended by its sign, and a pair is made of two values
 * side by side. */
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

#ifdef __cplusplus
}
#endif

#endif
