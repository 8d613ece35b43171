/* ordering.h - happens-before: which earlier accesses are ordered before what a thread does now.
 *
 * Three layers, each consulted only if the one before says no. A block's epoch covers barriers.
 * Each warp has floors and rows of times, for warp calls. Vector clocks cover all that orders
 * single threads: fences (fence.h), what atomics release and acquire (releases.h), and barriers
 * among some threads (sync_point.h). docs/memory-model.md gives the model in words.
 */
#ifndef CUEMU_CHECK_ORDERING_H
#define CUEMU_CHECK_ORDERING_H

#include "check/state.h"

/* These keep `here` up to date. */
void ordering_begin(const struct launch *launch);
void ordering_enter_block(const struct block *block);

/* The first layer: true for no access, one before a barrier of this block, or this thread's. */
static inline bool ordering_is_plainly_before(stamp_t stamp)
{
    return !stamp || stamp - here.block_floor < here.epoch_offset ||
           !((stamp ^ here.mine) & here.thread_mask);
}

/* A clock's planes. Some synchronization orders only certain accesses. */
enum plane {
    PLANE_ALL,
    PLANE_READS, /* a shuffle or a vote orders reads, but not writes */
    PLANE_SHARED,
    PLANE_MBARRIER_INIT,
    PLANE_COUNTERS, /* and all above */
};

#define PLANE_BIT(plane) (1U << PLANE_##plane)

/* The thread must be the running one. `planes` are those that the access is in besides PLANE_ALL.
 */
bool ordering_covers(const struct thread *thread, stamp_t stamp, unsigned planes);

static inline bool ordering_is_before(const struct thread *thread, stamp_t stamp, bool was_read)
{
    return ordering_covers(thread, stamp, PLANE_BIT(SHARED) | (was_read ? PLANE_BIT(READS) : 0));
}

/* Whether all that the stamp's block did at that time is ordered before the thread. */
bool ordering_block_is_before(const struct thread *thread, stamp_t stamp);

void ordering_barrier(struct block *block);
void ordering_grid_barrier(struct worker *worker);
void ordering_tile_barrier(struct block *block, unsigned first, unsigned count);
void ordering_warp_sync(const struct thread *neighbour, uint32_t lanes, bool orders_writes);

/* The lanes synchronize, and also come after the earlier ones, which learn nothing. */
void ordering_warp_follow(const struct thread *neighbour, uint32_t lanes, uint32_t earlier);

void ordering_finish_block(struct block *block);

/* Each block has counters, whose values are passed on with all else that a thread knows. They stand
 * for events that are no thread's doing, such as the end of an asynchronous copy. */
enum { ORDERING_COUNTERS = 1 << 15 };

void ordering_learn_count(const struct thread *thread, uint64_t block_rank, unsigned counter,
                          uint32_t count);
uint32_t ordering_known_count(const struct thread *thread, uint64_t block_rank, unsigned counter);

/* ---- For those who keep clocks of their own ---- */

static inline bool order_acquires(enum cuemu_order order)
{
    return (order & CUEMU_ORDER_ACQUIRE) == CUEMU_ORDER_ACQUIRE;
}

static inline bool order_releases(enum cuemu_order order)
{
    return (order & CUEMU_ORDER_RELEASE) == CUEMU_ORDER_RELEASE;
}

/* The narrowest scope that reaches the same threads in this launch. */
enum cuemu_scope ordering_level(const struct launch *launch, enum cuemu_scope scope);

/* The narrowest scope that includes both the running thread and the stamp's. */
enum cuemu_scope ordering_scope_to(stamp_t stamp);

/* Whether a fence of a wide enough scope would order the access before the running thread. */
bool ordering_lacks_acquire(const struct thread *thread, stamp_t stamp, unsigned planes);

/* Joins in all that is ordered before the thread, its own accesses so far included. The thread
 * must be in the running block. */
void ordering_add_past(struct clock **clock, struct thread *thread);

/* The same, without what the thread or its block has learned through clocks. */
void ordering_add_own_past(struct clock **clock, struct thread *thread);

/* Orders all that the clock covers before the thread. */
void ordering_learn(const struct thread *thread, struct clock *clock);
bool ordering_clock_covers(const struct clock *clock, stamp_t write);

/* Joins in what fences of exactly this level have made ready for the thread to release. */
void ordering_add_fenced(struct clock **clock, const struct thread *thread, enum cuemu_scope level);

/* The thread's own, to be added to. */
struct knowledge *ordering_knowledge(const struct thread *thread);

void knowledge_join(struct knowledge *to, const struct knowledge *from);
void knowledge_drop(struct knowledge *knowledge);

#endif
