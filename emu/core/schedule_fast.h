/* schedule_fast.h - the commonest change of thread, with none of the general scheduler's tests.
 *
 * When no debugger watches, lanes need not converge and nothing is pending, a thread that waits or
 * exits hands over to its follower. The effect is exactly that of the general path in schedule.c.
 */
#ifndef CUEMU_CORE_SCHEDULE_FAST_H
#define CUEMU_CORE_SCHEDULE_FAST_H

#include "core/schedule.h"
#include "core/steps.h"

extern CUEMU_EXPORT CUEMU_TLS struct xyz threadIdx;

static inline bool schedule_fast_is_possible(const struct worker *worker,
                                             const struct thread *thread)
{
    const struct block *const block = thread->block;
    return cuemu_rt_running.windows == worker->windows && worker->launch->plan.has_fast_schedule &&
           !block->stalled && block->cursor == thread->position + 1U &&
           thread->follower->position == block->cursor && thread_is_ready(thread->follower) &&
           !thread->follower->needs_full_checks;
}

/* The stamp that the accesses of a thread of the running block leave. */
static inline stamp_t schedule_fast_stamp_of(const struct launch *launch,
                                             const struct thread *thread)
{
    const uint32_t epoch = thread->block->epoch;
    const stamp_t time = thread->time > epoch ? thread->time : epoch;
    return here.block_floor | time << launch->plan.stamps.time_shift |
           (stamp_t)thread->number << launch->plan.stamps.thread_shift;
}

static inline void schedule_fast_set_stamp(const struct launch *launch, const struct thread *thread)
{
    here.mine = schedule_fast_stamp_of(launch, thread);
}

/* Makes the thread the running one, but for its windows. It must have a fiber. */
static inline void schedule_fast_enter(struct worker *worker, struct thread *thread)
{
    here.thread = thread;
    here.last_store = NULL;
    here.stack_top = thread->fiber->top;
    threadIdx = thread->index;
    cuemu_rt_running.frame = thread->calls;
    cuemu_rt_running.lane = lane_of(thread);
    worker->fiber = thread->fiber;
    schedule_fast_set_stamp(worker->launch, thread);
    steps_grant(worker, thread);
}

/* The running thread stops being ready, and its follower becomes the one. */
static inline void schedule_fast_pass(struct worker *worker, struct thread *thread,
                                      enum thread_state state, const struct cuemu_site *site)
{
    struct block *const block = thread->block;
    thread->state = state;
    thread->site = site;
    thread->calls = cuemu_rt_running.frame;
    thread_set_remove(&block->ready, thread->position);
    block->cursor++;
    steps_account(worker, thread, STEPS_PER_SWITCH);
    schedule_fast_enter(worker, thread->follower);
}

/* All of a wait that wakes nobody. The follower gets a stack if it has none. */
static inline __attribute__((always_inline)) void schedule_fast_wait(struct worker *worker,
                                                                     struct thread *thread,
                                                                     enum thread_state state,
                                                                     const struct cuemu_site *site)
{
    struct thread *const next = thread->follower;
    if (!next->fiber)
        next->fiber = schedule_fresh_fiber(worker);
    else if (next->follower->fiber)
        fiber_prefetch(next->follower->fiber);
    schedule_fast_pass(worker, thread, state, site);
    fiber_switch(thread->fiber, next->fiber);
}

#endif
