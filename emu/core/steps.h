/* steps.h - counting work, and ending a thread that never would by itself.
 *
 * Steps are counted by the compiled code and depend on the source alone, so a limit strikes at the
 * same place in every run. They also pace the heartbeat, which looks after all that is not the
 * kernel's own work: progress, interrupts and starting more workers.
 */
#ifndef CUEMU_CORE_STEPS_H
#define CUEMU_CORE_STEPS_H

#include "core/state.h"

#define DEFAULT_STEP_BUDGET ((uint64_t)1 << 32)

enum {
    STEPS_QUANTUM = 1 << 18,
    STEPS_PER_SWITCH = 16,
    STEPS_PER_REPORT = 100,
    STEPS_PER_ATOMIC = 40,
    STEPS_PER_VOLATILE = 60,
};

/* Work that the emulator does for the running thread. It counts only towards the default limit,
 * which stands for a time. A limit that the user sets is on the kernel's own operations. */
static inline void steps_charge(unsigned steps)
{
    cuemu_rt_running.fuel -= here.worker->launch->device->options.max_steps ? 0 : steps;
}

static inline void steps_grant(struct worker *worker, const struct thread *thread)
{
    const struct launch *const launch = worker->launch;
    const uint64_t left = launch->step_budget - thread->steps;
    /* With no fuel, every back edge calls in, and lanes can converge there. */
    worker->granted = launch->converging || thread->steps > launch->step_budget ? 0
                      : left < STEPS_QUANTUM                                    ? (int64_t)left
                                                                                : STEPS_QUANTUM;
    cuemu_rt_running.fuel = worker->granted;
}

/* The overhead is the emulator's, and is not held against the thread's budget. */
static inline void steps_account(struct worker *worker, struct thread *thread, unsigned overhead)
{
    const uint64_t used = (uint64_t)(worker->granted - cuemu_rt_running.fuel);
    worker->granted = cuemu_rt_running.fuel;
    thread->steps += used;
    thread->block->steps += used + overhead;
    worker->steps += used + overhead;
}

/* Threads that loop through a barrier together spend their budgets side by side, which would take
 * a thousand times as long. So the default limit also counts a block's joint work between meetings.
 * A long stretch counts for little, since a kernel that seldom meets is not looping that way. */
static inline void steps_note_meeting(struct block *block)
{
    enum { MOST_PER_MEETING = 1 << 22 };
    const uint64_t since = block->steps - block->steps_at_meeting;
    block->joint_steps += since < MOST_PER_MEETING ? since : MOST_PER_MEETING;
    block->steps_at_meeting = block->steps;
}

/* Ends the launch if a limit is passed, and runs the heartbeat if it is due. */
void steps_check(struct thread *thread, const struct cuemu_site *site);

__attribute__((noreturn)) void steps_exhausted(struct thread *thread,
                                               const struct cuemu_site *site);

/* False if the launch should end. */
bool steps_heartbeat(struct worker *worker);

#endif
