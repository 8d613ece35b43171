#include "launch/hooks.h"

#include "check/lockstep.h"
#include "check/step_limit.h"
#include "device/barrier.h"
#include "device/warp.h"
#include "launch/state.h"
#include "launch/suspend.h"
#include "launch/workers.h"
#include "shadow/packing.h"

static void on_thread_exited(struct thread *thread)
{
    pending_forget_copies(thread);
    warp_lane_exited(thread);
    barrier_thread_exited(thread);
}

static bool break_standoff(struct block *block)
{
    return warp_break_standoff(block) || barrier_break_tile_standoff(block);
}

static void on_heartbeat(struct worker *worker)
{
    struct launch *const launch = worker->launch;
    packing_sweep(&check_worker(worker)->shadow, launch->jobs);
    if (worker == launch->workers[0])
        workers_consider(launch);
}

const struct core_hooks hooks_table = {
    .settle = pending_finish,
    .thread_exited = on_thread_exited,
    .break_standoff = break_standoff,
    .lanes_converged = lockstep_order,
    .heartbeat = on_heartbeat,
    .out_of_steps = step_limit_reached,
    .search_is_due = cycle_attend,
    .back_edge = cycle_pass_edge,
    .long_wait = suspend_offer,
};
