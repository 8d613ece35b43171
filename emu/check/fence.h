/* fence.h - what a fence adds to its thread's knowledge.
 *
 * It acquires what earlier relaxed reads have seen, and makes all that is ordered before it ready
 * for a later atomic write to release, both within its scope.
 */
#ifndef CUEMU_CHECK_FENCE_H
#define CUEMU_CHECK_FENCE_H

#include "check/state.h"

/* The thread is the running one, and the form is cuemu_rt_fence's. */
void fence_order(struct thread *thread, unsigned form);

#endif
