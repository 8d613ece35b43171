/* queue.h - work that has been issued and is not over, and the host's waits for it.
 *
 * Work runs within the call that issues it, unless it comes after a task that is waiting (task.h).
 * Waiting tasks get a turn whenever the host waits or asks, so a program's calls decide when. Only
 * a host that makes no such call for a quarter of a second has the turns given by a clock.
 */
#ifndef CUEMU_RUNTIME_WORK_QUEUE_H
#define CUEMU_RUNTIME_WORK_QUEUE_H

#include "runtime/work/task.h"

/* Issues a copy of the operation after the horizon, and adds it to the horizon. */
void queue_add(const struct operation *operation, struct horizon *horizon, bool may_overlap);

/* Runs as much of what this call has added as can be run, and returns the first error. */
cudaError_t queue_run_added(void);

/* These may let go of the lock. Waiting for a kernel that nothing can release ends it with a
 * deadlock finding; however long it takes, waiting for any other does not. */
void queue_wait(const struct horizon *goal);
void queue_wait_for_all(void);
bool queue_query(const struct horizon *goal);

/* At exit: ends every kernel, and waits for no other host thread. */
void queue_drain(void);

#endif
