/* math_calls.h - the arithmetic that the device headers leave to the emulator's library.
 *
 * Like abi.h this is no interface for users, and a change here raises CUEMU_ABI_VERSION. Any host
 * thread may call these. Given a site, they report a NaN or an infinity made from finite operands.
 */
#ifndef CUEMU_DEVICE_MATH_CALLS_H
#define CUEMU_DEVICE_MATH_CALLS_H

#include "../abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Named after the intrinsics' suffixes: to nearest even, towards zero, up and down. */
enum cuemu_rounding { CUEMU_ROUND_rn, CUEMU_ROUND_rz, CUEMU_ROUND_ru, CUEMU_ROUND_rd };

/* Expands X(mode, ...) for each rounding. */
#define CUEMU_ROUNDINGS(X, ...)                                                                    \
    X(rn, __VA_ARGS__) X(rz, __VA_ARGS__) X(ru, __VA_ARGS__) X(rd, __VA_ARGS__)

enum cuemu_operation {
    CUEMU_OPERATION_ADD,
    CUEMU_OPERATION_SUB,
    CUEMU_OPERATION_MUL,
    CUEMU_OPERATION_DIV,
    CUEMU_OPERATION_FMA,
    CUEMU_OPERATION_SQRT,
};

/* One IEEE operation, rounded once. Operands that it does not take are 0. */
CUEMU_EXPORT float cuemu_rt_float_operation(const struct cuemu_site *site, int operation,
                                            int rounding, float a, float b, float c);
CUEMU_EXPORT double cuemu_rt_double_operation(const struct cuemu_site *site, int operation,
                                              int rounding, double a, double b, double c);

/* To an integer of this many bits, saturating. The result is in the low end. */
CUEMU_EXPORT uint64_t cuemu_rt_float_to_integer(float value, int rounding, int bits, int is_signed);
CUEMU_EXPORT uint64_t cuemu_rt_double_to_integer(double value, int rounding, int bits,
                                                 int is_signed);

CUEMU_EXPORT float cuemu_rt_integer_to_float(uint64_t value, int is_signed, int rounding);
CUEMU_EXPORT double cuemu_rt_integer_to_double(uint64_t value, int is_signed, int rounding);
CUEMU_EXPORT float cuemu_rt_double_to_float(double value, int rounding);

/* Their values travel as bits. */
enum cuemu_narrow_format {
    CUEMU_NARROW_HALF,
    CUEMU_NARROW_BFLOAT16,
    CUEMU_NARROW_E4M3,
    CUEMU_NARROW_E5M2,
};

CUEMU_EXPORT float cuemu_rt_narrow_to_float(int format, unsigned bits);
CUEMU_EXPORT unsigned cuemu_rt_float_to_narrow(int format, float value, int rounding);
CUEMU_EXPORT unsigned cuemu_rt_double_to_narrow(int format, double value, int rounding);
CUEMU_EXPORT unsigned cuemu_rt_integer_to_narrow(int format, uint64_t value, int is_signed,
                                                 int rounding);
CUEMU_EXPORT unsigned cuemu_rt_narrow_operation(const struct cuemu_site *site, int format,
                                                int operation, unsigned a, unsigned b, unsigned c);

/* CUDA's functions of one argument that C lacks. Each has a float and a double form. */
#define CUEMU_EXTRA_FUNCTIONS(X)                                                                   \
    X(rsqrt)                                                                                       \
    X(rcbrt)                                                                                       \
    X(sinpi)                                                                                       \
    X(cospi)                                                                                       \
    X(erfinv)                                                                                      \
    X(erfcinv)                                                                                     \
    X(erfcx)                                                                                       \
    X(normcdf)                                                                                     \
    X(normcdfinv)                                                                                  \
    X(cyl_bessel_i0)                                                                               \
    X(cyl_bessel_i1)

#define CUEMU_DECLARE_EXTRA(name)                                                                  \
    CUEMU_EXPORT float cuemu_rt_##name##f(const struct cuemu_site *site, float x);                 \
    CUEMU_EXPORT double cuemu_rt_##name(const struct cuemu_site *site, double x);
CUEMU_EXTRA_FUNCTIONS(CUEMU_DECLARE_EXTRA)

/* What maths.h links some of libm's names to. */
#define CUEMU_DECLARE_REDIRECTED(real, f)                                                          \
    CUEMU_EXPORT real cuemu_rt_fmin##f(real a, real b);                                            \
    CUEMU_EXPORT real cuemu_rt_fmax##f(real a, real b);                                            \
    CUEMU_EXPORT long long cuemu_rt_llrint##f(real x);                                             \
    CUEMU_EXPORT long long cuemu_rt_llround##f(real x);
CUEMU_DECLARE_REDIRECTED(float, f)
CUEMU_DECLARE_REDIRECTED(double, )

/* The length of a vector, or its reciprocal, without overflow on the way. */
CUEMU_EXPORT float cuemu_rt_lengthf(const struct cuemu_site *site, int reciprocal, float a, float b,
                                    float c, float d);
CUEMU_EXPORT double cuemu_rt_length(const struct cuemu_site *site, int reciprocal, double a,
                                    double b, double c, double d);

/* The fast intrinsics, such as __expf. Only POW and DIVIDE read y. */
enum cuemu_fast_function {
    CUEMU_FAST_EXP,
    CUEMU_FAST_EXP2,
    CUEMU_FAST_EXP10,
    CUEMU_FAST_LOG,
    CUEMU_FAST_LOG2,
    CUEMU_FAST_LOG10,
    CUEMU_FAST_SIN,
    CUEMU_FAST_COS,
    CUEMU_FAST_TAN,
    CUEMU_FAST_TANH,
    CUEMU_FAST_POW,
    CUEMU_FAST_DIVIDE,
};

CUEMU_EXPORT float cuemu_rt_fast(const struct cuemu_site *site, int function, float x, float y);

/* One operation on each 8-bit or 16-bit lane of a word. */
enum cuemu_simd_op {
    CUEMU_SIMD_ADD,
    CUEMU_SIMD_SUB,
    CUEMU_SIMD_DISTANCE,
    CUEMU_SIMD_DISTANCE_SUM,
    CUEMU_SIMD_AVERAGE, /* a half rounds away from zero */
    CUEMU_SIMD_HALF_SUM,
    CUEMU_SIMD_MIN,
    CUEMU_SIMD_MAX,
    CUEMU_SIMD_EQ, /* comparisons give 1 or 0 */
    CUEMU_SIMD_NE,
    CUEMU_SIMD_LT,
    CUEMU_SIMD_LE,
    CUEMU_SIMD_GT,
    CUEMU_SIMD_GE,
};

enum cuemu_simd_flag {
    CUEMU_SIMD_SIGNED = 1 << 0,
    CUEMU_SIMD_SATURATE = 1 << 1,
    CUEMU_SIMD_MASK = 1 << 2, /* a true comparison fills its lane with ones */
};

CUEMU_EXPORT unsigned cuemu_rt_simd(int op, int flags, int lanes, unsigned a, unsigned b);

/* The sum of products of a's `count` lanes with b's low `count` bytes. */
CUEMU_EXPORT unsigned cuemu_rt_dot(int count, int a_is_signed, int b_is_signed, unsigned a,
                                   unsigned b);

/* The place of the offset-th set bit of mask, counting from base, or all ones. */
CUEMU_EXPORT unsigned cuemu_rt_find_nth_set(unsigned mask, unsigned base, int offset);

#ifdef __cplusplus
}
#endif

#endif
