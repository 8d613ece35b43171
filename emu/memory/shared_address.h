/* shared_address.h - what the device address of a byte of shared memory says.
 *
 * It ends in the byte's offset in a block's shared memory, whose first KiB a GPU keeps for itself.
 * Every block has its own variables at the same addresses, and those of another block of its
 * cluster at these plus a multiple of 1 << PEER_SHIFT.
 */
#ifndef CUEMU_MEMORY_SHARED_ADDRESS_H
#define CUEMU_MEMORY_SHARED_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SHARED_FIRST_OFFSET = 1024,
    SHARED_OFFSET_LIMIT = 1 << 18,
    PEER_SHIFT = 48,
    PEER_RANKS = 256
};

static inline uint32_t address_shared_offset(uint64_t address)
{
    return address % SHARED_OFFSET_LIMIT;
}

static inline bool address_is_peers(uint64_t address)
{
    return (address >> PEER_SHIFT) - 1 < PEER_RANKS;
}

static inline unsigned address_peer_rank(uint64_t address)
{
    return (unsigned)(address >> PEER_SHIFT) - 1;
}

/* The address by which the block that owns these bytes knows them. Any other stays as it is. */
static inline uint64_t address_in_own_block(uint64_t address)
{
    return address_is_peers(address) ? address % ((uint64_t)1 << PEER_SHIFT) : address;
}

static inline uint64_t address_in_peer(uint64_t address, unsigned rank)
{
    return address_in_own_block(address) + ((uint64_t)(rank % PEER_RANKS + 1) << PEER_SHIFT);
}

#endif
