#include "launch/cycle.h"

#include "base/alloc.h"
#include "check/spin.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "launch/block.h"
#include "launch/fingerprint.h"
#include "launch/grid.h"
#include "launch/suspend.h"
#include "launch/workers.h"

#include <stdlib.h>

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

static void stop_search(struct worker *worker, uint64_t due)
{
    free(worker->cycle.laps);
    worker->cycle = (struct cycle_search){.due = due};
    worker->quantum = worker->launch->converging ? 0 : STEPS_QUANTUM;
}

void cycle_reset(struct worker *worker)
{
    stop_search(worker, FIRST_SEARCH_STEPS);
    worker->joint_steps = 0;
    worker->steps_at_meeting = worker->steps;
}

static void start_search(struct worker *worker, uint64_t joint_steps)
{
    const size_t threads = worker->launch->block_threads;
    stop_search(worker, 0);
    worker->cycle.laps = alloc_zeroed(worker->resident_count * threads, sizeof(struct lap));
    worker->cycle.began_at = joint_steps;
    worker->cycle.first_step = worker->steps;
    worker->quantum = 0;
    for (size_t i = 0; i < worker->resident_count; i++) {
        worker->residents[i]->laps = worker->cycle.laps + i * threads;
        worker->residents[i]->lap_waiters = 0;
    }
}

/* The first thread that has been seen to loop, and its loop. Without one, they stay as they are. */
static void find_looper(const struct worker *worker, struct thread **thread,
                        const struct cuemu_site **site)
{
    const size_t threads = worker->launch->block_threads;
    for (size_t i = 0; i < worker->resident_count * threads; i++)
        if (worker->cycle.laps[i].edge) {
            *thread = &worker->residents[i / threads]->threads[i % threads];
            *site = worker->cycle.laps[i].shown;
            return;
        }
}

static void give_up(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    const uint64_t began_at = worker->cycle.began_at;
    find_looper(worker, &thread, &site);
    stop_search(worker, SEARCH_SPACING * began_at);
    if (began_at >= DEFAULT_STEP_BUDGET)
        steps_run_long(thread, site);
}

void cycle_attend(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    const struct cycle_search *const search = &worker->cycle;
    const unsigned share = search->lap_count < LEAST_LAPS ? LARGEST_SHARE : USUAL_SHARE;
    if (!search->laps)
        start_search(worker, worker->joint_steps);
    else if (worker->steps - search->first_step > search->began_at / share)
        give_up(thread, site);
}

void cycle_note_poll(const struct thread *thread, uint64_t address)
{
    struct cycle_search *const search = &thread->block->worker->cycle;
    search->polls = true;
    search->polls_global |= !block_shared_view(thread->block, address);
}

/* Brent's method: the reference moves on at each power of two. Memory is dear to hash, and is
 * looked at only when the threads repeat. */
static bool state_repeats(struct worker *worker)
{
    struct cycle_search *const search = &worker->cycle;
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
    const struct cycle_search search = worker->cycle;
    if (grid_admit_all(worker)) {
        start_search(worker, search.began_at);
        return true;
    }
    if (search.is_left_to_spin || !suspend_is_possible(worker))
        return false;
    const bool has_waited = suspend_wait_in_cycle(thread, !search.follows_wait);
    start_search(worker, FIRST_SEARCH_STEPS);
    worker->cycle.follows_wait = true;
    worker->cycle.is_left_to_spin = !has_waited;
    return true;
}

static void conclude(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    workers_need_order(worker->launch);
    if (worker->cycle.polls_global && let_others_act(thread))
        return;
    struct thread *const spinner = worker->cycle.polls ? spin_find_spinner(worker) : NULL;
    if (spinner)
        spin_deadlock(spinner, true);
    find_looper(worker, &thread, &site);
    steps_endless(thread, site);
}

static bool block_has_lapped(const struct block *block)
{
    unsigned ready = 0;
    for (unsigned i = 0; 2 * i < block->worker->launch->block_warps; i++)
        ready += (unsigned)__builtin_popcountll(block->ready[i]);
    return block->lap_waiters == ready;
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
    worker->cycle.lap_count++;
    const bool repeats = state_repeats(worker);
    for (size_t i = 0; i < worker->resident_count * worker->launch->block_threads; i++)
        worker->cycle.laps[i].is_waiting = false;
    for (size_t i = 0; i < worker->resident_count; i++)
        worker->residents[i]->lap_waiters = 0;
    if (repeats)
        conclude(thread, site);
}

/* The thread yields instead of blocking, so that its warp does not go on without it in lockstep.
 * The search may end meanwhile, and another begin. */
static void wait_for_lap(struct thread *thread, const struct cuemu_site *site)
{
    struct block *const block = thread->block;
    const struct worker *const worker = block->worker;
    block->laps[thread->number].is_waiting = true;
    block->lap_waiters++;
    for (unsigned turns = 0; worker->cycle.laps && block->laps[thread->number].is_waiting;
         turns++) {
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
    struct lap *const lap = &thread->block->laps[thread->number];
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
