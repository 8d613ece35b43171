#include "device/warp.h"

#include "base/alloc.h"
#include "check/ordering.h"
#include "check/wording.h"
#include "core/converge.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/schedule_fast.h"
#include "core/steps.h"
#include "device/aligned.h"
#include "device/feature.h"
#include "device/running.h"
#include "device/state.h"

#include <stdlib.h>

static struct meeting *meetings_of_warp(const struct thread *thread)
{
    return meeting_of(thread) - lane_of(thread);
}

static struct finding *mask_finding(struct thread *thread, const struct tally_key *key,
                                    const char *before, uint32_t lanes, const char *after)
{
    char *const text = wording_lanes(lanes);
    struct finding *const finding = findings_create(thread, key, "%s%s%s", before, text, after);
    finding->label = alloc_format("the mask is 0x%08x", meeting_of(thread)->mask);
    free(text);
    return finding;
}

static void report_outside_mask(struct thread *thread, const struct cuemu_site *site)
{
    const struct tally_key key = {
        .kind = FINDING_WARP_MASK, .severity = SEVERITY_ERROR, .site = site};
    thread->taint |= TAINT_VALUE;
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        mask_finding(thread, &key, "", 1U << lane_of(thread),
                     " makes a warp call with a mask that leaves it out");
    char *const named = wording_lanes(meeting_of(thread)->mask);
    char *const left_out = wording_lanes(~meeting_of(thread)->mask);
    finding_note(finding, "the mask names %s, and leaves out %s.", *named ? named : "no lane",
                 left_out);
    finding->hardware = alloc_string("a GPU gives an undefined result, or hangs.");
    finding->hint = alloc_string("every caller must be in its own mask. For part of a warp, shift "
                                 "the mask to the caller's lanes, or take it from __ballot_sync.");
    free(left_out);
    free(named);
    findings_submit(thread, &key, finding);
}

static const char absent_hint[] = "every named lane must make the same call with the same mask. "
                                  "Compute the mask with __ballot_sync before the branch.";

static void report_absent(struct thread *thread, uint32_t absent)
{
    const struct tally_key key = {
        .kind = FINDING_WARP_MASK, .severity = SEVERITY_ERROR, .site = thread->site};
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        mask_finding(thread, &key, "the mask names ", absent, ", which will never arrive");
    const struct thread *const other = lane_thread(thread, (unsigned)__builtin_ctz(absent));
    const struct place place = module_site_place(other->site);
    wording_thread(
        other->state == THREAD_AT_WARP_CALL && meeting_of(other)->mask
            ? finding_relate(finding, "waiter", place, "lane %u waits here, with the mask 0x%08x",
                             lane_of(other), meeting_of(other)->mask)
            : finding_relate(finding, "waiter", place, "lane %u waits here", lane_of(other)),
        other);
    finding->hardware = alloc_string("a GPU hangs, or gives an undefined result.");
    finding->hint = alloc_string(absent_hint);
    findings_submit(thread, &key, finding);
}

/* A lane that has returned early may be named. One that went round the call and on may not. */
static void report_bypassers(struct thread *thread, uint32_t exited)
{
    const struct cuemu_site *call = thread->site;
    uint32_t bypassers = 0;
    for (const struct cuemu_frame *frame = thread->calls;; frame = frame->parent) {
        FOR_EACH_LANE (lane, exited) {
            const struct cuemu_site *const last = lane_thread(thread, lane)->site;
            if (last && last->function == call->function && last->order > call->order)
                bypassers |= 1U << lane;
        }
        if (!frame)
            break;
        call = frame->call;
    }
    const struct tally_key key = {
        .kind = FINDING_WARP_MASK, .severity = SEVERITY_WARNING, .site = thread->site};
    if (!bypassers || !findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        mask_finding(thread, &key, "the mask names ", bypassers, ", which went past this call");
    finding->hardware = alloc_string("a GPU waits until they have exited, and then goes on.");
    finding->hint = alloc_string(absent_hint);
    findings_submit(thread, &key, finding);
}

static void report_idle_source(struct thread *thread, unsigned source)
{
    const struct tally_key key = {
        .kind = FINDING_WARP_MASK, .severity = SEVERITY_WARNING, .site = thread->site};
    /* After a wrong mask at this call, an idle lane is the same mistake. */
    const struct tally_key error = {
        .kind = FINDING_WARP_MASK, .severity = SEVERITY_ERROR, .site = thread->site};
    if (thread->taint & TAINT_VALUE && findings_find(thread, &error))
        return;
    if (thread->site->flags & CUEMU_SITE_RESULT_UNUSED || !findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        mask_finding(thread, &key, "the shuffle reads ", 1U << source, ", which takes no part");
    finding->hardware = alloc_string("the value is undefined. cuemu gives 0.");
    finding->hint = alloc_string("if the value is used, keep that lane in the call with a neutral "
                                 "value, such as 0 for a sum.");
    findings_submit(thread, &key, finding);
}

static unsigned source_lane(const struct meeting *meeting, unsigned lane)
{
    const unsigned segment = (WARP_SIZE - (unsigned)meeting->width) % WARP_SIZE;
    const unsigned first = lane & segment;
    const unsigned last = first | (~segment % WARP_SIZE);
    const unsigned operand = (unsigned)meeting->operand % WARP_SIZE;
    switch (meeting->op) {
    case CUEMU_WARP_SHFL_IDX:
        return first | (operand & ~segment);
    case CUEMU_WARP_SHFL_UP:
        return lane >= first + operand ? lane - operand : lane;
    case CUEMU_WARP_SHFL_DOWN:
        return lane + operand <= last ? lane + operand : lane;
    default:
        return (lane ^ operand) <= last ? lane ^ operand : lane;
    }
}

static uint32_t reduce(const struct meeting *meeting, uint32_t a, uint32_t b)
{
    const bool less = meeting->operand ? (int32_t)a < (int32_t)b : a < b;
    switch (meeting->op) {
    case CUEMU_WARP_REDUCE_ADD:
        return a + b;
    case CUEMU_WARP_REDUCE_MIN:
        return less ? a : b;
    case CUEMU_WARP_REDUCE_MAX:
        return less ? b : a;
    case CUEMU_WARP_REDUCE_AND:
        return a & b;
    case CUEMU_WARP_REDUCE_OR:
        return a | b;
    default:
        return a ^ b;
    }
}

static uint32_t lanes_with(const struct meeting *lanes, uint32_t group, uint64_t value)
{
    uint32_t found = 0;
    FOR_EACH_LANE (lane, group)
        found |= (uint32_t)(lanes[lane].value == value) << lane;
    return found;
}

/* The result of a call that gives all its lanes the same. */
static uint64_t common_result(const struct meeting *lanes, uint32_t group)
{
    const struct meeting *const first = &lanes[__builtin_ctz(group)];
    const uint32_t ayes = group & ~lanes_with(lanes, group, 0);
    uint32_t total = (uint32_t)first->value;
    switch (first->op) {
    case CUEMU_WARP_SYNC:
        return group;
    case CUEMU_WARP_BALLOT:
        return ayes;
    case CUEMU_WARP_ALL:
        return ayes == group;
    case CUEMU_WARP_ANY:
        return ayes != 0;
    case CUEMU_WARP_UNI:
        return !ayes || ayes == group;
    case CUEMU_WARP_MATCH_ALL:
        return lanes_with(lanes, group, first->value) == group ? first->mask : 0;
    default:
        FOR_EACH_LANE (lane, group & (group - 1))
            total = reduce(first, total, (uint32_t)lanes[lane].value);
        return total;
    }
}

static bool is_shuffle(uint32_t op)
{
    return op == CUEMU_WARP_SHFL_IDX || op == CUEMU_WARP_SHFL_UP || op == CUEMU_WARP_SHFL_DOWN ||
           op == CUEMU_WARP_SHFL_XOR;
}

static void exchange(const struct thread *thread, uint32_t group, uint32_t op)
{
    struct meeting *const lanes = meetings_of_warp(thread);
    if (is_shuffle(op)) {
        FOR_EACH_LANE (lane, group) {
            const unsigned source = source_lane(&lanes[lane], lane);
            const bool takes_part = group >> source & 1;
            lanes[lane].result = takes_part ? lanes[source].value : 0;
            if (!takes_part)
                report_idle_source(lane_thread(thread, lane), source);
        }
        return;
    }
    const uint64_t common = op == CUEMU_WARP_MATCH_ANY ? 0 : common_result(lanes, group);
    FOR_EACH_LANE (lane, group)
        lanes[lane].result =
            op == CUEMU_WARP_MATCH_ANY ? lanes_with(lanes, group, lanes[lane].value) : common;
}

/* The waiting lanes whose call matches this one's. */
static uint32_t group_of(const struct thread *thread)
{
    const struct meeting *const mine = meeting_of(thread);
    const struct meeting *const lanes = meetings_of_warp(thread);
    uint32_t group = 0;
    FOR_EACH_LANE (lane, warp_of(thread)->waiting & mine->mask) {
        const struct meeting *const other = &lanes[lane];
        group |= (uint32_t)(other->mask == mine->mask && other->op == mine->op) << lane;
    }
    return group;
}

static void complete(struct thread *thread, uint32_t group)
{
    struct warp *const warp = warp_of(thread);
    const struct meeting *const meeting = meeting_of(thread);
    const uint32_t exited =
        meeting->mask & ~warp->live & existing_lanes(launch_of(thread), thread->number / WARP_SIZE);
    if (exited && launch_of(thread)->run.status == LAUNCH_OK)
        report_bypassers(thread, exited);
    exchange(thread, group, meeting->op);
    warp->waiting &= ~group;
    ordering_warp_sync(thread, group | exited, meeting->op == CUEMU_WARP_SYNC);
    steps_note_meeting(thread->block);
    schedule_wake_lanes(thread, group);
}

static void try_to_complete(struct thread *thread)
{
    const uint32_t needed = meeting_of(thread)->mask & warp_of(thread)->live;
    if (!(needed & ~warp_of(thread)->waiting) && group_of(thread) == needed)
        complete(thread, needed);
}

void warp_lane_exited(struct thread *thread)
{
    const struct warp *const warp = warp_of(thread);
    FOR_EACH_LANE (lane, warp->waiting) {
        struct thread *const waiter = lane_thread(thread, lane);
        if (warp->waiting >> lane & 1 && meeting_of(waiter)->mask >> lane_of(thread) & 1)
            try_to_complete(waiter);
    }
}

bool warp_break_standoff(struct block *block)
{
    for (unsigned i = 0; i < block->worker->launch->plan.block_warps; i++) {
        const struct warp *const warp = &block->warps[i];
        const uint32_t waiting = warp->waiting & ~aligned_waiters(block, i);
        if (!waiting)
            continue;
        struct thread *const thread = &block->threads[i * WARP_SIZE + __builtin_ctz(waiting)];
        const uint32_t group = group_of(thread);
        FOR_EACH_LANE (lane, group) {
            report_absent(lane_thread(thread, lane),
                          meeting_of(thread)->mask & warp->live & ~group);
            lane_thread(thread, lane)->taint |= TAINT_VALUE;
        }
        complete(thread, group);
        return true;
    }
    return false;
}

static inline __attribute__((always_inline)) uint64_t
meet(struct thread *thread, const struct meeting *meeting, const struct cuemu_site *site)
{
    struct warp *const warp = warp_of(thread);
    const uint32_t bit = 1U << lane_of(thread);
    if (!(meeting->mask & bit)) {
        report_outside_mask(thread, site);
        return is_shuffle(meeting->op) ? meeting->value : 0;
    }
    if (!(meeting->mask & warp->waiting))
        steps_check(thread, site);
    warp->waiting |= bit;
    if (meeting->mask & warp->live & ~warp->waiting &&
        schedule_fast_is_possible(here.worker, thread)) {
        schedule_fast_wait(here.worker, thread, THREAD_AT_WARP_CALL, site);
        return meeting->result;
    }
    schedule_block(thread, THREAD_AT_WARP_CALL, site);
    try_to_complete(thread);
    schedule_finish_wait(thread);
    return meeting->result;
}

static enum feature_id feature_of(unsigned op)
{
    switch (op) {
    case CUEMU_WARP_BALLOT:
        return FEATURE_BALLOT;
    case CUEMU_WARP_ALL:
    case CUEMU_WARP_ANY:
    case CUEMU_WARP_UNI:
        return FEATURE_VOTE;
    case CUEMU_WARP_MATCH_ANY:
    case CUEMU_WARP_MATCH_ALL:
        return FEATURE_MATCH;
    default:
        return FEATURE_REDUCE;
    }
}

static void require_features(struct thread *thread, const struct cuemu_site *site, unsigned op)
{
    if (op & CUEMU_WARP_MASKLESS && plan_of(thread)->capability->number >= 12)
        feature_require(thread, site, FEATURE_MASKLESS);
    op &= ~(unsigned)CUEMU_WARP_MASKLESS;
    if (op != CUEMU_WARP_SYNC)
        feature_require(thread, site, is_shuffle(op) ? FEATURE_SHUFFLE : feature_of(op));
}

uint64_t cuemu_rt_warp(const struct cuemu_site *site, int op, unsigned mask, uint64_t value,
                       int operand, int width)
{
    struct thread *const thread = schedule_caller(site);
    require_features(thread, site, (unsigned)op);
    struct meeting *const meeting = meeting_of(thread);
    *meeting = (struct meeting){.op = (unsigned)op & ~(unsigned)CUEMU_WARP_MASKLESS,
                                .mask = mask,
                                .operand = operand,
                                .width = width,
                                .value = value};
    if (is_shuffle(meeting->op) && (width < 1 || width > WARP_SIZE || width & (width - 1)))
        running_report(site, FINDING_WARP_MASK, SEVERITY_ERROR, LAUNCH_OK,
                       "a shuffle's width is not a power of two up to 32",
                       "the result is undefined. Use 1, 2, 4, 8, 16 or 32.");
    return meet(thread, meeting, site);
}

unsigned cuemu_rt_active_mask(const struct cuemu_site *site)
{
    return converge(schedule_caller(site), site);
}
