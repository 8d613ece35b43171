/* shadow.h - who touched each byte in this launch, kept page by page for one worker.
 *
 * A stamp names an access: its block, the time within that block, its thread and its site. A page
 * is divided into cells as large as its smallest access so far, and has an array of stamps for
 * each kind of use that it has seen. What the stamps mean for each other is race.h's job.
 */
#ifndef CUEMU_SHADOW_SHADOW_H
#define CUEMU_SHADOW_SHADOW_H

#include "base/map.h"
#include "memory/memory.h"
#include "shadow/stride_runs.h"
#include "shadow/use.h"

/* From the top: a list tag, the block's rank + 1, time, thread, site. 0 is no access. */
typedef uint64_t stamp_t;

#define STAMP_LIST ((stamp_t)1 << 63)

struct stamp_layout {
    unsigned thread_shift, time_shift, block_shift;
    uint32_t last_time;
};

struct stamp_layout stamp_layout_for(uint64_t blocks, unsigned threads, uint32_t sites);

static inline uint32_t stamp_site_id(const struct stamp_layout *layout, stamp_t stamp)
{
    return stamp & (((stamp_t)1 << layout->thread_shift) - 1);
}

static inline unsigned stamp_thread_number(const struct stamp_layout *layout, stamp_t stamp)
{
    return (stamp & (((stamp_t)1 << layout->time_shift) - 1)) >> layout->thread_shift;
}

static inline uint64_t stamp_block_rank(const struct stamp_layout *layout, stamp_t stamp)
{
    return (stamp >> layout->block_shift) - 1;
}

/* How much of a set must be kept, so that whatever races with a member races with one that is.
 * Barriers order whole blocks, so two members in different threads stand for all. With warp
 * calls they must be in different warps. Fences can order any single thread, so all are kept. */
enum set_precision { PRECISION_BLOCKS, PRECISION_LANES, PRECISION_THREADS };

/* A set's second slot holds one stamp that completes it, or STAMP_LIST and the index of these. */
struct stamp_node {
    stamp_t stamp; /* with the warp's first thread */
    uint32_t lanes;
    uint32_t next;
};

/* See packing.h. Only arrays can take a fast path, and only global memory has the other two. */
enum __attribute__((packed)) page_form { FORM_ARRAYS, FORM_RUNS, FORM_PACKED };

/* Added to a page's load_size while asynchronous writes hold some of it: see check/holds.h. */
enum { SIZE_HELD = 1 << 7 };

struct page {
    /* The access size that may take the fast path, or 0. */
    uint8_t load_size, store_size, atomic_size;
    uint8_t cell_shift;
    bool is_touched, is_written;
    bool has_lists : 1;
    bool holds_loads : 1, holds_stores : 1; /* an asynchronous operation holds bytes here */
    /* A read here has raced, or met unwritten or held bytes. Elsewhere a full set of readers shows
     * that a further read needs no check. */
    bool has_bad_reads;
    use_set uses;        /* those with an array */
    enum page_form form; /* this and the next three are packing.h's */
    uint8_t returns;
    union {
        uint16_t idle_sweeps; /* as arrays */
        uint16_t heat;        /* as runs: how often it was opened */
    };
    uint16_t bytes; /* fewer than PAGE_BYTES at the end of an object */
    /* In a touched page of arrays, those of plain writes and reads are never NULL: until they are
     * needed they are shadow_nothing. */
    union {
        stamp_t *stamps[USE_COUNT][2];
        struct runs *runs[USE_COUNT][2];
        struct packed_array *packed[USE_COUNT][2];
    };
};

/* A worker's or a block's way to an object. */
struct view {
    struct region *region;
    uint64_t size;
    unsigned char *host;
    unsigned char *written;
    struct page *pages; /* NULL if accesses leave no shadow */
    uint64_t *touched;  /* the indices of its touched pages */
    size_t touched_count;
    /* For an object that is guessed to be read-only: see check/input_guess.h. */
    bool is_guessed, has_gap;
    uint64_t written_prefix;
};

enum { SHADOW_SIZE_CLASSES = 16, SHADOW_SPARE_TABLES = 16 };

/* The pages of a view that has gone, all untouched again. */
struct page_table {
    struct page *pages;
    uint64_t count;
};

/* What the shadows of all a launch's workers add up to. */
struct shadow_ledger {
    uint64_t chunk_bytes, touched_bytes;
};

/* What could not be recorded. */
enum shadow_gap {
    GAP_TIMES = 1 << 0,
    GAP_LISTS = 1 << 1,
    GAP_UNWRITTEN_COPY = 1 << 2,
};

struct shadow {
    struct shadow_ledger *ledger;
    struct map views; /* a region's serial -> its view */
    struct shadow_chunk *chunks;
    size_t chunk_count, chunk, chunk_used;
    stamp_t *spare[SHADOW_SIZE_CLASSES];
    struct page_table spare_tables[SHADOW_SPARE_TABLES];
    unsigned next_table; /* the one to replace if all are in use */
    struct stamp_node *nodes;
    uint32_t node_count, node_capacity, spare_node;
    struct page **unpacked; /* of global memory */
    size_t unpacked_count;
    uint64_t touched_bytes, array_bytes, next_sweep_bytes;
    uint64_t viewed_bytes; /* the sizes of the objects that have pages */
    unsigned gaps;         /* a set of enum shadow_gap */
};

extern const stamp_t shadow_nothing[PAGE_BYTES];

static inline uint64_t shadow_page_count(uint64_t bytes)
{
    return (bytes + PAGE_BYTES - 1) >> PAGE_SHIFT;
}

/* Forgets everything, and keeps the memory for the next launch. */
void shadow_reset(struct shadow *shadow, struct shadow_ledger *ledger);
void shadow_destroy(struct shadow *shadow);

/* Forgets the stamps of one object. */
void shadow_clear_view(struct shadow *shadow, const struct view *view);

/* The functions that take a view and allocate return NULL or false if memory is short. */
struct view *shadow_add_view(struct shadow *shadow, struct region *region, bool with_pages);

/* The page, as arrays or runs, with cells of at most 1 << cell_shift bytes. */
struct page *shadow_page(struct shadow *shadow, struct view *view, uint64_t index,
                         unsigned cell_shift);

/* For a page that shadow_page has just given. Adds the array if there is none. */
bool shadow_put(struct shadow *shadow, struct page *page, enum use use, unsigned slot, size_t cell,
                stamp_t stamp);

/* Marks the page as one of arrays, once each slot is an array or NULL. */
void shadow_begin_arrays(struct page *page);

/* Zeroed storage for stamps, which lasts until the next reset or its return. */
stamp_t *shadow_take_array(struct shadow *shadow, size_t count);
void shadow_return_array(struct shadow *shadow, stamp_t *array, size_t count);
bool shadow_has_spare_array(const struct shadow *shadow, size_t count);

static inline size_t shadow_cell_count(const struct page *page)
{
    return ((page->bytes - 1U) >> page->cell_shift) + 1;
}

static inline void shadow_close_fast_paths(struct page *page)
{
    page->load_size = page->store_size = page->atomic_size = 0;
}

static inline bool shadow_has_array(const struct page *page, enum use use, unsigned slot)
{
    return page->stamps[use][slot] && page->stamps[use][slot] != shadow_nothing;
}

/* For a page of arrays: opens those that its uses and its holds allow. */
void shadow_open_fast_paths(struct page *page);

/* Runs the statement with `use` and `slot` set to each array that the page has. */
#define FOR_EACH_ARRAY(page, use, slot)                                                            \
    for (unsigned(use) = 0; (page)->uses >> (use); (use)++)                                        \
        for (unsigned(slot) = 0; (slot) < 2; (slot)++)                                             \
            if (shadow_has_array(page, use, slot))

static inline stamp_t shadow_get(const struct page *page, enum use use, unsigned slot, size_t cell)
{
    if (page->form == FORM_RUNS)
        return stride_runs_get(page->runs[use][slot], cell);
    return page->stamps[use][slot] ? page->stamps[use][slot][cell] : 0;
}

/* A new node's index, or 0 if there are too many. */
uint32_t shadow_new_node(struct shadow *shadow, struct stamp_node node);
void shadow_free_node(struct shadow *shadow, uint32_t index);

/* Empties a slot, and frees its list if it has one. */
void shadow_clear_slot(struct shadow *shadow, struct page *page, enum use use, unsigned slot,
                       size_t cell);

stamp_t shadow_last_write(const struct view *view, uint64_t offset);

/* Sets was_written in each region that has been. Unless `exactly`, all its bytes count as written,
 * as they do after a launch that leaves no shadow. */
void shadow_mark_written(const struct shadow *shadow, bool exactly);

#endif
