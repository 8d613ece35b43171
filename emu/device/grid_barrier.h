/* grid_barrier.h - the barrier of a cooperative launch, at which blocks arrive whole. */
#ifndef CUEMU_DEVICE_GRID_BARRIER_H
#define CUEMU_DEVICE_GRID_BARRIER_H

#include "core/state.h"

/* All the block's threads wait at it. */
void grid_barrier_arrive(struct block *block);

/* The last thread of a block leaves any that wait without hope. */
void grid_barrier_thread_exited(const struct thread *thread);

#endif
