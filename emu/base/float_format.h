/* float_format.h - binary floating-point formats: their values, rounding to them, and their text.
 *
 * Device code converts with these too, and tests/intrinsics holds the results to a GPU's. A format
 * narrower than float that has a sign and subnormals needs only a row.
 */
#ifndef CUEMU_BASE_FLOAT_FORMAT_H
#define CUEMU_BASE_FLOAT_FORMAT_H

#include <cuemu/device/math_calls.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum float_format {
    FLOAT_HALF = CUEMU_NARROW_HALF,
    FLOAT_BFLOAT16 = CUEMU_NARROW_BFLOAT16,
    FLOAT_E4M3 = CUEMU_NARROW_E4M3,
    FLOAT_E5M2 = CUEMU_NARROW_E5M2,
    FLOAT_TF32, /* its 19 bits, at the low end */
    FLOAT_SINGLE,
    FLOAT_DOUBLE,
};

/* In the header, so that the row of a constant format folds into the code that reads it. */
static const struct float_layout {
    int fraction_bits, exponent_bias;
    uint64_t sign, infinity;
    int safe_digits;     /* a decimal of so many digits survives as a normal number */
    bool lacks_infinity; /* then those bits are its only NaN */
} float_formats[] = {
    [FLOAT_HALF] = {10, 15, 0x8000, 0x7c00, 3, false},
    [FLOAT_BFLOAT16] = {7, 127, 0x8000, 0x7f80, 2, false},
    [FLOAT_E4M3] = {3, 7, 0x80, 0x7f, 1, true},
    [FLOAT_E5M2] = {2, 15, 0x80, 0x7c, 1, false},
    [FLOAT_TF32] = {10, 127, 0x40000, 0x3fc00, 3, false},
    [FLOAT_SINGLE] = {23, 127, 0x80000000, 0x7f800000, 6, false},
    [FLOAT_DOUBLE] = {52, 1023, 0x8000000000000000, 0x7ff0000000000000, 15, false},
};

/* Bits above the format's are ignored. */
double float_format_value(enum float_format format, uint64_t bits);

/* The bits of the nearest value, be that zero or infinity. Ties go to even. */
uint64_t float_format_nearest(enum float_format format, long double value);

enum { FLOAT_TEXT_BYTES = 48 };

/* Writes a value of the format with the fewest digits that read back as it. A whole number below
 * 1e15 is written in full. */
void float_format_print(enum float_format format, double value, char text[FLOAT_TEXT_BYTES]);

/* The rest is for formats narrower than float, and fast enough for device arithmetic. */

/* A NaN keeps its sign and the top of its payload. */
unsigned float_format_narrow(enum float_format format, double value, enum cuemu_rounding rounding);

static inline float float_format_single(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t float_format_single_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double float_format_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t float_format_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Every NaN becomes `nan`. */
static inline float float_format_widen(enum float_format format, unsigned bits, float nan)
{
    const struct float_layout *const from = &float_formats[format];
    const struct float_layout *const to = &float_formats[FLOAT_SINGLE];
    const uint32_t magnitude = bits & (from->sign - 1);
    if (magnitude + from->lacks_infinity > from->infinity)
        return nan;
    /* With the fractions lined up, only the exponents' biases differ. */
    const uint32_t scale = (2U * to->exponent_bias - from->exponent_bias) << to->fraction_bits;
    float value = INFINITY;
    if (magnitude < from->infinity)
        value = float_format_single(magnitude << (to->fraction_bits - from->fraction_bits)) *
                float_format_single(scale);
    return bits & from->sign ? -value : value;
}

#endif
