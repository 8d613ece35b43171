/* aligned.h - instructions that all lanes of a warp, or all warps of a warpgroup, run as one.
 *
 * Unlike the calls of warp.h, these need every lane, at the same place in the program. They order
 * the accesses of each warp's lanes as __syncwarp does, and not those of different warps.
 */
#ifndef CUEMU_DEVICE_ALIGNED_H
#define CUEMU_DEVICE_ALIGNED_H

#include "device/state.h"

enum { WARPGROUP_WARPS = 4, WARPGROUP_SIZE = WARPGROUP_WARPS * WARP_SIZE };

/* Each function may be NULL. The last thread to arrive runs it, while the others wait. */
struct aligned_instruction {
    const char *name;
    bool is_for_warpgroup;
    void (*for_warp)(struct thread *thread);
    void (*for_warpgroup)(struct thread *thread);
};

/* False, after a finding, if some never arrive. */
bool aligned_meet(struct thread *thread, const struct cuemu_site *site,
                  const struct aligned_instruction *instruction, void *operands);

/* What a thread of the meeting brought. */
static inline void *aligned_operands(const struct thread *thread)
{
    return meeting_of(thread)->gathered;
}

/* The lanes of the warp that wait at such an instruction. */
uint32_t aligned_waiters(const struct block *block, unsigned warp);

/* No thread of the block can run. Reports and ends a meeting; false if there is none. The first
 * takes only one that the others have passed for good, and may come before any wait times out. */
bool aligned_break_if_passed(struct block *block);
bool aligned_break_standoff(struct block *block);

#endif
