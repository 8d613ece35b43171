/* The mbarrier instructions. One that names no mbarrier does nothing, and its wait passes. */
#include "check/mbarrier_wait.h"
#include "core/schedule.h"

static struct mbarrier *use(const struct cuemu_site *site, void *mbarrier, enum access_kind kind)
{
    return mbarrier_use(schedule_caller(site), site, (uintptr_t)mbarrier, kind);
}

void cuemu_rt_mbarrier_init(const struct cuemu_site *site, void *mbarrier, uint32_t count)
{
    mbarrier_init(schedule_caller(site), site, (uintptr_t)mbarrier, count);
}

void cuemu_rt_mbarrier_invalidate(const struct cuemu_site *site, void *mbarrier)
{
    struct mbarrier *const barrier = use(site, mbarrier, ACCESS_WRITE);
    if (barrier)
        mbarrier_invalidate(barrier, site);
}

uint64_t cuemu_rt_mbarrier_arrive(const struct cuemu_site *site, void *mbarrier, uint32_t count,
                                  uint32_t bytes, unsigned flags, int order, int scope)
{
    struct mbarrier *const barrier = use(site, mbarrier, ACCESS_ATOMIC);
    const struct mbarrier_arrival arrival = {.site = site,
                                             .count = count,
                                             .bytes = bytes,
                                             .flags = flags,
                                             .order = order,
                                             .scope = scope};
    return barrier ? mbarrier_arrive(barrier, &arrival) : 0;
}

void cuemu_rt_mbarrier_expect(const struct cuemu_site *site, void *mbarrier, uint32_t bytes)
{
    struct mbarrier *const barrier = use(site, mbarrier, ACCESS_ATOMIC);
    if (barrier)
        mbarrier_expect_bytes(barrier, site, bytes);
}

void cuemu_rt_mbarrier_complete(const struct cuemu_site *site, void *mbarrier, uint32_t bytes)
{
    struct mbarrier *const barrier = use(site, mbarrier, ACCESS_ATOMIC);
    if (barrier)
        mbarrier_complete_bytes(barrier, site, bytes);
}

void cuemu_rt_mbarrier_arrive_after_copies(const struct cuemu_site *site, void *mbarrier,
                                           int counts)
{
    struct mbarrier *const barrier = use(site, mbarrier, ACCESS_ATOMIC);
    if (barrier)
        mbarrier_arrive_after_copies(barrier, site, counts);
}

int cuemu_rt_mbarrier_test(const struct cuemu_site *site, void *mbarrier, uint64_t state,
                           int is_parity, int order, int scope)
{
    struct mbarrier *const barrier = use(site, mbarrier, ACCESS_READ);
    const struct mbarrier_wait wait = {.site = site,
                                       .phase = is_parity ? state % 2
                                                          : state >> MBARRIER_STATE_PHASE_SHIFT,
                                       .is_parity = is_parity,
                                       .order = order,
                                       .scope = scope};
    return !barrier || mbarrier_test(barrier, &wait);
}
