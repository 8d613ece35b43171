#include "runtime/state/host_visible.h"

#include "base/alloc.h"
#include "runtime/state/allocation.h"

#include <cuemu/runtime/sharing.h>
#include <stdatomic.h>

struct foreign_range *_Atomic host_visible_foreign_ranges;
volatile unsigned char cuemu_rt_host_shares_memory;

static struct foreign_range *foreign_at(uint64_t start)
{
    struct foreign_range *foreign = host_visible_foreign_ranges;
    while (foreign && foreign->start != start)
        foreign = foreign->next;
    return foreign;
}

void host_visible_add(const struct region *region)
{
    NOTIFY(allocation_listener, host_visible, region);
    cuemu_rt_host_shares_memory = true;
    if (memory_is_device_address(region->base))
        return;
    struct foreign_range *foreign = foreign_at(0);
    if (!foreign) {
        foreign = alloc_zeroed(1, sizeof *foreign);
        foreign->next = host_visible_foreign_ranges;
        host_visible_foreign_ranges = foreign;
    }
    foreign->start = region->base;
    foreign->end = region->base + region->size;
}

void host_visible_remove(const struct region *region)
{
    struct foreign_range *const foreign = foreign_at(region->base);
    if (!foreign)
        return;
    foreign->end = 0;
    foreign->start = 0;
}

bool host_visible_exists(void)
{
    return cuemu_rt_host_shares_memory;
}
