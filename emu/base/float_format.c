#include "base/float_format.h"

#include <float.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { DOUBLE_FRACTION_BITS = DBL_MANT_DIG - 1, DOUBLE_BIAS = DBL_MAX_EXP - 1 };

union word {
    uint32_t bits32;
    uint64_t bits64;
    float f32;
    double f64;
};

static bool rounds_away(enum cuemu_rounding rounding, bool is_negative)
{
    return rounding == (is_negative ? CUEMU_ROUND_rd : CUEMU_ROUND_ru);
}

/* The bits of a finite, nonzero magnitude. They exceed infinity's if it is too large. */
static uint64_t round_magnitude(const struct float_layout *to, double value,
                                enum cuemu_rounding rounding)
{
    const uint64_t bits = (union word){.f64 = value}.bits64;
    const int exponent = (int)(bits >> DOUBLE_FRACTION_BITS & 0x7ff) - DOUBLE_BIAS;
    const uint64_t one = UINT64_C(1) << DOUBLE_FRACTION_BITS;
    const uint64_t significand = (bits & (one - 1)) | one;

    const int above_least = exponent + to->exponent_bias - 1;
    int dropped = DOUBLE_FRACTION_BITS - to->fraction_bits - (above_least < 0 ? above_least : 0);
    if (dropped > 63)
        dropped = 63;
    uint64_t kept = significand >> dropped;
    const uint64_t rest = significand - (kept << dropped), tie = UINT64_C(1) << (dropped - 1);
    if (rounding == CUEMU_ROUND_rn)
        kept += rest > tie || (rest == tie && (kept & 1));
    else
        kept += rest && rounds_away(rounding, value < 0);
    /* The leading one, and any carry out of the fraction, add to the exponent. */
    return kept + (above_least > 0 ? (uint64_t)above_least << to->fraction_bits : 0);
}

static unsigned quiet_payload(const struct float_layout *to, double nan)
{
    const uint64_t bits = (union word){.f64 = nan}.bits64;
    const unsigned quiet = 1U << (to->fraction_bits - 1);
    return quiet | (bits >> (DOUBLE_FRACTION_BITS - to->fraction_bits) & (quiet - 1));
}

unsigned float_format_narrow(enum float_format format, double value, enum cuemu_rounding rounding)
{
    const struct float_layout *const to = &float_formats[format];
    const unsigned sign = (signbit(value) != 0) * to->sign, infinity = to->infinity;
    if (!isfinite(value))
        return sign | infinity | (isnan(value) ? quiet_payload(to, value) : 0);
    const uint64_t magnitude = value == 0 ? 0 : round_magnitude(to, value, rounding);
    if (magnitude < infinity)
        return sign | (unsigned)magnitude;
    const bool overflows = rounding == CUEMU_ROUND_rn || rounds_away(rounding, sign);
    return sign | (overflows ? infinity : infinity - 1);
}

double float_format_value(enum float_format format, uint64_t bits)
{
    if (format == FLOAT_DOUBLE)
        return (union word){.bits64 = bits}.f64;
    if (format == FLOAT_SINGLE)
        return float_format_single(bits);
    return float_format_widen(format, bits, bits & float_formats[format].sign ? -NAN : NAN);
}

uint64_t float_format_nearest(enum float_format format, long double value)
{
    if (format == FLOAT_SINGLE)
        return (union word){.f32 = (float)value}.bits32;
    union word near = {.f64 = (double)value};
    if (format == FLOAT_DOUBLE)
        return near.bits64;
    /* An inexact double is made odd, so that it cannot pass for a tie in the second rounding. */
    if (isfinite(near.f64) && near.f64 != value && !(near.bits64 & 1))
        near.f64 = nexttoward(near.f64, value);
    return float_format_narrow(format, near.f64, CUEMU_ROUND_rn);
}

void float_format_print(enum float_format format, double value, char text[FLOAT_TEXT_BYTES])
{
    if (!isfinite(value)) {
        snprintf(text, FLOAT_TEXT_BYTES, "%s", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
        return;
    }
    if (value == trunc(value) && fabs(value) < 1e15) {
        snprintf(text, FLOAT_TEXT_BYTES, "%.0f", value);
        return;
    }
    /* A normal value that needs fewer than the safe digits prints so under %g. */
    const uint64_t bits = float_format_nearest(format, value);
    const struct float_layout *const layout = &float_formats[format];
    for (int digits = bits & layout->infinity ? layout->safe_digits : 1; digits <= DBL_DECIMAL_DIG;
         digits++) {
        snprintf(text, FLOAT_TEXT_BYTES, "%.*g", digits, value);
        const double back = format == FLOAT_SINGLE ? strtof(text, NULL) : strtod(text, NULL);
        if (float_format_nearest(format, back) == bits)
            break;
    }
    /* Bare digits would claim to be the exact value. */
    if (!strpbrk(text, ".e"))
        snprintf(text, FLOAT_TEXT_BYTES, "%.0f", value);
}
