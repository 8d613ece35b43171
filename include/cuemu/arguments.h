/* arguments.h - a kernel's arguments, for <cuemu/cuemu.h>.
 *
 * A value carries its own type, so that cuemu can hold it against the kernel's signature: a number
 * is converted as in a call, and one that does not fit, or a missing one, is refused.
 */
#ifndef CUEMU_ARGUMENTS_H
#define CUEMU_ARGUMENTS_H

#include <stddef.h>
#include <stdint.h>

enum cuemu_value_kind {
    CUEMU_VALUE_NONE,
    CUEMU_VALUE_SIGNED,
    CUEMU_VALUE_UNSIGNED,
    CUEMU_VALUE_REAL,
    CUEMU_VALUE_POINTER,
    CUEMU_VALUE_BYTES,
};

struct cuemu_value {
    enum cuemu_value_kind kind;
    size_t size;
    uint64_t integer;
    double real;
    const volatile void *pointer;
};

static inline struct cuemu_value cuemu_value_signed(int64_t number, size_t size)
{
    const struct cuemu_value value = {CUEMU_VALUE_SIGNED, size, (uint64_t)number, 0, NULL};
    return value;
}

static inline struct cuemu_value cuemu_value_unsigned(uint64_t number, size_t size)
{
    const struct cuemu_value value = {CUEMU_VALUE_UNSIGNED, size, number, 0, NULL};
    return value;
}

static inline struct cuemu_value cuemu_value_real(double number, size_t size)
{
    const struct cuemu_value value = {CUEMU_VALUE_REAL, size, 0, number, NULL};
    return value;
}

static inline struct cuemu_value cuemu_value_pointer(const volatile void *pointer, size_t size)
{
    const struct cuemu_value value = {CUEMU_VALUE_POINTER, size, 0, 0, pointer};
    return value;
}

static inline struct cuemu_value cuemu_value_bytes(const void *bytes, size_t size)
{
    const struct cuemu_value value = {CUEMU_VALUE_BYTES, size, 0, 0, bytes};
    return value;
}

static inline struct cuemu_value cuemu_value_same(struct cuemu_value value, size_t size)
{
    (void)size;
    return value;
}

/* A struct or vector, passed by value. The variable must last until the launch. */
#define CUEMU_STRUCT(variable) cuemu_value_bytes(&(variable), sizeof(variable))

#ifdef __cplusplus

#include <type_traits>

#define CUEMU_ZERO = {}
#define CUEMU_ARG(value) cuemu_value_of(value)

inline cuemu_value cuemu_value_of(cuemu_value value)
{
    return value;
}

inline cuemu_value cuemu_value_of(const volatile void *pointer)
{
    return cuemu_value_pointer(pointer, sizeof pointer);
}

template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value ||
                                                   std::is_enum<T>::value>::type>
cuemu_value cuemu_value_of(T number)
{
    if (std::is_floating_point<T>::value)
        return cuemu_value_real(static_cast<double>(number), sizeof number);
    if (std::is_unsigned<T>::value)
        return cuemu_value_unsigned(static_cast<uint64_t>(number), sizeof number);
    return cuemu_value_signed(static_cast<int64_t>(number), sizeof number);
}

#else

#define CUEMU_ZERO
/* clang-format off */
#define CUEMU_ARG(value)                                                                           \
    _Generic((value),                                                                              \
        char: cuemu_value_signed, signed char: cuemu_value_signed, short: cuemu_value_signed,      \
        int: cuemu_value_signed, long: cuemu_value_signed, long long: cuemu_value_signed,          \
        _Bool: cuemu_value_unsigned, unsigned char: cuemu_value_unsigned,                          \
        unsigned short: cuemu_value_unsigned, unsigned: cuemu_value_unsigned,                      \
        unsigned long: cuemu_value_unsigned, unsigned long long: cuemu_value_unsigned,             \
        float: cuemu_value_real, double: cuemu_value_real,                                         \
        struct cuemu_value: cuemu_value_same,                                                      \
        default: cuemu_value_pointer)((value), sizeof(__typeof__(value)))
/* clang-format on */

#endif

/* The type of an array's elements, without reading one. */
#ifdef __cplusplus
#define CUEMU_ELEMENT(array) CUEMU_ARG(typename std::decay<decltype(*(array))>::type())
#else
#define CUEMU_ELEMENT(array) CUEMU_ARG((__typeof__(*(array)))0)
#endif

/* Up to 16 numbers, device pointers and CUEMU_STRUCTs. For more, write it again after a comma. */
#define CUEMU_ARGS(...)                                                                            \
    CUEMU_ARGS_PICK(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)         \
    (__VA_ARGS__)
#define CUEMU_ARGS_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...)                \
    CUEMU_ARGS_##count
#define CUEMU_ARGS_1(a) CUEMU_ARG(a)
#define CUEMU_ARGS_2(a, ...) CUEMU_ARG(a), CUEMU_ARGS_1(__VA_ARGS__)
#define CUEMU_ARGS_3(a, ...) CUEMU_ARG(a), CUEMU_ARGS_2(__VA_ARGS__)
#define CUEMU_ARGS_4(a, ...) CUEMU_ARG(a), CUEMU_ARGS_3(__VA_ARGS__)
#define CUEMU_ARGS_5(a, ...) CUEMU_ARG(a), CUEMU_ARGS_4(__VA_ARGS__)
#define CUEMU_ARGS_6(a, ...) CUEMU_ARG(a), CUEMU_ARGS_5(__VA_ARGS__)
#define CUEMU_ARGS_7(a, ...) CUEMU_ARG(a), CUEMU_ARGS_6(__VA_ARGS__)
#define CUEMU_ARGS_8(a, ...) CUEMU_ARG(a), CUEMU_ARGS_7(__VA_ARGS__)
#define CUEMU_ARGS_9(a, ...) CUEMU_ARG(a), CUEMU_ARGS_8(__VA_ARGS__)
#define CUEMU_ARGS_10(a, ...) CUEMU_ARG(a), CUEMU_ARGS_9(__VA_ARGS__)
#define CUEMU_ARGS_11(a, ...) CUEMU_ARG(a), CUEMU_ARGS_10(__VA_ARGS__)
#define CUEMU_ARGS_12(a, ...) CUEMU_ARG(a), CUEMU_ARGS_11(__VA_ARGS__)
#define CUEMU_ARGS_13(a, ...) CUEMU_ARG(a), CUEMU_ARGS_12(__VA_ARGS__)
#define CUEMU_ARGS_14(a, ...) CUEMU_ARG(a), CUEMU_ARGS_13(__VA_ARGS__)
#define CUEMU_ARGS_15(a, ...) CUEMU_ARG(a), CUEMU_ARGS_14(__VA_ARGS__)
#define CUEMU_ARGS_16(a, ...) CUEMU_ARG(a), CUEMU_ARGS_15(__VA_ARGS__)

#endif
