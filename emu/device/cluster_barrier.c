#include "device/cluster_barrier.h"

#include "base/alloc.h"
#include "check/ordering.h"
#include "check/peer.h"
#include "core/findings.h"
#include "core/schedule_fast.h"
#include "core/steps.h"
#include "device/barrier.h"
#include "device/barrier_report.h"
#include "device/feature.h"
#include "device/state.h"

#include <cuemu/device/cluster_calls.h>
#include <stdlib.h>

/* One block's part in a phase. Threads that arrive and wait in one call release only when the whole
 * block has arrived. If that is all of them, a barrier of the block and one thread's clock do for
 * all, at a small part of the cost. */
struct member {
    unsigned arrived;        /* of threads that have not exited */
    struct thread_set syncs; /* those that have yet to release, by number */
    bool acquires_as_one;
    uint32_t acquired; /* how many phases the block as a whole has acquired */
};

struct cluster_barrier {
    uint32_t phase; /* how many are complete */
    struct member members[MAX_CLUSTER_BLOCKS];
    struct thread *expects_all; /* a thread that has come by cluster.sync(), or NULL */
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

static void release(struct cluster_barrier *barrier, struct thread *thread,
                    const struct cuemu_site *site, enum cuemu_order order)
{
    sync_point_release(&barrier->points[barrier->phase % 2], thread, site, order,
                       CUEMU_SCOPE_CLUSTER, true);
}

/* All the running block's threads have arrived. */
static void release_syncs(struct block *block, struct cluster_barrier *barrier)
{
    struct member *const member = &barrier->members[block->cluster_rank];
    const bool is_whole = thread_set_count(&member->syncs, MAX_BLOCK_THREADS) ==
                          block->worker->launch->plan.block_threads;
    if (is_whole) {
        ordering_barrier(block);
        member->syncs = (struct thread_set){.words = {1}};
        member->acquires_as_one = true;
    }
    for (unsigned number = 0; thread_set_next(&member->syncs, number, &number);) {
        release(barrier, &block->threads[number], block->threads[number].site, CUEMU_ORDER_RELEASE);
        thread_set_remove(&member->syncs, number);
    }
}

static void try_to_complete(struct block *block, struct cluster_barrier *barrier)
{
    if (barrier->members[block->cluster_rank].arrived < block->live)
        return;
    release_syncs(block, barrier);
    unsigned live = 0;
    for (unsigned i = 0; i < cluster_size(block); i++) {
        if (barrier->members[i].arrived < block->peers[i]->live)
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
        barrier->members[i].arrived = 0;
        wake_waiters(block->peers[i]);
    }
}

static const char in_turn_hint[] =
    "each thread must arrive and wait in turn, once each. cluster.sync() does both.";

static struct thread *enter(const struct cuemu_site *site, unsigned flags)
{
    struct thread *const thread = schedule_caller(site);
    feature_require(thread, site, FEATURE_CLUSTERS);
    if (flags & CUEMU_CLUSTER_ALIGNED &&
        checks_include(plan_of(thread)->checks, FINDING_BARRIER_DIVERGENCE))
        barrier_meet_warp(thread, site);
    return thread;
}

/* The phase of the thread's latest arrival is complete. */
static void acquire(struct cluster_barrier *barrier, struct thread *thread,
                    const struct cuemu_site *site)
{
    struct member *const member = &barrier->members[thread->block->cluster_rank];
    const uint32_t phase = peer_thread(thread)->waits;
    if (member->acquired <= phase)
        sync_point_acquire(&barrier->points[phase % 2], thread, site, CUEMU_ORDER_ACQUIRE,
                           CUEMU_SCOPE_CLUSTER);
    if (member->acquires_as_one) {
        member->acquires_as_one = false;
        member->acquired = phase + 1;
        ordering_barrier(thread->block);
        schedule_fast_set_stamp(launch_of(thread), thread);
    }
    peer_note_wait(thread);
}

static void await_phase(struct thread *thread, const struct cuemu_site *site)
{
    struct cluster_barrier *const barrier = use_barrier(thread->block);
    if (barrier->phase == peer_thread(thread)->waits)
        schedule_wait(thread, THREAD_AT_CLUSTER_BARRIER, site);
    acquire(barrier, thread, site);
}

/* Counts the thread's arrival, which may not complete the phase until it has released. */
static struct cluster_barrier *arrive(struct thread *thread, const struct cuemu_site *site,
                                      unsigned flags)
{
    const struct block *const block = thread->block;
    struct cluster_barrier *const barrier = use_barrier(block);
    struct peer_thread *const own = peer_thread(thread);
    if (own->arrivals > own->waits) {
        findings_report(thread,
                        &(struct tally_key){.kind = FINDING_BARRIER_DIVERGENCE,
                                            .severity = SEVERITY_ERROR,
                                            .site = site},
                        "the thread arrives at the cluster's barrier again, without having waited",
                        "a GPU may hang, fault, or let the threads go on too early.", in_turn_hint);
        await_phase(thread, site);
    }
    const bool ends_block = barrier->members[block->cluster_rank].arrived + 1 == block->live;
    if (ends_block)
        steps_check(thread, site);
    OBSERVE(thread, site, barrier, site, ends_block);
    own->arrivals++;
    barrier->members[block->cluster_rank].arrived++;
    if (flags & CUEMU_CLUSTER_WHOLE && !barrier->expects_all) {
        barrier->expects_all = thread;
        barrier->expecting_site = site;
    }
    return barrier;
}

void cuemu_rt_cluster_arrive(const struct cuemu_site *site, unsigned flags)
{
    struct thread *const thread = enter(site, flags);
    struct cluster_barrier *const barrier = arrive(thread, site, flags);
    release(barrier, thread, site,
            flags & CUEMU_CLUSTER_RELAXED ? CUEMU_ORDER_RELAXED : CUEMU_ORDER_RELEASE);
    try_to_complete(thread->block, barrier);
}

void cuemu_rt_cluster_sync(const struct cuemu_site *site)
{
    struct thread *const thread = enter(site, 0);
    struct cluster_barrier *const barrier = arrive(thread, site, CUEMU_CLUSTER_WHOLE);
    thread_set_add(&barrier->members[thread->block->cluster_rank].syncs, thread->number);
    if (barrier->members[thread->block->cluster_rank].arrived < thread->block->live &&
        schedule_fast_is_possible(here.worker, thread)) {
        schedule_fast_wait(here.worker, thread, THREAD_AT_CLUSTER_BARRIER, site);
    } else {
        schedule_block(thread, THREAD_AT_CLUSTER_BARRIER, site);
        try_to_complete(thread->block, barrier);
        schedule_finish_wait(thread);
    }
    acquire(barrier, thread, site);
}

void cuemu_rt_cluster_wait(const struct cuemu_site *site, unsigned flags)
{
    struct thread *const thread = enter(site, flags);
    if (peer_thread(thread)->arrivals == peer_thread(thread)->waits) {
        const struct tally_key key = {
            .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = site};
        findings_report(thread, &key,
                        "the thread waits at the cluster's barrier, without having arrived",
                        "a GPU hangs.", in_turn_hint);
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
        barrier->members[thread->block->cluster_rank].arrived--;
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
        arrived += barrier->members[i].arrived;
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
