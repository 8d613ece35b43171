/* shared.h - a block's shared memory: its storage, and a view of each object in it.
 *
 * Each block of a cluster has its variables at addresses of its own: see memory/shared_address.h. A
 * peer is another block of the same cluster.
 */
#ifndef CUEMU_CHECK_SHARED_H
#define CUEMU_CHECK_SHARED_H

#include "check/state.h"
#include "memory/shared_address.h"

/* Decides where each shared variable of the kernel lies in a block's storage. */
void shared_lay_out(struct launch_plan *plan);

/* False if memory is short. Call shared_destroy either way. */
bool shared_create(struct block *block);
void shared_destroy(struct block *block);

/* For a block that starts: nothing has been written. */
void shared_clear(struct block *block);

/* The object that an address of any rank is in or has strayed from, or NULL. */
const struct shared_object *shared_object_at(const struct launch_plan *plan, uint64_t address);

/* The view of that object in the block of the cluster that the address names, or NULL. */
struct view *shared_view(const struct block *block, uint64_t address);

/* That block, which may be this one; or NULL. */
struct block *shared_owner(const struct block *block, uint64_t address);

/* Whether there is one, and it is not this one. */
static inline bool shared_is_peers(const struct block *block, uint64_t address)
{
    return address_rank(address) != block->cluster_rank && shared_owner(block, address);
}

/* The address of the block's own byte at this offset in the dense layout. One between variables
 * belongs to the variable before it. */
uint64_t shared_at_offset(const struct block *block, uint32_t offset);

/* Whether the address is the host's own for a byte of the block's shared memory. */
bool shared_has_real_address(const struct block *block, uint64_t address);

#endif
