#include "device/barrier.h"

#include "base/round.h"
#include "check/ordering.h"
#include "core/converge.h"
#include "core/schedule.h"
#include "core/schedule_fast.h"
#include "core/steps.h"
#include "device/barrier_report.h"
#include "device/feature.h"
#include "device/grid_barrier.h"

#include <cuemu/device/barrier_calls.h>

#define FAST static inline __attribute__((always_inline))

enum { OPERATION_MASK = CUEMU_BARRIER_ARRIVE - 1 };

static struct barrier *barrier_of(const struct block *block, unsigned id)
{
    return &device_block(block)->barriers[id];
}

static uint32_t *gathering_of(const struct thread *thread)
{
    return &device_block(thread->block)->gathering[thread->number / WARP_SIZE];
}

/* The count that takes in every warp. */
static unsigned full_count(const struct block *block)
{
    return block->worker->launch->plan.block_warps * WARP_SIZE;
}

static int result_of(unsigned form, unsigned votes, unsigned arrived)
{
    const unsigned operation = form & OPERATION_MASK;
    return operation == CUEMU_BARRIER_AND  ? votes == arrived
           : operation == CUEMU_BARRIER_OR ? votes != 0
                                           : (int)votes;
}

bool barrier_holds(const struct thread *thread, unsigned id)
{
    if (thread_is_in(thread, THREAD_AT_BARRIER) || thread_is_in(thread, THREAD_AT_GRID_BARRIER))
        return id == 0;
    return thread_is_in(thread, THREAD_AT_NAMED_BARRIER) &&
           (unsigned)meeting_of(thread)->operand == id &&
           !(*gathering_of(thread) >> lane_of(thread) & 1);
}

static void reset(struct block *block, unsigned id)
{
    struct barrier *const barrier = barrier_of(block, id);
    if (barrier->counted)
        sync_point_clear(&barrier->point);
    *barrier = (struct barrier){0};
    device_block(block)->run.used_barriers &= ~(1U << id);
    block->exit_watchers--;
}

/* Wakes the threads that wait at a barrier to which some came with a count. */
__attribute__((flatten)) static void release_counted(struct block *block, unsigned id)
{
    struct barrier *const barrier = barrier_of(block, id);
    struct thread *waiters[MAX_BLOCK_THREADS];
    unsigned count = 0;
    FOR_EACH_LANE (warp, barrier->count ? barrier->counted_warps
                                        : UINT32_MAX >> (WARP_SIZE - full_count(block) / WARP_SIZE))
        FOR_EACH_LANE (lane, block->warps[warp].live)
            if (barrier_holds(&block->threads[warp * WARP_SIZE + lane], id))
                waiters[count++] = &block->threads[warp * WARP_SIZE + lane];
    if (barrier->count && count)
        device_block(block)->barrier_uses[id].waiter =
            schedule_fast_stamp_of(block->worker->launch, waiters[0]);
    /* A barrier of the whole block needs no clocks. */
    const bool is_whole = count == block->worker->launch->plan.block_threads;
    if (is_whole)
        ordering_barrier(block);
    for (unsigned i = 0; !is_whole && i < count; i++)
        sync_point_release(&barrier->point, waiters[i], waiters[i]->site, CUEMU_ORDER_RELEASE,
                           CUEMU_SCOPE_BLOCK, false);
    for (unsigned i = 0; i < count; i++) {
        struct meeting *const meeting = meeting_of(waiters[i]);
        if (!is_whole)
            sync_point_acquire(&barrier->point, waiters[i], waiters[i]->site, CUEMU_ORDER_ACQUIRE,
                               CUEMU_SCOPE_BLOCK);
        meeting->result = (uint64_t)result_of(meeting->op, barrier->votes, barrier->arrived);
        schedule_wake(waiters[i]);
    }
}

static void open_barrier(struct block *block, unsigned id)
{
    const struct barrier *const barrier = barrier_of(block, id);
    if (!barrier->count) {
        if (barrier->is_mixed || block->live < block->worker->launch->plan.block_threads)
            barrier_report_check_whole(block, barrier);
        device_block(block)->run.known_uses = 0;
        device_block(block)->run.last_arrived = barrier->arrived;
        device_block(block)->run.last_votes = barrier->votes;
    }
    steps_note_meeting(block);
    if (barrier->counted) {
        release_counted(block, id);
        reset(block, id);
        return;
    }
    struct thread *const first = barrier->first;
    reset(block, id);
    ordering_barrier(block);
    if (first->state == THREAD_AT_GRID_BARRIER)
        grid_barrier_arrive(block);
    else
        schedule_wake_all(block);
}

static void try_barrier(struct block *block, unsigned id)
{
    const struct barrier *const barrier = barrier_of(block, id);
    if (barrier->count ? barrier->counted >= barrier->count : barrier->arrived >= block->live)
        open_barrier(block, id);
}

/* The thread has blocked. The first to arrive says what the barrier waits for. */
FAST struct barrier *join(struct thread *thread, unsigned id, unsigned count, bool reduces)
{
    struct block *const block = thread->block;
    struct barrier *const barrier = barrier_of(block, id);
    const bool was_used = device_block(block)->run.known_uses >> id & 1;
    if (was_used)
        barrier_report_check_reuse(thread, id, count);
    if (!barrier->first) {
        barrier->first = thread;
        barrier->first_site = thread->site;
        barrier->usual_site = count || was_used || thread->calls ? NULL : thread->site;
        barrier->count = count;
        barrier->reduces = reduces;
        device_block(block)->run.used_barriers |= 1U << id;
        block->exit_watchers++;
    } else if (count != barrier->count) {
        if ((count ?: full_count(block)) != (barrier->count ?: full_count(block)))
            barrier_report_other_count(thread, barrier, id, count);
        barrier->count = count ? barrier->count : 0;
    } else if (reduces != barrier->reduces && thread->state == THREAD_AT_NAMED_BARRIER) {
        barrier_report_other_kind(thread, barrier, id);
    }
    return barrier;
}

/* Returns the result of the form's operation. */
FAST int wait_for_all(struct thread *thread, const struct cuemu_site *site, enum thread_state state,
                      unsigned form, unsigned id, bool vote)
{
    struct block *const block = thread->block;
    const bool is_last = barrier_of(block, id)->arrived + 1 == block->live;
    if (is_last)
        steps_check(thread, site);
    OBSERVE(thread, site, barrier, site, is_last);
    schedule_block(thread, state, site);
    struct barrier *const barrier = join(thread, id, 0, form & OPERATION_MASK);
    if (barrier->usual_site != site || thread->calls)
        barrier->is_mixed |= barrier->counted || converge_compare(barrier->first, thread) != 0;
    barrier->arrived++;
    barrier->votes += vote;
    try_barrier(block, id);
    schedule_finish_wait(thread);
    const struct device_block_run *const run = &device_block(block)->run;
    return result_of(form, run->last_votes, run->last_arrived);
}

void barrier_wait_for_grid(struct thread *thread, const struct cuemu_site *site)
{
    wait_for_all(thread, site, THREAD_AT_GRID_BARRIER, CUEMU_BARRIER_SYNC, 0, false);
}

__attribute__((noinline)) static int wait_at_barrier(const struct cuemu_site *site, int barrier,
                                                     int predicate)
{
    struct thread *const thread = schedule_caller(site);
    if (barrier != CUEMU_BARRIER_SYNC)
        feature_require(thread, site, FEATURE_BARRIER_VOTE);
    return wait_for_all(thread, site, THREAD_AT_BARRIER, (unsigned)barrier, 0, predicate);
}

/* Most threads are neither the first nor the last to arrive, and have nothing to decide. */
FAST bool may_simply_wait(const struct thread *thread, const struct cuemu_site *site, unsigned id)
{
    return thread && !cuemu_rt_running.frame && barrier_of(thread->block, id)->usual_site == site &&
           schedule_fast_is_possible(here.worker, thread);
}

int cuemu_rt_barrier(const struct cuemu_site *site, int barrier, int predicate)
{
    struct thread *const thread = here.thread;
    if (barrier != CUEMU_BARRIER_SYNC || predicate || !may_simply_wait(thread, site, 0))
        return wait_at_barrier(site, barrier, predicate);
    barrier_of(thread->block, 0)->arrived++;
    schedule_fast_wait(here.worker, thread, THREAD_AT_BARRIER, site);
    return 0;
}

/* A GPU keeps only the low bits of an id. */
static unsigned checked_id(struct thread *thread, const struct cuemu_site *site, unsigned id)
{
    if (id >= BARRIERS_PER_BLOCK)
        barrier_report_bad_id(thread, site, id);
    return id % BARRIERS_PER_BLOCK;
}

__attribute__((noinline)) static int wait_at_named(const struct cuemu_site *site, unsigned form,
                                                   unsigned id, int predicate)
{
    struct thread *const thread = schedule_caller(site);
    id = checked_id(thread, site, id);
    *meeting_of(thread) = (struct meeting){.op = form, .operand = (int32_t)id};
    return wait_for_all(thread, site, THREAD_AT_NAMED_BARRIER, form, id, predicate);
}

int cuemu_rt_named_barrier(const struct cuemu_site *site, unsigned form, unsigned id, int predicate)
{
    struct thread *const thread = here.thread;
    if (form & OPERATION_MASK || id >= BARRIERS_PER_BLOCK || !may_simply_wait(thread, site, id))
        return wait_at_named(site, form, id, predicate);
    meeting_of(thread)->op = form;
    meeting_of(thread)->operand = (int32_t)id;
    barrier_of(thread->block, id)->arrived++;
    schedule_fast_wait(here.worker, thread, THREAD_AT_NAMED_BARRIER, site);
    return 0;
}

/* The thread's warp completes a barrier that has a count. */
static void note_use(const struct thread *thread, unsigned id)
{
    struct device_block *const device = device_block(thread->block);
    device->run.known_uses |= (uint32_t)plan_of(thread)->tracking << id;
    device->barrier_uses[id] =
        (struct barrier_use){.site = thread->site,
                             .thread = thread,
                             .stamp = schedule_fast_stamp_of(launch_of(thread), thread),
                             .warps = device->barriers[id].counted_warps,
                             .passing_warps = device->barriers[id].passing_warps,
                             .count = device->barriers[id].count};
}

/* The first lane's barrier and count are taken for all. */
static void arrive_as_warp(struct thread *leader, uint32_t lanes)
{
    const struct meeting call = *meeting_of(leader);
    const unsigned id = (unsigned)call.operand;
    struct barrier *const barrier =
        join(leader, id, (unsigned)call.width, call.op & OPERATION_MASK);
    const uint32_t warp = 1U << leader->number / WARP_SIZE;
    if (call.op & CUEMU_BARRIER_ARRIVE) {
        barrier_report_check_arrival(leader, id, lanes);
        barrier->passing_warps |= warp;
    } else {
        barrier->passing_warps &= ~warp;
    }
    barrier->usual_site = NULL;
    barrier->is_mixed = true;
    barrier->counted += WARP_SIZE;
    barrier->counted_warps |= warp;
    if (barrier->count && barrier->counted >= barrier->count)
        note_use(leader, id);
    FOR_EACH_LANE (lane, lanes) {
        struct thread *const thread = lane_thread(leader, lane);
        struct meeting *const meeting = meeting_of(thread);
        meeting->operand = call.operand;
        barrier->arrived++;
        barrier->votes += meeting->value != 0;
        if (meeting->op & CUEMU_BARRIER_ARRIVE) {
            sync_point_release(&barrier->point, thread, thread->site, CUEMU_ORDER_RELEASE,
                               CUEMU_SCOPE_BLOCK, false);
            schedule_wake(thread);
        }
    }
    try_barrier(leader->block, id);
}

/* True only if the whole warp has come by one instruction, with the same operands. */
static bool is_uniform(const struct thread *leader, uint32_t lanes)
{
    const struct meeting *const meetings = meeting_of(leader);
    bool is_same = lanes == UINT32_MAX;
    for (unsigned lane = 0; is_same && lane < WARP_SIZE; lane++)
        is_same = leader[lane].site == leader->site && !leader[lane].calls &&
                  meetings[lane].operand == meetings->operand &&
                  meetings[lane].width == meetings->width;
    return is_same;
}

static void try_warp(const struct thread *member)
{
    struct block *const block = member->block;
    const unsigned warp = member->number / WARP_SIZE;
    const uint32_t lanes = *gathering_of(member);
    if (!lanes || lanes != warp_of(member)->live)
        return;
    struct thread *const leader = lane_thread(member, (unsigned)__builtin_ctz(lanes));
    if (!is_uniform(leader, lanes) && !barrier_report_check_aligned(block, warp))
        barrier_report_check_operands(leader, lanes);
    *gathering_of(member) = 0;
    device_block(block)->run.gathering_warps &= ~(1U << warp);
    block->exit_watchers--;
    if (meeting_of(leader)->operand == BARRIER_OF_CLUSTER)
        schedule_wake_lanes(leader, lanes);
    else
        arrive_as_warp(leader, lanes);
}

FAST void gather(struct thread *thread, const struct cuemu_site *site, struct meeting call)
{
    *meeting_of(thread) = call;
    thread->block->exit_watchers += !*gathering_of(thread);
    *gathering_of(thread) |= 1U << lane_of(thread);
    device_block(thread->block)->run.gathering_warps |= 1U << thread->number / WARP_SIZE;
    if (*gathering_of(thread) != warp_of(thread)->live &&
        schedule_fast_is_possible(here.worker, thread)) {
        schedule_fast_wait(here.worker, thread, THREAD_AT_NAMED_BARRIER, site);
        return;
    }
    schedule_block(thread, THREAD_AT_NAMED_BARRIER, site);
    try_warp(thread);
    schedule_finish_wait(thread);
}

void barrier_meet_warp(struct thread *thread, const struct cuemu_site *site)
{
    gather(thread, site,
           (struct meeting){.op = CUEMU_BARRIER_ALIGNED, .operand = BARRIER_OF_CLUSTER});
}

int cuemu_rt_counted_barrier(const struct cuemu_site *site, unsigned form, unsigned id,
                             unsigned count, int predicate)
{
    struct thread *const thread = schedule_caller(site);
    struct block *const block = thread->block;
    if (!count && !(form & CUEMU_BARRIER_ARRIVE))
        return cuemu_rt_named_barrier(site, form, id, predicate);
    id = checked_id(thread, site, id);
    if (!count || count % WARP_SIZE) {
        barrier_report_bad_count(thread, site, count);
        count = count && count < MAX_BLOCK_THREADS ? (unsigned)round_up(count, WARP_SIZE)
                                                   : full_count(block);
    }
    const uint32_t bit = 1U << lane_of(thread);
    const bool ends_warp = (*gathering_of(thread) | bit) == warp_of(thread)->live;
    if (ends_warp)
        steps_check(thread, site);
    OBSERVE(thread, site, barrier, site,
            ends_warp && barrier_of(block, id)->counted + WARP_SIZE == full_count(block));
    gather(
        thread, site,
        (struct meeting){
            .op = form, .operand = (int32_t)id, .width = (int32_t)count, .value = predicate != 0});
    return (int)meeting_of(thread)->result;
}

void barrier_thread_exited(struct thread *thread)
{
    struct block *const block = thread->block;
    const unsigned warp = thread->number / WARP_SIZE;
    FOR_EACH_LANE (id, device_block(block)->run.used_barriers)
        barrier_of(block, id)->arrived -= barrier_of(block, id)->counted_warps >> warp & 1;
    try_warp(thread);
    FOR_EACH_LANE (id, block->live ? device_block(block)->run.used_barriers : 0)
        try_barrier(block, id);
}

void barrier_finish_block(struct block *block)
{
    FOR_EACH_LANE (id, device_block(block)->run.used_barriers)
        reset(block, id);
    FOR_EACH_LANE (warp, device_block(block)->run.gathering_warps)
        device_block(block)->gathering[warp] = 0;
}
