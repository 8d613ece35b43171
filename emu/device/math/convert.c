/* cvt between any two types, with the GPU's NaNs. */
#include <float.h>

#include "device/math/number.h"
#include "device/math/result.h"

/* A tf32 lies at the top of its word. */
enum { TF32_SHIFT = 13 };

static uint64_t gpu_nan(enum float_format format)
{
    return float_formats[format].sign - 1;
}

uint64_t number_limit(enum float_format format, int modifiers, uint64_t bits)
{
    const struct float_layout *const layout = &float_formats[format];
    const uint64_t magnitude = bits & (layout->sign - 1);
    if (modifiers & CUEMU_WITH_SAT) {
        const uint64_t one = (uint64_t)layout->exponent_bias << layout->fraction_bits;
        return bits > layout->infinity ? 0 : bits > one ? one : bits;
    }
    if (bits == gpu_nan(format) && !(modifiers & CUEMU_WITH_SATFINITE))
        return bits;
    if ((modifiers & CUEMU_WITH_RELU) && magnitude != bits)
        return 0;
    return (modifiers & CUEMU_WITH_SATFINITE) && magnitude == layout->infinity ? bits - 1 : bits;
}

/* A NaN keeps its sign and its payload, and is made quiet. */
static double widen(enum float_format format, uint64_t bits)
{
    const double value = float_format_value(format, bits);
    if (!isnan(value))
        return value;
    const struct float_layout *const from = &float_formats[format];
    const int shift = float_formats[FLOAT_DOUBLE].fraction_bits - from->fraction_bits;
    return float_format_double(float_format_double_bits(copysign(NAN, value)) |
                               (bits & (from->sign - 1)) << shift);
}

static uint64_t round_to_single(double value, int modifiers)
{
    const int rounding = modifiers & CUEMU_ROUNDING_MASK;
    float result = cuemu_rt_double_to_float(value, rounding);
    if (!(modifiers & CUEMU_WITH_FTZ))
        return float_format_single_bits(result);
    if (fabsf(result) == FLT_MIN)
        result = cuemu_rt_flush_least_normal(CUEMU_OPERATION_MUL, rounding, value, 1, 0);
    return number_flush(FLOAT_SINGLE, float_format_single_bits(result));
}

static uint64_t round_to(enum float_format format, double value, int modifiers)
{
    if (format == FLOAT_DOUBLE)
        return float_format_double_bits(value);
    if (format == FLOAT_SINGLE)
        return round_to_single(value, modifiers);
    return float_format_narrow(format, value, modifiers & CUEMU_ROUNDING_MASK);
}

/* Only to and from a double does a NaN keep its bits, and a bfloat16's when it is just shifted. */
static uint64_t convert_nan(enum float_format to, enum float_format from, int modifiers,
                            uint64_t bits)
{
    const bool flushes = modifiers & CUEMU_WITH_FTZ;
    if (from == FLOAT_BFLOAT16 && to == FLOAT_SINGLE && !flushes)
        return bits << 16;
    if (from != FLOAT_DOUBLE && to != FLOAT_DOUBLE)
        return gpu_nan(to);
    return round_to(to, widen(from, flushes && from == FLOAT_SINGLE ? gpu_nan(from) : bits), 0);
}

static uint64_t convert_real(const struct number_type *to, enum float_format from, int modifiers,
                             uint64_t bits)
{
    const int rounding = modifiers & CUEMU_ROUNDING_MASK;
    /* On its way to a half nothing is flushed, which shows when it is rounded away from zero. */
    if ((modifiers & CUEMU_WITH_FTZ) && from == FLOAT_SINGLE && to->format != FLOAT_HALF)
        bits = number_flush(from, bits);
    double value = float_format_value(from, bits);
    if (to->is_integer)
        return cuemu_rt_float_to_integer((float)value, rounding, to->bits, to->is_signed);
    if (isnan(value))
        return modifiers & CUEMU_WITH_SAT ? 0 : convert_nan(to->format, from, modifiers, bits);
    if (modifiers & CUEMU_WITH_WHOLE)
        value = math_round_to_whole(value, rounding);
    return number_limit(to->format, modifiers, round_to(to->format, value, modifiers));
}

static uint64_t saturate_integer(const struct number_type *to, bool is_signed, uint64_t value)
{
    const uint64_t most = UINT64_MAX >> (64 - to->bits + to->is_signed);
    if (!is_signed || (int64_t)value >= 0)
        return value > most ? most : value;
    return !to->is_signed ? 0 : value < ~most ? ~most : value;
}

static uint64_t convert_integer(const struct number_type *to, bool is_signed, int modifiers,
                                uint64_t value)
{
    const int rounding = modifiers & CUEMU_ROUNDING_MASK;
    if (to->is_integer)
        return saturate_integer(to, is_signed, value);
    const uint64_t bits =
        to->format == FLOAT_DOUBLE
            ? float_format_double_bits(cuemu_rt_integer_to_double(value, is_signed, rounding))
        : to->format == FLOAT_SINGLE
            ? float_format_single_bits(cuemu_rt_integer_to_float(value, is_signed, rounding))
            : cuemu_rt_integer_to_narrow(to->format, value, is_signed, rounding);
    return number_limit(to->format, modifiers, bits);
}

uint64_t cuemu_rt_convert(int to, int from, int modifiers, uint64_t bits)
{
    const struct number_type *const result = &number_types[to], *const source = &number_types[from];
    if (source->is_integer)
        return convert_integer(result, source->is_signed, modifiers, bits);
    const uint64_t low = bits & UINT64_MAX >> (64 - source->bits);
    uint64_t converted = convert_real(result, source->format, modifiers, low);
    if (result->lanes == 2)
        converted |= convert_real(result, source->format, modifiers, bits >> source->bits)
                     << result->bits;
    return to == CUEMU_NUMBER_TF32 ? converted << TF32_SHIFT : converted;
}
