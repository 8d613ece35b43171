/* shared.h - a block's shared memory: its storage, and a view of each object in it.
 *
 * Every block sees its shared variables at the same device addresses.
 */
#ifndef CUEMU_CHECK_SHARED_H
#define CUEMU_CHECK_SHARED_H

#include "check/state.h"

/* Decides where each shared variable of the kernel lies in a block's storage. */
void shared_lay_out(struct launch_plan *plan);

/* False if memory is short. Call shared_destroy either way. */
bool shared_create(struct block *block);
void shared_destroy(struct block *block);

/* For a block that starts: nothing has been written. */
void shared_clear(struct block *block);

/* The block's view of the shared object that the address is in or has strayed from, or NULL. */
struct view *shared_view(const struct block *block, uint64_t address);

/* Whether the address is the host's own for a byte of the block's shared memory. */
bool shared_has_real_address(const struct block *block, uint64_t address);

#endif
