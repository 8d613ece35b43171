#include "runtime/check/host_fault.h"

#include "base/alloc.h"
#include "launch/host.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/program.h"
#include "symbols/locate.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

static struct finding *host_access_finding(const struct region *region, uint64_t address,
                                           enum access_kind access)
{
    const char *const verb = access == ACCESS_READ    ? "reads"
                             : access == ACCESS_WRITE ? "writes"
                                                      : "uses";
    const struct place unknown = {0};
    if (region && region->is_real && region->is_freed)
        return finding_new(FINDING_USE_AFTER_FREE, SEVERITY_ERROR, unknown,
                           "host code %s %s that was freed", verb, allocation_noun(region));
    if (region && region->is_real)
        return finding_new(FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, unknown,
                           "host code %s byte %" PRId64 " of %s that has %" PRIu64 " bytes", verb,
                           (int64_t)(address - region->base), allocation_noun(region),
                           region->size);
    struct finding *const finding = finding_new(FINDING_INVALID_POINTER, SEVERITY_ERROR, unknown,
                                                "host code %s device memory", verb);
    finding->hardware = alloc_string("the program crashes here");
    finding->hint = alloc_string("only kernels may follow a device pointer: move the data with "
                                 "cudaMemcpy, or allocate it with cudaMallocManaged");
    return finding;
}

/* The first thing that free does is read the size that it keeps before a block. */
static bool is_in_free(const struct region *region, uint64_t address, const ucontext_t *context)
{
    Dl_info place;
    return region && address == region->base - sizeof(size_t) &&
           dladdr(address_pointer((uintptr_t)program_counter(context)), &place) &&
           (uintptr_t)place.dli_saddr == (uintptr_t)free;
}

static struct finding *wrong_free_finding(const struct region *region)
{
    struct finding *const finding = finding_new(
        region->is_real ? FINDING_API_MISUSE : FINDING_INVALID_POINTER, SEVERITY_ERROR,
        (struct place){0}, "host code gives %s to free or delete", allocation_noun(region));
    finding->hardware = alloc_string("the program crashes here");
    finding->hint = alloc_string("release pinned memory with cudaFreeHost, and device or managed "
                                 "memory with cudaFree");
    return finding;
}

void host_fault_report(uint64_t address, const ucontext_t *context)
{
    const struct region *const region = memory_find(program_device()->memory, address);
    const enum access_kind access = faulting_access(context);
    struct finding *const finding = is_in_free(region, address, context)
                                        ? wrong_free_finding(region)
                                        : host_access_finding(region, address, access);
    finding->space = CUEMU_SPACE_GLOBAL;
    finding->access = access;
    finding->address = address;
    locate_finding(finding, program_counter(context));
    if (region)
        allocation_relate(finding, region);
    program_report(finding);
}
