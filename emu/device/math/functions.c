/* CUDA's additions to <math.h>, and the fast functions.
 *
 * The additions are worked out in long double, so they are within an ulp of the true value. The
 * fast functions follow the GPU's formulas, which is where their odd cases and most of their error
 * come from, but use exact 2^x, log2 and sine where it uses tables.
 */
#include <float.h>

#include "device/math/result.h"

static long double precise_rsqrt(long double x)
{
    return 1 / sqrtl(x);
}

static long double precise_rcbrt(long double x)
{
    return 1 / cbrtl(x);
}

/* The reductions are exact, so whole and half turns give exact zeros and ones. */
static long double precise_sinpi(long double x)
{
    long double turn = remainderl(x, 2);
    if (fabsl(turn) > 0.5L)
        turn = copysignl(1, turn) - turn;
    return turn == 0 ? copysignl(0, x) : sinl(M_PIl * turn);
}

static long double precise_cospi(long double x)
{
    return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2))));
}

/* exp(x * x), without the error of rounding the square. */
static long double exp_of_square(long double x)
{
    long double square = x * x, power = expl(square);
    return isfinite(power) ? power * (1 + fmal(x, x, -square)) : power;
}

static long double precise_erfcx(long double x)
{
    if (!(x > 50))
        return exp_of_square(x) * erfcl(x);
    long double term = 1, sum = 1;
    for (int k = 1; k < 10; k++) {
        term *= -(2 * k - 1) / (2 * x * x);
        sum += term;
    }
    return sum * M_2_SQRTPIl / (2 * x);
}

enum { NEWTON_STEPS = 7 }; /* enough, from either starting guess, to reach full precision */

/* For |y| <= 1/2. */
static long double central_erfinv(long double y)
{
    long double x = y / M_2_SQRTPIl;
    for (int step = 0; step < NEWTON_STEPS && y != 0; step++)
        x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
    return x;
}

/* For y <= 1/2. It solves log erfc(x) = log y, which stays gentle far into the tail. */
static long double tail_erfcinv(long double y)
{
    if (y == 0)
        return INFINITY;
    long double x = sqrtl(-logl(y));
    for (int step = 0; step < NEWTON_STEPS; step++) {
        long double tail = erfcl(x);
        x += logl(tail / y) * tail * expl(x * x) / M_2_SQRTPIl;
    }
    return x;
}

static long double precise_erfinv(long double y)
{
    return fabsl(y) <= 0.5L ? central_erfinv(y) : copysignl(tail_erfcinv(1 - fabsl(y)), y);
}

static long double precise_erfcinv(long double y)
{
    return y <= 0.5L ? tail_erfcinv(y) : precise_erfinv(1 - y);
}

static long double precise_normcdf(long double x)
{
    return erfcl(-x * M_SQRT1_2l) / 2;
}

static long double precise_normcdfinv(long double p)
{
    return 0 - M_SQRT2l * precise_erfcinv(2 * p);
}

/* The power series of I0 or I1. Its terms have one sign, so nothing cancels. */
static long double bessel_series(long double x, int order)
{
    const long double overflows_from = 750;
    if (fabsl(x) > overflows_from)
        return order ? copysignl(INFINITY, x) : INFINITY;
    long double term = order ? x / 2 : 1, sum = term;
    for (int k = 1; fabsl(term) > fabsl(sum) * LDBL_EPSILON; k++) {
        term *= x * x / (4.0L * k * (k + order));
        sum += term;
    }
    return isnan(x) ? x : sum;
}

static long double precise_cyl_bessel_i0(long double x)
{
    return bessel_series(x, 0);
}

static long double precise_cyl_bessel_i1(long double x)
{
    return bessel_series(x, 1);
}

#define DEFINE_EXTRA(name)                                                                         \
    float cuemu_rt_##name##f(const struct cuemu_site *site, float x)                               \
    {                                                                                              \
        return math_float_result(site, isfinite(x), (float)precise_##name(x));                     \
    }                                                                                              \
    double cuemu_rt_##name(const struct cuemu_site *site, double x)                                \
    {                                                                                              \
        return math_double_result(site, isfinite(x), (double)precise_##name(x));                   \
    }

CUEMU_EXTRA_FUNCTIONS(DEFINE_EXTRA)

#define DEFINE_REDIRECTED(real, f)                                                                 \
    /* The one that is no NaN, or else the second, made quiet. */                                  \
    static real number_of_##real(real a, real b)                                                   \
    {                                                                                              \
        return !isnan(a) ? a : !isnan(b) ? b : math_##real##_result(NULL, false, b + b);           \
    }                                                                                              \
    real cuemu_rt_fmin##f(real a, real b)                                                          \
    {                                                                                              \
        bool first = a < b || (a == b && signbit(a));                                              \
        return isunordered(a, b) ? number_of_##real(a, b) : first ? a : b;                         \
    }                                                                                              \
    real cuemu_rt_fmax##f(real a, real b)                                                          \
    {                                                                                              \
        bool first = a > b || (a == b && !signbit(a));                                             \
        return isunordered(a, b) ? number_of_##real(a, b) : first ? a : b;                         \
    }                                                                                              \
    long long cuemu_rt_llrint##f(real x)                                                           \
    {                                                                                              \
        return (long long)cuemu_rt_double_to_integer(x, CUEMU_ROUND_rn, 64, true);                 \
    }                                                                                              \
    long long cuemu_rt_llround##f(real x)                                                          \
    {                                                                                              \
        return cuemu_rt_llrint(round(x));                                                          \
    }

DEFINE_REDIRECTED(float, f)
DEFINE_REDIRECTED(double, )

/* As with hypot, an infinity outweighs a NaN. */
static long double length(int reciprocal, long double a, long double b, long double c,
                          long double d)
{
    bool infinite = isinf(a) || isinf(b) || isinf(c) || isinf(d);
    long double root = infinite ? INFINITY : sqrtl(a * a + b * b + c * c + d * d);
    return reciprocal ? 1 / root : root;
}

float cuemu_rt_lengthf(const struct cuemu_site *site, int reciprocal, float a, float b, float c,
                       float d)
{
    bool finite = isfinite(a) && isfinite(b) && isfinite(c) && isfinite(d);
    return math_float_result(site, finite, (float)length(reciprocal, a, b, c, d));
}

double cuemu_rt_length(const struct cuemu_site *site, int reciprocal, double a, double b, double c,
                       double d)
{
    bool finite = isfinite(a) && isfinite(b) && isfinite(c) && isfinite(d);
    return math_double_result(site, finite, (double)length(reciprocal, a, b, c, d));
}

/* The GPU multiplies by the reciprocal, which it flushes to zero if it is subnormal. */
static float fast_divide(float x, float y)
{
    return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y;
}

static float fast(int function, float x, float y)
{
    switch (function) {
    case CUEMU_FAST_EXP:
        return exp2f(x * (float)M_LOG2E);
    case CUEMU_FAST_EXP2:
        return exp2f(x);
    case CUEMU_FAST_EXP10:
        return exp2f(x * (float)(M_LN10 / M_LN2));
    case CUEMU_FAST_LOG:
        return log2f(x) * (float)M_LN2;
    case CUEMU_FAST_LOG2:
        return log2f(x);
    case CUEMU_FAST_LOG10:
        return log2f(x) * (float)(M_LN2 / M_LN10);
    case CUEMU_FAST_SIN:
        return sinf(x);
    case CUEMU_FAST_COS:
        return cosf(x);
    case CUEMU_FAST_TAN:
        return sinf(x) / cosf(x);
    case CUEMU_FAST_TANH:
        return tanhf(x);
    case CUEMU_FAST_POW:
        return exp2f(y * log2f(x));
    default:
        return fast_divide(x, y);
    }
}

float cuemu_rt_fast(const struct cuemu_site *site, int function, float x, float y)
{
    return math_float_result(site, isfinite(x) && isfinite(y), fast(function, x, y));
}
