/* tile_barrier.h - the barrier of a cooperative group that is a tile of several warps. */
#ifndef CUEMU_DEVICE_TILE_BARRIER_H
#define CUEMU_DEVICE_TILE_BARRIER_H

#include "core/state.h"

/* Exited threads hold no barrier, so an exit may open one. */
void tile_barrier_thread_exited(const struct thread *thread);

/* No thread of the block can run. Reports and releases a tile that waits; false if none does. */
bool tile_barrier_break_standoff(struct block *block);

#endif
