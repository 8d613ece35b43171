/* stride_runs.h - an array of numbers held as runs that each rise by a constant step.
 *
 * Unlike a compressed array it can be read and changed a cell at a time. NULL is all zeros, and
 * free() releases one.
 */
#ifndef CUEMU_SHADOW_STRIDE_RUNS_H
#define CUEMU_SHADOW_STRIDE_RUNS_H

#include <stddef.h>
#include <stdint.h>

struct run {
    uint32_t first, count;
    uint64_t value, step; /* the step wraps, so it may also fall */
};

struct runs {
    uint32_t count, capacity;
    uint32_t recent;    /* the run that was last added to, where a search starts */
    struct run items[]; /* ascending; cells that none covers are 0 */
};

uint64_t stride_runs_get(const struct runs *runs, size_t cell);

/* Gives the runs, which may have moved; never NULL. */
struct runs *stride_runs_put(struct runs *runs, size_t cell, uint64_t value);

/* NULL if that would take more than `most` runs. */
struct runs *stride_runs_from_array(const uint64_t *array, size_t count, size_t most);
void stride_runs_to_array(const struct runs *runs, uint64_t *array, size_t count);

#endif
