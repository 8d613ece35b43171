#include "check/vector_clock.h"

#include "base/alloc.h"
#include "check/state.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = CLOCK_DIGIT_BITS, FANOUT = CLOCK_FANOUT };

_Static_assert((int)CLOCK_PLANES == FANOUT, "the planes are the children of the root");

static struct clock *new_node(unsigned shift)
{
    struct clock **const spares = &check_worker(here.worker)->clocks.spares;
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

static void release(struct clock_store *store, struct clock *node)
{
    if (!node || --node->references)
        return;
    for (unsigned rest = node->present; rest; rest &= rest - 1)
        release(store, node->children[__builtin_ctz(rest)]);
    node->children[0] = store->spares;
    store->spares = node;
}

void vector_clock_drop_held(struct clock **clock)
{
    release(&check_worker(here.worker)->clocks, *clock);
    *clock = NULL;
}

static void forget_join(struct clock_store *store, struct clock_join *join)
{
    release(store, join->a);
    release(store, join->b);
    release(store, join->result);
    *join = (struct clock_join){0};
}

void vector_clock_free_spares(struct worker *worker)
{
    struct clock_store *const store = &check_worker(worker)->clocks;
    for (unsigned i = 0; i < CLOCK_JOINS_KEPT; i++)
        forget_join(store, &store->joins[i]);
    while (store->spares) {
        struct clock *const node = store->spares;
        store->spares = node->children[0];
        free(node);
    }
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
        node->present = old->present;
        for (unsigned rest = node->present; rest; rest &= rest - 1)
            hold(node->children[__builtin_ctz(rest)]);
        old->references--;
    }
    *link = node;
    return node;
}

/* The link to a child of the node's own, which the caller is to fill. */
static struct clock **child_link(struct clock *node, unsigned digit)
{
    node->present |= 1U << digit;
    return &node->children[digit];
}

void vector_clock_raise(struct clock **clock, unsigned plane, uint64_t key, uint32_t time)
{
    if (vector_clock_get(*clock, plane, key) >= time)
        return;
    unsigned shift = CLOCK_BLOCK_SHIFT - DIGIT_BITS;
    for (uint64_t rest = here.worker->launch->order.count - 1; rest; rest >>= DIGIT_BITS)
        shift += DIGIT_BITS;
    clock = child_link(own(clock, shift + DIGIT_BITS), plane);
    for (; shift; shift -= DIGIT_BITS)
        clock = child_link(own(clock, shift), (key >> shift) % FANOUT);
    own(clock, 0)->times[key % FANOUT] = time;
}

static struct clock *joined_leaves(struct clock *a, struct clock *b)
{
    unsigned a_leads = 0, b_leads = 0;
    for (unsigned i = 0; i < FANOUT; i++) {
        a_leads |= a->times[i] > b->times[i];
        b_leads |= b->times[i] > a->times[i];
    }
    if (!a_leads || !b_leads)
        return hold(a_leads ? a : b);
    struct clock *const node = new_node(0);
    for (unsigned i = 0; i < FANOUT; i++)
        node->times[i] = a->times[i] > b->times[i] ? a->times[i] : b->times[i];
    return node;
}

/* A new reference to the join. It is b or a itself whenever it equals one, to keep them shared. */
static struct clock *joined(struct clock *a, struct clock *b)
{
    if (!a || !b || a == b)
        return hold(b ? b : a);
    if (!a->shift)
        return joined_leaves(a, b);
    struct clock *node = new_node(a->shift);
    bool is_a = true, is_b = true;
    node->present = a->present | b->present;
    for (unsigned rest = node->present; rest; rest &= rest - 1) {
        const unsigned i = __builtin_ctz(rest);
        node->children[i] = joined(a->children[i], b->children[i]);
        is_a &= node->children[i] == a->children[i];
        is_b &= node->children[i] == b->children[i];
    }
    if (!is_a && !is_b)
        return node;
    vector_clock_drop(&node);
    return hold(is_b ? b : a);
}

static void replace(struct clock **clock, struct clock *held)
{
    vector_clock_drop(clock);
    *clock = held;
}

/* The place for what comes of a and b, or of a move in a. Its result is NULL if that is not known.
 */
static struct clock_join *remembered(struct clock *a, struct clock *b, unsigned move)
{
    enum { NODE_BITS = 4, ODD = 0x9e3779b1, HASH_SHIFT = 16 };
    struct clock_store *const store = &check_worker(here.worker)->clocks;
    const uintptr_t mixed = (((uintptr_t)a + 3 * (uintptr_t)b) >> NODE_BITS) * (uint32_t)ODD;
    struct clock_join *const join = &store->joins[(mixed >> HASH_SHIFT) % CLOCK_JOINS_KEPT];
    if (join->a != a || join->b != b || join->move != move) {
        forget_join(store, join);
        *join = (struct clock_join){.a = hold(a), .b = hold(b), .move = move};
    }
    return join;
}

void vector_clock_join_other(struct clock **clock, struct clock *other)
{
    if (!*clock) {
        *clock = hold(other);
        return;
    }
    struct clock_join *const join = remembered(*clock, other, 0);
    if (!join->result)
        join->result = joined(*clock, other);
    replace(clock, hold(join->result));
}

void vector_clock_move_plane(struct clock **clock, unsigned from, unsigned to)
{
    if (!*clock || !(*clock)->children[from])
        return;
    struct clock_join *const move = remembered(*clock, NULL, from * CLOCK_PLANES + to);
    if (!move->result) {
        move->result = hold(*clock);
        struct clock *const root = own(&move->result, (*clock)->shift);
        replace(child_link(root, to), joined(root->children[to], root->children[from]));
        vector_clock_drop(&root->children[from]);
        root->present &= ~(1U << from);
    }
    replace(clock, hold(move->result));
}
