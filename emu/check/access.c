#include "check/access.h"

#include "base/bits.h"
#include "base/bulk.h"
#include "check/async.h"
#include "check/bad_access.h"
#include "check/enclosing_word.h"
#include "check/input_guess.h"
#include "check/ordering.h"
#include "check/peer.h"
#include "check/poll.h"
#include "check/race.h"
#include "check/releases.h"
#include "check/shared.h"
#include "check/spin.h"
#include "check/uninitialized.h"
#include "core/converge.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "memory/address.h"

#include <stdlib.h>
#include <string.h>

enum { SCRATCH_ALIGNMENT = 64, LIKELY_BYTES_PER_THREAD = 32 };

unsigned char *access_scratch(const struct access *access)
{
    struct check_worker *const check = check_worker(here.worker);
    const size_t bytes = access->size + 2 * (size_t)SCRATCH_ALIGNMENT;
    if (bytes > check->scratch_bytes) {
        free(check->scratch);
        check->scratch = malloc(bytes);
        check->scratch_bytes = check->scratch ? bytes : 0;
    }
    if (!check->scratch)
        schedule_fail("out of memory");
    unsigned char *const aligned = check->scratch + -(uintptr_t)check->scratch % SCRATCH_ALIGNMENT;
    return memset(aligned + access->align_offset % SCRATCH_ALIGNMENT, 0, access->size);
}

uint64_t access_digest(const unsigned char *bytes, uint64_t size)
{
    uint64_t digest = 0;
    for (uint64_t at = 0; at < size; at += sizeof digest) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        digest = at ? hash_number(hash_number(digest, at), word) : word;
    }
    return digest;
}

struct region *access_region(const struct thread *thread, uint64_t address)
{
    const struct view *const view = shared_view(thread->block, address);
    if (view)
        return view->region;
    struct launch *const launch = launch_of(thread);
    pthread_mutex_lock(&check_launch(launch)->lock);
    struct region *const region = memory_find(launch->device->memory, address);
    pthread_mutex_unlock(&check_launch(launch)->lock);
    return region;
}

static void expect_dense_use(const struct view *view)
{
    region_expect_dense_use(view->region);
    if (view->pages)
        bulk_populate(view->pages, shadow_page_count(view->size) * sizeof *view->pages);
    if (view->pages && view->written && !view->region->was_written)
        bulk_populate(view->written, bits_bytes(view->size));
}

static struct view *find_view(const struct thread *thread, const struct access *access)
{
    const uint64_t address = access->address;
    struct view *view = shared_view(thread->block, address);
    struct region *const region = view ? NULL : access_region(thread, address);
    if (!region || !region->host)
        return view;
    struct shadow *const shadow = &check_worker(here.worker)->shadow;
    view = map_get(&shadow->views, region->serial);
    if (view)
        return view;
    struct launch *const launch = launch_of(thread);
    const bool is_covered = access_is_in_footprint(&launch->plan.config, region);
    const bool may_race = launch->plan.tracking && (!region->is_read_only || is_covered);
    const bool is_guessed = may_race && input_guess_guess(launch, region, access);
    view = shadow_add_view(shadow, region, may_race && (!is_guessed || is_covered));
    if (!view)
        schedule_fail("out of memory: there is no room to record this launch's accesses");
    view->is_guessed = is_guessed;
    if (region->size / LIKELY_BYTES_PER_THREAD <= launch->order.count * launch->plan.block_threads)
        expect_dense_use(view);
    return view;
}

struct view *access_known_view(const struct thread *thread, uint64_t address)
{
    const struct cuemu_window *const window = windows_at(here.worker->windows, address);
    struct view *const view = window->region;
    if (view && address - window->base < view->size)
        return view;
    const struct region *const region = access_region(thread, address);
    return region ? map_get(&check_worker(here.worker)->shadow.views, region->serial) : NULL;
}

/* The fast path takes an aligned address for an aligned offset. */
static bool is_aligned_object(const struct view *view)
{
    return view->region->base % (1U << LARGEST_CELL_SHIFT) == 0;
}

static void open_window(struct view *view, const struct access *access)
{
    struct cuemu_window *const window = windows_at(here.worker->windows, access->address);
    if (view->is_guessed && access->kind != ACCESS_READ)
        input_guess_refute(here.worker->launch, view->region);
    const bool may_store = !view->pages && access->kind != ACCESS_READ;
    /* Stores that go unseen could be anywhere. */
    if (may_store && view->written) {
        region_forget_written(view->region);
        view->written = NULL;
    }
    if (window->region == view && (window->store_limit || !may_store)) {
        if (view->is_guessed && !view->pages && is_aligned_object(view))
            input_guess_widen(window);
        return;
    }
    const uint64_t size = is_aligned_object(view) ? view->size : 0;
    *window = (struct cuemu_window){.base = view->region->base,
                                    .host = view->host,
                                    .load_limit = view->pages        ? 0
                                                  : view->is_guessed ? view->written_prefix
                                                                     : size,
                                    .store_limit = may_store ? size : 0,
                                    .checked_limit = view->pages ? size : 0,
                                    .pages = view->pages,
                                    .written = view->written,
                                    .region = view};
}

void access_refresh(struct worker *worker)
{
    const struct map *const views = &check_worker(worker)->shadow.views;
    for (size_t i = 0; i < views->capacity; i++) {
        struct view *const view = views->entries[i].value;
        if (view)
            view->written = view->region->written;
    }
    access_end_trust(worker);
    memset(worker->windows, 0, sizeof worker->windows);
}

static bool is_misaligned(const struct access *access)
{
    return (access->address - access->align_offset) & (access->alignment - 1);
}

static bool resolve_local(struct thread *thread, const struct access *access, struct target *target)
{
    const struct local local =
        address_decode_local(access->address, here.stack_top, here.thread->number);
    const bool is_live = local.variable && local.real > (uintptr_t)__builtin_frame_address(0) &&
                         local.variable->size <= here.stack_top - local.real;
    if (!is_live) {
        bad_access_report_dead_local(thread, access, local.variable);
        return false;
    }
    const uint64_t offset = (uint64_t)local.offset;
    const bool inside =
        offset <= local.variable->size && access->size <= local.variable->size - offset;
    if (!inside || is_misaligned(access)) {
        bad_access_report_local(thread, access, local.variable, local.offset);
        return false;
    }
    target->host = address_pointer(local.real + offset);
    return true;
}

/* See launch/host_constants.h. */
static bool is_host_constant(const struct host_constants *constants, const struct cuemu_site *site,
                             uint64_t address)
{
    if (constants->count && site->flags & CUEMU_SITE_VIA_ARGUMENT)
        return true;
    for (unsigned i = 0; i < constants->count; i++)
        if (constants->addresses[i] == address)
            return true;
    return false;
}

/* A hidden return slot, a string literal, a table of virtual functions. */
static bool is_real_and_allowed(const struct thread *thread, const struct access *access)
{
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    const struct region stack = {.base = frame, .size = here.stack_top - frame};
    return region_contains(&stack, access->address, access->size) ||
           (access->kind == ACCESS_READ &&
            !is_host_constant(&check_launch(launch_of(thread))->host_constants, access->site,
                              access->address) &&
            module_is_read_only(plan_of(thread)->module, access->address, access->size));
}

/* Capability 1.x lets a shared access happen wherever it falls, if there is storage. */
static bool resolve_beside_shared(const struct thread *thread, const struct access *access,
                                  const struct view *view, struct target *target)
{
    unsigned char *const shared = check_block(thread->block)->shared;
    const uint64_t at = (uint64_t)(view->host - shared) + (access->address - view->region->base);
    const struct region storage = {.size = plan_of(thread)->capability->shared_bytes};
    target->host = region_contains(&storage, at, access->size) ? shared + at : NULL;
    return target->host != NULL;
}

static bool resolve_object(struct thread *thread, const struct access *access,
                           struct target *target)
{
    const struct cuemu_window *const window = windows_at(here.worker->windows, access->address);
    struct view *view = window->region;
    if (!view || access->address - window->base >= view->size)
        view = find_view(thread, access);
    const struct region *const region = view ? view->region : NULL;
    const bool faults = plan_of(thread)->capability->faults;
    /* An access that starts inside and sticks out only for being misaligned is misaligned. */
    const bool may_stick_out =
        is_misaligned(access) ? faults : access->site->flags & CUEMU_SITE_ENCLOSING_WORD;
    const uint64_t size = may_stick_out ? 1 : access->size;
    if (!region || region->is_freed || !region_contains(region, access->address, size) ||
        (region->is_read_only && access->kind != ACCESS_READ)) {
        bad_access_report(thread, access);
        return !faults && region && region->space == CUEMU_SPACE_SHARED &&
               resolve_beside_shared(thread, access, view, target);
    }
    uint64_t offset = access->address - region->base;
    if (is_misaligned(access)) {
        bad_access_report_misaligned(thread, access, region, (int64_t)offset);
        if (faults)
            return false;
        const uint64_t low_bits =
            (access->address - access->align_offset) & (access->alignment - 1);
        if (region->space != CUEMU_SPACE_SHARED)
            offset -= low_bits < offset ? low_bits : offset;
    }
    if (shared_is_peers(thread->block, access->address))
        peer_check_running(thread, access);
    else
        open_window(view, access);
    *target = access_target(view, offset);
    return true;
}

__attribute__((noinline)) static bool
resolve_fully(struct thread *thread, const struct access *access, struct target *target)
{
    const struct launch *const launch = launch_of(thread);
    *target = (struct target){0};
    if (address_is_local(access->address))
        return resolve_local(thread, access, target);
    if (launch->plan.has_real_addresses ||
        (!memory_is_device_address(access->address) && is_real_and_allowed(thread, access))) {
        target->host = address_pointer(access->address);
        return true;
    }
    if (launch->plan.capability->lockstep)
        converge(thread, access->site);
    return resolve_object(thread, access, target);
}

bool access_resolve(struct thread *thread, const struct access *access, struct target *target)
{
    const struct cuemu_window *const window = windows_at(cuemu_rt_running.windows, access->address);
    const uint64_t offset = access->address - window->base;
    const uint64_t limit =
        access->kind == ACCESS_READ && !window->pages ? window->load_limit : window->checked_limit;
    struct view *const view = window->region;
    if (offset >= limit || access->size > limit - offset || is_misaligned(access) ||
        (access->kind != ACCESS_READ && (view->is_guessed || view->region->is_read_only)))
        return resolve_fully(thread, access, target);
    *target = access_target(view, offset);
    return true;
}

/* Whether another host thread may act on this write before the launch ends. */
static bool may_signal_host(const struct launch *launch, const struct access *access,
                            const struct region *region)
{
    if (!region->is_real || !(USES_STRONG_WRITING >> access->use & 1))
        return false;
    return access->use == USE_VOLATILE_WRITE || access->scope == CUEMU_SCOPE_SYSTEM ||
           launch->plan.precision == PRECISION_THREADS || region->kind == REGION_PINNED ||
           region->kind == REGION_REGISTERED;
}

void access_record(struct thread *thread, const struct access *access, const struct target *target)
{
    const struct view *const view = target->view;
    const struct access_event event = {.site = access->site,
                                       .address = access->address,
                                       .size = access->size,
                                       .space = view->region->space,
                                       .kind = access->kind,
                                       .stamp = here.mine | access->site->id};
    OBSERVE(thread, access->site, access, &event);
    const bool is_shared = view->region->space == CUEMU_SPACE_SHARED;
    if (!is_shared && (view->pages || view->is_guessed) && access->use != USE_READ &&
        access->use != USE_WRITE && !access->can_wait)
        schedule_rerun_serially_if_parallel(launch_of(thread));
    if (!view->pages)
        return;
    if (is_shared && plan_of(thread)->cluster_blocks > 1)
        peer_note_access(thread, access);
    if (may_signal_host(launch_of(thread), access, view->region)) {
        schedule_rerun_serially_if_parallel(launch_of(thread));
        input_guess_stop_guessing(launch_of(thread));
    }
    if (access->observes)
        check_block(thread->block)->run.observation = access->site;
    if (access->observes || (access->kind != ACCESS_WRITE && order_acquires(access->order)) ||
        (access->kind == ACCESS_READ && access->site->flags & CUEMU_SITE_VOLATILE))
        releases_take(thread, access, target);
    if (check_worker(here.worker)->run.holds)
        async_check_access(thread, access, target);
    race_check(thread, access, target);
    if (USES_STRONG_WRITING >> access->use & 1)
        releases_leave(thread, access, target);
}

static enum use use_of(const struct cuemu_site *site, enum access_kind kind, bool is_poll)
{
    const bool is_volatile = site->flags & CUEMU_SITE_VOLATILE;
    if (kind == ACCESS_WRITE)
        return is_volatile ? USE_VOLATILE_WRITE : USE_WRITE;
    if (!(site->flags & CUEMU_SITES_SPECIAL))
        return USE_READ;
    if (is_poll || site->flags & CUEMU_SITE_ENCLOSING_WORD ||
        poll_serves_atomic(site, cuemu_rt_running.frame))
        return USE_POLL;
    return is_volatile ? USE_VOLATILE_READ : USE_READ;
}

void access_give_way(struct thread *thread, const struct access *access,
                     const struct target *target)
{
    const uint64_t size = target->view ? access_size_inside(access, target) : access->size;
    const bool is_strong = access->order || access->site->flags & CUEMU_SITE_VOLATILE;
    steps_charge(STEPS_PER_VOLATILE);
    steps_note_meeting(thread->block);
    steps_check(thread, access->site);
    if (access->kind != ACCESS_READ)
        spin_note_change(thread);
    if (access->kind == ACCESS_READ &&
        spin_observe(thread, access->site, access->address, access_digest(target->host, size)))
        spin_yield(thread, access->site);
    else if (is_strong && !plan_of(thread)->capability->lockstep)
        schedule_yield(thread, access->site);
}

/* Compiled code may use an aligned vector move, so a misaligned access goes through a copy. */
static unsigned char *aligned_for(const struct access *access, unsigned char *host)
{
    const uint32_t alignment =
        access->alignment < SCRATCH_ALIGNMENT ? access->alignment : SCRATCH_ALIGNMENT;
    if (!(((uintptr_t)host - access->align_offset) & (alignment - 1)))
        return host;
    unsigned char *const copy = memcpy(access_scratch(access), host, access->size);
    if (access->kind == ACCESS_WRITE)
        pending_write_back(host, copy, access->size);
    return copy;
}

void *access_slowly(uint64_t address, const struct cuemu_site *site, enum access_kind kind)
{
    struct thread *const thread = schedule_caller(site);
    const bool is_poll =
        site->flags & CUEMU_SITE_VOLATILE && poll_ends_loop(site, cuemu_rt_running.frame);
    const struct access access = {
        .site = site,
        .address = address,
        .size = site->size,
        .alignment = site->alignment ? site->alignment : 1,
        .align_offset = site->align_offset,
        .kind = kind,
        .use = use_of(site, kind, is_poll),
        .observes = is_poll,
    };
    if (thread->needs_full_checks && kind == ACCESS_READ)
        pending_forget_copy(thread, site);
    struct target target;
    if (!access_resolve(thread, &access, &target))
        return access_scratch(&access);
    if (target.view && access.size) {
        if (site->flags & (CUEMU_SITE_VOLATILE | CUEMU_SITE_PLAIN_SPIN))
            access_give_way(thread, &access, &target);
        if (site->flags & CUEMU_SITE_ENCLOSING_WORD)
            return enclosing_word_load(thread, &access, &target);
        access_record(thread, &access, &target);
        if (kind == ACCESS_READ) {
            uninitialized_check_load(thread, &access, &target);
        } else {
            uninitialized_note_store(thread, &access, &target);
            here.last_store = site;
        }
    }
    return aligned_for(&access, target.host);
}
