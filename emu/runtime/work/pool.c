#include "runtime/work/pool.h"

#include "base/alloc.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/handle.h"
#include "runtime/state/program.h"
#include "runtime/work/capture.h"
#include "runtime/work/stream.h"

#include <stdlib.h>

struct pool {
    uint64_t used, most_used, release_threshold;
    uint64_t limit; /* 0 for none */
    int may_reuse[cudaMemPoolReuseAllowInternalDependencies + 1];
};

struct loan {
    unsigned holders;
    bool is_live;
};

static cudaMemPool_t default_handle, chosen_handle;
static struct map loans; /* by address */

cudaMemPool_t pool_new(uint64_t limit)
{
    struct pool *const pool = alloc_zeroed(1, sizeof *pool);
    *pool = (struct pool){.limit = limit, .may_reuse = {0, 1, 1, 1}};
    return handle_new(HANDLE_POOL, pool, free);
}

cudaMemPool_t pool_default(void)
{
    if (!handle_peek(HANDLE_POOL, default_handle))
        default_handle = pool_new(0);
    return default_handle;
}

cudaMemPool_t pool_current(void)
{
    return handle_peek(HANDLE_POOL, chosen_handle) ? chosen_handle : pool_default();
}

cudaError_t pool_choose(cudaMemPool_t handle)
{
    const cudaError_t status = handle_check(HANDLE_POOL, handle);
    if (status == cudaSuccess)
        chosen_handle = handle;
    return status;
}

cudaError_t pool_destroy(cudaMemPool_t handle)
{
    return VALID(handle != default_handle) ?: handle_destroy(HANDLE_POOL, handle);
}

/* The pool may have been destroyed since. */
static void give_back(const struct region *region)
{
    const struct origin *const origin = region->client;
    struct pool *const pool = origin ? handle_peek(HANDLE_POOL, origin->pool) : NULL;
    if (pool)
        pool->used -= region->size;
}

static cudaError_t allocate(void **pointer, size_t size, cudaMemPool_t handle)
{
    struct pool *const pool = handle_peek(HANDLE_POOL, handle);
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

cudaError_t pool_lend(void **pointer, size_t size)
{
    const struct region *const region = allocation_new(REGION_BUFFER, size, (struct origin){0});
    if (!region)
        return cudaErrorMemoryAllocation;
    map_put(&loans, region->base, alloc_zeroed(1, sizeof(struct loan)));
    *pointer = address_pointer(region->base);
    return cudaSuccess;
}

cudaError_t pool_check_loan(void *pointer)
{
    if (map_get(&loans, (uintptr_t)pointer))
        return cudaSuccess;
    return call_misuse(cudaErrorInvalidValue, "free it after the graph has run",
                       "would have a graph free memory that no graph allocates");
}

void pool_hold(void *pointer)
{
    struct loan *const loan = map_get(&loans, (uintptr_t)pointer);
    if (loan)
        loan->holders++;
}

/* What a graph leaves allocated outlives it, as an ordinary allocation. */
void pool_let_go(void *pointer)
{
    struct loan *const loan = map_get(&loans, (uintptr_t)pointer);
    if (!loan || --loan->holders > 0)
        return;
    struct region *const region = allocation_find(pointer);
    const struct place freed = region->is_freed ? region->freed : call_place();
    if (!loan->is_live) {
        region->is_freed = false;
        allocation_destroy(region, freed);
    }
    free(map_put(&loans, (uintptr_t)pointer, NULL));
}

cudaError_t pool_begin_use(struct ordered_memory memory)
{
    struct loan *const loan = map_get(&loans, (uintptr_t)memory.pointer);
    if (!loan)
        return cudaSuccess;
    struct region *const region = allocation_find(memory.pointer);
    if (loan->is_live && !memory.may_be_live) {
        struct finding *const finding = call_finding(
            FINDING_API_MISUSE, "is given a graph whose last launch left memory allocated");
        finding->hint = alloc_string(
            "free it first, or instantiate with cudaGraphInstantiateFlagAutoFreeOnLaunch");
        allocation_relate(finding, region);
        call_report(finding, cudaSuccess);
        return cudaErrorInvalidValue;
    }
    loan->is_live = true;
    region->is_freed = false;
    region_mark(region, 0, region->size, false);
    return cudaSuccess;
}

/* A region that a graph holds is only marked as freed. */
static bool retire_loan(struct region *region)
{
    struct loan *const loan = map_get(&loans, region->base);
    if (!loan || loan->holders == 0) {
        free(map_put(&loans, region->base, NULL));
        return false;
    }
    loan->is_live = false;
    region->is_freed = true;
    region->freed = call_place();
    return true;
}

SUBSCRIBE(allocation_listener, .defers_free = retire_loan, .before_free = give_back);

static struct region *idle_loan_at(uint64_t address)
{
    struct region *const region = allocation_find(address_pointer(address));
    return region && region->is_freed && map_get(&loans, region->base) ? region : NULL;
}

cudaError_t pool_check_as_if_live(cudaError_t (*check)(const struct operation *operation),
                                  const struct operation *operation)
{
    struct region *idle[2] = {NULL, NULL};
    if (operation->type == cudaGraphNodeTypeMemcpy) {
        idle[0] = idle_loan_at(operation->copy.to.address);
        idle[1] = idle_loan_at(operation->copy.from.address);
    } else if (operation->type == cudaGraphNodeTypeMemset) {
        idle[0] = idle_loan_at(operation->fill.to.address);
    } else if (operation->type == cudaGraphNodeTypeMemFree) {
        idle[0] = idle_loan_at((uintptr_t)operation->memory.pointer);
    }
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (idle[i])
            idle[i]->is_freed = false;
    const cudaError_t status = check(operation);
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (idle[i])
            idle[i]->is_freed = true;
    return status;
}

cudaError_t pool_submit_allocation(void **pointer, size_t size, cudaMemPool_t pool,
                                   cudaStream_t handle)
{
    *pointer = NULL;
    if (size == 0)
        return cudaSuccess;
    const struct stream *const stream = stream_get(handle);
    const cudaError_t status = stream->capture ? pool_lend(pointer, size)
        : capture_check_idle(stream) ?: capture_check_unsafe() ?: allocate(pointer, size, pool);
    return status
               ?: stream_submit(handle, &(struct operation){.type = cudaGraphNodeTypeMemAlloc,
                                                            .memory.pointer = *pointer});
}

cudaError_t pool_submit_free(void *pointer, cudaStream_t stream)
{
    return (stream_get(stream)->capture ? pool_check_loan(pointer) : cudaSuccess)
               ?: stream_submit(stream, &(struct operation){.type = cudaGraphNodeTypeMemFree,
                                                            .memory.pointer = pointer});
}

cudaError_t pool_check_properties(const struct cudaMemPoolProps *properties)
{
    if (properties->handleTypes != cudaMemHandleTypeNone)
        program_refuse("sharing memory between processes is not supported");
    if (properties->location.type > cudaMemLocationTypeDevice)
        program_refuse("pools of host memory are not supported");
    return VALID(properties->allocType == cudaMemAllocationTypePinned &&
                 properties->location.type == cudaMemLocationTypeDevice)
               ?: call_check_device(properties->location.id);
}

static bool is_reuse_rule(enum cudaMemPoolAttr attribute)
{
    return attribute >= cudaMemPoolReuseFollowEventDependencies &&
           attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

cudaError_t pool_set_attribute(struct pool *pool, enum cudaMemPoolAttr attribute, const void *value)
{
    if (is_reuse_rule(attribute))
        pool->may_reuse[attribute] = *(const int *)value;
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        pool->release_threshold = *(const uint64_t *)value;
    else if ((attribute == cudaMemPoolAttrUsedMemHigh ||
              attribute == cudaMemPoolAttrReservedMemHigh) &&
             *(const uint64_t *)value == 0)
        pool->most_used = pool->used;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

cudaError_t pool_get_attribute(const struct pool *pool, enum cudaMemPoolAttr attribute, void *value)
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
