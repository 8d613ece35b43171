#include "check/mbarrier.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "check/mbarrier_report.h"
#include "check/mbarrier_wait.h"
#include "check/ordering.h"
#include "check/peer.h"
#include "check/shared.h"
#include "check/spin.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "memory/address.h"

#include <stdlib.h>
#include <string.h>

struct mbarriers *mbarriers_of(const struct block *block)
{
    struct mbarriers **const state = &check_block(block)->run.mbarriers;
    if (!*state)
        *state = alloc_zeroed(1, sizeof **state + block->worker->launch->plan.block_threads *
                                                      sizeof(struct mbarrier_waiter));
    return *state;
}

struct mbarrier *mbarrier_at(const struct block *owner, const unsigned char *storage)
{
    const struct mbarriers *const state = check_block(owner)->run.mbarriers;
    return state ? map_get(&state->by_storage, (uintptr_t)storage) : NULL;
}

static stamp_t stamp_at(const struct cuemu_site *site)
{
    return here.mine | site->id;
}

static struct access word_access(const struct cuemu_site *site, uint64_t address,
                                 enum access_kind kind)
{
    return (struct access){.site = site,
                           .address = address,
                           .size = MBARRIER_BYTES,
                           .alignment = MBARRIER_BYTES,
                           .kind = kind,
                           .use = kind == ACCESS_WRITE ? USE_WRITE : USE_READ};
}

/* The block that the word belongs to; NULL, after a report, if it cannot be an mbarrier. */
static struct block *resolve(struct thread *thread, const struct access *access,
                             struct target *target)
{
    if (!access_resolve(thread, access, target))
        return NULL;
    struct block *const owner = shared_has_real_address(thread->block, access->address)
                                    ? thread->block
                                    : shared_owner(thread->block, access->address);
    if (owner && (owner == thread->block || access->kind == ACCESS_ATOMIC))
        return owner;
    mbarrier_report_misplaced(thread, access->site, owner != NULL);
    return NULL;
}

/* The search for an endless loop compares memory, and a debugger watches it. */
static void mirror(const struct mbarrier *barrier)
{
    enum { PENDING_SHIFT = 21, PHASE_SHIFT = 42 };
    const uint64_t bytes = (uint64_t)(barrier->now.bytes_expected - barrier->now.bytes_arrived);
    const uint64_t word = (uint64_t)barrier->phase << PHASE_SHIFT |
                          (uint64_t)barrier->now.pending << PENDING_SHIFT |
                          bytes % (1U << PENDING_SHIFT);
    memcpy(barrier->target.host, &word, sizeof word);
}

static bool is_overwritten(const struct mbarrier *barrier)
{
    const struct view *const view = barrier->target.view;
    return view && view->written && view->written[barrier->target.offset / 8];
}

static bool is_usable(const struct mbarrier *barrier)
{
    return barrier && barrier->is_live && !is_overwritten(barrier);
}

static bool precedes(stamp_t use)
{
    return !plan_of(here.thread)->tracking || ordering_is_before(here.thread, use, true);
}

/* Before it is initialized again or invalidated. */
static void check_idle(const struct mbarrier *barrier, const struct cuemu_site *site, bool is_init)
{
    const struct mbarrier_waiter *const waiters = mbarriers_of(barrier->owner)->waiters;
    stamp_t use = 0;
    for (unsigned i = 0; !use && i < plan_of(here.thread)->block_threads; i++)
        if (!precedes(barrier->users[i].latest_use) ||
            (waiters[i].barrier == barrier &&
             thread_is_in(&barrier->owner->threads[i], THREAD_AT_MBARRIER)))
            use = barrier->users[i].latest_use;
    for (unsigned i = 0; !use && i < MAX_CLUSTER_BLOCKS; i++)
        use = precedes(barrier->remote_uses[i]) ? 0 : barrier->remote_uses[i];
    const struct mbarrier_phase *const copying =
        barrier->is_unseen ? &barrier->previous : &barrier->now;
    if (use || copying->has_copies)
        mbarrier_report_in_use(barrier, site, is_init, use, copying);
}

static void forget_phases(struct mbarrier *barrier)
{
    sync_point_clear(&barrier->released);
    sync_point_clear(&barrier->completed);
    for (size_t i = 0; i < barrier->unwaited_count; i++)
        completion_release(barrier->unwaited[i]);
    free(barrier->unwaited);
}

static struct mbarrier *create(struct block *owner, const struct target *target)
{
    const size_t size = sizeof(struct mbarrier) +
                        owner->worker->launch->plan.block_threads * sizeof(struct mbarrier_user);
    struct mbarrier *const barrier = mbarrier_at(owner, target->host) ?: alloc_zeroed(1, size);
    const uint32_t earlier_phases = barrier->earlier_phases + barrier->phase + 1;
    map_put(&mbarriers_of(owner)->by_storage, (uintptr_t)target->host, barrier);
    forget_phases(barrier);
    memset(barrier, 0, size);
    barrier->owner = owner;
    barrier->target = *target;
    barrier->earlier_phases = earlier_phases;
    return barrier;
}

void mbarrier_init(struct thread *thread, const struct cuemu_site *site, uint64_t address,
                   uint32_t count)
{
    const struct access write = word_access(site, address, ACCESS_WRITE);
    struct target target;
    if (!resolve(thread, &write, &target))
        return;
    if (count < 1 || count > CUEMU_MBARRIER_MOST)
        mbarrier_report_range(thread, site, "the count of an mbarrier", count, 1);
    const struct mbarrier *const old = mbarrier_at(thread->block, target.host);
    if (is_usable(old))
        check_idle(old, site, true);
    if (target.view)
        access_record(thread, &write, &target);
    if (target.view && target.view->written)
        bits_set(target.view->written, target.offset, MBARRIER_BYTES, false);
    struct mbarrier *const barrier = create(thread->block, &target);
    barrier->address = address;
    barrier->init = stamp_at(site);
    barrier->grid_barriers = check_worker(here.worker)->run.grid_barriers;
    barrier->is_live = true;
    barrier->count = barrier->now.pending = count;
    mirror(barrier);
    for (unsigned rank = 0; rank < plan_of(thread)->cluster_blocks; rank++)
        mbarrier_wake(thread->block->peers[rank], NULL);
}

void mbarrier_invalidate(struct mbarrier *barrier, const struct cuemu_site *site)
{
    check_idle(barrier, site, false);
    barrier->is_live = false;
    barrier->inval = stamp_at(site);
    mbarrier_wake(barrier->owner, barrier);
}

static void note_use(struct mbarrier *barrier, const struct access *access)
{
    struct thread *const thread = here.thread;
    const bool is_own = barrier->owner == thread->block;
    stamp_t *const latest = is_own ? &barrier->users[thread->number].latest_use
                                   : &barrier->remote_uses[thread->block->cluster_rank];
    if (!(is_own && *latest) && plan_of(thread)->tracking &&
        barrier->grid_barriers == check_worker(here.worker)->run.grid_barriers &&
        !ordering_covers(thread, barrier->init, PLANE_BIT(SHARED) | PLANE_BIT(MBARRIER_INIT)))
        mbarrier_report_before_init(barrier, access->site);
    *latest = stamp_at(access->site);
    peer_note_signal(thread, access->site, access->address, MBARRIER_BYTES);
    const struct access_event event = {.site = access->site,
                                       .address = access->address,
                                       .size = MBARRIER_BYTES,
                                       .space = CUEMU_SPACE_SHARED,
                                       .kind = access->kind,
                                       .stamp = *latest};
    OBSERVE(thread, access->site, access, &event);
}

static struct mbarrier *find(struct thread *thread, const struct access *access)
{
    struct target target;
    const struct block *const owner = resolve(thread, access, &target);
    if (!owner)
        return NULL;
    struct mbarrier *barrier = mbarrier_at(owner, target.host);
    while (!is_usable(barrier) && mbarrier_await_init(thread, access->site))
        barrier = mbarrier_at(owner, target.host);
    if (!is_usable(barrier)) {
        mbarrier_report_missing(thread, access, &target, barrier);
        return NULL;
    }
    return barrier;
}

struct mbarrier *mbarrier_use(struct thread *thread, const struct cuemu_site *site,
                              uint64_t address, enum access_kind kind)
{
    const struct access access = word_access(site, address, kind);
    struct mbarrier *const polled = mbarriers_of(thread->block)->waiters[thread->number].barrier;
    struct mbarrier *const barrier =
        is_usable(polled) && polled->address == address ? polled : find(thread, &access);
    if (barrier)
        note_use(barrier, &access);
    return barrier;
}

static void note_event(struct mbarrier *barrier, const struct cuemu_site *site,
                       enum mbarrier_event_kind kind, uint64_t amount)
{
    struct mbarrier_phase *const phase = &barrier->now;
    const struct stamp_layout *const layout = &plan_of(here.thread)->stamps;
    struct mbarrier_event *event = phase->events;
    while (event < phase->events + phase->event_count &&
           (event->kind != kind || stamp_site_id(layout, event->first) != site->id))
        event++;
    if (event == phase->events + MBARRIER_EVENTS_KEPT)
        return;
    if (event == phase->events + phase->event_count)
        phase->events[phase->event_count++] =
            (struct mbarrier_event){.kind = kind, .first = stamp_at(site)};
    event->amount += amount;
}

/* What adds to a phase without arriving must know that the phase is still open. Bytes that are
 * outstanding keep it so, and so does an arrival that comes later. */
static void note_addition(struct mbarrier *barrier, const struct cuemu_site *site)
{
    struct mbarrier_phase *const now = &barrier->now;
    if (now->unheld || now->bytes_expected > now->bytes_arrived)
        return;
    now->unheld = stamp_at(site);
    now->unheld_call = findings_kernel_call();
}

static void complete_phase(struct mbarrier *barrier)
{
    sync_point_clear(&barrier->completed);
    sync_point_join(&barrier->completed, &barrier->released);
    barrier->phase++;
    barrier->previous = barrier->now;
    barrier->now = (struct mbarrier_phase){.pending = barrier->count};
    barrier->is_unseen = barrier->previous.has_copies;
    barrier->had_stale_wait = false;
    memset(barrier->lanes_passed, 0, sizeof barrier->lanes_passed);
    mbarrier_wake(barrier->owner, barrier);
    if (barrier->previous.unheld && plan_of(here.thread)->tracking)
        mbarrier_report_unheld(barrier);
}

static void after_change(struct mbarrier *barrier)
{
    if (!barrier->now.pending && barrier->now.bytes_expected == barrier->now.bytes_arrived)
        complete_phase(barrier);
    mirror(barrier);
    spin_note_change(here.thread);
}

static void add_bytes(struct mbarrier *barrier, const struct cuemu_site *site,
                      enum mbarrier_event_kind kind, uint32_t bytes)
{
    if (bytes > CUEMU_MBARRIER_MOST)
        mbarrier_report_range(here.thread, site, "an mbarrier's count of bytes", bytes, 0);
    *(kind == MBARRIER_BYTES_EXPECTED ? &barrier->now.bytes_expected
                                      : &barrier->now.bytes_arrived) += bytes;
    if (bytes)
        note_event(barrier, site, kind, bytes);
}

void mbarrier_expect_bytes(struct mbarrier *barrier, const struct cuemu_site *site, uint32_t bytes)
{
    if (bytes)
        note_addition(barrier, site);
    add_bytes(barrier, site, MBARRIER_BYTES_EXPECTED, bytes);
    after_change(barrier);
}

void mbarrier_complete_bytes(struct mbarrier *barrier, const struct cuemu_site *site,
                             uint32_t bytes)
{
    add_bytes(barrier, site, MBARRIER_BYTES_ARRIVED, bytes);
    after_change(barrier);
}

/* On a GPU the previous phase may still be waiting for its copies, with no arrival pending. */
static void count_arrivals(struct mbarrier *barrier, const struct cuemu_site *site, uint32_t count)
{
    struct mbarrier_phase *const now = &barrier->now;
    if (count > now->pending)
        mbarrier_report_too_many(barrier, site, count, now);
    else if (barrier->is_unseen && !barrier->had_stale_wait)
        mbarrier_report_too_many(barrier, site, count, &barrier->previous);
    if (now->unheld && precedes(now->unheld))
        now->unheld = 0;
    now->pending -= count < now->pending ? count : now->pending;
    note_event(barrier, site, MBARRIER_ARRIVALS, count);
    now->last_arrival = 0;
    if (barrier->owner != here.thread->block)
        return;
    struct mbarrier_user *const user = &barrier->users[here.thread->number];
    user->arrived = barrier->phase + 1;
    if (user->seen < barrier->phase && !precedes(barrier->previous.last_arrival))
        user->early_arrival = stamp_at(site);
}

uint64_t mbarrier_arrive(struct mbarrier *barrier, const struct mbarrier_arrival *arrival)
{
    struct thread *const thread = here.thread;
    const uint32_t phase = barrier->phase;
    const uint64_t state = (uint64_t)phase << MBARRIER_STATE_PHASE_SHIFT | barrier->now.pending;
    if (arrival->count > CUEMU_MBARRIER_MOST)
        mbarrier_report_range(thread, arrival->site, "the count of an arrival", arrival->count, 1);
    add_bytes(barrier, arrival->site, MBARRIER_BYTES_EXPECTED, arrival->bytes);
    count_arrivals(barrier, arrival->site, arrival->count);
    if (barrier->owner == thread->block && order_releases(arrival->order))
        barrier->now.last_arrival = stamp_at(arrival->site);
    if (arrival->flags & CUEMU_ARRIVAL_DROPS)
        barrier->count -= arrival->count < barrier->count ? arrival->count : barrier->count;
    sync_point_release(&barrier->released, thread, arrival->site, arrival->order, arrival->scope,
                       barrier->owner != thread->block);
    after_change(barrier);
    if (arrival->flags & CUEMU_ARRIVAL_NO_COMPLETE && barrier->phase != phase)
        mbarrier_report_completed(barrier, arrival->site);
    return state;
}

static uint16_t counter_of(const struct mbarrier *barrier)
{
    return (uint16_t)(address_shared_offset(barrier->address) / MBARRIER_BYTES);
}

/* NULL if races are not checked. */
static struct completion *current_phase(struct mbarrier *barrier)
{
    const struct launch_plan *const plan = plan_of(here.thread);
    barrier->now.has_copies = true;
    if (!plan->tracking || !checks_include(plan->checks, FINDING_RACE))
        return NULL;
    const size_t count = barrier->unwaited_count;
    if (count && barrier->unwaited[count - 1]->number == barrier->phase)
        return barrier->unwaited[count - 1];
    struct completion *const phase = completion_create(barrier->phase);
    completion_set_counter(phase, barrier->owner, counter_of(barrier),
                           barrier->earlier_phases + barrier->phase);
    phase->mbarrier = barrier;
    return *APPEND(barrier->unwaited, barrier->unwaited_count) = phase;
}

/* Who has waited for a copy comes after its issue, whatever the scope of the wait. */
static void release_issue(struct mbarrier *barrier, const struct cuemu_site *site)
{
    sync_point_release(&barrier->released, here.thread, site, CUEMU_ORDER_RELEASE,
                       CUEMU_SCOPE_CLUSTER, false);
}

void mbarrier_arrive_after_copies(struct mbarrier *barrier, const struct cuemu_site *site,
                                  bool counts)
{
    struct completion *const phase = current_phase(barrier);
    if (phase)
        async_tie_copies(here.thread, phase);
    release_issue(barrier, site);
    if (!counts) {
        note_addition(barrier, site);
        return;
    }
    count_arrivals(barrier, site, 1);
    after_change(barrier);
}

struct async_operation mbarrier_begin_copy(struct mbarrier *barrier, const struct cuemu_site *site,
                                           enum async_kind kind)
{
    struct async_operation operation = async_begin(here.thread, site, kind);
    operation.reads = operation.writes = current_phase(barrier);
    async_watch_exit(here.thread->block);
    async_watch_exit(barrier->owner);
    return operation;
}

void mbarrier_end_copy(struct mbarrier *barrier, const struct async_operation *operation,
                       uint32_t bytes)
{
    async_end(operation);
    release_issue(barrier, operation->access.site);
    mbarrier_complete_bytes(barrier, operation->access.site, bytes);
}

void mbarrier_acquire(struct mbarrier *barrier, const struct cuemu_site *site,
                      enum cuemu_order order, enum cuemu_scope scope)
{
    barrier->is_unseen = false;
    if (!plan_of(here.thread)->tracking)
        return;
    peer_note_look(here.thread, barrier->address);
    sync_point_acquire(&barrier->completed, here.thread, site, order, scope);
    size_t kept = 0;
    for (size_t i = 0; i < barrier->unwaited_count; i++) {
        struct completion *const phase = barrier->unwaited[i];
        if (phase->number == barrier->phase) {
            barrier->unwaited[kept++] = phase;
        } else {
            completion_note_wait(phase, site);
            barrier->copied_phases = phase->count + 1;
            completion_release(phase);
        }
    }
    barrier->unwaited_count = kept;
    ordering_learn_count(here.thread, barrier->owner->rank, counter_of(barrier),
                         barrier->copied_phases);
}

bool mbarrier_check_read(struct thread *thread, const struct access *read,
                         const struct target *target)
{
    const struct block *const owner = shared_owner(thread->block, read->address);
    if (!owner || !check_block(owner)->run.mbarriers)
        return false;
    const unsigned before = read->address % MBARRIER_BYTES;
    for (uint64_t at = 0; at < before + read->size; at += MBARRIER_BYTES) {
        const struct mbarrier *const barrier = mbarrier_at(owner, target->host - before + at);
        if (is_usable(barrier)) {
            mbarrier_report_plain_access(barrier, read);
            return true;
        }
    }
    return false;
}

static void free_barrier(void *barrier)
{
    forget_phases(barrier);
    free(barrier);
}

void mbarrier_finish_block(const struct block *block)
{
    struct mbarriers *const state = check_block(block)->run.mbarriers;
    if (state)
        map_free(&state->by_storage, free_barrier);
    free(state);
}
