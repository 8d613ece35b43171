/* workers.h - running blocks side by side, with the results of running them one by one.
 *
 * A launch starts on one worker. If it proves long, and no block has yet done anything whose order
 * shows (output, a finding, a volatile access or a look at an atomic's result in global memory),
 * more workers join. Each keeps its own shadow, and device/atomic_log.h keeps their atomics in
 * order. Should a block then do any other such thing, or the shadows show at the end that two
 * workers touched the same bytes and one wrote them, the launch is undone and run again on one
 * worker. What is left is a launch whose blocks are independent, and so any order gives the same
 * bytes.
 */
#ifndef CUEMU_LAUNCH_WORKERS_H
#define CUEMU_LAUNCH_WORKERS_H

#include "core/state.h"

/* Starts the other workers if the time has come. Called on the first. */
void workers_consider(struct launch *launch);

/* Gives the position of the first block of the worker's next cluster. False if none is left. */
bool workers_claim(struct worker *worker, uint64_t *position);

/* Waits for the others. False if the launch must be run again on one. */
bool workers_join(struct launch *launch);

#endif
