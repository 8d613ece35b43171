/* real.h - what translated PTX calls for arithmetic on floats and doubles.
 *
 * The plugin reads the names of this folder's functions. It flushes subnormals in those that end in
 * _ftz and in no others, whatever --ftz says, and fuses only in those named cuemu_ptx_fusable_*.
 * A division or a root keeps a product from a later sum, unless it is a cuemu_ptx_approx_*.
 */
#ifndef CUEMU_PTX_REAL_H
#define CUEMU_PTX_REAL_H

#include "../device/instruction_calls.h"
#include "base.h"

/* Expands X(variant, type, the suffix of libm's names) for each. */
#define CUEMU_PTX_SINGLE_VARIANTS(X) X(f32, float, f) X(f32_ftz, float, f)
#define CUEMU_PTX_VARIANTS(X) CUEMU_PTX_SINGLE_VARIANTS(X) X(f64, double, )

#define CUEMU_PTX_UNARY(name, variant, real, ...)                                                  \
    CUEMU_FORMULA(real, cuemu_ptx_##name##_##variant, (real a), __VA_ARGS__)
#define CUEMU_PTX_BINARY(name, variant, real, ...)                                                 \
    CUEMU_FORMULA(real, cuemu_ptx_##name##_##variant, (real a, real b), __VA_ARGS__)
#define CUEMU_PTX_OPERATOR(name, variant, real, symbol)                                            \
    CUEMU_PTX_BINARY(name, variant, real, a symbol b)                                              \
    CUEMU_PTX_BINARY(fusable_##name, variant, real, a symbol b)

#define CUEMU_PTX_ARITHMETIC(variant, real, f)                                                     \
    CUEMU_PTX_OPERATOR(add, variant, real, +)                                                      \
    CUEMU_PTX_OPERATOR(sub, variant, real, -)                                                      \
    CUEMU_PTX_OPERATOR(mul, variant, real, *)                                                      \
    CUEMU_PTX_BINARY(div, variant, real, a / b)                                                    \
    CUEMU_PTX_UNARY(abs, variant, real, __builtin_fabs##f(a))                                      \
    CUEMU_PTX_UNARY(neg, variant, real, -a)                                                        \
    CUEMU_PTX_UNARY(sqrt, variant, real, __builtin_sqrt##f(a))                                     \
    CUEMU_PTX_UNARY(rsqrt, variant, real, cuemu_rt_rsqrt##f(CUEMU_DEVICE_SITE, a))                 \
    CUEMU_PTX_BINARY(min, variant, real, cuemu_rt_fmin##f(a, b))                                   \
    CUEMU_PTX_BINARY(max, variant, real, cuemu_rt_fmax##f(a, b))                                   \
    CUEMU_FORMULA(real, cuemu_ptx_fma_##variant, (real a, real b, real c),                         \
                  __builtin_fma##f(a, b, c))                                                       \
    CUEMU_FORMULA(real, cuemu_ptx_rounded_##variant,                                               \
                  (int operation, int rounding, real a, real b, real c),                           \
                  cuemu_rt_##real##_operation(CUEMU_DEVICE_SITE, operation, rounding, a, b, c))
CUEMU_PTX_VARIANTS(CUEMU_PTX_ARITHMETIC)

#define CUEMU_PTX_SINGLE_ARITHMETIC(variant, real, f)                                              \
    CUEMU_PTX_BINARY(approx_div, variant, real, a / b)                                             \
    CUEMU_PTX_UNARY(approx_sqrt, variant, real, __builtin_sqrtf(a))                                \
    CUEMU_FORMULA(real, cuemu_ptx_fast_##variant, (int function, real a, real b),                  \
                  cuemu_rt_fast(CUEMU_DEVICE_SITE, function, a, b))                                \
    CUEMU_FORMULA(real, cuemu_ptx_extreme_##variant, (int modifiers, real a, real b),              \
                  cuemu_rt_extreme(modifiers, a, b))
CUEMU_PTX_SINGLE_VARIANTS(CUEMU_PTX_SINGLE_ARITHMETIC)

/* To a GPU, zero is a normal number. */
#define CUEMU_PTX_CLASSES(type, real, f, least_normal)                                             \
    CUEMU_PTX_BINARY(copysign, type, real, __builtin_copysign##f(a, b))                            \
    CUEMU_FORMULA(bool, cuemu_ptx_is_finite_##type, (real a), __builtin_isfinite(a))               \
    CUEMU_FORMULA(bool, cuemu_ptx_is_infinite_##type, (real a), __builtin_isinf(a))                \
    CUEMU_FORMULA(bool, cuemu_ptx_is_number_##type, (real a), !__builtin_isnan(a))                 \
    CUEMU_FORMULA(bool, cuemu_ptx_is_notanumber_##type, (real a), __builtin_isnan(a))              \
    CUEMU_FORMULA(bool, cuemu_ptx_is_normal_##type, (real a), __builtin_isnormal(a) || a == 0)     \
    CUEMU_FORMULA(bool, cuemu_ptx_is_subnormal_##type, (real a),                                   \
                  a != 0 && a > -(least_normal) && a < (least_normal))

CUEMU_PTX_CLASSES(f32, float, f, __FLT_MIN__)
CUEMU_PTX_CLASSES(f64, double, , __DBL_MIN__)

CUEMU_FORMULA(float, cuemu_ptx_saturate, (float a), a >= 1 ? 1 : a > 0 ? a : 0)

#endif
