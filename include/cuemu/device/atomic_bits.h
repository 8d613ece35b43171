/* atomic_bits.h - a value of any type of up to 16 bytes, as the bits that an atomic carries. */
#ifndef CUEMU_DEVICE_ATOMIC_BITS_H
#define CUEMU_DEVICE_ATOMIC_BITS_H

#include "common.h"

#define CUEMU_BITS_TYPE(size)                                                                      \
    ((size) == 1   ? CUEMU_TYPE_U8                                                                 \
     : (size) == 2 ? CUEMU_TYPE_U16                                                                \
     : (size) == 4 ? CUEMU_TYPE_U32                                                                \
     : (size) == 8 ? CUEMU_TYPE_U64                                                                \
                   : CUEMU_TYPE_U128)

#ifdef __cplusplus
template <size_t Size> struct cuemu_unsigned_of;
#define CUEMU_UNSIGNED_CASE(integer)                                                               \
    template <> struct cuemu_unsigned_of<sizeof(integer)> {                                        \
        typedef integer type;                                                                      \
    };
CUEMU_UNSIGNED_CASE(uint8_t)
CUEMU_UNSIGNED_CASE(uint16_t)
CUEMU_UNSIGNED_CASE(uint32_t)
CUEMU_UNSIGNED_CASE(uint64_t)
CUEMU_UNSIGNED_CASE(cuemu_wide)

template <class T> using cuemu_bits_of = typename cuemu_unsigned_of<sizeof(T)>::type;

#define CUEMU_TO_WIDE(type, value) ((cuemu_wide) __builtin_bit_cast(cuemu_bits_of<type>, value))
#define CUEMU_FROM_WIDE(type, bits) __builtin_bit_cast(type, (cuemu_bits_of<type>)(bits))
#else
#define CUEMU_POINTEE(p) __typeof__(((void)0, *(p)))
#define CUEMU_BITS_OF(type)                                                                        \
    __typeof__(_Generic((char(*)[sizeof(type)])0, char(*)[1]                                       \
                        : (uint8_t)0, char(*)[2]                                                   \
                        : (uint16_t)0, char(*)[4]                                                  \
                        : (uint32_t)0, char(*)[8]                                                  \
                        : (uint64_t)0, char(*)[16]                                                 \
                        : (cuemu_wide)0))
#define CUEMU_PUN(type)                                                                            \
    union {                                                                                        \
        type as_value;                                                                             \
        CUEMU_BITS_OF(type) as_bits;                                                               \
    }

#define CUEMU_TO_WIDE(type, value) ((cuemu_wide)((CUEMU_PUN(type)){.as_value = (value)}).as_bits)
#define CUEMU_FROM_WIDE(type, bits)                                                                \
    __extension__({ ((CUEMU_PUN(type)){.as_bits = (CUEMU_BITS_OF(type))(bits)}).as_value; })
#endif

CUEMU_INLINE cuemu_wide cuemu_wide_atomic(unsigned form, void *address, cuemu_wide value,
                                          cuemu_wide expected)
{
    return cuemu_rt_wide_atomic(cuemu_rt_here(), form, address, value, (uint64_t)expected,
                                (uint64_t)(expected >> 64));
}

/* The operands are bits already, and the result has the type. */
#define CUEMU_WIDE_ATOMIC(type, form, address, value, expected)                                    \
    CUEMU_FROM_WIDE(type, cuemu_wide_atomic(form, (void *)(address), value, expected))

#endif
