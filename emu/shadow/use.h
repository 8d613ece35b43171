/* use.h - the ways in which memory is used, and which of them race. Uses are kept page by page.
 *
 * The runtime gets this through launch/footprint.h.
 */
#ifndef CUEMU_SHADOW_USE_H
#define CUEMU_SHADOW_USE_H

#include <stdint.h>

enum { PAGE_SHIFT = 12, PAGE_BYTES = 1 << PAGE_SHIFT, LARGEST_CELL_SHIFT = 4 };

/* Each use but the first is a set of accesses, none ordered before another, held in two slots. */
enum use {
    USE_WRITE, /* the last plain write; its second slot is the last atomic or volatile one */
    USE_READ,
    USE_VOLATILE_WRITE,
    USE_VOLATILE_READ,
    USE_POLL, /* a read that is meant to meet other threads' atomic or volatile writes */
    USE_CLUSTER_POLL,
    USE_BLOCK_POLL,
    USE_ATOMIC, /* a read-modify-write or an atomic store */
    USE_CLUSTER_ATOMIC,
    USE_BLOCK_ATOMIC,
    USE_OBSERVED, /* the polls that have seen the latest atomic or volatile write */
    USE_COUNT,
};

#define USE_BIT(use) (1U << USE_##use)

enum {
    USES_POLL = USE_BIT(POLL) | USE_BIT(CLUSTER_POLL) | USE_BIT(BLOCK_POLL),
    USES_READING = USE_BIT(READ) | USE_BIT(VOLATILE_READ) | USES_POLL | USE_BIT(OBSERVED),
    USES_ATOMIC = USE_BIT(ATOMIC) | USE_BIT(CLUSTER_ATOMIC) | USE_BIT(BLOCK_ATOMIC),
    USES_STRONG_WRITING = USE_BIT(VOLATILE_WRITE) | USES_ATOMIC,
    USES_PLAIN = USE_BIT(WRITE) | USE_BIT(READ),
    USES_OF_BLOCK = USE_BIT(BLOCK_POLL) | USE_BIT(BLOCK_ATOMIC),
    USES_OF_CLUSTER = USE_BIT(CLUSTER_POLL) | USE_BIT(CLUSTER_ATOMIC),
};

typedef uint16_t use_set;
_Static_assert(USE_COUNT <= 8 * sizeof(use_set), "each use needs a bit");

/* The uses that each use races with, unless they are ordered. If neither is plain and one has a
 * scope, they race only when that scope leaves the other's thread out. */
extern const use_set shadow_rivals[USE_COUNT];

#endif
