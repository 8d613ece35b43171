#include "data/generate.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_INTEGER_BOUND = 100 };

/* Large inputs are nearly all of a few types, which get loops of their own. */
static bool is_all(const struct array *array, enum scalar scalar)
{
    return layout_is_uniform(&array->layout) && array->layout.fields[0].scalar == scalar;
}

bool generate_iota(struct array *array, struct error *error)
{
    const struct layout *layout = &array->layout;
    size_t numbers = array->count * layout->field_count;
    if (numbers > 0 && is_all(array, SCALAR_F32)) {
        for (size_t i = 0; i < numbers; i++)
            ((float *)array->bytes)[i] = (float)(int64_t)i;
        return true;
    }
    if (numbers > 0 && numbers <= INT32_MAX &&
        (is_all(array, SCALAR_I32) || is_all(array, SCALAR_U32))) {
        for (size_t i = 0; i < numbers; i++)
            ((uint32_t *)array->bytes)[i] = i;
        return true;
    }
    for (size_t i = 0; i < numbers; i++)
        if (!field_assign(&layout->fields[i % layout->field_count],
                          array_element(array, i / layout->field_count), i, error))
            return FAIL(error, "%zu %s", i, error->message);
    return true;
}

/* SplitMix64. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* The range for one field. Integers are `first` plus 0 to `span`. */
struct interval {
    double low, high;
    uint64_t first, span;
};

static bool check_bound(const struct field *field, long double bound, struct error *error)
{
    unsigned char element[2 * sizeof(uint64_t)] = {0};
    struct field alone = *field;
    alone.offset = 0;
    return field_assign(&alone, element, bound, error) ||
           FAIL(error, "%.20Lg %s", bound, error->message);
}

static bool find_interval(const struct field *field, const struct random_range *given,
                          struct interval *interval, struct error *error)
{
    enum scalar scalar = field->scalar;
    struct random_range range = {0, scalar_is_float(scalar) ? 1 : DEFAULT_INTEGER_BOUND};
    if (scalar == SCALAR_BOOL || field->bit_size)
        range.high = scalar == SCALAR_BOOL
                         ? 2
                         : fminl(range.high, ldexpl(1, field->bit_size - scalar_is_signed(scalar)));
    range = given ? *given : range;
    if (!(range.low < range.high) || !isfinite(range.high - range.low))
        return FAIL(error, "LOW must be less than HIGH, which is itself left out");
    if (scalar_is_float(scalar)) {
        interval->low = (double)scalar_value(scalar, scalar_round(scalar, range.low));
        interval->high = (double)scalar_value(scalar, scalar_round(scalar, range.high));
        return check_bound(field, range.low, error) && check_bound(field, range.high, error);
    }
    long double first = ceill(range.low), last = ceill(range.high) - 1;
    if (first > last)
        return FAIL(error, "there is no whole number from LOW up to HIGH");
    if (!check_bound(field, first, error) || !check_bound(field, last, error))
        return false;
    interval->span = (uint64_t)(last - first);
    return scalar_bits(scalar, first, &interval->first, error);
}

static double between(const struct interval *interval, uint64_t random)
{
    double fraction = (double)(int64_t)(random >> 11) * 0x1p-53;
    /* In two steps, so that no compiler fuses them and changes the last bit. */
    volatile double from_low = interval->low * (1 - fraction),
                    from_high = interval->high * fraction;
    return from_low + from_high;
}

static uint64_t draw(const struct field *field, const struct interval *interval, uint64_t random)
{
    if (!scalar_is_float(field->scalar))
        return interval->first +
               (uint64_t)(((unsigned __int128)random * interval->span + random) >> 64);
    uint64_t bits = scalar_round(field->scalar, between(interval, random));
    long double value = scalar_value(field->scalar, bits);
    bool is_inside = value >= interval->low && value < interval->high;
    return is_inside ? bits : scalar_round(field->scalar, interval->low);
}

static void draw_floats(float *floats, size_t count, const struct interval *interval,
                        uint64_t state)
{
    for (size_t i = 0; i < count; i++) {
        float value = (float)between(interval, next_random(&state));
        floats[i] = value < interval->high ? value : (float)interval->low;
    }
}

bool generate_random(struct array *array, uint64_t seed, const struct random_range *range,
                     struct error *error)
{
    const struct layout *layout = &array->layout;
    struct interval *intervals = alloc_zeroed(layout->field_count + 1, sizeof *intervals);
    bool ok = true;
    for (size_t k = 0; ok && k < layout->field_count; k++)
        ok = find_interval(&layout->fields[k], range, &intervals[k], error);
    uint64_t state = next_random(&seed);
    if (ok && layout->field_count > 0 && is_all(array, SCALAR_F32)) {
        draw_floats((float *)array->bytes, array->count * layout->field_count, intervals, state);
    } else {
        for (size_t i = 0; ok && i < array->count; i++)
            for (size_t k = 0; k < layout->field_count; k++)
                field_store(&layout->fields[k], array_element(array, i),
                            draw(&layout->fields[k], &intervals[k], next_random(&state)));
    }
    free(intervals);
    return ok;
}

void generate_repeats(struct array *array)
{
    size_t size = array_size(array);
    for (size_t done = array->layout.size; done < size; done *= 2)
        memcpy(array->bytes + done, array->bytes, done < size - done ? done : size - done);
}
