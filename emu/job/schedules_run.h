/* schedules_run.h - `cuemu run --schedules`: which results and findings depend on the order of
 * threads.
 *
 * Seed 0 runs first, as an ordinary run, and every other seed is held against it. So searches over
 * separate ranges of seeds share one reference. Each function returns the exit status.
 */
#ifndef CUEMU_JOB_SCHEDULES_RUN_H
#define CUEMU_JOB_SCHEDULES_RUN_H

#include "job/job.h"

int schedules_try_kernel(struct job *job);
int schedules_try_program(const char *path, const struct request *request);

#endif
