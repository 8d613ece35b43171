/* buffers.c - the host's access to device memory and variables. */
#include "api/state.h"

#include <inttypes.h>
#include <string.h>

static void *pointer_to(const struct region *region)
{
    return region ? (void *)(uintptr_t)region->base : NULL;
}

void *cuemu_alloc(struct cuemu *gpu, size_t bytes)
{
    const struct allocation allocation = {
        .kind = REGION_BUFFER, .size = bytes, .real_address = gpu->has_plain_library};
    return pointer_to(memory_allocate(gpu->device->memory, &allocation, &gpu->error));
}

void *cuemu_upload(struct cuemu *gpu, const void *from, size_t bytes)
{
    void *const device = cuemu_alloc(gpu, bytes);
    if (!device || cuemu_write(gpu, device, from, bytes))
        return device;
    cuemu_free(gpu, device);
    return NULL;
}

struct region *api_region(struct cuemu *gpu, const void *device, size_t bytes)
{
    const uint64_t address = (uintptr_t)device;
    struct region *const region = memory_find(gpu->device->memory, address);
    if (!region || region->space == CUEMU_SPACE_SHARED)
        error_set(&gpu->error, "%p is no device memory of this emulator", device);
    else if (region->is_freed)
        error_set(&gpu->error, "the buffer at %p has been freed", device);
    else if (!region_contains(region, address, bytes))
        error_set(&gpu->error,
                  "%zu bytes at offset %" PRId64 " do not fit a buffer of %" PRIu64 " bytes", bytes,
                  (int64_t)(address - region->base), region->size);
    else
        return region;
    return NULL;
}

bool cuemu_free(struct cuemu *gpu, void *device)
{
    if (!device)
        return true;
    struct region *const region = api_region(gpu, device, 0);
    if (!region)
        return false;
    if (region->kind != REGION_BUFFER || pointer_to(region) != device)
        return FAIL(&gpu->error, "%p did not come from cuemu_alloc or cuemu_upload", device);
    memory_free(gpu->device->memory, region, (struct place){0});
    return true;
}

static bool check_host(struct cuemu *gpu, const void *host, size_t bytes)
{
    return !bytes || (host && !memory_is_device_address((uintptr_t)host)) ||
           FAIL(&gpu->error, "%p is no host memory; are the two pointers the wrong way round?",
                host);
}

static struct region *writable_region(struct cuemu *gpu, void *device, size_t bytes)
{
    struct region *const region = api_region(gpu, device, bytes);
    if (!region || !region->variable || !(region->variable->flags & CUEMU_VARIABLE_CONST))
        return region;
    error_set(&gpu->error,
              "'%s' is const, so its value may be part of the code; declare it without const",
              region->name);
    return NULL;
}

bool cuemu_write(struct cuemu *gpu, void *device, const void *from, size_t bytes)
{
    struct region *const region =
        check_host(gpu, from, bytes) ? writable_region(gpu, device, bytes) : NULL;
    if (region && bytes)
        region_write(region, (uintptr_t)device - region->base, from, bytes);
    return region;
}

bool cuemu_fill(struct cuemu *gpu, void *device, int byte, size_t bytes)
{
    struct region *const region = writable_region(gpu, device, bytes);
    if (region && bytes)
        region_fill(region, (uintptr_t)device - region->base, byte, bytes);
    return region;
}

bool cuemu_read(struct cuemu *gpu, void *to, const void *device, size_t bytes)
{
    const struct region *const region =
        check_host(gpu, to, bytes) ? api_region(gpu, device, bytes) : NULL;
    if (region && bytes)
        memcpy(to, region->host + ((uintptr_t)device - region->base), bytes);
    return region;
}

static const struct cuemu_variable *find_variable(struct cuemu *gpu, const char *name)
{
    const struct cuemu_variable *found = NULL;
    struct error why = {"no kernel library is loaded or linked in"};
    for (size_t i = 0; i < gpu->library_count; i++) {
        const struct cuemu_variable *const variable =
            library_find_variable(gpu->libraries[i], name, &why);
        if (variable && found) {
            error_set(&gpu->error, "several libraries have a variable named '%s'", name);
            return NULL;
        }
        found = variable ? variable : found;
    }
    if (!found)
        gpu->error = why;
    return found;
}

void *cuemu_symbol(struct cuemu *gpu, const char *name, size_t *bytes)
{
    const struct cuemu_variable *const variable = find_variable(gpu, name);
    const struct region *const region =
        variable ? memory_variable(gpu->device->memory, variable) : NULL;
    if (variable && !region)
        error_set(&gpu->error, "there is no memory for '%s'", name);
    if (bytes)
        *bytes = region ? region->size : 0;
    return pointer_to(region);
}

bool cuemu_set_symbol(struct cuemu *gpu, const char *name, const void *from, size_t bytes)
{
    void *const device = cuemu_symbol(gpu, name, NULL);
    return device && cuemu_write(gpu, device, from, bytes);
}
