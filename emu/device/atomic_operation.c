#include "device/atomic_operation.h"

#include "base/float_format.h"

#include <cuemu/device/math_calls.h>
#include <float.h>
#include <math.h>
#include <string.h>

static const uint8_t type_sizes[] = {
    [CUEMU_TYPE_I32] = 4,   [CUEMU_TYPE_U32] = 4,  [CUEMU_TYPE_I64] = 8,    [CUEMU_TYPE_U64] = 8,
    [CUEMU_TYPE_F32] = 4,   [CUEMU_TYPE_F64] = 8,  [CUEMU_TYPE_U16] = 2,    [CUEMU_TYPE_F16] = 2,
    [CUEMU_TYPE_F16X2] = 4, [CUEMU_TYPE_BF16] = 2, [CUEMU_TYPE_BF16X2] = 4, [CUEMU_TYPE_U8] = 1,
    [CUEMU_TYPE_U128] = 16,
};

/* In global memory the hardware's adder flushes subnormal floats to zero. */
static float flushed(float value, bool flushes)
{
    return flushes && fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

static uint64_t add_floats(uint32_t a, uint32_t b, bool flushes)
{
    union {
        uint32_t bits;
        float value;
    } left = {a}, right = {b};
    left.value = flushed(flushed(left.value, flushes) + flushed(right.value, flushes), flushes);
    return isnan(left.value) ? INT32_MAX : left.bits;
}

/* Of two NaNs, shared memory keeps the old one and makes it quiet. Global memory takes the new one
 * as it is. */
static uint64_t add_doubles(uint64_t old, uint64_t value, bool is_shared)
{
    const struct float_layout *const format = &float_formats[FLOAT_DOUBLE];
    const uint64_t quiet = (uint64_t)1 << (format->fraction_bits - 1);
    union {
        uint64_t bits;
        double value;
    } left = {old}, right = {value};
    if (isnan(left.value) || isnan(right.value))
        return is_shared ? (isnan(left.value) ? old : value) | quiet
                         : (isnan(right.value) ? value : old);
    left.value += right.value;
    return isnan(left.value) ? format->sign | format->infinity | quiet : left.bits;
}

static uint64_t add_narrow(enum cuemu_narrow_format format, uint64_t a, uint64_t b)
{
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 16)
        sum |=
            (uint64_t)cuemu_rt_narrow_operation(NULL, format, CUEMU_OPERATION_ADD,
                                                (uint16_t)(a >> shift), (uint16_t)(b >> shift), 0)
            << shift;
    return sum;
}

static uint64_t add(const struct operation *operation, uint64_t a, uint64_t b)
{
    switch (operation->type) {
    case CUEMU_TYPE_F32:
        return add_floats((uint32_t)a, (uint32_t)b, !operation->is_shared);
    case CUEMU_TYPE_F64:
        return add_doubles(a, b, operation->is_shared);
    case CUEMU_TYPE_F16:
    case CUEMU_TYPE_F16X2:
        return add_narrow(CUEMU_NARROW_HALF, a, b);
    case CUEMU_TYPE_BF16:
    case CUEMU_TYPE_BF16X2:
        return add_narrow(CUEMU_NARROW_BFLOAT16, a, b);
    default:
        return a + b;
    }
}

static bool is_less(enum cuemu_type type, uint64_t a, uint64_t b)
{
    return type == CUEMU_TYPE_I32   ? (int32_t)a < (int32_t)b
           : type == CUEMU_TYPE_I64 ? (int64_t)a < (int64_t)b
                                    : a < b;
}

/* A NaN loses to a number, and -0 is less than +0. */
static uint64_t narrow_extreme(enum float_format format, uint64_t a, uint64_t b, bool is_least)
{
    enum { CANONICAL_NAN = 0x7fff };
    uint64_t both = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        const uint16_t left = (uint16_t)(a >> shift);
        const uint16_t right = (uint16_t)(b >> shift);
        const float x = float_format_widen(format, left, NAN);
        const float y = float_format_widen(format, right, NAN);
        const bool is_left_less = x == y ? left > right : x < y;
        const uint64_t chosen = isnan(x) ? (isnan(y) ? CANONICAL_NAN : right)
                                : isnan(y) || is_left_less == is_least ? left
                                                                       : right;
        both |= chosen << shift;
    }
    return both;
}

static uint64_t extreme(enum cuemu_type type, uint64_t a, uint64_t b, bool is_least)
{
    if (type == CUEMU_TYPE_F16 || type == CUEMU_TYPE_F16X2)
        return narrow_extreme(FLOAT_HALF, a, b, is_least);
    if (type == CUEMU_TYPE_BF16 || type == CUEMU_TYPE_BF16X2)
        return narrow_extreme(FLOAT_BFLOAT16, a, b, is_least);
    return is_less(type, a, b) == is_least ? a : b;
}

/* nvcc subtracts from +0, so a zero comes out positive and a NaN keeps its sign. */
static uint64_t negated(enum cuemu_type type, uint64_t value)
{
    if (type != CUEMU_TYPE_F32 && type != CUEMU_TYPE_F64)
        return -value;
    const struct float_layout *const format =
        &float_formats[type == CUEMU_TYPE_F32 ? FLOAT_SINGLE : FLOAT_DOUBLE];
    const uint64_t magnitude = value & (format->sign - 1);
    if (magnitude > format->infinity)
        return value | (uint64_t)1 << (format->fraction_bits - 1);
    return magnitude ? value ^ format->sign : 0;
}

static uint64_t apply(const struct operation *operation, uint64_t old, uint64_t value,
                      uint64_t expected)
{
    switch (operation->atomic) {
    case CUEMU_ATOMIC_ADD:
        return add(operation, old, value);
    case CUEMU_ATOMIC_SUB:
        return add(operation, old, negated(operation->type, value));
    case CUEMU_ATOMIC_MIN:
        return extreme(operation->type, old, value, true);
    case CUEMU_ATOMIC_MAX:
        return extreme(operation->type, old, value, false);
    case CUEMU_ATOMIC_INC:
        return old >= value ? 0 : old + 1;
    case CUEMU_ATOMIC_DEC:
        return old == 0 || old > value ? value : old - 1;
    case CUEMU_ATOMIC_AND:
        return old & value;
    case CUEMU_ATOMIC_OR:
        return old | value;
    case CUEMU_ATOMIC_XOR:
        return old ^ value;
    case CUEMU_ATOMIC_CAS:
        return old == expected ? value : old;
    default:
        return value;
    }
}

uint64_t atomic_read(const void *host, unsigned size)
{
    uint64_t value = 0;
    if (size == 4)
        memcpy(&value, host, 4);
    else if (size == 8)
        memcpy(&value, host, 8);
    else
        memcpy(&value, host, 2);
    return value;
}

static void write_value(void *host, uint64_t value, unsigned size)
{
    if (size == 4)
        memcpy(host, &value, 4);
    else if (size == 8)
        memcpy(host, &value, 8);
    else
        memcpy(host, &value, 2);
}

bool atomic_replace(void *host, const struct operation *operation, uint64_t old, uint64_t value)
{
    if (value == old)
        return true;
    if (operation->scope != CUEMU_SCOPE_SYSTEM) {
        write_value(host, value, operation->size);
        return true;
    }
    if (operation->size == 4)
        return __sync_bool_compare_and_swap((uint32_t *)host, (uint32_t)old, (uint32_t)value);
    if (operation->size == 8)
        return __sync_bool_compare_and_swap((uint64_t *)host, old, value);
    return __sync_bool_compare_and_swap((uint16_t *)host, (uint16_t)old, (uint16_t)value);
}

struct operation atomic_operation_of(unsigned form)
{
    const enum cuemu_type type = form >> CUEMU_ATOMIC_TYPE_SHIFT & CUEMU_ATOMIC_FIELD_MASK;
    return (struct operation){.atomic = form & CUEMU_ATOMIC_FIELD_MASK,
                              .type = type,
                              .scope = form >> CUEMU_ATOMIC_SCOPE_SHIFT & CUEMU_SCOPE_MASK,
                              .order = form >> CUEMU_ATOMIC_ORDER_SHIFT & CUEMU_ORDER_MASK,
                              .size = type_sizes[type]};
}

uint64_t atomic_apply(const struct operation *operation, uint64_t old, uint64_t value,
                      uint64_t expected)
{
    return apply(operation, old, value, expected) & atomic_mask(operation);
}

static inline void update(void *host, unsigned form, uint64_t value, bool is_shared)
{
    struct operation operation = atomic_operation_of(form);
    operation.is_shared = is_shared;
    uint64_t old = 0;
    do
        old = atomic_read(host, operation.size);
    while (!atomic_replace(host, &operation, old, atomic_apply(&operation, old, value, 0)));
}

__attribute__((flatten)) void atomic_update_global(void *host, unsigned form, uint64_t value)
{
    update(host, form, value, false);
}

__attribute__((flatten)) void atomic_update_shared(void *host, unsigned form, uint64_t value)
{
    update(host, form, value, true);
}
