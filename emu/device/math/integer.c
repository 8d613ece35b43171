/* The integer intrinsics that loop over lanes or bits. */
#include <stdbool.h>

#include <cuemu/device/math_calls.h>

static int64_t lane_of(unsigned word, int lane, int bits, bool is_signed)
{
    int64_t range = INT64_C(1) << bits, value = (int64_t)(word >> lane * bits) & (range - 1);
    return is_signed && value >= range / 2 ? value - range : value;
}

static int64_t apply(int op, int64_t a, int64_t b)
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

static int64_t saturate(int64_t value, int bits, bool is_signed)
{
    int64_t least = is_signed ? -(INT64_C(1) << (bits - 1)) : 0;
    int64_t most = least + (INT64_C(1) << bits) - 1;
    return value < least ? least : value > most ? most : value;
}

unsigned cuemu_rt_simd(int op, int flags, int lanes, unsigned a, unsigned b)
{
    int bits = 32 / lanes;
    bool is_signed = flags & CUEMU_SIMD_SIGNED;
    unsigned result = 0;
    for (int lane = 0; lane < lanes; lane++) {
        int64_t value =
            apply(op, lane_of(a, lane, bits, is_signed), lane_of(b, lane, bits, is_signed));
        if (flags & CUEMU_SIMD_SATURATE)
            value = saturate(value, bits, is_signed);
        if (flags & CUEMU_SIMD_MASK)
            value = -value;
        int place = op == CUEMU_SIMD_DISTANCE_SUM ? 0 : lane * bits;
        result += (unsigned)lane_of((unsigned)value, 0, bits, false) << place;
    }
    return result;
}

unsigned cuemu_rt_dot(int count, int a_is_signed, int b_is_signed, unsigned a, unsigned b)
{
    int64_t sum = 0;
    for (int lane = 0; lane < count; lane++)
        sum += lane_of(a, lane, 32 / count, a_is_signed) * lane_of(b, lane, 8, b_is_signed);
    return (unsigned)sum;
}

unsigned cuemu_rt_find_nth_set(unsigned mask, unsigned base, int offset)
{
    if (offset == 0)
        return base < 32 && (mask >> base & 1) ? base : UINT32_MAX;
    int step = offset > 0 ? 1 : -1;
    for (unsigned place = base; place < 32; place += step) {
        if (mask >> place & 1)
            offset -= step;
        if (offset == 0)
            return place;
    }
    return UINT32_MAX;
}
