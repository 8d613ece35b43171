#include "runtime/state/host_visible.h"

#include "base/alloc.h"
#include "runtime/check/inflight.h"

#include <cuemu/runtime/sharing.h>
#include <stdatomic.h>

struct foreign_range *_Atomic reachable_foreign_ranges;
volatile unsigned char cuemu_rt_host_shares_memory;

static struct foreign_range *foreign_at(uint64_t start)
{
    struct foreign_range *foreign = reachable_foreign_ranges;
    while (foreign && foreign->start != start)
        foreign = foreign->next;
    return foreign;
}

void reachable_add(const struct region *region)
{
    inflight_buffer(region);
    cuemu_rt_host_shares_memory = true;
    if (memory_is_device_address(region->base))
        return;
    struct foreign_range *foreign = foreign_at(0);
    if (!foreign) {
        foreign = alloc_zeroed(1, sizeof *foreign);
        foreign->next = reachable_foreign_ranges;
        reachable_foreign_ranges = foreign;
    }
    foreign->start = region->base;
    foreign->end = region->base + region->size;
}

void reachable_remove(const struct region *region)
{
    struct foreign_range *const foreign = foreign_at(region->base);
    if (!foreign)
        return;
    foreign->end = 0;
    foreign->start = 0;
}

bool reachable_exists(void)
{
    return cuemu_rt_host_shares_memory;
}
