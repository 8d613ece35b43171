/* maths_generic.h - CUDA's maths overloads, for C. Included by maths.h.
 *
 * As in C++, a function works in float if all its real arguments are floats, and else in double.
 * <tgmath.h> would not do: it takes the name I, and makes a float of a float and an int.
 */
#ifndef CUEMU_DEVICE_MATHS_GENERIC_H
#define CUEMU_DEVICE_MATHS_GENERIC_H

/* Device code has these whichever dialect of C was asked for. */
#ifndef __USE_GNU
double exp10(double x);
float exp10f(float x);
void sincos(double x, double *sine, double *cosine);
void sincosf(float x, float *sine, float *cosine);
#endif
#ifndef __USE_MISC
double j0(double x), j1(double x), jn(int n, double x);
double y0(double x), y1(double x), yn(int n, double x);
float j0f(float x), j1f(float x), jnf(int n, float x);
float y0f(float x), y1f(float x), ynf(int n, float x);
#endif

/* clang-format off */
#define CUEMU_REAL(x) _Generic((x), float: 0.0f, default: 0.0)
#define CUEMU_FOR(x, name) _Generic((x), float: name##f, default: name)
#define CUEMU_FOR2(x, y, name) _Generic(CUEMU_REAL(x) + CUEMU_REAL(y), float: name##f, default: name)

#define abs(x)                                                                                     \
    _Generic(+(x), float: fabsf, double: fabs, long: labs, long long: llabs, default: abs)(x)
/* clang-format on */

#define acos(x) CUEMU_FOR(x, acos)(x)
#define acosh(x) CUEMU_FOR(x, acosh)(x)
#define asin(x) CUEMU_FOR(x, asin)(x)
#define asinh(x) CUEMU_FOR(x, asinh)(x)
#define atan(x) CUEMU_FOR(x, atan)(x)
#define atanh(x) CUEMU_FOR(x, atanh)(x)
#define cbrt(x) CUEMU_FOR(x, cbrt)(x)
#define ceil(x) CUEMU_FOR(x, ceil)(x)
#define cos(x) CUEMU_FOR(x, cos)(x)
#define cosh(x) CUEMU_FOR(x, cosh)(x)
#define erf(x) CUEMU_FOR(x, erf)(x)
#define erfc(x) CUEMU_FOR(x, erfc)(x)
#define exp(x) CUEMU_FOR(x, exp)(x)
#define exp10(x) CUEMU_FOR(x, exp10)(x)
#define exp2(x) CUEMU_FOR(x, exp2)(x)
#define expm1(x) CUEMU_FOR(x, expm1)(x)
#define fabs(x) CUEMU_FOR(x, fabs)(x)
#define floor(x) CUEMU_FOR(x, floor)(x)
#define ilogb(x) CUEMU_FOR(x, ilogb)(x)
#define j0(x) CUEMU_FOR(x, j0)(x)
#define j1(x) CUEMU_FOR(x, j1)(x)
#define lgamma(x) CUEMU_FOR(x, lgamma)(x)
#define llrint(x) CUEMU_FOR(x, llrint)(x)
#define llround(x) CUEMU_FOR(x, llround)(x)
#define log(x) CUEMU_FOR(x, log)(x)
#define log10(x) CUEMU_FOR(x, log10)(x)
#define log1p(x) CUEMU_FOR(x, log1p)(x)
#define log2(x) CUEMU_FOR(x, log2)(x)
#define logb(x) CUEMU_FOR(x, logb)(x)
#define lrint(x) CUEMU_FOR(x, lrint)(x)
#define lround(x) CUEMU_FOR(x, lround)(x)
#define nearbyint(x) CUEMU_FOR(x, nearbyint)(x)
#define rint(x) CUEMU_FOR(x, rint)(x)
#define round(x) CUEMU_FOR(x, round)(x)
#define sin(x) CUEMU_FOR(x, sin)(x)
#define sinh(x) CUEMU_FOR(x, sinh)(x)
#define sqrt(x) CUEMU_FOR(x, sqrt)(x)
#define tan(x) CUEMU_FOR(x, tan)(x)
#define tanh(x) CUEMU_FOR(x, tanh)(x)
#define tgamma(x) CUEMU_FOR(x, tgamma)(x)
#define trunc(x) CUEMU_FOR(x, trunc)(x)
#define y0(x) CUEMU_FOR(x, y0)(x)
#define y1(x) CUEMU_FOR(x, y1)(x)

#define atan2(x, y) CUEMU_FOR2(x, y, atan2)(x, y)
#define copysign(x, y) CUEMU_FOR2(x, y, copysign)(x, y)
#define fdim(x, y) CUEMU_FOR2(x, y, fdim)(x, y)
#define fmax(x, y) CUEMU_FOR2(x, y, fmax)(x, y)
#define fmin(x, y) CUEMU_FOR2(x, y, fmin)(x, y)
#define fmod(x, y) CUEMU_FOR2(x, y, fmod)(x, y)
#define hypot(x, y) CUEMU_FOR2(x, y, hypot)(x, y)
#define nextafter(x, y) CUEMU_FOR2(x, y, nextafter)(x, y)
#define pow(x, y) CUEMU_FOR2(x, y, pow)(x, y)
#define remainder(x, y) CUEMU_FOR2(x, y, remainder)(x, y)
#define remquo(x, y, quotient) CUEMU_FOR2(x, y, remquo)(x, y, quotient)
#define fma(x, y, z) CUEMU_FOR2(CUEMU_REAL(x) + CUEMU_REAL(y), z, fma)(x, y, z)

#define frexp(x, ...) CUEMU_FOR(x, frexp)(x, __VA_ARGS__)
#define ldexp(x, ...) CUEMU_FOR(x, ldexp)(x, __VA_ARGS__)
#define modf(x, ...) CUEMU_FOR(x, modf)(x, __VA_ARGS__)
#define scalbln(x, ...) CUEMU_FOR(x, scalbln)(x, __VA_ARGS__)
#define scalbn(x, ...) CUEMU_FOR(x, scalbn)(x, __VA_ARGS__)
#define sincos(x, ...) CUEMU_FOR(x, sincos)(x, __VA_ARGS__)
#define sincospi(x, ...) CUEMU_FOR(x, sincospi)(x, __VA_ARGS__)
#define jn(n, x) CUEMU_FOR(x, jn)(n, x)
#define yn(n, x) CUEMU_FOR(x, yn)(n, x)

/* Newer C libraries declare some of CUDA's additions, so these names cannot be functions. */
#define rsqrt(x) CUEMU_FOR(x, cuemu_rsqrt)(x)
#define rsqrtf cuemu_rsqrtf
#define rcbrt(x) CUEMU_FOR(x, cuemu_rcbrt)(x)
#define rcbrtf cuemu_rcbrtf
#define sinpi(x) CUEMU_FOR(x, cuemu_sinpi)(x)
#define sinpif cuemu_sinpif
#define cospi(x) CUEMU_FOR(x, cuemu_cospi)(x)
#define cospif cuemu_cospif
#define erfinv(x) CUEMU_FOR(x, cuemu_erfinv)(x)
#define erfinvf cuemu_erfinvf
#define erfcinv(x) CUEMU_FOR(x, cuemu_erfcinv)(x)
#define erfcinvf cuemu_erfcinvf
#define erfcx(x) CUEMU_FOR(x, cuemu_erfcx)(x)
#define erfcxf cuemu_erfcxf
#define normcdf(x) CUEMU_FOR(x, cuemu_normcdf)(x)
#define normcdff cuemu_normcdff
#define normcdfinv(x) CUEMU_FOR(x, cuemu_normcdfinv)(x)
#define normcdfinvf cuemu_normcdfinvf
#define cyl_bessel_i0(x) CUEMU_FOR(x, cuemu_cyl_bessel_i0)(x)
#define cyl_bessel_i0f cuemu_cyl_bessel_i0f
#define cyl_bessel_i1(x) CUEMU_FOR(x, cuemu_cyl_bessel_i1)(x)
#define cyl_bessel_i1f cuemu_cyl_bessel_i1f

#endif
