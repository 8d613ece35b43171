/* warpgroup_calls.h - wgmma and setmaxnreg, as translated PTX calls them. See matrix_calls.h. */
#ifndef CUEMU_DEVICE_WARPGROUP_CALLS_H
#define CUEMU_DEVICE_WARPGROUP_CALLS_H

#include "matrix_calls.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds a product to the sums, or replaces them. A is a fragment, or if that is null a descriptor.
 * Returns the product's ticket, which stands for its group. No product has the ticket 0. */
CUEMU_GIVES(CUEMU_TRAIT_WARP | CUEMU_TRAIT_FENCE)
CUEMU_EXPORT unsigned cuemu_rt_wgmma(const struct cuemu_site *site, uint64_t form, void *sums,
                                     const void *a, uint64_t a_descriptor, uint64_t b_descriptor,
                                     int adds, int a_scale, int b_scale, int transposes_a,
                                     int transposes_b);

CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_wgmma_fence(const struct cuemu_site *site);
CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_wgmma_commit(const struct cuemu_site *site);
CUEMU_GIVES(CUEMU_TRAIT_WARP | CUEMU_TRAIT_FENCE)
CUEMU_EXPORT void cuemu_rt_wgmma_wait(const struct cuemu_site *site, unsigned groups_left);

CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_setmaxnreg(const struct cuemu_site *site, int increases, unsigned count);

/* The plugin inserts these. The first gives the ticket of the sum in a local, or 0. A store has the
 * sum's index in its fragment, or -1 if the emulator need not remember where that is. */
CUEMU_EXPORT unsigned cuemu_rt_sum_at(const void *address);
CUEMU_EXPORT void cuemu_rt_sum_used(const struct cuemu_site *site, unsigned ticket);
CUEMU_EXPORT void cuemu_rt_sum_stored(const struct cuemu_site *site, unsigned ticket,
                                      const void *address, int index);

#ifdef __cplusplus
}
#endif

#endif
