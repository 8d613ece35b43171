/* observer.h - what checks and textures are told of the work that runs.
 *
 * A check of host code is one file with a SUBSCRIBE(work_observer, ...). Callbacks run under the
 * API's lock.
 */
#ifndef CUEMU_RUNTIME_WORK_OBSERVER_H
#define CUEMU_RUNTIME_WORK_OBSERVER_H

#include "runtime/state/listener.h"
#include "runtime/work/task.h"

struct work_observer {
    /* The launch's configuration may still be changed. After a fault the kernel may not run. */
    void (*before_kernel)(struct task *task);

    /* A kernel, copy, fill or allocation has been run, or a free is about to be. */
    void (*after_task)(struct task *task);

    /* Host code may be about to go on: after a wait or a task, and before a host function. */
    void (*host_resumes)(void);

    /* The device is reset, and every handle is about to be destroyed. */
    void (*before_reset)(void);
};
DECLARE_LISTENERS(work_observer);

#endif
