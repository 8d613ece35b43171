#include "core/steps.h"

#include "core/converge.h"
#include "core/schedule.h"

bool steps_heartbeat(struct worker *worker)
{
    const struct launch *const launch = worker->launch;
    const struct device *const device = launch->device;
    worker->next_heartbeat = worker->steps + STEPS_QUANTUM;
    launch->plan.hooks->heartbeat(worker);
    if (worker == launch->workers[0] && device->hooks.progress)
        device->hooks.progress(device->hooks.context, launch,
                               __atomic_load_n(&launch->run.blocks_done, __ATOMIC_RELAXED),
                               launch->order.count);
    return !device->interrupt && !__atomic_load_n(&launch->run.abandoned, __ATOMIC_RELAXED);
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
    if (thread->steps > launch->plan.step_budget)
        launch->plan.hooks->out_of_steps(thread, site);
    if (worker->joint_steps >= worker->next_search)
        launch->plan.hooks->search_is_due(thread, site);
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
    if (launch->plan.converging && (launch->plan.capability->lockstep || !thread->is_spinning))
        converge(thread, site);
    if (here.worker->is_searching)
        launch->plan.hooks->back_edge(thread, site, stack);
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
