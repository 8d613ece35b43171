/* The checks that compiled code calls, for the accesses that need nothing but their stamp moved.
 *
 * Each decides exactly as race.c would, or leaves the access to access_slowly untouched.
 */
#include "base/bits.h"
#include "check/access.h"
#include "check/bad_access.h"
#include "check/holds.h"
#include "check/locals.h"
#include "check/ordering.h"
#include "check/race.h"
#include "core/schedule.h"
#include "memory/address.h"
#include "shadow/packing.h"

#include <string.h>

#define FAST static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

FAST struct cuemu_window *window_of(uint64_t address)
{
    return windows_at(cuemu_rt_running.windows, address);
}

FAST bool is_aligned(uint64_t address, const struct cuemu_site *site, unsigned size)
{
    return !(((address - site->align_offset) & (site->alignment - 1U)) | (address & (size - 1)));
}

FAST bool is_written(const unsigned char *written, uint64_t offset, unsigned size)
{
    const unsigned char *const bits = &written[offset / 8];
    if (size >= 8)
        return (bits[0] & bits[size / 8 - 1]) == 0xff;
    return !((unsigned)~bits[0] >> offset % 8 & ((1U << size) - 1));
}

FAST void set_written(unsigned char *written, uint64_t offset, unsigned size)
{
    unsigned char *const bits = &written[offset / 8];
    if (size >= 8)
        memset(bits, 0xff, size / 8);
    else if (!here.worker->launch->parallel)
        *bits |= ((1U << size) - 1) << offset % 8;
    else if (!is_written(written, offset, size))
        __atomic_fetch_or(bits, ((1U << size) - 1) << offset % 8, __ATOMIC_RELAXED);
}

/* An object that is guessed to be read-only may have unwritten bytes, such as a row's padding. */
FAST bool reads_beyond_gap(const struct cuemu_window *window, uint64_t offset, uint32_t size)
{
    const struct view *const view = window->region;
    return view && view->has_gap && offset < view->size && size <= view->size - offset &&
           bits_count(window->written, offset, size) == size;
}

static bool spans_cells(const struct cuemu_window *window, uint64_t offset, uint32_t size,
                        const struct cuemu_site *site, enum access_kind kind);

/* An access to one cell of a page of runs, in which no cell has two readers. */
static bool moves_run(const struct cuemu_window *window, uint64_t offset,
                      const struct cuemu_site *site, enum access_kind kind)
{
    if (offset >= window->checked_limit || site->size > window->checked_limit - offset)
        return false;
    struct page *const page = (struct page *)window->pages + (offset >> PAGE_SHIFT);
    if (page->form != FORM_RUNS || page->holds_stores || site->size != 1U << page->cell_shift ||
        offset & (site->size - 1) || page->uses & ~(USE_BIT(WRITE) | USE_BIT(READ)) ||
        page->runs[USE_READ][1] || packing_is_hot(page) || site->flags & CUEMU_SITES_SPECIAL)
        return false;
    if (kind == ACCESS_READ
            ? page->has_bad_reads ||
                  (window->written && !is_written(window->written, offset, site->size))
            : !page->is_written)
        return false;
    const size_t cell = offset % PAGE_BYTES >> page->cell_shift;
    const stamp_t reader = stride_runs_get(page->runs[USE_READ][0], cell);
    if (!ordering_is_plainly_before(reader) ||
        !ordering_is_plainly_before(stride_runs_get(page->runs[USE_WRITE][0], cell)))
        return false;
    page->heat++;
    packing_put(page, kind == ACCESS_READ ? USE_READ : USE_WRITE, 0, cell, here.mine | site->id);
    if (kind == ACCESS_READ)
        return true;
    if (reader)
        packing_put(page, USE_READ, 0, cell, 0);
    if (window->written)
        set_written(window->written, offset, site->size);
    here.last_store = site;
    return true;
}

/* Accesses that are not one cell of a window's shadow: wider ones, unchecked objects, locals, and
 * all the rest. */
__attribute__((noinline)) static void *
access_otherwise(uint64_t address, const struct cuemu_site *site, enum access_kind kind)
{
    const uint32_t size = site->size;
    if (cuemu_rt_running.windows == windows_closed ||
        (address - site->align_offset) & (site->alignment - 1U))
        return access_slowly(address, site, kind);
    void *const local = locals_reach(address, size);
    if (local)
        return local;
    const struct cuemu_window *const window = window_of(address);
    const uint64_t offset = address - window->base;
    const uint64_t limit = kind == ACCESS_READ ? window->load_limit : window->store_limit;
    if (site->flags & (CUEMU_SITE_VOLATILE | CUEMU_SITE_PLAIN_SPIN))
        return access_slowly(address, site, kind);
    if ((offset < limit && size <= limit - offset) ||
        (kind == ACCESS_READ && reads_beyond_gap(window, offset, size)) ||
        spans_cells(window, offset, size, site, kind) || moves_run(window, offset, site, kind))
        return window->host + offset;
    return access_slowly(address, site, kind);
}

/* The second reader of a cell, in a kernel with warp calls: often the next lane of the same warp.
 */
FAST bool joins_its_warp(stamp_t second, stamp_t stamp)
{
    if (!(second & STAMP_LIST))
        return false;
    struct stamp_node *const node = &check_worker(here.worker)->shadow.nodes[(uint32_t)second];
    const unsigned lane = cuemu_rt_running.lane;
    if (node->stamp + ((stamp_t)lane << here.worker->launch->plan.stamps.thread_shift) != stamp)
        return false;
    node->lanes |= 1U << lane;
    return true;
}

FAST bool is_full_set(const struct page *page, enum use use, size_t cell)
{
    return page->stamps[use][1][cell] - here.epoch_floor < here.epoch_span;
}

/* Adds the access to a set that is not full. */
FAST bool join_set(const struct page *page, enum use use, size_t cell,
                   const struct cuemu_site *site)
{
    const stamp_t first = page->stamps[use][0][cell];
    if (ordering_is_plainly_before(first)) {
        page->stamps[use][0][cell] = here.mine | site->id;
        return true;
    }
    const stamp_t second = page->stamps[use][1][cell];
    const bool spans_blocks = (int64_t)second > 0 && (first ^ second) & here.block_mask;
    if (spans_blocks && (first & here.block_mask) == here.block_floor)
        return true;
    if (!spans_blocks && (!here.two_readers_suffice || page->stamps[use][1] == shadow_nothing))
        return joins_its_warp(second, here.mine | site->id);
    page->stamps[use][1][cell] = here.mine | site->id;
    return true;
}

FAST const struct page *page_of(const struct cuemu_window *window, uint64_t offset)
{
    return (const struct page *)window->pages + (offset >> PAGE_SHIFT);
}

FAST bool may_read(const struct cuemu_window *window, uint64_t offset, unsigned size)
{
    return ordering_is_plainly_before(
               page_of(window, offset)->stamps[USE_WRITE][0][offset % PAGE_BYTES / size]) &&
           (!window->written || is_written(window->written, offset, size));
}

/* Until the next barrier, reads of cells whose sets are full need no call at all. Such cells mostly
 * fill from the start of an object, so the window's own limit can say how far they reach. */
__attribute__((noinline)) static void *extend_trust(struct cuemu_window *window, unsigned size,
                                                    void *result)
{
    struct check_worker *const check = check_worker(here.worker);
    /* An input is never written, so one reader is enough, and for the whole launch. */
    const bool is_input = ((const struct view *)window->region)->is_guessed;
    if (!window->load_limit && !is_input) {
        if (check->trusted_count == MOST_TRUSTED_WINDOWS)
            return result;
        check->trusted[check->trusted_count++] = window;
    }
    /* It has just been seen that the first cell is full. */
    uint64_t end = window->load_limit + size;
    while (end + size <= window->checked_limit &&
           (page_of(window, end)->load_size & ~SIZE_HELD) == size &&
           (is_input ? page_of(window, end)->stamps[USE_READ][0][end % PAGE_BYTES / size] != 0
                     : is_full_set(page_of(window, end), USE_READ, end % PAGE_BYTES / size)))
        end += size;
    window->load_limit = end;
    return result;
}

FAST void *finish_load(struct cuemu_window *window, uint64_t offset, unsigned size)
{
    if (offset == window->load_limit &&
        is_full_set(page_of(window, offset), USE_READ, offset % PAGE_BYTES / size))
        return extend_trust(window, size, window->host + offset);
    return window->host + offset;
}

/* A second try at one cell, in case asynchronous writes hold bytes of its page. */
FAST void *load_beside_holds(uint64_t address, const struct cuemu_site *site, unsigned size)
{
    struct cuemu_window *const window = window_of(address);
    const uint64_t offset = address - window->base;
    const struct page *const page = page_of(window, offset);
    const size_t cell = offset % PAGE_BYTES / size;
    if (page->load_size == (size | SIZE_HELD) &&
        (is_full_set(page, USE_READ, cell) ||
         (holds_has_landed(page->stamps[USE_WRITE][0][cell]) &&
          (!window->written || is_written(window->written, offset, size)) &&
          join_set(page, USE_READ, cell, site))))
        return finish_load(window, offset, size);
    return access_otherwise(address, site, ACCESS_READ);
}

typedef void *sized_load(uint64_t address, const struct cuemu_site *site);

FAST void *load(uint64_t address, const struct cuemu_site *site, unsigned size,
                sized_load *otherwise)
{
    struct cuemu_window *const window = window_of(address);
    const uint64_t offset = address - window->base;
    if ((offset | (size - 1)) < window->load_limit && is_aligned(address, site, size))
        return window->host + offset;
    if (LIKELY((offset | (size - 1)) < window->checked_limit && is_aligned(address, site, size))) {
        const struct page *const page = page_of(window, offset);
        const size_t cell = offset % PAGE_BYTES / size;
        if (LIKELY(page->load_size == size) &&
            (is_full_set(page, USE_READ, cell) ||
             (may_read(window, offset, size) && join_set(page, USE_READ, cell, site))))
            return finish_load(window, offset, size);
        return otherwise(address, site);
    }
    return access_otherwise(address, site, ACCESS_READ);
}

void *access_atomic_quickly(uint64_t address, const struct cuemu_site *site, bool *is_shared)
{
    enum { SIZE = 4 };
    const struct cuemu_window *const window = window_of(address);
    const uint64_t offset = address - window->base;
    if (address % SIZE || check_block(here.thread->block)->run.has_knowledge)
        return NULL;
    *is_shared = window->region &&
                 ((const struct view *)window->region)->region->space == CUEMU_SPACE_SHARED;
    if ((offset | (SIZE - 1)) < window->store_limit)
        return window->host + offset;
    if ((offset | (SIZE - 1)) >= window->checked_limit)
        return NULL;
    const struct page *const page = page_of(window, offset);
    const size_t cell = offset % PAGE_BYTES / SIZE;
    if (page->atomic_size != SIZE || !may_read(window, offset, SIZE) ||
        !ordering_is_plainly_before(page->stamps[USE_READ][0][cell]) ||
        !ordering_is_plainly_before(page->stamps[USE_READ][1][cell]) ||
        !(is_full_set(page, USE_ATOMIC, cell) || join_set(page, USE_ATOMIC, cell, site)))
        return NULL;
    page->stamps[USE_WRITE][1][cell] = here.mine | site->id;
    return window->host + offset;
}

/* The bytes must have been written. */
FAST bool record_read(const struct page *page, size_t cell, const struct cuemu_site *site)
{
    return is_full_set(page, USE_READ, cell) ||
           (ordering_is_plainly_before(page->stamps[USE_WRITE][0][cell]) &&
            join_set(page, USE_READ, cell, site));
}

FAST bool record_write(const struct page *page, size_t cell, const struct cuemu_site *site)
{
    const stamp_t first = page->stamps[USE_READ][0][cell];
    const stamp_t second = page->stamps[USE_READ][1][cell];
    if (!ordering_is_plainly_before(page->stamps[USE_WRITE][0][cell]) ||
        !ordering_is_plainly_before(first) || !ordering_is_plainly_before(second))
        return false;
    if (first)
        page->stamps[USE_READ][0][cell] = 0;
    if (second)
        page->stamps[USE_READ][1][cell] = 0;
    page->stamps[USE_WRITE][0][cell] = here.mine | site->id;
    return true;
}

FAST void *store(uint64_t address, const struct cuemu_site *site, unsigned size)
{
    const struct cuemu_window *const window = window_of(address);
    const uint64_t offset = address - window->base;
    if (LIKELY((offset | (size - 1)) < window->checked_limit && is_aligned(address, site, size))) {
        const struct page *const page = page_of(window, offset);
        if (LIKELY(page->store_size == size &&
                   record_write(page, offset % PAGE_BYTES / size, site))) {
            if (window->written)
                set_written(window->written, offset, size);
            here.last_store = site;
            return window->host + offset;
        }
    }
    return access_otherwise(address, site, ACCESS_WRITE);
}

/* For a cell that barriers alone may not settle, as in a pipeline's buffer. */
FAST bool record_cell(const struct cuemu_window *window, uint64_t offset,
                      const struct cuemu_site *site, enum access_kind kind)
{
    struct page *const page = (struct page *)window->pages + (offset >> PAGE_SHIFT);
    const size_t cell = offset % PAGE_BYTES >> page->cell_shift;
    return (kind == ACCESS_READ ? record_read(page, cell, site) : record_write(page, cell, site)) ||
           race_record_plain(window->region, page, cell, site, kind);
}

/* If a cell turns out to need the slow path, those before it are merely recorded twice. */
static bool spans_cells(const struct cuemu_window *window, uint64_t offset, uint32_t size,
                        const struct cuemu_site *site, enum access_kind kind)
{
    if (offset >= window->checked_limit || size > window->checked_limit - offset ||
        offset % PAGE_BYTES + size > PAGE_BYTES || site->flags & CUEMU_SITES_SPECIAL)
        return false;
    const struct page *const page = page_of(window, offset);
    const unsigned cell_bytes =
        kind == ACCESS_READ ? page->load_size & ~SIZE_HELD : page->store_size;
    if (!cell_bytes || size < cell_bytes || (offset | size) & (cell_bytes - 1) ||
        (kind == ACCESS_READ && page->holds_loads && !holds_allow_read(page, offset, size)))
        return false;
    for (uint64_t at = offset; at < offset + size; at += cell_bytes)
        if ((kind == ACCESS_READ && window->written &&
             !is_written(window->written, at, cell_bytes)) ||
            !record_cell(window, at, site, kind))
            return false;
    if (kind == ACCESS_WRITE) {
        if (window->written)
            bits_set(window->written, offset, size, true);
        here.last_store = site;
    }
    return true;
}

void *access_quickly(uint64_t address, uint32_t size, const struct cuemu_site *site,
                     enum access_kind kind)
{
    const struct cuemu_window *const window = window_of(address);
    const uint64_t offset = address - window->base;
    const uint64_t limit = kind == ACCESS_READ ? window->load_limit : window->store_limit;
    const bool is_open = offset < limit && size <= limit - offset;
    return is_open || spans_cells(window, offset, size, site, kind) ? window->host + offset : NULL;
}

#define SIZED_CHECKS(size)                                                                         \
    __attribute__((noinline)) static void *load_beside_holds##size(uint64_t address,               \
                                                                   const struct cuemu_site *site)  \
    {                                                                                              \
        return load_beside_holds(address, site, size);                                             \
    }                                                                                              \
    void *cuemu_rt_load##size(const void *address, const struct cuemu_site *site)                  \
    {                                                                                              \
        return load((uintptr_t)address, site, size, load_beside_holds##size);                      \
    }                                                                                              \
    void *cuemu_rt_store##size(void *address, const struct cuemu_site *site)                       \
    {                                                                                              \
        return store((uintptr_t)address, site, size);                                              \
    }

SIZED_CHECKS(1)
SIZED_CHECKS(2)
SIZED_CHECKS(4)
SIZED_CHECKS(8)
SIZED_CHECKS(16)

void *cuemu_rt_load(const void *address, const struct cuemu_site *site)
{
    return access_otherwise((uintptr_t)address, site, ACCESS_READ);
}

void *cuemu_rt_store(void *address, const struct cuemu_site *site)
{
    return access_otherwise((uintptr_t)address, site, ACCESS_WRITE);
}

void *cuemu_rt_local(void *real, const struct cuemu_variable *variable)
{
    return address_pointer(
        address_of_local(variable, (uintptr_t)real, here.stack_top, here.thread->number));
}

void *cuemu_rt_local_fault(int64_t offset, const struct cuemu_site *site)
{
    struct thread *const thread = schedule_caller(site);
    const struct access access = {
        .site = site,
        .address = (uint64_t)offset,
        .size = site->size,
        .alignment = site->alignment ? site->alignment : 1,
        .align_offset = site->align_offset,
        .kind = site->flags & CUEMU_SITE_STORE ? ACCESS_WRITE : ACCESS_READ,
    };
    bad_access_report_local(thread, &access, site->variable, offset);
    return access_scratch(&access);
}
