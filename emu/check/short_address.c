#include "check/short_address.h"

#include "check/shared.h"
#include "core/schedule.h"

enum {
    RANK_SHIFT = 24,
    SLACK = 1 << 17, /* an address that has strayed this far below offset 0 keeps its tag */
    LOW_TAGS = 1 << (RANK_SHIFT - SHORT_TAG_SHIFT),
    HIGH_TAG_SHIFT = 28,
    /* The tags from here on say why there is no address. A negative number has none of them. */
    TAG_LIMIT = 14 * LOW_TAGS,
    TAG_NOT_SHARED = TAG_LIMIT + LOW_TAGS / 2,
    TAG_NO_SUCH_RANK,
    TAG_NONE_LEFT,
};

_Static_assert(SHORT_ORIGIN + UINT32_MAX < ADDRESS_DYNAMIC_SHARED - SLOT_MARGIN,
               "stray addresses belong to no object");

static uint32_t tagged(uint32_t tag, uint64_t generic)
{
    return tag / LOW_TAGS << HIGH_TAG_SHIFT | tag % LOW_TAGS << SHORT_TAG_SHIFT |
           address_shared_offset(generic);
}

static uint32_t entry_of(uint32_t address)
{
    return (address + SLACK) >> SHORT_TAG_SHIFT;
}

static bool has_tag(uint32_t address, uint32_t tag)
{
    return entry_of(address) == entry_of(tagged(tag, 0));
}

void short_address_assign(struct launch_plan *plan)
{
    uint32_t statics = 0;
    for (size_t i = 0; i < plan->shared_count; i++) {
        const uint64_t base = plan->shared[i].region.base;
        const uint32_t tag = base == plan->dynamic_shared ? 0 : ++statics;
        plan->shared[i].short_base = tagged(tag < TAG_LIMIT ? tag : TAG_NONE_LEFT, base);
    }
}

static void set_entries(const struct worker *worker, bool are_used)
{
    const struct launch_plan *const plan = &worker->launch->plan;
    for (size_t i = 0; i < plan->shared_count; i++) {
        const struct shared_object *const object = &plan->shared[i];
        if (has_tag(object->short_base, TAG_NONE_LEFT) ||
            !(object->region.size || object->region.variable))
            continue;
        for (unsigned rank = 0; rank < plan->cluster_blocks; rank++) {
            const uint32_t base = object->short_base + (rank << RANK_SHIFT);
            worker->short_bases[entry_of(base)] =
                are_used ? address_in_rank(object->region.base, rank) - base : 0;
        }
    }
}

void short_address_bind(const struct worker *worker)
{
    set_entries(worker, true);
}

void short_address_unbind(const struct worker *worker)
{
    set_entries(worker, false);
}

static bool is_stray(uint64_t generic)
{
    return generic - SHORT_ORIGIN <= UINT32_MAX;
}

enum stray short_address_stray(const struct launch_plan *plan, uint64_t generic)
{
    if (address_rank(generic) >= plan->cluster_blocks && shared_object_at(plan, generic))
        return STRAY_RANK;
    /* The short address 0 would otherwise pass for one before dynamic shared memory. */
    if (generic == ADDRESS_DYNAMIC_SHARED)
        return STRAY_WILD;
    if (!is_stray(generic))
        return STRAY_NONE;
    const uint32_t address = (uint32_t)generic;
    if (has_tag(address, TAG_NOT_SHARED))
        return STRAY_NOT_SHARED;
    if (has_tag(address, TAG_NONE_LEFT))
        return STRAY_UNTAGGED;
    return has_tag(address, TAG_NO_SUCH_RANK) ? STRAY_RANK : STRAY_WILD;
}

/* The compiler may move these two, so they must not complete the thread's latest access. */
uint32_t cuemu_rt_short_address(uint64_t generic)
{
    if (!here.thread)
        schedule_abort_outside_launch(NULL);
    const struct launch_plan *const plan = &here.worker->launch->plan;
    const struct shared_object *const object = shared_object_at(plan, generic);
    if (plan->has_real_addresses)
        schedule_fail("32-bit shared addresses need a kernel that `cuemu cc` has built");
    if (!object)
        return is_stray(generic) ? (uint32_t)generic : tagged(TAG_NOT_SHARED, generic);
    const unsigned rank = address_rank(generic);
    if (rank >= plan->cluster_blocks)
        return tagged(TAG_NO_SUCH_RANK, generic);
    return object->short_base + (rank << RANK_SHIFT) + (uint32_t)(generic - object->region.base);
}

/* A program may keep only an address's offset, in 16 bits for example. Unless dynamic shared memory
 * has a claim to tag 0, that still finds its variable. */
__attribute__((noinline)) static uint64_t find_untagged(uint32_t address)
{
    const struct block *const block = here.worker->block;
    const uint32_t rank = address >> RANK_SHIFT, offset = address - (rank << RANK_SHIFT);
    const uint64_t own =
        offset < SHARED_OFFSET_LIMIT ? shared_at_offset(block, offset) : SHORT_ORIGIN;
    return is_stray(own) || rank >= block->worker->launch->plan.cluster_blocks
               ? SHORT_ORIGIN + address
               : address_in_rank(own, rank);
}

void *cuemu_rt_shared_pointer(uint32_t address)
{
    const uint64_t base = here.worker->short_bases[entry_of(address)];
    return address_pointer(base ? base + address : find_untagged(address));
}
