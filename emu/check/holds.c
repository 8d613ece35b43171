#include "check/holds.h"

#include "base/alloc.h"
#include "check/ordering.h"
#include "core/findings.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 64,
    PAGE_LINES = PAGE_BYTES / LINE_BYTES,
    /* All the threads of a grid may read one line of global memory. */
    GLOBAL_HOLDS_SEARCHED = 8,
    RECENT_PAGES = 128,
};

enum side { READING, WRITING, SIDES };

struct line {
    struct hold *holds;
    uint64_t bytes; /* at least all of theirs */
};

struct held_page {
    struct page *page;
    bool is_shared;
    uint64_t latest_issuer; /* its rank + 1 */
    size_t counts[SIDES];
    struct line lines[SIDES][PAGE_LINES];
};

/* The pages on which one block has had holds. Some may be listed twice. */
struct issuer {
    struct page **pages;
    size_t page_count;
    uint64_t signals; /* the worker's count at its first hold */
};

struct holds {
    struct map pages;   /* a page of the shadow -> its held_page */
    struct map issuers; /* a block's rank -> its issuer */
    struct held_page *recent[RECENT_PAGES];
    struct hold *spare;
    uint64_t signals; /* atomic and volatile writes to global memory */
};

/* The part of an access that lies in one line. */
struct span {
    uint64_t offset, end; /* in the view: of this part, and of all the access */
    struct page *page;
    unsigned line;
    uint64_t bytes;
};

static uint64_t rank_of(const struct block *block, stamp_t stamp)
{
    return stamp_block_rank(&block->worker->launch->plan.stamps, stamp);
}

struct thread *holds_thread_of(const struct thread *neighbour, stamp_t stamp)
{
    const struct block *const block = neighbour->block;
    const struct launch_plan *const plan = plan_of(neighbour);
    const uint64_t peer = rank_of(block, stamp) - (block->rank - block->cluster_rank);
    const unsigned number = stamp_thread_number(&plan->stamps, stamp);
    return peer < plan->cluster_blocks ? &block->peers[peer]->threads[number] : NULL;
}

struct completion *completion_create(uint32_t number)
{
    struct completion *const completion = alloc_resize(NULL, 1, sizeof *completion);
    *completion = (struct completion){.references = 1, .number = number};
    return completion;
}

void completion_set_counter(struct completion *completion, const struct block *block,
                            unsigned counter, uint32_t count)
{
    completion->has_counter = true;
    completion->block_rank = block->rank;
    completion->counter = (uint16_t)counter;
    completion->count = count;
}

struct completion *completion_retain(struct completion *completion)
{
    if (completion)
        completion->references++;
    return completion;
}

void completion_release(struct completion *completion)
{
    if (!completion || --completion->references)
        return;
    completion_release(completion->also);
    completion_release(completion->twin);
    free(completion);
}

void completion_add_twin(struct completion *completion, struct completion *twin)
{
    if (!completion || twin == completion || twin->is_twin || twin->twin)
        return;
    twin->is_twin = true;
    twin->twin = completion->twin;
    completion->twin = completion_retain(twin);
}

void completion_note_wait(struct completion *completion, const struct cuemu_site *site)
{
    if (completion->waited)
        return;
    completion->waited = here.mine | site->id;
    completion->grid_barriers = check_worker(here.worker)->run.grid_barriers;
}

static bool knows_counter(const struct thread *thread, const struct completion *completion,
                          unsigned counter)
{
    return completion->has_counter &&
           ordering_known_count(thread, completion->block_rank, counter) > completion->count;
}

static bool any_warp_has_waited(const struct completion *product)
{
    const unsigned first = product->counter - product->counter % WARPGROUP_COUNTERS;
    for (unsigned i = first; i < first + WARPGROUP_COUNTERS; i++)
        if (knows_counter(here.thread, product, i))
            return true;
    return false;
}

static bool follows_wait(struct completion *completion)
{
    const stamp_t thread = here.mine & here.thread_mask;
    if (completion->ended_for != thread &&
        (knows_counter(here.thread, completion, completion->counter) ||
         ordering_is_before(here.thread, completion->waited, false) ||
         completion->grid_barriers != check_worker(here.worker)->run.grid_barriers))
        completion->ended_for = thread;
    return completion->ended_for == thread;
}

static bool has_ended(struct completion *completion, const struct hold *hold,
                      const struct access *access)
{
    /* Pipelines let one thread of a warpgroup hand a tile back to the copies that refill it. */
    if (hold->kind == ASYNC_PRODUCT && access->async && any_warp_has_waited(completion))
        return true;
    for (struct completion *way = completion; way; way = way->also ?: way->twin)
        if (way->waited &&
            (follows_wait(way) ||
             (hold->access == ACCESS_READ && ordering_is_before(here.thread, way->waited, true))))
            return true;
    return false;
}

/* Whether a barrier of the running block has followed the wait. */
static bool has_ended_for_block(const struct completion *completion)
{
    for (const struct completion *way = completion; way; way = way->also ?: way->twin)
        if (way->waited && way->waited - here.block_floor < here.epoch_offset)
            return true;
    return false;
}

/* Those of a run that lie in its first line. */
static uint64_t bytes_in_line(uint64_t offset, uint64_t size)
{
    return (size < LINE_BYTES ? ((uint64_t)1 << size) - 1 : UINT64_MAX) << offset % LINE_BYTES;
}

static inline bool next_span(const struct view *view, struct span *span)
{
    if (span->bytes)
        span->offset = (span->offset | (LINE_BYTES - 1)) + 1;
    if (span->offset >= span->end)
        return false;
    span->page = &view->pages[span->offset >> PAGE_SHIFT];
    span->line = span->offset % PAGE_BYTES / LINE_BYTES;
    span->bytes = bytes_in_line(span->offset, span->end - span->offset);
    return true;
}

static struct held_page *find_page(struct holds *holds, const struct page *page)
{
    struct held_page **const recent = &holds->recent[(uintptr_t)page / sizeof *page % RECENT_PAGES];
    if (!*recent || (*recent)->page != page)
        *recent = map_get(&holds->pages, (uintptr_t)page);
    return *recent;
}

static void flag_page(const struct held_page *held)
{
    held->page->holds_loads = held->counts[WRITING] != 0;
    held->page->holds_stores = held->counts[READING] || held->counts[WRITING];
    if (held->page->is_touched && held->page->form == FORM_ARRAYS)
        shadow_open_fast_paths(held->page);
}

static void remove_hold(struct holds *holds, struct held_page *held, struct hold **link)
{
    struct hold *const hold = *link;
    *link = hold->next;
    completion_release(hold->completion);
    hold->next = holds->spare;
    holds->spare = hold;
    if (!--held->counts[hold->access == ACCESS_READ ? READING : WRITING])
        flag_page(held);
}

/* Takes bytes out of a hold, and returns the link to the one after it. */
static struct hold **shrink(struct holds *holds, struct held_page *held, struct hold **link,
                            uint64_t bytes)
{
    (*link)->bytes &= ~bytes;
    if ((*link)->bytes)
        return &(*link)->next;
    remove_hold(holds, held, link);
    return link;
}

typedef bool hold_test(const struct hold *hold, const struct block *block);

static inline void remove_where(struct holds *holds, struct held_page *held, hold_test *test,
                                const struct block *block)
{
    for (unsigned side = READING; side < SIDES; side++)
        for (unsigned line = 0; held->counts[side] && line < PAGE_LINES; line++)
            for (struct hold **link = &held->lines[side][line].holds; *link;)
                link = shrink(holds, held, link, test(*link, block) ? UINT64_MAX : 0);
}

static bool is_over(const struct hold *hold, const struct block *block)
{
    return block->worker->launch->plan.cluster_blocks == 1 && has_ended_for_block(hold->completion);
}

static bool is_issued_by(const struct hold *hold, const struct block *block)
{
    return rank_of(block, hold->issue) == block->rank;
}

static struct held_page *page_for_issuer(struct holds *holds, struct page *page, bool is_shared)
{
    struct held_page *held = find_page(holds, page);
    if (!held) {
        held = alloc_zeroed(1, sizeof *held);
        held->page = page;
        held->is_shared = is_shared;
        map_put(&holds->pages, (uintptr_t)page, held);
    }
    const uint64_t rank = here.thread->block->rank;
    if (held->latest_issuer == rank + 1)
        return held;
    held->latest_issuer = rank + 1;
    struct issuer *issuer = map_get(&holds->issuers, rank);
    if (!issuer) {
        issuer = alloc_zeroed(1, sizeof *issuer);
        issuer->signals = holds->signals;
        map_put(&holds->issuers, rank, issuer);
    }
    *APPEND(issuer->pages, issuer->page_count) = page;
    return held;
}

/* Whether every wait for the new hold's operation comes after the end of the old one's. */
static bool outlasts(const struct hold *new, const struct hold *old, const struct access *access)
{
    if (new->access != old->access || new->access == ACCESS_WRITE)
        return new->access == ACCESS_WRITE;
    if (new->kind != old->kind || (new->issue ^ old->issue) & here.block_mask)
        return false;
    if (new->completion->has_counter)
        return new->completion->counter == old->completion->counter &&new->completion->block_rank ==
               old->completion->block_rank;
    return !((new->issue ^ old->issue) & here.thread_mask) ||
           has_ended(old->completion, old, access);
}

static void add_to_line(struct holds *holds, struct held_page *held, const struct span *span,
                        const struct access *access, enum async_kind kind,
                        struct completion *completion)
{
    const enum side side = access->kind == ACCESS_READ ? READING : WRITING;
    struct line *const line = &held->lines[side][span->line];
    const stamp_t issue = here.mine | access->site->id;
    const struct cuemu_site *const call = findings_kernel_call();
    const uint64_t earlier = line->holds ? line->bytes : 0;
    line->bytes = earlier | span->bytes;
    struct hold *new = line->holds;
    if (!new || new->issue != issue || new->call != call || new->completion != completion) {
        new = holds->spare ? holds->spare : alloc_zeroed(1, sizeof *new);
        holds->spare = new->next;
        *new = (struct hold){.next = line->holds,
                             .issue = issue,
                             .call = call,
                             .completion = completion_retain(completion),
                             .kind = kind,
                             .access = access->kind};
        line->holds = new;
        if (!held->counts[side]++)
            flag_page(held);
    }
    new->bytes |= span->bytes;
    struct hold **link = &new->next;
    for (unsigned seen = 0;
         earlier & span->bytes && *link && (held->is_shared || seen < GLOBAL_HOLDS_SEARCHED);
         seen++)
        link = ((*link)->bytes & span->bytes) && outlasts(new, *link, access)
                   ? shrink(holds, held, link, span->bytes)
                   : &(*link)->next;
}

void holds_add(const struct access *access, const struct target *target, enum async_kind kind,
               struct completion *completion)
{
    struct holds **const holds = &check_worker(here.worker)->run.holds;
    if (!*holds)
        *holds = alloc_zeroed(1, sizeof **holds);
    const bool is_shared = target->view->region->space == CUEMU_SPACE_SHARED;
    struct span span = {.offset = target->offset, .end = target->offset + access->size};
    while (next_span(target->view, &span))
        add_to_line(*holds, page_for_issuer(*holds, span.page, is_shared), &span, access, kind,
                    completion);
    if (access->kind != ACCESS_READ)
        access_end_trust(here.worker);
}

static bool may_clash(const struct hold *hold, const struct access *access)
{
    return hold->access != ACCESS_ATOMIC || access->use == USE_READ || access->use == USE_WRITE ||
           access->use == USE_VOLATILE_WRITE;
}

/* A plain write takes the place of the holds that it comes after. */
static const struct hold *check_line(struct holds *holds, struct held_page *held, enum side side,
                                     const struct span *span, const struct access *access)
{
    struct line *const line = &held->lines[side][span->line];
    for (struct hold **link = &line->holds; line->bytes & span->bytes && *link;) {
        const struct hold *const hold = *link;
        if (!(hold->bytes & span->bytes) || !may_clash(hold, access)) {
            link = &(*link)->next;
        } else if (!has_ended(hold->completion, hold, access)) {
            return hold;
        } else if (access->use != USE_WRITE && held->is_shared &&
                   is_over(hold, here.thread->block)) {
            remove_where(holds, held, is_over, here.thread->block);
            link = &line->holds;
        } else {
            link = shrink(holds, held, link, access->use == USE_WRITE ? span->bytes : 0);
        }
    }
    return NULL;
}

static struct held_byte first_byte(const struct hold *hold, const struct view *view,
                                   const struct span *span)
{
    const uint64_t offset = span->offset - span->offset % LINE_BYTES +
                            (uint64_t)__builtin_ctzll(hold->bytes & span->bytes);
    return (struct held_byte){
        .hold = hold, .region = view->region, .address = view->region->base + offset};
}

bool holds_check(const struct access *access, const struct target *target, struct held_byte *met)
{
    struct holds *const holds = check_worker(here.worker)->run.holds;
    if (!holds)
        return false;
    const bool only_reads = USES_READING >> access->use & 1;
    holds->signals += !only_reads && access->use != USE_WRITE && !access->async &&
                      target->view->region->space != CUEMU_SPACE_SHARED;
    struct span span = {.offset = target->offset,
                        .end = target->offset + access_size_inside(access, target)};
    while (next_span(target->view, &span)) {
        if (!(only_reads ? span.page->holds_loads : span.page->holds_stores))
            continue;
        struct held_page *const held = find_page(holds, span.page);
        const struct hold *hold = check_line(holds, held, WRITING, &span, access);
        if (!hold && !only_reads)
            hold = check_line(holds, held, READING, &span, access);
        if (hold) {
            *met = first_byte(hold, target->view, &span);
            return true;
        }
    }
    return false;
}

bool holds_allow_read(const struct page *page, uint64_t offset, uint32_t size)
{
    if (offset % LINE_BYTES + size > LINE_BYTES)
        return false;
    const struct held_page *const held = find_page(check_worker(here.worker)->run.holds, page);
    const struct line *const line = &held->lines[WRITING][offset % PAGE_BYTES / LINE_BYTES];
    const uint64_t bytes = bytes_in_line(offset, size);
    for (const struct hold *hold = line->bytes & bytes ? line->holds : NULL; hold;
         hold = hold->next) {
        if (!(hold->bytes & bytes))
            continue;
        if (!hold->completion->waited || is_over(hold, here.thread->block) ||
            !follows_wait(hold->completion))
            return false;
        if (hold->kind == ASYNC_BULK_LOAD && ordering_is_before(here.thread, hold->issue, false))
            *holds_landed_copy(hold->issue) =
                (struct landed_copy){.issue = hold->issue, .reader = here.mine};
    }
    return true;
}

/* A GPU keeps a thread until its own cp.async copies and products are done. */
static bool outlives(const struct hold *hold, const struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct completion *completion = hold->completion;
    if (hold->kind != ASYNC_BULK_LOAD && hold->kind != ASYNC_BULK_STORE &&
        hold->kind != ASYNC_REMOTE_STORE)
        return false;
    while (!completion->waited && completion->twin)
        completion = completion->twin;
    if (!completion->waited)
        return true;
    if (rank_of(block, completion->waited) == block->rank)
        return false;
    for (unsigned i = 0; i < plan->block_threads; i++)
        if (knows_counter(&block->threads[i], completion, completion->counter))
            return false;
    return true;
}

static bool find_in_view(struct holds *holds, const struct block *block, const struct view *view,
                         struct held_byte *met)
{
    struct span span = {.end = view->size};
    while (view->pages && next_span(view, &span))
        for (unsigned side = READING; span.page->holds_stores && side < SIDES; side++)
            for (const struct hold *hold =
                     find_page(holds, span.page)->lines[side][span.line].holds;
                 hold; hold = hold->next)
                if (outlives(hold, block)) {
                    *met = first_byte(hold, view, &span);
                    return true;
                }
    return false;
}

bool holds_find_at_exit(const struct block *block, struct held_byte *met)
{
    struct holds *const holds = check_worker(block->worker)->run.holds;
    for (size_t i = 0; holds && i < block->worker->launch->plan.shared_count; i++)
        if (find_in_view(holds, block, &check_block(block)->views[i], met))
            return true;
    return false;
}

static void free_issuer(void *value)
{
    struct issuer *const issuer = value;
    free(issuer->pages);
    free(issuer);
}

/* Unless some flag has been set meanwhile, nothing orders a later block after this one. Whatever
 * would meet its holds then races with the stamps that it left. */
void holds_finish_block(const struct block *block)
{
    struct holds *const holds = check_worker(block->worker)->run.holds;
    struct issuer *const issuer = holds ? map_put(&holds->issuers, block->rank, NULL) : NULL;
    if (!issuer)
        return;
    for (size_t i = 0; i < issuer->page_count; i++) {
        struct held_page *const held = map_get(&holds->pages, (uintptr_t)issuer->pages[i]);
        if (!held || (!held->is_shared && issuer->signals != holds->signals))
            continue;
        remove_where(holds, held, is_issued_by, block);
        if (!held->page->holds_stores)
            free(map_put(&holds->pages, (uintptr_t)held->page, NULL));
    }
    memset(holds->recent, 0, sizeof holds->recent);
    free_issuer(issuer);
}

static void free_list(struct hold *hold, bool is_live)
{
    while (hold) {
        struct hold *const next = hold->next;
        if (is_live)
            completion_release(hold->completion);
        free(hold);
        hold = next;
    }
}

static void free_page(void *value)
{
    struct held_page *const held = value;
    for (unsigned side = READING; side < SIDES; side++)
        for (unsigned line = 0; line < PAGE_LINES; line++)
            free_list(held->lines[side][line].holds, true);
    free(held);
}

void holds_finish_worker(struct worker *worker)
{
    struct holds *const holds = check_worker(worker)->run.holds;
    if (!holds)
        return;
    map_free(&holds->pages, free_page);
    map_free(&holds->issuers, free_issuer);
    free_list(holds->spare, false);
    free(holds);
    check_worker(worker)->run.holds = NULL;
}
