#include "api/snapshot.h"

#include "base/alloc.h"
#include "data/compare.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void *copy_of(const void *bytes, size_t size)
{
    void *const copy = malloc(size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static size_t bitmap_bytes(uint64_t size)
{
    return (size + 7) / 8;
}

static bool save(struct snapshot *snapshot, const struct region *region, struct error *error)
{
    if (!region)
        return FAIL(error, "there is no memory for a device variable");
    struct saved_region *const saved = APPEND(snapshot->regions, snapshot->count);
    *saved = (struct saved_region){
        .base = region->base, .size = region->size, .variable = region->variable};
    const uint64_t written = region_count_written(region, 0, region->size);
    if (written == 0)
        return true;
    saved->bytes = copy_of(region->host, region->size);
    if (written < region->size)
        saved->written = copy_of(region->written, bitmap_bytes(region->size));
    return (saved->bytes && (saved->written || written == region->size)) ||
           FAIL(error, "there is no memory to copy a buffer of %" PRIu64 " bytes", region->size);
}

static bool can_change(const struct cuemu_variable *variable)
{
    return module_variable_is_global(variable) &&
           !(variable->flags & (CUEMU_VARIABLE_CONST | CUEMU_VARIABLE_EXTERN));
}

bool snapshot_take(struct snapshot *snapshot, struct memory *memory, const struct module *module,
                   struct error *error)
{
    snapshot_free(snapshot);
    bool good = true;
    for (const struct region *at = memory_first(memory); good && at; at = at->next)
        good = at->kind != REGION_BUFFER || save(snapshot, at, error);
    for (size_t i = 0; i < module->unit_count; i++) {
        for (size_t j = 0; good && j < module->units[i]->variable_count; j++) {
            const struct cuemu_variable *const variable = &module->units[i]->variables[j];
            good =
                !can_change(variable) || save(snapshot, memory_variable(memory, variable), error);
        }
    }
    if (!good)
        snapshot_free(snapshot);
    snapshot->is_taken = good;
    return good;
}

static struct region *live_region(const struct saved_region *saved, struct memory *memory)
{
    return saved->variable ? memory_variable(memory, saved->variable)
                           : memory_find(memory, saved->base);
}

void snapshot_restore(const struct snapshot *snapshot, struct memory *memory)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct saved_region *const saved = &snapshot->regions[i];
        if (!saved->size)
            continue;
        struct region *const region = live_region(saved, memory);
        if (saved->bytes) {
            region_write(region, 0, saved->bytes, saved->size);
        } else if (region->was_written) {
            region_fill(region, 0, 0, saved->size);
            region_mark(region, 0, saved->size, false);
        }
        if (saved->written)
            memcpy(region->written, saved->written, bitmap_bytes(saved->size));
    }
}

/* It goes by chunks, since compare_arrays is fast only where all is equal. */
static bool find_change(const struct saved_region *saved, const struct region *region,
                        uint64_t *offset)
{
    enum { CHUNK_BYTES = 4096 };
    static const unsigned char zeros[CHUNK_BYTES];
    struct field byte = {.name = "", .scalar = SCALAR_U8};
    struct array now = {.layout = {.size = 1, .fields = &byte, .field_count = 1}}, then = now;
    for (uint64_t at = 0; at < saved->size; at += CHUNK_BYTES) {
        now.count = then.count = saved->size - at < CHUNK_BYTES ? saved->size - at : CHUNK_BYTES;
        now.bytes = region->host + at;
        then.bytes = saved->bytes ? saved->bytes + at : (unsigned char *)zeros;
        struct comparison found;
        if (!compare_arrays(&now, &then, &(struct tolerance){0}, UNWRITTEN_DIFFERS, &found)) {
            *offset = at + found.first[0].index;
            return true;
        }
    }
    return false;
}

const struct region *snapshot_compare(const struct snapshot *snapshot, struct memory *memory,
                                      uint64_t *offset)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct saved_region *const saved = &snapshot->regions[i];
        const struct region *const region = saved->size ? live_region(saved, memory) : NULL;
        if (region && (saved->bytes || region->was_written) && find_change(saved, region, offset))
            return region;
    }
    return NULL;
}

const struct saved_region *snapshot_find(const struct snapshot *snapshot, uint64_t address)
{
    for (size_t i = 0; i < snapshot->count; i++)
        if (!snapshot->regions[i].variable &&
            address - snapshot->regions[i].base <= snapshot->regions[i].size)
            return &snapshot->regions[i];
    return NULL;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        free(snapshot->regions[i].bytes);
        free(snapshot->regions[i].written);
    }
    free(snapshot->regions);
    *snapshot = (struct snapshot){0};
}
