#include "device/grid_barrier.h"

#include "base/alloc.h"
#include "check/ordering.h"
#include "check/peer.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "device/barrier.h"
#include "device/running.h"

static void report_grid_deadlock(struct worker *worker)
{
    const struct launch *const launch = worker->launch;
    size_t waiting = 0;
    while (!worker->residents[waiting]->at_grid_barrier)
        waiting++;
    struct block *const block = worker->residents[waiting];
    unsigned position = 0;
    thread_set_next(&block->alive, 0, &position);
    struct thread *const thread = &block->threads[block->by_position[position]];
    const struct tally_key key = {
        .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = thread->site};
    if (findings_is_new(thread, &key)) {
        struct finding *const finding = findings_create(
            thread, &key,
            "%u of the grid's %u blocks wait at this barrier, and the rest have exited",
            (unsigned)launch->run.grid_arrivals, (unsigned)launch->order.count);
        finding->hardware = alloc_string("a GPU hangs.");
        finding->hint = alloc_string("every block of the grid must reach every grid barrier.");
        findings_submit(thread, &key, finding);
    }
    schedule_abandon(LAUNCH_TIMEOUT);
}

static void try_grid_barrier(struct worker *worker, unsigned ending_blocks)
{
    struct launch *const launch = worker->launch;
    if (launch->run.grid_arrivals + launch->run.blocks_done + worker->ended_residents +
            ending_blocks <
        launch->order.count)
        return;
    if (launch->run.grid_arrivals < launch->order.count)
        report_grid_deadlock(worker);
    launch->run.grid_arrivals = 0;
    ordering_grid_barrier(worker);
    for (size_t i = 0; i < worker->resident_count; i++) {
        worker->residents[i]->at_grid_barrier = false;
        peer_forget_past(worker->residents[i]);
        schedule_wake_all(worker->residents[i]);
    }
}

void grid_barrier_arrive(struct block *block)
{
    block->at_grid_barrier = true;
    block->worker->launch->run.grid_arrivals++;
    try_grid_barrier(block->worker, 0);
}

void grid_barrier_thread_exited(const struct thread *thread)
{
    if (!thread->block->live && launch_of(thread)->run.grid_arrivals)
        try_grid_barrier(thread->block->worker, 1);
}

void cuemu_rt_grid_barrier(const struct cuemu_site *site)
{
    struct thread *const thread = schedule_caller(site);
    if (!plan_of(thread)->config.cooperative) {
        running_report(site, FINDING_LAUNCH_CONFIG, SEVERITY_ERROR, LAUNCH_TRAP,
                       "a grid barrier in a launch that is not cooperative",
                       "launch the kernel with cudaLaunchCooperativeKernel.");
        schedule_exit();
    }
    barrier_wait_for_grid(thread, site);
}

int cuemu_rt_is_cooperative(void)
{
    return plan_of(schedule_caller(NULL))->config.cooperative;
}
