#include "launch/hooks.h"

#include "base/alloc.h"
#include "check/lockstep.h"
#include "check/mbarrier_wait.h"
#include "check/peer.h"
#include "check/step_limit.h"
#include "device/aligned.h"
#include "device/barrier.h"
#include "device/barrier_report.h"
#include "device/cluster_barrier.h"
#include "device/grid_barrier.h"
#include "device/tile_barrier.h"
#include "device/warp.h"
#include "device/warpgroup.h"
#include "launch/state.h"
#include "launch/suspend.h"
#include "launch/workers.h"
#include "shadow/packing.h"

static void on_thread_exited(struct thread *thread)
{
    pending_forget_copies(thread);
    async_thread_exited(thread);
    warp_lane_exited(thread);
    tile_barrier_thread_exited(thread);
    barrier_thread_exited(thread);
    cluster_barrier_thread_exited(thread);
    grid_barrier_thread_exited(thread);
    peer_thread_exited(thread);
    warpgroup_thread_exited(thread);
}

static bool break_standoff(struct block *block)
{
    static bool (*const breakers[])(struct block *) = {
        aligned_break_if_passed,        mbarrier_time_out,           warp_break_standoff,
        aligned_break_standoff,         tile_barrier_break_standoff, barrier_report_standoff,
        cluster_barrier_report_standoff};
    for (size_t i = 0; i < COUNT_OF(breakers); i++)
        for (unsigned rank = 0; rank < block->worker->launch->plan.cluster_blocks; rank++)
            if (breakers[i](block->peers[rank]))
                return true;
    return false;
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
