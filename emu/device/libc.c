/* The C library's memory functions, as device code has them. */
#include "base/alloc.h"
#include "check/access.h"
#include "check/uninitialized.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/feature.h"
#include "device/running.h"

#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_STEP = 4, STEPS_PER_ALLOCATION = 200 };

static struct access range(const struct cuemu_site *site, uint64_t address, size_t size,
                           enum access_kind kind)
{
    cuemu_rt_running.fuel -= (int64_t)(size % ((size_t)1 << 32) / BYTES_PER_STEP);
    return (struct access){.site = site,
                           .address = address,
                           .size = size,
                           .alignment = 1,
                           .kind = kind,
                           .use = kind == ACCESS_READ ? USE_READ : USE_WRITE};
}

static bool check_range(struct thread *thread, const struct access *access, struct target *target)
{
    if (!access_resolve(thread, access, target))
        return false;
    if (target->view)
        access_record(thread, access, target);
    return true;
}

void *cuemu_rt_memmove(const struct cuemu_site *site, void *to, const void *from, size_t size)
{
    struct thread *const thread = schedule_caller(site);
    const struct access read = range(site, (uintptr_t)from, size, ACCESS_READ);
    const struct access write = range(site, (uintptr_t)to, size, ACCESS_WRITE);
    struct target source;
    struct target destination;
    const bool can_read = size && check_range(thread, &read, &source);
    if (size && check_range(thread, &write, &destination))
        uninitialized_move(thread, &read, can_read ? &source : NULL, &destination);
    return to;
}

void *cuemu_rt_memset(const struct cuemu_site *site, void *to, int value, size_t size)
{
    struct thread *const thread = schedule_caller(site);
    const struct access write = range(site, (uintptr_t)to, size, ACCESS_WRITE);
    struct target target;
    if (size && check_range(thread, &write, &target)) {
        memset(target.host, value, size);
        uninitialized_note_written(&target, size);
    }
    return to;
}

void running_read(const struct cuemu_site *site, uint64_t address, void *to, size_t size)
{
    struct thread *const thread = schedule_caller(site);
    const struct access read = range(site, address, size, ACCESS_READ);
    struct target target = {.host = access_quickly(address, (uint32_t)size, site, ACCESS_READ)};
    if (!size || (!target.host && !check_range(thread, &read, &target))) {
        memset(to, 0, size);
        return;
    }
    memcpy(to, target.host, size);
    if (target.view)
        uninitialized_check_load(thread, &read, &target);
}

void running_write(const struct cuemu_site *site, uint64_t address, const void *from, size_t size)
{
    struct thread *const thread = schedule_caller(site);
    const struct access write = range(site, address, size, ACCESS_WRITE);
    struct target target = {.host = access_quickly(address, (uint32_t)size, site, ACCESS_WRITE)};
    if (size && (target.host || check_range(thread, &write, &target))) {
        memcpy(target.host, from, size);
        uninitialized_note_written(&target, size);
    }
}

static struct thread *heap_caller(const struct cuemu_site *site)
{
    struct thread *const thread = schedule_caller(site);
    schedule_rerun_serially_if_parallel(launch_of(thread));
    feature_require(thread, site, FEATURE_MALLOC);
    steps_charge(STEPS_PER_ALLOCATION);
    return thread;
}

void *cuemu_rt_malloc(const struct cuemu_site *site, size_t size)
{
    struct launch *const launch = launch_of(heap_caller(site));
    const struct device *const device = launch->device;
    const uint64_t used = memory_heap_bytes(device->memory);
    if (used > device->heap_limit_bytes || size > device->heap_limit_bytes - used) {
        check_launch(launch)->run.failed_malloc = site;
        return NULL;
    }
    const struct allocation allocation = {
        .kind = REGION_HEAP, .size = size, .place = module_site_place(site)};
    const struct region *const region = memory_allocate(device->memory, &allocation, NULL);
    /* A null here would be one that a GPU does not give. */
    if (!region)
        schedule_fail("out of memory: cuemu has no room for another allocation at %s:%u. It keeps "
                      "about a million, those that this launch has freed included; use a smaller "
                      "launch or --only-blocks",
                      site->file, site->line);
    return (void *)(uintptr_t)region->base;
}

static void report_bad_free(struct thread *thread, const struct cuemu_site *site,
                            const struct region *region, uint64_t address)
{
    const struct tally_key key = {
        .kind = FINDING_API_MISUSE, .severity = SEVERITY_ERROR, .site = site, .region = region};
    if (thread->taint || !findings_is_new(thread, &key))
        return;
    const bool from_malloc = region && region->kind == REGION_HEAP;
    struct finding *const finding =
        findings_create(thread, &key, "device code frees %s",
                        !from_malloc ? "a pointer that malloc or new in device code did not give"
                        : region->is_freed ? "an allocation for the second time"
                                           : "a pointer into the middle of an allocation");
    wording_target(finding, region, address);
    if (region)
        wording_origin(finding, region);
    finding->hardware = alloc_string("a GPU corrupts its heap, or faults.");
    finding->hint = alloc_string(
        !from_malloc ? "free memory from cudaMalloc on the host, with cudaFree."
        : region->is_freed
            ? "let one thread free it, once. Look for a copy of the object that owns the pointer."
            : "pass the pointer that the allocation gave. What came from new[] needs delete[].");
    findings_submit(thread, &key, finding);
}

void cuemu_rt_free(const struct cuemu_site *site, void *address)
{
    if (!address)
        return;
    struct thread *const thread = heap_caller(site);
    struct region *const region = access_region(thread, (uintptr_t)address);
    if (!region || region->kind != REGION_HEAP || region->is_freed ||
        region->base != (uintptr_t)address) {
        report_bad_free(thread, site, region, (uintptr_t)address);
        return;
    }
    /* Another thread's access must come before the free, as it would before a write. */
    const struct access access = {.site = site,
                                  .address = region->base,
                                  .size = region->size,
                                  .alignment = 1,
                                  .kind = ACCESS_WRITE,
                                  .use = USE_WRITE,
                                  .frees = true};
    struct target target;
    if (access.size)
        check_range(thread, &access, &target);
    memory_free(launch_of(thread)->device->memory, region, module_site_place(site));
    for (uint64_t at = 0; at <= region->size; at += (uint64_t)1 << CUEMU_WINDOW_SHIFT)
        *windows_at(here.worker->windows, region->base + at) = (struct cuemu_window){0};
}
