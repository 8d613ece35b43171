/* barrier.h - a block's sixteen barriers, of which __syncthreads uses the first.
 *
 * A barrier waits for all the block's threads, or for a count of them. As on a GPU, those that come
 * with a count arrive as whole warps: each lane first waits for the rest of its own. A thread at a
 * barrier of PTX's has the form, the id and the count in its meeting's op, operand and width.
 */
#ifndef CUEMU_DEVICE_BARRIER_H
#define CUEMU_DEVICE_BARRIER_H

#include "device/state.h"

/* The id of a thread in barrier_meet_warp. */
enum { BARRIER_OF_CLUSTER = BARRIERS_PER_BLOCK };

/* Exited threads hold no barrier that is for all threads, so an exit may open one. */
void barrier_thread_exited(struct thread *thread);

/* For an aligned instruction of the cluster's barrier: waits for the rest of the thread's warp. */
void barrier_meet_warp(struct thread *thread, const struct cuemu_site *site);

/* The block's share of a grid barrier: returns once that has woken the thread. */
void barrier_wait_for_grid(struct thread *thread, const struct cuemu_site *site);

void barrier_finish_block(struct block *block);

/* Whether the thread has arrived at this barrier, and waits for it to open. */
bool barrier_holds(const struct thread *thread, unsigned id);

#endif
