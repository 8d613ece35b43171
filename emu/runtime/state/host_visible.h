/* host_visible.h - the memory that both host code and kernels use: managed, pinned and registered
 * memory, and __managed__ variables. Addresses are the host's.
 */
#ifndef CUEMU_RUNTIME_STATE_HOST_VISIBLE_H
#define CUEMU_RUNTIME_STATE_HOST_VISIBLE_H

#include "memory/address.h"
#include "memory/memory.h"

void host_visible_add(const struct region *region);
void host_visible_remove(const struct region *region); /* any region */

/* Whether the program has ever had any. */
bool host_visible_exists(void);

/* The regions that lie among the host's own memory. Other threads read the list without a lock, so
 * an entry is never freed, only emptied and used again. */
extern struct foreign_range {
    _Atomic uint64_t start, end;
    struct foreign_range *next;
} * _Atomic host_visible_foreign_ranges;

/* True of every range that has some of it, and of little else. Needs no lock. */
static inline bool host_visible_may_overlap(uint64_t address, uint64_t size)
{
    for (const struct foreign_range *range = host_visible_foreign_ranges; range;
         range = range->next)
        if (address < range->end && (address >= range->start || range->start - address < size))
            return true;
    return address >= ADDRESS_LOW && address < ADDRESS_HIGH;
}

#endif
