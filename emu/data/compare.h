/* compare.h - whether two arrays hold the same numbers, within a tolerance.
 *
 * Padding is ignored. NaN equals NaN, and the two zeros are equal.
 */
#ifndef CUEMU_DATA_COMPARE_H
#define CUEMU_DATA_COMPARE_H

#include "data/array.h"

/* A value passes if |actual - expected| <= atol + rtol * |expected|, as in NumPy, or if it is a
 * floating-point value at most `ulp` representable values away. {0} is exact. */
struct tolerance {
    double rtol, atol;
    uint64_t ulp;
};

/* What becomes of a value that one side, or both, never wrote. */
enum unwritten_rule {
    UNWRITTEN_SKIPPED, /* it is left out if either side never wrote it */
    UNWRITTEN_DIFFERS, /* it differs unless neither side wrote it */
};

enum { MISMATCHES_KEPT = 8 };

struct mismatch {
    size_t index;          /* the element of `actual` */
    size_t field;          /* and which of its layout's fields */
    size_t expected_index; /* the same in `expected`, whose layout may be another */
    size_t expected_field;
};

struct comparison {
    bool sizes_differ;    /* then nothing else is set */
    size_t wrong_count;   /* elements of `actual` with a value outside the tolerance */
    size_t inexact_count; /* elements that pass only by the tolerance */
    size_t skipped_count; /* elements with a value left out as never written */
    struct mismatch first[MISMATCHES_KEPT];
    size_t first_count;
    double largest_wrong; /* the largest difference of finite values outside the tolerance */
    /* Each member, given alone, would let every value pass; INFINITY or UINT64_MAX if none does. */
    struct tolerance needed;
};

/* Pairs the numbers in order, so the layouts may differ if the totals agree. True if all pass. */
bool compare_arrays(const struct array *actual, const struct array *expected,
                    const struct tolerance *tolerance, enum unwritten_rule rule,
                    struct comparison *comparison);

/* Two numbers that were both written, and whose bits are not the same. */
struct unequal {
    struct mismatch at;
    long double actual, expected;
    uint64_t ulps; /* UINT64_MAX unless they are finite floating-point values that differ */
    bool passes;
};

/* As compare_arrays, and shows each such pair to `visit`, in order. */
bool compare_visiting(const struct array *actual, const struct array *expected,
                      const struct tolerance *tolerance, enum unwritten_rule rule,
                      struct comparison *comparison,
                      void (*visit)(void *context, const struct unequal *pair), void *context);

/* Adds a line for each of the first mismatches: "  out[17] = 1.5, expected 2", where "expected" is
 * the word given, and one that counts the rest. */
void compare_list(const struct comparison *comparison, const char *name, const struct array *actual,
                  const struct array *expected, const char *word, struct text *text);

/* Adds the flags that would pass, as "--atol 0.0013, --rtol 2e-05 or --ulp 3". False if none do. */
bool compare_suggest(const struct comparison *comparison, struct text *text);

/* `flag` is "--rtol", "--atol" or "--ulp". Sets that member from `value`. */
bool tolerance_set(struct tolerance *tolerance, const char *flag, const char *value,
                   struct error *error);

#endif
