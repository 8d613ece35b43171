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
    const uint64_t offset = page << PAGE_SHIFT;
    const uint64_t size = region->size - offset < PAGE_BYTES ? region->size - offset : PAGE_BYTES;
    const uint64_t key = region->base + offset;
    pthread_mutex_lock(&launch->lock);
    struct saved_page *saved = map_get(&launch->undo, key);
    if (!saved) {
        const bool is_blank = region_count_written(region, offset, size) == 0;
        saved = malloc(sizeof *saved + (is_blank ? 0 : size + bits_bytes(size)));
        if (saved) {
            *saved = (struct saved_page){region, offset, size, is_blank};
            map_put(&launch->undo, key, saved);
        }
        if (saved && !is_blank)
            memcpy(saved->bytes, region->host + offset, size);
        if (saved && !is_blank && region->written)
            memcpy(saved->bytes + size, region->written + offset / 8, (size + 7) / 8);
    }
    pthread_mutex_unlock(&launch->lock);
    return saved != NULL;
}

static bool save_region(struct launch *launch, struct region *region)
{
    if (!region || !region->host || module_is_read_only(launch->module, region->base, 1))
        return true;
    for (uint64_t page = 0; page < shadow_page_count(region->size); page++)
        if (!undo_save(launch, region, page))
            return false;
    return true;
}

bool undo_save_everything(struct launch *launch)
{
    struct memory *const memory = launch->device->memory;
    bool saved = true;
    for (struct region *region = memory_first(memory); saved && region; region = region->next)
        saved = save_region(launch, region);
    for (size_t u = 0; u < launch->module->unit_count; u++) {
        const struct cuemu_unit *const unit = launch->module->units[u];
        for (uint32_t i = 0; saved && i < unit->variable_count; i++)
            saved = save_region(launch, memory_variable(memory, &unit->variables[i]));
    }
    return saved;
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
    for (unsigned i = 0; i < launch->worker_count; i++) {
        const struct view *const view =
            map_get(&launch->device->state->workers[i]->shadow.views, saved->region->serial);
        if (view && view->pages)
            restore_cells(saved, &view->pages[saved->offset >> PAGE_SHIFT]);
    }
}

void undo_restore(struct launch *launch)
{
    for (size_t i = 0; i < launch->undo.capacity; i++) {
        const struct saved_page *const saved = launch->undo.entries[i].value;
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
    map_free(&launch->undo, free);
}
