/* memory.c - allocating and freeing, pools, questions about pointers, and advice on managed memory.
 *
 * The host and the device share one copy of managed memory, so advice is checked and has no effect.
 */
#include "base/round.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/pointer.h"
#include "runtime/state/program.h"
#include "runtime/work/capture.h"
#include "runtime/work/pool.h"
#include "runtime/work/stream.h"

static cudaError_t allocate(void **pointer, enum region_kind kind, uint64_t size, unsigned flags)
{
    const cudaError_t status = NEED(pointer) ?: size ? capture_check_unsafe() : cudaSuccess;
    if (status != cudaSuccess)
        return status;
    const struct region *const region =
        size ? allocation_new(kind, size, (struct origin){.flags = flags}) : NULL;
    *pointer = region ? address_pointer(region->base) : NULL;
    return region || size == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t allocate_pitched(void **pointer, size_t *pitch, struct cudaExtent extent)
{
    size_t size = 0;
    if (extent.width > MAX_DEVICE_BYTES)
        return cudaErrorMemoryAllocation;
    const size_t row = round_up(extent.width, TEXTURE_ALIGNMENT);
    if (__builtin_mul_overflow(row, extent.height, &size) ||
        __builtin_mul_overflow(size, extent.depth, &size))
        return cudaErrorMemoryAllocation;
    return GIVE(pitch, size ? row : 0) ?: allocate(pointer, REGION_BUFFER, size, 0);
}

static cudaError_t allocate_3d(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    pointer->xsize = extent.width;
    pointer->ysize = extent.height;
    return allocate_pitched(&pointer->ptr, &pointer->pitch, extent);
}

/* Memory from a pool is freed without a wait. */
static cudaError_t free_now(void *pointer)
{
    const struct region *const region = allocation_find(pointer);
    const bool is_pooled =
        region && region->kind == REGION_BUFFER && ((const struct origin *)region->client)->pool;
    return (is_pooled ? call_waited() : queue_synchronize()) ?: allocation_free(pointer);
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return API(allocate(pointer, REGION_BUFFER, size, 0));
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    return API(allocate_pitched(pointer, pitch, make_cudaExtent(width, height, 1)));
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    return API(NEED(pointer) ?: allocate_3d(pointer, extent));
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags)
{
    return API(VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost)
                   ?: allocate(pointer, REGION_MANAGED, size, flags));
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    return API(allocate(pointer, REGION_PINNED, size, cudaHostAllocDefault));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    return API(VALID(flags < 2 * cudaHostAllocWriteCombined)
                   ?: allocate(pointer, REGION_PINNED, size, flags));
}

cudaError_t cudaFree(void *pointer)
{
    return API(capture_check_unsafe() ?: pointer ? free_now(pointer) : cudaSuccess);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return API(capture_check_unsafe()
                   ?: pointer ? queue_synchronize() ?: allocation_free_pinned(pointer)
                              : cudaSuccess);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags)
{
    return API(NEED(pointer) ?: VALID(size > 0 && flags < 2 * cudaHostRegisterReadOnly)
        ?: capture_check_unsafe() ?: allocation_register(pointer, size, flags));
}

cudaError_t cudaHostUnregister(void *pointer)
{
    return API(NEED(pointer) ?: capture_check_unsafe() ?: queue_synchronize()
        ?: allocation_unregister(pointer));
}

static cudaError_t memory_info(size_t *available, size_t *total)
{
    if (available)
        *available = memory_bytes_free(program_device()->memory);
    if (total)
        *total = MAX_DEVICE_BYTES;
    return cudaSuccess;
}

static cudaError_t check_attachment(const struct stream *stream, const void *pointer, size_t size,
                                    unsigned flags)
{
    if (size != 0 && size != allocation_find(pointer)->size)
        return call_misuse(cudaErrorInvalidValue, "pass 0 as the size",
                           "is given a part of an allocation");
    if (flags == cudaMemAttachSingle && stream->kind == STREAM_LEGACY)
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

static bool is_about_access(enum cudaMemoryAdvise advice)
{
    return advice == cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseUnsetAccessedBy;
}

static cudaError_t check_advice(enum cudaMemoryAdvise advice, cudaError_t location_status)
{
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
        return cudaErrorInvalidValue;
    const bool has_location =
        advice == cudaMemAdviseSetPreferredLocation || is_about_access(advice);
    return has_location ? location_status : cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    return API_QUERY(GIVE(attributes, pointer_attributes(pointer)));
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *pointer, unsigned flags)
{
    return API(VALID(flags == 0 && pointer_is_mapped(pointer)) ?: GIVE(device_pointer, pointer));
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer)
{
    return API(pointer_host_flags(flags, pointer));
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    return API(memory_info(available, total));
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t stream)
{
    return API(check_processor(device) ?: pointer_check_managed(pointer, size)
        ?: stream_submit_nothing(stream));
}

cudaError_t cudaMemPrefetchAsync_v2(const void *pointer, size_t size,
                                    struct cudaMemLocation location, unsigned flags,
                                    cudaStream_t stream)
{
    return API(VALID(flags == 0) ?: check_location(location) ?: pointer_check_managed(pointer, size)
        ?: stream_submit_nothing(stream));
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          int device)
{
    return API(check_advice(advice, check_processor(device))
                   ?: pointer_check_managed(pointer, size));
}

cudaError_t cudaMemAdvise_v2(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                             struct cudaMemLocation location)
{
    const bool is_possible = !is_about_access(advice) || location.type <= cudaMemLocationTypeHost;
    return API(VALID(is_possible) ?: check_advice(advice, check_location(location))
        ?: pointer_check_managed(pointer, size));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags)
{
    const bool is_known =
        flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle;
    return API(VALID(is_known) ?: stream_check(stream) ?: pointer_check_managed(pointer, size)
        ?: check_attachment(stream_get(stream), pointer, size, flags)
        ?: stream_submit_nothing(stream));
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
    return API(NEED(pointer) ?: stream_check(stream)
        ?: pool_submit_allocation(pointer, size, pool_current(), stream));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    return API(NEED(pointer) ?: stream_check(stream) ?: handle_check(HANDLE_POOL, pool)
        ?: pool_submit_allocation(pointer, size, pool, stream));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return API(stream_check(stream) ?: pointer ? pool_submit_free(pointer, stream) : cudaSuccess);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    return API(call_check_device(device) ?: GIVE(pool, pool_default()));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    return API(call_check_device(device) ?: GIVE(pool, pool_current()));
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
    return API(call_check_device(device) ?: pool_choose(pool));
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    return API(NEED(properties) ?: pool_check_properties(properties)
        ?: GIVE(pool, pool_new(properties->maxSize)));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
    return API(pool_destroy(pool));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return API(handle_check(HANDLE_POOL, pool) ?: NEED(value)
        ?: pool_set_attribute(handle_peek(HANDLE_POOL, pool), attribute, value));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return API(handle_check(HANDLE_POOL, pool) ?: NEED(value)
        ?: pool_get_attribute(handle_peek(HANDLE_POOL, pool), attribute, value));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep)
{
    (void)keep;
    return API(handle_check(HANDLE_POOL, pool));
}
