/* block.h - a resident block's threads and shared memory. A worker reuses its finished blocks. */
#ifndef CUEMU_LAUNCH_BLOCK_H
#define CUEMU_LAUNCH_BLOCK_H

#include "core/state.h"

/* Decides where each shared variable of the launch lies in a block's storage. */
void block_lay_out_shared(struct launch *launch);

/* NULL if there is no memory for it. */
struct block *block_start(struct worker *worker, uint64_t rank);

/* Makes this the block whose shared memory device code sees. */
void block_activate(struct block *block);

/* Takes back its stacks, whether or not its threads have exited. */
void block_finish(struct block *block);
void block_free_spares(struct worker *worker);

/* The block's view of the shared object that the address is in or has strayed from, or NULL. */
struct view *block_shared_view(const struct block *block, uint64_t address);

/* Where a block of a plain module keeps these bytes of shared memory; NULL for other addresses. */
unsigned char *block_plain_shared(const struct block *block, uint64_t address, uint64_t size);
struct region block_plain_dynamic_region(const struct block *block);

#endif
