/* queue.h - work that has been issued and is not over, and the host's waits for it.
 *
 * Work runs within the call that issues it, unless it comes after a task that is waiting (task.h).
 * Waiting tasks get a turn whenever the host waits or asks, so a program's calls decide when. Only
 * a host that makes no such call for a quarter of a second has the turns given by a timer.
 */
#ifndef CUEMU_RUNTIME_WORK_QUEUE_H
#define CUEMU_RUNTIME_WORK_QUEUE_H

#include "runtime/work/task.h"

/* Whether work may run beside other work that is not in order with it. */
enum overlap {
    OVERLAP_NEVER,
    OVERLAP_LATER, /* only with that of a stream which does not exist yet */
    OVERLAP_NOW,
};

/* Issues a copy of the operation after the work in the clock, and adds it to that. */
void queue_add(const struct operation *operation, struct work_clock *clock, enum overlap overlap);

/* Runs as much of what this call has added as can be run, and returns the first error. */
cudaError_t queue_run_added(void);

/* These may let go of the lock. Waiting for a kernel that nothing can release ends it with a
 * deadlock finding; however long it takes, waiting for any other does not. */
void queue_wait(const struct work_clock *goal);
cudaError_t queue_synchronize(void); /* for all work, and then as call_waited */
bool queue_query(const struct work_clock *goal);

/* At exit: ends every kernel, and waits for no other host thread. */
void queue_drain(void);

#endif
