/* Arithmetic and conversions in a chosen rounding. */
#include <fenv.h>
#ifdef __SSE2_MATH__
#include <xmmintrin.h>
#endif

#include "base/float_format.h"
#include "device/math/result.h"
#include "device/math/to_odd.h"

/* The compiler moves arithmetic across fesetround, so operands and results between these two are
 * volatile. A thread starts in round-to-nearest, which needs no switch. */
static int begin_rounding(int rounding)
{
    static const int modes[] = {
        [CUEMU_ROUND_rn] = FE_TONEAREST,
        [CUEMU_ROUND_rz] = FE_TOWARDZERO,
        [CUEMU_ROUND_ru] = FE_UPWARD,
        [CUEMU_ROUND_rd] = FE_DOWNWARD,
    };
    if (rounding == CUEMU_ROUND_rn)
        return -1;
    int before = fegetround();
    fesetround(modes[rounding]);
    return before;
}

static void end_rounding(int before)
{
    if (before >= 0)
        fesetround(before);
}

/* On x86 fesetround sets the x87 unit too, which is slow. Only a long double needs that, and the C
 * library's fma where the processor has none. */
#ifdef __SSE2_MATH__
static int begin_operation(int operation, int rounding)
{
    static const unsigned modes[] = {
        [CUEMU_ROUND_rz] = _MM_ROUND_TOWARD_ZERO,
        [CUEMU_ROUND_ru] = _MM_ROUND_UP,
        [CUEMU_ROUND_rd] = _MM_ROUND_DOWN,
    };
    if (operation == CUEMU_OPERATION_FMA || rounding == CUEMU_ROUND_rn)
        return begin_rounding(rounding);
    const unsigned before = _mm_getcsr();
    _mm_setcsr((before & ~_MM_ROUND_MASK) | modes[rounding]);
    return (int)before;
}

static void end_operation(int operation, int before)
{
    if (operation == CUEMU_OPERATION_FMA || before < 0)
        end_rounding(before);
    else
        _mm_setcsr((unsigned)before | _MM_EXCEPT_INEXACT);
}
#else
#define begin_operation(operation, rounding) begin_rounding(rounding)
#define end_operation(operation, before) end_rounding(before)
#endif

static double apply(int operation, double a, double b, double c)
{
    switch (operation) {
    case CUEMU_OPERATION_ADD:
        return a + b;
    case CUEMU_OPERATION_SUB:
        return a - b;
    case CUEMU_OPERATION_FMA:
        return fma(a, b, c);
    default: /* the rest are the host's own operations there too */
        return math_result_to_odd(operation, a, b, c);
    }
}

double cuemu_rt_double_operation(const struct cuemu_site *site, int operation, int rounding,
                                 double a, double b, double c)
{
    volatile double x = a, y = b, z = c;
    int before = begin_operation(operation, rounding);
    volatile double result = apply(operation, x, y, z);
    end_operation(operation, before);
    return math_double_result(site, isfinite(a) && isfinite(b) && isfinite(c), result);
}

/* The nearest float, or its neighbour if it lies on the wrong side. */
float cuemu_rt_double_to_float(double value, int rounding)
{
    const float nearest = (float)value;
    if (rounding == CUEMU_ROUND_rn || nearest == value || isnan(value))
        return nearest;
    const bool is_beyond = fabsf(nearest) > fabs(value);
    const bool rounds_away = rounding == (value < 0 ? CUEMU_ROUND_rd : CUEMU_ROUND_ru);
    return float_format_single(float_format_single_bits(nearest) + rounds_away - is_beyond);
}

/* Switching the host's rounding would take far longer. */
float cuemu_rt_float_operation(const struct cuemu_site *site, int operation, int rounding, float a,
                               float b, float c)
{
    double near = math_result_to_odd(operation, a, b, c);
    /* Only the sign of an exact zero shows that a sum was rounded down. */
    if (near == 0 && rounding == CUEMU_ROUND_rd)
        near = cuemu_rt_double_operation(NULL, operation, rounding, a, b, c);
    return math_float_result(site, isfinite(a) && isfinite(b) && isfinite(c),
                             cuemu_rt_double_to_float(near, rounding));
}

#define DEFINE_FROM_INTEGER(real)                                                                  \
    real cuemu_rt_integer_to_##real(uint64_t value, int is_signed, int rounding)                   \
    {                                                                                              \
        volatile long double exact = is_signed ? (long double)(int64_t)value : (long double)value; \
        int before = begin_rounding(rounding);                                                     \
        volatile real result = (real)exact;                                                        \
        end_rounding(before);                                                                      \
        return result;                                                                             \
    }

DEFINE_FROM_INTEGER(float)
DEFINE_FROM_INTEGER(double)

double math_round_to_whole(double value, int rounding)
{
    switch (rounding) {
    case CUEMU_ROUND_rz:
        return trunc(value);
    case CUEMU_ROUND_ru:
        return ceil(value);
    case CUEMU_ROUND_rd:
        return floor(value);
    default:
        return roundeven(value);
    }
}

/* A NaN gives the top bit alone, whether or not the integer is signed. */
uint64_t cuemu_rt_double_to_integer(double value, int rounding, int bits, int is_signed)
{
    uint64_t top_bit = UINT64_C(1) << (bits - 1);
    if (isnan(value))
        return top_bit;
    double whole = math_round_to_whole(value, rounding);
    if (!is_signed)
        return whole <= 0 ? 0 : whole >= 2.0 * (double)top_bit ? UINT64_MAX : (uint64_t)whole;
    if (fabs(whole) >= (double)top_bit)
        return whole < 0 ? top_bit : top_bit - 1;
    return (uint64_t)(int64_t)whole;
}

uint64_t cuemu_rt_float_to_integer(float value, int rounding, int bits, int is_signed)
{
    if (isnan(value) && bits < 64)
        return 0;
    return cuemu_rt_double_to_integer(value, rounding, bits, is_signed);
}
