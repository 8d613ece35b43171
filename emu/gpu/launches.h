/* launches.h - what `cuemu compare` and `cuemu run --device gpu` do with each kind of target.
 *
 * Each function reports on standard error and returns the exit status.
 */
#ifndef CUEMU_GPU_LAUNCHES_H
#define CUEMU_GPU_LAUNCHES_H

#include "data/compare_lines.h"
#include "gpu/setup.h"

int kernel_run_on_gpu(const struct setup *setup);
int kernel_compare(const struct setup *setup, const struct line_rules *rules);

int program_run_on_gpu(const struct setup *setup);
int program_compare(const struct setup *setup, const struct line_rules *rules);

/* What both comparisons say in place of running code that the emulator could not finish. */
#define NOT_RUN_ON_GPU "cuemu: not run on the GPU, which it would probably hang\n"

/* And what they add to a difference, if there were findings. */
#define FIX_ERRORS_FIRST "note: with the errors above a GPU may compute anything; fix those first\n"

#endif
