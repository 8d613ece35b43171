/* ordering.h - happens-before: which earlier accesses are ordered before what a thread does now.
 *
 * Three layers, each consulted only if the one before says no. A block's epoch covers barriers.
 * Each warp has floors and rows of times, for warp calls. Vector clocks cover fences: a fence marks
 * what its thread is ordered after as fenced, an atomic or volatile write leaves the fenced
 * accesses at its address, and a read that uses the value there picks them up.
 * docs/memory-model.md gives the model in words.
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

/* The thread must be the running one. A shuffle or a vote orders reads, but not writes. */
bool ordering_is_before(const struct thread *thread, stamp_t stamp, bool was_read);

/* Whether all that the stamp's block did at that time is ordered before the thread. */
bool ordering_block_is_before(const struct thread *thread, stamp_t stamp);

void ordering_barrier(struct block *block);
void ordering_grid_barrier(struct worker *worker);
void ordering_tile_barrier(struct block *block, unsigned first, unsigned count);
void ordering_warp_sync(const struct thread *neighbour, uint32_t lanes, bool orders_writes);

/* The lanes synchronize, and also come after the earlier ones, which learn nothing. */
void ordering_warp_follow(const struct thread *neighbour, uint32_t lanes, uint32_t earlier);
void ordering_fence(struct thread *thread, enum cuemu_scope scope);

/* Picks up what was released at any of the bytes read. */
void ordering_acquire(struct thread *thread, const struct access *read, bool is_shared);

/* An atomic adds to what was released at the address. A volatile store replaces it. */
void ordering_release(struct thread *thread, const struct access *write, bool is_shared);

void ordering_finish_block(struct block *block);
void ordering_finish_launch(struct launch *launch);

#endif
