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
    if (step->action > ACT_BLOCK_ATOMIC)
        return 0;
    char *const at = object_at(step);
    if (step->action == ACT_ATOMIC)
        atomicAdd((int *)at, 1);
    else if (step->action == ACT_BLOCK_ATOMIC)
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

__global__ void with_fences(const struct step *steps, int count, int *tickets, int *drawn)
{
    for (int i = 0; i < count; i++) {
        if (!is_mine(&steps[i]))
            continue;
        if (steps[i].action == ACT_FENCE)
            __threadfence();
        if (steps[i].action == ACT_BLOCK_FENCE)
            __threadfence_block();
        if (steps[i].action == ACT_TICKET)
            drawn[(blockIdx.x * THREADS + threadIdx.x) * MOST_STEPS + i] =
                atomicAdd(&tickets[steps[i].object], 1);
        warp_step(&steps[i]);
    }
}
