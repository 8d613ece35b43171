#include "launch/cycle.h"

#include "base/alloc.h"
#include "check/spin.h"
#include "check/step_limit.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/barrier_report.h"
#include "launch/fingerprint.h"
#include "launch/grid.h"
#include "launch/state.h"
#include "launch/suspend.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_SEARCH_STEPS = 1 << 28, /* a fraction of a second */
    SEARCH_SPACING = 4,           /* each search comes after this many times the steps */
    /* A search takes one part in so many of the steps before it; the larger share if it needs that
     * for its first few laps. */
    USUAL_SHARE = 64,
    LARGEST_SHARE = 4,
    LEAST_LAPS = 8,
    STEPS_PER_LAP = 48, /* for each thread */
    /* A thread that takes longer to come round may be waiting for one that has. */
    MOST_TURNS_PER_LAP = 1024,
    LEAST_HASHED_BYTES = 1 << 30,
};

static struct cycle_search *search_of(const struct worker *worker)
{
    return &whole_worker(worker)->cycle;
}

static void stop_search(struct worker *worker, uint64_t next_search)
{
    free(search_of(worker)->laps);
    *search_of(worker) = (struct cycle_search){0};
    check_worker(worker)->polls = (struct polls_seen){0};
    worker->is_searching = false;
    worker->next_search = next_search;
    worker->quantum = worker->launch->plan.converging ? 0 : STEPS_QUANTUM;
}

void cycle_reset(struct worker *worker)
{
    stop_search(worker, FIRST_SEARCH_STEPS);
    worker->joint_steps = 0;
    worker->steps_at_meeting = worker->steps;
}

static void start_search(struct worker *worker, uint64_t joint_steps)
{
    const size_t threads = worker->launch->plan.block_threads;
    stop_search(worker, 0);
    struct lap *const laps = alloc_zeroed(worker->resident_count * threads, sizeof *laps);
    *search_of(worker) =
        (struct cycle_search){.laps = laps, .began_at = joint_steps, .first_step = worker->steps};
    worker->is_searching = true;
    worker->quantum = 0;
    for (size_t i = 0; i < worker->resident_count; i++) {
        whole_block(worker->residents[i])->laps = laps + i * threads;
        whole_block(worker->residents[i])->lap_waiters = 0;
    }
}

/* The first thread that has been seen to loop, and its loop. Without one, they stay as they are. */
static void find_looper(const struct worker *worker, struct thread **thread,
                        const struct cuemu_site **site)
{
    const size_t threads = worker->launch->plan.block_threads;
    for (size_t i = 0; i < worker->resident_count * threads; i++)
        if (search_of(worker)->laps[i].edge) {
            *thread = &worker->residents[i / threads]->threads[i % threads];
            *site = search_of(worker)->laps[i].shown;
            return;
        }
}

/* The notice must name the block that one worker would. That is the first block if it runs long
 * too. If it ends, only a rerun on one worker can tell. */
static void defer_to_first_block(struct launch *launch)
{
    enum { PAUSE_MICROSECONDS = 1000 };
    const struct whole_run *const run = &whole_launch(launch)->run;
    for (bool is_over = false; !__atomic_load_n(&run->is_shown_looping, __ATOMIC_RELAXED);) {
        if (is_over)
            schedule_abandon(LAUNCH_OK);
        usleep(PAUSE_MICROSECONDS);
        is_over = __atomic_load_n(&run->first_block_is_done, __ATOMIC_ACQUIRE) ||
                  __atomic_load_n(&launch->run.abandoned, __ATOMIC_RELAXED) ||
                  launch->device->interrupt;
    }
}

/* The thread and others have been looping for long. Tells the user, once in a launch. */
static void notice_long_loop(struct thread *thread, const struct cuemu_site *site)
{
    struct launch *const launch = launch_of(thread);
    struct whole_run *const run = &whole_launch(launch)->run;
    if (!launch->device->options.max_steps)
        step_limit_end_if_faulted(launch);
    if (launch->parallel && (here.worker != launch->workers[0] || run->first_block_is_done))
        defer_to_first_block(launch);
    if (__atomic_exchange_n(&run->is_shown_looping, true, __ATOMIC_RELAXED))
        return;
    const struct kernel *const kernel = launch->plan.config.kernel;
    const struct place place =
        site && site->file ? module_site_place(site) : module_kernel_place(kernel);
    char *const text = alloc_format(
        "kernel %s has long been looping at %s:%u, in block " XYZ_FORMAT ", thread " XYZ_FORMAT
        "; it goes on until the loop ends or a thread has used up --max-steps",
        kernel->info->name, place.file ?: "?", place.line, XYZ_ARGUMENTS(thread->block->index),
        XYZ_ARGUMENTS(thread->index));
    device_notice(launch->device, text);
    free(text);
}

static void give_up(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    const uint64_t began_at = search_of(worker)->began_at;
    find_looper(worker, &thread, &site);
    stop_search(worker, SEARCH_SPACING * began_at);
    if (began_at >= DEFAULT_STEP_BUDGET)
        notice_long_loop(thread, site);
}

void cycle_attend(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    const struct cycle_search *const search = search_of(worker);
    const unsigned share = search->lap_count < LEAST_LAPS ? LARGEST_SHARE : USUAL_SHARE;
    if (!search->laps)
        start_search(worker, worker->joint_steps);
    else if (worker->steps - search->first_step > search->began_at / share)
        give_up(thread, site);
}

/* Brent's method: the reference moves on at each power of two. Memory is dear to hash, and is
 * looked at only when the threads repeat. */
static bool state_repeats(struct worker *worker)
{
    struct cycle_search *const search = search_of(worker);
    const uint64_t threads = fingerprint_threads(worker);
    const bool may_hash = search->hashed_bytes < LEAST_HASHED_BYTES + search->began_at / 4;
    const uint64_t memory = threads == search->reference.threads && may_hash
                                ? fingerprint_memory(worker, &search->hashed_bytes)
                                : 0;
    if (memory && memory == search->reference.memory)
        return true;
    if (!(search->lap_count & (search->lap_count - 1))) {
        search->reference.threads = threads;
        search->reference.memory = memory;
    } else if (!search->reference.memory) {
        search->reference.memory = memory;
    }
    return false;
}

/* Blocks that have not started, another launch or the host may change what is polled. They get
 * their turn, and the cycle must then be proved again. */
static bool let_others_act(struct thread *thread)
{
    struct worker *const worker = here.worker;
    const struct cycle_search search = *search_of(worker);
    if (grid_admit_all(worker)) {
        start_search(worker, search.began_at);
        return true;
    }
    if (search.is_left_to_spin || !suspend_is_possible(worker))
        return false;
    const bool has_waited = suspend_wait_in_cycle(thread, !search.follows_wait);
    start_search(worker, FIRST_SEARCH_STEPS);
    search_of(worker)->follows_wait = true;
    search_of(worker)->is_left_to_spin = !has_waited;
    return true;
}

static void conclude(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    schedule_rerun_serially_if_parallel(worker->launch);
    if (check_worker(worker)->polls.global && let_others_act(thread))
        return;
    struct thread *const spinner =
        check_worker(worker)->polls.any ? spin_find_spinner(worker) : NULL;
    if (spinner) {
        barrier_report_beside_spinner(spinner);
        spin_deadlock(spinner, true);
    }
    find_looper(worker, &thread, &site);
    step_limit_report_endless(thread, site);
}

static bool block_has_lapped(const struct block *block)
{
    return whole_block(block)->lap_waiters ==
           thread_set_count(&block->ready, block->worker->launch->plan.block_threads);
}

/* From the last, which is the last to come round. */
static bool all_have_lapped(const struct worker *worker)
{
    size_t count = worker->resident_count;
    while (count && block_has_lapped(worker->residents[count - 1]))
        count--;
    return !count;
}

static void finish_lap(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    search_of(worker)->lap_count++;
    const bool repeats = state_repeats(worker);
    for (size_t i = 0; i < worker->resident_count * worker->launch->plan.block_threads; i++)
        search_of(worker)->laps[i].is_waiting = false;
    for (size_t i = 0; i < worker->resident_count; i++)
        whole_block(worker->residents[i])->lap_waiters = 0;
    if (repeats)
        conclude(thread, site);
}

/* The thread yields instead of blocking, so that its warp does not go on without it in lockstep.
 * The search may end meanwhile, and another begin. */
static void wait_for_lap(struct thread *thread, const struct cuemu_site *site)
{
    struct block *const block = thread->block;
    const struct worker *const worker = block->worker;
    whole_block(block)->laps[thread->number].is_waiting = true;
    whole_block(block)->lap_waiters++;
    for (unsigned turns = 0;
         worker->is_searching && whole_block(block)->laps[thread->number].is_waiting; turns++) {
        const bool has_lapped = block_has_lapped(block);
        if (has_lapped && all_have_lapped(worker)) {
            finish_lap(thread, site);
        } else if (turns == MOST_TURNS_PER_LAP) {
            give_up(thread, site);
        } else {
            block->stalled |= has_lapped;
            schedule_yield(thread, site);
        }
    }
}

void cycle_pass_edge(struct thread *thread, const struct cuemu_site *site, const uintptr_t *stack)
{
    struct lap *const lap = &whole_block(thread->block)->laps[thread->number];
    /* An outer loop is in the same frame and ends later, or is in a caller's. */
    if (lap->edge &&
        (stack < lap->stack || (stack == lap->stack && site->order < lap->edge->order)))
        return;
    *lap = (struct lap){.edge = site,
                        .shown = steps_user_site(site),
                        .stack = stack,
                        .hash = fingerprint_stack(thread, stack)};
    here.worker->steps += STEPS_PER_LAP;
    wait_for_lap(thread, site);
}
