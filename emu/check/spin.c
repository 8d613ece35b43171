#include "check/spin.h"

#include "base/alloc.h"
#include "check/access.h"
#include "check/wording.h"
#include "core/converge.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "launch/suspend.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_CYCLE = 4096, /* polls in one turn of a waiting loop */
    ROUNDS_TO_STALL = 4,  /* turns of a block's spinners before other blocks get theirs */
    POLLS_TO_SOLO = 1 << 20,
    SOLO_POLLS_PER_TURN = 1 << 14,
    /* By default: about a minute on a GPU, and more than the usual bounds on a wait. */
    POLLS_TO_DEADLOCK = 1 << 27,
    CYCLES_PER_POLL = 512, /* a trip to memory, so that waits with a timeout end before that */
    LONG_WAIT = 64,
    WAITERS_LISTED = 6,
};

bool spin_observe(struct thread *thread, const struct cuemu_site *site, uint64_t address,
                  uint64_t value)
{
    struct spin *const spin = &thread->spin;
    struct worker *const worker = thread->block->worker;
    if (worker->cycle.laps)
        cycle_note_poll(thread, address);
    const bool same_place = spin->site == site && spin->address == address;
    if (same_place && spin->value == value) {
        if (spin->progress != worker->progress)
            spin->repeats = 0;
        spin->progress = worker->progress;
        spin->repeats++;
        spin->since = 0;
        thread->waited_cycles += CYCLES_PER_POLL;
        return true;
    }
    worker->progress += same_place && spin->repeats;
    /* Brent's method: a window that doubles finds a cycle of any length with one sample. A place
     * whose value keeps changing is no use as the sample, so it does not restart the window. */
    if (spin->since++ >= spin->patience) {
        *spin = (struct spin){site, address, value,
                              .patience = (2 * spin->patience + 1) % LONGEST_CYCLE};
    } else if (same_place) {
        spin->value = value;
        spin->repeats = 0;
    }
    return false;
}

static bool decides_a_loop(const struct cuemu_site *site)
{
    return site->flags & (CUEMU_SITE_POLL | CUEMU_SITE_PLAIN_SPIN) ||
           !(site->flags & CUEMU_SITE_VOLATILE);
}

static bool waits_in_vain(const struct thread *thread, unsigned least_polls)
{
    const struct spin *const spin = &thread->spin;
    return spin->repeats >= least_polls && spin->progress == thread->block->worker->progress &&
           decides_a_loop(spin->site) && !thread_is_in(thread, THREAD_EXITED);
}

static bool has_blocks_to_start(const struct worker *worker)
{
    return worker->launch->blocks_done + worker->resident_count < worker->launch->order.count;
}

bool spin_is_stuck(const struct thread *thread)
{
    const struct worker *const worker = thread->block->worker;
    /* A budget that the user set low ends a wait before it has shown itself to be endless. */
    if (worker->launch->step_budget < DEFAULT_STEP_BUDGET && !worker->full &&
        has_blocks_to_start(worker))
        return false;
    return waits_in_vain(thread, LONG_WAIT);
}

struct thread *spin_find_spinner(const struct worker *worker)
{
    for (size_t b = 0; b < worker->resident_count; b++)
        for (unsigned t = 0; t < worker->launch->block_threads; t++)
            if (waits_in_vain(&worker->residents[b]->threads[t], 1))
                return &worker->residents[b]->threads[t];
    return NULL;
}

/* A spinner that runs ahead would use up its budget before one that does something else got far. */
static bool all_wait_alike(const struct worker *worker, const struct cuemu_site *site)
{
    for (size_t b = 0; b < worker->resident_count; b++)
        for (unsigned t = 0; t < worker->launch->block_threads; t++) {
            const struct thread *const thread = &worker->residents[b]->threads[t];
            const bool spins = waits_in_vain(thread, 1);
            if (spins ? thread->spin.site != site : thread_is_ready(thread))
                return false;
        }
    return true;
}

static void note_idle(struct worker *worker, struct thread *thread)
{
    if (worker->idle_progress != worker->progress) {
        worker->idle_progress = worker->progress;
        worker->idle_polls = 0;
        worker->solo = NULL;
    }
    if (++worker->idle_polls % POLLS_TO_SOLO == 0 && !worker->solo && worker->full &&
        all_wait_alike(worker, thread->spin.site))
        worker->solo = thread;
}

static void note_round(struct block *block, const struct thread *thread)
{
    const struct worker *const worker = block->worker;
    if (block->spin_progress != worker->progress) {
        block->spin_progress = worker->progress;
        block->spin_rounds = 0;
    }
    block->spin_rounds += thread->position <= block->spin_position;
    block->spin_position = thread->position;
    const bool has_solo = worker->solo && worker->solo->block == block;
    if (block->spin_rounds < (has_solo ? SOLO_POLLS_PER_TURN : ROUNDS_TO_STALL))
        return;
    block->spin_rounds = 0;
    if (!worker->launch->parallel)
        block->stalled = true;
    else if (__atomic_load_n(&worker->launch->deferred.was_used, __ATOMIC_RELAXED))
        schedule_abandon(LAUNCH_OK);
    else
        __atomic_store_n(&worker->launch->would_stall, true, __ATOMIC_RELAXED);
}

void spin_yield(struct thread *thread, const struct cuemu_site *site)
{
    struct worker *const worker = here.worker;
    const struct launch *const launch = worker->launch;
    steps_check(thread, site);
    note_idle(worker, thread);
    if (thread->spin.repeats >= POLLS_TO_STALL && worker->full)
        suspend_offer(thread);
    if (thread->spin.repeats > POLLS_TO_DEADLOCK + LONG_WAIT && worker->full &&
        decides_a_loop(site) && !launch->device->options.max_steps)
        spin_deadlock(thread, false);
    if (worker->solo == thread && thread->spin.repeats % SOLO_POLLS_PER_TURN)
        return;
    note_round(thread->block, thread);
    if (!launch->capability->lockstep) {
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

static struct waiter waiter_of(const struct thread *thread)
{
    static const char *const doings[THREAD_EXITED + 1] = {
        [THREAD_READY] = "held here by a lane that spins",
        [THREAD_AT_BARRIER] = "waiting at this barrier",
        [THREAD_AT_WARP_CALL] = "waiting at this warp call",
        [THREAD_AT_TILE_BARRIER] = "waiting at this barrier",
        [THREAD_AT_GRID_BARRIER] = "waiting at this grid barrier",
    };
    if (thread->spin.repeats && (thread_is_ready(thread) || waits_in_vain(thread, LONG_WAIT)))
        return (struct waiter){thread, thread->spin.site, "spinning here", 0};
    return (struct waiter){thread, thread->site,
                           thread_is_ready(thread) ? NULL : doings[thread->state], 0};
}

static void list_waiters(struct finding *finding, const struct worker *worker,
                         const struct thread *spinner)
{
    struct waiter waiters[WAITERS_LISTED] = {waiter_of(spinner)};
    size_t count = 1;
    for (size_t b = 0; b < worker->resident_count; b++)
        for (unsigned t = 0; t < worker->launch->block_threads; t++) {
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
    FOR_EACH_LANE (lane, launch->capability->lockstep ? held : 0)
        if (!lane_thread(spinner, lane)->spin.repeats)
            return alloc_format(
                "below capability 7.0 a warp runs in lockstep, so lane %u cannot go "
                "on while lane %u spins. Let one lane of each warp wait, or do the "
                "work inside the loop.",
                lane, lane_of(spinner));
    const struct worker *const worker = spinner->block->worker;
    const struct region *const region = access_region(spinner, spinner->spin.address);
    if (worker->full && has_blocks_to_start(worker) && region &&
        region->space != CUEMU_SPACE_SHARED)
        return alloc_format(
            "the %zu blocks that fit on %u multiprocessors at once are all waiting, "
            "so the rest can never start. Launch fewer blocks, or split the kernel.",
            worker->resident_count, device_multiprocessors(&launch->device->options));
    return alloc_format("%s%s",
                        was_written
                            ? "if this is a lock, check that every path releases it."
                            : "no thread of this launch has changed it. If it is a lock or "
                              "a flag, check what an earlier launch or the host left there.",
                        is_proved ? "" : " If the wait does end by itself, raise --max-steps.");
}

void spin_deadlock(struct thread *spinner, bool is_proved)
{
    const struct spin spin = spinner->spin;
    const struct tally_key key = {
        .kind = FINDING_DEADLOCK, .severity = SEVERITY_ERROR, .site = spin.site};
    const struct region *const region = access_region(spinner, spin.address);
    const bool is_alone = !launch_of(spinner)->config.on_stall;
    if (is_alone && region && (region->kind == REGION_PINNED || region->kind == REGION_REGISTERED))
        schedule_fail(
            "a kernel that waits for the host is not supported in the debugger, where a launch "
            "ends before its call returns: %s:%u polls host memory that no thread changes",
            spin.site->file, spin.site->line);
    if (findings_is_new(spinner, &key)) {
        char *const element = wording_element(region, spin.address);
        struct finding *const finding = findings_finding(
            spinner, &key, "the thread waits for %s to change, and no thread can change it",
            element);
        finding->label = alloc_format("reads %" PRIu64 " every time", spin.value);
        finding->hardware = alloc_string("a GPU hangs.");
        wording_target(finding, region, spin.address);
        if (is_alone && region && region->kind == REGION_MANAGED)
            finding_note(finding, "if the host is meant to change it, this is a limit of the "
                                  "debugger, in which the host waits until the launch ends.");
        list_waiters(finding, spinner->block->worker, spinner);
        struct writer writer;
        const bool was_written =
            launch_last_writer(launch_of(spinner), spinner, spin.address, &writer);
        if (was_written)
            wording_writer(
                finding_relate(finding, "last-write", writer.place, "it was last changed here"),
                &writer);
        finding->hint = deadlock_hint(spinner, was_written, is_proved);
        free(element);
        findings_submit(spinner, &key, finding);
    }
    schedule_abandon(LAUNCH_TIMEOUT);
}
