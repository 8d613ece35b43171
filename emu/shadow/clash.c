#include "shadow/clash.h"

#include "shadow/packing.h"

#include <stdlib.h>

/* A set's first slot is in use whenever the set has a member. */
static bool clash_in_sets(const struct page *a, enum use use_a, const struct page *b,
                          enum use use_b)
{
    stamp_t *const room_a = a->form == FORM_ARRAYS ? NULL : packing_new_room();
    stamp_t *const room_b = b->form == FORM_ARRAYS ? NULL : packing_new_room();
    const stamp_t *const in_a = packing_read(a, use_a, 0, room_a);
    const stamp_t *const in_b = packing_read(b, use_b, 0, room_b);
    const size_t step =
        (size_t)1 << (a->cell_shift < b->cell_shift ? a->cell_shift : b->cell_shift);
    size_t at = 0;
    while (at < a->bytes && !(in_a[at >> a->cell_shift] && in_b[at >> b->cell_shift]))
        at += step;
    free(room_a);
    free(room_b);
    return at < a->bytes;
}

static bool clash_in_pages(const struct page *a, const struct page *b)
{
    for (unsigned mine = a->uses; mine; mine &= mine - 1) {
        const enum use use = __builtin_ctz(mine);
        for (unsigned theirs = shadow_rivals[use] & b->uses; theirs; theirs &= theirs - 1)
            if (clash_in_sets(a, use, b, __builtin_ctz(theirs)))
                return true;
    }
    return false;
}

bool clash_in_shadows(const struct shadow *a, const struct shadow *b)
{
    for (size_t i = 0; i < a->views.capacity; i++) {
        const struct view *const left = a->views.entries[i].value;
        const struct view *const right = left ? map_get(&b->views, a->views.entries[i].key) : NULL;
        for (size_t t = 0; right && t < left->touched_count; t++)
            if (clash_in_pages(&left->pages[left->touched[t]], &right->pages[left->touched[t]]))
                return true;
    }
    return false;
}
