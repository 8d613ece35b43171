/* precision_guess.h - the guess that each of a kernel's counted barriers is for its whole block.
 *
 * They then order no more finely than __syncthreads, and sets of readers can be as small as they
 * are with that. A barrier for fewer threads proves the guess wrong: the launch is undone and run
 * again with the plan's own precision, as are the kernel's later launches. So is one with a race,
 * since which other thread its report names depends on the precision.
 */
#ifndef CUEMU_CHECK_PRECISION_GUESS_H
#define CUEMU_CHECK_PRECISION_GUESS_H

#include "check/state.h"

/* Chooses the precision of a run that is about to begin. */
void precision_guess_make(struct launch *launch);

/* Returns only if the run has not guessed. */
void precision_guess_refute(struct launch *launch);

#endif
