/* steps.h - counting work, and ending a thread that never would by itself.
 *
 * Steps are counted by the compiled code and depend on the source alone, so a limit strikes at the
 * same place in every run. The budget is each thread's own: see launch/cycle.h for loops that
 * many threads share. They also pace the heartbeat, which looks after all that is not the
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

/* Work that the emulator does for the running thread. That is held against the thread only after a
 * fault, at which a GPU would have ended the launch. */
static inline void steps_charge(unsigned steps)
{
    if (here.worker->launch->run.status == LAUNCH_OK)
        here.worker->steps += steps;
    else
        cuemu_rt_running.fuel -= steps;
}

static inline void steps_grant(struct worker *worker, const struct thread *thread)
{
    const uint64_t budget = worker->launch->plan.step_budget;
    const uint64_t left = thread->steps > budget ? 0 : budget - thread->steps;
    worker->granted = (int64_t)(left < worker->quantum ? left : worker->quantum);
    cuemu_rt_running.fuel = worker->granted;
}

/* The overhead is the emulator's, and is not held against the thread's budget. */
static inline void steps_account(struct worker *worker, struct thread *thread, unsigned overhead)
{
    const uint64_t used = (uint64_t)(worker->granted - cuemu_rt_running.fuel);
    worker->granted = cuemu_rt_running.fuel;
    thread->steps += used;
    worker->steps += used + overhead;
}

/* Joint steps are those between meetings of threads, since the worker last finished a block. A long
 * stretch counts for little: threads that seldom meet spend their budgets one after another. */
static inline void steps_note_meeting(const struct block *block)
{
    enum { MOST_PER_MEETING = 1 << 22 };
    struct worker *const worker = block->worker;
    const uint64_t since = worker->steps - worker->steps_at_meeting;
    worker->joint_steps += since < MOST_PER_MEETING ? since : MOST_PER_MEETING;
    worker->steps_at_meeting = worker->steps;
}

/* Ends the launch if a limit is passed, and runs the heartbeat if it is due. */
void steps_check(struct thread *thread, const struct cuemu_site *site);

/* The running thread's site, or the user's call that led to it. */
const struct cuemu_site *steps_user_site(const struct cuemu_site *site);

/* False if the launch should end. */
bool steps_heartbeat(struct worker *worker);

#endif
