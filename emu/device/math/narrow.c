/* Half and bfloat16: conversions and arithmetic, each rounded exactly once. */
#include <string.h>

#include "device/math/number.h"
#include "device/math/result.h"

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

/* a + b, with its last bit set if it is inexact. Rounding that again to far fewer bits gives what
 * rounding the exact sum would. */
static double sum_to_odd(double a, double b)
{
    double sum = a + b, b_part = sum - a;
    double error = (a - (sum - b_part)) + (b - b_part);
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    if (!isfinite(sum) || error == 0 || (bits & 1))
        return sum;
    return nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

unsigned cuemu_rt_integer_to_narrow(int format, uint64_t value, int is_signed, int rounding)
{
    uint64_t low = value & UINT32_MAX, high = value - low;
    double high_part = is_signed ? (double)(int64_t)high : (double)high;
    return narrow(format, sum_to_odd(high_part, (double)low), rounding);
}

/* Products are exact in a double. Quotients and roots are not, but never come near a tie. */
double number_narrow_result(int operation, double a, double b, double c)
{
    switch (operation) {
    case CUEMU_OPERATION_ADD:
        return sum_to_odd(a, b);
    case CUEMU_OPERATION_SUB:
        return sum_to_odd(a, -b);
    case CUEMU_OPERATION_MUL:
        return a * b;
    case CUEMU_OPERATION_DIV:
        return a / b;
    case CUEMU_OPERATION_FMA:
        return sum_to_odd(a * b, c);
    default:
        return sqrt(a);
    }
}

unsigned cuemu_rt_narrow_operation(const struct cuemu_site *site, int format, int operation,
                                   unsigned a, unsigned b, unsigned c)
{
    double x = cuemu_rt_narrow_to_float(format, a), y = cuemu_rt_narrow_to_float(format, b);
    double z = cuemu_rt_narrow_to_float(format, c);
    unsigned result = narrow(format, number_narrow_result(operation, x, y, z), CUEMU_ROUND_rn);
    math_double_result(site, isfinite(x + y + z), cuemu_rt_narrow_to_float(format, result));
    return result;
}
