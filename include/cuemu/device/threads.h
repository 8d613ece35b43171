/* threads.h - where a thread is, and how it waits: indices, barriers, fences, clocks and traps. */
#ifndef CUEMU_DEVICE_THREADS_H
#define CUEMU_DEVICE_THREADS_H

#include "barrier_calls.h"
#include "common.h"
#include "extensions.h"
#include "vector_types.h"

/* Programs use these names for their own variables and members too, so they cannot be macros. */
CUEMU_EXTERN_C CUEMU_EXPORT CUEMU_TLS const uint3 threadIdx;
CUEMU_EXTERN_C CUEMU_EXPORT CUEMU_TLS const uint3 blockIdx;
CUEMU_EXTERN_C CUEMU_EXPORT CUEMU_TLS const dim3 blockDim;
CUEMU_EXTERN_C CUEMU_EXPORT CUEMU_TLS const dim3 gridDim;

#ifdef __cplusplus
static const int warpSize = 32;
#else
enum { warpSize = 32 };
#endif

CUEMU_INLINE void __syncthreads(void)
{
    cuemu_rt_barrier(cuemu_rt_here(), CUEMU_BARRIER_SYNC, 0);
}

#define CUEMU_VOTING_BARRIER(name, barrier)                                                        \
    CUEMU_INLINE int name(int predicate)                                                           \
    {                                                                                              \
        CUEMU_REQUIRE(20, #name);                                                                  \
        return cuemu_rt_barrier(cuemu_rt_here(), barrier, predicate != 0);                         \
    }

CUEMU_VOTING_BARRIER(__syncthreads_count, CUEMU_BARRIER_COUNT)
CUEMU_VOTING_BARRIER(__syncthreads_and, CUEMU_BARRIER_AND)
CUEMU_VOTING_BARRIER(__syncthreads_or, CUEMU_BARRIER_OR)

CUEMU_INLINE void __barrier_sync(unsigned id)
{
    CUEMU_REQUIRE(30, "__barrier_sync");
    cuemu_rt_named_barrier(cuemu_rt_here(), CUEMU_BARRIER_SYNC, id, 0);
}

CUEMU_INLINE void __barrier_sync_count(unsigned id, unsigned count)
{
    CUEMU_REQUIRE(30, "__barrier_sync_count");
    cuemu_rt_counted_barrier(cuemu_rt_here(), CUEMU_BARRIER_SYNC, id, count, 0);
}

CUEMU_INLINE void __threadfence_block(void)
{
    cuemu_rt_fence(cuemu_rt_here(), CUEMU_SCOPE_BLOCK);
}

CUEMU_INLINE void __threadfence(void)
{
    cuemu_rt_fence(cuemu_rt_here(), CUEMU_SCOPE_DEVICE);
}

CUEMU_INLINE void __threadfence_system(void)
{
    CUEMU_REQUIRE(20, "__threadfence_system");
    cuemu_rt_fence(cuemu_rt_here(), CUEMU_SCOPE_SYSTEM);
}

CUEMU_INLINE long long clock64(void)
{
    return (long long)cuemu_rt_clock();
}

CUEMU_REPLACEABLE void __nanosleep(unsigned nanoseconds)
{
    CUEMU_REQUIRE(70, "__nanosleep");
    cuemu_rt_sleep(cuemu_rt_here(), nanoseconds);
}

/* It raises a counter that only a profiler reads. */
CUEMU_REPLACEABLE void __prof_trigger(int counter)
{
    (void)counter;
}

CUEMU_INLINE __attribute__((noreturn)) void __trap(void)
{
    cuemu_rt_assert_failed(cuemu_rt_here(), 0);
}

/* With no debugger attached, a GPU treats a breakpoint as a trap. */
CUEMU_INLINE __attribute__((noreturn)) void __brkpt(void)
{
    cuemu_rt_assert_failed(cuemu_rt_here(), 0);
}

#endif
