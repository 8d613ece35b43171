/* common.h - how the device headers write a family of overloads once, for both C and C++.
 *
 * A family's types are a list macro, LIST(X, ...), which expands X(type, tag, ...) for each.
 * C++ gets one overload for each type. C gets one function for each, named after its tag, and a
 * macro that picks among them with _Generic.
 */
#ifndef CUEMU_DEVICE_COMMON_H
#define CUEMU_DEVICE_COMMON_H

#include "../abi.h"
#include "qualifiers.h"

#ifdef __cplusplus
/* Programs supply built-ins that old cards lacked, such as atomicAdd(double *). A function of
 * theirs is preferred to a template, where it would clash with a plain function. */
#define CUEMU_REPLACEABLE template <int = 0> CUEMU_INLINE
#define CUEMU_VARIANT(name, tag) name
#define CUEMU_DEFAULT(value) = value
#else
#define CUEMU_REPLACEABLE CUEMU_INLINE
#define CUEMU_VARIANT(name, tag) cuemu_##name##_##tag
#define CUEMU_DEFAULT(value)

/* clang-format off */
#define CUEMU_VALUE_CASE(type, tag, name) , type: cuemu_##name##_##tag
#define CUEMU_POINTER_CASE(type, tag, name) , type *: cuemu_##name##_##tag
#define CUEMU_BY_VALUE(LIST, name, value) _Generic(+(value) LIST(CUEMU_VALUE_CASE, name))
#define CUEMU_BY_POINTER(LIST, name, pointer) _Generic((pointer) LIST(CUEMU_POINTER_CASE, name))
/* clang-format on */
#endif

/* A function whose body is one expression. */
#define CUEMU_FORMULA(result, name, parameters, ...)                                               \
    CUEMU_INLINE result name parameters                                                            \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

#define CUEMU_REQUIRE(capability, what) cuemu_rt_require(cuemu_rt_here(), capability, what)

/* For functions that host code may call too, where there is no site and no capability. */
#ifdef __CUEMU_PLUGIN__
#define CUEMU_DEVICE_SITE cuemu_rt_here()
#define CUEMU_DEVICE_REQUIRE(capability, what) CUEMU_REQUIRE(capability, what)
#else
#define CUEMU_DEVICE_SITE ((const struct cuemu_site *)0)
#define CUEMU_DEVICE_REQUIRE(capability, what) ((void)0)
#endif

/* A value as the runtime takes it, in the low end of `all`. The other members are the tags. */
union cuemu_bits {
    uint64_t all;
    unsigned short u16;
    int i32;
    unsigned u32;
    long ilong;
    unsigned long ulong;
    long long i64;
    unsigned long long u64;
    float f32;
    double f64;
};

#endif
