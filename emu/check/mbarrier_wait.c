#include "check/mbarrier_wait.h"

#include "check/mbarrier_report.h"
#include "check/spin.h"
#include "core/schedule.h"
#include "core/steps.h"

static struct mbarrier_waiter *waiter_of(const struct thread *thread)
{
    return &mbarriers_of(thread->block)->waiters[thread->number];
}

static bool wake_where(struct block *block, const struct mbarrier *barrier, bool times_out)
{
    struct mbarriers *const state = check_block(block)->run.mbarriers;
    if (!state || !state->parked)
        return false;
    for (unsigned i = 0; state->parked && i < block->worker->launch->plan.block_threads; i++) {
        if ((!times_out && state->waiters[i].barrier != barrier) ||
            !thread_is_in(&block->threads[i], THREAD_AT_MBARRIER))
            continue;
        state->waiters[i].has_timed_out = times_out;
        state->parked--;
        schedule_wake(&block->threads[i]);
    }
    return true;
}

void mbarrier_wake(struct block *block, const struct mbarrier *barrier)
{
    wake_where(block, barrier, false);
}

bool mbarrier_time_out(struct block *block)
{
    return wake_where(block, NULL, true);
}

static void park(struct thread *thread, const struct cuemu_site *site)
{
    steps_note_meeting(thread->block);
    steps_check(thread, site);
    mbarriers_of(thread->block)->parked++;
    schedule_wait(thread, THREAD_AT_MBARRIER, site);
}

bool mbarrier_await_init(struct thread *thread, const struct cuemu_site *site)
{
    struct mbarrier_waiter *const waiter = waiter_of(thread);
    *waiter = (struct mbarrier_waiter){0};
    park(thread, site);
    const bool has_timed_out = waiter->has_timed_out;
    waiter->has_timed_out = false;
    return !has_timed_out;
}

static bool observe(const struct mbarrier *barrier, const struct cuemu_site *site)
{
    return spin_observe(here.thread, site, barrier->address, barrier->phase);
}

static void spin(const struct mbarrier *barrier, const struct cuemu_site *site)
{
    struct thread *const thread = here.thread;
    steps_charge(STEPS_PER_VOLATILE);
    steps_note_meeting(thread->block);
    if (observe(barrier, site))
        spin_yield(thread, site);
    else
        schedule_yield(thread, site);
}

/* A GPU runs a warp's lanes together where it can, and pipelines count on that: all lanes wait for
 * a stage, and one refills it. Left to run ahead, that one would overtake the others' waits. */
static void let_lanes_catch_up(struct mbarrier *barrier, const struct cuemu_site *site)
{
    struct thread *const thread = here.thread;
    const uint32_t phase = barrier->phase;
    uint32_t *const passed = &barrier->lanes_passed[thread->number / WARP_SIZE];
    *passed |= 1U << lane_of(thread);
    for (uint32_t behind = warp_of(thread)->live & ~*passed; behind && barrier->phase == phase;
         behind &= (behind - 1) & ~*passed) {
        const struct thread *const lane = lane_thread(thread, (unsigned)__builtin_ctz(behind));
        if (!thread_is_ready(lane) || lane->is_spinning)
            continue;
        thread->block->cursor = lane->position;
        schedule_yield(thread, site);
    }
}

static bool pass(struct mbarrier *barrier, const struct mbarrier_wait *wait, uint32_t seen)
{
    struct mbarrier_user *const user = &barrier->users[here.thread->number];
    struct mbarrier_waiter *const waiter = waiter_of(here.thread);
    if (waiter->has_timed_out)
        observe(barrier, wait->site);
    *waiter = (struct mbarrier_waiter){.passed = barrier};
    user->was_stale = seen == user->seen;
    user->seen = seen;
    user->wait = here.mine | wait->site->id;
    if (seen == barrier->phase)
        mbarrier_acquire(barrier, wait->site, wait->order, wait->scope);
    let_lanes_catch_up(barrier, wait->site);
    return true;
}

static bool pass_overtaken(struct mbarrier *barrier, const struct mbarrier_wait *wait,
                           uint32_t wanted)
{
    mbarrier_report_overtaken(barrier, wait->site, wanted);
    return pass(barrier, wait, barrier->phase);
}

static bool try_pass(struct mbarrier *barrier, const struct mbarrier_wait *wait)
{
    const uint32_t phase = barrier->phase;
    if (!wait->is_parity)
        return wait->phase < phase &&
               (wait->phase + 1 == phase ? pass(barrier, wait, phase)
                                         : pass_overtaken(barrier, wait, (uint32_t)wait->phase));
    if (wait->phase != phase % 2)
        return pass(barrier, wait, phase);
    if (!barrier->is_unseen)
        return false;
    if (barrier->users[here.thread->number].seen + 1 < phase)
        return pass_overtaken(barrier, wait, phase - 2);
    barrier->had_stale_wait = true;
    return pass(barrier, wait, phase - 1);
}

bool mbarrier_test(struct mbarrier *barrier, const struct mbarrier_wait *wait)
{
    struct mbarrier_user *const user = &barrier->users[here.thread->number];
    if (user->early_arrival)
        mbarrier_report_early_arrival(barrier, wait->site, user->early_arrival);
    user->early_arrival = 0;
    if (try_pass(barrier, wait))
        return true;
    struct mbarrier_waiter *const waiter = waiter_of(here.thread);
    waiter->barrier = barrier;
    waiter->is_parity = wait->is_parity;
    if (!waiter->has_failed) {
        waiter->has_failed = true;
    } else if (waiter->has_timed_out) {
        spin(barrier, wait->site);
    } else {
        const uint32_t wanted = barrier->phase;
        park(here.thread, wait->site);
        return barrier->phase > wanted + 1 ? pass_overtaken(barrier, wait, wanted)
                                           : try_pass(barrier, wait);
    }
    return false;
}
