#include "check/undo.h"

#include "base/bits.h"
#include "shadow/packing.h"

#include <stdlib.h>
#include <string.h>

struct saved_page {
    struct region *region;
    uint64_t offset, size;
    bool is_blank;         /* never written, so nothing follows */
    unsigned char bytes[]; /* the data, and then its part of the bitmap */
};

bool undo_save(struct launch *launch, struct region *region, uint64_t page)
{
    struct check_launch *const check = check_launch(launch);
    const uint64_t offset = page << PAGE_SHIFT;
    const uint64_t size = region->size - offset < PAGE_BYTES ? region->size - offset : PAGE_BYTES;
    const uint64_t key = region->base + offset;
    pthread_mutex_lock(&check->lock);
    struct saved_page *saved = map_get(&check->undo, key);
    if (!saved) {
        const bool is_blank = region_count_written(region, offset, size) == 0;
        saved = malloc(sizeof *saved + (is_blank ? 0 : size + bits_bytes(size)));
        if (saved) {
            *saved = (struct saved_page){
                .region = region, .offset = offset, .size = size, .is_blank = is_blank};
            map_put(&check->undo, key, saved);
        }
        if (saved && !is_blank)
            memcpy(saved->bytes, region->host + offset, size);
        if (saved && !is_blank && region->written)
            memcpy(saved->bytes + size, region->written + offset / 8, (size + 7) / 8);
    }
    pthread_mutex_unlock(&check->lock);
    return saved != NULL;
}

static void restore_page(const struct saved_page *saved)
{
    const struct region *const region = saved->region;
    if (saved->is_blank) {
        memset(region->host + saved->offset, 0, saved->size);
        bits_set(region->written, saved->offset, saved->size, false);
    } else {
        memcpy(region->host + saved->offset, saved->bytes, saved->size);
        if (region->written)
            memcpy(region->written + saved->offset / 8, saved->bytes + saved->size,
                   (saved->size + 7) / 8);
    }
}

static void restore_cells(const struct saved_page *saved, const struct page *page)
{
    const size_t cell_bytes = (size_t)1 << page->cell_shift;
    stamp_t *const room = packing_new_room();
    for (unsigned rest = page->uses & ~USES_READING; rest; rest &= rest - 1) {
        const stamp_t *const stamps = packing_read(page, __builtin_ctz(rest), 0, room);
        for (size_t at = 0; at < saved->size; at += cell_bytes)
            if (stamps[at >> page->cell_shift])
                memcpy(saved->region->host + saved->offset + at, saved->bytes + at, cell_bytes);
    }
    free(room);
}

/* Another host thread may have written the rest of the page meanwhile. */
static void restore_own_writes(const struct launch *launch, const struct saved_page *saved)
{
    for (unsigned i = 0; i < launch->run.worker_count; i++) {
        const struct view *const view =
            map_get(&check_worker(launch->workers[i])->shadow.views, saved->region->serial);
        if (view && view->pages)
            restore_cells(saved, &view->pages[saved->offset >> PAGE_SHIFT]);
    }
}

void undo_restore(struct launch *launch)
{
    const struct map *const pages = &check_launch(launch)->undo;
    for (size_t i = 0; i < pages->capacity; i++) {
        const struct saved_page *const saved = pages->entries[i].value;
        if (saved && saved->region->is_real && !saved->region->written &&
            !launch->device->driver.run)
            restore_own_writes(launch, saved);
        else if (saved)
            restore_page(saved);
    }
    undo_forget(launch);
}

void undo_forget(struct launch *launch)
{
    map_free(&check_launch(launch)->undo, free);
}
