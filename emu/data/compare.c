#include "data/compare.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum verdict { VERDICT_EQUAL, VERDICT_SKIPPED, VERDICT_CLOSE, VERDICT_WRONG };

struct number {
    enum scalar scalar;
    uint64_t bits;
    bool is_written;
};

static const struct tolerance hopeless = {INFINITY, INFINITY, UINT64_MAX};

static struct number number_at(const struct array *array, size_t index, size_t field_index)
{
    const struct field *field = &array->layout.fields[field_index];
    return (struct number){field->scalar, field_load(field, array_element(array, index)),
                           array_is_written(array, index, field)};
}

/* Counted in the coarser of the two types. */
static uint64_t ulps_between(struct number a, struct number b)
{
    if (!scalar_is_float(a.scalar))
        return UINT64_MAX;
    enum scalar scalar = a.scalar;
    if (scalar_is_float(b.scalar) && scalar_precision(b.scalar) < scalar_precision(scalar))
        scalar = b.scalar;
    long double x = scalar_value(a.scalar, a.bits), y = scalar_value(b.scalar, b.bits);
    uint64_t from = scalar_round(scalar, fabsl(x)), to = scalar_round(scalar, fabsl(y));
    uint64_t distance = (x < 0) != (y < 0) ? from + to : from > to ? from - to : to - from;
    return distance ? distance : 1;
}

static void widen(struct tolerance *needed, struct tolerance other)
{
    needed->atol = fmax(needed->atol, other.atol);
    needed->rtol = fmax(needed->rtol, other.rtol);
    if (other.ulp > needed->ulp)
        needed->ulp = other.ulp;
}

static double rounded_up(long double value)
{
    double near = (double)value;
    return near < value ? nextafter(near, INFINITY) : near;
}

static enum verdict compare_numbers(struct number actual, struct number expected,
                                    const struct tolerance *tolerance, enum unwritten_rule rule,
                                    struct comparison *comparison)
{
    struct tolerance *const needed = &comparison->needed;
    if (!actual.is_written || !expected.is_written) {
        if (rule == UNWRITTEN_SKIPPED || actual.is_written == expected.is_written)
            return VERDICT_SKIPPED;
        widen(needed, hopeless);
        return VERDICT_WRONG;
    }
    if (actual.scalar == expected.scalar && actual.bits == expected.bits)
        return VERDICT_EQUAL;
    long double a = scalar_value(actual.scalar, actual.bits);
    long double e = scalar_value(expected.scalar, expected.bits);
    if (a == e || (isnan(a) && isnan(e)))
        return VERDICT_EQUAL;
    if (!isfinite(a) || !isfinite(e)) {
        widen(needed, hopeless);
        return VERDICT_WRONG;
    }
    long double gap = fabsl(a - e);
    uint64_t ulps = ulps_between(actual, expected);
    widen(needed, (struct tolerance){e == 0 ? INFINITY : rounded_up(gap / fabsl(e)),
                                     rounded_up(gap), ulps});
    bool passes = gap <= tolerance->atol + tolerance->rtol * fabsl(e) ||
                  (ulps != UINT64_MAX && ulps <= tolerance->ulp);
    if (!passes)
        comparison->largest_wrong = fmax(comparison->largest_wrong, (double)gap);
    return passes ? VERDICT_CLOSE : VERDICT_WRONG;
}

static struct unequal unequal_of(struct number actual, struct number expected, struct mismatch at,
                                 enum verdict verdict)
{
    long double a = scalar_value(actual.scalar, actual.bits);
    long double e = scalar_value(expected.scalar, expected.bits);
    bool has_ulps = isfinite(a) && isfinite(e) && a != e;
    return (struct unequal){at, a, e, has_ulps ? ulps_between(actual, expected) : UINT64_MAX,
                            verdict != VERDICT_WRONG};
}

static bool are_identical(const struct array *a, const struct array *b)
{
    return array_size(a) > 0 && array_size(a) == array_size(b) && !a->written && !b->written &&
           layout_is_uniform(&a->layout) && layout_is_uniform(&b->layout) &&
           a->layout.fields[0].scalar == b->layout.fields[0].scalar &&
           memcmp(a->bytes, b->bytes, array_size(a)) == 0;
}

bool compare_arrays(const struct array *actual, const struct array *expected,
                    const struct tolerance *tolerance, enum unwritten_rule rule,
                    struct comparison *comparison)
{
    return compare_visiting(actual, expected, tolerance, rule, comparison, NULL, NULL);
}

bool compare_visiting(const struct array *actual, const struct array *expected,
                      const struct tolerance *tolerance, enum unwritten_rule rule,
                      struct comparison *comparison,
                      void (*visit)(void *context, const struct unequal *pair), void *context)
{
    *comparison = (struct comparison){0};
    size_t width = actual->layout.field_count, expected_width = expected->layout.field_count;
    if (actual->count * width != expected->count * expected_width) {
        comparison->sizes_differ = true;
        return false;
    }
    if (are_identical(actual, expected))
        return true;
    struct mismatch at = {0};
    for (; at.index < actual->count; at.index++) {
        enum verdict worst = VERDICT_EQUAL;
        for (at.field = 0; at.field < width; at.field++) {
            struct number a = number_at(actual, at.index, at.field);
            struct number e = number_at(expected, at.expected_index, at.expected_field);
            enum verdict verdict = compare_numbers(a, e, tolerance, rule, comparison);
            if (visit && a.is_written && e.is_written &&
                (a.bits != e.bits || a.scalar != e.scalar)) {
                struct unequal pair = unequal_of(a, e, at, verdict);
                visit(context, &pair);
            }
            if (verdict == VERDICT_WRONG && worst != VERDICT_WRONG &&
                comparison->first_count < MISMATCHES_KEPT)
                comparison->first[comparison->first_count++] = at;
            if (verdict > worst)
                worst = verdict;
            if (++at.expected_field == expected_width) {
                at.expected_field = 0;
                at.expected_index++;
            }
        }
        comparison->wrong_count += worst == VERDICT_WRONG;
        comparison->inexact_count += worst == VERDICT_CLOSE;
        comparison->skipped_count += worst == VERDICT_SKIPPED;
    }
    return comparison->wrong_count == 0;
}

void compare_list(const struct comparison *comparison, const char *name, const struct array *actual,
                  const struct array *expected, const char *word, struct text *text)
{
    for (size_t i = 0; i < comparison->first_count; i++) {
        const struct mismatch *at = &comparison->first[i];
        const struct field *field = &actual->layout.fields[at->field];
        const struct field *other = &expected->layout.fields[at->expected_field];
        text_add(text, "  ");
        array_format_place(actual, name, at->index, field, text);
        if (array_is_written(actual, at->index, field)) {
            text_add(text, " = ");
            array_format_field(actual, at->index, field, text);
        } else {
            text_add(text, " was never written");
        }
        text_addf(text, ", %s ", word);
        if (array_is_written(expected, at->expected_index, other))
            array_format_field(expected, at->expected_index, other, text);
        else
            text_add(text, "(never written)");
        text_add(text, "\n");
    }
    if (comparison->wrong_count > comparison->first_count)
        text_addf(text, "  and %zu more\n", comparison->wrong_count - comparison->first_count);
}

/* A bound with two significant digits that is no less than the one given. */
static double two_digits_above(double bound)
{
    char digits[SCALAR_TEXT_BYTES];
    snprintf(digits, sizeof digits, "%.1e", bound);
    double near = strtod(digits, NULL);
    if (near >= bound)
        return near;
    return (double)(near + powl(10, strtol(strchr(digits, 'e') + 1, NULL, 10) - 1));
}

bool compare_suggest(const struct comparison *comparison, struct text *text)
{
    const struct tolerance *needed = &comparison->needed;
    if (comparison->sizes_differ || !isfinite(needed->atol))
        return false;
    bool has_rtol = isfinite(needed->rtol), has_ulp = needed->ulp != UINT64_MAX;
    text_addf(text, "--atol %g", two_digits_above(needed->atol));
    if (has_rtol)
        text_addf(text, "%s --rtol %g", has_ulp ? "," : " or", two_digits_above(needed->rtol));
    if (has_ulp)
        text_addf(text, " or --ulp %" PRIu64, needed->ulp);
    return true;
}

bool tolerance_set(struct tolerance *tolerance, const char *flag, const char *value,
                   struct error *error)
{
    bool is_ulp = strcmp(flag, "--ulp") == 0;
    long double number;
    bool ok = scalar_parse(is_ulp ? SCALAR_U64 : SCALAR_F64, value, &number) && number >= 0 &&
              isfinite((double)number);
    if (is_ulp)
        return (ok && scalar_bits(SCALAR_U64, number, &tolerance->ulp, NULL)) ||
               FAIL(error, "--ulp takes a whole number from 0 up, such as 4, not '%s'", value);
    if (!ok)
        return FAIL(error, "%s takes a number from 0 up, such as 1e-5, not '%s'", flag, value);
    *(strcmp(flag, "--rtol") == 0 ? &tolerance->rtol : &tolerance->atol) = (double)number;
    return true;
}
