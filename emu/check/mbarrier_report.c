#include "check/mbarrier_report.h"

#include "base/alloc.h"
#include "check/race.h"
#include "check/shared.h"
#include "check/wording.h"
#include "core/findings.h"
#include "memory/address.h"

#include <inttypes.h>
#include <stdlib.h>

static const char may_hang[] = "a GPU may hang, or let a wait pass too early.";

static const struct region *region_of(const struct mbarrier *barrier)
{
    return barrier->target.view ? barrier->target.view->region : NULL;
}

/* "mbarrier full[1]", with its block if that is not the thread's. */
static char *name_of(const struct mbarrier *barrier, const struct thread *thread)
{
    char *const element = wording_element(region_of(barrier), barrier->address);
    struct text name = {0};
    text_addf(&name, text_starts_with(element, "byte ") ? "the mbarrier at %s" : "mbarrier %s",
              element);
    if (barrier->owner != thread->block)
        text_addf(&name, " of block " XYZ_FORMAT, XYZ_ARGUMENTS(barrier->owner->index));
    free(element);
    return text_take(&name);
}

/* Takes the message. */
static void relate(struct finding *finding, const char *role, stamp_t stamp, char *message)
{
    const struct writer writer = race_writer(here.worker->launch, stamp);
    wording_writer(finding_relate(finding, role, writer.place, "%s", message), &writer);
    free(message);
}

static void relate_init(struct finding *finding, const struct mbarrier *barrier)
{
    relate(finding, "init", barrier->init,
           alloc_format("each phase takes %u arrival%s, from this init", barrier->count,
                        text_plural(barrier->count)));
}

static void relate_events(struct finding *finding, const struct mbarrier_phase *phase)
{
    for (unsigned i = 0; i < phase->event_count; i++) {
        const struct mbarrier_event *const event = &phase->events[i];
        const uint64_t amount = event->amount;
        relate(
            finding, "arrival", event->first,
            event->kind == MBARRIER_ARRIVALS
                ? alloc_format("%" PRIu64 " arrival%s came from here", amount, text_plural(amount))
                : alloc_format("%" PRIu64 " bytes %s here", amount,
                               event->kind == MBARRIER_BYTES_ARRIVED ? "came from"
                                                                     : "were announced"));
    }
}

static void relate_pass(struct finding *finding, const struct mbarrier_user *user)
{
    relate(finding, "wait", user->wait,
           !user->seen ? alloc_string("wrong phase: a wait with parity 1 passes at once on a new "
                                      "mbarrier")
           : user->was_stale
               ? alloc_format("wrong phase: this wait passed at once on phase %u, which the thread "
                              "had waited for before",
                              user->seen - 1)
               : alloc_format("this wait was for phase %u", user->seen - 1));
}

static const struct mbarrier_waiter *waiter_of(const struct thread *thread)
{
    const struct mbarriers *const state = check_block(thread->block)->run.mbarriers;
    return state ? &state->waiters[thread->number] : NULL;
}

/* What the thread did with the mbarrier of its latest wait, if that saw no new phase; or NULL. */
static const struct mbarrier_user *stale_wait_of(const struct thread *thread)
{
    const struct mbarrier_waiter *const waiter = thread ? waiter_of(thread) : NULL;
    const struct mbarrier_user *const user =
        waiter && waiter->passed ? &waiter->passed->users[thread->number] : NULL;
    return user && user->was_stale ? user : NULL;
}

/* A finding of the running thread, while it is made. */
struct report {
    struct tally_key key;
    char *name; /* the mbarrier's */
};

/* False if the finding is not new. */
static bool open_report(struct report *report, const struct mbarrier *barrier,
                        enum finding_kind kind, const struct cuemu_site *site, stamp_t other)
{
    const struct stamp_layout *const layout = &plan_of(here.thread)->stamps;
    report->key =
        (struct tally_key){.kind = kind,
                           .severity = SEVERITY_ERROR,
                           .site = site,
                           .region = region_of(barrier),
                           .other = other ? module_site(stamp_site_id(layout, other)) : NULL};
    if (!findings_is_new(here.thread, &report->key))
        return false;
    report->name = name_of(barrier, here.thread);
    return true;
}

static void close_report(const struct report *report, const struct mbarrier *barrier,
                         struct finding *finding, const char *hardware, const char *hint)
{
    wording_target(finding, region_of(barrier), barrier->address);
    finding->hardware = alloc_string(hardware);
    finding->hint = alloc_string(hint);
    free(report->name);
    findings_submit(here.thread, &report->key, finding);
}

void mbarrier_report_misplaced(struct thread *thread, const struct cuemu_site *site, bool is_peers)
{
    findings_set_status(thread, LAUNCH_WRONG_ADDRESS_SPACE);
    findings_report(
        thread,
        &(struct tally_key){
            .kind = FINDING_INVALID_POINTER, .severity = SEVERITY_ERROR, .site = site},
        is_peers ? "this instruction cannot use another block's mbarrier"
                 : "an mbarrier that is not in shared memory",
        "a GPU faults, or uses some other word of shared memory.",
        is_peers ? "a block can only arrive at a peer's mbarrier, or count bytes there. Let the "
                   "block that owns it initialize it and wait on it."
                 : "declare it as a __shared__ uint64_t.");
}

static void report_dead(const struct mbarrier *barrier, const struct cuemu_site *site)
{
    const stamp_t end = barrier->is_live
                            ? shadow_last_write(barrier->target.view, barrier->target.offset)
                            : barrier->inval;
    struct report report;
    if (!open_report(&report, barrier, FINDING_API_MISUSE, site, end))
        return;
    const char *const how = barrier->is_live ? "overwritten" : "invalidated";
    struct finding *const finding =
        findings_create(here.thread, &report.key, "use of %s after it was %s", report.name, how);
    if (end)
        relate(finding, "other-access", end, alloc_format("it was %s here", how));
    close_report(&report, barrier, finding, may_hang,
                 barrier->is_live ? "only mbarrier instructions may touch its 8 bytes. Check that "
                                    "no tile or other data overlaps them."
                                  : "invalidate it after its last use, with a barrier between.");
}

void mbarrier_report_missing(struct thread *thread, const struct access *access,
                             const struct target *target, const struct mbarrier *dead)
{
    const struct mbarrier place = {.owner = shared_owner(thread->block, access->address)
                                                ?: thread->block,
                                   .address = access->address,
                                   .target = *target};
    struct report report;
    thread->taint |= TAINT_VALUE;
    if (dead)
        report_dead(dead, access->site);
    else if (open_report(&report, &place, FINDING_UNINITIALIZED, access->site, 0))
        close_report(&report, &place,
                     findings_create(thread, &report.key,
                                     "use of %s before any mbarrier.init of it", report.name),
                     may_hang,
                     "let one thread initialize it with mbarrier.init, and put __syncthreads() "
                     "between that and every use.");
}

void mbarrier_report_before_init(const struct mbarrier *barrier, const struct cuemu_site *site)
{
    struct report report;
    if (!open_report(&report, barrier, FINDING_RACE, site, barrier->init))
        return;
    struct finding *const finding =
        findings_create(here.thread, &report.key, "use of %s races with its init", report.name);
    relate(finding, "other-access", barrier->init,
           alloc_string("nothing orders it after this init"));
    close_report(&report, barrier, finding, may_hang,
                 barrier->owner == here.thread->block
                     ? "put __syncthreads() between the init and every use."
                     : "put a cluster barrier between the init and a peer's first use. One that is "
                       ".relaxed needs fence.mbarrier_init.release.cluster before it.");
}

void mbarrier_report_in_use(const struct mbarrier *barrier, const struct cuemu_site *site,
                            bool is_init, stamp_t use, const struct mbarrier_phase *phase)
{
    struct report report;
    if (!open_report(&report, barrier, FINDING_RACE, site, use))
        return;
    struct finding *const finding =
        findings_create(here.thread, &report.key, "%s is %s while it is in use", report.name,
                        is_init ? "initialized again" : "invalidated");
    if (use) {
        relate(finding, "other-access", use, alloc_string("nothing orders it after this use"));
    } else {
        finding_note(finding, "nothing has waited for the copies of its latest phase.");
        relate_events(finding, phase);
    }
    close_report(&report, barrier, finding, may_hang,
                 is_init ? "initialize it once: it resets itself after each phase, and the waits "
                           "flip their parity. Otherwise finish every wait, and then pass a "
                           "barrier, before the init."
                         : "finish every wait, and then pass a barrier, before mbarrier.inval.");
}

void mbarrier_report_plain_access(const struct mbarrier *barrier, const struct access *access)
{
    struct report report;
    if (!open_report(&report, barrier, FINDING_API_MISUSE, access->site, 0))
        return;
    struct finding *const finding =
        findings_create(here.thread, &report.key, "%s is accessed as plain memory", report.name);
    relate(finding, "init", barrier->init, alloc_string("it became an mbarrier here"));
    close_report(&report, barrier, finding,
                 "a GPU goes on silently, with bits whose meaning is not documented.",
                 "test it with mbarrier.try_wait, and pass it by its address. Before its bytes "
                 "hold anything else, use mbarrier.inval.");
}

void mbarrier_report_range(struct thread *thread, const struct cuemu_site *site, const char *what,
                           uint32_t value, unsigned least)
{
    char *const message = alloc_format("%s is %" PRId32, what, (int32_t)value);
    char *const hint = alloc_format("it must be from %u to %d.", least, CUEMU_MBARRIER_MOST);
    findings_report(
        thread,
        &(struct tally_key){.kind = FINDING_API_MISUSE, .severity = SEVERITY_ERROR, .site = site},
        message, may_hang, hint);
    free(message);
    free(hint);
}

void mbarrier_report_too_many(const struct mbarrier *barrier, const struct cuemu_site *site,
                              uint32_t count, const struct mbarrier_phase *phase)
{
    struct report report;
    if (!open_report(&report, barrier, FINDING_API_MISUSE, site, 0))
        return;
    struct finding *const finding =
        findings_create(here.thread, &report.key, "too many arrivals at %s", report.name);
    finding->label =
        alloc_format("%u arrival%s, with %u pending", count, text_plural(count), phase->pending);
    if (!phase->pending)
        finding_note(finding, "the phase has had all its arrivals, and may still be waiting for "
                              "its copies.");
    if (barrier->owner == here.thread->block && barrier->users[here.thread->number].arrived &&
        stale_wait_of(here.thread))
        relate_pass(finding, stale_wait_of(here.thread));
    relate_init(finding, barrier);
    relate_events(finding, phase);
    close_report(&report, barrier, finding, "a GPU faults or hangs.",
                 "give mbarrier.init the number of arrivals in each phase, and wait for one phase "
                 "before arriving for the next. arrive.expect_tx is an arrival too, and "
                 "mbarrier.expect_tx is none.");
}

void mbarrier_report_unheld(const struct mbarrier *barrier)
{
    const stamp_t addition = barrier->previous.unheld;
    struct thread *const thread = holds_thread_of(here.thread, addition);
    const struct tally_key key = {
        .kind = FINDING_RACE,
        .severity = SEVERITY_ERROR,
        .site = module_site(stamp_site_id(&plan_of(thread)->stamps, addition)),
        .region = region_of(barrier)};
    if (!findings_is_new(thread, &key))
        return;
    char *const name = name_of(barrier, thread);
    struct finding *const finding =
        findings_create(thread, &key, "phase %u of %s may complete before this adds copies to it",
                        barrier->phase - 1, name);
    findings_set_call(finding, barrier->previous.unheld_call);
    wording_target(finding, region_of(barrier), barrier->address);
    relate_events(finding, &barrier->previous);
    finding->hardware = alloc_string(may_hang);
    finding->hint =
        alloc_string("none of the phase's arrivals comes after it. Let the thread arrive "
                     "afterwards, or use mbarrier.arrive.expect_tx.");
    free(name);
    findings_submit(thread, &key, finding);
}

void mbarrier_report_completed(const struct mbarrier *barrier, const struct cuemu_site *site)
{
    struct report report;
    if (open_report(&report, barrier, FINDING_API_MISUSE, site, 0))
        close_report(&report, barrier,
                     findings_create(here.thread, &report.key,
                                     "an arrival with .noComplete completes a phase of %s",
                                     report.name),
                     "a GPU faults or hangs.",
                     "drop .noComplete, or leave the last arrival to a plain mbarrier.arrive.");
}

void mbarrier_report_early_arrival(const struct mbarrier *barrier, const struct cuemu_site *site,
                                   stamp_t arrival)
{
    struct report report;
    if (!open_report(&report, barrier, FINDING_RACE, site, barrier->init))
        return;
    struct finding *const finding = findings_create(
        here.thread, &report.key,
        "the thread waits on %s, and its arrival could have counted for an earlier phase",
        report.name);
    relate(finding, "arrival", arrival,
           alloc_string("nothing orders this arrival after the end of the phase before"));
    relate_init(finding, barrier);
    close_report(&report, barrier, finding, may_hang,
                 "give mbarrier.init the number of all the threads that arrive in a phase, and "
                 "wait for one phase before arriving for the next.");
}

static const char overtaken_hint[] =
    "a wait sees only the latest complete phase. Check that the init's count covers every thread "
    "that arrives, and hold the next phase back until all have waited, with a barrier or a second "
    "mbarrier.";

void mbarrier_report_overtaken(const struct mbarrier *barrier, const struct cuemu_site *site,
                               uint32_t wanted)
{
    struct report report;
    if (!open_report(&report, barrier, FINDING_RACE, site, barrier->init))
        return;
    struct finding *const finding = findings_create(
        here.thread, &report.key, "the wait for phase %u of %s is overtaken by phase %u", wanted,
        report.name, barrier->phase - 1);
    relate_init(finding, barrier);
    relate_events(finding, &barrier->previous);
    close_report(&report, barrier, finding,
                 "a GPU hangs, or waits for a later phase, whenever the thread is this late.",
                 overtaken_hint);
}

static const char flip_hint[] = "start with parity 0, and flip it after each wait on the same "
                                "mbarrier.";

/* Whether copies completed the previous phase, and nothing has announced any for this one. */
static bool may_spill(const struct mbarrier *barrier)
{
    return barrier->previous.bytes_expected && !barrier->now.bytes_expected;
}

void mbarrier_report_explain_late_copy(struct finding *race, const struct async_operation *copy)
{
    const struct mbarrier *const barrier = copy->writes ? copy->writes->mbarrier : NULL;
    if (!barrier || !may_spill(barrier))
        return;
    /* In a pipeline, a peer's copy may well come before the bytes are announced. */
    if (barrier->owner != copy->thread->block && waiter_of(copy->thread) &&
        waiter_of(copy->thread)->passed)
        return;
    char *const name = name_of(barrier, copy->thread);
    finding_note(race,
                 "phase %u of %s was complete without this copy, after the %" PRId64
                 " bytes that it expected. If the copy belongs to it, expect_tx announced too few.",
                 barrier->phase - 1, name, barrier->previous.bytes_expected);
    free(name);
}

void mbarrier_report_explain_phase(struct finding *finding, struct text *hint,
                                   const struct thread *thread, const struct completion *phase)
{
    if (phase->block_rank / plan_of(thread)->cluster_blocks != thread->block->cluster) {
        text_add(hint, "the block that issues the copy must wait on its mbarrier before it lets "
                       "other blocks go on.");
        return;
    }
    const struct mbarrier *const barrier = phase->mbarrier;
    const struct mbarrier_user *const user =
        barrier->owner == thread->block ? &barrier->users[thread->number] : NULL;
    const bool has_waited = user && user->wait && user->seen <= phase->number;
    char *const name = name_of(barrier, thread);
    finding_note(finding, "it completes with phase %u of %s.", phase->number, name);
    if (has_waited)
        relate_pass(finding, user);
    if (has_waited && !user->was_stale && phase->number == barrier->phase && may_spill(barrier))
        text_addf(hint,
                  "phase %u expected %" PRId64 " bytes, and was complete without these. Before its "
                  "last arrival, give expect_tx the bytes of all its copies together. If they are "
                  "the next turn's, copy them only after the readers in every block have finished.",
                  phase->number - 1, barrier->previous.bytes_expected);
    else if (has_waited && user->was_stale)
        text_addf(hint, "phase %u has parity %u: %s", phase->number, phase->number % 2, flip_hint);
    else if (user)
        text_addf(hint,
                  "first wait on it with mbarrier.try_wait.parity and parity %u, in a loop until "
                  "that passes. Every thread must wait, or pass a barrier after one that has.",
                  phase->number % 2);
    else
        text_add(hint, "that block must wait for the phase first, and then arrive at a cluster "
                       "barrier or an mbarrier that this thread waits on.");
    free(name);
}

void mbarrier_report_explain_race(struct finding *race, const struct thread *thread,
                                  const struct conflict *conflict)
{
    if (conflict->access.async)
        mbarrier_report_explain_late_copy(race, conflict->access.async);
    const struct thread *const reader = conflict->access.kind == ACCESS_READ ? thread
                                        : conflict->other_use == USE_READ
                                            ? holds_thread_of(thread, conflict->other)
                                            : NULL;
    const struct mbarrier_user *const user = stale_wait_of(reader);
    if (!user)
        return;
    relate_pass(race, user);
    char *const otherwise = race->hint;
    race->hint =
        alloc_format("if that wait is meant to order them, %s If not: %s", flip_hint, otherwise);
    free(otherwise);
}

/* NULL unless the thread spins on an mbarrier. */
static const struct mbarrier *awaited_by(const struct thread *thread)
{
    const struct mbarrier_waiter *const waiter = waiter_of(thread);
    return waiter && waiter->has_timed_out && waiter->barrier &&
                   !thread_is_in(thread, THREAD_EXITED) &&
                   check_thread(thread)->spin.address == waiter->barrier->address
               ? waiter->barrier
               : NULL;
}

/* Whether the thread waits for the current phase, and has missed the one before. */
static bool has_skipped_phase(const struct mbarrier *barrier, const struct thread *thread)
{
    return waiter_of(thread)->is_parity && barrier->users[thread->number].seen < barrier->phase;
}

/* In a pipeline, one wait that never ends makes the others wait for phases that have not begun. */
static unsigned suspicion(const struct thread *thread)
{
    const struct mbarrier *const barrier = awaited_by(thread);
    if (!barrier)
        return 0;
    if (barrier->now.bytes_expected != barrier->now.bytes_arrived)
        return 5;
    if (has_skipped_phase(barrier, thread))
        return 4;
    return barrier->now.event_count ? 3 : barrier->users[thread->number].wait ? 1 : 2;
}

struct thread *mbarrier_report_suspect(struct thread *spinner)
{
    struct thread *suspect = NULL;
    for (unsigned rank = 0; awaited_by(spinner) && rank < plan_of(spinner)->cluster_blocks; rank++)
        for (unsigned i = 0; i < plan_of(spinner)->block_threads; i++) {
            struct thread *const thread = &spinner->block->peers[rank]->threads[i];
            if (suspicion(thread) > (suspect ? suspicion(suspect) : 0))
                suspect = thread;
        }
    return suspect ?: spinner;
}

static void add_shortfall(struct text *text, const struct mbarrier *barrier)
{
    const struct mbarrier_phase *const now = &barrier->now;
    if (now->pending && barrier->count == 1)
        text_add(text, "its 1 arrival is missing");
    else if (now->pending)
        text_addf(text, "%u of its %u arrivals %s missing", now->pending, barrier->count,
                  now->pending == 1 ? "is" : "are");
    if (now->pending && now->bytes_expected != now->bytes_arrived)
        text_add(text, ", and ");
    if (now->bytes_expected > now->bytes_arrived)
        text_addf(text, "%" PRId64 " of its %" PRId64 " bytes are missing",
                  now->bytes_expected - now->bytes_arrived, now->bytes_expected);
    else if (now->bytes_expected < now->bytes_arrived)
        text_addf(text, "%" PRId64 " bytes have arrived where %" PRId64 " are expected",
                  now->bytes_arrived, now->bytes_expected);
}

static void note_absent_thread(struct finding *deadlock, const struct mbarrier *barrier)
{
    const unsigned threads = here.worker->launch->plan.block_threads;
    for (unsigned i = 0; barrier->count == threads && barrier->now.event_count && i < threads;
         i++) {
        const struct thread *const thread = &barrier->owner->threads[i];
        if (barrier->now.pending && barrier->users[i].arrived <= barrier->phase) {
            finding_note(deadlock, "thread " XYZ_FORMAT " has %s.", XYZ_ARGUMENTS(thread->index),
                         thread_is_in(thread, THREAD_EXITED) ? "exited without arriving"
                                                             : "not arrived");
            return;
        }
    }
}

static const char *deadlock_hint(const struct mbarrier *barrier, const struct thread *spinner)
{
    const struct mbarrier_phase *const now = &barrier->now;
    if (now->bytes_expected != now->bytes_arrived &&
        (!now->pending || now->bytes_expected || may_spill(barrier)))
        return "expect_tx must announce exactly the bytes that the phase's copies bring. A tensor "
               "copy brings its whole box, also where that lies outside the tensor, and a "
               "multicast counts in each block that it reaches.";
    if (now->bytes_arrived && !now->bytes_expected)
        return "a copy is no arrival. Let the thread that issues it use mbarrier.arrive.expect_tx, "
               "with the bytes of all the phase's copies.";
    if (now->unheld && !now->event_count)
        return "cp.async.mbarrier.arrive is one of the init's arrivals only with .noinc. Add that, "
               "or let the thread use mbarrier.arrive after it.";
    if (has_skipped_phase(barrier, spinner))
        return barrier->users[spinner->number].seen + 1 < barrier->phase ? overtaken_hint
                                                                         : flip_hint;
    if (now->event_count)
        return "give mbarrier.init the number of arrivals in each phase, and check that every "
               "thread that it counts arrives. One that leaves early can use mbarrier.arrive_drop.";
    return "nothing has arrived in this phase. Check that the loops that arrive and wait run "
           "equally often, and the parity: a producer's first wait for an empty stage takes 1.";
}

bool mbarrier_report_explain_deadlock(struct finding *deadlock, const struct thread *spinner)
{
    const struct mbarrier *const barrier = awaited_by(spinner);
    if (!barrier)
        return false;
    char *const name = name_of(barrier, spinner);
    struct text message = {0};
    text_addf(&message, "phase %u of %s never completes: ", barrier->phase, name);
    add_shortfall(&message, barrier);
    free(name);
    free(deadlock->message);
    free(deadlock->label);
    deadlock->message = text_take(&message);
    deadlock->label = alloc_format("waits with parity %u", barrier->phase % 2);
    if (has_skipped_phase(barrier, spinner))
        finding_note(deadlock,
                     "wrong phase? Phase %u, which has parity %u, is complete, and this thread has "
                     "not waited for it.",
                     barrier->phase - 1, (barrier->phase - 1) % 2);
    relate_init(deadlock, barrier);
    relate_events(deadlock, &barrier->now);
    note_absent_thread(deadlock, barrier);
    deadlock->hint = alloc_string(deadlock_hint(barrier, spinner));
    return true;
}
