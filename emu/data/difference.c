#include "data/difference.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A GPU tries one order and the emulator a few others, so its value may lie beyond theirs. */
    ORDER_MARGIN = 8,
    ROUNDING_ULPS = 16,
    SHORT_ROUNDING_ULPS = 2, /* for half and bfloat16, whose ULP is already a tenth of a percent */
};

static const struct tolerance exact;

struct spread_walk {
    struct spread *spread;
    size_t count;
    uint64_t seed;
};

static void note_spread(void *context, const struct unequal *pair)
{
    struct spread_walk *walk = context;
    struct spread *spread = walk->spread;
    if (pair->passes)
        return;
    if (!spread->varies) {
        spread->varies = alloc_zeroed(walk->count, sizeof(bool));
        spread->seed = walk->seed;
    }
    spread->varies[pair->at.index] = true;
    long double gap = fabsl(pair->actual - pair->expected);
    spread->widest = fmaxl(spread->widest, isnan(gap) ? INFINITY : gap);
}

void difference_spread_add(struct spread *spread, const struct array *first,
                           const struct array *again, uint64_t seed)
{
    struct comparison comparison;
    struct spread_walk walk = {spread, first->count, seed};
    compare_visiting(first, again, &exact, UNWRITTEN_SKIPPED, &comparison, note_spread, &walk);
}

void difference_spread_free(struct spread *spread)
{
    free(spread->varies);
    *spread = (struct spread){0};
}

struct walk {
    struct difference *difference;
    long double *typical; /* for each field of the reference; negative until it is needed */
    size_t last_index;
};

/* The geometric mean of a field's magnitudes, which a few huge values do not sway. */
static long double typical_magnitude(const struct array *array, const struct field *field)
{
    double log_sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < array->count; i++) {
        double value = scalar_value(field->scalar, field_load(field, array_element(array, i)));
        if (value != 0 && isfinite(value) && array_is_written(array, i, field)) {
            log_sum += log(fabs(value));
            count++;
        }
    }
    return count ? exp(log_sum / count) : 0;
}

/* A sum that cancels keeps the absolute error of its terms, so it is many ULP from its twin. */
static bool is_rounding(struct walk *walk, const struct unequal *pair, long double gap)
{
    const struct array *reference = walk->difference->reference;
    const struct field *field = &reference->layout.fields[pair->at.expected_field];
    if (pair->ulps == UINT64_MAX || !scalar_is_float(field->scalar))
        return false;
    unsigned allowed = scalar_size(field->scalar) <= 2 ? SHORT_ROUNDING_ULPS : ROUNDING_ULPS;
    if (pair->ulps <= allowed)
        return true;
    long double *typical = &walk->typical[pair->at.expected_field];
    if (*typical < 0)
        *typical = typical_magnitude(reference, field);
    return gap <= allowed * ldexpl(*typical, 1 - (int)scalar_precision(field->scalar));
}

static enum cause cause_of(struct walk *walk, const struct unequal *pair, long double gap)
{
    const struct spread *spread = walk->difference->spread;
    bool buffer_varies = spread && spread->varies;
    if (buffer_varies && spread->varies[pair->at.expected_index] &&
        (gap <= ORDER_MARGIN * spread->widest || isinf(spread->widest)))
        return CAUSE_ORDER;
    if (!is_rounding(walk, pair, gap))
        return CAUSE_REAL;
    /* Among many sums that vary, some come out alike in the few orders that were tried. */
    return buffer_varies ? CAUSE_ORDER : CAUSE_ROUNDING;
}

static void keep_largest(struct largest *largest, long double value, struct mismatch at)
{
    if (value > largest->value)
        *largest = (struct largest){value, at};
}

static void note_difference(void *context, const struct unequal *pair)
{
    struct walk *walk = context;
    struct difference *difference = walk->difference;
    bool both_nan = isnan(pair->actual) && isnan(pair->expected);
    if (both_nan || pair->actual == pair->expected) {
        difference->nan_bits += both_nan;
        difference->zero_signs += !both_nan && !signbit(pair->actual) != !signbit(pair->expected);
        return;
    }
    long double gap = fabsl(pair->actual - pair->expected);
    if (isfinite(gap)) {
        keep_largest(&difference->absolute, gap, pair->at);
        keep_largest(&difference->relative, gap / fabsl(pair->expected), pair->at);
        keep_largest(&difference->ulps, pair->ulps == UINT64_MAX ? 0 : pair->ulps, pair->at);
    }
    if (pair->passes)
        return;
    difference->not_finite += !isfinite(gap);
    difference->causes[cause_of(walk, pair, gap)]++;
    difference->cells[pair->at.index / difference->cell_elements] +=
        pair->at.index != walk->last_index;
    walk->last_index = pair->at.index;
}

bool difference_measure(struct difference *difference, const struct tolerance *tolerance)
{
    *difference = (struct difference){.name = difference->name,
                                      .actual = difference->actual,
                                      .reference = difference->reference,
                                      .actual_label = difference->actual_label,
                                      .reference_label = difference->reference_label,
                                      .spread = difference->spread,
                                      .cell_elements = 1};
    /* A power of two, so that cells begin where blocks and warps do. */
    while (difference->cell_elements * MAP_CELLS < difference->actual->count)
        difference->cell_elements *= 2;
    size_t field_count = difference->reference->layout.field_count;
    struct walk walk = {difference, alloc_zeroed(field_count + 1, sizeof(long double)), SIZE_MAX};
    for (size_t i = 0; i < field_count; i++)
        walk.typical[i] = -1;
    bool agree =
        compare_visiting(difference->actual, difference->reference, tolerance, UNWRITTEN_SKIPPED,
                         &difference->comparison, note_difference, &walk);
    free(walk.typical);
    return agree;
}

static void add_place(const struct difference *difference, struct mismatch at, struct text *text)
{
    array_format_place(difference->actual, difference->name, at.index,
                       &difference->actual->layout.fields[at.field], text);
}

static void add_largest(const struct difference *difference, struct text *text)
{
    if (difference->absolute.value == 0)
        return;
    text_addf(text, "  largest error: absolute %.3Lg at ", difference->absolute.value);
    add_place(difference, difference->absolute.at, text);
    text_addf(text, ", relative %.3Lg at ", difference->relative.value);
    add_place(difference, difference->relative.at, text);
    if (difference->ulps.value > 0) {
        text_addf(text, ", %.0Lf ULP at ", difference->ulps.value);
        add_place(difference, difference->ulps.at, text);
    }
    text_add(text, "\n");
}

static void add_asides(const struct difference *difference, struct text *text)
{
    if (difference->comparison.skipped_count)
        text_addf(text, "; %zu with never-written values, which are left out",
                  difference->comparison.skipped_count);
    if (difference->zero_signs)
        text_addf(text, "; %zu zero%s of the other sign", difference->zero_signs,
                  text_plural(difference->zero_signs));
    if (difference->nan_bits)
        text_addf(text, "; %zu NaN%s with other bits", difference->nan_bits,
                  text_plural(difference->nan_bits));
    if (difference->not_finite)
        text_addf(text, "; %zu with a NaN or an infinity on one side", difference->not_finite);
    text_add(text, "\n");
}

static void add_first_values(const struct difference *difference, struct text *text)
{
    const struct comparison *comparison = &difference->comparison;
    for (size_t i = 0; i < comparison->first_count; i++) {
        struct mismatch at = comparison->first[i];
        text_add(text, "  ");
        add_place(difference, at, text);
        text_addf(text, ": %s ", difference->reference_label);
        array_format_field(difference->reference, at.expected_index,
                           &difference->reference->layout.fields[at.expected_field], text);
        text_addf(text, ", %s ", difference->actual_label);
        array_format_field(difference->actual, at.index,
                           &difference->actual->layout.fields[at.field], text);
        text_add(text, "\n");
    }
    if (comparison->wrong_count > comparison->first_count)
        text_addf(text, "  and %zu more\n", comparison->wrong_count - comparison->first_count);
}

static void add_map(const struct difference *difference, struct text *text)
{
    size_t count = difference->actual->count, step = difference->cell_elements;
    if (count == 1)
        return;
    text_add(text, "  where: |");
    for (size_t first = 0; first < count; first += step) {
        size_t wrong = difference->cells[first / step];
        size_t size = count - first < step ? count - first : step;
        text_add(text, wrong == 0 ? "." : wrong == size ? "#" : "x");
    }
    if (step == 1)
        text_add(text, "| # differs\n");
    else
        text_addf(text, "| %zu elements a mark; x some differ, # all\n", step);
}

static void add_verdict(const struct difference *difference, struct text *text)
{
    const size_t *causes = difference->causes;
    size_t others = causes[CAUSE_ROUNDING] + causes[CAUSE_ORDER];
    if (causes[CAUSE_REAL]) {
        text_add(text, "  verdict: a real difference");
        if (others)
            text_addf(text, " in %zu of %zu values", causes[CAUSE_REAL],
                      causes[CAUSE_REAL] + others);
        text_addf(text, ": more than rounding%s would explain\n",
                  difference->spread ? " or the order of threads" : "");
    } else if (causes[CAUSE_ORDER]) {
        text_addf(text,
                  "  verdict: order dependence: the emulator's own result changes with the "
                  "schedule (--seed %" PRIu64 ")\n",
                  difference->spread->seed);
    } else {
        text_addf(text, "  verdict: rounding: only the last bits differ%s\n",
                  difference->spread ? ", and other schedules change nothing" : "");
    }
    struct text flags = {0};
    if (compare_suggest(&difference->comparison, &flags))
        text_addf(text, "  it would pass with %s\n", text_string(&flags));
    text_free(&flags);
}

static void describe_agreement(const struct difference *difference, struct text *text)
{
    const struct comparison *comparison = &difference->comparison;
    size_t count = difference->actual->count;
    text_addf(text, "%s: %zu element%s, ", difference->name, count, text_plural(count));
    if (comparison->inexact_count)
        text_addf(text, "%zu of them equal only within the tolerance", comparison->inexact_count);
    else if (difference->zero_signs || difference->nan_bits)
        text_add(text, "equal in value");
    else if (count && comparison->skipped_count == count &&
             difference->actual->layout.field_count == 1)
        text_add(text, "none compared");
    else
        text_add(text, "identical");
    add_asides(difference, text);
    add_largest(difference, text);
}

void difference_format(const struct difference *difference, const char *writer, struct text *text)
{
    const struct comparison *comparison = &difference->comparison;
    const struct array *actual = difference->actual, *reference = difference->reference;
    if (comparison->sizes_differ) {
        text_addf(text, "%s: the sizes differ: %s %zu of %s, %s %zu of %s\n", difference->name,
                  difference->reference_label, reference->count, reference->layout.name,
                  difference->actual_label, actual->count, actual->layout.name);
    } else if (comparison->wrong_count == 0) {
        describe_agreement(difference, text);
    } else {
        text_addf(text, "%s: %zu of %zu element%s differ%s", difference->name,
                  comparison->wrong_count, actual->count, text_plural(actual->count),
                  comparison->wrong_count == 1 ? "s" : "");
        add_asides(difference, text);
        add_largest(difference, text);
        add_first_values(difference, text);
        add_map(difference, text);
        if (writer)
            text_addf(text, "  %s\n", writer);
        add_verdict(difference, text);
    }
}
