#include "device/barrier_report.h"

#include "base/alloc.h"
#include "base/text.h"
#include "check/ordering.h"
#include "check/wording.h"
#include "core/converge.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "device/barrier.h"

#include <cuemu/device/barrier_calls.h>
#include <stdlib.h>
#include <string.h>

static const char undefined_on_gpu[] = "a GPU may hang, fault, or let the threads go on too early.";

static struct tally_key misuse_at(const struct cuemu_site *site, const struct cuemu_site *other)
{
    return (struct tally_key){.kind = FINDING_BARRIER_DIVERGENCE,
                              .severity = SEVERITY_ERROR,
                              .site = site,
                              .other = other};
}

static void submit_misuse(struct thread *thread, const struct tally_key *key,
                          struct finding *finding, const char *hint)
{
    finding->hardware = alloc_string(undefined_on_gpu);
    finding->hint = alloc_string(hint);
    findings_submit(thread, key, finding);
}

void barrier_report_bad_id(struct thread *thread, const struct cuemu_site *site, unsigned id)
{
    const struct tally_key key = misuse_at(site, NULL);
    if (findings_is_new(thread, &key))
        submit_misuse(
            thread, &key, findings_create(thread, &key, "there is no barrier %d", (int)id),
            "a block's barriers are 0 to 15, and __syncthreads uses 0. Use one again once "
            "it has opened, or use mbarriers.");
}

void barrier_report_bad_count(struct thread *thread, const struct cuemu_site *site, unsigned count)
{
    const struct tally_key key = misuse_at(site, NULL);
    if (findings_is_new(thread, &key))
        submit_misuse(
            thread, &key,
            findings_create(thread, &key,
                            "a barrier's thread count is %d, which is no positive multiple of 32",
                            (int)count),
            "a barrier counts whole warps: give 32 times the number of warps that arrive "
            "or wait. For part of a warp, use __syncwarp with a mask.");
}

static char *count_in_words(const struct thread *thread, unsigned count)
{
    return count ? alloc_format("%u threads", count)
                 : alloc_format("all the block's %u threads", plan_of(thread)->block_threads);
}

static void report_clash(struct thread *thread, unsigned id, unsigned count,
                         const struct barrier_use *other)
{
    const struct tally_key key = misuse_at(thread->site, other->site);
    if (!findings_is_new(thread, &key))
        return;
    char *const mine = count_in_words(thread, count);
    char *const theirs = count_in_words(thread, other->count);
    struct finding *const finding = findings_create(
        thread, &key,
        count == other->count ? "two groups of warps may use barrier %u at one time"
                              : "warps may use barrier %u at one time with different counts",
        id);
    finding->label = alloc_format("for %s", mine);
    wording_thread(finding_relate(finding, "other-barrier", module_site_place(other->site),
                                  "others use it here, for %s", theirs),
                   other->thread);
    free(theirs);
    free(mine);
    const char *const hint =
        id == 0 && !(count && other->count) ? "__syncthreads is barrier 0 for all threads. Give "
                                              "each group of warps a barrier of its own, from 1 up."
        : count == other->count
            ? "a barrier opens for whichever warps come first. Give each group a barrier of its "
              "own."
            : "every arrival and wait must give the same count: all the threads that do either. "
              "Give each group of warps a barrier of its own.";
    submit_misuse(thread, &key, finding, hint);
}

void barrier_report_other_count(struct thread *thread, const struct barrier *barrier, unsigned id,
                                unsigned count)
{
    report_clash(thread, id, count,
                 &(struct barrier_use){.site = barrier->first_site,
                                       .thread = barrier->first,
                                       .count = barrier->count});
}

/* Warps that each make up the count alone cannot get in each other's way. */
void barrier_report_check_reuse(struct thread *thread, unsigned id, unsigned count)
{
    const struct barrier_use *const use = &device_block(thread->block)->barrier_uses[id];
    if (!(use->warps >> thread->number / WARP_SIZE & 1) &&
        (count != WARP_SIZE || use->count != WARP_SIZE) &&
        !ordering_is_before(thread, use->stamp, true))
        report_clash(thread, id, count, use);
}

static bool may_arrive_twice(const struct thread *leader, unsigned id, uint32_t lanes)
{
    const struct device_block *const device = device_block(leader->block);
    const struct barrier_use *const use = &device->barrier_uses[id];
    const unsigned warp = leader->number / WARP_SIZE;
    if (device->barriers[id].passing_warps >> warp & 1)
        return true;
    if (!(device->run.known_uses >> id & use->passing_warps >> warp & 1))
        return false;
    FOR_EACH_LANE (lane, lanes)
        if (ordering_is_before(lane_thread(leader, lane), use->waiter, true))
            return false;
    return true;
}

void barrier_report_check_arrival(struct thread *leader, unsigned id, uint32_t lanes)
{
    const struct tally_key key = misuse_at(leader->site, NULL);
    if (may_arrive_twice(leader, id, lanes) && findings_is_new(leader, &key))
        submit_misuse(leader, &key,
                      findings_create(leader, &key,
                                      "a warp may arrive twice at barrier %u before it has opened",
                                      id),
                      "both arrivals then count for one turn. Give each stage a barrier of its "
                      "own, and before arriving at one again, wait at a second barrier for the "
                      "warps that waited at it.");
}

void barrier_report_other_kind(struct thread *thread, const struct barrier *barrier, unsigned id)
{
    const struct tally_key key = misuse_at(thread->site, barrier->first_site);
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding = findings_create(
        thread, &key, "only some of the threads at barrier %u ask it for a reduction", id);
    wording_thread(finding_relate(finding, "other-barrier", module_site_place(barrier->first_site),
                                  "others arrive here"),
                   barrier->first);
    submit_misuse(thread, &key, finding,
                  "use bar.red in every thread that takes part, or in none.");
}

void barrier_report_check_operands(struct thread *leader, uint32_t lanes)
{
    const struct meeting *const first = meeting_of(leader);
    FOR_EACH_LANE (lane, lanes) {
        struct thread *const thread = lane_thread(leader, lane);
        const struct meeting *const mine = meeting_of(thread);
        const struct tally_key key = misuse_at(thread->site, leader->site);
        if ((mine->operand == first->operand && mine->width == first->width) ||
            !findings_is_new(thread, &key))
            continue;
        struct finding *const finding =
            findings_create(thread, &key, "lanes of one warp name different barriers or counts");
        finding->label = alloc_format("barrier %d, for %d threads", mine->operand, mine->width);
        wording_thread(finding_relate(finding, "other-barrier", module_site_place(leader->site),
                                      "lane %u names barrier %d, for %d threads", lane_of(leader),
                                      first->operand, first->width),
                       leader);
        submit_misuse(thread, &key, finding,
                      "a warp arrives as a whole. Work out the id and the count from the warp's "
                      "index, threadIdx.x / 32.");
    }
}

/* An optimizer may have made two instructions of one line. */
static bool is_at_same_instruction(const struct thread *a, const struct thread *b)
{
    if (!thread_is_in(b, THREAD_AT_NAMED_BARRIER) ||
        meeting_of(a)->operand != meeting_of(b)->operand)
        return false;
    return a->site == b->site ? converge_compare(a, b) == 0
                              : a->site->line == b->site->line && a->site->file && b->site->file &&
                                    strcmp(a->site->file, b->site->file) == 0;
}

/* The lanes have exited, or wait elsewhere. */
static void report_skipped(struct thread *thread, uint32_t lanes, bool have_exited)
{
    struct tally_key key = misuse_at(thread->site, NULL);
    key.severity = have_exited ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (!findings_is_new(thread, &key))
        return;
    char *const which = wording_lanes(lanes);
    struct finding *const finding =
        findings_create(thread, &key, "only part of a warp reaches this aligned barrier");
    finding->label = alloc_format("without %s", which);
    free(which);
    const struct thread *const other = lane_thread(thread, (unsigned)__builtin_ctz(lanes));
    if (have_exited)
        finding_note(finding, "those lanes have exited.");
    else
        wording_thread(finding_relate(finding, "waiter",
                                      module_site_place(other->site == thread->site && other->calls
                                                            ? other->calls->call
                                                            : other->site),
                                      "lane %u waits here", lane_of(other)),
                       other);
    finding->hardware = alloc_string(
        have_exited ? "a GPU tolerates this, though PTX leaves it undefined." : undefined_on_gpu);
    finding->hint =
        alloc_string("all lanes of a warp must execute the same bar or barrier.aligned, with the "
                     "same id. Move it out "
                     "of the condition, or branch on the warp's index, threadIdx.x / 32.");
    findings_submit(thread, &key, finding);
}

bool barrier_report_check_aligned(struct block *block, unsigned warp)
{
    const struct launch *const launch = block->worker->launch;
    const uint32_t live = block->warps[warp].live;
    FOR_EACH_LANE (lane, live) {
        struct thread *const thread = &block->threads[warp * WARP_SIZE + lane];
        if (!thread_is_in(thread, THREAD_AT_NAMED_BARRIER) ||
            !(meeting_of(thread)->op & CUEMU_BARRIER_ALIGNED))
            continue;
        uint32_t apart = 0;
        FOR_EACH_LANE (other, live)
            apart |= (uint32_t)!is_at_same_instruction(thread, lane_thread(thread, other)) << other;
        const uint32_t exited = existing_lanes(launch, warp) & ~live;
        /* Threads that a finding ended are no news. */
        if (apart || (exited && launch->run.status == LAUNCH_OK))
            report_skipped(thread, apart ?: exited, !apart);
        return apart;
    }
    return false;
}

static void report_exited(struct thread *first)
{
    const struct block *const block = first->block;
    const struct launch *const launch = block->worker->launch;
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

static bool is_at_syncthreads(const struct thread *thread)
{
    return thread_is_in(thread, THREAD_AT_BARRIER) || thread_is_in(thread, THREAD_AT_GRID_BARRIER);
}

/* PTX lets warps come to one barrier by different instructions, and CUDA C++ does not. */
static bool check_divergent(struct thread *first)
{
    const struct block *const block = first->block;
    const struct thread *other = first;
    unsigned with_first = 0;
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++) {
        const struct thread *const thread = &block->threads[i];
        if (!is_at_syncthreads(thread))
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
    if (other == first || !findings_is_new(first, &key))
        return other != first;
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
    return true;
}

void barrier_report_check_whole(struct block *block, const struct barrier *barrier)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    struct thread *first = is_at_syncthreads(barrier->first) ? barrier->first : NULL;
    for (unsigned i = 0; !first && i < plan->block_threads; i++)
        first = is_at_syncthreads(&block->threads[i]) ? &block->threads[i] : NULL;
    const bool is_divergent = first && barrier->is_mixed && check_divergent(first);
    if (first && !is_divergent && block->live < plan->block_threads)
        report_exited(first);
    for (unsigned warp = 0; (!first || barrier->is_mixed) && warp < plan->block_warps; warp++)
        if (!(barrier->counted_warps >> warp & 1))
            barrier_report_check_aligned(block, warp);
}

/* Threads that wait at one site; or without a site, those that have exited. */
struct crowd {
    const struct thread *first;
    const struct cuemu_site *site;
    unsigned count;
};

static const struct cuemu_site *waiting_site(const struct thread *thread)
{
    if (thread->state == THREAD_EXITED)
        return NULL;
    return thread_is_ready(thread) && thread->is_spinning ? check_thread(thread)->spin.site
                                                          : thread->site;
}

static void describe_crowd(struct finding *finding, const struct crowd *crowd)
{
    const struct thread *const first = crowd->first;
    const char *const plural = text_plural(crowd->count);
    if (!crowd->site) {
        finding_note(finding, "%u thread%s exited, such as thread " XYZ_FORMAT ".", crowd->count,
                     crowd->count == 1 ? " has" : "s have", XYZ_ARGUMENTS(first->index));
        return;
    }
    const bool is_named = thread_is_in(first, THREAD_AT_NAMED_BARRIER) &&
                          meeting_of(first)->operand != BARRIER_OF_CLUSTER;
    char *const where =
        is_named ? alloc_format(", at barrier %d", meeting_of(first)->operand) : alloc_string("");
    wording_thread(finding_relate(finding, "waiter", module_site_place(crowd->site),
                                  "%u other thread%s wait%s here%s", crowd->count, plural,
                                  *plural ? "" : "s", where),
                   first);
    free(where);
}

void barrier_report_list_missing(struct finding *finding, struct block *const *blocks,
                                 unsigned count,
                                 bool (*has_arrived)(const struct thread *, unsigned), unsigned id)
{
    enum { CROWDS_LISTED = 6 };
    const unsigned threads = blocks[0]->worker->launch->plan.block_threads;
    struct crowd crowds[CROWDS_LISTED] = {{0}};
    for (unsigned i = 0; i < count * threads; i++) {
        const struct thread *const thread = &blocks[i / threads]->threads[i % threads];
        const struct cuemu_site *const site = waiting_site(thread);
        struct crowd *crowd = crowds;
        while (crowd < crowds + CROWDS_LISTED && crowd->count && crowd->site != site)
            crowd++;
        if (crowd < crowds + CROWDS_LISTED && !has_arrived(thread, id))
            *crowd = (struct crowd){
                .first = crowd->first ?: thread, .site = site, .count = crowd->count + 1};
    }
    for (size_t i = 0; i < CROWDS_LISTED && crowds[i].count; i++)
        describe_crowd(finding, &crowds[i]);
}

static bool has_arrived_at(const struct thread *thread, unsigned id)
{
    const struct barrier *const barrier = &device_block(thread->block)->barriers[id];
    return barrier_holds(thread, id) || barrier->counted_warps >> thread->number / WARP_SIZE & 1 ||
           (!barrier->count && thread->state == THREAD_EXITED);
}

static char *unreachable_hint(const struct barrier *barrier, const struct launch_plan *plan)
{
    if (!barrier->count)
        return alloc_string(
            "a barrier without a count is for every thread of the block. For only some "
            "warps, use a barrier of their own with a count, as in `bar.sync 1, 128`.");
    if (barrier->count > plan->block_warps * WARP_SIZE)
        return alloc_format("the block has only %u threads. Give the number that arrive or wait.",
                            plan->block_threads);
    return alloc_format(
        "the count is all the threads that arrive or wait. Make it %u, or have the others "
        "arrive once for each wait, also in a loop's first and last turn.",
        barrier->counted);
}

/* False if no thread waits at it. */
static bool report_unreachable(struct block *block, unsigned id)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct barrier *const barrier = &device_block(block)->barriers[id];
    struct thread *thread = block->threads;
    while (!barrier_holds(thread, id))
        if (++thread == block->threads + plan->block_threads)
            return false;
    const struct tally_key key = {
        .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = thread->site};
    if (!findings_is_new(thread, &key))
        return true;
    const unsigned wanted = barrier->count ?: block->live;
    const unsigned come = barrier->count ? barrier->counted : barrier->arrived;
    struct finding *const finding = findings_create(
        thread, &key, "barrier %u waits for %u threads, and %u of them can never arrive", id,
        wanted, wanted - come);
    finding->label = alloc_format("%u ha%s arrived", come, come == 1 ? "s" : "ve");
    barrier_report_list_missing(finding, &block, 1, has_arrived_at, id);
    finding->hardware = alloc_string("a GPU hangs.");
    finding->hint = unreachable_hint(barrier, plan);
    findings_submit(thread, &key, finding);
    return true;
}

static bool is_not_awaited_by(const struct thread *thread, unsigned warp)
{
    return thread->number / WARP_SIZE != warp || thread->state == THREAD_EXITED ||
           device_block(thread->block)->gathering[warp] >> lane_of(thread) & 1;
}

static void report_ungathered(struct block *block, unsigned warp)
{
    const uint32_t lanes = device_block(block)->gathering[warp];
    struct thread *const thread = &block->threads[warp * WARP_SIZE + __builtin_ctz(lanes)];
    const struct tally_key key = {
        .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = thread->site};
    if (!findings_is_new(thread, &key))
        return;
    char *const absent = wording_lanes(block->warps[warp].live & ~lanes);
    struct finding *const finding =
        findings_create(thread, &key, "a warp cannot arrive at barrier %d without %s",
                        meeting_of(thread)->operand, absent);
    free(absent);
    barrier_report_list_missing(finding, &block, 1, is_not_awaited_by, warp);
    finding->hardware = alloc_string("a GPU hangs.");
    finding->hint = alloc_string("a barrier counts whole warps, so every lane must execute it. "
                                 "Branch on the warp's index, threadIdx.x / 32.");
    findings_submit(thread, &key, finding);
}

static bool has_thread_in(const struct block *block, enum thread_state state)
{
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++)
        if (thread_is_in(&block->threads[i], state))
            return true;
    return false;
}

/* False if no thread waits at a barrier with a count. */
static bool report_counts(struct block *block)
{
    const struct device_block *const device = device_block(block);
    bool is_stuck = false;
    FOR_EACH_LANE (id, device->run.used_barriers)
        is_stuck |= device->barriers[id].count && report_unreachable(block, id);
    return is_stuck;
}

/* Blame goes to a warp that is split, then to a count, and only then to a barrier of all threads,
 * which mostly just waits for those. */
static bool report_stuck(struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct device_block *const device = device_block(block);
    bool is_stuck = false;
    for (unsigned warp = 0;
         checks_include(plan->checks, FINDING_BARRIER_DIVERGENCE) && warp < plan->block_warps;
         warp++)
        is_stuck |= barrier_report_check_aligned(block, warp);
    if (is_stuck)
        return true;
    FOR_EACH_LANE (warp, device->run.gathering_warps)
        report_ungathered(block, warp);
    if (device->run.gathering_warps)
        return true;
    is_stuck = report_counts(block);
    if (is_stuck || has_thread_in(block, THREAD_AT_CLUSTER_BARRIER))
        return is_stuck;
    FOR_EACH_LANE (id, device->run.used_barriers)
        is_stuck |= report_unreachable(block, id);
    return is_stuck;
}

void barrier_report_beside_spinner(const struct thread *spinner)
{
    for (unsigned rank = 0; rank < plan_of(spinner)->cluster_blocks; rank++) {
        struct block *const block = spinner->block->peers[rank];
        if (!device_block(block)->run.gathering_warps)
            report_counts(block);
    }
}

bool barrier_report_standoff(struct block *block)
{
    if (report_stuck(block))
        schedule_abandon(LAUNCH_TIMEOUT);
    return false;
}
