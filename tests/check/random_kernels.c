/* One interpreter for each class of kernel that the race check treats in its own way. */
#include <cuemu/kernel.h>

#include "random_program.h"

__device__ __align__(16) char object0[OBJECT_BYTES];
__device__ __align__(16) char object1[OBJECT_BYTES];

static __device__ char *object_at(const struct step *step)
{
    __shared__ __align__(16) char object2[OBJECT_BYTES];
    __shared__ __align__(16) char object3[OBJECT_BYTES];
    char *const objects[OBJECTS] = {object0, object1, object2, object3};
    return objects[step->object] + step->offset;
}

static __device__ int is_mine(const struct step *step)
{
    return step->who[blockIdx.x] >> threadIdx.x & 1;
}

static __device__ long long basic_step(const struct step *step)
{
    if (step->action == ACT_BARRIER)
        __syncthreads();
    if (step->action > ACT_ATOMIC)
        return 0;
    char *const at = object_at(step);
    if (step->action == ACT_ATOMIC && step->scope == DEVICE)
        atomicAdd((int *)at, 1);
    else if (step->action == ACT_ATOMIC)
        atomicAdd_block((int *)at, 1);
    else if (step->action == ACT_READ)
        return step->size == 1 ? *at + 1 : step->size == 4 ? *(int *)at + 1 : *(long long *)at + 1;
    else if (step->size == 1)
        *at = (char)threadIdx.x;
    else if (step->size == 4)
        *(int *)at = (int)threadIdx.x;
    else
        *(long long *)at = threadIdx.x;
    return 0;
}

static __device__ long long warp_step(const struct step *step)
{
    if (step->action == ACT_SYNCWARP)
        __syncwarp(step->mask);
    if (step->action == ACT_SHUFFLE)
        return __shfl_xor_sync(step->mask, 1, 0);
    return basic_step(step);
}

__global__ void with_barriers(const struct step *steps, int count)
{
    for (int i = 0; i < count; i++)
        if (is_mine(&steps[i]))
            basic_step(&steps[i]);
}

__global__ void with_warps(const struct step *steps, int count)
{
    for (int i = 0; i < count; i++)
        if (is_mine(&steps[i]))
            warp_step(&steps[i]);
}

static __device__ int *flag_at(const struct step *step, int *flags)
{
    __shared__ int shared_flag;
    int *const places[FLAGS] = {&flags[0], &flags[1], &shared_flag};
    return places[step->object];
}

static __device__ int classic_step(const struct step *step, int *flags, int value)
{
    if (step->action == ACT_FLAG)
        return atomicExch(flag_at(step, flags), value);
    if (step->action == ACT_FENCE && step->scope == DEVICE)
        __threadfence();
    else if (step->action == ACT_FENCE)
        __threadfence_block();
    warp_step(step);
    return 0;
}

static __device__ int ordered_step(const struct step *step, int *flags, int value)
{
    if (step->order == CLASSIC)
        return classic_step(step, flags, value);
    if (step->action == ACT_FENCE)
        __nv_atomic_thread_fence(step->order, step->scope);
    else if (step->operation == STORE)
        __nv_atomic_store_n(step->action == ACT_FLAG ? flag_at(step, flags)
                                                     : (int *)object_at(step),
                            value, step->order, step->scope);
    else if (step->action == ACT_FLAG && step->operation == LOAD)
        return __nv_atomic_load_n(flag_at(step, flags), step->order, step->scope);
    else if (step->action == ACT_FLAG)
        return __nv_atomic_exchange_n(flag_at(step, flags), value, step->order, step->scope);
    else if (step->operation == LOAD)
        (void)__nv_atomic_load_n((int *)object_at(step), step->order, step->scope);
    else
        __nv_atomic_add((int *)object_at(step), 1, step->order, step->scope);
    return 0;
}

#define WITH_FLAGS(name, take_step)                                                                \
    __global__ void name(const struct step *steps, int count, int *flags, int *seen)               \
    {                                                                                              \
        const int thread = blockIdx.x * THREADS + threadIdx.x;                                     \
        for (int i = 0; i < count; i++)                                                            \
            if (is_mine(&steps[i]))                                                                \
                seen[thread * MOST_STEPS + i] =                                                    \
                    take_step(&steps[i], flags, FLAG_VALUE(thread, i));                            \
    }

WITH_FLAGS(with_fences, classic_step)
WITH_FLAGS(with_orders, ordered_step)
__cluster_dims__(CLUSTER_BLOCKS) WITH_FLAGS(with_clusters, ordered_step)
