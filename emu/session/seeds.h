/* seeds.h - the loop that runs something again under other schedules.
 *
 *     for (struct seeds seeds = {.first = 0, .count = 20, .reference = 0}; seeds_next(&seeds);)
 *         run(seeds.current);
 */
#ifndef CUEMU_SESSION_SEEDS_H
#define CUEMU_SESSION_SEEDS_H

#include <stdbool.h>
#include <stdint.h>

/* Fill in the first members and leave the rest zero. */
struct seeds {
    uint64_t first, count;
    uint64_t reference; /* the seed that has run already: it counts, but is skipped */

    uint64_t current;
    uint64_t position; /* of the current one, from 1 */
};

static inline bool seeds_next(struct seeds *seeds)
{
    while (seeds->position < seeds->count) {
        seeds->current = seeds->first + seeds->position++;
        if (seeds->current != seeds->reference)
            return true;
    }
    return false;
}

#endif
