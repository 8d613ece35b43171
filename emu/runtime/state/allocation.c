#include "runtime/state/allocation.h"

#include "base/alloc.h"
#include "base/text.h"
#include "runtime/state/host_visible.h"
#include "runtime/state/program.h"
#include "runtime/state/symbol_table.h"
#include "symbols/locate.h"

#include <execinfo.h>
#include <inttypes.h>

enum { LEAK_CALLERS = 8, DEVICE_KINDS = 1U << REGION_BUFFER | 1U << REGION_MANAGED };

static const struct {
    const char *noun;
    const char *hint; /* for one who frees it in another way */
} kinds[] = {
    [REGION_BUFFER] = {"device memory", "free it with cudaFree"},
    [REGION_MANAGED] = {"managed memory", "free it with cudaFree"},
    [REGION_PINNED] = {"pinned host memory", "free it with cudaFreeHost"},
    [REGION_REGISTERED] = {"registered host memory", "release it with cudaHostUnregister"},
    [REGION_HEAP] = {"memory from a kernel's malloc", "free it in a kernel"},
    [REGION_VARIABLE] = {"a device variable", "a variable is never freed"},
};

static bool has_used_heap;

const char *allocation_noun(const struct region *region)
{
    return kinds[region->kind].noun;
}

/* The user's calls that led to the one that allocated, which is often inside a helper. */
static size_t callers_of(const struct region *region, struct place *callers, size_t room)
{
    const struct origin *const origin = region->kind == REGION_VARIABLE ? NULL : region->client;
    struct place places[2 * COUNT_OF(origin->stack)];
    size_t count = 0;
    for (size_t i = 0;
         origin && i < COUNT_OF(origin->stack) && origin->stack[i] && count < COUNT_OF(places); i++)
        count +=
            locate_pc((uintptr_t)origin->stack[i] - 1, places + count, COUNT_OF(places) - count);
    size_t stored = 0;
    for (; stored < room && stored + 1 < count; stored++)
        callers[stored] = places[stored + 1];
    return stored;
}

void allocation_relate(struct finding *finding, const struct region *region)
{
    finding->object = region->name;
    finding->object_size = region->size;
    if (region->kind == REGION_VARIABLE)
        finding_relate(finding, "declaration", region->allocated,
                       "'%s' has %" PRIu64 " byte%s, declared here", region->name, region->size,
                       text_plural(region->size));
    else
        finding_relate(finding, "allocation", region->allocated,
                       "the %" PRIu64 " byte%s %s %s here", region->size, text_plural(region->size),
                       region->size == 1 ? "was" : "were",
                       region->kind == REGION_REGISTERED ? "registered" : "allocated");
    struct place caller;
    if (callers_of(region, &caller, 1))
        finding_relate(finding, "allocation-caller", caller, "on behalf of this call");
    if (region->is_freed)
        finding_relate(finding, "free", region->freed, "the memory was freed here");
}

struct region *allocation_find(const void *pointer)
{
    return memory_find(program_device()->memory, (uintptr_t)pointer);
}

static struct origin *share(struct origin origin)
{
    static struct map origins;
    const int depth = backtrace(origin.stack, COUNT_OF(origin.stack));
    uint64_t key = hash_number(origin.flags, (uintptr_t)origin.pool);
    for (int i = 0; i < depth; i++)
        key = hash_number(key, (uintptr_t)origin.stack[i]);
    struct origin *shared = map_get(&origins, key);
    if (!shared) {
        shared = alloc_zeroed(1, sizeof *shared);
        *shared = origin;
        map_put(&origins, key, shared);
    }
    return shared;
}

static struct region *make(struct allocation allocation, struct origin origin)
{
    allocation.place = call_place();
    struct region *const region = memory_allocate(program_device()->memory, &allocation, NULL);
    if (region)
        region->client = share(origin);
    if (region && region->is_real)
        host_visible_add(region);
    return region;
}

void allocation_note_heap(void)
{
    has_used_heap |= memory_heap_bytes(program_device()->memory) > 0;
}

bool allocation_heap_was_used(void)
{
    return has_used_heap;
}

struct region *allocation_new(enum region_kind kind, uint64_t size, struct origin origin)
{
    return make((struct allocation){.kind = kind, .size = size}, origin);
}

void allocation_destroy(struct region *region, struct place freed)
{
    NOTIFY(allocation_listener, before_free, region);
    host_visible_remove(region);
    memory_free(program_device()->memory, region, freed);
}

void allocation_release(struct region *region)
{
    FOR_EACH_LISTENER (allocation_listener, listener)
        if (listener->defers_free && listener->defers_free(region))
            return;
    allocation_destroy(region, call_place());
}

void allocation_release_all(void)
{
    struct region *next = NULL;
    has_used_heap = false;
    for (struct region *region = memory_first(program_device()->memory); region; region = next) {
        next = region->next;
        if (region->kind != REGION_VARIABLE)
            allocation_release(region);
    }
}

void allocation_report_leaks(const char *when)
{
    if (!program_checks(FINDING_LEAK))
        return;
    for (const struct region *region = memory_first(program_device()->memory); region;
         region = region->next) {
        if (region->kind == REGION_VARIABLE || region->kind == REGION_REGISTERED ||
            region->is_freed)
            continue;
        struct finding *const finding =
            finding_new(FINDING_LEAK, SEVERITY_WARNING, region->allocated,
                        "%s of %" PRIu64 " byte%s is still allocated at %s",
                        allocation_noun(region), region->size, text_plural(region->size), when);
        finding->space = CUEMU_SPACE_GLOBAL;
        finding->address = region->base;
        finding->size = finding->object_size = region->size;
        finding->callers = alloc_zeroed(LEAK_CALLERS, sizeof *finding->callers);
        finding->caller_count = callers_of(region, finding->callers, LEAK_CALLERS);
        finding->fold_key =
            region->client ? hash_number(FINDING_LEAK, (uintptr_t)region->client) : 0;
        program_report(finding);
    }
}

static struct finding *bad_free(const void *pointer, const struct region *region, unsigned allowed)
{
    const char *hint = NULL;
    struct finding *finding = NULL;
    if (!region && symbol_table_variable_at(pointer)) {
        finding = call_finding(FINDING_API_MISUSE, "is given a device variable");
    } else if (!region) {
        finding = call_finding(FINDING_API_MISUSE, "is given a pointer that CUDA did not allocate");
        hint = "memory from malloc or new goes back through free or delete, and a pointer that was "
               "never set should be null";
    } else if (!(allowed & 1U << region->kind)) {
        finding = call_finding(FINDING_API_MISUSE, "is given %s", allocation_noun(region));
        hint = kinds[region->kind].hint;
    } else if ((uintptr_t)pointer != region->base) {
        finding =
            call_finding(FINDING_API_MISUSE,
                         "is given a pointer %" PRId64 " bytes from the start of its allocation",
                         (int64_t)((uintptr_t)pointer - region->base));
        hint = "pass the pointer that the allocation returned";
    } else {
        finding = call_finding(FINDING_API_MISUSE, "is given %s that was already freed",
                               allocation_noun(region));
    }
    finding->hint = alloc_string(hint);
    finding->address = (uintptr_t)pointer;
    if (region)
        allocation_relate(finding, region);
    return finding;
}

/* `allowed` has a bit for each kind of region that the function frees. */
static cudaError_t check_release(void *pointer, unsigned allowed, cudaError_t error)
{
    const struct region *const region = allocation_find(pointer);
    if (!region || region->is_freed || region->base != (uintptr_t)pointer ||
        !(allowed & 1U << region->kind))
        return call_report(bad_free(pointer, region, allowed), error);
    return cudaSuccess;
}

static cudaError_t release(void *pointer, unsigned allowed, cudaError_t error)
{
    const cudaError_t status = check_release(pointer, allowed, error);
    if (status == cudaSuccess)
        allocation_release(allocation_find(pointer));
    return status;
}

cudaError_t allocation_check_free(void *pointer)
{
    return check_release(pointer, DEVICE_KINDS, cudaErrorInvalidValue);
}

cudaError_t allocation_free(void *pointer)
{
    return release(pointer, DEVICE_KINDS, cudaErrorInvalidValue);
}

cudaError_t allocation_free_pinned(void *pointer)
{
    return release(pointer, 1U << REGION_PINNED, cudaErrorInvalidValue);
}

cudaError_t allocation_unregister(void *pointer)
{
    return release(pointer, 1U << REGION_REGISTERED,
                   allocation_find(pointer) ? cudaErrorInvalidValue
                                            : cudaErrorHostMemoryNotRegistered);
}

cudaError_t allocation_register(void *pointer, size_t size, unsigned flags)
{
    const uintptr_t start = (uintptr_t)pointer;
    if (memory_is_device_address(start))
        return call_misuse(cudaErrorInvalidValue, NULL, "is given memory that CUDA allocated");
    for (const struct region *other = memory_first(program_device()->memory); other;
         other = other->next)
        if (other->kind == REGION_REGISTERED && start < other->base + other->size &&
            other->base < start + size)
            return cudaErrorHostMemoryAlreadyRegistered;
    struct region *const region =
        make((struct allocation){.kind = REGION_REGISTERED, .size = size, .host = pointer},
             (struct origin){.flags = flags});
    if (!region)
        return cudaErrorMemoryAllocation;
    region->is_read_only = flags & cudaHostRegisterReadOnly;
    return cudaSuccess;
}
