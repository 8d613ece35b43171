#include "base/bits.h"
#include "base/bulk.h"
#include "memory/internal.h"

#include <string.h>

enum { VAST_BYTES = 256 << 20 };

bool region_contains(const struct region *region, uint64_t address, uint64_t size)
{
    const uint64_t offset = address - region->base;
    return offset <= region->size && size <= region->size - offset;
}

void region_expect_dense_use(const struct region *region)
{
    if (!region->is_real)
        bulk_expect_dense_use(region->host, region->size);
}

void region_mark(struct region *region, uint64_t offset, uint64_t size, bool written)
{
    /* The bitmap of a vast region that is only cleared would be all the memory that it costs. */
    if (written && size == region->size && size >= VAST_BYTES)
        region_forget_written(region);
    if (region->written)
        bits_set(region->written, offset, size, written);
    region->was_written |= written && size;
}

void region_write(struct region *region, uint64_t offset, const void *from, uint64_t size)
{
    if (!size)
        return;
    bulk_expect_dense_use(region->host + offset, size);
    memmove(region->host + offset, from, size);
    region_mark(region, offset, size, true);
}

void region_fill(struct region *region, uint64_t offset, int value, uint64_t size)
{
    /* Fresh storage is zero already, and costs nothing until it is touched. */
    if (size && (value || region->was_written || !region->written)) {
        bulk_expect_dense_use(region->host + offset, size);
        memset(region->host + offset, value, size);
    }
    region_mark(region, offset, size, true);
}

/* A buffer that gave up its bitmap needs one again, to take bytes that were never written. */
static void track_again(struct region *region)
{
    if (region->kind == REGION_BUFFER && !region->is_real &&
        object_track_written((struct object *)region))
        bits_set(region->written, 0, region->size, true);
}

void region_copy(struct region *to, uint64_t to_offset, const struct region *from,
                 uint64_t from_offset, uint64_t size)
{
    if (!to->written && region_count_written(from, from_offset, size) < size)
        track_again(to);
    if (!to->written || !from->written) {
        region_write(to, to_offset, from->host + from_offset, size);
        return;
    }
    memmove(to->host + to_offset, from->host + from_offset, size);
    bits_copy(to->written, to_offset, from->written, from_offset, size);
    to->was_written |= from->was_written;
}

void region_forget_written(struct region *region)
{
    storage_free(&((struct object *)region)->bitmap);
    region->written = NULL;
    region->was_written = true;
}

uint64_t region_count_written(const struct region *region, uint64_t offset, uint64_t size)
{
    return region->written ? bits_count(region->written, offset, size) : size;
}

bool region_is_in_host_reach(const struct region *region)
{
    return region->is_real ||
           (region->variable && region->variable->storage == CUEMU_STORAGE_MANAGED);
}
