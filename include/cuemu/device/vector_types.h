/* vector_types.h - types such as float4, their make_ functions, and dim3, with CUDA's alignments.
 *
 * Host C and C++ may include this alone. There are no operators: programs define their own.
 */
#ifndef CUEMU_DEVICE_VECTOR_TYPES_H
#define CUEMU_DEVICE_VECTOR_TYPES_H

#include "qualifiers.h"

#define CUEMU_VECTOR_TYPE(name, alignment, ...)                                                    \
    typedef struct __attribute__((aligned(alignment))) name {                                      \
        __VA_ARGS__;                                                                               \
    } name;

#define CUEMU_VECTOR_MAKER(name, parameters, ...)                                                  \
    CUEMU_INLINE name make_##name parameters                                                       \
    {                                                                                              \
        name made = {__VA_ARGS__};                                                                 \
        return made;                                                                               \
    }

#define CUEMU_VECTOR4(name, type, alignment)                                                       \
    CUEMU_VECTOR_TYPE(name, alignment, type x, y, z, w)                                            \
    CUEMU_VECTOR_MAKER(name, (type x, type y, type z, type w), x, y, z, w)

#define CUEMU_VECTORS(stem, type)                                                                  \
    CUEMU_VECTOR_TYPE(stem##1, sizeof(type), type x)                                               \
    CUEMU_VECTOR_TYPE(stem##2, 2 * sizeof(type), type x, y)                                        \
    CUEMU_VECTOR_TYPE(stem##3, sizeof(type), type x, y, z)                                         \
    CUEMU_VECTOR_MAKER(stem##1, (type x), x)                                                       \
    CUEMU_VECTOR_MAKER(stem##2, (type x, type y), x, y)                                            \
    CUEMU_VECTOR_MAKER(stem##3, (type x, type y, type z), x, y, z)                                 \
    CUEMU_VECTOR4(stem##4, type, sizeof(type) < 4 ? 4 * sizeof(type) : 16)

#define CUEMU_WIDE_VECTORS(stem, type)                                                             \
    CUEMU_VECTORS(stem, type)                                                                      \
    CUEMU_VECTOR4(stem##4_16a, type, 16)                                                           \
    CUEMU_VECTOR4(stem##4_32a, type, 32)

CUEMU_VECTORS(char, signed char)
CUEMU_VECTORS(uchar, unsigned char)
CUEMU_VECTORS(short, short)
CUEMU_VECTORS(ushort, unsigned short)
CUEMU_VECTORS(int, int)
CUEMU_VECTORS(uint, unsigned)
CUEMU_VECTORS(float, float)
CUEMU_WIDE_VECTORS(long, long)
CUEMU_WIDE_VECTORS(ulong, unsigned long)
CUEMU_WIDE_VECTORS(longlong, long long)
CUEMU_WIDE_VECTORS(ulonglong, unsigned long long)
CUEMU_WIDE_VECTORS(double, double)

#if defined(__cplusplus) && __cplusplus >= 201103L
#define CUEMU_CONSTEXPR constexpr
#else
#define CUEMU_CONSTEXPR
#endif

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    CUEMU_MEMBER CUEMU_CONSTEXPR dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1)
        : x(nx), y(ny), z(nz)
    {
    }
    CUEMU_MEMBER CUEMU_CONSTEXPR dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    CUEMU_MEMBER CUEMU_CONSTEXPR operator uint3() const
    {
        return uint3{x, y, z};
    }
#endif
} dim3;

#endif
