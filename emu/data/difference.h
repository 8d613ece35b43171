/* difference.h - how two copies of a buffer differ, where, and what kind of difference it is. */
#ifndef CUEMU_DATA_DIFFERENCE_H
#define CUEMU_DATA_DIFFERENCE_H

#include "data/compare.h"

/* How a buffer changes when the emulator runs other schedules. Start from {0}. */
struct spread {
    bool *varies; /* for each element; NULL while none does */
    long double widest;
    uint64_t seed; /* the first that changed it */
};

void difference_spread_add(struct spread *spread, const struct array *first,
                           const struct array *again, uint64_t seed);
void difference_spread_free(struct spread *spread);

enum cause { CAUSE_ROUNDING, CAUSE_ORDER, CAUSE_REAL, CAUSE_COUNT };
enum { MAP_CELLS = 64 };

struct largest {
    long double value;
    struct mismatch at;
};

/* Fill in the first members and leave the rest zero. */
struct difference {
    const char *name;
    const struct array *actual, *reference; /* the relative error is relative to the reference */
    const char *actual_label, *reference_label; /* "GPU", "emulator" */
    const struct spread *spread;                /* of the reference; NULL if it is not known */

    struct comparison comparison;
    struct largest absolute, relative, ulps;
    size_t causes[CAUSE_COUNT];             /* of the values outside the tolerance */
    size_t not_finite;                      /* those of them with a NaN or an infinity */
    size_t zero_signs, nan_bits;            /* values that are equal, but not in their bits */
    size_t cell_elements, cells[MAP_CELLS]; /* the elements that differ, by position */
};

/* Leaves out padding and what either side never wrote. True if they agree within the tolerance. */
bool difference_measure(struct difference *difference, const struct tolerance *tolerance);

/* Adds one line if they agree. Otherwise: counts, errors, the first values, a map and a verdict.
 * `writer`, unless NULL, is a line about the first value that differs. */
void difference_format(const struct difference *difference, const char *writer, struct text *text);

#endif
