#include "device/aligned.h"

#include "base/alloc.h"
#include "check/ordering.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule_fast.h"

#include <stdlib.h>

/* The lane that comes last pays for its warp, so that a loop of these spends a budget in the time
 * that any other does. */
enum { STEPS_PER_MEETING = 32 * WARP_SIZE };

/* A meeting has its instruction as the value, and a mask that names no lane, which keeps it apart
 * from the calls of warp.c. */
static const struct aligned_instruction *instruction_of(const struct thread *thread)
{
    return (const struct aligned_instruction *)(uintptr_t)meeting_of(thread)->value;
}

uint32_t aligned_waiters(const struct block *block, unsigned warp)
{
    uint32_t lanes = 0;
    FOR_EACH_LANE (lane, block->warps[warp].waiting)
        lanes |= (uint32_t)!device_block(block)->meetings[warp * WARP_SIZE + lane].mask << lane;
    return lanes;
}

static bool waits_with(const struct thread *other, const struct thread *thread)
{
    return !meeting_of(other)->mask && instruction_of(other) == instruction_of(thread) &&
           other->site == thread->site &&
           (!(other->calls || thread->calls) || converge_compare(other, thread) == 0);
}

/* The warps that an instruction needs, some of which the block may lack. */
struct span {
    unsigned first, end;
};

static struct span span_of(const struct thread *thread)
{
    const unsigned count = instruction_of(thread)->is_for_warpgroup ? WARPGROUP_WARPS : 1;
    const unsigned first = thread->number / WARP_SIZE / count * count;
    return (struct span){.first = first, .end = first + count};
}

static uint32_t lanes_with(const struct thread *thread, unsigned warp)
{
    const struct block *const block = thread->block;
    uint32_t lanes = 0;
    FOR_EACH_LANE (lane, warp < plan_of(thread)->block_warps ? block->warps[warp].waiting : 0)
        lanes |= (uint32_t)waits_with(&block->threads[warp * WARP_SIZE + lane], thread) << lane;
    return lanes;
}

static void wake(struct block *block, unsigned warp, uint32_t lanes)
{
    block->warps[warp].waiting &= ~lanes;
    schedule_wake_lanes(&block->threads[(size_t)warp * WARP_SIZE], lanes);
}

static bool other_warps_are_here(const struct thread *thread, struct span span)
{
    for (unsigned warp = span.first; warp < span.end; warp++)
        if (warp >= plan_of(thread)->block_warps ||
            (warp != thread->number / WARP_SIZE &&
             thread->block->warps[warp].waiting != UINT32_MAX))
            return false;
    for (unsigned warp = span.first; warp < span.end; warp++)
        if (warp != thread->number / WARP_SIZE && lanes_with(thread, warp) != UINT32_MAX)
            return false;
    return true;
}

/* Does the warp's work. True if the meeting is then complete. */
static bool arrive_last(struct thread *thread, const struct cuemu_site *site)
{
    const struct aligned_instruction *const instruction = instruction_of(thread);
    thread->site = site;
    thread->calls = cuemu_rt_running.frame;
    if (lanes_with(thread, thread->number / WARP_SIZE) != warp_of(thread)->waiting)
        return false;
    ordering_warp_sync(thread, UINT32_MAX, true);
    schedule_fast_set_stamp(launch_of(thread), thread);
    cuemu_rt_running.fuel -= STEPS_PER_MEETING;
    steps_note_meeting(thread->block);
    if (instruction->for_warp)
        instruction->for_warp(thread);
    if (!instruction->is_for_warpgroup)
        return true;
    if (!other_warps_are_here(thread, span_of(thread)))
        return false;
    if (instruction->for_warpgroup)
        instruction->for_warpgroup(thread);
    return true;
}

bool aligned_meet(struct thread *thread, const struct cuemu_site *site,
                  const struct aligned_instruction *instruction, void *operands)
{
    struct warp *const warp = warp_of(thread);
    struct meeting *const meeting = meeting_of(thread);
    const uint32_t bit = 1U << lane_of(thread);
    if (!warp->waiting)
        steps_check(thread, site);
    *meeting =
        (struct meeting){.value = (uintptr_t)instruction, .result = true, .gathered = operands};
    const bool is_complete = (warp->waiting | bit) == UINT32_MAX && arrive_last(thread, site);
    warp->waiting |= bit;
    if (!is_complete && schedule_fast_is_possible(here.worker, thread)) {
        schedule_fast_wait(here.worker, thread, THREAD_AT_WARP_CALL, site);
        return meeting->result;
    }
    schedule_block(thread, THREAD_AT_WARP_CALL, site);
    if (is_complete) {
        const struct span span = span_of(thread);
        for (unsigned i = span.end; i > span.first; i--)
            wake(thread->block, i - 1, UINT32_MAX);
    }
    schedule_finish_wait(thread);
    return meeting->result;
}

/* Who is at an instruction, and the first of its warp or warpgroup who is not. */
struct roll_call {
    uint32_t lanes[WARPGROUP_WARPS];
    unsigned count, size;
    const struct thread *absent; /* NULL if the block is too small */
    bool may_come;               /* some may yet, or are held up by another bug */
};

/* One that waits for anything else could still be woken, and come round a loop. */
static bool has_passed(const struct thread *other, const struct thread *thread)
{
    return other->state == THREAD_EXITED ||
           (other->state == THREAD_AT_WARP_CALL && converge_compare(other, thread) >= 0);
}

static struct roll_call call_roll(const struct thread *thread)
{
    const struct span span = span_of(thread);
    struct roll_call roll = {.size = (span.end - span.first) * WARP_SIZE};
    for (unsigned warp = span.first; warp < span.end && warp < plan_of(thread)->block_warps;
         warp++) {
        const uint32_t lanes = roll.lanes[warp - span.first] = lanes_with(thread, warp);
        roll.count += (unsigned)__builtin_popcount(lanes);
        FOR_EACH_LANE (lane, existing_lanes(launch_of(thread), warp) & ~lanes) {
            const struct thread *const other = &thread->block->threads[warp * WARP_SIZE + lane];
            roll.absent = roll.absent ? roll.absent : other;
            roll.may_come |= !has_passed(other, thread);
        }
    }
    return roll;
}

static void word_small_block(struct finding *finding, const struct thread *thread,
                             const struct roll_call *roll, const char *group)
{
    finding_note(finding, "the block has %u threads, which leaves this %s short.",
                 plan_of(thread)->block_threads, group);
    finding->hint = alloc_format("launch blocks whose size is a multiple of %u.", roll->size);
}

static void word_absent(struct finding *finding, const struct thread *thread,
                        const struct thread *absent, const char *group)
{
    if (absent->state == THREAD_EXITED) {
        finding_note(finding, "others have exited, such as thread " XYZ_FORMAT ".",
                     XYZ_ARGUMENTS(absent->index));
    } else {
        const bool same_site = absent->site == thread->site && absent->calls;
        wording_thread(
            finding_relate(finding, "waiter",
                           module_site_place(same_site ? absent->calls->call : absent->site),
                           same_site ? "others reach it through this call" : "others wait here"),
            absent);
    }
    finding->hint = alloc_format(
        "it is .aligned: the whole %s must run this very instruction. Give the "
        "threads that have no work zeros or a valid address, and guard only their stores.",
        group);
}

static void report_split(struct thread *thread, const struct roll_call *roll)
{
    const struct tally_key key = {
        .kind = FINDING_WARP_MASK, .severity = SEVERITY_ERROR, .site = thread->site};
    if (!findings_is_new(thread, &key))
        return;
    const char *const group = roll->size == WARP_SIZE ? "warp" : "warpgroup";
    struct finding *const finding =
        findings_create(thread, &key, "only %u of a %s's %u threads reach this %s", roll->count,
                        group, roll->size, instruction_of(thread)->name);
    if (roll->size == WARP_SIZE) {
        char *const lanes = wording_lanes(roll->lanes[0]);
        finding->label = alloc_format("%s here", lanes);
        free(lanes);
    }
    if (roll->absent)
        word_absent(finding, thread, roll->absent, group);
    else
        word_small_block(finding, thread, roll, group);
    finding->hardware = alloc_string("a GPU gives undefined results, or hangs.");
    findings_submit(thread, &key, finding);
}

/* Threads that are out of step stay so, and those that a finding ended are no news. */
static void split(struct thread *thread, const struct roll_call *roll)
{
    struct block *const block = thread->block;
    const struct span span = span_of(thread);
    const uint32_t warps = ((1U << (span.end - span.first)) - 1) << span.first;
    const bool is_news = !(device_block(block)->run.split_warps & warps) &&
                         !(roll->absent && roll->absent->state == THREAD_EXITED &&
                           launch_of(thread)->run.status != LAUNCH_OK);
    device_block(block)->run.split_warps |= warps;
    for (unsigned warp = span.first; warp < span.end; warp++)
        FOR_EACH_LANE (lane, roll->lanes[warp - span.first]) {
            struct thread *const member = &block->threads[warp * WARP_SIZE + lane];
            if (is_news)
                report_split(member, roll);
            member->taint |= TAINT_VALUE;
            meeting_of(member)->result = false;
        }
    for (unsigned warp = span.end; warp > span.first; warp--)
        if (roll->lanes[warp - 1 - span.first])
            wake(block, warp - 1, roll->lanes[warp - 1 - span.first]);
}

static bool break_meeting(struct block *block, bool only_if_passed)
{
    for (unsigned warp = 0; warp < block->worker->launch->plan.block_warps; warp++)
        for (uint32_t rest = aligned_waiters(block, warp); rest;) {
            struct thread *const thread = &block->threads[warp * WARP_SIZE + __builtin_ctz(rest)];
            const struct roll_call roll = call_roll(thread);
            if (!only_if_passed || !roll.may_come) {
                split(thread, &roll);
                return true;
            }
            rest &= ~roll.lanes[warp - span_of(thread).first];
        }
    return false;
}

bool aligned_break_if_passed(struct block *block)
{
    return break_meeting(block, true);
}

bool aligned_break_standoff(struct block *block)
{
    return break_meeting(block, false);
}
