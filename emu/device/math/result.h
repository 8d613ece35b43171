/* result.h - the last step of every out-of-line maths function: giving a NaN the GPU's bits,
 * and reporting a NaN or an infinity that finite operands made.
 */
#ifndef CUEMU_DEVICE_MATH_RESULT_H
#define CUEMU_DEVICE_MATH_RESULT_H

#include <math.h>
#include <stdbool.h>

#include <cuemu/device/math_calls.h>

/* Every float operation that gives a NaN gives this one: 0x7fffffff. */
#define GPU_FLOAT_NAN __builtin_nanf("0x3fffff")
enum { GPU_NARROW_NAN = 0x7fff };

/* The site is NULL in host code and in a build without the plugin. */
static inline double math_double_result(const struct cuemu_site *site, bool from_finite,
                                        double result)
{
    if (!isfinite(result) && from_finite && site)
        cuemu_rt_not_finite(site, isnan(result));
    return result;
}

static inline float math_float_result(const struct cuemu_site *site, bool from_finite, float result)
{
    math_double_result(site, from_finite, result);
    return isnan(result) ? GPU_FLOAT_NAN : result;
}

double math_round_to_whole(double value, int rounding);

#endif
