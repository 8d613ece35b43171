#include "device/cluster_barrier.h"

#include "base/alloc.h"
#include "check/peer.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/barrier.h"
#include "device/barrier_report.h"
#include "device/feature.h"
#include "device/state.h"

#include <cuemu/device/cluster_calls.h>
#include <stdlib.h>

struct cluster_barrier {
    uint32_t phase;                       /* how many are complete */
    unsigned arrived[MAX_CLUSTER_BLOCKS]; /* in each block, of threads that have not exited */
    struct thread *expects_all;           /* a thread that has come by cluster.sync(), or NULL */
    const struct cuemu_site *expecting_site;
    struct sync_point points[2]; /* by the parity of their phase */
};

static struct cluster_barrier **barrier_of(const struct block *block)
{
    return &device_block(block->peers[0])->run.cluster_barrier;
}

static unsigned cluster_size(const struct block *block)
{
    return block->worker->launch->plan.cluster_blocks;
}

static struct cluster_barrier *use_barrier(const struct block *block)
{
    struct cluster_barrier **const barrier = barrier_of(block);
    if (*barrier)
        return *barrier;
    for (unsigned i = 0; i < cluster_size(block); i++)
        block->peers[i]->exit_watchers++;
    return *barrier = alloc_zeroed(1, sizeof **barrier);
}

static bool has_arrived_in(const struct thread *thread, unsigned phase)
{
    return peer_thread(thread)->arrivals > phase;
}

static void report_exited(const struct block *block, const struct cluster_barrier *barrier)
{
    const struct launch *const launch = block->worker->launch;
    const unsigned threads = launch->plan.block_threads, all = threads * cluster_size(block);
    const struct thread *missing = NULL;
    unsigned arrived = 0;
    for (unsigned i = 0; i < all; i++) {
        const struct thread *const thread = &block->peers[i / threads]->threads[i % threads];
        if (has_arrived_in(thread, barrier->phase))
            arrived++;
        else if (!missing)
            missing = thread;
    }
    const struct tally_key key = {.kind = FINDING_BARRIER_DIVERGENCE,
                                  .severity = SEVERITY_WARNING,
                                  .site = barrier->expecting_site};
    /* Threads that a finding ended are no news. */
    if (!missing || launch->run.status != LAUNCH_OK || !findings_is_new(barrier->expects_all, &key))
        return;
    struct finding *const finding =
        findings_create(barrier->expects_all, &key,
                        "only %u of the cluster's %u threads reach this barrier", arrived, all);
    finding_note(finding,
                 "the rest have exited, such as thread " XYZ_FORMAT " of block " XYZ_FORMAT ".",
                 XYZ_ARGUMENTS(missing->index), XYZ_ARGUMENTS(missing->block->index));
    finding->hardware = alloc_string("a GPU tolerates this, though CUDA leaves it undefined.");
    finding->hint =
        alloc_string("keep every thread of every block until the cluster's last barrier: guard the "
                     "work, and leave the barrier outside the condition.");
    findings_submit(barrier->expects_all, &key, finding);
}

static void wake_waiters(struct block *block)
{
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++)
        if (thread_is_in(&block->threads[i], THREAD_AT_CLUSTER_BARRIER))
            schedule_wake(&block->threads[i]);
}

static void try_to_complete(const struct block *block, struct cluster_barrier *barrier)
{
    unsigned live = 0;
    for (unsigned i = 0; i < cluster_size(block); i++) {
        if (barrier->arrived[i] < block->peers[i]->live)
            return;
        live += block->peers[i]->live;
    }
    if (barrier->expects_all &&
        live < cluster_size(block) * block->worker->launch->plan.block_threads)
        report_exited(block, barrier);
    barrier->expects_all = NULL;
    barrier->phase++;
    sync_point_clear(&barrier->points[barrier->phase % 2]);
    steps_note_meeting(block);
    for (unsigned i = 0; i < cluster_size(block); i++) {
        barrier->arrived[i] = 0;
        wake_waiters(block->peers[i]);
    }
}

static void report_misuse(struct thread *thread, const struct cuemu_site *site, const char *message)
{
    findings_report(
        thread,
        &(struct tally_key){
            .kind = FINDING_BARRIER_DIVERGENCE, .severity = SEVERITY_ERROR, .site = site},
        message, "a GPU may hang, fault, or let the threads go on too early.",
        "each thread must arrive and wait in turn, once each. cluster.sync() does both.");
}

static struct thread *enter(const struct cuemu_site *site, unsigned flags)
{
    struct thread *const thread = schedule_caller(site);
    feature_require(thread, site, FEATURE_CLUSTERS);
    if (flags & CUEMU_CLUSTER_ALIGNED &&
        checks_include(plan_of(thread)->checks, FINDING_BARRIER_DIVERGENCE))
        barrier_meet_warp(thread, site);
    return thread;
}

/* Until the phase of the thread's latest arrival is complete. */
static void await_phase(struct thread *thread, const struct cuemu_site *site)
{
    const struct cluster_barrier *const barrier = use_barrier(thread->block);
    const uint32_t phase = peer_thread(thread)->waits;
    if (barrier->phase == phase)
        schedule_wait(thread, THREAD_AT_CLUSTER_BARRIER, site);
    sync_point_acquire(&barrier->points[phase % 2], thread, site, CUEMU_ORDER_ACQUIRE,
                       CUEMU_SCOPE_CLUSTER);
    peer_note_wait(thread);
}

void cuemu_rt_cluster_arrive(const struct cuemu_site *site, unsigned flags)
{
    struct thread *const thread = enter(site, flags);
    const struct block *const block = thread->block;
    struct cluster_barrier *const barrier = use_barrier(block);
    struct peer_thread *const own = peer_thread(thread);
    if (own->arrivals > own->waits) {
        report_misuse(thread, site,
                      "the thread arrives at the cluster's barrier again, without having waited");
        await_phase(thread, site);
    }
    const bool ends_block = barrier->arrived[block->cluster_rank] + 1 == block->live;
    if (ends_block)
        steps_check(thread, site);
    OBSERVE(thread, site, barrier, site, ends_block);
    sync_point_release(&barrier->points[own->arrivals++ % 2], thread, site,
                       flags & CUEMU_CLUSTER_RELAXED ? CUEMU_ORDER_RELAXED : CUEMU_ORDER_RELEASE,
                       CUEMU_SCOPE_CLUSTER, true);
    barrier->arrived[block->cluster_rank]++;
    if (flags & CUEMU_CLUSTER_WHOLE && !barrier->expects_all) {
        barrier->expects_all = thread;
        barrier->expecting_site = site;
    }
    try_to_complete(block, barrier);
}

void cuemu_rt_cluster_wait(const struct cuemu_site *site, unsigned flags)
{
    struct thread *const thread = enter(site, flags);
    if (peer_thread(thread)->arrivals == peer_thread(thread)->waits) {
        const struct tally_key key = {
            .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = site};
        findings_report(
            thread, &key, "the thread waits at the cluster's barrier, without having arrived",
            "a GPU hangs.",
            "each thread must arrive and wait in turn, once each. cluster.sync() does both.");
        schedule_abandon(LAUNCH_TIMEOUT);
    }
    await_phase(thread, site);
}

void cluster_barrier_thread_exited(const struct thread *thread)
{
    struct cluster_barrier *const barrier = *barrier_of(thread->block);
    if (!barrier)
        return;
    if (has_arrived_in(thread, barrier->phase))
        barrier->arrived[thread->block->cluster_rank]--;
    else
        try_to_complete(thread->block, barrier);
}

static bool is_not_awaited(const struct thread *thread, unsigned phase)
{
    return has_arrived_in(thread, phase) || thread->state == THREAD_EXITED;
}

static void report_deadlock(struct thread *thread, const struct cluster_barrier *barrier)
{
    const struct block *const block = thread->block;
    unsigned live = 0, arrived = 0;
    for (unsigned i = 0; i < cluster_size(block); i++) {
        live += block->peers[i]->live;
        arrived += barrier->arrived[i];
    }
    const struct tally_key key = {
        .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = thread->site};
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding = findings_create(
        thread, &key, "the cluster's barrier waits for %u threads, and %u of them can never arrive",
        live, live - arrived);
    barrier_report_list_missing(finding, block->peers, cluster_size(block), is_not_awaited,
                                barrier->phase);
    finding->hardware = alloc_string("a GPU hangs.");
    finding->hint =
        alloc_string("every thread of every block in the cluster must reach it. Move it out of the "
                     "condition, or give all threads the same loop count.");
    findings_submit(thread, &key, finding);
}

bool cluster_barrier_report_standoff(struct block *block)
{
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++)
        if (thread_is_in(&block->threads[i], THREAD_AT_CLUSTER_BARRIER)) {
            report_deadlock(&block->threads[i], *barrier_of(block));
            schedule_abandon(LAUNCH_TIMEOUT);
        }
    return false;
}

void cluster_barrier_finish_block(const struct block *block)
{
    struct cluster_barrier *const barrier = device_block(block)->run.cluster_barrier;
    if (!barrier)
        return;
    sync_point_clear(&barrier->points[0]);
    sync_point_clear(&barrier->points[1]);
    free(barrier);
}
