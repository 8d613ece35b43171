/* convert.h - what translated PTX calls for conversions. */
#ifndef CUEMU_PTX_CONVERT_H
#define CUEMU_PTX_CONVERT_H

#include "narrow.h"
#include "real.h"

#define CUEMU_PTX_TO_WHOLE(variant, real, f)                                                       \
    CUEMU_PTX_UNARY(rni, variant, real, __builtin_rint##f(a))                                      \
    CUEMU_PTX_UNARY(rzi, variant, real, __builtin_trunc##f(a))                                     \
    CUEMU_PTX_UNARY(rmi, variant, real, __builtin_floor##f(a))                                     \
    CUEMU_PTX_UNARY(rpi, variant, real, __builtin_ceil##f(a))                                      \
    CUEMU_FORMULA(uint64_t, cuemu_ptx_to_integer_##variant,                                        \
                  (real a, int rounding, int bits, int is_signed),                                 \
                  cuemu_rt_##real##_to_integer(a, rounding, bits, is_signed))
CUEMU_PTX_VARIANTS(CUEMU_PTX_TO_WHOLE)

CUEMU_FORMULA(double, cuemu_ptx_widen_f32, (float a), a)
CUEMU_FORMULA(float, cuemu_ptx_narrow_f64, (double a), (float)a)

/* A tie goes away from zero. Saturation takes one step down from a NaN too. */
CUEMU_INLINE uint32_t cuemu_ptx_to_tf32(uint32_t bits, bool saturates)
{
    const uint32_t exponent = 0x7f800000, step = 0x2000;
    const uint32_t rounded = ((bits & exponent) == exponent ? bits : bits + step / 2) & -step;
    return saturates && (rounded & exponent) == exponent ? rounded - step : rounded;
}

/* The nearest integer of that many bits, with zeros above them. */
CUEMU_INLINE uint32_t cuemu_ptx_pack(int32_t a, int bits, bool is_signed)
{
    const int32_t mask = (1 << bits) - 1, most = mask >> is_signed, least = most - mask;
    return (a < least ? least : a > most ? most : a) & mask;
}

#endif
