/* memory.c - questions about pointers and memory, and advice on managed memory.
 *
 * The host and the device share one copy of managed memory, so advice is checked and has no effect.
 */
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/life.h"
#include "runtime/work/stream.h"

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

static struct cudaPointerAttributes attributes_of(const void *pointer)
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

static cudaError_t host_flags(unsigned *flags, const void *pointer)
{
    const struct region *const region = live_region(pointer);
    if (type_of(region) != cudaMemoryTypeHost)
        return cudaErrorInvalidValue;
    return GIVE(flags, ((const struct origin *)region->client)->flags | cudaHostAllocMapped);
}

static cudaError_t memory_info(size_t *available, size_t *total)
{
    if (available)
        *available = memory_bytes_free(life_device()->memory);
    if (total)
        *total = MAX_DEVICE_BYTES;
    return cudaSuccess;
}

static cudaError_t check_managed(const void *pointer, size_t size)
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

static cudaError_t check_attachment(const struct stream *stream, const void *pointer, size_t size,
                                    unsigned flags)
{
    if (size != 0 && size != allocation_find(pointer)->size)
        return call_misuse(cudaErrorInvalidValue, "pass 0 as the size",
                           "is given a part of an allocation");
    if (flags == cudaMemAttachSingle && stream->bond == STREAM_LEGACY)
        return call_misuse(cudaErrorInvalidValue, "pass a stream from cudaStreamCreate",
                           "is asked to attach memory to the default stream alone");
    return cudaSuccess;
}

static cudaError_t check_processor(int device)
{
    return device == cudaCpuDeviceId ? cudaSuccess : call_check_device(device);
}

static cudaError_t check_location(struct cudaMemLocation location)
{
    if (location.type == cudaMemLocationTypeDevice)
        return call_check_device(location.id);
    return VALID(location.type >= cudaMemLocationTypeHost &&
                 location.type <= cudaMemLocationTypeHostNumaCurrent);
}

static cudaError_t check_advice(enum cudaMemoryAdvise advice, cudaError_t location_status)
{
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
        return cudaErrorInvalidValue;
    const bool has_location =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    return has_location ? location_status : cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    return API_QUERY(GIVE(attributes, attributes_of(pointer)));
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *pointer, unsigned flags)
{
    return API(VALID(flags == 0 && live_region(pointer) && live_region(pointer)->is_real)
                   ?: GIVE(device_pointer, pointer));
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer)
{
    return API(host_flags(flags, pointer));
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    return API(memory_info(available, total));
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t stream)
{
    return API(check_processor(device) ?: check_managed(pointer, size)
        ?: stream_submit_nothing(stream));
}

cudaError_t cudaMemPrefetchAsync_v2(const void *pointer, size_t size,
                                    struct cudaMemLocation location, unsigned flags,
                                    cudaStream_t stream)
{
    return API(VALID(flags == 0) ?: check_location(location) ?: check_managed(pointer, size)
        ?: stream_submit_nothing(stream));
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          int device)
{
    return API(check_advice(advice, check_processor(device)) ?: check_managed(pointer, size));
}

cudaError_t cudaMemAdvise_v2(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                             struct cudaMemLocation location)
{
    const bool is_possible =
        advice < cudaMemAdviseSetAccessedBy || location.type <= cudaMemLocationTypeHost;
    return API(VALID(is_possible) ?: check_advice(advice, check_location(location))
        ?: check_managed(pointer, size));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags)
{
    const bool is_known =
        flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle;
    return API(VALID(is_known) ?: stream_check(stream) ?: check_managed(pointer, size)
        ?: check_attachment(stream_get(stream), pointer, size, flags)
        ?: stream_submit_nothing(stream));
}
