/* barrier.h - barriers, such as __syncthreads, for a block, a tile of warps or a whole grid. */
#ifndef CUEMU_DEVICE_BARRIER_H
#define CUEMU_DEVICE_BARRIER_H

#include "core/state.h"

/* Exited threads hold no barrier, so an exit may open one. */
void barrier_thread_exited(struct thread *thread);

/* No thread of the block can run. Reports and releases a tile that waits; false if none does. */
bool barrier_break_tile_standoff(struct block *block);

#endif
