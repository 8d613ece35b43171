/* schedule.h - which thread of a block runs next.
 *
 * A thread runs until it waits, yields or exits, and then switches straight to the next ready
 * thread in the seed's order. Threads that never wait follow each other on one stack. Control goes
 * home, to the worker's own stack, only when the block has ended or cannot go on for now.
 */
#ifndef CUEMU_CORE_SCHEDULE_H
#define CUEMU_CORE_SCHEDULE_H

#include "core/converge.h"
#include "core/stack_overflow.h"
#include "core/windows.h"

/* From home: makes sure that a thread can start. False if there is no memory for a stack. */
bool schedule_reserve_stack(struct worker *worker);

/* For a thread that has yet to start. Ends the launch if there is no memory for one. */
struct fiber *schedule_fresh_fiber(struct worker *worker);

/* From home: runs the block until control comes home again. */
void schedule_run(struct block *block);

/* Lets the next ready thread run, which may be this one again. */
void schedule_yield(struct thread *thread, const struct cuemu_site *site);

/* The running thread waits at the site until it is woken. */
void schedule_wait(struct thread *thread, enum thread_state state, const struct cuemu_site *site);

/* A wait in two halves, for a thread that may itself complete what it waits for in between. */
static inline void schedule_block(struct thread *thread, enum thread_state state,
                                  const struct cuemu_site *site)
{
    thread->state = state;
    thread->site = site;
    thread->calls = cuemu_rt_running.frame;
    thread_set_remove(&thread->block->ready, thread->position);
    warp_of(thread)->busy &= ~(1U << lane_of(thread));
}

static inline void schedule_finish_wait(struct thread *thread)
{
    converge_release(thread);
    schedule_yield(thread, thread->site);
}

/* Wakes these lanes of the thread's warp. The first of them runs next. */
void schedule_wake_lanes(const struct thread *neighbour, uint32_t lanes);
void schedule_wake_all(struct block *block);

static inline void schedule_wake(struct thread *thread)
{
    thread_set_add(&thread->block->ready, thread->position);
    warp_of(thread)->busy |= 1U << lane_of(thread);
}

__attribute__((noreturn)) void schedule_exit(void);

/* Ends the whole launch here. */
__attribute__((noreturn)) void schedule_abandon(enum launch_status status);
__attribute__((noreturn, format(printf, 1, 2))) void schedule_fail(const char *format, ...);

/* Call before anything whose order among blocks shows. A parallel launch is abandoned here, to be
 * run again on one worker. Any other stays on one from now on. */
static inline void schedule_rerun_serially_if_parallel(struct launch *launch)
{
    if (launch->parallel)
        schedule_abandon(LAUNCH_OK);
    launch->run.needs_order = true;
}

/* Goes home so that launch_resume returns, and comes back when it is called again. */
void schedule_stop(struct thread *shown, const struct cuemu_site *site, enum stop_reason reason);

/* Records where the running thread is, before an observer looks at it. */
void schedule_note_place(const struct cuemu_site *site, void *const *frame_pointer);

/* Asks the observer, if it has this callback, and stops if it says so. */
#define OBSERVE(thread, site, callback, ...)                                                       \
    do {                                                                                           \
        const struct observer *const observer_ = &here.worker->launch->observer;                   \
        if (observer_->callback) {                                                                 \
            schedule_note_place(site, __builtin_frame_address(0));                                 \
            if (observer_->callback(observer_->context, thread, ##__VA_ARGS__))                    \
                schedule_stop(thread, site, STOP_OBSERVER);                                        \
        }                                                                                          \
    } while (0)

/* Completes the check of the running thread's previous access, if that had to wait for it. */
static inline void schedule_settle(struct worker *worker)
{
    if (worker->has_pending)
        worker->launch->plan.hooks->settle(worker);
}

/* Device code was called like a host function. There is no launch to report to, so this aborts. */
__attribute__((noreturn)) void schedule_abort_outside_launch(const struct cuemu_site *site);

/* The running thread, for a call from device code. Completes its previous access, and ends it
 * if its stack has too little room left for the emulator. */
static inline struct thread *schedule_caller(const struct cuemu_site *site)
{
    struct thread *const thread = here.thread;
    if (!thread)
        schedule_abort_outside_launch(site);
    if ((uintptr_t)__builtin_frame_address(0) - thread->fiber->low < FIBER_RESERVE_BYTES)
        stack_overflow_end_thread(thread, site);
    schedule_settle(here.worker);
    return thread;
}

#endif
