/* task.h - an operation that has been issued, and running it.
 *
 * Most run to their end at once. A kernel that does nothing but poll memory, and a host function
 * that does not return, stay on a helper thread and are taken up again later.
 */
#ifndef CUEMU_RUNTIME_WORK_TASK_H
#define CUEMU_RUNTIME_WORK_TASK_H

#include "base/float_mode.h"
#include "runtime/work/operation.h"
#include "runtime/work/work_clock.h"

struct task {
    struct operation operation; /* kept */
    struct call_origin issuer;
    struct work_clock after;
    struct moment moment;
    bool may_overlap; /* with the work of a stream that exists now */

    struct helper_thread *helper; /* NULL unless it has begun and not ended */
    bool is_held;                 /* a host thread is running it, and may have let go of the lock */
    bool has_moved;               /* in its latest turn */
    bool must_end; /* set it, and a kernel's next wait runs on to a deadlock finding */
    struct float_mode float_mode; /* for a host function, which runs without the lock */
    cudaError_t status;
    uint64_t launch_number;
    struct launch_result result;
    struct task *next, *previous;
};

/* Gives it a turn. True if that was its last. */
bool task_run(struct task *task);

/* Whether a kernel has begun and not ended, so that no observer knows yet what it has written. */
bool task_has_unfinished_kernel(void);

#endif
