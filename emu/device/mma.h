/* mma.h - a warp's matrix product, which is mma.sync or wmma.mma, and what wgmma shares with it. */
#ifndef CUEMU_DEVICE_MMA_H
#define CUEMU_DEVICE_MMA_H

#include "core/state.h"
#include "device/fragment.h"

/* Reports sums that were never set. The thread is the last of its warp to arrive. */
void mma_check_sums(const struct thread *thread, const struct fragment_layout *layout,
                    void *const lanes[WARP_SIZE]);

/* Counts the work of this many rows of the product. */
void mma_charge(unsigned rows, const struct matrix_form *form);

#endif
