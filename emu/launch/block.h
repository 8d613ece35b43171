/* block.h - a resident block's threads and shared memory. A worker reuses its finished blocks. */
#ifndef CUEMU_LAUNCH_BLOCK_H
#define CUEMU_LAUNCH_BLOCK_H

#include "core/state.h"

/* NULL if there is no memory for it. */
struct block *block_start(struct worker *worker, uint64_t rank);

/* Makes this the block whose shared memory device code sees. */
void block_activate(struct block *block);

/* Takes back its stacks, whether or not its threads have exited. */
void block_finish(struct block *block);
void block_free_spares(struct worker *worker);

#endif
