#include "runtime/state/handle.h"

#include "base/alloc.h"
#include "memory/address.h"

#include <stdlib.h>

/* Well clear of the special streams, and of the small numbers that a variable may hold by chance.
 */
enum { FIRST_HANDLE = 0x51000000, HANDLE_STEP = 16 };

static struct entry {
    enum handle_kind kind;
    void *object; /* NULL once destroyed */
    void (*release)(void *object);
    struct place destroyed;
} * entries;
static size_t entry_count;

static const char *const nouns[] = {
    [HANDLE_STREAM] = "a stream",
    [HANDLE_EVENT] = "an event",
    [HANDLE_GRAPH] = "a graph",
    [HANDLE_NODE] = "a graph node",
    [HANDLE_EXECUTABLE] = "an executable graph",
    [HANDLE_POOL] = "a memory pool",
    [HANDLE_ARRAY] = "an array",
    [HANDLE_TEXTURE] = "a texture object",
    [HANDLE_SURFACE] = "a surface object",
};

static cudaError_t error_for(enum handle_kind kind)
{
    return kind == HANDLE_STREAM || kind == HANDLE_EVENT || kind == HANDLE_ARRAY
               ? HANDLE_ERROR
               : cudaErrorInvalidValue;
}

static struct entry *entry_of(const void *handle)
{
    const uintptr_t offset = (uintptr_t)handle - FIRST_HANDLE;
    if (offset % HANDLE_STEP != 0 || offset / HANDLE_STEP >= entry_count)
        return NULL;
    return &entries[offset / HANDLE_STEP];
}

void *handle_new(enum handle_kind kind, void *object, void (*release)(void *object))
{
    *APPEND(entries, entry_count) =
        (struct entry){.kind = kind, .object = object, .release = release};
    return address_pointer(FIRST_HANDLE + (entry_count - 1) * HANDLE_STEP);
}

void *handle_peek(enum handle_kind kind, const void *handle)
{
    const struct entry *const entry = entry_of(handle);
    return entry && entry->kind == kind ? entry->object : NULL;
}

char *handle_complaint(enum handle_kind kind, const void *handle)
{
    const struct entry *const entry = entry_of(handle);
    if (!entry)
        return alloc_format("%s that was never created", nouns[kind]);
    if (entry->kind != kind)
        return alloc_format("%s in place of %s", nouns[entry->kind], nouns[kind]);
    return alloc_format("%s that was destroyed", nouns[kind]);
}

void *handle_get(enum handle_kind kind, const void *handle)
{
    void *const object = handle_peek(kind, handle);
    if (object)
        return object;
    char *const complaint = handle_complaint(kind, handle);
    struct finding *const finding = call_finding(FINDING_API_MISUSE, "is given %s", complaint);
    free(complaint);
    const struct entry *const entry = entry_of(handle);
    if (entry && entry->kind == kind)
        finding_relate(finding, "free", entry->destroyed, "it was destroyed here");
    call_report(finding, error_for(kind));
    return NULL;
}

static void destroy(struct entry *entry)
{
    void *const object = entry->object;
    entry->object = NULL;
    entry->destroyed = call_place();
    if (entry->release)
        entry->release(object);
}

cudaError_t handle_check(enum handle_kind kind, const void *handle)
{
    return handle_get(kind, handle) ? cudaSuccess : error_for(kind);
}

cudaError_t handle_destroy(enum handle_kind kind, const void *handle)
{
    if (!handle_get(kind, handle))
        return error_for(kind);
    destroy(entry_of(handle));
    return cudaSuccess;
}

void handle_destroy_all(void)
{
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i].object)
            destroy(&entries[i]);
}
