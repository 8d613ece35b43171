#include "device/barrier.h"

#include "base/alloc.h"
#include "base/text.h"
#include "check/ordering.h"
#include "check/wording.h"
#include "core/converge.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/schedule_fast.h"
#include "core/steps.h"
#include "device/feature.h"
#include "device/running.h"
#include "device/state.h"

static struct barrier *barrier_of(const struct block *block)
{
    return &device_block(block)->run.barrier;
}

static void report_exited(struct block *block)
{
    const struct launch *const launch = block->worker->launch;
    struct thread *const first = barrier_of(block)->first;
    const struct tally_key key = {
        .kind = FINDING_BARRIER_DIVERGENCE, .severity = SEVERITY_WARNING, .site = first->site};
    /* Threads that a finding ended are no news. */
    if (launch->run.status != LAUNCH_OK || !findings_is_new(first, &key))
        return;
    const struct thread *missing = block->threads;
    while (missing->state != THREAD_EXITED)
        missing++;
    struct finding *const finding =
        findings_create(first, &key, "only %u of the block's %u threads reach this barrier",
                        block->live, launch->plan.block_threads);
    finding_note(finding, "the rest have exited, such as thread " XYZ_FORMAT ".",
                 XYZ_ARGUMENTS(missing->index));
    finding->hardware = alloc_string("a GPU tolerates this, though CUDA leaves it undefined.");
    finding->hint = alloc_string("keep every thread until the last barrier: guard the work, and "
                                 "leave the barrier outside the condition.");
    findings_submit(first, &key, finding);
}

static void report_divergent(struct block *block)
{
    struct thread *const first = barrier_of(block)->first;
    const struct thread *other = first;
    unsigned with_first = 0;
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++) {
        const struct thread *const thread = &block->threads[i];
        if (thread->state == THREAD_EXITED)
            continue;
        if (converge_compare(thread, first) == 0)
            with_first++;
        else if (other == first)
            other = thread;
    }
    const struct tally_key key = {.kind = FINDING_BARRIER_DIVERGENCE,
                                  .severity = SEVERITY_ERROR,
                                  .site = first->site,
                                  .other = other->site};
    if (!findings_is_new(first, &key))
        return;
    struct finding *const finding =
        findings_create(first, &key, "threads of one block wait at different barriers");
    finding->label =
        alloc_format("%u of %u thread%s here", with_first, block->live, text_plural(block->live));
    const bool same_site = other->site == first->site && other->calls;
    wording_thread(
        finding_relate(finding, "other-barrier",
                       module_site_place(same_site ? other->calls->call : other->site),
                       same_site ? "others reach it through this call" : "others wait here"),
        other);
    finding->hardware =
        alloc_string("a GPU may hang, or let the threads go on with data that is not ready.");
    finding->hint = alloc_string("every thread of the block must reach the same barrier. Move it "
                                 "out of the condition, or give all threads the same loop count.");
    findings_submit(first, &key, finding);
}

static void report_grid_deadlock(struct worker *worker)
{
    const struct launch *const launch = worker->launch;
    size_t waiting = 0;
    while (!worker->residents[waiting]->at_grid_barrier)
        waiting++;
    struct thread *const thread = barrier_of(worker->residents[waiting])->first;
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
    if (launch->run.grid_arrivals + launch->run.blocks_done + worker->ended_residents + ending_blocks < launch->order.count)
        return;
    if (launch->run.grid_arrivals < launch->order.count)
        report_grid_deadlock(worker);
    launch->run.grid_arrivals = 0;
    ordering_grid_barrier(worker);
    for (size_t i = 0; i < worker->resident_count; i++) {
        worker->residents[i]->at_grid_barrier = false;
        schedule_wake_all(worker->residents[i]);
    }
}

static void open_barrier(struct block *block)
{
    struct worker *const worker = block->worker;
    struct barrier *const barrier = barrier_of(block);
    if (barrier->divergent)
        report_divergent(block);
    else if (block->live < worker->launch->plan.block_threads)
        report_exited(block);
    barrier->last_arrived = barrier_of(block)->arrived;
    barrier->last_votes = barrier->votes;
    barrier_of(block)->arrived = barrier->votes = 0;
    barrier->divergent = false;
    block->exit_watchers--;
    steps_note_meeting(block);
    ordering_barrier(block);
    if (barrier->first->state == THREAD_AT_GRID_BARRIER) {
        block->at_grid_barrier = true;
        worker->launch->run.grid_arrivals++;
        try_grid_barrier(worker, 0);
    } else {
        schedule_wake_all(block);
    }
}

static inline __attribute__((always_inline)) void
arrive(struct thread *thread, const struct cuemu_site *site, enum thread_state state, bool vote)
{
    struct block *const block = thread->block;
    if (barrier_of(block)->arrived + 1 == block->live)
        steps_check(thread, site);
    OBSERVE(thread, site, barrier, site, barrier_of(block)->arrived + 1 == block->live);
    schedule_block(thread, state, site);
    const struct thread *const first = barrier_of(block)->first;
    if (!barrier_of(block)->arrived)
        barrier_of(block)->first = thread;
    else if (first->site != site || first->calls || thread->calls)
        barrier_of(block)->divergent |= converge_compare(first, thread) != 0;
    block->exit_watchers += !barrier_of(block)->arrived++;
    barrier_of(block)->votes += vote;
    if (barrier_of(block)->arrived == block->live)
        open_barrier(block);
    schedule_finish_wait(thread);
}

__attribute__((noinline)) static int wait_at_barrier(const struct cuemu_site *site, int barrier,
                                                     int predicate)
{
    struct thread *const thread = schedule_caller(site);
    if (barrier != CUEMU_BARRIER_SYNC)
        feature_require(thread, site, FEATURE_BARRIER_VOTE);
    arrive(thread, site, THREAD_AT_BARRIER, predicate);
    const unsigned votes = barrier_of(thread->block)->last_votes;
    return barrier == CUEMU_BARRIER_AND  ? votes == barrier_of(thread->block)->last_arrived
           : barrier == CUEMU_BARRIER_OR ? votes != 0
                                         : (int)votes;
}

/* Most threads are neither the first nor the last to arrive, and have nothing to decide. */
int cuemu_rt_barrier(const struct cuemu_site *site, int barrier, int predicate)
{
    struct thread *const thread = here.thread;
    if (!thread || barrier != CUEMU_BARRIER_SYNC || predicate || cuemu_rt_running.frame)
        return wait_at_barrier(site, barrier, predicate);
    struct block *const block = thread->block;
    if (!barrier_of(block)->arrived || barrier_of(block)->first->site != site ||
        barrier_of(block)->first->calls || !schedule_fast_is_possible(here.worker, thread))
        return wait_at_barrier(site, barrier, predicate);
    barrier_of(block)->arrived++;
    schedule_fast_wait(here.worker, thread, THREAD_AT_BARRIER, site);
    return 0;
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
    arrive(thread, site, THREAD_AT_GRID_BARRIER, false);
}

int cuemu_rt_is_cooperative(void)
{
    return plan_of(schedule_caller(NULL))->config.cooperative;
}

static bool waits_with(const struct thread *thread, const struct meeting *tile)
{
    const struct meeting *const meeting = meeting_of(thread);
    return thread_is_in(thread, THREAD_AT_TILE_BARRIER) && meeting->operand == tile->operand &&
           meeting->width == tile->width;
}

/* A tile's meeting has its first thread as the operand, and its size as the width. */
static void try_tile(struct block *block, struct meeting tile, bool regardless)
{
    struct thread *const members = &block->threads[tile.operand];
    const struct meeting *const meetings = meeting_of(members);
    for (int i = tile.width - 1; !regardless && i >= 0; i--)
        if (!waits_with(&members[i], &tile) && !thread_is_in(&members[i], THREAD_EXITED))
            return;
    ordering_tile_barrier(block, (unsigned)tile.operand, (unsigned)tile.width);
    steps_note_meeting(block);
    for (int i = 0; i < tile.width; i++) {
        if (!waits_with(&members[i], &tile))
            continue;
        uint64_t *const gathered = meetings[i].gathered;
        for (int j = 0; gathered && j < tile.width; j++)
            gathered[j] = meetings[j].value;
        schedule_wake(&members[i]);
        device_block(block)->run.tile_waiters--;
        block->exit_watchers--;
    }
}

void cuemu_rt_tile_barrier(const struct cuemu_site *site, unsigned first, unsigned count,
                           uint64_t value, uint64_t *gathered)
{
    struct thread *const thread = schedule_caller(site);
    const unsigned room = plan_of(thread)->block_threads - first;
    steps_check(thread, site);
    struct meeting *const tile = meeting_of(thread);
    *tile = (struct meeting){
        .operand = (int32_t)first, .width = (int32_t)(count < room ? count : room), .value = value};
    tile->gathered = gathered;
    device_block(thread->block)->run.tile_waiters++;
    thread->block->exit_watchers++;
    schedule_block(thread, THREAD_AT_TILE_BARRIER, site);
    try_tile(thread->block, *tile, false);
    schedule_finish_wait(thread);
}

bool barrier_break_tile_standoff(struct block *block)
{
    if (!device_block(block)->run.tile_waiters)
        return false;
    struct thread *thread = block->threads;
    while (!thread_is_in(thread, THREAD_AT_TILE_BARRIER))
        thread++;
    const struct tally_key key = {
        .kind = FINDING_BARRIER_DIVERGENCE, .severity = SEVERITY_ERROR, .site = thread->site};
    findings_report(thread, &key, "some threads of the tile never reach this barrier",
                    "a GPU hangs.", NULL);
    try_tile(block, *meeting_of(thread), true);
    return true;
}

void barrier_thread_exited(struct thread *thread)
{
    struct block *const block = thread->block;
    for (unsigned i = 0; device_block(block)->run.tile_waiters && i < plan_of(thread)->block_threads; i++)
        if (thread_is_in(&block->threads[i], THREAD_AT_TILE_BARRIER))
            try_tile(block, device_block(block)->meetings[i], false);
    if (block->live && barrier_of(block)->arrived == block->live)
        open_barrier(block);
    else if (!block->live && launch_of(thread)->run.grid_arrivals)
        try_grid_barrier(block->worker, 1);
}
