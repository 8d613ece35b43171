#include "check/spin.h"

#include "base/alloc.h"
#include "base/text.h"
#include "check/access.h"
#include "check/mbarrier_report.h"
#include "check/mbarrier_wait.h"
#include "check/race.h"
#include "check/shared.h"
#include "check/wording.h"
#include "core/converge.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/steps.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_CYCLE = 4096, /* polls in one turn of a waiting loop */
    ROUNDS_TO_STALL = 4,  /* turns of a block's spinners before other blocks get theirs */
    POLLS_TO_STALL = 64,  /* by one thread, during which every other has had many turns */
    POLLS_TO_SOLO = 1 << 20,
    SOLO_POLLS_PER_TURN = 1 << 14,
    /* By default: about a minute on a GPU, and more than the usual bounds on a wait. */
    POLLS_TO_DEADLOCK = 1 << 27,
    CYCLES_PER_POLL = 512, /* a trip to memory, so that waits with a timeout end before that */
    LONG_WAIT = 64,
    WAITERS_LISTED = 6,
};

static void note_poll_in_search(const struct thread *thread, uint64_t address)
{
    struct polls_seen *const polls = &check_worker(thread->block->worker)->polls;
    polls->any = true;
    polls->global |= !shared_view(thread->block, address);
}

bool spin_observe(struct thread *thread, const struct cuemu_site *site, uint64_t address,
                  uint64_t value)
{
    struct spin *const spin = &check_thread(thread)->spin;
    struct worker *const worker = thread->block->worker;
    if (worker->is_searching)
        note_poll_in_search(thread, address);
    const bool same_place = spin->site == site && spin->address == address;
    if (same_place && spin->value == value) {
        if (spin->progress != worker->progress)
            spin->repeats = 0;
        spin->progress = worker->progress;
        spin->repeats++;
        thread->is_spinning = true;
        spin->since = 0;
        thread->waited_cycles += CYCLES_PER_POLL;
        return true;
    }
    worker->progress += same_place && spin->repeats;
    /* Brent's method: a window that doubles finds a cycle of any length with one sample. A place
     * whose value keeps changing is no use as the sample, so it does not restart the window. */
    if (spin->since++ >= spin->patience) {
        check_block(thread->block)->run.has_polled = true;
        *spin = (struct spin){.site = site,
                              .call = findings_kernel_call(),
                              .address = address,
                              .value = value,
                              .patience = (2 * spin->patience + 1) % LONGEST_CYCLE};
    } else if (same_place) {
        spin->value = value;
        spin->repeats = 0;
    }
    thread->is_spinning = spin->repeats != 0;
    return false;
}

void spin_finish_block(const struct block *block)
{
    const struct check_block *const check = check_block(block);
    for (unsigned i = 0; check->run.has_polled && i < block->worker->launch->plan.block_threads;
         i++)
        check->threads[i].spin = (struct spin){0};
}

static bool decides_a_loop(const struct cuemu_site *site)
{
    return site->flags & (CUEMU_SITE_POLL | CUEMU_SITE_PLAIN_SPIN) ||
           !(site->flags & CUEMU_SITE_VOLATILE);
}

static bool waits_in_vain(const struct thread *thread, unsigned least_polls)
{
    const struct spin *const spin = &check_thread(thread)->spin;
    return spin->repeats >= least_polls && spin->progress == thread->block->worker->progress &&
           decides_a_loop(spin->site) && !thread_is_in(thread, THREAD_EXITED);
}

static bool has_blocks_to_start(const struct worker *worker)
{
    return worker->launch->run.blocks_done + worker->resident_count < worker->launch->order.count;
}

bool spin_is_stuck(const struct thread *thread)
{
    const struct worker *const worker = thread->block->worker;
    /* A budget that the user set low ends a wait before it has shown itself to be endless. */
    if (worker->launch->plan.step_budget < DEFAULT_STEP_BUDGET && !worker->full &&
        has_blocks_to_start(worker))
        return false;
    return waits_in_vain(thread, LONG_WAIT);
}

struct thread *spin_find_spinner(const struct worker *worker)
{
    for (size_t b = 0; b < worker->resident_count; b++)
        for (unsigned t = 0; t < worker->launch->plan.block_threads; t++)
            if (waits_in_vain(&worker->residents[b]->threads[t], 1))
                return &worker->residents[b]->threads[t];
    return NULL;
}

/* A spinner that runs ahead would use up its budget before one that does something else got far. */
static bool all_wait_alike(const struct worker *worker, const struct cuemu_site *site)
{
    for (size_t b = 0; b < worker->resident_count; b++)
        for (unsigned t = 0; t < worker->launch->plan.block_threads; t++) {
            const struct thread *const thread = &worker->residents[b]->threads[t];
            const bool spins = waits_in_vain(thread, 1);
            if (spins ? check_thread(thread)->spin.site != site : thread_is_ready(thread))
                return false;
        }
    return true;
}

static void note_idle(const struct worker *worker, struct thread *thread)
{
    struct check_worker_run *const run = &check_worker(worker)->run;
    if (run->idle_progress != worker->progress) {
        run->idle_progress = worker->progress;
        run->idle_polls = 0;
        run->solo = NULL;
    }
    run->idle_polls++;
    if (run->idle_polls % POLLS_TO_SOLO == 0 && !run->solo && worker->full &&
        all_wait_alike(worker, check_thread(thread)->spin.site))
        run->solo = thread;
}

static void note_round(struct block *block, const struct thread *thread)
{
    const struct worker *const worker = block->worker;
    struct check_block_run *const run = &check_block(block)->run;
    if (run->spin_progress != worker->progress) {
        run->spin_progress = worker->progress;
        run->spin_rounds = 0;
    }
    run->spin_rounds += thread->position <= run->spin_position;
    run->spin_position = thread->position;
    const struct thread *const solo = check_worker(worker)->run.solo;
    const bool has_solo = solo && solo->block == block;
    if (run->spin_rounds < (has_solo ? SOLO_POLLS_PER_TURN : ROUNDS_TO_STALL))
        return;
    run->spin_rounds = 0;
    for (unsigned rank = 0; rank < worker->launch->plan.cluster_blocks; rank++)
        mbarrier_time_out(block->peers[rank]);
    /* Peers must get their turn, on any worker. */
    if (!worker->launch->parallel || worker->launch->plan.cluster_blocks > 1)
        block->stalled = true;
    else if (__atomic_load_n(&check_launch(worker->launch)->run.has_deferred, __ATOMIC_RELAXED))
        schedule_abandon(LAUNCH_OK);
    else
        __atomic_store_n(&check_launch(worker->launch)->run.would_stall, true, __ATOMIC_RELAXED);
}

void spin_yield(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    const struct launch *const launch = worker->launch;
    const struct spin *const spin = &check_thread(thread)->spin;
    steps_check(thread, site);
    note_idle(worker, thread);
    if (spin->repeats >= POLLS_TO_STALL && worker->full)
        launch->plan.hooks->long_wait(thread);
    if (spin->repeats > POLLS_TO_DEADLOCK + LONG_WAIT && worker->full && decides_a_loop(site) &&
        !launch->device->options.max_steps)
        spin_deadlock(thread, false);
    if (check_worker(worker)->run.solo == thread && spin->repeats % SOLO_POLLS_PER_TURN)
        return;
    note_round(thread->block, thread);
    if (!launch->plan.capability->lockstep) {
        warp_of(thread)->busy &= ~(1U << lane_of(thread));
        converge_release(thread);
    }
    schedule_yield(thread, site);
    warp_of(thread)->busy |= 1U << lane_of(thread);
}

struct waiter {
    const struct thread *first;
    const struct cuemu_site *site;
    const char *doing; /* NULL if it is not waiting */
    uint64_t count;
};

/* What a thread that cannot run is doing; NULL if it has not started, or has exited. */
static const char *wait_name(enum thread_state state)
{
    switch (state) {
    case THREAD_READY:
        return "held here by a lane that spins";
    case THREAD_AT_BARRIER:
    case THREAD_AT_TILE_BARRIER:
    case THREAD_AT_NAMED_BARRIER:
        return "waiting at this barrier";
    case THREAD_AT_WARP_CALL:
        return "waiting at this warp call";
    case THREAD_AT_GRID_BARRIER:
        return "waiting at this grid barrier";
    case THREAD_AT_MBARRIER:
        return "waiting at this mbarrier";
    case THREAD_AT_CLUSTER_BARRIER:
        return "waiting at this cluster barrier";
    default:
        return NULL;
    }
}

static struct waiter waiter_of(const struct thread *thread)
{
    const bool is_ready = thread_is_ready(thread);
    if (thread->is_spinning && (is_ready || waits_in_vain(thread, LONG_WAIT)))
        return (struct waiter){
            .first = thread, .site = check_thread(thread)->spin.site, .doing = "spinning here"};
    return (struct waiter){
        .first = thread, .site = thread->site, .doing = is_ready ? NULL : wait_name(thread->state)};
}

static void list_waiters(struct finding *finding, const struct worker *worker,
                         const struct thread *spinner)
{
    struct waiter waiters[WAITERS_LISTED] = {waiter_of(spinner)};
    size_t count = 1;
    for (size_t b = 0; b < worker->resident_count; b++)
        for (unsigned t = 0; t < worker->launch->plan.block_threads; t++) {
            const struct waiter waiter = waiter_of(&worker->residents[b]->threads[t]);
            size_t i = 0;
            while (i < count &&
                   (waiters[i].site != waiter.site || waiters[i].doing != waiter.doing))
                i++;
            if (!waiter.doing || i == WAITERS_LISTED)
                continue;
            if (i == count)
                waiters[count++] = waiter;
            waiters[i].count++;
        }
    finding->count = waiters[0].count ? waiters[0].count : 1;
    for (size_t i = 1; i < count; i++)
        wording_thread(finding_relate(finding, "waiter", module_site_place(waiters[i].site),
                                      "%" PRIu64 " thread%s %s", waiters[i].count,
                                      waiters[i].count == 1 ? " is" : "s are", waiters[i].doing),
                       waiters[i].first);
}

static char *deadlock_hint(const struct thread *spinner, bool was_written, bool is_proved)
{
    const struct launch *const launch = launch_of(spinner);
    const uint32_t held = warp_of(spinner)->parked & ~spinner->group;
    FOR_EACH_LANE (lane, launch->plan.capability->lockstep ? held : 0)
        if (!lane_thread(spinner, lane)->is_spinning)
            return alloc_format(
                "below capability 7.0 a warp runs in lockstep, so lane %u cannot go "
                "on while lane %u spins. Let one lane of each warp wait, or do the "
                "work inside the loop.",
                lane, lane_of(spinner));
    const struct worker *const worker = spinner->block->worker;
    const struct region *const region = access_region(spinner, check_thread(spinner)->spin.address);
    const unsigned multiprocessors = device_multiprocessors(&launch->device->options);
    if (worker->full && has_blocks_to_start(worker) && region &&
        region->space != CUEMU_SPACE_SHARED)
        return alloc_format(
            "the %zu blocks that fit on %u multiprocessor%s at once are all waiting, "
            "so the rest can never start. Launch fewer blocks, or split the kernel.",
            worker->resident_count, multiprocessors, text_plural(multiprocessors));
    return alloc_format("%s%s",
                        was_written
                            ? "if this is a lock, check that every path releases it."
                            : "no thread of this launch has changed it. If it is a lock or "
                              "a flag, check what an earlier launch or the host left there.",
                        is_proved ? "" : " If the wait does end by itself, raise --max-steps.");
}

static void explain_poll(struct finding *finding, const struct thread *spinner, bool is_proved)
{
    struct writer writer;
    const bool was_written =
        race_last_writer(launch_of(spinner), spinner, check_thread(spinner)->spin.address, &writer);
    if (was_written)
        wording_writer(
            finding_relate(finding, "last-write", writer.place, "it was last changed here"),
            &writer);
    finding->hint = deadlock_hint(spinner, was_written, is_proved);
}

void spin_deadlock(struct thread *spinner, bool is_proved)
{
    spinner = mbarrier_report_suspect(spinner);
    const struct spin spin = check_thread(spinner)->spin;
    const struct tally_key key = {
        .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = spin.site};
    const struct region *const region = access_region(spinner, spin.address);
    const bool is_alone = !plan_of(spinner)->config.on_stall;
    if (is_alone && region && (region->kind == REGION_PINNED || region->kind == REGION_REGISTERED))
        schedule_fail(
            "a kernel that waits for the host is not supported in the debugger, where a launch "
            "ends before its call returns: %s:%u polls host memory that no thread changes",
            spin.site->file, spin.site->line);
    if (findings_is_new(spinner, &key)) {
        char *const element = wording_element(region, spin.address);
        struct finding *const finding = findings_create(
            spinner, &key, "the thread waits for %s to change, and no thread can change it",
            element);
        if (!finding->caller_count)
            findings_set_call(finding, spin.call);
        finding->label = alloc_format("reads %" PRIu64 " every time", spin.value);
        finding->hardware = alloc_string("a GPU hangs.");
        wording_target(finding, region, spin.address);
        if (is_alone && region && region->kind == REGION_MANAGED)
            finding_note(finding, "if the host is meant to change it, this is a limit of the "
                                  "debugger, in which the host waits until the launch ends.");
        const bool is_explained = mbarrier_report_explain_deadlock(finding, spinner);
        list_waiters(finding, spinner->block->worker, spinner);
        if (!is_explained)
            explain_poll(finding, spinner, is_proved);
        free(element);
        findings_submit(spinner, &key, finding);
    }
    schedule_abandon(LAUNCH_TIMEOUT);
}
