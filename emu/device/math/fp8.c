/* Rounding to the 8-bit formats, as cuda_fp8.h does it. */
#include <cuemu/device/fp8_calls.h>

#include "device/math/number.h"

enum { FP8_NAN = 0x7f, E8M0_BIAS = 127, E8M0_NAN = 0xff };

unsigned cuemu_rt_double_to_fp8(int format, double value, int saturates)
{
    const unsigned bits = float_format_narrow(format, value, CUEMU_ROUND_rn);
    return saturates && !isnan(value) ? number_limit(format, CUEMU_WITH_SATFINITE, bits) : bits;
}

unsigned cuemu_rt_float_to_fp8(int format, float value, int saturates)
{
    return isnan(value) ? FP8_NAN : cuemu_rt_double_to_fp8(format, value, saturates);
}

unsigned cuemu_rt_double_to_e8m0(double value, int rounds_up, int saturates)
{
    if (isnan(value))
        return E8M0_NAN;
    const double size = fmin(fmax(fabs(value), ldexp(1, -E8M0_BIAS)), ldexp(1, E8M0_BIAS + 1));
    const int exponent = ilogb(size);
    const unsigned bits = exponent + E8M0_BIAS + (rounds_up && size > ldexp(1, exponent));
    return bits - (saturates && bits == E8M0_NAN);
}

unsigned cuemu_rt_float_to_e8m0(float value, int rounds_up, int saturates)
{
    return cuemu_rt_double_to_e8m0(value, rounds_up, saturates);
}
