/* The floating-point instructions of PTX that no intrinsic stands for. */
#include <float.h>

#include "device/math/number.h"
#include "device/math/result.h"
#include "device/math/to_odd.h"

/* The NaN that a tensor copy fills in beyond a tensor's edge, in both 16-bit formats. */
enum { OUT_OF_BOUNDS_NAN = 0x7ff7 };

float cuemu_rt_extreme(int modifiers, float a, float b)
{
    if (modifiers & CUEMU_WITH_XORSIGN) {
        const float size = cuemu_rt_extreme(modifiers & ~CUEMU_WITH_XORSIGN, fabsf(a), fabsf(b));
        return isnan(size) || !signbit(a) == !signbit(b) ? size : -size;
    }
    if ((modifiers & CUEMU_WITH_NAN) && isunordered(a, b))
        return GPU_FLOAT_NAN;
    return modifiers & CUEMU_WITH_MAXIMUM ? cuemu_rt_fmaxf(a, b) : cuemu_rt_fminf(a, b);
}

static double upper_word(double value)
{
    const uint64_t bits = float_format_double_bits(value);
    return float_format_double(number_flush(FLOAT_DOUBLE, bits >> 32 << 32));
}

double cuemu_rt_rough_reciprocal(const struct cuemu_site *site, int of_root, double x)
{
    const double operand = upper_word(x), result = 1 / (of_root ? sqrt(operand) : operand);
    math_double_result(site, isfinite(x), result);
    return upper_word(isnan(result) ? float_format_double(INT64_MAX) : result);
}

float cuemu_rt_flush_least_normal(int operation, int rounding, double a, double b, double c)
{
    /* Cutting towards zero cannot carry a value across the tie. */
    const int first = rounding == CUEMU_ROUND_rn ? CUEMU_ROUND_rz : rounding;
    const double near = cuemu_rt_double_operation(NULL, operation, first, a, b, c);
    const float doubled = cuemu_rt_double_to_float(2 * near, rounding);
    return copysignf(fabsf(doubled) < 2 * FLT_MIN ? 0 : FLT_MIN, doubled);
}

static double narrow_result(int operation, int modifiers, float a, float b, float c)
{
    switch (operation) {
    case CUEMU_NARROW_NEG:
        return -a;
    case CUEMU_NARROW_ABS:
        return fabsf(a);
    case CUEMU_NARROW_EXTREME:
        return cuemu_rt_extreme(modifiers, a, b);
    case CUEMU_NARROW_TANH:
        return tanhf(a);
    case CUEMU_NARROW_EXP2:
        return exp2f(a);
    default:
        return math_result_to_odd(operation, a, b, c);
    }
}

static float narrow_operand(enum float_format format, int modifiers, unsigned bits)
{
    return float_format_widen(format,
                              modifiers & CUEMU_WITH_FTZ ? number_flush(format, bits) : bits,
                              copysignf(NAN, bits & 0x8000 ? -1 : 1));
}

/* Whether it is below the least normal number when it is rounded to a normal number's bits. */
static bool is_tiny(enum float_format format, double value)
{
    const unsigned doubled = float_format_narrow(format, 2 * fabs(value), CUEMU_ROUND_rn);
    return doubled < 2U << float_formats[format].fraction_bits;
}

/* A GPU cuts its approximations short, unless they overflow. */
static unsigned round_narrow(enum float_format format, int operation, double value)
{
    if (isnan(value))
        return GPU_NARROW_NAN;
    const unsigned nearest = float_format_narrow(format, value, CUEMU_ROUND_rn);
    const bool is_cut = (operation == CUEMU_NARROW_TANH || operation == CUEMU_NARROW_EXP2) &&
                        nearest != float_formats[format].infinity;
    return is_cut ? float_format_narrow(format, value, CUEMU_ROUND_rz) : nearest;
}

static unsigned narrow_lane(const struct cuemu_site *site, enum float_format format, int operation,
                            int modifiers, unsigned a, unsigned b, unsigned c)
{
    if ((modifiers & CUEMU_WITH_OOB) &&
        ((a & 0x7fff) == OUT_OF_BOUNDS_NAN || (b & 0x7fff) == OUT_OF_BOUNDS_NAN))
        return 0;
    const float x = narrow_operand(format, modifiers, a), y = narrow_operand(format, modifiers, b);
    const float z = narrow_operand(format, modifiers, c);
    double value = narrow_result(operation, modifiers, x, y, z);
    if ((modifiers & CUEMU_WITH_FTZ) && is_tiny(format, value))
        value = copysign(0, value);
    const unsigned bits = round_narrow(format, operation, value);
    if ((bits & 0x7fff) >= float_formats[format].infinity)
        math_double_result(site, isfinite(x) && isfinite(y) && isfinite(z),
                           float_format_value(format, bits));
    return modifiers ? number_limit(format, modifiers, bits) : bits;
}

/* Flattened, so that each format's row folds into a copy of its own. */
__attribute__((flatten)) unsigned cuemu_rt_narrow_instruction(const struct cuemu_site *site,
                                                              int type, int operation,
                                                              int modifiers, unsigned a, unsigned b,
                                                              unsigned c)
{
    unsigned result = 0;
    for (int shift = 0; shift < 16 * number_types[type].lanes; shift += 16) {
        const unsigned x = a >> shift, y = b >> shift, z = c >> shift;
        result |= (number_types[type].format == FLOAT_HALF
                       ? narrow_lane(site, FLOAT_HALF, operation, modifiers, x, y, z)
                       : narrow_lane(site, FLOAT_BFLOAT16, operation, modifiers, x, y, z))
                  << shift;
    }
    return result;
}
