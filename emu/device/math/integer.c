/* The integer intrinsics that loop over lanes or bits. */
#include "device/math/lanes.h"

unsigned cuemu_rt_simd(int op, int flags, int lanes, unsigned a, unsigned b)
{
    int bits = 32 / lanes;
    bool is_signed = flags & CUEMU_SIMD_SIGNED;
    unsigned result = 0;
    for (int lane = 0; lane < lanes; lane++) {
        int64_t value =
            lane_apply(op, lane_of(a, lane, bits, is_signed), lane_of(b, lane, bits, is_signed));
        if (flags & CUEMU_SIMD_SATURATE)
            value = lane_saturate(value, bits, is_signed);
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
