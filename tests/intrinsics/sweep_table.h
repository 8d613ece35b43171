/* sweep_table.h - every intrinsic, conversion and maths function, with how closely the emulator
 * must match a GPU. sweep.cu includes this twice, and explains ROW and the operands.
 *
 * A bound is one above the largest error measured, which leaves room for another C library.
 */

/* clang-format off */
#define EXACT(function, arguments) ROW(#function #arguments, BITS, 0, function arguments)
#define ANY_NAN(function, arguments) ROW(#function #arguments, VALUES, 0, function arguments)
#define NEAR(bound, function, arguments) ROW(#function #arguments, ULPS, bound, function arguments)
#define NEAR_ZERO(bound, function, arguments)                                                      \
    ROW(#function #arguments, ULPS_OF_ONE, bound, function arguments)

#define ROUNDED(KIND, stem, arguments)                                                             \
    KIND(stem##_rn, arguments)                                                                     \
    KIND(stem##_rz, arguments) KIND(stem##_ru, arguments) KIND(stem##_rd, arguments)
#define SIMD(stem, arguments) EXACT(stem##2, arguments) EXACT(stem##4, arguments)
#define SIMD_SIGNS(stem) SIMD(stem##s, (u, v)) SIMD(stem##u, (u, v))
#define BOTH(KIND, name) KIND(name##f, (x)) KIND(name, (p))
#define BOTH2(KIND, name) KIND(name##f, (x, y)) KIND(name, (p, q))
#define MATHS(name, float_bound, double_bound)                                                     \
    NEAR(float_bound, name##f, (x)) NEAR(double_bound, name, (p))
#define MATHS2(name, float_bound, double_bound)                                                    \
    NEAR(float_bound, name##f, (x, y)) NEAR(double_bound, name, (p, q))
#define WAVY(name, float_bound, double_bound)                                                      \
    NEAR_ZERO(float_bound, name##f, (x)) NEAR_ZERO(double_bound, name, (p))

#define DPX(m)                                                                                     \
    EXACT(__vi##m##_s32_relu, (i, j)) EXACT(__vi##m##_s16x2_relu, (u, v))                          \
    EXACT(__vib##m##_s32, (i, j, &high)) EXACT((int), (high))                                      \
    EXACT(__vib##m##_u32, (u, v, &high)) EXACT((int), (high))                                      \
    EXACT(__vib##m##_s16x2, (u, v, &high, &low)) EXACT((int), (2 * high + low))                    \
    EXACT(__vib##m##_u16x2, (u, v, &high, &low)) EXACT((int), (2 * high + low))                    \
    DPX3(__vi##m##3) DPX3(__viadd##m)
#define DPX3(stem)                                                                                 \
    EXACT(stem##_s32, (i, j, k)) EXACT(stem##_u32, (u, v, w)) EXACT(stem##_s32_relu, (i, j, k))    \
    EXACT(stem##_s16x2, (u, v, w)) EXACT(stem##_u16x2, (u, v, w))                                  \
    EXACT(stem##_s16x2_relu, (u, v, w))

#define NARROW_BINARY(stem, a, b)                                                                  \
    EXACT(stem, (a.x, b.x)) EXACT(stem##2, (a, b)) EXACT(stem##2_rn, (a, b))                       \
    EXACT(stem##2_sat, (a, b))
#define NARROW_ORDER(name, a, b) EXACT(__h##name##2, (a, b)) EXACT(__h##name##u2_mask, (a, b))
#define NARROW_INTEGER(name, integer, a, n)                                                        \
    ROUNDED(EXACT, __##name##2##integer, (a.x)) ROUNDED(EXACT, __##integer##2##name, (n))
#define NARROW(name, a, b, c)                                                                      \
    ROUNDED(EXACT, __float2##name, (x)) EXACT(__double2##name, (p))                                \
    EXACT(__##name##2float, (a.x)) EXACT(__floats2##name##2_rn, (x, y)) EXACT(__high2float, (a))   \
    NARROW_INTEGER(name, short, a, (short)i) NARROW_INTEGER(name, ushort, a, (unsigned short)u)    \
    NARROW_INTEGER(name, int, a, i) NARROW_INTEGER(name, uint, a, u)                               \
    NARROW_INTEGER(name, ll, a, s) NARROW_INTEGER(name, ull, a, m)                                 \
    EXACT(__##name##2char_rz, (a.x)) EXACT(__##name##2uchar_rz, (a.x))                             \
    EXACT((int), (a.x)) EXACT((short), (a.x)) EXACT((bool), (a.x))                                 \
    EXACT(__lows2##name##2, (a, b)) EXACT(__highs2##name##2, (a, b))                               \
    EXACT(__low2##name##2, (a)) EXACT(__high2##name##2, (a)) EXACT(__lowhigh2highlow, (a))         \
    NARROW_BINARY(__hadd, a, b) NARROW_BINARY(__hsub, a, b) NARROW_BINARY(__hmul, a, b)            \
    EXACT(__hfma2, (a, b, c)) EXACT(__hfma2_sat, (a, b, c)) EXACT(__hfma2_relu, (a, b, c))         \
    EXACT(__h2div, (a, b)) EXACT(__hcmadd, (a, b, c)) EXACT(__hneg2, (a)) EXACT(__habs2, (a))      \
    EXACT(__hmin2, (a, b)) EXACT(__hmax2, (a, b))                                                  \
    EXACT(__hmin2_nan, (a, b)) EXACT(__hmax2_nan, (a, b))                                          \
    NARROW_ORDER(eq, a, b) NARROW_ORDER(ne, a, b) NARROW_ORDER(lt, a, b)                           \
    NARROW_ORDER(le, a, b) NARROW_ORDER(gt, a, b) NARROW_ORDER(ge, a, b)                           \
    EXACT((bool), (a == b)) EXACT((bool), (a != b)) EXACT((bool), (a <= b))                        \
    EXACT((bool), (a.x != b.x)) EXACT(__hisnan2, (a)) EXACT(__hisinf, (a.x))                       \
    EXACT(h2ceil, (a)) EXACT(h2floor, (a)) EXACT(h2rint, (a)) EXACT(h2trunc, (a))                  \
    NEAR(1, hsqrt, (a.x)) NEAR(1, hrsqrt, (a.x)) NEAR(1, hrcp, (a.x)) NEAR(1, htanh, (a.x))        \
    NEAR(1, hexp, (a.x)) NEAR(1, hexp2, (a.x)) NEAR(1, hexp10, (a.x))                              \
    NEAR(1, hlog, (a.x)) NEAR(1, hlog2, (a.x)) NEAR(1, hlog10, (a.x))                              \
    NEAR(1, hsin, (a.x)) NEAR(1, hcos, (a.x)) NEAR(1, htanh_approx, (a.x))

EXACT(__popc, (u)) EXACT(__popcll, (m)) EXACT(__clz, (i)) EXACT(__clzll, (s))
EXACT(__ffs, (i)) EXACT(__ffsll, (s)) EXACT(__brev, (u)) EXACT(__brevll, (m))
EXACT(__fns, (u, v % 32, k % 12)) EXACT(__byte_perm, (u, v, w))
EXACT(__funnelshift_l, (u, v, w)) EXACT(__funnelshift_lc, (u, v, w % 40))
EXACT(__funnelshift_r, (u, v, w)) EXACT(__funnelshift_rc, (u, v, w % 40))
EXACT(__mul24, (i, j)) EXACT(__umul24, (u, v)) EXACT(__mulhi, (i, j)) EXACT(__umulhi, (u, v))
EXACT(__mul64hi, (s, t)) EXACT(__umul64hi, (m, n))
EXACT(__hadd, (i, j)) EXACT(__rhadd, (i, j)) EXACT(__uhadd, (u, v)) EXACT(__urhadd, (u, v))
EXACT(__sad, (i, j, w)) EXACT(__usad, (u, v, w))
EXACT(__dp4a, (i, j, k)) EXACT(__dp4a, (u, v, w))
EXACT(__dp2a_lo, (i, j, k)) EXACT(__dp2a_lo, (u, v, w))
EXACT(__dp2a_hi, (i, j, k)) EXACT(__dp2a_hi, (u, v, w))
EXACT(__dp4a, (make_char4(i, j, k, 3), make_char4(k, i, -7, j), k))
EXACT(__dp2a_hi, (make_ushort2(u, v), make_uchar4(w, u, 200, v), w))
EXACT(min, (i, j)) EXACT(max, (i, v)) EXACT(min, (s, n)) EXACT(max, (s, t)) EXACT(umin, (u, v))
EXACT(min, (x, y)) EXACT(max, (x, y)) ANY_NAN(min, (p, q)) ANY_NAN(max, (x, q))
EXACT(abs, (i)) EXACT(llabs, (s))

SIMD(__vabs, (u)) SIMD(__vabsss, (u)) SIMD(__vneg, (u)) SIMD(__vnegss, (u))
SIMD(__vadd, (u, v)) SIMD(__vaddss, (u, v)) SIMD(__vaddus, (u, v)) SIMD(__vhaddu, (u, v))
SIMD(__vsub, (u, v)) SIMD(__vsubss, (u, v)) SIMD(__vsubus, (u, v))
SIMD_SIGNS(__vabsdiff) SIMD_SIGNS(__vsad) SIMD_SIGNS(__vavg) SIMD_SIGNS(__vmin) SIMD_SIGNS(__vmax)
SIMD(__vcmpeq, (u, v)) SIMD(__vcmpne, (u, v)) SIMD(__vseteq, (u, v)) SIMD(__vsetne, (u, v))
SIMD_SIGNS(__vcmplt) SIMD_SIGNS(__vcmple) SIMD_SIGNS(__vcmpgt) SIMD_SIGNS(__vcmpge)
SIMD_SIGNS(__vsetlt) SIMD_SIGNS(__vsetle) SIMD_SIGNS(__vsetgt) SIMD_SIGNS(__vsetge)
DPX(min) DPX(max)

EXACT((int), (x)) EXACT((unsigned), (x)) EXACT((long long), (x)) EXACT((unsigned long long), (x))
EXACT((int), (p)) EXACT((unsigned), (p)) EXACT((long long), (p)) EXACT((unsigned long long), (p))
EXACT((short), (x)) EXACT((unsigned short), (x)) EXACT((signed char), (x))
EXACT((unsigned char), (x)) EXACT((short), (p)) EXACT((unsigned char), (p))
EXACT((float), (i)) EXACT((float), (u)) EXACT((float), (s)) EXACT((float), (m))
EXACT((double), (s)) EXACT((double), (m)) ANY_NAN((float), (p)) ANY_NAN((double), (x))
EXACT((float), (x + y)) EXACT((float), (x - y)) EXACT((float), (x * y)) EXACT((float), (x / y))
ANY_NAN((double), (p + q)) ANY_NAN((double), (p * q)) ANY_NAN((double), (p / q))
EXACT((int), (i / j)) EXACT((int), (i % j)) EXACT((unsigned), (u / v)) EXACT((unsigned), (u % v))
EXACT((long long), (s / t)) EXACT((long long), (s % t))
EXACT((unsigned long long), (m / n)) EXACT((unsigned long long), (m % n))
EXACT((int), (i >> v)) EXACT((unsigned), (u >> v)) EXACT((unsigned), (u << v))
EXACT((long long), (s >> v)) EXACT((unsigned long long), (m << v))

ROUNDED(EXACT, __float2int, (x)) ROUNDED(EXACT, __float2uint, (x))
ROUNDED(EXACT, __float2ll, (x)) ROUNDED(EXACT, __float2ull, (x))
ROUNDED(EXACT, __double2int, (p)) ROUNDED(EXACT, __double2uint, (p))
ROUNDED(EXACT, __double2ll, (p)) ROUNDED(EXACT, __double2ull, (p))
ROUNDED(EXACT, __int2float, (i)) ROUNDED(EXACT, __uint2float, (u))
ROUNDED(EXACT, __ll2float, (s)) ROUNDED(EXACT, __ull2float, (m))
ROUNDED(EXACT, __ll2double, (s)) ROUNDED(EXACT, __ull2double, (m))
ROUNDED(EXACT, __double2float, (p)) EXACT(__int2double_rn, (i)) EXACT(__uint2double_rn, (u))
EXACT(__double2hiint, (p)) EXACT(__double2loint, (p)) EXACT(__hiloint2double, (i, j))
EXACT(__float_as_int, (x)) EXACT(__uint_as_float, (u)) EXACT(__longlong_as_double, (s))

ROUNDED(EXACT, __fadd, (x, y)) ROUNDED(EXACT, __fsub, (x, y)) ROUNDED(EXACT, __fmul, (x, y))
ROUNDED(EXACT, __fdiv, (x, y)) ROUNDED(EXACT, __frcp, (x)) ROUNDED(EXACT, __fsqrt, (x))
ROUNDED(EXACT, __fmaf, (x, y, z)) ROUNDED(EXACT, __fmaf_ieee, (x, y, z))
ROUNDED(ANY_NAN, __dadd, (p, q)) ROUNDED(ANY_NAN, __dsub, (p, q)) ROUNDED(ANY_NAN, __dmul, (p, q))
ROUNDED(ANY_NAN, __ddiv, (p, q)) ROUNDED(ANY_NAN, __drcp, (p)) ROUNDED(ANY_NAN, __dsqrt, (p))
ROUNDED(ANY_NAN, __fma, (p, q, r)) EXACT(__frsqrt_rn, (x)) EXACT(__saturatef, (x))
EXACT(nvcuda::wmma::__float_to_tf32, (x))

BOTH(ANY_NAN, sqrt) BOTH(ANY_NAN, fabs) BOTH(ANY_NAN, ceil) BOTH(ANY_NAN, floor)
BOTH(ANY_NAN, trunc) BOTH(ANY_NAN, round) BOTH(ANY_NAN, rint) BOTH(ANY_NAN, nearbyint)
BOTH(ANY_NAN, logb) BOTH(EXACT, ilogb)
BOTH(EXACT, lrint) BOTH(EXACT, llrint) BOTH(EXACT, lround) BOTH(EXACT, llround)
BOTH2(ANY_NAN, fmin) BOTH2(ANY_NAN, fmax) BOTH2(ANY_NAN, fdim) BOTH2(ANY_NAN, copysign)
BOTH2(ANY_NAN, fmod) BOTH2(ANY_NAN, remainder) BOTH2(ANY_NAN, nextafter)
ANY_NAN(fmaf, (x, y, z)) ANY_NAN(fma, (p, q, r)) EXACT(fdividef, (x, y))
ANY_NAN(ldexpf, (x, i % 300)) ANY_NAN(ldexp, (p, i % 2100)) ANY_NAN(scalbnf, (x, i))
ANY_NAN(frexpf, (x, &whole)) EXACT((int), (whole)) ANY_NAN(frexp, (p, &whole)) EXACT((int), (whole))
ANY_NAN(modff, (x, &sine)) ANY_NAN((float), (sine)) ANY_NAN(remquof, (x, y, &whole))
EXACT((bool), (isnan(x))) EXACT((bool), (isinf(p))) EXACT((bool), (signbit(x)))

MATHS(exp, 3, 2) MATHS(exp2, 3, 2) MATHS(exp10, 2, 3) MATHS(expm1, 2, 2)
MATHS(log, 2, 1) MATHS(log2, 2, 2) MATHS(log10, 2, 2) MATHS(log1p, 2, 2)
MATHS(sin, 2, 2) MATHS(cos, 2, 2) MATHS(tan, 3, 2) MATHS(sinpi, 2, 2) MATHS(cospi, 2, 2)
MATHS(asin, 2, 2) MATHS(acos, 2, 2) MATHS(atan, 2, 2) MATHS2(atan2, 2, 2)
MATHS(sinh, 2, 2) MATHS(cosh, 2, 3) MATHS(tanh, 3, 3)
MATHS(asinh, 3, 3) MATHS(acosh, 2, 2) MATHS(atanh, 3, 3)
MATHS(rsqrt, 2, 1) MATHS(cbrt, 2, 3) MATHS(rcbrt, 2, 1) MATHS2(pow, 2, 2)
MATHS2(hypot, 2, 2) MATHS2(rhypot, 2, 2)
MATHS(erf, 2, 2) MATHS(erfc, 4, 4) MATHS(erfcx, 4, 3) MATHS(erfinv, 3, 4) MATHS(erfcinv, 3, 5)
MATHS(normcdf, 3, 4) MATHS(normcdfinv, 4, 5) MATHS(tgamma, 5, 5)
MATHS(cyl_bessel_i0, 4, 4) MATHS(cyl_bessel_i1, 4, 4)
WAVY(lgamma, 4, 4) WAVY(j0, 8, 1738) WAVY(j1, 10, 1930) WAVY(y0, 10, 2926) WAVY(y1, 7, 1504)
NEAR_ZERO(13, jnf, (3, fabsf(x) + 1)) NEAR_ZERO(1978, jn, (3, fabs(p) + 1))
NEAR_ZERO(13, ynf, (3, fabsf(x) + 1)) NEAR_ZERO(1674, yn, (3, fabs(p) + 1))
NEAR(2, norm3df, (x, y, z)) NEAR(2, norm3d, (p, q, r))
NEAR(2, rnorm3df, (x, y, z)) NEAR(2, rnorm3d, (p, q, r))
NEAR(2, norm4df, (x, y, z, x)) NEAR(3, norm4d, (p, q, r, p))
NEAR(2, rnorm4df, (x, y, z, x)) NEAR(2, rnorm4d, (p, q, r, p))
NEAR(2, normf, (3, in->floats)) NEAR(3, norm, (3, in->doubles))
NEAR(3, rnormf, (3, in->floats)) NEAR(3, rnorm, (3, in->doubles))
NEAR(2, (float), (sincosf(x, &sine, &cosine), sine)) NEAR(2, (float), (cosine))
NEAR(2, (float), (sincospif(x, &sine, &cosine), sine)) NEAR(2, (float), (cosine))

NEAR(3, __expf, (x)) NEAR(3, __exp10f, (x)) NEAR(3, __fdividef, (x, y))
NEAR_ZERO(3, __logf, (x)) NEAR_ZERO(3, __log2f, (x)) NEAR_ZERO(3, __log10f, (x))
NEAR_ZERO(4, __sinf, (fmodf(x, 3.14159f))) NEAR_ZERO(4, __cosf, (fmodf(x, 3.14159f)))
NEAR_ZERO(5, __tanf, (fmodf(x, 1.0f))) NEAR_ZERO(59, __tanhf, (x))
NEAR(163, __powf, (x, fmodf(y, 4.0f)))

NARROW(half, ha, hb, hc)
NARROW(bfloat16, ba, bb, bc)
    /* clang-format on */
