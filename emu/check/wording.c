#include "check/wording.h"

#include "base/alloc.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool wording_is_dynamic(const struct region *region)
{
    return region->space == CUEMU_SPACE_SHARED &&
           (!region->variable || region->variable->storage == CUEMU_STORAGE_DYNAMIC_SHARED);
}

static bool is_scalar(const struct region *region)
{
    return region->variable && !wording_is_dynamic(region) && region->size == region->element_size;
}

char *wording_object(const struct region *region)
{
    static const char *const storages[] = {
        [CUEMU_STORAGE_DEVICE] = "device",   [CUEMU_STORAGE_CONSTANT] = "constant",
        [CUEMU_STORAGE_READ_ONLY] = "const", [CUEMU_STORAGE_MANAGED] = "managed",
        [CUEMU_STORAGE_SHARED] = "shared",   [CUEMU_STORAGE_DYNAMIC_SHARED] = "dynamic shared",
        [CUEMU_STORAGE_LOCAL] = "local",
    };
    static const char *const kinds[] = {
        [REGION_BUFFER] = "device", [REGION_MANAGED] = "managed",
        [REGION_PINNED] = "pinned", [REGION_REGISTERED] = "registered",
        [REGION_HEAP] = "heap",     [REGION_VARIABLE] = "",
    };
    if (!region)
        return alloc_string("memory");
    if (region->variable)
        return alloc_format("%s %s '%s'", storages[region->variable->storage],
                            is_scalar(region) ? "variable" : "array",
                            region->name ? region->name : "(unnamed)");
    if (wording_is_dynamic(region))
        return alloc_string("dynamic shared memory");
    if (region->name)
        return alloc_format("buffer '%s'", region->name);
    return alloc_format("a %s allocation of %" PRIu64 " byte%s", kinds[region->kind], region->size,
                        text_plural(region->size));
}

char *wording_element(const struct region *region, uint64_t address)
{
    if (!region)
        return alloc_string("a value");
    const int64_t offset = (int64_t)(address - region->base);
    const int64_t size = region->element_size;
    if (!region->name || !size)
        return alloc_format("byte %" PRId64 " of %s", offset,
                            region->name ? region->name : "its allocation");
    const int64_t index = (offset < 0 ? offset - size + 1 : offset) / size;
    const int64_t row = region->variable ? region->variable->row_length : 0;
    struct text text = {0};
    if (offset != index * size)
        text_addf(&text, "byte %" PRId64 " of ", offset - index * size);
    text_add(&text, region->name);
    if (row && index >= 0)
        text_addf(&text, "[%" PRId64 "][%" PRId64 "]", index / row, index % row);
    else if (index || !is_scalar(region))
        text_addf(&text, "[%" PRId64 "]", index);
    return text_take(&text);
}

char *wording_size(const struct access *access)
{
    const char *const kind =
        access->kind != ACCESS_NONE ? finding_access_name(access->kind) : "access";
    return access->size ? alloc_format("%" PRIu64 "-byte %s", access->size, kind)
                        : alloc_string(kind);
}

char *wording_elements(const struct region *region, uint64_t count)
{
    static const char *const nouns[] = {"float", "double", "int", "char", "short", "long"};
    for (size_t i = 0; region->element_type && i < COUNT_OF(nouns); i++)
        if (strcmp(region->element_type, nouns[i]) == 0)
            return alloc_format("%" PRIu64 " %s%s", count, nouns[i], text_plural(count));
    return alloc_format("%" PRIu64 " %s%selement%s", count,
                        region->element_type ? region->element_type : "",
                        region->element_type ? " " : "", text_plural(count));
}

char *wording_lanes(uint32_t lanes)
{
    struct text text = {0};
    const char *separator = lanes & (lanes - 1) ? "lanes " : "lane ";
    FOR_EACH_LANE (lane, lanes & ~(lanes << 1)) {
        unsigned last = lane;
        while (last + 1 < WARP_SIZE && lanes >> (last + 1) & 1)
            last++;
        text_addf(&text, "%s%u", separator, lane);
        if (last > lane)
            text_addf(&text, "..%u", last);
        separator = ", ";
    }
    return text_take(&text);
}

static const struct {
    const char *name, *spellings;
} scopes[] = {
    [CUEMU_SCOPE_BLOCK] = {"block", "__NV_THREAD_SCOPE_BLOCK, thread_scope_block or .cta"},
    [CUEMU_SCOPE_CLUSTER] = {"cluster", "__NV_THREAD_SCOPE_CLUSTER or .cluster"},
    [CUEMU_SCOPE_DEVICE] = {"device", "__NV_THREAD_SCOPE_DEVICE, thread_scope_device or .gpu"},
    [CUEMU_SCOPE_SYSTEM] = {"system", "__NV_THREAD_SCOPE_SYSTEM, thread_scope_system or .sys"},
};

const char *wording_scope(enum cuemu_scope scope)
{
    return scopes[scope].name;
}

const char *wording_scope_spellings(enum cuemu_scope scope)
{
    return scopes[scope].spellings;
}

/* A real address changes from run to run, so only device addresses are given. */
void wording_target(struct finding *finding, const struct region *region, uint64_t address)
{
    finding->address = memory_is_device_address(address) ? address : 0;
    if (region) {
        finding->space = region->space;
        finding->object = region->name;
        finding->object_size = region->size;
    }
}

void wording_access(struct finding *finding, const struct access *access,
                    const struct region *region)
{
    wording_target(finding, region, access->address);
    finding->access = access->kind;
    finding->size = access->size;
}

void wording_origin(struct finding *finding, const struct region *region)
{
    struct text text = {0};
    if (region->name)
        text_addf(&text, "'%s'", region->name);
    else
        text_add(&text, wording_is_dynamic(region) ? "dynamic shared memory" : "the allocation");
    text_addf(&text, " has %" PRIu64 " byte%s", region->size, text_plural(region->size));
    if (region->element_size > 1 && region->size && !is_scalar(region)) {
        char *const elements = wording_elements(region, region->size / region->element_size);
        text_addf(&text, ", enough for %s", elements);
        free(elements);
    }
    if (wording_is_dynamic(region))
        finding_note(finding, "%s, set by the launch.", text_string(&text));
    else if (region->variable)
        finding_relate(finding, "declaration", module_variable_place(region->variable), "%s",
                       text_string(&text));
    else if (region->allocated.file)
        finding_relate(finding, "allocation", region->allocated, "%s, allocated here",
                       text_string(&text));
    else
        finding_note(finding, "%s.", text_string(&text));
    text_free(&text);
    if (region->is_freed && region->freed.file)
        finding_relate(finding, "free", region->freed, "it was freed here");
}

void wording_thread(struct related *related, const struct thread *thread)
{
    wording_writer(related,
                   &(struct writer){.block = thread->block->index, .thread = thread->index});
}

void wording_writer(struct related *related, const struct writer *writer)
{
    related->has_thread = true;
    related->block = writer->block;
    related->thread = writer->thread;
    related->stamp = writer->stamp;
}
