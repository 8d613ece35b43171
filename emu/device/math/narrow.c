/* Half and bfloat16: conversions and arithmetic, each rounded exactly once. */
#include "device/math/result.h"
#include "device/math/to_odd.h"

/* A bfloat16 is only shifted, so its NaNs keep their bits. */
float cuemu_rt_narrow_to_float(int format, unsigned bits)
{
    if (format == CUEMU_NARROW_BFLOAT16)
        return float_format_single(bits << 16);
    if (format == CUEMU_NARROW_HALF)
        return float_format_widen(FLOAT_HALF, bits, GPU_FLOAT_NAN);
    return float_format_widen(format, bits, GPU_FLOAT_NAN);
}

static unsigned narrow(int format, double value, int rounding)
{
    return isnan(value) ? GPU_NARROW_NAN : float_format_narrow(format, value, rounding);
}

/* Only from a double does a NaN keep its sign and the top of its payload. */
unsigned cuemu_rt_double_to_narrow(int format, double value, int rounding)
{
    return float_format_narrow(format, value, rounding);
}

unsigned cuemu_rt_float_to_narrow(int format, float value, int rounding)
{
    return narrow(format, value, rounding);
}

unsigned cuemu_rt_integer_to_narrow(int format, uint64_t value, int is_signed, int rounding)
{
    uint64_t low = value & UINT32_MAX, high = value - low;
    double high_part = is_signed ? (double)(int64_t)high : (double)high;
    return narrow(format, math_sum_to_odd(high_part, (double)low), rounding);
}

unsigned cuemu_rt_narrow_operation(const struct cuemu_site *site, int format, int operation,
                                   unsigned a, unsigned b, unsigned c)
{
    double x = cuemu_rt_narrow_to_float(format, a), y = cuemu_rt_narrow_to_float(format, b);
    double z = cuemu_rt_narrow_to_float(format, c);
    unsigned result = narrow(format, math_result_to_odd(operation, x, y, z), CUEMU_ROUND_rn);
    math_double_result(site, isfinite(x + y + z), cuemu_rt_narrow_to_float(format, result));
    return result;
}
