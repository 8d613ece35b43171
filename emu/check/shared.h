/* shared.h - a block's shared memory: its storage, and a view of each object in it.
 *
 * Every block sees its own shared variables at the same device addresses. memory/shared_address.h
 * says how it names those of a peer, which is another block of its cluster.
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

/* The object that a block's own or a peer's address is in or has strayed from, or NULL. */
const struct shared_object *shared_object_at(const struct launch_plan *plan, uint64_t address);

/* The rank in the cluster that a shared address names. The cluster may lack it. */
unsigned shared_rank_of(const struct block *block, uint64_t address);

/* The view of the shared object that the block means by the address, even if that has strayed from
 * it; or NULL. A peer's address gives the peer's view: take offsets from address_in_own_block. */
struct view *shared_view(const struct block *block, uint64_t address);

/* The block whose shared memory that is, which may be this one; or NULL. */
struct block *shared_owner(const struct block *block, uint64_t address);

/* The same place in the cluster's block of this rank. The block's own rank gives its plain address,
 * and one that the cluster lacks gives an address that is reported when it is used. */
uint64_t shared_in_rank(const struct block *block, uint64_t address, unsigned rank);

/* The address of the block's own byte at this offset in the dense layout. One between variables
 * belongs to the variable before it. */
uint64_t shared_at_offset(const struct block *block, uint32_t offset);

/* Whether the address is the host's own for a byte of the block's shared memory. */
bool shared_has_real_address(const struct block *block, uint64_t address);

#endif
