/* warp.h - calls at which the lanes of a mask meet: shuffles, votes, matches and reductions.
 *
 * A meeting is complete when every named lane that has not exited waits in a call of the same kind
 * with the same mask. As on a GPU from 7.0 on, it need not be the same line.
 */
#ifndef CUEMU_DEVICE_WARP_H
#define CUEMU_DEVICE_WARP_H

#include "core/state.h"

/* An exit may complete meetings that named the lane. */
void warp_lane_exited(struct thread *thread);

/* No thread of the block can run. Reports and completes a meeting; false if there is none. */
bool warp_break_standoff(struct block *block);

#endif
