#include "shadow/shadow.h"

#include "base/alloc.h"
#include "shadow/packing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK_BYTES = 2 << 20, LANE_BITS = 5, MOST_TIME_BITS = 31 };

struct shadow_chunk {
    unsigned char *bytes;
    size_t dirty; /* what lies beyond is still zero */
};

const stamp_t shadow_nothing[PAGE_BYTES];

enum {
    NARROW = USES_OF_BLOCK | USES_OF_CLUSTER,
    NARROW_WRITING = NARROW & USES_ATOMIC,
    WRITING = USE_BIT(WRITE) | USES_STRONG_WRITING,
    ANY = WRITING | (USES_READING & ~USE_BIT(OBSERVED)),
};

const use_set shadow_rivals[USE_COUNT] = {
    [USE_WRITE] = ANY,
    [USE_READ] = WRITING,
    [USE_VOLATILE_WRITE] = USES_PLAIN | USE_BIT(VOLATILE_READ) | USE_BIT(VOLATILE_WRITE) | NARROW,
    [USE_VOLATILE_READ] = USE_BIT(WRITE) | USE_BIT(VOLATILE_WRITE) | NARROW_WRITING,
    [USE_POLL] = USE_BIT(WRITE) | NARROW_WRITING,
    [USE_CLUSTER_POLL] = WRITING,
    [USE_BLOCK_POLL] = WRITING,
    [USE_ATOMIC] = USES_PLAIN | NARROW,
    [USE_CLUSTER_ATOMIC] = ANY,
    [USE_BLOCK_ATOMIC] = ANY,
};

static unsigned bits_for(uint64_t count)
{
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

struct stamp_layout stamp_layout_for(uint64_t blocks, unsigned threads, uint32_t sites)
{
    struct stamp_layout layout = {.thread_shift = bits_for(sites)};
    layout.time_shift =
        layout.thread_shift + (threads > 1U << LANE_BITS ? bits_for(threads) : LANE_BITS);
    const unsigned taken = layout.time_shift + bits_for(blocks + 1);
    const unsigned left = taken < 63 ? 63 - taken : 0;
    const unsigned time_bits = left < MOST_TIME_BITS ? left : MOST_TIME_BITS;
    layout.block_shift = layout.time_shift + time_bits;
    layout.last_time = (1U << time_bits) - 1;
    return layout;
}

static struct page_table *find_table(struct shadow *shadow, uint64_t count)
{
    for (size_t i = 0; i < SHADOW_SPARE_TABLES; i++)
        if (shadow->spare_tables[i].count == count)
            return &shadow->spare_tables[i];
    return NULL;
}

static uint64_t table_count(uint64_t bytes)
{
    return shadow_page_count(bytes) + 1;
}

static struct page *take_table(struct shadow *shadow, uint64_t count)
{
    struct page_table *const spare = find_table(shadow, count);
    if (!spare)
        return calloc(count, sizeof(struct page));
    struct page *const pages = spare->pages;
    *spare = (struct page_table){0};
    return pages;
}

/* A small launch on a large buffer would spend its time clearing a whole new table. */
static void return_table(struct shadow *shadow, const struct view *view)
{
    for (size_t i = 0; i < view->touched_count; i++) {
        struct page *const page = &view->pages[view->touched[i]];
        if (page->form != FORM_ARRAYS)
            packing_free(page);
        *page = (struct page){0};
    }
    struct page_table *spare = find_table(shadow, 0);
    if (!spare)
        spare = &shadow->spare_tables[shadow->next_table++ % SHADOW_SPARE_TABLES];
    free(spare->pages);
    *spare = (struct page_table){.pages = view->pages, .count = table_count(view->size)};
}

static void free_view(void *value)
{
    struct view *const view = value;
    free(view->touched);
    free(view);
}

void shadow_reset(struct shadow *shadow, struct shadow_ledger *ledger)
{
    shadow->ledger = ledger;
    for (size_t i = 0; i < shadow->views.capacity; i++) {
        const struct view *const view = shadow->views.entries[i].value;
        if (view && view->pages)
            return_table(shadow, view);
    }
    map_free(&shadow->views, free_view);
    memset(shadow->spare, 0, sizeof shadow->spare);
    shadow->chunk = shadow->chunk_used = 0;
    shadow->node_count = shadow->spare_node = 0;
    free(shadow->unpacked);
    shadow->unpacked = NULL;
    shadow->unpacked_count = 0;
    shadow->touched_bytes = shadow->array_bytes = shadow->next_sweep_bytes = 0;
    shadow->viewed_bytes = 0;
    shadow->gaps = 0;
}

void shadow_destroy(struct shadow *shadow)
{
    shadow_reset(shadow, NULL);
    for (size_t i = 0; i < shadow->chunk_count; i++)
        munmap(shadow->chunks[i].bytes, CHUNK_BYTES);
    for (size_t i = 0; i < SHADOW_SPARE_TABLES; i++)
        free(shadow->spare_tables[i].pages);
    free(shadow->chunks);
    free(shadow->nodes);
}

/* Aligned, so that it can be one huge page: faults on small ones would cost more than the checks.
 */
static bool add_chunk(struct shadow *shadow)
{
    unsigned char *const mapping = mmap(NULL, 2 * (size_t)CHUNK_BYTES, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    const size_t skip = -(uintptr_t)mapping % CHUNK_BYTES;
    if (skip)
        munmap(mapping, skip);
    munmap(mapping + skip + CHUNK_BYTES, CHUNK_BYTES - skip);
    madvise(mapping + skip, CHUNK_BYTES, MADV_HUGEPAGE);
    APPEND(shadow->chunks, shadow->chunk_count)->bytes = mapping + skip;
    return true;
}

/* Sizes are rounded up to a power of two. */
stamp_t *shadow_take_array(struct shadow *shadow, size_t count)
{
    const unsigned size_class = bits_for(count);
    const size_t bytes = sizeof(stamp_t) << size_class;
    stamp_t *const spare = shadow->spare[size_class];
    shadow->array_bytes += bytes;
    if (spare) {
        memcpy(&shadow->spare[size_class], spare, sizeof(stamp_t *));
        return memset(spare, 0, bytes);
    }
    if (shadow->chunk_used + bytes > CHUNK_BYTES) {
        shadow->chunk++;
        shadow->chunk_used = 0;
    }
    if (shadow->chunk == shadow->chunk_count && !add_chunk(shadow))
        return NULL;
    if (!shadow->chunk_used)
        __atomic_fetch_add(&shadow->ledger->chunk_bytes, CHUNK_BYTES, __ATOMIC_RELAXED);
    struct shadow_chunk *const chunk = &shadow->chunks[shadow->chunk];
    void *const array = chunk->bytes + shadow->chunk_used;
    if (shadow->chunk_used < chunk->dirty)
        memset(array, 0, bytes);
    shadow->chunk_used += bytes;
    chunk->dirty = shadow->chunk_used > chunk->dirty ? shadow->chunk_used : chunk->dirty;
    return array;
}

void shadow_return_array(struct shadow *shadow, stamp_t *array, size_t count)
{
    shadow->array_bytes -= sizeof(stamp_t) << bits_for(count);
    memcpy(array, &shadow->spare[bits_for(count)], sizeof(stamp_t *));
    shadow->spare[bits_for(count)] = array;
}

bool shadow_has_spare_array(const struct shadow *shadow, size_t count)
{
    return shadow->spare[bits_for(count)] != NULL;
}

struct view *shadow_add_view(struct shadow *shadow, struct region *region, bool with_pages)
{
    struct page *const pages = with_pages ? take_table(shadow, table_count(region->size)) : NULL;
    if (with_pages && !pages)
        return NULL;
    struct view *const view = alloc_zeroed(1, sizeof *view);
    *view = (struct view){.region = region,
                          .size = region->size,
                          .host = region->host,
                          .written = region->written,
                          .pages = pages};
    map_put(&shadow->views, region->serial, view);
    shadow->viewed_bytes += pages ? region->size : 0;
    return view;
}

/* Lists can grow as the accesses do, so past a share of the machine's memory the check gives way
 * rather than have the process killed. */
static bool grow_nodes(struct shadow *shadow)
{
    enum { FIRST_NODES = 1024, SHARE = 4 };
    const uint64_t capacity = shadow->node_capacity ? 2ULL * shadow->node_capacity : FIRST_NODES;
    const uint64_t room = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / SHARE;
    void *const nodes = capacity > UINT32_MAX || capacity * sizeof *shadow->nodes > room
                            ? NULL
                            : reallocarray(shadow->nodes, capacity, sizeof *shadow->nodes);
    if (!nodes) {
        shadow->gaps |= GAP_LISTS;
        return false;
    }
    shadow->nodes = nodes;
    shadow->node_capacity = (uint32_t)capacity;
    return true;
}

uint32_t shadow_new_node(struct shadow *shadow, struct stamp_node node)
{
    uint32_t index = shadow->spare_node;
    if (index) {
        shadow->spare_node = shadow->nodes[index].next;
    } else {
        const bool is_full = shadow->node_count + 1 >= shadow->node_capacity;
        if (is_full && (shadow->gaps & GAP_LISTS || !grow_nodes(shadow)))
            return 0;
        index = ++shadow->node_count;
    }
    shadow->nodes[index] = node;
    return index;
}

void shadow_free_node(struct shadow *shadow, uint32_t index)
{
    shadow->nodes[index].next = shadow->spare_node;
    shadow->spare_node = index;
}

static void free_list(struct shadow *shadow, stamp_t slot)
{
    for (uint32_t at = slot & STAMP_LIST ? (uint32_t)slot : 0; at;) {
        const uint32_t next = shadow->nodes[at].next;
        shadow_free_node(shadow, at);
        at = next;
    }
}

void shadow_clear_slot(struct shadow *shadow, struct page *page, enum use use, unsigned slot,
                       size_t cell)
{
    const stamp_t old = shadow_get(page, use, slot, cell);
    if (old)
        shadow_put(shadow, page, use, slot, cell, 0);
    free_list(shadow, old);
}

static stamp_t copy_slot(struct shadow *shadow, stamp_t slot)
{
    if (!(slot & STAMP_LIST))
        return slot;
    uint32_t head = 0;
    for (uint32_t at = (uint32_t)slot; at; at = shadow->nodes[at].next) {
        const struct stamp_node node = {
            .stamp = shadow->nodes[at].stamp, .lanes = shadow->nodes[at].lanes, .next = head};
        const uint32_t copy = shadow_new_node(shadow, node);
        head = copy ? copy : head;
    }
    return head ? STAMP_LIST | head : 0;
}

static bool refine(struct shadow *shadow, struct page *page, unsigned cell_shift)
{
    const unsigned by = page->cell_shift - cell_shift;
    const size_t count = ((page->bytes - 1U) >> cell_shift) + 1;
    FOR_EACH_ARRAY (page, use, slot) {
        stamp_t *const old = page->stamps[use][slot];
        stamp_t *const fine = shadow_take_array(shadow, count);
        if (!fine)
            return false;
        for (size_t i = 0; i < count; i++)
            fine[i] = i % (1U << by) ? copy_slot(shadow, old[i >> by]) : old[i >> by];
        shadow_return_array(shadow, old, shadow_cell_count(page));
        page->stamps[use][slot] = fine;
    }
    page->cell_shift = cell_shift;
    shadow_close_fast_paths(page);
    return true;
}

void shadow_begin_arrays(struct page *page)
{
    page->form = FORM_ARRAYS;
    page->idle_sweeps = 0;
    stamp_t **const plain[] = {&page->stamps[USE_WRITE][0], &page->stamps[USE_READ][0],
                               &page->stamps[USE_READ][1]};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        *plain[i] = *plain[i] ? *plain[i] : (stamp_t *)shadow_nothing;
}

void shadow_open_fast_paths(struct page *page)
{
    const uint8_t size = 1U << page->cell_shift;
    const unsigned others = page->uses & ~USES_PLAIN;
    page->load_size = !others && !page->has_bad_reads && shadow_has_array(page, USE_READ, 0)
                          ? size | (page->holds_loads ? SIZE_HELD : 0)
                          : 0;
    page->store_size =
        !others && !page->holds_stores && shadow_has_array(page, USE_WRITE, 0) ? size : 0;
    page->atomic_size = others == USE_BIT(ATOMIC) && !page->holds_stores &&
                                shadow_has_array(page, USE_ATOMIC, 1) &&
                                shadow_has_array(page, USE_WRITE, 1)
                            ? size
                            : 0;
}

/* A page of global memory starts as runs, of which it has none. */
static void touch(struct shadow *shadow, struct view *view, uint64_t index, unsigned cell_shift)
{
    struct page *const page = &view->pages[index];
    const uint64_t left = view->size - (index << PAGE_SHIFT);
    page->is_touched = true;
    page->bytes = left < PAGE_BYTES ? left : PAGE_BYTES;
    page->cell_shift = cell_shift;
    *APPEND(view->touched, view->touched_count) = index;
    if (view->region->space == CUEMU_SPACE_SHARED) {
        shadow_begin_arrays(page);
        return;
    }
    page->form = FORM_RUNS;
    shadow->touched_bytes += page->bytes;
    __atomic_fetch_add(&shadow->ledger->touched_bytes, page->bytes, __ATOMIC_RELAXED);
}

struct page *shadow_page(struct shadow *shadow, struct view *view, uint64_t index,
                         unsigned cell_shift)
{
    struct page *const page = &view->pages[index];
    if (!page->is_touched)
        touch(shadow, view, index, cell_shift);
    const bool is_fine = cell_shift >= page->cell_shift;
    if (page->form == FORM_ARRAYS)
        page->idle_sweeps = 0;
    else if (!packing_open(shadow, page, !is_fine))
        return NULL;
    return is_fine || refine(shadow, page, cell_shift) ? page : NULL;
}

bool shadow_put(struct shadow *shadow, struct page *page, enum use use, unsigned slot, size_t cell,
                stamp_t stamp)
{
    if (page->form == FORM_RUNS) {
        packing_put(page, use, slot, cell, stamp);
        return true;
    }
    stamp_t *const array = shadow_has_array(page, use, slot)
                               ? page->stamps[use][slot]
                               : shadow_take_array(shadow, shadow_cell_count(page));
    if (!array)
        return false;
    array[cell] = stamp;
    page->stamps[use][slot] = array;
    page->uses |= 1U << use;
    return true;
}

static void free_lists(struct shadow *shadow, const struct page *page)
{
    stamp_t *const room = page->form == FORM_ARRAYS ? NULL : packing_new_room();
    FOR_EACH_ARRAY (page, use, slot) {
        const stamp_t *const array = slot ? packing_read(page, use, slot, room) : NULL;
        for (size_t cell = 0; array && cell < shadow_cell_count(page); cell++)
            free_list(shadow, array[cell]);
    }
    free(room);
}

void shadow_clear_view(struct shadow *shadow, const struct view *view)
{
    for (size_t i = 0; i < view->touched_count; i++) {
        struct page *const page = &view->pages[view->touched[i]];
        if (page->has_lists)
            free_lists(shadow, page);
        page->has_lists = page->has_bad_reads = false;
        if (page->form != FORM_ARRAYS)
            packing_free(page);
        FOR_EACH_ARRAY (page, use, slot)
            memset(page->stamps[use][slot], 0, shadow_cell_count(page) * sizeof(stamp_t));
    }
}

stamp_t shadow_last_write(const struct view *view, uint64_t offset)
{
    if (!view->pages)
        return 0;
    const struct page *const page = &view->pages[offset >> PAGE_SHIFT];
    const size_t cell = offset % PAGE_BYTES >> page->cell_shift;
    stamp_t *const room = page->form == FORM_ARRAYS ? NULL : packing_new_room();
    const stamp_t strong = packing_read(page, USE_WRITE, 1, room)[cell];
    const stamp_t last = strong ? strong : packing_read(page, USE_WRITE, 0, room)[cell];
    free(room);
    return last;
}

void shadow_mark_written(const struct shadow *shadow, bool exactly)
{
    for (size_t i = 0; i < shadow->views.capacity; i++) {
        const struct view *const view = shadow->views.entries[i].value;
        bool is_written = false;
        for (size_t t = 0; view && t < view->touched_count && !is_written; t++)
            is_written = view->pages[view->touched[t]].is_written;
        if (is_written && exactly)
            view->region->was_written = true;
        else if (is_written)
            region_forget_written(view->region);
    }
}
