#include "shadow/packing.h"

#include "base/alloc.h"

#include <lz4.h>
#include <stdlib.h>
#include <string.h>

enum {
    UNPACKED_BYTES = 16 << 20, /* what all workers together may hold without packing, */
    UNPACKED_PER_BYTE = 2,     /* and this much more for each byte that they have touched */
    LEAST_GROWTH = 1 << 20,    /* between two sweeps */
    MOST_RETURNS = 7,
};

enum {
    ARRAY_BYTES = 24 << 20,   /* the allowance for arrays in use, */
    ARRAY_PER_BYTE = 4,       /* and this much more for each byte touched, */
    HOT_BYTES = 8 << 20,      /* and this much more for pages that are used over and over */
    LEAST_CELLS_PER_RUN = 16, /* on average; more runs are slow to change, and save little */
    RAGGED = UINT16_MAX,      /* the heat of a page that has more */
};

struct packed_array {
    int size;
    char bytes[];
};

struct workspace {
    LZ4_stream_t state;
    stamp_t differences[PAGE_BYTES];
    char bytes[LZ4_COMPRESSBOUND(PAGE_BYTES * sizeof(stamp_t))];
};

stamp_t *packing_new_room(void)
{
    return alloc_resize(NULL, PAGE_BYTES, sizeof(stamp_t));
}

static struct packed_array *pack_array(const stamp_t *array, size_t count)
{
    struct workspace *const work = alloc_resize(NULL, 1, sizeof *work);
    work->differences[0] = array[0];
    for (size_t i = 1; i < count; i++)
        work->differences[i] = array[i] - array[i - 1];
    const int size =
        LZ4_compress_fast_extState(&work->state, (const char *)work->differences, work->bytes,
                                   (int)(count * sizeof(stamp_t)), sizeof work->bytes, 1);
    struct packed_array *const packed = alloc_resize(NULL, sizeof *packed + (size_t)size, 1);
    packed->size = size;
    memcpy(packed->bytes, work->bytes, (size_t)size);
    free(work);
    return packed;
}

static stamp_t *unpack_array(const struct packed_array *packed, size_t count, stamp_t *array)
{
    const int bytes = (int)(count * sizeof(stamp_t));
    if (LZ4_decompress_safe(packed->bytes, (char *)array, packed->size, bytes) != bytes)
        internal_error("a packed page of the shadow is damaged");
    for (size_t i = 1; i < count; i++)
        array[i] += array[i - 1];
    return array;
}

const stamp_t *packing_read(const struct page *page, enum use use, unsigned slot, stamp_t *room)
{
    if (!shadow_has_array(page, use, slot))
        return shadow_nothing;
    if (page->form == FORM_ARRAYS)
        return page->stamps[use][slot];
    if (page->form == FORM_PACKED)
        return unpack_array(page->packed[use][slot], shadow_cell_count(page), room);
    stride_runs_to_array(page->runs[use][slot], room, shadow_cell_count(page));
    return room;
}

struct page packing_copy(const struct page *page)
{
    struct page copy = {.cell_shift = page->cell_shift,
                        .bytes = page->bytes,
                        .uses = page->uses,
                        .is_written = page->is_written,
                        .form = FORM_PACKED};
    stamp_t *const room = packing_new_room();
    for (unsigned use = 0; use < USE_COUNT; use++)
        if (shadow_has_array(page, use, 0))
            copy.packed[use][0] =
                pack_array(packing_read(page, use, 0, room), shadow_cell_count(page));
    free(room);
    return copy;
}

void packing_free(struct page *page)
{
    FOR_EACH_ARRAY (page, use, slot)
        free(page->packed[use][slot]);
    memset(page->packed, 0, sizeof page->packed);
    page->uses = 0;
}

static void pack(struct shadow *shadow, struct page *page)
{
    FOR_EACH_ARRAY (page, use, slot) {
        stamp_t *const array = page->stamps[use][slot];
        page->packed[use][slot] = pack_array(array, shadow_cell_count(page));
        shadow_return_array(shadow, array, shadow_cell_count(page));
    }
    page->form = FORM_PACKED;
}

static bool make_arrays(struct shadow *shadow, struct page *page)
{
    struct page fresh = *page;
    FOR_EACH_ARRAY (page, use, slot) {
        fresh.stamps[use][slot] = shadow_take_array(shadow, shadow_cell_count(page));
        if (!fresh.stamps[use][slot])
            return false;
        packing_read(page, use, slot, fresh.stamps[use][slot]);
    }
    fresh.returns += page->form == FORM_PACKED && page->returns < MOST_RETURNS;
    packing_free(page);
    *page = fresh;
    shadow_begin_arrays(page);
    *APPEND(shadow->unpacked, shadow->unpacked_count) = page;
    return true;
}

static size_t most_runs(const struct page *page)
{
    return shadow_cell_count(page) / LEAST_CELLS_PER_RUN;
}

/* From a packed page. False, with nothing changed, if it would take too many. */
static bool make_runs(struct page *page)
{
    struct page fresh = *page;
    memset(fresh.runs, 0, sizeof fresh.runs);
    fresh.form = FORM_RUNS;
    fresh.heat = 0;
    stamp_t *const room = packing_new_room();
    bool fits = true;
    FOR_EACH_ARRAY (page, use, slot) {
        if (fits)
            fresh.runs[use][slot] = stride_runs_from_array(
                packing_read(page, use, slot, room), shadow_cell_count(page), most_runs(page));
        fits = fresh.runs[use][slot] != NULL;
    }
    free(room);
    packing_free(fits ? page : &fresh);
    if (fits)
        *page = fresh;
    return fits;
}

/* Workers that share a page each count it, so their sum can pass the size of the objects. */
static bool can_afford_arrays(const struct shadow *shadow, const struct page *page, bool is_hot)
{
    const uint64_t sum = __atomic_load_n(&shadow->ledger->touched_bytes, __ATOMIC_RELAXED);
    const uint64_t touched = sum < shadow->viewed_bytes ? sum : shadow->viewed_bytes;
    return __atomic_load_n(&shadow->ledger->chunk_bytes, __ATOMIC_RELAXED) <
               ARRAY_BYTES + ARRAY_PER_BYTE * touched + (is_hot ? HOT_BYTES : 0) ||
           shadow_has_spare_array(shadow, shadow_cell_count(page));
}

bool packing_open(struct shadow *shadow, struct page *page, bool needs_arrays)
{
    const bool is_runs = page->form == FORM_RUNS;
    const bool is_hot = is_runs && packing_is_hot(page);
    if (needs_arrays || (is_runs && page->heat == RAGGED) ||
        can_afford_arrays(shadow, page, is_hot) || (!is_runs && !make_runs(page)))
        return make_arrays(shadow, page);
    page->heat = is_hot ? 0 : page->heat + 1;
    return true;
}

void packing_put(struct page *page, enum use use, unsigned slot, size_t cell, stamp_t stamp)
{
    struct runs *const runs = stride_runs_put(page->runs[use][slot], cell, stamp);
    page->runs[use][slot] = runs;
    page->uses |= 1U << use;
    if (runs->count > most_runs(page))
        page->heat = RAGGED;
}

/* Each time a page is needed again it must rest four times as long, so that one which is in use
 * throughout is packed only a few times. */
static bool has_rested(const struct page *page)
{
    return page->idle_sweeps > 1U << 2 * page->returns;
}

void packing_sweep(struct shadow *shadow, unsigned workers)
{
    const uint64_t share = (UNPACKED_BYTES + UNPACKED_PER_BYTE * shadow->touched_bytes) / workers;
    if (shadow->array_bytes <= share || shadow->array_bytes < shadow->next_sweep_bytes)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < shadow->unpacked_count; i++) {
        struct page *const page = shadow->unpacked[i];
        /* The next access takes the slow path, which notes that the page is in use. */
        shadow_close_fast_paths(page);
        page->idle_sweeps++;
        if (has_rested(page))
            pack(shadow, page);
        else
            shadow->unpacked[kept++] = page;
    }
    shadow->unpacked_count = kept;
    shadow->next_sweep_bytes = shadow->array_bytes + shadow->array_bytes / 16 + LEAST_GROWTH;
}
