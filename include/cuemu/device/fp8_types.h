/* fp8_types.h - the classes of cuda_fp8.h: one, two and four values of each format.
 *
 * A constructor saturates. It rounds to nearest, or away from zero for e8m0.
 */

#define CUEMU_FP8_FORMAT_FUNCTIONS(format, kind)                                                   \
    CUEMU_FORMULA(unsigned, cuemu_to_##format, (float a),                                          \
                  __nv_cvt_float_to_fp8(a, __NV_SATFINITE, kind))                                  \
    CUEMU_FORMULA(unsigned, cuemu_to_##format, (double a),                                         \
                  __nv_cvt_double_to_fp8(a, __NV_SATFINITE, kind))                                 \
    CUEMU_FORMULA(float, cuemu_from_##format, (unsigned bits),                                     \
                  cuemu_rt_narrow_to_float(CUEMU_FP8_FORMAT(kind), bits))

CUEMU_FP8_FORMAT_FUNCTIONS(e4m3, __NV_E4M3)
CUEMU_FP8_FORMAT_FUNCTIONS(e5m2, __NV_E5M2)
CUEMU_FORMULA(unsigned, cuemu_to_e8m0, (float a), cuemu_rt_float_to_e8m0(a, true, true))
CUEMU_FORMULA(unsigned, cuemu_to_e8m0, (double a), cuemu_rt_double_to_e8m0(a, true, true))
CUEMU_FORMULA(float, cuemu_from_e8m0, (unsigned bits),
              CUEMU_WIDEN_BFLOAT16(__nv_cvt_e8m0_to_bf16raw((__nv_fp8_storage_t)bits).x))

#ifdef __CUDA_NO_FP8_CONVERSIONS__
#define CUEMU_FP8_FROM(name, parameters, ...)
#else
#define CUEMU_FP8_FROM(name, parameters, ...)                                                      \
    explicit CUEMU_MEMBER name parameters : __x(decltype(__x)(__VA_ARGS__)) {}
#endif

#if defined(__CUDA_NO_FP8_CONVERSIONS__) || defined(__CUDA_NO_FP8_CONVERSION_OPERATORS__)
#define CUEMU_FP8_TO(type, ...)
#else
#define CUEMU_FP8_TO(type, ...)                                                                    \
    explicit CUEMU_MEMBER operator type() const                                                    \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
#endif

#define CUEMU_FP8_LANE(format, lane) cuemu_from_##format(__x >> 8 * (lane))
#define CUEMU_FP8_JOIN(format, low, high) (cuemu_to_##format(low) | cuemu_to_##format(high) << 8)
#define CUEMU_FP8_JOIN_NARROW(format, a) CUEMU_FP8_JOIN(format, __low2float(a), __high2float(a))

#define CUEMU_FP8_TO_INTEGER(format, integer)                                                      \
    CUEMU_FP8_TO(integer,                                                                          \
                 (integer)cuemu_rt_float_to_integer(CUEMU_FP8_LANE(format, 0), CUEMU_ROUND_rz,     \
                                                    8 * sizeof(integer), (integer)-1 < 1))
#define CUEMU_FP8_INTEGER(format, integer)                                                         \
    CUEMU_FP8_FROM(__nv_fp8_##format, (integer a),                                                 \
                   cuemu_to_##format(cuemu_rt_integer_to_float(                                    \
                       (uint64_t)a, (integer)-1 < 1, a > 0 ? CUEMU_ROUND_ru : CUEMU_ROUND_rd)))    \
    CUEMU_FP8_TO_INTEGER(format, integer)

#define CUEMU_FP8_ONE(format)                                                                      \
    struct __nv_fp8_##format {                                                                     \
        __nv_fp8_storage_t __x;                                                                    \
                                                                                                   \
        __nv_fp8_##format() = default;                                                             \
        CUEMU_FP8_FROM(__nv_fp8_##format, (float a), cuemu_to_##format(a))                         \
        CUEMU_FP8_FROM(__nv_fp8_##format, (double a), cuemu_to_##format(a))                        \
        CUEMU_FP8_FROM(__nv_fp8_##format, (__half a), cuemu_to_##format(__half2float(a)))          \
        CUEMU_FP8_FROM(__nv_fp8_##format, (__nv_bfloat16 a),                                       \
                       cuemu_to_##format(__bfloat162float(a)))                                     \
        CUEMU_FP8_TO(float, CUEMU_FP8_LANE(format, 0))                                             \
        CUEMU_FP8_TO(double, CUEMU_FP8_LANE(format, 0))                                            \
        CUEMU_FP8_TO(__half, __float2half(CUEMU_FP8_LANE(format, 0)))                              \
        CUEMU_FP8_TO(__nv_bfloat16, __float2bfloat16(CUEMU_FP8_LANE(format, 0)))                   \
        CUEMU_FP8_TO(bool, (__float2bfloat16(CUEMU_FP8_LANE(format, 0)).__x & 0x7fff) != 0)        \
        CUEMU_FP8_TO_INTEGER(format, char)                                                         \
        CUEMU_FP8_TO_INTEGER(format, signed char)                                                  \
        CUEMU_FP8_TO_INTEGER(format, unsigned char)                                                \
        CUEMU_FP8_INTEGER(format, short)                                                           \
        CUEMU_FP8_INTEGER(format, unsigned short)                                                  \
        CUEMU_FP8_INTEGER(format, int)                                                             \
        CUEMU_FP8_INTEGER(format, unsigned)                                                        \
        CUEMU_FP8_INTEGER(format, long)                                                            \
        CUEMU_FP8_INTEGER(format, unsigned long)                                                   \
        CUEMU_FP8_INTEGER(format, long long)                                                       \
        CUEMU_FP8_INTEGER(format, unsigned long long)                                              \
    };

#define CUEMU_FP8_TWO(format)                                                                      \
    struct __nv_fp8x2_##format {                                                                   \
        __nv_fp8x2_storage_t __x;                                                                  \
                                                                                                   \
        __nv_fp8x2_##format() = default;                                                           \
        CUEMU_FP8_FROM(__nv_fp8x2_##format, (float2 a), CUEMU_FP8_JOIN(format, a.x, a.y))          \
        CUEMU_FP8_FROM(__nv_fp8x2_##format, (double2 a), CUEMU_FP8_JOIN(format, a.x, a.y))         \
        CUEMU_FP8_FROM(__nv_fp8x2_##format, (__half2 a), CUEMU_FP8_JOIN_NARROW(format, a))         \
        CUEMU_FP8_FROM(__nv_fp8x2_##format, (__nv_bfloat162 a), CUEMU_FP8_JOIN_NARROW(format, a))  \
        CUEMU_FP8_TO(float2, make_float2(CUEMU_FP8_LANE(format, 0), CUEMU_FP8_LANE(format, 1)))    \
        CUEMU_FP8_TO(__half2,                                                                      \
                     __floats2half2_rn(CUEMU_FP8_LANE(format, 0), CUEMU_FP8_LANE(format, 1)))      \
        CUEMU_FP8_TO(__nv_bfloat162,                                                               \
                     __floats2bfloat162_rn(CUEMU_FP8_LANE(format, 0), CUEMU_FP8_LANE(format, 1)))  \
    };

#define CUEMU_FP8_FROM_VECTOR(format, vector)                                                      \
    CUEMU_FP8_FROM(__nv_fp8x4_##format, (vector a),                                                \
                   CUEMU_FP8_JOIN(format, a.x, a.y) | CUEMU_FP8_JOIN(format, a.z, a.w) << 16)
#define CUEMU_FP8_FROM_PAIRS(format, pair)                                                         \
    CUEMU_FP8_FROM(__nv_fp8x4_##format, (pair low, pair high),                                     \
                   CUEMU_FP8_JOIN_NARROW(format, low) | CUEMU_FP8_JOIN_NARROW(format, high) << 16)

#define CUEMU_FP8_FOUR(format)                                                                     \
    struct __nv_fp8x4_##format {                                                                   \
        __nv_fp8x4_storage_t __x;                                                                  \
                                                                                                   \
        __nv_fp8x4_##format() = default;                                                           \
        CUEMU_FP8_FROM_VECTOR(format, float4)                                                      \
        CUEMU_FP8_FROM_VECTOR(format, double4)                                                     \
        CUEMU_FP8_FROM_VECTOR(format, double4_16a)                                                 \
        CUEMU_FP8_FROM_VECTOR(format, const double4_32a &)                                         \
        CUEMU_FP8_FROM_PAIRS(format, __half2)                                                      \
        CUEMU_FP8_FROM_PAIRS(format, __nv_bfloat162)                                               \
        CUEMU_FP8_TO(float4, make_float4(CUEMU_FP8_LANE(format, 0), CUEMU_FP8_LANE(format, 1),     \
                                         CUEMU_FP8_LANE(format, 2), CUEMU_FP8_LANE(format, 3)))    \
    };

#define CUEMU_FP8_CLASSES(format) CUEMU_FP8_ONE(format) CUEMU_FP8_TWO(format) CUEMU_FP8_FOUR(format)

CUEMU_FP8_CLASSES(e4m3)
CUEMU_FP8_CLASSES(e5m2)
CUEMU_FP8_CLASSES(e8m0)
