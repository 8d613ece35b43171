#include "core/steps.h"

#include "base/alloc.h"
#include "check/spin.h"
#include "core/converge.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "launch/workers.h"
#include "shadow/packing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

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

/* A GPU would have ended the launch at its fault, so the looping is no second mistake. */
static void end_if_faulted(struct launch *launch)
{
    if (launch->status != LAUNCH_ILLEGAL_ADDRESS || !launch->tally_count || launch->parallel)
        return;
    device_unchecked(launch->device, launch->tallies[0]->finding->kind,
                     "a launch that kept looping after a bad address was ended, so its later "
                     "findings are missed");
    schedule_abandon(LAUNCH_TIMEOUT);
}

__attribute__((noreturn)) static void report_loop(struct thread *thread,
                                                  const struct cuemu_site *site, bool is_endless)
{
    const uint64_t budget = launch_of(thread)->step_budget;
    const struct tally_key key = {
        .kind = FINDING_STEP_LIMIT, .severity = SEVERITY_ERROR, .site = site};
    if (!findings_is_new(thread, &key))
        schedule_abandon(LAUNCH_TIMEOUT);
    struct finding *finding = NULL;
    if (is_endless) {
        finding = findings_finding(thread, &key,
                                   "this loop never ends: the threads' variables and "
                                   "memory keep coming back to the same values");
        finding->hardware = alloc_string("a GPU hangs.");
        finding->hint = alloc_string("check that the loop's condition can become false.");
    } else {
        finding = findings_finding(thread, &key,
                                   "the thread is still looping after %" PRIu64 " steps", budget);
        finding->hardware = alloc_string("if the loop never ends, a GPU hangs.");
        finding->hint = alloc_format(
            "check that the loop's condition can become false. If it is only long, raise the "
            "limit: --max-steps %" PRIu64 ". A step is about one operation.",
            budget < UINT64_MAX / 16 ? 16 * budget : UINT64_MAX);
    }
    finding->label = alloc_string("looping here");
    finding_note(finding, "the launch was ended here.");
    findings_submit(thread, &key, finding);
    schedule_abandon(LAUNCH_TIMEOUT);
}

void steps_exhausted(struct thread *thread, const struct cuemu_site *site)
{
    end_if_faulted(launch_of(thread));
    if (spin_is_stuck(thread))
        spin_deadlock(thread, false);
    report_loop(thread, site, false);
}

void steps_endless(struct thread *thread, const struct cuemu_site *site)
{
    end_if_faulted(launch_of(thread));
    report_loop(thread, site, true);
}

/* On one worker the first block would have been shown if it runs long too, and otherwise a block
 * that only a run in order can name. */
static void defer_to_first_block(struct launch *launch)
{
    enum { PAUSE_MICROSECONDS = 1000 };
    for (bool is_over = false; !__atomic_load_n(&launch->is_shown_looping, __ATOMIC_RELAXED);) {
        if (is_over)
            schedule_abandon(LAUNCH_OK);
        usleep(PAUSE_MICROSECONDS);
        is_over = __atomic_load_n(&launch->first_block_is_done, __ATOMIC_ACQUIRE) ||
                  __atomic_load_n(&launch->abandoned, __ATOMIC_RELAXED) ||
                  launch->device->interrupt;
    }
}

void steps_run_long(struct thread *thread, const struct cuemu_site *site)
{
    struct launch *const launch = launch_of(thread);
    if (!launch->device->options.max_steps)
        end_if_faulted(launch);
    if (launch->parallel &&
        (here.worker != launch->device->state->workers[0] || launch->first_block_is_done))
        defer_to_first_block(launch);
    if (__atomic_exchange_n(&launch->is_shown_looping, true, __ATOMIC_RELAXED))
        return;
    const struct kernel *const kernel = launch->config.kernel;
    const struct place place =
        site && site->file ? module_site_place(site) : module_kernel_place(kernel);
    const struct xyz block = thread->block->index;
    char *const text = alloc_format(
        "kernel %s has long been looping at %s:%u, in block (%u,%u,%u), thread (%u,%u,%u); it goes "
        "on until the loop ends or a thread has used up --max-steps",
        kernel->info->name, place.file ?: "?", place.line, block.x, block.y, block.z,
        thread->index.x, thread->index.y, thread->index.z);
    device_notice(launch->device, text);
    free(text);
}

const struct cuemu_site *steps_user_site(const struct cuemu_site *site)
{
    const struct cuemu_frame *frame = cuemu_rt_running.frame;
    for (; site->flags & CUEMU_SITE_SYSTEM && frame; frame = frame->parent)
        site = frame->call;
    return site;
}

void steps_check(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    const struct launch *const launch = worker->launch;
    steps_account(worker, thread, 0);
    if (thread->steps > launch->step_budget)
        steps_exhausted(thread, site);
    if (worker->joint_steps >= worker->cycle.due)
        cycle_attend(thread, site);
    if (worker->steps < worker->next_heartbeat || steps_heartbeat(worker))
        return;
    if (launch->device->driver.run)
        schedule_stop(thread, site, STOP_INTERRUPT);
    else
        schedule_abandon(LAUNCH_INTERRUPTED);
}

/* The kernel's registers have been pushed, the last of them at `stack`. */
__attribute__((used, noinline)) static void pass_back_edge(const struct cuemu_site *site,
                                                           const uintptr_t *stack)
{
    struct thread *const thread = schedule_caller(site);
    const struct launch *const launch = launch_of(thread);
    steps_check(thread, site);
    /* From 7.0 on, a lane that spins does not hold up its warp. */
    if (launch->converging && (launch->capability->lockstep || !thread->spin.repeats))
        converge(thread, site);
    if (here.worker->cycle.laps)
        cycle_pass_edge(thread, site, stack);
    steps_grant(here.worker, thread);
}

#ifdef __x86_64__
/* A compiler's prologue would leave a gap among the registers, with whatever lay there before. */
__attribute__((naked)) void cuemu_rt_loop(__attribute__((unused)) const struct cuemu_site *site)
{
    __asm__("push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
            "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
            "push %rbx; push %r12; push %r13; push %r14; push %r15\n"
            "mov %rsp, %rsi\n"
            "push %rsi\n"
            "call pass_back_edge\n"
            "leave; .cfi_def_cfa %rsp, 8\n"
            "ret");
}
#else
void cuemu_rt_loop(const struct cuemu_site *site)
{
    __builtin_unwind_init();
    uintptr_t *const below = __builtin_alloca(sizeof *below);
    *below = 0;
    pass_back_edge(site, below);
}
#endif

uint64_t cuemu_rt_clock(void)
{
    enum { CYCLES_PER_READING = 32 };
    struct thread *const thread = schedule_caller(NULL);
    steps_account(here.worker, thread, 0);
    thread->waited_cycles += CYCLES_PER_READING;
    here.worker->clock_readings++;
    struct launch *const launch = launch_of(thread);
    const uint64_t reading = thread->steps + thread->waited_cycles;
    uint64_t latest = __atomic_load_n(&launch->latest_clock, __ATOMIC_RELAXED);
    while (reading > latest &&
           !__atomic_compare_exchange_n(&launch->latest_clock, &latest, reading, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return launch->device->clock + reading;
}
