/* step_limit.h - reporting a thread that does not stop looping, and ending its launch. */
#ifndef CUEMU_CHECK_STEP_LIMIT_H
#define CUEMU_CHECK_STEP_LIMIT_H

#include "core/state.h"

/* The thread has used up its budget: in a deadlock if it was polling, and otherwise in a loop. */
__attribute__((noreturn)) void step_limit_reached(struct thread *thread,
                                                  const struct cuemu_site *site);

/* The thread's loop is proved never to end. */
__attribute__((noreturn)) void step_limit_report_endless(struct thread *thread,
                                                         const struct cuemu_site *site);

/* Ends a launch that keeps looping after a bad address. Returns if it has had none. */
void step_limit_end_if_faulted(struct launch *launch);

#endif
