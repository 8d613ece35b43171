#include "launch/footprint.h"

#include "base/alloc.h"
#include "check/race.h"
#include "shadow/packing.h"

#include <stdlib.h>

/* A set's first slot is in use whenever the set has a member. */
static struct byte_set bytes_with_stamps(const struct page *page, const stamp_t *stamps)
{
    struct byte_set set = {0};
    const size_t count = shadow_cell_count(page);
    for (size_t cell = 0; cell < count; cell++) {
        const size_t first = cell;
        while (cell < count && stamps[cell])
            cell++;
        if (cell > first)
            byte_set_add(&set, first << page->cell_shift,
                         cell < count ? cell << page->cell_shift : page->bytes);
    }
    return set;
}

/* Packs only the cells from the set's first byte to its last, as a short page of their own. */
static struct footprint_stamps pack_stamps(const struct page *page, const stamp_t *stamps,
                                           const struct byte_set *set)
{
    struct page part = {
        .cell_shift = page->cell_shift, .bytes = set->end - set->first, .form = FORM_ARRAYS};
    part.stamps[USE_WRITE][0] = (stamp_t *)stamps + (set->first >> page->cell_shift);
    return (struct footprint_stamps){.packed = packing_copy(&part).packed[USE_WRITE][0],
                                     .first = set->first,
                                     .bytes = part.bytes,
                                     .cell_shift = part.cell_shift};
}

struct writer footprint_user(const struct footprint *footprint,
                             const struct footprint_stamps *stamps, size_t offset)
{
    struct page part = {
        .cell_shift = stamps->cell_shift, .bytes = stamps->bytes, .form = FORM_PACKED};
    part.packed[USE_WRITE][0] = stamps->packed;
    stamp_t *const room = packing_new_room();
    const stamp_t stamp =
        packing_read(&part, USE_WRITE, 0, room)[(offset - stamps->first) >> stamps->cell_shift];
    free(room);
    return race_decode(footprint->key, stamp);
}

static void add_page(struct footprint *footprint, const struct view *view, uint64_t index)
{
    const struct page *const page = &view->pages[index];
    stamp_t *const room = page->form == FORM_ARRAYS ? NULL : packing_new_room();
    for (unsigned rest = page->uses & ~USE_BIT(OBSERVED); rest; rest &= rest - 1) {
        const enum use use = __builtin_ctz(rest);
        const stamp_t *const stamps = packing_read(page, use, 0, room);
        const struct byte_set bytes = bytes_with_stamps(page, stamps);
        if (!byte_set_is_empty(&bytes))
            *APPEND(footprint->pages, footprint->page_count) =
                (struct footprint_page){.serial = view->region->serial,
                                        .address = view->region->base + (index << PAGE_SHIFT),
                                        .use = use,
                                        .bytes = bytes,
                                        .stamps = pack_stamps(page, stamps, &bytes)};
    }
    free(room);
}

static void add_shadow(struct footprint *footprint, const struct launch_config *config,
                       const struct shadow *shadow)
{
    for (size_t i = 0; i < shadow->views.capacity; i++) {
        const struct view *const view = shadow->views.entries[i].value;
        if (!view || !access_is_in_footprint(config, view->region))
            continue;
        for (size_t t = 0; t < view->touched_count; t++)
            add_page(footprint, view, view->touched[t]);
    }
}

struct footprint *footprint_take(const struct launch *launch)
{
    struct footprint *const footprint = alloc_zeroed(1, sizeof *footprint);
    footprint->has_fences = launch->plan.precision == PRECISION_THREADS;
    for (unsigned i = 0; i < launch->run.worker_count; i++)
        add_shadow(footprint, &launch->plan.config, &check_worker(launch->workers[i])->shadow);
    footprint->key = alloc_zeroed(1, sizeof *footprint->key);
    *footprint->key = race_key(launch);
    seed_order_init(&footprint->key->order, launch->plan.config.grid, launch->plan.cluster,
                    &launch->device->options);
    return footprint;
}

void footprint_free(struct footprint *footprint)
{
    if (!footprint)
        return;
    for (size_t i = 0; i < footprint->page_count; i++) {
        byte_set_free(&footprint->pages[i].bytes);
        free(footprint->pages[i].stamps.packed);
    }
    free(footprint->pages);
    seed_order_free(&footprint->key->order);
    free(footprint->key);
    free(footprint);
}
