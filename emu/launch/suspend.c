#include "launch/suspend.h"

#include "base/alloc.h"
#include "check/access.h"
#include "check/input_guess.h"
#include "core/steps.h"
#include "launch/fingerprint.h"
#include "launch/grid.h"
#include "launch/state.h"

#include <stdlib.h>

enum {
    TURN_GROWTH = 8,        /* a turn is as long as this part of those in vain before it */
    LONGEST_TURN = 1 << 21, /* about a millisecond */
    /* For each poll: the steps of one thread that are more than a wait takes, and those of all
     * threads that are more than a count of tries takes. */
    BUSY_THREAD_STEPS = 128,
    BUSY_WORKER_STEPS = 1024,
};

/* Launches that run meanwhile need a worker of their own. */
static bool wait_aside(const struct launch *launch, bool has_moved)
{
    struct whole_device *const whole = whole_device(launch->device);
    struct worker **const workers = whole->workers;
    const size_t worker_count = whole->worker_count;
    whole->workers = NULL;
    whole->worker_count = 0;
    *APPEND(whole->workers, whole->worker_count) = grid_create_worker();
    whole->suspended_launches++;
    whole->running = NULL;

    const bool has_waited =
        launch->plan.config.on_stall(launch->plan.config.stall_context, has_moved);

    whole->running = launch;
    whole->suspended_launches--;
    for (size_t i = 0; i < whole->worker_count; i++)
        grid_destroy_worker(whole->workers[i]);
    free(whole->workers);
    whole->workers = workers;
    whole->worker_count = worker_count;
    whole->last_worker_count = 0;
    return has_waited;
}

/* A volatile load that does not itself decide a loop may do so by way of shared memory, when one
 * thread polls for its block. More often it is part of some work, so it takes longer to count. */
static bool is_waiting(const struct thread *spinner)
{
    enum { DOUBTFUL_POLLS_TO_STALL = 1024 };
    const struct spin *const spin = &check_thread(spinner)->spin;
    if (spin->site->flags & (CUEMU_SITE_POLL | CUEMU_SITE_PLAIN_SPIN) ||
        !(spin->site->flags & CUEMU_SITE_VOLATILE))
        return true;
    if (spin->repeats < DOUBTFUL_POLLS_TO_STALL)
        return false;
    const struct region *const region = access_region(spinner, spin->address);
    return region && region->space == CUEMU_SPACE_GLOBAL;
}

static struct thread *resident_thread(const struct worker *worker, size_t index)
{
    const unsigned threads = worker->launch->plan.block_threads;
    return &worker->residents[index / threads]->threads[index % threads];
}

/* Returns the most that one thread had taken. Its clock keeps them. */
static uint64_t give_steps_back(const struct worker *worker)
{
    const struct stall *const stall = &whole_launch(worker->launch)->stall;
    uint64_t most = 0;
    for (size_t i = 0; i < stall->thread_count; i++) {
        struct thread *const thread = resident_thread(worker, i);
        const uint64_t taken = thread->steps - stall->thread_steps[i];
        thread->steps -= taken;
        thread->waited_cycles += taken;
        most = taken > most ? taken : most;
    }
    return most;
}

/* Memory is hashed again only after as many steps as it had bytes. */
static bool keeps_changing_memory(const struct worker *worker)
{
    struct stall *const stall = &whole_launch(worker->launch)->stall;
    if (worker->steps < stall->next_hash_step)
        return stall->wait->is_working;
    const uint64_t before = stall->memory_hash;
    stall->next_hash_step = worker->steps;
    stall->memory_hash = fingerprint_memory(worker, &stall->next_hash_step);
    return stall->memory_hash != before;
}

static void end_turn(const struct thread *thread, const struct cuemu_site *site, bool has_moved)
{
    const struct worker *const worker = thread->block->worker;
    struct launch *const launch = worker->launch;
    struct stall *const stall = &whole_launch(launch)->stall;
    if (has_moved) {
        *stall->wait = (struct launch_wait){.place = module_site_place(steps_user_site(site)),
                                            .block = thread->block->index,
                                            .thread = thread->index,
                                            .may_end = true};
        stall->turn_steps = 0;
        return;
    }
    struct launch_wait *const wait = stall->wait;
    const uint64_t polls = check_thread(thread)->spin.repeats,
                   steps = worker->steps - stall->first_step;
    const uint64_t most_by_one = give_steps_back(worker);
    wait->is_working = most_by_one > BUSY_THREAD_STEPS * polls ||
                       (steps > BUSY_WORKER_STEPS * polls && keeps_changing_memory(worker));
    wait->steps_in_vain += steps;
    wait->may_end = wait->steps_in_vain < launch->plan.step_budget;
    const uint64_t wanted =
        (wait->may_end ? wait->steps_in_vain : launch->plan.step_budget) / TURN_GROWTH;
    stall->turn_steps = wanted < LONGEST_TURN ? wanted : LONGEST_TURN;
}

static void begin_turn(struct worker *worker)
{
    struct stall *const stall = &whole_launch(worker->launch)->stall;
    worker->progress++;
    stall->resumed_at = worker->progress + 1;
    stall->first_step = worker->steps;
    stall->thread_count = worker->resident_count * worker->launch->plan.block_threads;
    free(stall->thread_steps);
    stall->thread_steps = alloc_zeroed(stall->thread_count, sizeof *stall->thread_steps);
    for (size_t i = 0; i < stall->thread_count; i++)
        stall->thread_steps[i] = resident_thread(worker, i)->steps;
}

static bool set_aside(struct worker *worker, bool has_moved)
{
    struct launch *const launch = worker->launch;
    /* The host may see its writes, so it can no longer be undone and run again. */
    input_guess_stop_guessing(launch);
    launch->jobs = 1;
    const bool has_waited = wait_aside(launch, has_moved);
    if (has_waited)
        begin_turn(worker);
    else
        whole_launch(launch)->stall.left_to_spin_at = worker->progress + 1;
    cycle_reset(worker);
    access_refresh(worker);
    return has_waited;
}

bool suspend_is_possible(const struct worker *worker)
{
    const struct launch *const launch = worker->launch;
    return launch->plan.config.on_stall && !launch->parallel &&
           whole_launch(launch)->stall.left_to_spin_at != worker->progress + 1;
}

void suspend_offer(const struct thread *spinner)
{
    struct worker *const worker = spinner->block->worker;
    const struct stall *const stall = &whole_launch(worker->launch)->stall;
    const bool has_moved = stall->resumed_at != worker->progress + 1;
    if (!suspend_is_possible(worker) ||
        (!has_moved && worker->steps - stall->first_step < stall->turn_steps) ||
        !is_waiting(spinner))
        return;
    end_turn(spinner, check_thread(spinner)->spin.site, has_moved);
    set_aside(worker, has_moved);
}

bool suspend_wait_in_cycle(const struct thread *thread, bool has_moved)
{
    struct worker *const worker = thread->block->worker;
    end_turn(thread,
             check_thread(thread)->spin.site
                 ?: whole_block(thread->block)->laps[thread->number].shown,
             has_moved);
    struct launch_wait *const wait = whole_launch(worker->launch)->stall.wait;
    wait->may_end = wait->is_working = false;
    return set_aside(worker, has_moved);
}
