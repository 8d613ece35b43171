#include "cudart/pool.h"

#include "base/alloc.h"
#include "cudart/allocation.h"
#include "cudart/handle.h"
#include "cudart/life.h"
#include "cudart/stream.h"
#include "memory/address.h"

#include <stdlib.h>

struct pool {
    uint64_t used, most_used, release_threshold;
    uint64_t limit; /* 0 for none */
    int may_reuse[cudaMemPoolReuseAllowInternalDependencies + 1];
};

static cudaMemPool_t default_handle, chosen_handle;

static cudaMemPool_t new_pool(uint64_t limit)
{
    struct pool *const pool = alloc_zeroed(1, sizeof *pool);
    *pool = (struct pool){.limit = limit, .may_reuse = {0, 1, 1, 1}};
    return handle_new(HANDLE_POOL, pool, free);
}

static cudaMemPool_t default_pool(void)
{
    if (!handle_peek(HANDLE_POOL, default_handle))
        default_handle = new_pool(0);
    return default_handle;
}

static cudaMemPool_t current_pool(void)
{
    return handle_peek(HANDLE_POOL, chosen_handle) ? chosen_handle : default_pool();
}

void pool_give_back(cudaMemPool_t handle, uint64_t size)
{
    struct pool *const pool = handle_peek(HANDLE_POOL, handle);
    if (pool)
        pool->used -= size;
}

static cudaError_t check_stream(cudaStream_t handle)
{
    const struct stream *const stream = stream_get(handle);
    if (stream && stream->capture)
        life_refuse("allocating or freeing in a stream that is being captured is not supported");
    return stream ? cudaSuccess : HANDLE_ERROR;
}

static cudaError_t allocate(void **pointer, size_t size, cudaMemPool_t handle)
{
    struct pool *const pool = handle_get(HANDLE_POOL, handle);
    if (!pool)
        return HANDLE_ERROR;
    *pointer = NULL;
    if (size == 0)
        return cudaSuccess;
    if (pool->limit && size > pool->limit - pool->used)
        return cudaErrorMemoryAllocation;
    const struct region *const region =
        allocation_new(REGION_BUFFER, size, (struct origin){.pool = handle});
    if (!region)
        return cudaErrorMemoryAllocation;
    pool->used += size;
    if (pool->used > pool->most_used)
        pool->most_used = pool->used;
    *pointer = address_pointer(region->base);
    return cudaSuccess;
}

static cudaError_t create(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    if (properties->handleTypes != cudaMemHandleTypeNone)
        life_refuse("sharing memory between processes is not supported");
    if (properties->location.type > cudaMemLocationTypeDevice)
        life_refuse("pools of host memory are not supported");
    return VALID(properties->allocType == cudaMemAllocationTypePinned && properties->location.type == cudaMemLocationTypeDevice)
        ?: call_check_device(properties->location.id) ?: GIVE(pool, new_pool(properties->maxSize));
}

static bool is_reuse_rule(enum cudaMemPoolAttr attribute)
{
    return attribute >= cudaMemPoolReuseFollowEventDependencies &&
           attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

static cudaError_t set_attribute(struct pool *pool, enum cudaMemPoolAttr attribute,
                                 const void *value)
{
    if (is_reuse_rule(attribute))
        pool->may_reuse[attribute] = *(const int *)value;
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        pool->release_threshold = *(const uint64_t *)value;
    else if (attribute == cudaMemPoolAttrUsedMemHigh || attribute == cudaMemPoolAttrReservedMemHigh)
        pool->most_used = pool->used;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

static cudaError_t get_attribute(const struct pool *pool, enum cudaMemPoolAttr attribute,
                                 void *value)
{
    if (is_reuse_rule(attribute))
        *(int *)value = pool->may_reuse[attribute];
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        *(uint64_t *)value = pool->release_threshold;
    else if (attribute == cudaMemPoolAttrUsedMemHigh || attribute == cudaMemPoolAttrReservedMemHigh)
        *(uint64_t *)value = pool->most_used;
    else if (attribute == cudaMemPoolAttrUsedMemCurrent ||
             attribute == cudaMemPoolAttrReservedMemCurrent)
        *(uint64_t *)value = pool->used;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
    return API(NEED(pointer) ?: check_stream(stream) ?: allocate(pointer, size, current_pool()));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    return API(NEED(pointer) ?: check_stream(stream) ?: allocate(pointer, size, pool));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return API(check_stream(stream) ?: allocation_free(pointer));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    return API(call_check_device(device) ?: GIVE(pool, default_pool()));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    return API(call_check_device(device) ?: GIVE(pool, current_pool()));
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
    return API(call_check_device(device) ?: handle_check(HANDLE_POOL, pool) ?: (chosen_handle = pool, cudaSuccess));
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    return API(NEED(properties) ?: create(pool, properties));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
    return API(VALID(pool != default_handle) ?: handle_destroy(HANDLE_POOL, pool));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return API(handle_check(HANDLE_POOL, pool) ?: NEED(value) ?: set_attribute(handle_peek(HANDLE_POOL, pool), attribute, value));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return API(handle_check(HANDLE_POOL, pool) ?: NEED(value) ?: get_attribute(handle_peek(HANDLE_POOL, pool), attribute, value));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep)
{
    (void)keep;
    return API(handle_check(HANDLE_POOL, pool));
}
