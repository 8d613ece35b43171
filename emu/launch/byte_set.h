/* byte_set.h - some of the bytes of one page, by their offsets. Start from {0}.
 *
 * A set without gaps is just its two ends, and holds no memory.
 */
#ifndef CUEMU_LAUNCH_BYTE_SET_H
#define CUEMU_LAUNCH_BYTE_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct byte_set {
    uint16_t first, end; /* its lowest member, and one past its highest */
    uint64_t *bits;      /* NULL if it has all that lie between */
};

static inline bool byte_set_is_empty(const struct byte_set *set)
{
    return set->first >= set->end;
}

/* A quick test. If it is false, the sets have nothing in common. */
static inline bool byte_set_may_meet(const struct byte_set *a, const struct byte_set *b)
{
    return a->first < b->end && b->first < a->end;
}

/* Adds bytes first..end-1. */
void byte_set_add(struct byte_set *set, size_t first, size_t end);
void byte_set_subtract(struct byte_set *set, const struct byte_set *other);
void byte_set_free(struct byte_set *set);

/* Gives the lowest byte that is in both, if there is one. */
bool byte_set_meet(const struct byte_set *a, const struct byte_set *b, size_t *offset);

/* A hash of what the page holds in those bytes. */
uint64_t byte_set_digest(const struct byte_set *set, const unsigned char *page);

#endif
