#include "data/scalar.h"

#include "base/bits.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

static const struct {
    const char *name;
    unsigned size;
    bool is_signed;
    bool is_float;
    enum float_format format;
} scalars[] = {
    [SCALAR_BOOL] = {"bool", .size = 1},
    [SCALAR_I8] = {"signed char", .size = 1, .is_signed = true},
    [SCALAR_U8] = {"unsigned char", .size = 1},
    [SCALAR_I16] = {"short", .size = 2, .is_signed = true},
    [SCALAR_U16] = {"unsigned short", .size = 2},
    [SCALAR_I32] = {"int", .size = 4, .is_signed = true},
    [SCALAR_U32] = {"unsigned int", .size = 4},
    [SCALAR_I64] = {"long long", .size = 8, .is_signed = true},
    [SCALAR_U64] = {"unsigned long long", .size = 8},
    [SCALAR_E4M3] = {"fp8 e4m3", .size = 1, .is_signed = true, .is_float = true,
                     .format = FLOAT_E4M3},
    [SCALAR_E5M2] = {"fp8 e5m2", .size = 1, .is_signed = true, .is_float = true,
                     .format = FLOAT_E5M2},
    [SCALAR_F16] = {"half", .size = 2, .is_signed = true, .is_float = true, .format = FLOAT_HALF},
    [SCALAR_BF16] = {"bfloat16", .size = 2, .is_signed = true, .is_float = true,
                     .format = FLOAT_BFLOAT16},
    [SCALAR_F32] = {"float", .size = 4, .is_signed = true, .is_float = true,
                    .format = FLOAT_SINGLE},
    [SCALAR_F64] = {"double", .size = 8, .is_signed = true, .is_float = true,
                    .format = FLOAT_DOUBLE},
    [SCALAR_POINTER] = {"pointer", .size = 8},
};

const char *scalar_name(enum scalar scalar)
{
    return scalars[scalar].name;
}

unsigned scalar_size(enum scalar scalar)
{
    return scalars[scalar].size;
}

bool scalar_is_float(enum scalar scalar)
{
    return scalars[scalar].is_float;
}

bool scalar_is_signed(enum scalar scalar)
{
    return scalars[scalar].is_signed;
}

unsigned scalar_precision(enum scalar scalar)
{
    return (unsigned)float_formats[scalars[scalar].format].fraction_bits + 1;
}

bool scalar_integer(size_t size, bool is_signed, enum scalar *scalar)
{
    for (enum scalar each = SCALAR_I8; each <= SCALAR_U64; each++) {
        if (scalars[each].size == size && scalars[each].is_signed == is_signed) {
            *scalar = each;
            return true;
        }
    }
    return false;
}

bool scalar_of_format(enum float_format format, enum scalar *scalar)
{
    for (*scalar = 0; *scalar < SCALAR_POINTER; ++*scalar)
        if (scalars[*scalar].is_float && scalars[*scalar].format == format)
            return true;
    return false;
}

long double scalar_value(enum scalar scalar, uint64_t bits)
{
    if (scalar_is_float(scalar))
        return float_format_value(scalars[scalar].format, bits);
    if (scalar_is_signed(scalar))
        return (int64_t)bits_extend(bits, 8 * scalar_size(scalar), true);
    return bits;
}

uint64_t scalar_round(enum scalar scalar, long double value)
{
    return float_format_nearest(scalars[scalar].format, value);
}

static void scalar_range(enum scalar scalar, long double *low, long double *high)
{
    if (scalar_is_float(scalar)) {
        *high = scalar_value(scalar, scalar_round(scalar, INFINITY) - 1);
        *low = -*high;
        return;
    }
    uint64_t most = UINT64_MAX >> (64 - 8 * scalar_size(scalar) + scalar_is_signed(scalar));
    *high = scalar == SCALAR_BOOL ? 1 : most;
    *low = scalar_is_signed(scalar) ? -*high - 1 : 0;
}

static bool float_bits(enum scalar scalar, long double value, uint64_t *bits, struct error *error)
{
    *bits = scalar_round(scalar, value);
    long double rounded = scalar_value(scalar, *bits), low, high;
    if (!isfinite(rounded) && !isnan(value) && rounded != value) {
        scalar_range(scalar, &low, &high);
        return FAIL(error, "does not fit %s, whose largest value is %Lg", scalar_name(scalar),
                    high);
    }
    if (rounded == 0 && value != 0)
        return FAIL(error,
                    "does not fit %s: it would become 0, as the least value is %Lg; make it 0 if "
                    "that will do",
                    scalar_name(scalar), scalar_value(scalar, 1));
    return true;
}

bool scalar_bits(enum scalar scalar, long double value, uint64_t *bits, struct error *error)
{
    if (scalar_is_float(scalar))
        return float_bits(scalar, value, bits, error);
    long double low, high;
    scalar_range(scalar, &low, &high);
    if (!(value >= low && value <= high))
        return FAIL(error, "does not fit %s, which holds %.0Lf to %.0Lf", scalar_name(scalar), low,
                    high);
    if (value != truncl(value))
        return FAIL(error, "does not fit %s, which holds whole numbers only", scalar_name(scalar));
    *bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    *bits &= UINT64_MAX >> (64 - 8 * scalar_size(scalar));
    return true;
}

static bool is_literal_suffix(const char *text)
{
    static const char *const suffixes[] = {"", "f", "u", "l", "ul", "ll", "ull"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        if (strcasecmp(text, suffixes[i]) == 0)
            return true;
    return false;
}

bool scalar_parse(enum scalar scalar, const char *text, long double *value)
{
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0) {
        *value = tolower((unsigned char)text[0]) == 't';
        return true;
    }
    char *end;
    errno = 0;
    *value = strtold(text, &end);
    if (end == text || isspace((unsigned char)text[0]) || !is_literal_suffix(end))
        return false;
    if (errno == ERANGE) {
        /* Keep it finite and nonzero, so that it is refused as too large or too small. */
        *value = copysignl(isinf(*value) ? LDBL_MAX : LDBL_MIN, *value);
        return true;
    }
    if (!isfinite(*value))
        return *end == '\0';
    /* Rounding to long double first could make a tie out of what is none. */
    if (scalar == SCALAR_F32 || scalar == SCALAR_F64) {
        double direct = scalar == SCALAR_F32 ? strtof(text, NULL) : strtod(text, NULL);
        if (isfinite(direct) && direct != 0)
            *value = direct;
    }
    return true;
}

const char *scalar_format(enum scalar scalar, uint64_t bits, char text[SCALAR_TEXT_BYTES])
{
    if (scalar_is_float(scalar))
        float_format_print(scalars[scalar].format, (double)scalar_value(scalar, bits), text);
    else if (scalar == SCALAR_POINTER)
        snprintf(text, SCALAR_TEXT_BYTES, "0x%" PRIx64, bits);
    else if (scalar_is_signed(scalar))
        snprintf(text, SCALAR_TEXT_BYTES, "%" PRId64, (int64_t)scalar_value(scalar, bits));
    else
        snprintf(text, SCALAR_TEXT_BYTES, "%" PRIu64, bits);
    return text;
}
