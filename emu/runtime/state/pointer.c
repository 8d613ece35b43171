#include "runtime/state/pointer.h"

#include "memory/address.h"
#include "runtime/state/allocation.h"

static const struct region *live_region(const void *pointer)
{
    const struct region *const region = allocation_find(pointer);
    return region && !region->is_freed && region_contains(region, (uintptr_t)pointer, 1) ? region
                                                                                         : NULL;
}

static enum cudaMemoryType type_of(const struct region *region)
{
    if (!region || region->kind == REGION_HEAP)
        return cudaMemoryTypeUnregistered;
    if (region->kind == REGION_PINNED || region->kind == REGION_REGISTERED)
        return cudaMemoryTypeHost;
    return region->is_real ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

struct cudaPointerAttributes pointer_attributes(const void *pointer)
{
    const enum cudaMemoryType type = type_of(live_region(pointer));
    void *const same = address_pointer((uintptr_t)pointer);
    const bool known = type != cudaMemoryTypeUnregistered;
    return (struct cudaPointerAttributes){
        .type = type,
        .device = known ? 0 : cudaInvalidDeviceId,
        .devicePointer = known ? same : NULL,
        .hostPointer = type == cudaMemoryTypeDevice ? NULL : same,
        .memoryType = type == cudaMemoryTypeManaged ? cudaMemoryTypeDevice : type,
        .isManaged = type == cudaMemoryTypeManaged,
    };
}

cudaError_t pointer_host_flags(unsigned *flags, const void *pointer)
{
    const struct region *const region = live_region(pointer);
    if (type_of(region) != cudaMemoryTypeHost)
        return cudaErrorInvalidValue;
    return GIVE(flags, ((const struct origin *)region->client)->flags | cudaHostAllocMapped);
}

cudaError_t pointer_check_managed(const void *pointer, size_t size)
{
    const struct region *const region = allocation_find(pointer);
    struct finding *finding = NULL;
    if (type_of(region) != cudaMemoryTypeManaged)
        finding = call_finding(FINDING_API_MISUSE, "is given memory that is not managed");
    else if (region->is_freed)
        finding = call_finding(FINDING_USE_AFTER_FREE, "is given managed memory that was freed");
    else if (!region_contains(region, (uintptr_t)pointer, size))
        finding = call_finding(FINDING_API_MISUSE,
                               "is given %zu bytes that do not fit their allocation", size);
    else
        return cudaSuccess;
    if (region)
        allocation_relate(finding, region);
    return call_report(finding, cudaErrorInvalidValue);
}

bool pointer_is_mapped(const void *pointer)
{
    const struct region *const region = live_region(pointer);
    return region && region->is_real;
}
