#include "check/async.h"

#include "base/alloc.h"
#include "check/async_report.h"
#include "check/ordering.h"
#include "check/proxy_fence.h"
#include "check/race.h"
#include "core/schedule.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The counters below these are mbarriers'. */
    FIRST_PRODUCT_COUNTER = ORDERING_COUNTERS - MAX_BLOCK_THREADS / WARP_SIZE,
    BYTES_PER_STEP = 16,
    FIRST_GROUPS = 4,
};

/* The groups that nothing has waited for, oldest first. Empty ones are left out. */
struct group_queue {
    struct completion **groups;
    size_t first, end, room;
};

struct async_thread {
    struct async_progress copy_progress, bulk_progress;
    struct group_queue copies, bulk_reads, bulk_writes;
};

struct async_warp {
    struct async_progress progress;
    struct group_queue queue;
};

struct issued_store {
    stamp_t issue;
    struct completion *reads, *writes;
};

struct async_block {
    struct map stores; /* a hash of a warp, a site and operands -> the latest such store */
    bool watches_exit;
    struct async_warp products[MAX_BLOCK_THREADS / WARP_SIZE];
    struct async_thread threads[];
};

static struct async_block *state_of(const struct block *block)
{
    struct async_block **const state = &check_block(block)->run.async;
    if (!*state)
        *state = alloc_zeroed(1, sizeof **state + block->worker->launch->plan.block_threads *
                                                      sizeof(struct async_thread));
    return *state;
}

static struct async_thread *own_state(const struct thread *thread)
{
    return &state_of(thread->block)->threads[thread->number];
}

static struct async_progress *progress_of(const struct thread *thread, enum async_kind kind)
{
    if (kind == ASYNC_PRODUCT)
        return &state_of(thread->block)->products[thread->number / WARP_SIZE].progress;
    return kind == ASYNC_BULK_STORE ? &own_state(thread)->bulk_progress
                                    : &own_state(thread)->copy_progress;
}

static struct group_queue *products_of(const struct thread *thread)
{
    return &state_of(thread->block)->products[thread->number / WARP_SIZE].queue;
}

static bool checks_races(const struct thread *thread)
{
    return plan_of(thread)->tracking && checks_include(plan_of(thread)->checks, FINDING_RACE);
}

static void drop_oldest(struct group_queue *queue)
{
    completion_release(queue->groups[queue->first++]);
    if (queue->first == queue->end)
        queue->first = queue->end = 0;
}

/* Groups that hold nothing are dropped, which bounds the queue of a thread that never waits. */
static struct completion *open_group(struct group_queue *queue, uint32_t number)
{
    struct completion *const newest = queue->end ? queue->groups[queue->end - 1] : NULL;
    if (newest && newest->number == number && !newest->also)
        return newest;
    while (queue->end && queue->groups[queue->first]->references == 1)
        drop_oldest(queue);
    if (queue->first > queue->end / 2) {
        queue->end -= queue->first;
        memmove(queue->groups, queue->groups + queue->first,
                queue->end * sizeof(struct completion *));
        queue->first = 0;
    }
    if (queue->end == queue->room) {
        queue->room = 2 * queue->room + FIRST_GROUPS;
        queue->groups = alloc_resize(queue->groups, queue->room, sizeof(struct completion *));
    }
    return queue->groups[queue->end++] = completion_create(number);
}

static struct completion *open_product_group(const struct thread *thread, uint32_t number)
{
    struct completion *const group = open_group(products_of(thread), number);
    completion_set_counter(group, thread->block, FIRST_PRODUCT_COUNTER + thread->number / WARP_SIZE,
                           number);
    return group;
}

struct async_operation async_begin(struct thread *thread, const struct cuemu_site *site,
                                   enum async_kind kind)
{
    struct async_operation operation = {.thread = thread, .kind = kind, .access.site = site};
    if (!checks_races(thread))
        return operation;
    if (kind != ASYNC_PRODUCT)
        proxy_fence_exempt(thread, site);
    if (kind == ASYNC_BULK_LOAD || kind == ASYNC_REMOTE_STORE)
        return operation;
    struct async_thread *const own = own_state(thread);
    const uint32_t group = progress_of(thread, kind)->committed;
    if (kind == ASYNC_PRODUCT) {
        operation.reads = open_product_group(thread, group);
    } else if (kind == ASYNC_BULK_STORE) {
        operation.reads = open_group(&own->bulk_reads, group);
        operation.writes = open_group(&own->bulk_writes, group);
        async_watch_exit(thread->block);
    } else {
        operation.reads = operation.writes = open_group(&own->copies, group);
    }
    return operation;
}

void async_end(const struct async_operation *operation)
{
    schedule_settle(operation->thread->block->worker);
}

static void free_store(void *value)
{
    struct issued_store *const store = value;
    completion_release(store->reads);
    completion_release(store->writes);
    free(store);
}

bool async_repeats_store(const struct async_operation *operation, uint64_t operands)
{
    const struct thread *const thread = operation->thread;
    if (!plan_of(thread)->tracking)
        return false;
    struct map *const stores = &state_of(thread->block)->stores;
    const uint64_t key =
        hash_number(hash_number(operands, operation->access.site->id), thread->number / WARP_SIZE);
    struct issued_store *store = map_get(stores, key);
    if (store && !ordering_is_before(thread, store->issue, false)) {
        completion_add_twin(store->reads, operation->reads);
        completion_add_twin(store->writes, operation->writes);
        return true;
    }
    if (store)
        free_store(store);
    store = alloc_zeroed(1, sizeof *store);
    *store = (struct issued_store){.issue = here.mine,
                                   .reads = completion_retain(operation->reads),
                                   .writes = completion_retain(operation->writes)};
    map_put(stores, key, store);
    return false;
}

/* The stamps of the writes to a run of bytes. */
struct writes_seen {
    enum cuemu_space space;
    bool all_precede;
    stamp_t unfenced; /* the first that lacks a proxy fence, or 0 */
    uint64_t unfenced_offset;
    stamp_t latest;
};

static void see_cells(struct writes_seen *seen, const struct page *page, unsigned slot,
                      uint64_t offset, uint64_t end)
{
    const stamp_t *const stamps = page->stamps[USE_WRITE][slot];
    const uint64_t step = (uint64_t)1 << page->cell_shift;
    for (uint64_t at = offset - offset % step; stamps && at < end; at += step) {
        const stamp_t write = stamps[at % PAGE_BYTES >> page->cell_shift];
        if (!write || write == seen->latest)
            continue;
        seen->latest = write;
        if (!ordering_is_before(here.thread, write, false)) {
            seen->all_precede = false;
        } else if (!seen->unfenced && !proxy_fence_follows(here.thread, write, seen->space)) {
            seen->unfenced = write;
            seen->unfenced_offset = at > offset ? at : offset;
        }
    }
}

static struct writes_seen see_writes(const struct target *target, uint64_t size, stamp_t known)
{
    struct writes_seen seen = {
        .space = target->view->region->space, .all_precede = true, .latest = known};
    const uint64_t end = target->offset + size;
    for (uint64_t at = target->offset, next = 0; at < end; at = next) {
        const struct page *const page = &target->view->pages[at >> PAGE_SHIFT];
        next = (at | (PAGE_BYTES - 1)) + 1;
        for (unsigned slot = 0; page->is_touched && slot < 2; slot++)
            see_cells(&seen, page, slot, at, next < end ? next : end);
        seen.all_precede &= !(page->uses & USES_STRONG_WRITING);
    }
    return seen;
}

/* cp.async reads as an ordinary load does. */
static bool uses_async_proxy(const struct async_operation *operation)
{
    return operation->kind != ASYNC_PIPELINE_COPY && operation->kind != ASYNC_COPY;
}

static void report_unfenced(const struct async_operation *operation, const struct target *target,
                            const struct writes_seen *seen)
{
    const struct region *const region = target->view->region;
    if (seen->unfenced && uses_async_proxy(operation))
        async_report_unfenced(operation, region, region->base + seen->unfenced_offset,
                              seen->unfenced);
}

static void read_global(const struct async_operation *operation, const struct target *target)
{
    const struct writes_seen seen = see_writes(target, operation->access.size, 0);
    access_record(operation->thread, &operation->access, target);
    report_unfenced(operation, target, &seen);
}

/* The hold stands for the read from now on, so it needs no stamp. Only an earlier write that may
 * race, or a debugger, calls for the full check. */
static void read_shared(struct async_operation *operation, const struct target *target)
{
    struct thread *const thread = operation->thread;
    const struct writes_seen seen =
        see_writes(target, operation->access.size, operation->known_write);
    operation->known_write = seen.all_precede ? seen.latest : 0;
    if (seen.all_precede)
        async_check_access(thread, &operation->access, target);
    else
        access_record(thread, &operation->access, target);
    report_unfenced(operation, target, &seen);
    const struct access_event event = {.site = operation->access.site,
                                       .address = operation->access.address,
                                       .size = operation->access.size,
                                       .space = CUEMU_SPACE_SHARED,
                                       .kind = ACCESS_READ,
                                       .stamp = here.mine | operation->access.site->id};
    if (seen.all_precede)
        OBSERVE(thread, event.site, access, &event);
}

static bool take(struct async_operation *operation, uint64_t address, uint64_t size,
                 enum access_kind kind, struct target *target)
{
    static const enum use uses[] = {
        [ACCESS_READ] = USE_READ, [ACCESS_WRITE] = USE_WRITE, [ACCESS_ATOMIC] = USE_ATOMIC};
    struct access *const access = &operation->access;
    schedule_settle(here.worker);
    *access = (struct access){.site = access->site,
                              .address = address,
                              .size = size,
                              .alignment = 1,
                              .kind = kind,
                              .use = uses[kind],
                              .order = CUEMU_ORDER_RELAXED,
                              .scope = CUEMU_SCOPE_DEVICE,
                              .async = operation};
    if (!access_resolve(operation->thread, access, target))
        return false;
    cuemu_rt_running.fuel -= (int64_t)(size / BYTES_PER_STEP);
    const struct view *const view = target->view;
    struct completion *const completion =
        kind == ACCESS_READ ? operation->reads : operation->writes;
    const bool is_held =
        completion && view && view->pages && !view->is_guessed && !view->region->is_read_only;
    if (is_held && kind == ACCESS_READ && view->region->space == CUEMU_SPACE_SHARED)
        read_shared(operation, target);
    else if (is_held && kind == ACCESS_READ && uses_async_proxy(operation))
        read_global(operation, target);
    else if (view)
        access_record(operation->thread, access, target);
    if (is_held)
        holds_add(access, target, operation->kind, completion);
    return true;
}

bool async_read(struct async_operation *operation, uint64_t address, uint64_t size,
                struct target *target)
{
    return take(operation, address, size, ACCESS_READ, target);
}

bool async_write(struct async_operation *operation, uint64_t address, uint64_t size,
                 struct target *target)
{
    return take(operation, address, size, ACCESS_WRITE, target);
}

bool async_reduce(struct async_operation *operation, uint64_t address, uint64_t size,
                  struct target *target)
{
    return take(operation, address, size, ACCESS_ATOMIC, target);
}

void async_commit(struct thread *thread, enum async_kind kind)
{
    if (checks_races(thread))
        progress_of(thread, kind)->committed++;
}

static void complete(struct group_queue *queue, const struct cuemu_site *site, uint32_t count)
{
    while (queue->end && queue->groups[queue->first]->number < count) {
        completion_note_wait(queue->groups[queue->first], site);
        drop_oldest(queue);
    }
}

/* Returns how many groups are complete after the wait. */
static uint32_t note_wait(struct async_progress *progress, const struct cuemu_site *site,
                          uint64_t groups_left, bool only_sources)
{
    *progress = (struct async_progress){.committed = progress->committed,
                                        .wait = site,
                                        .committed_before_wait = progress->committed,
                                        .groups_left = (uint32_t)groups_left,
                                        .only_sources = only_sources};
    return groups_left < progress->committed ? progress->committed - (uint32_t)groups_left : 0;
}

void async_wait(struct thread *thread, const struct cuemu_site *site, enum async_kind kind,
                uint64_t groups_left)
{
    if (!checks_races(thread))
        return;
    struct async_thread *const own = own_state(thread);
    const uint32_t count = note_wait(progress_of(thread, kind), site, groups_left, false);
    if (kind == ASYNC_PRODUCT) {
        complete(products_of(thread), site, count);
        ordering_learn_count(thread, thread->block->rank,
                             FIRST_PRODUCT_COUNTER + thread->number / WARP_SIZE, count);
    } else if (kind == ASYNC_BULK_STORE) {
        complete(&own->bulk_reads, site, count);
        complete(&own->bulk_writes, site, count);
    } else {
        complete(&own->copies, site, count);
    }
}

void async_wait_for_sources(struct thread *thread, const struct cuemu_site *site,
                            uint64_t groups_left)
{
    if (!checks_races(thread))
        return;
    struct async_thread *const own = own_state(thread);
    complete(&own->bulk_reads, site, note_wait(&own->bulk_progress, site, groups_left, true));
}

void async_tie_copies(struct thread *thread, struct completion *phase)
{
    const struct group_queue *const queue = &own_state(thread)->copies;
    for (size_t i = queue->end; i > queue->first && !queue->groups[i - 1]->also; i--)
        queue->groups[i - 1]->also = completion_retain(phase);
}

struct async_progress async_progress_of(const struct thread *thread, enum async_kind kind)
{
    return *progress_of(thread, kind);
}

/* A copy of the same bytes is left to the race check, since the result is the same in any order.
 * Clamped indices make one. */
static bool repeats_copy(const struct access *access, const struct target *target,
                         const struct hold *hold)
{
    return access->async && access->async->incoming && access->kind == ACCESS_WRITE &&
           hold->access == ACCESS_WRITE && hold->kind == access->async->kind &&
           memcmp(access->async->incoming, target->host, access->size) == 0;
}

void async_check_access(struct thread *thread, const struct access *access,
                        const struct target *target)
{
    struct held_byte met;
    if (!holds_check(access, target, &met) || repeats_copy(access, target, met.hold))
        return;
    race_note_bad_read(target, access_size_inside(access, target));
    async_report_early(thread, access, &met);
}

void async_watch_exit(struct block *block)
{
    struct async_block *const state = state_of(block);
    block->exit_watchers += !state->watches_exit;
    state->watches_exit = true;
}

/* A wait that is missing after a fault or an early read is no news. */
static bool has_had_finding(const struct block *block)
{
    const struct launch *const launch = block->worker->launch;
    for (unsigned i = 0; i < launch->plan.block_threads; i++)
        if (block->threads[i].taint)
            return true;
    return launch->run.status != LAUNCH_OK;
}

void async_thread_exited(struct thread *thread)
{
    const struct block *const block = thread->block;
    const struct async_block *const state = check_block(block)->run.async;
    struct held_byte met;
    if (!block->live && state && state->watches_exit && !has_had_finding(block) &&
        holds_find_at_exit(block, &met))
        async_report_exit(thread, &met);
}

static void free_queue(struct group_queue *queue)
{
    while (queue->end)
        drop_oldest(queue);
    free(queue->groups);
}

void async_finish_block(struct block *block)
{
    holds_finish_block(block);
    proxy_fence_finish_block(block);
    struct async_block *const state = check_block(block)->run.async;
    if (!state)
        return;
    map_free(&state->stores, free_store);
    for (size_t i = 0; i < COUNT_OF(state->products); i++)
        free_queue(&state->products[i].queue);
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++) {
        free_queue(&state->threads[i].copies);
        free_queue(&state->threads[i].bulk_reads);
        free_queue(&state->threads[i].bulk_writes);
    }
    free(state);
}
