/* maths.h - the maths functions that CUDA adds to <math.h>, and the fast ones such as __expf.
 *
 * C also gets CUDA's overloading here: sqrt of a float is a float, and abs keeps a fraction.
 */
#ifndef CUEMU_DEVICE_MATHS_H
#define CUEMU_DEVICE_MATHS_H

#include <math.h>
#include <stdlib.h>

#include "common.h"
#include "math_calls.h"

/* C leaves open which zero is the smaller, and what an integer too large becomes. The GPU's answers
 * come from other symbols, which reaches the calls inside <cmath> too. */
#if defined(__CUEMU_PLUGIN__) || !defined(__CUDACC__)
#ifdef __cplusplus
#define CUEMU_REDIRECT(result, name, parameters, symbol)                                           \
    extern "C" result name parameters noexcept __asm__("cuemu_rt_" #symbol);
#else
#define CUEMU_REDIRECT(result, name, parameters, symbol)                                           \
    result name parameters __asm__("cuemu_rt_" #symbol);
#endif

#define CUEMU_REDIRECTS(real, f)                                                                   \
    CUEMU_REDIRECT(real, fmin##f, (real, real), fmin##f)                                           \
    CUEMU_REDIRECT(real, fmax##f, (real, real), fmax##f)                                           \
    CUEMU_REDIRECT(long, lrint##f, (real), llrint##f)                                              \
    CUEMU_REDIRECT(long long, llrint##f, (real), llrint##f)                                        \
    CUEMU_REDIRECT(long, lround##f, (real), llround##f)                                            \
    CUEMU_REDIRECT(long long, llround##f, (real), llround##f)

CUEMU_REDIRECTS(float, f)
CUEMU_REDIRECTS(double, )
#endif

/* glibc declares these names for itself, without exporting them. */
#define __expf cuemu_fast_expf
#define __exp10f cuemu_fast_exp10f
#define __logf cuemu_fast_logf
#define __log2f cuemu_fast_log2f
#define __log10f cuemu_fast_log10f
#define __sinf cuemu_fast_sinf
#define __cosf cuemu_fast_cosf
#define __tanf cuemu_fast_tanf
#define __tanhf cuemu_fast_tanhf
#define __powf cuemu_fast_powf
#define __sincosf cuemu_fast_sincosf

#define CUEMU_FAST(name, function)                                                                 \
    CUEMU_FORMULA(float, name, (float x), cuemu_rt_fast(CUEMU_DEVICE_SITE, function, x, 0))

CUEMU_FAST(__expf, CUEMU_FAST_EXP)
CUEMU_FAST(__exp10f, CUEMU_FAST_EXP10)
CUEMU_FAST(__logf, CUEMU_FAST_LOG)
CUEMU_FAST(__log2f, CUEMU_FAST_LOG2)
CUEMU_FAST(__log10f, CUEMU_FAST_LOG10)
CUEMU_FAST(__sinf, CUEMU_FAST_SIN)
CUEMU_FAST(__cosf, CUEMU_FAST_COS)
CUEMU_FAST(__tanf, CUEMU_FAST_TAN)
CUEMU_FAST(__tanhf, CUEMU_FAST_TANH)
CUEMU_FORMULA(float, __powf, (float x, float y),
              cuemu_rt_fast(CUEMU_DEVICE_SITE, CUEMU_FAST_POW, x, y))
CUEMU_FORMULA(float, __fdividef, (float x, float y),
              cuemu_rt_fast(CUEMU_DEVICE_SITE, CUEMU_FAST_DIVIDE, x, y))
CUEMU_FORMULA(float, fdividef, (float x, float y), x / y)
CUEMU_FORMULA(double, fdivide, (double x, double y), x / y)

CUEMU_INLINE void __sincosf(float x, float *sine, float *cosine)
{
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

#define CUEMU_EXTRA(name)                                                                          \
    CUEMU_FORMULA(float, cuemu_##name##f, (float x), cuemu_rt_##name##f(CUEMU_DEVICE_SITE, x))     \
    CUEMU_FORMULA(double, cuemu_##name, (double x), cuemu_rt_##name(CUEMU_DEVICE_SITE, x))

#ifdef __cplusplus
/* Newer C libraries declare some of these too, and then theirs is preferred. */
#define CUEMU_EXTRA_FORM(real, name, call)                                                         \
    CUEMU_REPLACEABLE real name(real x)                                                            \
    {                                                                                              \
        return call(CUEMU_DEVICE_SITE, x);                                                         \
    }
#define CUEMU_EXTRA_OVERLOADS(name)                                                                \
    CUEMU_EXTRA_FORM(float, name##f, cuemu_rt_##name##f)                                           \
    CUEMU_EXTRA_FORM(float, name, cuemu_rt_##name##f)                                              \
    CUEMU_EXTRA_FORM(double, name, cuemu_rt_##name)
CUEMU_EXTRA_FUNCTIONS(CUEMU_EXTRA_OVERLOADS)
#else
CUEMU_EXTRA_FUNCTIONS(CUEMU_EXTRA)
#endif

#define CUEMU_LENGTH(real, f, name, reciprocal, parameters, ...)                                   \
    CUEMU_REPLACEABLE real name##f parameters                                                      \
    {                                                                                              \
        return cuemu_rt_length##f(CUEMU_DEVICE_SITE, reciprocal, __VA_ARGS__);                     \
    }

/* rnorm scales a long vector down: its length may overflow where the reciprocal is not yet 0. */
#define CUEMU_COMPOUND_FUNCTIONS(real, f)                                                          \
    CUEMU_LENGTH(real, f, rhypot, 1, (real a, real b), a, b, 0, 0)                                 \
    CUEMU_LENGTH(real, f, norm3d, 0, (real a, real b, real c), a, b, c, 0)                         \
    CUEMU_LENGTH(real, f, rnorm3d, 1, (real a, real b, real c), a, b, c, 0)                        \
    CUEMU_LENGTH(real, f, norm4d, 0, (real a, real b, real c, real d), a, b, c, d)                 \
    CUEMU_LENGTH(real, f, rnorm4d, 1, (real a, real b, real c, real d), a, b, c, d)                \
    CUEMU_INLINE real cuemu_norm##f(int count, const real *vector, real scale)                     \
    {                                                                                              \
        real length = 0;                                                                           \
        for (int i = 0; i < count; i++)                                                            \
            length = cuemu_rt_length##f(0, 0, length, scale * vector[i], 0, 0);                    \
        return length;                                                                             \
    }                                                                                              \
    CUEMU_REPLACEABLE real rnorm##f(int count, const real *vector)                                 \
    {                                                                                              \
        real scale = cuemu_norm##f(count, vector, 1) > 1 ? (real)1 / 65536 : 1;                    \
        return scale / cuemu_norm##f(count, vector, scale);                                        \
    }                                                                                              \
    CUEMU_REPLACEABLE void sincospi##f(real x, real *sine, real *cosine)                           \
    {                                                                                              \
        *sine = cuemu_rt_sinpi##f(CUEMU_DEVICE_SITE, x);                                           \
        *cosine = cuemu_rt_cospi##f(CUEMU_DEVICE_SITE, x);                                         \
    }

CUEMU_COMPOUND_FUNCTIONS(float, f)
CUEMU_COMPOUND_FUNCTIONS(double, )

CUEMU_REPLACEABLE float normf(int count, const float *vector)
{
    return cuemu_normf(count, vector, 1);
}

#ifdef __cplusplus
/* C, which cannot overload, leaves this name to the program. */
CUEMU_REPLACEABLE double norm(int count, const double *vector)
{
    return cuemu_norm(count, vector, 1);
}

/* The float overloads that <math.h> lacks, because their functions are not ISO C++. */
#define CUEMU_FLOAT_OVERLOAD(result, name, parameters, ...)                                        \
    CUEMU_REPLACEABLE result name parameters                                                       \
    {                                                                                              \
        return name##f(__VA_ARGS__);                                                               \
    }
CUEMU_FLOAT_OVERLOAD(float, exp10, (float x), x)
CUEMU_FLOAT_OVERLOAD(float, j0, (float x), x)
CUEMU_FLOAT_OVERLOAD(float, j1, (float x), x)
CUEMU_FLOAT_OVERLOAD(float, jn, (int n, float x), n, x)
CUEMU_FLOAT_OVERLOAD(float, y0, (float x), x)
CUEMU_FLOAT_OVERLOAD(float, y1, (float x), x)
CUEMU_FLOAT_OVERLOAD(float, yn, (int n, float x), n, x)
CUEMU_FLOAT_OVERLOAD(void, sincos, (float x, float *sine, float *cosine), x, sine, cosine)
CUEMU_FLOAT_OVERLOAD(void, sincospi, (float x, float *sine, float *cosine), x, sine, cosine)
#else
#include "maths_generic.h"
#endif

#endif
