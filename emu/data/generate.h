/* generate.h - filling an array with numbers that are the same on every machine.
 *
 * Each goes through an element's numbers in order, and then on to the next element.
 */
#ifndef CUEMU_DATA_GENERATE_H
#define CUEMU_DATA_GENERATE_H

#include "data/array.h"

/* 0, 1, 2 and so on. Floating-point types round; integers must hold the last. */
bool generate_iota(struct array *array, struct error *error);

/* Uniform, from low up to but not including high. */
struct random_range {
    long double low, high;
};

/* Without a range: 0 to 1 for floating-point types, 0 to 100 for integers. */
bool generate_random(struct array *array, uint64_t seed, const struct random_range *range,
                     struct error *error);

/* Copies the first element over the others. */
void generate_repeats(struct array *array);

#endif
