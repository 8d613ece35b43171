#include "core/schedule.h"

#include "base/alloc.h"
#include "core/converge.h"
#include "core/schedule_fast.h"
#include "core/steps.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

CUEMU_EXPORT CUEMU_TLS struct cuemu_running cuemu_rt_running;
CUEMU_EXPORT CUEMU_TLS struct xyz threadIdx, blockIdx, blockDim, gridDim;
CUEMU_TLS struct here here;
struct cuemu_window windows_closed[CUEMU_WINDOW_COUNT];

static inline void enter(struct worker *worker, struct thread *thread)
{
    schedule_fast_enter(worker, thread);
    windows_choose(worker, thread);
}

static inline void leave(struct worker *worker, struct thread *thread)
{
    schedule_settle(worker);
    steps_account(worker, thread, STEPS_PER_SWITCH);
    thread->calls = cuemu_rt_running.frame;
}

static inline struct thread *first_ready(struct block *block)
{
    unsigned position = 0;
    if (!thread_set_next(&block->ready, block->cursor, &position))
        return NULL;
    block->cursor = position + 1;
    return &block->threads[block->by_position[position]];
}

/* Whether some threads of the block's cluster wait, and nothing but another cluster could run. */
static bool is_at_standoff(const struct block *block)
{
    bool waits = false;
    for (unsigned i = 0; i < block->worker->launch->plan.cluster_blocks; i++) {
        const struct block *const peer = block->peers[i];
        if (block_has_ready_thread(peer))
            return false;
        waits |= peer->live && !peer->at_grid_barrier;
    }
    return waits;
}

__attribute__((noinline)) static struct thread *choose_when_unusual(struct block *block)
{
    const struct launch *const launch = block->worker->launch;
    for (;;) {
        if (block->stalled && !launch->run.only)
            return NULL;
        const unsigned cursor = block->cursor;
        struct thread *const next = first_ready(block);
        if (next || !is_at_standoff(block)) {
            if (!launch->run.only)
                return next;
            block->cursor = cursor;
            return launch->run.only->block == block && thread_is_ready(launch->run.only)
                       ? launch->run.only
                       : NULL;
        }
        if (!launch->plan.hooks->break_standoff(block))
            internal_error("no thread of a block can run, and none waits for another");
    }
}

/* The thread to run after this one, which is mostly its follower. NULL if control should go home.
 */
static inline struct thread *choose(const struct worker *worker, const struct thread *thread)
{
    struct block *const block = thread->block;
    if (block->stalled || worker->launch->run.only)
        return choose_when_unusual(block);
    if (block->cursor == thread->position + 1U && thread_is_ready(thread->follower)) {
        block->cursor = thread->follower->position + 1U;
        return thread->follower;
    }
    struct thread *const next = first_ready(block);
    return next ? next : choose_when_unusual(block);
}

static void run_threads(void);

bool schedule_reserve_stack(struct worker *worker)
{
    struct stacks *const stacks = &worker->stacks;
    if (stacks->spare)
        return true;
    stacks->spare = fiber_create();
    if (!stacks->spare)
        return false;
    stacks->count++;
    stacks->lack_guards |= !stacks->spare->is_guarded;
    return true;
}

__attribute__((noinline)) struct fiber *schedule_fresh_fiber(struct worker *worker)
{
    if (!schedule_reserve_stack(worker))
        schedule_fail("out of memory: no room for a stack of %d KiB beside the %zu that waiting "
                      "threads hold; raise `ulimit -v` or vm.max_map_count",
                      FIBER_STACK_BYTES / 1024, worker->stacks.count);
    struct fiber *const fiber = worker->stacks.spare;
    worker->stacks.spare = fiber->next;
    fiber_prepare(fiber, run_threads);
    return fiber;
}

static struct fiber *turn_home(struct worker *worker)
{
    worker->fiber = NULL;
    here.thread = NULL;
    return &worker->home;
}

/* The fiber to switch to, with the emulator's view already that of its thread. */
static inline struct fiber *turn_to(struct worker *worker, struct thread *next)
{
    if (!next)
        return turn_home(worker);
    if (!next->fiber)
        next->fiber = schedule_fresh_fiber(worker);
    enter(worker, next);
    return next->fiber;
}

__attribute__((flatten)) void schedule_yield(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    thread->site = site;
    leave(worker, thread);
    struct thread *const next = choose(worker, thread);
    thread->frame_pointer = __builtin_frame_address(0);
    if (next && next->follower->fiber)
        fiber_prefetch(next->follower->fiber);
    struct fiber *const to = turn_to(worker, next);
    if (to != thread->fiber)
        fiber_switch(thread->fiber, to);
    /* A tail call would give up the frame that a debugger starts from. */
    __asm__ volatile("");
}

void schedule_wait(struct thread *thread, enum thread_state state, const struct cuemu_site *site)
{
    schedule_block(thread, state, site);
    schedule_finish_wait(thread);
}

void schedule_wake_lanes(const struct thread *neighbour, uint32_t lanes)
{
    unsigned first = MAX_BLOCK_THREADS;
    FOR_EACH_LANE (lane, lanes) {
        struct thread *const thread = lane_thread(neighbour, lane);
        schedule_wake(thread);
        first = thread->position < first ? thread->position : first;
    }
    /* A warp that keeps meeting must not starve the others, or one that spins would hang. */
    if (!neighbour->is_spinning)
        neighbour->block->cursor = first;
}

void schedule_wake_all(struct block *block)
{
    block->ready = block->alive;
    for (unsigned i = 0; i < block->worker->launch->plan.block_warps; i++)
        block->warps[i].busy = block->warps[i].live;
    block->cursor = 0;
}

static inline void count_exit(struct worker *worker, const struct thread *thread)
{
    thread_set_remove(&thread->block->alive, thread->position);
    thread->block->live--;
    warp_of(thread)->live &= ~(1U << lane_of(thread));
    worker->progress++;
}

static inline bool others_may_wait_for(const struct worker *worker, const struct thread *thread)
{
    return warp_of(thread)->waiting || thread->block->exit_watchers ||
           worker->launch->run.grid_arrivals;
}

/* Returns the thread to run next. */
static struct thread *retire(struct worker *worker, struct thread *thread)
{
    cuemu_rt_running.frame = NULL;
    leave(worker, thread);
    schedule_block(thread, THREAD_EXITED, here.last_store);
    count_exit(worker, thread);
    OBSERVE(thread, NULL, exit);
    if (thread->needs_full_checks || others_may_wait_for(worker, thread))
        worker->launch->plan.hooks->thread_exited(thread);
    converge_release(thread);
    return choose(worker, thread);
}

__attribute__((noreturn)) static void hand_over(struct worker *worker, struct thread *thread,
                                                struct thread *next)
{
    struct fiber *const fiber = thread->fiber;
    struct fiber *const to = turn_to(worker, next);
    thread->fiber = NULL;
    fiber->next = worker->stacks.spare;
    worker->stacks.spare = fiber;
    fiber_leave(fiber, to);
}

/* Returns only if the follower is new, and so takes over this stack. */
static inline void exit_fast(struct worker *worker, struct thread *thread)
{
    struct fiber *const fiber = thread->fiber;
    struct thread *const next = thread->follower;
    const bool is_new = !next->fiber;
    count_exit(worker, thread);
    thread->fiber = NULL;
    if (is_new)
        next->fiber = fiber;
    else if (next->follower->fiber)
        fiber_prefetch(next->follower->fiber);
    cuemu_rt_running.frame = NULL;
    schedule_fast_pass(worker, thread, THREAD_EXITED, here.last_store);
    if (is_new)
        return;
    fiber->next = worker->stacks.spare;
    worker->stacks.spare = fiber;
    fiber_leave(fiber, next->fiber);
}

static void run_threads(void)
{
    struct worker *const worker = here.worker;
    const struct launch_plan *const plan = &worker->launch->plan;
    for (;;) {
        struct thread *const thread = here.thread;
        thread->state = THREAD_READY;
        OBSERVE(thread, NULL, start);
        plan->invoke(plan->config.args);
        if (schedule_fast_is_possible(worker, thread) && !others_may_wait_for(worker, thread)) {
            exit_fast(worker, thread);
            continue;
        }
        struct thread *const next = retire(worker, thread);
        if (!next || next->fiber)
            hand_over(worker, thread, next);
        next->fiber = thread->fiber;
        thread->fiber = NULL;
        enter(worker, next);
    }
}

void schedule_exit(void)
{
    struct thread *const thread = here.thread;
    hand_over(here.worker, thread, retire(here.worker, thread));
}

void schedule_run(struct block *block)
{
    struct worker *const worker = block->worker;
    block->stalled = false;
    blockIdx = block->index;
    blockDim = worker->launch->plan.config.block;
    gridDim = worker->launch->plan.config.grid;
    struct thread *const next =
        worker->launch->run.only ? worker->launch->run.only : first_ready(block);
    if (next)
        fiber_switch(&worker->home, turn_to(worker, next));
}

void schedule_abandon(enum launch_status status)
{
    struct worker *const worker = here.worker;
    struct launch *const launch = worker->launch;
    const bool overrides_faults = status == LAUNCH_INTERRUPTED || status == LAUNCH_FAILED;
    if (!launch->parallel && (launch->run.status == LAUNCH_OK || overrides_faults))
        launch->run.status = status;
    __atomic_store_n(&launch->run.abandoned, true, __ATOMIC_RELAXED);
    struct fiber *const fiber = worker->fiber;
    fiber_leave(fiber, turn_home(worker));
}

void schedule_fail(const char *format, ...)
{
    const struct launch *const launch = here.worker->launch;
    if (!launch->parallel) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(launch->error->message, sizeof launch->error->message, format, arguments);
        va_end(arguments);
    }
    schedule_abandon(LAUNCH_FAILED);
}

void schedule_abort_outside_launch(const struct cuemu_site *site)
{
    fprintf(stderr, "cuemu: %s was called outside a launch; launch its kernel instead\n",
            site && site->function ? site->function : "device code");
    abort();
}

void schedule_note_place(const struct cuemu_site *site, void *const *frame_pointer)
{
    struct thread *const thread = here.thread;
    if (thread_is_ready(thread))
        thread->site = site;
    thread->calls = cuemu_rt_running.frame;
    thread->frame_pointer = frame_pointer;
}

void schedule_stop(struct thread *shown, const struct cuemu_site *site, enum stop_reason reason)
{
    struct worker *const worker = here.worker;
    struct thread *const thread = here.thread;
    schedule_note_place(shown == thread ? site : thread->site, __builtin_frame_address(0));
    worker->stopped = true;
    worker->stop_reason = reason;
    worker->stop_thread = shown;
    fiber_switch(worker->fiber, &worker->home);
    windows_choose(worker, thread);
    const struct thread *const only = worker->launch->run.only;
    if (only && only != thread && shown == thread && thread_is_ready(thread))
        schedule_yield(thread, site);
}
