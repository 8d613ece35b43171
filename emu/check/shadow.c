#include "check/shadow.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CHUNK_BYTES = 2 << 20, MOST_NODES = 1 << 24, LANE_BITS = 5, MOST_TIME_BITS = 31 };

struct shadow_chunk {
    unsigned char *bytes;
    size_t dirty; /* what lies beyond is still zero */
};

const stamp_t shadow_nothing[PAGE_BYTES];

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

static void free_view(void *value)
{
    struct view *const view = value;
    free(view->pages);
    free(view->touched);
    free(view);
}

void shadow_reset(struct shadow *shadow)
{
    map_free(&shadow->views, free_view);
    memset(shadow->spare, 0, sizeof shadow->spare);
    shadow->chunk = shadow->chunk_used = 0;
    shadow->node_count = shadow->spare_node = 0;
    shadow->is_lossy = false;
}

void shadow_destroy(struct shadow *shadow)
{
    shadow_reset(shadow);
    for (size_t i = 0; i < shadow->chunk_count; i++)
        munmap(shadow->chunks[i].bytes, CHUNK_BYTES);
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

/* Zeroed, and rounded up to a power of two. */
static stamp_t *take_array(struct shadow *shadow, size_t count)
{
    const unsigned size_class = bits_for(count);
    const size_t bytes = sizeof(stamp_t) << size_class;
    stamp_t *const spare = shadow->spare[size_class];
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
    struct shadow_chunk *const chunk = &shadow->chunks[shadow->chunk];
    void *const array = chunk->bytes + shadow->chunk_used;
    if (shadow->chunk_used < chunk->dirty)
        memset(array, 0, bytes);
    shadow->chunk_used += bytes;
    chunk->dirty = shadow->chunk_used > chunk->dirty ? shadow->chunk_used : chunk->dirty;
    return array;
}

static void return_array(struct shadow *shadow, stamp_t *array, size_t count)
{
    memcpy(array, &shadow->spare[bits_for(count)], sizeof(stamp_t *));
    shadow->spare[bits_for(count)] = array;
}

static size_t cell_count(const struct view *view, const struct page *page, unsigned cell_shift)
{
    const uint64_t left = view->size - ((uint64_t)(page - view->pages) << PAGE_SHIFT);
    return (((left < PAGE_BYTES ? left : PAGE_BYTES) - 1) >> cell_shift) + 1;
}

struct view *shadow_add_view(struct shadow *shadow, struct region *region, bool with_pages)
{
    struct page *const pages =
        with_pages ? calloc(shadow_page_count(region->size) + 1, sizeof *pages) : NULL;
    if (with_pages && !pages)
        return NULL;
    struct view *const view = alloc_zeroed(1, sizeof *view);
    *view = (struct view){region, region->size, region->host, region->written, pages, NULL, 0};
    map_put(&shadow->views, region->serial, view);
    return view;
}

uint32_t shadow_new_node(struct shadow *shadow, struct stamp_node node)
{
    uint32_t index = shadow->spare_node;
    if (index) {
        shadow->spare_node = shadow->nodes[index].next;
    } else {
        if (shadow->node_count + 1 >= shadow->node_capacity) {
            const uint32_t capacity = shadow->node_capacity ? 2 * shadow->node_capacity : 1024;
            void *const nodes =
                capacity > MOST_NODES ? NULL : reallocarray(shadow->nodes, capacity, sizeof node);
            shadow->is_lossy |= !nodes;
            if (!nodes)
                return 0;
            shadow->nodes = nodes;
            shadow->node_capacity = capacity;
        }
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

void shadow_clear_slot(struct shadow *shadow, struct page *page, enum use use, unsigned slot,
                       size_t cell)
{
    const stamp_t old = shadow_get(page, use, slot, cell);
    if (old)
        page->stamps[use][slot][cell] = 0;
    for (uint32_t at = old & STAMP_LIST ? (uint32_t)old : 0; at;) {
        const uint32_t next = shadow->nodes[at].next;
        shadow_free_node(shadow, at);
        at = next;
    }
}

static stamp_t copy_slot(struct shadow *shadow, stamp_t slot)
{
    if (!(slot & STAMP_LIST))
        return slot;
    uint32_t head = 0;
    for (uint32_t at = (uint32_t)slot; at; at = shadow->nodes[at].next) {
        const struct stamp_node node = {shadow->nodes[at].stamp, shadow->nodes[at].lanes, head};
        const uint32_t copy = shadow_new_node(shadow, node);
        head = copy ? copy : head;
    }
    return head ? STAMP_LIST | head : 0;
}

static bool refine(struct shadow *shadow, const struct view *view, struct page *page,
                   unsigned cell_shift)
{
    const unsigned by = page->cell_shift - cell_shift;
    const size_t count = cell_count(view, page, cell_shift);
    for (unsigned use = 0; use < USE_COUNT; use++)
        for (unsigned slot = 0; slot < 2; slot++) {
            if (!shadow_has_array(page, use, slot))
                continue;
            stamp_t *const old = page->stamps[use][slot];
            stamp_t *const fine = take_array(shadow, count);
            if (!fine)
                return false;
            for (size_t i = 0; i < count; i++)
                fine[i] = i % (1U << by) ? copy_slot(shadow, old[i >> by]) : old[i >> by];
            return_array(shadow, old, cell_count(view, page, page->cell_shift));
            page->stamps[use][slot] = fine;
        }
    page->cell_shift = cell_shift;
    page->load_size = page->store_size = page->atomic_size = 0;
    return true;
}

struct page *shadow_page(struct shadow *shadow, struct view *view, uint64_t index,
                         unsigned cell_shift)
{
    struct page *const page = &view->pages[index];
    if (!page->is_touched) {
        page->is_touched = true;
        page->cell_shift = cell_shift;
        page->stamps[USE_WRITE][0] = page->stamps[USE_READ][0] = page->stamps[USE_READ][1] =
            (stamp_t *)shadow_nothing;
        *APPEND(view->touched, view->touched_count) = index;
    }
    return cell_shift >= page->cell_shift || refine(shadow, view, page, cell_shift) ? page : NULL;
}

bool shadow_add_array(struct shadow *shadow, const struct view *view, struct page *page,
                      enum use use, unsigned slot)
{
    stamp_t *const array = take_array(shadow, cell_count(view, page, page->cell_shift));
    if (array) {
        page->stamps[use][slot] = array;
        page->uses |= 1U << use;
    }
    return array != NULL;
}

void shadow_clear_view(struct shadow *shadow, const struct view *view)
{
    for (size_t i = 0; i < view->touched_count; i++) {
        struct page *const page = &view->pages[view->touched[i]];
        const size_t count = cell_count(view, page, page->cell_shift);
        for (unsigned use = 0; use < USE_COUNT; use++)
            for (unsigned slot = 0; slot < 2; slot++) {
                if (!shadow_has_array(page, use, slot))
                    continue;
                for (size_t cell = 0; slot && page->has_lists && cell < count; cell++)
                    shadow_clear_slot(shadow, page, use, slot, cell);
                memset(page->stamps[use][slot], 0, count * sizeof(stamp_t));
            }
        page->has_lists = page->has_bad_reads = false;
    }
}

stamp_t shadow_last_write(const struct view *view, uint64_t offset)
{
    if (!view->pages)
        return 0;
    const struct page *const page = &view->pages[offset >> PAGE_SHIFT];
    const size_t cell = offset % PAGE_BYTES >> page->cell_shift;
    const stamp_t strong = shadow_get(page, USE_WRITE, 1, cell);
    return strong ? strong : shadow_get(page, USE_WRITE, 0, cell);
}

/* Workers that run side by side make only plain accesses to global memory. */
static bool pages_overlap(const struct view *view, const struct page *a, const struct page *b)
{
    const unsigned shift = a->cell_shift < b->cell_shift ? a->cell_shift : b->cell_shift;
    const size_t count = cell_count(view, a, shift);
    for (size_t i = 0; i < count; i++) {
        const size_t in_a = i >> (a->cell_shift - shift);
        const size_t in_b = i >> (b->cell_shift - shift);
        const stamp_t a_wrote = a->stamps[USE_WRITE][0][in_a];
        const stamp_t b_wrote = b->stamps[USE_WRITE][0][in_b];
        if ((a_wrote && (b_wrote | b->stamps[USE_READ][0][in_b])) ||
            (b_wrote && a->stamps[USE_READ][0][in_a]))
            return true;
    }
    return false;
}

bool shadow_overlaps(const struct shadow *a, const struct shadow *b)
{
    for (size_t i = 0; i < a->views.capacity; i++) {
        const struct view *const left = a->views.entries[i].value;
        const struct view *const right = left ? map_get(&b->views, a->views.entries[i].key) : NULL;
        for (size_t t = 0; right && t < left->touched_count; t++) {
            const struct page *const in_a = &left->pages[left->touched[t]];
            const struct page *const in_b = &right->pages[left->touched[t]];
            if (in_b->is_touched && (in_a->is_written || in_b->is_written) &&
                pages_overlap(left, in_a, in_b))
                return true;
        }
    }
    return false;
}

void shadow_mark_written(const struct shadow *shadow)
{
    for (size_t i = 0; i < shadow->views.capacity; i++) {
        const struct view *const view = shadow->views.entries[i].value;
        for (size_t t = 0; view && t < view->touched_count && !view->region->was_written; t++)
            view->region->was_written = view->pages[view->touched[t]].is_written;
    }
}
