/* shared_address.h - what the device address of a byte of shared memory says.
 *
 * It ends in the byte's offset in a block's shared memory, whose first KiB a GPU keeps for itself,
 * and starts with that block's rank in its cluster. So it means the same to every block of a
 * cluster. A variable's own address is that in rank 0.
 */
#ifndef CUEMU_MEMORY_SHARED_ADDRESS_H
#define CUEMU_MEMORY_SHARED_ADDRESS_H

#include <stdint.h>

enum {
    SHARED_FIRST_OFFSET = 1024,
    SHARED_OFFSET_LIMIT = 1 << 18,
    SHARED_RANK_SHIFT = 48,
    SHARED_LAST_RANK = 255, /* it stands for all higher ones */
};

static inline uint32_t address_shared_offset(uint64_t address)
{
    return address % SHARED_OFFSET_LIMIT;
}

static inline unsigned address_rank(uint64_t address)
{
    return (address >> SHARED_RANK_SHIFT) & SHARED_LAST_RANK;
}

/* The same place in another block. */
static inline uint64_t address_in_rank(uint64_t address, unsigned rank)
{
    const uint64_t wanted = rank < SHARED_LAST_RANK ? rank : SHARED_LAST_RANK;
    return address ^ (wanted ^ address_rank(address)) << SHARED_RANK_SHIFT;
}

#endif
