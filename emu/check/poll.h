/* poll.h - what one execution of a load is for, told from its site and the calls in progress. */
#ifndef CUEMU_CHECK_POLL_H
#define CUEMU_CHECK_POLL_H

#include <cuemu/abi.h>
#include <stdbool.h>

/* A volatile load in a loop that its value can end. The loop may be in any of the callers. */
bool poll_ends_loop(const struct cuemu_site *load, const struct cuemu_frame *calls);

/* A load that tests whether an atomic on the same address is needed, or gives it the value to
 * expect. */
bool poll_serves_atomic(const struct cuemu_site *load, const struct cuemu_frame *calls);

#endif
