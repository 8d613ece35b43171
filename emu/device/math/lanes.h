/* lanes.h - integer arithmetic on the 8-bit, 16-bit and 32-bit parts of a word. */
#ifndef CUEMU_DEVICE_MATH_LANES_H
#define CUEMU_DEVICE_MATH_LANES_H

#include <stdbool.h>

#include <cuemu/device/math_calls.h>

static inline int64_t lane_of(unsigned word, int lane, int bits, bool is_signed)
{
    int64_t range = INT64_C(1) << bits, value = (int64_t)(word >> lane * bits) & (range - 1);
    return is_signed && value >= range / 2 ? value - range : value;
}

static inline int64_t lane_apply(int op, int64_t a, int64_t b)
{
    switch (op) {
    case CUEMU_SIMD_ADD:
        return a + b;
    case CUEMU_SIMD_SUB:
        return a - b;
    case CUEMU_SIMD_AVERAGE:
        return (a + b + (a + b >= 0)) >> 1;
    case CUEMU_SIMD_HALF_SUM:
        return (a + b) >> 1;
    case CUEMU_SIMD_MIN:
        return a < b ? a : b;
    case CUEMU_SIMD_MAX:
        return a > b ? a : b;
    case CUEMU_SIMD_EQ:
        return a == b;
    case CUEMU_SIMD_NE:
        return a != b;
    case CUEMU_SIMD_LT:
        return a < b;
    case CUEMU_SIMD_LE:
        return a <= b;
    case CUEMU_SIMD_GT:
        return a > b;
    case CUEMU_SIMD_GE:
        return a >= b;
    default:
        return a > b ? a - b : b - a;
    }
}

static inline int64_t lane_saturate(int64_t value, int bits, bool is_signed)
{
    int64_t least = is_signed ? -(INT64_C(1) << (bits - 1)) : 0;
    int64_t most = least + (INT64_C(1) << bits) - 1;
    return value < least ? least : value > most ? most : value;
}

#endif
