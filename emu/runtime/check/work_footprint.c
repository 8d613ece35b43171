#include "runtime/check/work_footprint.h"

#include "memory/address.h"
#include "runtime/check/inflight.h"
#include "runtime/state/allocation.h"

#include <stdlib.h>

static const struct region *live_region(uint64_t address)
{
    const struct region *const region = allocation_find(address_pointer(address));
    return region && !region->is_freed && region->host && region_contains(region, address, 1)
               ? region
               : NULL;
}

static void mark_footprint(struct finished_work *work)
{
    struct footprint *const footprint = work->footprint;
    for (size_t i = 0; i < footprint->page_count; i++) {
        struct footprint_page *const page = &footprint->pages[i];
        const struct region *const region = live_region(page->address);
        /* The kernel may itself have freed it. */
        if (!region || region->serial != page->serial) {
            byte_set_free(&page->bytes);
            free(page->stamps.packed);
            continue;
        }
        struct mark *const mark = inflight_new_mark(work, inflight_buffer(region),
                                                    page->address - region->base, page->use);
        mark->bytes = page->bytes;
        mark->stamps = page->stamps;
    }
    free(footprint->pages);
    footprint->pages = NULL;
    footprint->page_count = 0;
}

/* Ranges within a page share the work's latest mark. */
static void mark_range(struct finished_work *work, struct buffer *buffer, uint64_t start,
                       uint64_t end, enum use use)
{
    for (uint64_t page = start - start % PAGE_BYTES; page < end; page += PAGE_BYTES) {
        const size_t first = start > page ? start - page : 0;
        struct mark *mark = LIST_FIRST(&work->marks);
        if (!mark || mark->buffer != buffer || mark->page != page || mark->use != use)
            mark = inflight_new_mark(work, buffer, page, use);
        byte_set_add(&mark->bytes, first, end - page < PAGE_BYTES ? end - page : PAGE_BYTES);
    }
}

static void mark_rows(struct finished_work *work, const struct operation *operation, struct box box,
                      enum use use)
{
    const struct cudaExtent extent = operation->type == cudaGraphNodeTypeMemcpy
                                         ? operation->copy.extent
                                         : operation->fill.extent;
    const struct region *const region = live_region(box.address);
    if (!region || operation_is_empty(operation) ||
        (!operation->records_all_uses && !region_is_in_host_reach(region)))
        return;
    struct buffer *const buffer = inflight_buffer(region);
    for (size_t slice = 0; slice < extent.depth; slice++)
        for (size_t row = 0; row < extent.height; row++) {
            const uint64_t start =
                box.address - region->base + row * box.pitch + slice * box.slice_pitch;
            mark_range(work, buffer, start, start + extent.width, use);
        }
}

static void mark_allocation(struct finished_work *work, const void *pointer)
{
    const struct region *const region = live_region((uintptr_t)pointer);
    if (!region)
        return;
    struct mark *const mark =
        inflight_new_mark(work, inflight_buffer(region), WHOLE_BUFFER, USE_WRITE);
    byte_set_add(&mark->bytes, 0, PAGE_BYTES);
}

void work_footprint_mark(struct finished_work *work, const struct operation *operation)
{
    switch (operation->type) {
    case cudaGraphNodeTypeKernel:
        if (work->footprint)
            mark_footprint(work);
        break;
    case cudaGraphNodeTypeMemcpy:
        mark_rows(work, operation, operation->copy.from, USE_READ);
        mark_rows(work, operation, operation->copy.to, USE_WRITE);
        break;
    case cudaGraphNodeTypeMemset:
        mark_rows(work, operation, operation->fill.to, USE_WRITE);
        break;
    default:
        mark_allocation(work, operation->memory.pointer);
    }
}
