/* cuda_awbarrier_primitives.h - mbarriers as C functions: arrive now, and wait later. */
#ifndef CUEMU_CUDA_AWBARRIER_PRIMITIVES_H
#define CUEMU_CUDA_AWBARRIER_PRIMITIVES_H

#include "../device/async_calls.h"
#include "../device/common.h"

#include <stdbool.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

CUEMU_INLINE uint32_t __mbarrier_maximum_count(void)
{
    return (1 << 14) - 1; /* less than the instruction takes */
}

CUEMU_INLINE void __mbarrier_init(__mbarrier_t *barrier, uint32_t count)
{
    cuemu_rt_require(cuemu_rt_here(), 70, "mbarriers");
    cuemu_rt_mbarrier_init(cuemu_rt_here(), barrier, count);
}

CUEMU_INLINE void __mbarrier_inval(__mbarrier_t *barrier)
{
    cuemu_rt_mbarrier_invalidate(cuemu_rt_here(), barrier);
}

CUEMU_INLINE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *barrier)
{
    return cuemu_rt_mbarrier_arrive(cuemu_rt_here(), barrier, 1, 0, 0, CUEMU_ORDER_RELEASE,
                                    CUEMU_SCOPE_BLOCK);
}

CUEMU_INLINE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *barrier)
{
    return cuemu_rt_mbarrier_arrive(cuemu_rt_here(), barrier, 1, 0, CUEMU_ARRIVAL_DROPS,
                                    CUEMU_ORDER_RELEASE, CUEMU_SCOPE_BLOCK);
}

CUEMU_INLINE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token)
{
    return (uint32_t)token;
}

CUEMU_INLINE bool __mbarrier_test_wait(__mbarrier_t *barrier, __mbarrier_token_t token)
{
    return cuemu_rt_mbarrier_test(cuemu_rt_here(), barrier, token, 0, CUEMU_ORDER_ACQUIRE,
                                  CUEMU_SCOPE_BLOCK);
}

CUEMU_INLINE bool __mbarrier_test_wait_parity(__mbarrier_t *barrier, bool parity)
{
    return cuemu_rt_mbarrier_test(cuemu_rt_here(), barrier, parity, 1, CUEMU_ORDER_ACQUIRE,
                                  CUEMU_SCOPE_BLOCK);
}

CUEMU_INLINE bool __mbarrier_try_wait(__mbarrier_t *barrier, __mbarrier_token_t token,
                                      uint32_t most_nanoseconds __attribute__((unused)))
{
    return __mbarrier_test_wait(barrier, token);
}

CUEMU_INLINE bool __mbarrier_try_wait_parity(__mbarrier_t *barrier, bool parity,
                                             uint32_t most_nanoseconds __attribute__((unused)))
{
    return __mbarrier_test_wait_parity(barrier, parity);
}

#endif
