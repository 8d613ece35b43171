/* The video instructions.
 *
 * Today's GPUs have none, and ptxas builds them of others. On single values its results differ from
 * the PTX manual's where one overflows, saturates or goes to .h1. These are the GPU's.
 */
#include <cuemu/device/instruction_calls.h>

#include "device/math/lanes.h"

static bool is_shift(int op)
{
    return op == CUEMU_SIMD_LEFT || op == CUEMU_SIMD_RIGHT;
}

static int64_t video_apply(int op, int64_t a, int64_t b)
{
    if (!is_shift(op))
        return lane_apply(op, a, b);
    const int count = b < 32 ? (int)b : 32;
    return op == CUEMU_SIMD_LEFT ? (int64_t)((uint64_t)a << count) : a >> count;
}

static int64_t video_saturate(int op, bool is_signed, unsigned part, int64_t value)
{
    enum { ABOVE_34_BITS = 30 };
    if (op == CUEMU_SIMD_LEFT)
        return lane_saturate((int64_t)((uint64_t)value << ABOVE_34_BITS) >> ABOVE_34_BITS, 32,
                             is_signed);
    if (part == UINT32_MAX || op == CUEMU_SIMD_RIGHT)
        return is_signed ? lane_saturate(value, 32, true) : value < 0 ? 0 : value;
    const int64_t most = part >> __builtin_ctz(part) >> is_signed;
    return value < 0 || value > most ? most : value;
}

static unsigned video_extreme(int op, int flags, int join, int64_t value, unsigned c)
{
    const bool is_signed = flags & CUEMU_VIDEO_SIGNED;
    if (op == CUEMU_SIMD_ADD || op == CUEMU_SIMD_SUB ||
        (is_shift(op) && (flags & CUEMU_VIDEO_SATURATE)))
        value = (int32_t)value;
    const bool is_less = is_signed ? value < (int32_t)c : (uint64_t)value < c;
    return is_less == (join == CUEMU_JOIN_MIN) ? (unsigned)value : c;
}

unsigned cuemu_rt_video(int op, int flags, int join, unsigned part, int64_t a, int64_t b,
                        unsigned c)
{
    int64_t value = video_apply(op, a, b);
    if (flags & CUEMU_VIDEO_SATURATE)
        value = video_saturate(op, flags & CUEMU_VIDEO_SIGNED, part, value);
    if (join == CUEMU_JOIN_ADD)
        return (unsigned)value + c;
    if (join != CUEMU_JOIN_NONE)
        return video_extreme(op, flags, join, value, c);
    const int place = part == 0xffff0000 ? 0 : __builtin_ctz(part);
    return (c & ~part) | ((unsigned)value << place & part);
}

unsigned cuemu_rt_video_lanes(int op, int flags, int lanes, unsigned part, unsigned a, unsigned b,
                              unsigned c)
{
    const int bits = 32 / lanes;
    for (int lane = 0; lane < lanes; lane++) {
        const unsigned place = part & ((1U << bits) - 1) << lane * bits;
        int64_t value = lane_apply(op, lane_of(a, lane, bits, flags & CUEMU_VIDEO_SIGNED_A),
                                   lane_of(b, lane, bits, flags & CUEMU_VIDEO_SIGNED_B));
        if (flags & CUEMU_VIDEO_SATURATE)
            value = lane_saturate(value, bits, flags & CUEMU_VIDEO_SIGNED);
        if (flags & CUEMU_VIDEO_ACCUMULATE)
            c += place ? (unsigned)value : 0;
        else
            c = (c & ~place) | ((unsigned)value << lane * bits & place);
    }
    return c;
}

unsigned cuemu_rt_video_multiply_add(int flags, int shift, int32_t a, int32_t b, int32_t c)
{
    const bool is_signed = flags & (CUEMU_VIDEO_SIGNED_A | CUEMU_VIDEO_SIGNED_B |
                                    CUEMU_VIDEO_NEGATE_PRODUCT | CUEMU_VIDEO_NEGATE_C);
    const int64_t product = (int64_t)a * b;
    const int64_t sum = (flags & CUEMU_VIDEO_NEGATE_PRODUCT ? -product : product) +
                        (flags & CUEMU_VIDEO_NEGATE_C ? -(int64_t)c : c) +
                        ((flags & CUEMU_VIDEO_PLUS_ONE) != 0);
    const int64_t scaled = is_signed ? sum >> shift : (int64_t)((uint64_t)sum >> shift);
    return (unsigned)(flags & CUEMU_VIDEO_SATURATE ? lane_saturate(scaled, 32, is_signed) : scaled);
}
