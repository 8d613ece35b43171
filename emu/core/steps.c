#include "core/steps.h"

#include "base/alloc.h"
#include "check/packing.h"
#include "check/tally.h"
#include "core/converge.h"
#include "core/schedule.h"
#include "core/spin.h"
#include "core/workers.h"

#include <inttypes.h>

bool steps_heartbeat(struct worker *worker)
{
    struct launch *const launch = worker->launch;
    const struct device *const device = launch->device;
    worker->next_heartbeat = worker->steps + STEPS_QUANTUM;
    packing_sweep(&worker->shadow, launch->jobs);
    if (worker == device->state->workers[0]) {
        workers_consider(launch);
        if (device->hooks.progress)
            device->hooks.progress(device->hooks.context, launch,
                                   __atomic_load_n(&launch->blocks_done, __ATOMIC_RELAXED),
                                   launch->order.count);
    }
    return !device->interrupt && !__atomic_load_n(&launch->abandoned, __ATOMIC_RELAXED);
}

static bool is_over_limit(const struct launch *launch, const struct thread *thread)
{
    return thread->steps > launch->step_budget ||
           (!launch->device->options.max_steps &&
            thread->block->joint_steps + launch->grid_steps > launch->step_budget);
}

void steps_exhausted(struct thread *thread, const struct cuemu_site *site)
{
    const struct launch *const launch = launch_of(thread);
    /* A GPU would have ended the launch at its fault, so the looping is no second mistake. */
    if (launch->status == LAUNCH_ILLEGAL_ADDRESS && launch->tally_count && !launch->parallel) {
        device_notice(launch->device, "a launch was ended at the step limit after a bad address, "
                                      "so its counts are not whole");
        schedule_abandon(LAUNCH_TIMEOUT);
    }
    struct thread *const spinner = spin_find_waiter(thread);
    if (spinner)
        spin_deadlock(spinner);
    const struct tally_key key = {
        .kind = FINDING_STEP_LIMIT, .severity = SEVERITY_ERROR, .site = site};
    if (tally_is_new(thread, &key)) {
        const bool alone = thread->steps > launch->step_budget || launch->module->is_plain;
        struct finding *const finding =
            tally_finding(thread, &key, "%s still looping after %" PRIu64 " steps",
                          alone ? "the thread is" : "the block's threads are", launch->step_budget);
        finding->label = alloc_string("looping here");
        finding->hardware = alloc_string("if the loop never ends, a GPU hangs.");
        finding->hint = alloc_format(
            "check that the loop's condition can become false. If it is only long, raise the "
            "limit: --max-steps %" PRIu64 ". A step is about one operation.",
            launch->step_budget < UINT64_MAX / 16 ? 16 * launch->step_budget : UINT64_MAX);
        finding_note(finding, "the launch was ended here.");
        tally_submit(thread, &key, finding);
    }
    schedule_abandon(LAUNCH_TIMEOUT);
}

void steps_check(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    const struct launch *const launch = worker->launch;
    steps_account(worker, thread, 0);
    if (is_over_limit(launch, thread))
        steps_exhausted(thread, site);
    if (worker->steps < worker->next_heartbeat || steps_heartbeat(worker))
        return;
    if (launch->device->driver.run)
        schedule_stop(thread, site, STOP_INTERRUPT);
    else
        schedule_abandon(LAUNCH_INTERRUPTED);
}

void cuemu_rt_loop(const struct cuemu_site *site)
{
    struct thread *const thread = schedule_caller(site);
    const struct launch *const launch = launch_of(thread);
    steps_check(thread, site);
    /* From 7.0 on, a lane that spins does not hold up its warp. */
    if (launch->converging && (launch->capability->lockstep || !thread->spin.repeats))
        converge(thread, site);
    steps_grant(here.worker, thread);
}

uint64_t cuemu_rt_clock(void)
{
    enum { CYCLES_PER_READING = 32 };
    struct thread *const thread = schedule_caller(NULL);
    steps_account(here.worker, thread, 0);
    thread->waited_cycles += CYCLES_PER_READING;
    struct launch *const launch = launch_of(thread);
    const uint64_t reading = thread->steps + thread->waited_cycles;
    uint64_t latest = __atomic_load_n(&launch->latest_clock, __ATOMIC_RELAXED);
    while (reading > latest &&
           !__atomic_compare_exchange_n(&launch->latest_clock, &latest, reading, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return launch->device->clock + reading;
}
