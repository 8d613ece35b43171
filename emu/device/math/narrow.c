/* Half and bfloat16: conversions and arithmetic, each rounded exactly once. */
#include <string.h>

#include "device/math/result.h"

enum { SIGN_BIT = 0x8000, DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

struct format {
    int fraction_bits;
    int least_exponent; /* of a normal number */
    unsigned infinity;
};

static const struct format formats[] = {
    [CUEMU_NARROW_HALF] = {10, -14, 0x7c00},
    [CUEMU_NARROW_BFLOAT16] = {7, -126, 0x7f80},
};

static float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float cuemu_rt_narrow_to_float(int format, unsigned bits)
{
    if (format == CUEMU_NARROW_BFLOAT16)
        return float_from_bits(bits << 16);
    unsigned magnitude = bits & ~SIGN_BIT, infinity = formats[format].infinity;
    if (magnitude > infinity)
        return GPU_FLOAT_NAN;
    /* With the fractions lined up, only the exponents' biases differ: by 127 - 15. */
    float value = magnitude == infinity ? INFINITY : float_from_bits(magnitude << 13) * 0x1p112f;
    return bits & SIGN_BIT ? -value : value;
}

static bool rounds_away(int rounding, bool negative)
{
    return rounding == (negative ? CUEMU_ROUND_rd : CUEMU_ROUND_ru);
}

/* The bits of a finite, nonzero magnitude. They exceed infinity's if it is too large. */
static uint64_t round_magnitude(const struct format *format, double value, int rounding)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> DOUBLE_FRACTION_BITS & 0x7ff) - DOUBLE_BIAS;
    uint64_t one = UINT64_C(1) << DOUBLE_FRACTION_BITS;
    uint64_t significand = (bits & (one - 1)) | one;

    int above_least = exponent - format->least_exponent;
    int dropped =
        DOUBLE_FRACTION_BITS - format->fraction_bits - (above_least < 0 ? above_least : 0);
    if (dropped > 63)
        dropped = 63;
    uint64_t kept = significand >> dropped, rest = significand - (kept << dropped);
    uint64_t tie = UINT64_C(1) << (dropped - 1);
    if (rounding == CUEMU_ROUND_rn)
        kept += rest > tie || (rest == tie && (kept & 1));
    else
        kept += rest && rounds_away(rounding, value < 0);
    /* The leading one, and any carry out of the fraction, add to the exponent. */
    return kept + (above_least > 0 ? (uint64_t)above_least << format->fraction_bits : 0);
}

static unsigned narrow(int format, double value, int rounding)
{
    unsigned sign = signbit(value) ? SIGN_BIT : 0, infinity = formats[format].infinity;
    if (isnan(value))
        return GPU_NARROW_NAN;
    if (value == 0 || isinf(value))
        return sign | (value == 0 ? 0 : infinity);
    uint64_t magnitude = round_magnitude(&formats[format], value, rounding);
    if (magnitude < infinity)
        return sign | (unsigned)magnitude;
    bool overflows = rounding == CUEMU_ROUND_rn || rounds_away(rounding, sign);
    return sign | (overflows ? infinity : infinity - 1);
}

/* Only from a double does a NaN keep its sign and the top of its payload. */
unsigned cuemu_rt_double_to_narrow(int format, double value, int rounding)
{
    if (!isnan(value))
        return narrow(format, value, rounding);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int width = formats[format].fraction_bits;
    unsigned payload = (unsigned)(bits >> (DOUBLE_FRACTION_BITS - width)) & ((1u << width) - 1);
    return (signbit(value) ? SIGN_BIT : 0) | formats[format].infinity | 1u << (width - 1) | payload;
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
static double apply(int operation, double a, double b, double c)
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
    unsigned result = narrow(format, apply(operation, x, y, z), CUEMU_ROUND_rn);
    math_double_result(site, isfinite(x + y + z), cuemu_rt_narrow_to_float(format, result));
    return result;
}
