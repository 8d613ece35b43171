/* workers.h - running blocks side by side, with the results of running them one by one.
 *
 * A launch starts on one worker. If it proves long, and no block has yet done anything whose order
 * shows (output, a finding, a volatile access or a look at an atomic's result in global memory),
 * more workers join. Each keeps its own shadow, and deferred.h keeps their atomics in order. Should
 * a block then do any other such thing, or the shadows show at the end that two workers touched the
 * same bytes and one wrote them, the launch is undone and run again on one worker. What is left is
 * a launch whose blocks are independent, and so any order gives the same bytes.
 */
#ifndef CUEMU_LAUNCH_WORKERS_H
#define CUEMU_LAUNCH_WORKERS_H

#include "core/schedule.h"

/* How many workers the launch may use, if its accesses are recorded. */
unsigned workers_allowed(const struct launch *launch);

/* Whether a launch that no check needs recorded would be faster for it. */
bool workers_repay_tracking(const struct launch *launch);

/* Starts the other workers if the time has come. Called on the first. */
void workers_consider(struct launch *launch);

bool workers_claim(struct worker *worker, uint64_t *rank);

/* Waits for the others. False if the launch must be run again on one. */
bool workers_join(struct launch *launch);

/* Call before anything whose order among blocks shows. Does not return in a parallel launch. */
static inline void workers_need_order(struct launch *launch)
{
    if (launch->parallel)
        schedule_abandon(LAUNCH_OK);
    launch->needs_order = true;
}

#endif
