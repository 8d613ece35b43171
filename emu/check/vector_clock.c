#include "check/vector_clock.h"

#include "base/alloc.h"
#include "check/state.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 4, FANOUT = 1 << DIGIT_BITS };

struct clock {
    uint32_t references;
    uint32_t shift; /* of its digit in a key; 0 in a leaf */
    union {
        struct clock *children[FANOUT];
        uint32_t times[FANOUT];
    };
};

static struct clock *new_node(unsigned shift)
{
    struct clock **const spares = &check_worker(here.worker)->spare_clocks;
    struct clock *const node = *spares ? *spares : alloc_zeroed(1, sizeof *node);
    *spares = node->children[0];
    *node = (struct clock){.references = 1, .shift = shift};
    return node;
}

static struct clock *hold(struct clock *node)
{
    if (node)
        node->references++;
    return node;
}

void vector_clock_drop(struct clock **clock)
{
    struct clock *const node = *clock;
    *clock = NULL;
    if (!node || --node->references)
        return;
    for (unsigned i = 0; node->shift && i < FANOUT; i++)
        if (node->children[i])
            vector_clock_drop(&node->children[i]);
    node->children[0] = check_worker(here.worker)->spare_clocks;
    check_worker(here.worker)->spare_clocks = node;
}

void vector_clock_free_spares(struct worker *worker)
{
    struct clock **const spares = &check_worker(worker)->spare_clocks;
    while (*spares) {
        struct clock *const node = *spares;
        *spares = node->children[0];
        free(node);
    }
}

uint32_t vector_clock_get(const struct clock *clock, uint64_t key)
{
    while (clock && clock->shift)
        clock = clock->children[(key >> clock->shift) % FANOUT];
    return clock ? clock->times[key % FANOUT] : 0;
}

/* The node at the link, which is made the link's own so that it can be changed. */
static struct clock *own(struct clock **link, unsigned shift)
{
    struct clock *const old = *link;
    if (old && old->references == 1)
        return old;
    struct clock *const node = new_node(shift);
    if (old) {
        memcpy(node->children, old->children, sizeof node->children);
        for (unsigned i = 0; shift && i < FANOUT; i++)
            hold(node->children[i]);
        old->references--;
    }
    *link = node;
    return node;
}

void vector_clock_raise(struct clock **clock, uint64_t key, uint32_t time)
{
    if (vector_clock_get(*clock, key) >= time)
        return;
    unsigned shift = CLOCK_BLOCK_SHIFT - DIGIT_BITS;
    for (uint64_t rest = here.worker->launch->order.count - 1; rest; rest >>= DIGIT_BITS)
        shift += DIGIT_BITS;
    for (; shift; shift -= DIGIT_BITS)
        clock = &own(clock, shift)->children[(key >> shift) % FANOUT];
    own(clock, 0)->times[key % FANOUT] = time;
}

/* A new reference to the join. It is b or a itself whenever it equals one, to keep them shared. */
static struct clock *joined(struct clock *a, struct clock *b)
{
    if (!a || !b || a == b)
        return hold(b ? b : a);
    struct clock *node = new_node(a->shift);
    for (unsigned i = 0; i < FANOUT; i++) {
        if (!a->shift)
            node->times[i] = a->times[i] > b->times[i] ? a->times[i] : b->times[i];
        else if (a->children[i] || b->children[i])
            node->children[i] = joined(a->children[i], b->children[i]);
    }
    const size_t bytes = a->shift ? sizeof node->children : sizeof node->times;
    struct clock *const same = memcmp(node->children, b->children, bytes) == 0   ? b
                               : memcmp(node->children, a->children, bytes) == 0 ? a
                                                                                 : NULL;
    if (!same)
        return node;
    vector_clock_drop(&node);
    return hold(same);
}

void vector_clock_join(struct clock **clock, struct clock *other)
{
    if (!other || other == *clock)
        return;
    struct clock *const result = joined(*clock, other);
    vector_clock_drop(clock);
    *clock = result;
}
