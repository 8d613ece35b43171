/* cuComplex.h - complex numbers as pairs of floats or doubles, for host and device code. */
#ifndef CUEMU_CUDA_CUCOMPLEX_H
#define CUEMU_CUDA_CUCOMPLEX_H

#include <cuemu/device/vector_types.h>
#include <math.h>

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

/* Division scales by the divisor's size first, so that its square cannot overflow. */
#define CUEMU_COMPLEX(type, real, f)                                                               \
    CUEMU_INLINE type make_##type(real re, real im)                                                \
    {                                                                                              \
        return make_##real##2(re, im);                                                             \
    }                                                                                              \
    CUEMU_INLINE real cuCreal##f(type z)                                                           \
    {                                                                                              \
        return z.x;                                                                                \
    }                                                                                              \
    CUEMU_INLINE real cuCimag##f(type z)                                                           \
    {                                                                                              \
        return z.y;                                                                                \
    }                                                                                              \
    CUEMU_INLINE real cuCabs##f(type z)                                                            \
    {                                                                                              \
        return hypot##f(z.x, z.y);                                                                 \
    }                                                                                              \
    CUEMU_INLINE type cuConj##f(type z)                                                            \
    {                                                                                              \
        return make_##type(z.x, -z.y);                                                             \
    }                                                                                              \
    CUEMU_INLINE type cuCadd##f(type a, type b)                                                    \
    {                                                                                              \
        return make_##type(a.x + b.x, a.y + b.y);                                                  \
    }                                                                                              \
    CUEMU_INLINE type cuCsub##f(type a, type b)                                                    \
    {                                                                                              \
        return make_##type(a.x - b.x, a.y - b.y);                                                  \
    }                                                                                              \
    CUEMU_INLINE type cuCmul##f(type a, type b)                                                    \
    {                                                                                              \
        return make_##type(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                          \
    }                                                                                              \
    CUEMU_INLINE type cuCfma##f(type a, type b, type c)                                            \
    {                                                                                              \
        return cuCadd##f(cuCmul##f(a, b), c);                                                      \
    }                                                                                              \
    CUEMU_INLINE type cuCdiv##f(type a, type b)                                                    \
    {                                                                                              \
        const real size = fabs##f(b.x) + fabs##f(b.y);                                             \
        const type unit = make_##type(b.x / size, -b.y / size);                                    \
        const type product = cuCmul##f(make_##type(a.x / size, a.y / size), unit);                 \
        const real square = unit.x * unit.x + unit.y * unit.y;                                     \
        return make_##type(product.x / square, product.y / square);                                \
    }

CUEMU_COMPLEX(cuFloatComplex, float, f)
CUEMU_COMPLEX(cuDoubleComplex, double, )
#undef CUEMU_COMPLEX

CUEMU_INLINE cuComplex make_cuComplex(float re, float im)
{
    return make_float2(re, im);
}
CUEMU_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z)
{
    return make_double2(z.x, z.y);
}
CUEMU_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z)
{
    return make_float2((float)z.x, (float)z.y);
}

#endif
