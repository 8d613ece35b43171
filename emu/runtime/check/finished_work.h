/* finished_work.h - a finished kernel, copy, fill, allocation or free, and the memory that it used
 * (mark.h). inflight.h keeps it until the host has waited for it.
 */
#ifndef CUEMU_RUNTIME_CHECK_FINISHED_WORK_H
#define CUEMU_RUNTIME_CHECK_FINISHED_WORK_H

#include "launch/footprint.h"
#include "runtime/work/task.h"

#include <sys/queue.h>

struct finished_work {
    struct moment moment;
    struct work_clock after;
    LIST_HEAD(, mark) marks;
    TAILQ_ENTRY(finished_work) in_lane;
    enum cudaGraphNodeType type;
    bool has_failed;             /* a kernel that faulted */
    bool has_system_scope;       /* in a fence or an atomic, as one has to talk with the host */
    uint64_t entry;              /* the call from uninstrumented code that it was issued in, or 0 */
    struct footprint *footprint; /* of a kernel; its pages have become the marks */
    const char *kernel;          /* NULL unless it is one */
    struct place launch_place;
    uint64_t launch;
    struct call_origin origin;
    uint64_t graph_call; /* the number of the call that launched its graph, or 0 */
};

/* Takes the task's footprint. The work has no marks yet, and must have none when it is freed. */
struct finished_work *finished_work_new(struct task *task);
void finished_work_free(struct finished_work *work);

bool finished_work_is_transfer(const struct finished_work *work);
bool finished_work_has_fences(const struct finished_work *work);

/* The host learns that the work is over, and all that it came after. */
void finished_work_learn(const struct finished_work *work);

/* Where it was issued. */
struct place finished_work_place(const struct finished_work *work);

#endif
