/* packing.h - the smaller forms of a page's shadow, and when a page takes which.
 *
 * A stamp is eight bytes, whatever the size of its cell. But neighbouring cells are mostly touched
 * by neighbouring threads, so the differences between their stamps repeat. Pages that a launch has
 * left behind are compressed. Pages in use become runs, which are slower than arrays, once arrays
 * have used up the launch's allowance. No form loses anything.
 */
#ifndef CUEMU_SHADOW_PACKING_H
#define CUEMU_SHADOW_PACKING_H

#include "shadow/shadow.h"

/* Packs idle pages if the shadow holds more than its share, as one of `workers`. No pointer into a
 * page's arrays may be held across it. */
void packing_sweep(struct shadow *shadow, unsigned workers);

/* Readies a page that has no arrays for an access, as runs if it may and should be, else as
 * arrays. False if memory is short. */
bool packing_open(struct shadow *shadow, struct page *page, bool needs_arrays);

/* Whether a page of runs is due for packing_open, which counts its uses in `heat`. */
static inline bool packing_is_hot(const struct page *page)
{
    enum { HOT_USES_PER_CELL = 8 };
    return page->heat >= HOT_USES_PER_CELL * shadow_cell_count(page);
}

/* Changes a stamp of a page of runs. */
void packing_put(struct page *page, enum use use, unsigned slot, size_t cell, stamp_t stamp);

/* A packed copy of the first slot of each use, from a page in any form. */
struct page packing_copy(const struct page *page);

/* Empties a page that has no arrays. */
void packing_free(struct page *page);

/* Room for any array, to be freed. It would be too much for a kernel's stack. */
stamp_t *packing_new_room(void);

/* One array of a page. The room is used only if the page has no arrays. */
const stamp_t *packing_read(const struct page *page, enum use use, unsigned slot, stamp_t *room);

#endif
