/* vector_clock.h - vector clocks over all the threads of a launch.
 *
 * A clock maps a plane and a key to a time, and NULL maps all to 0. It is a trie whose nodes are
 * shared between clocks, so passing one on costs nothing and joining two costs only what they
 * differ by: a lock that a million threads take in turn stays linear. Clocks belong to the running
 * worker.
 */
#ifndef CUEMU_CHECK_VECTOR_CLOCK_H
#define CUEMU_CHECK_VECTOR_CLOCK_H

#include <stddef.h>
#include <stdint.h>

struct worker;

/* Keys lie below the number of the launch's blocks, shifted left by CLOCK_BLOCK_SHIFT. */
enum { CLOCK_BLOCK_SHIFT = 12, CLOCK_PLANES = 16, CLOCK_JOINS_KEPT = 64 };

enum { CLOCK_DIGIT_BITS = 4, CLOCK_FANOUT = 1 << CLOCK_DIGIT_BITS };

struct clock {
    uint32_t references;
    uint16_t shift;   /* of its digit in a key; 0 in a leaf */
    uint16_t present; /* a bit for each child; most nodes have one or two */
    union {
        struct clock *children[CLOCK_FANOUT];
        uint32_t times[CLOCK_FANOUT];
    };
};

/* A worker's. Threads that wait together make the same join, and so go on sharing one clock. */
struct clock_store {
    struct clock *spares;
    struct clock_join {
        struct clock *a, *b, *result;
        unsigned move;
    } joins[CLOCK_JOINS_KEPT];
};

void vector_clock_raise(struct clock **clock, unsigned plane, uint64_t key, uint32_t time);
void vector_clock_join_other(struct clock **clock, struct clock *other);
void vector_clock_drop_held(struct clock **clock);

/* Joins one plane into another, and empties the first. */
void vector_clock_move_plane(struct clock **clock, unsigned from, unsigned to);

/* Once the worker has dropped all its clocks. */
void vector_clock_free_spares(struct worker *worker);

/* The part of a plane that has all the keys of this key's block, or NULL. */
static inline const struct clock *vector_clock_part(const struct clock *clock, unsigned plane,
                                                    uint64_t key)
{
    clock = clock ? clock->children[plane] : NULL;
    while (clock && clock->shift >= CLOCK_BLOCK_SHIFT)
        clock = clock->children[(key >> clock->shift) % CLOCK_FANOUT];
    return clock;
}

static inline uint32_t vector_clock_in_part(const struct clock *part, uint64_t key)
{
    for (unsigned shift = CLOCK_BLOCK_SHIFT - CLOCK_DIGIT_BITS; part && shift;
         shift -= CLOCK_DIGIT_BITS)
        part = part->children[(key >> shift) % CLOCK_FANOUT];
    return part ? part->times[key % CLOCK_FANOUT] : 0;
}

static inline uint32_t vector_clock_get(const struct clock *clock, unsigned plane, uint64_t key)
{
    return vector_clock_in_part(vector_clock_part(clock, plane, key), key);
}

static inline void vector_clock_join(struct clock **clock, struct clock *other)
{
    if (other && other != *clock)
        vector_clock_join_other(clock, other);
}

static inline void vector_clock_drop(struct clock **clock)
{
    if (*clock)
        vector_clock_drop_held(clock);
}

#endif
