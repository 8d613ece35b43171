#include "check/overrun_hint.h"

#include "base/alloc.h"
#include "check/wording.h"

#include <inttypes.h>
#include <stdlib.h>

static char *shared_hardware(const struct launch *launch, const struct tally *tally)
{
    const struct capability *const capability = launch->plan.capability;
    if (!capability->faults)
        return alloc_string("capability 1.x does not check this, and uses whatever shared memory "
                            "lies there. It will fault from 2.0 on.");
    const uint64_t statics = launch->plan.config.kernel->static_shared_bytes;
    const uint64_t owned =
        capability_round_shared(capability, statics + launch->plan.config.shared_bytes);
    const uint64_t before = wording_is_dynamic(&tally->region) ? statics : 0;
    if (tally->lowest >= 0 && (uint64_t)tally->highest + before > owned)
        return alloc_format(
            "capability %s faults with an illegal address beyond the block's %" PRIu64
            " bytes of shared memory%s.",
            capability->name, owned,
            (uint64_t)tally->lowest + before < owned ? ", and goes on silently before that" : "");
    return alloc_format("capability %s is likely to go on silently, using a neighbour's bytes or "
                        "padding.",
                        capability->name);
}

static char *hardware_note(const struct launch *launch, const struct tally *tally)
{
    switch (tally->region.space) {
    case CUEMU_SPACE_SHARED:
        return shared_hardware(launch, tally);
    case CUEMU_SPACE_LOCAL:
        return alloc_string("a GPU goes on silently with other locals' bytes, or faults if it is "
                            "far outside.");
    default:
        return alloc_string(
            "a GPU goes on silently, with padding or another object's bytes, unless "
            "nothing is mapped there.");
    }
}

static char *dynamic_hint(const struct launch *launch, const struct region *region, uint64_t needed)
{
    const uint64_t size = region->element_size;
    const bool counted_elements =
        size > 1 && region->size && needed <= region->size * size &&
        (needed > region->size * (size - 1) || region->size == launch->plan.block_threads);
    if (counted_elements)
        needed = region->size * size;
    char *const elements =
        size ? wording_elements(region, (needed + size - 1) / size) : alloc_string("the accesses");
    char *const fix = alloc_format(launch->plan.config.place.file
                                       ? "Pass %" PRIu64 " as the launch's third argument."
                                       : "Launch with --shmem %" PRIu64 ".",
                                   needed);
    const char *const cause = counted_elements ? "the shared size counts bytes, not elements"
                              : region->size   ? "the shared size is too small for these indices"
                                               : "the launch gives no shared size";
    char *const hint =
        alloc_format("%s: %s need %" PRIu64 " bytes. %s", cause, elements, needed, fix);
    free(fix);
    free(elements);
    return hint;
}

static char *hint_for(const struct launch *launch, const struct tally *tally)
{
    const struct region *const region = &tally->region;
    const uint64_t access_size = tally->finding->size;
    const uint64_t size = region->element_size ? region->element_size : access_size;
    if (!size)
        return wording_is_dynamic(region)
                   ? alloc_string("the shared size counts bytes, not elements: multiply by sizeof.")
                   : NULL;
    if (tally->lowest < 0)
        return alloc_format("the index goes down to %" PRId64 ". Check it against 0.",
                            (tally->lowest - (int64_t)size + 1) / (int64_t)size);
    const uint64_t needed = (uint64_t)tally->highest;
    if (wording_is_dynamic(region) && needed <= launch->plan.capability->shared_opt_in_bytes)
        return dynamic_hint(launch, region, needed);
    /* A struct's members and the ranges of memcpy and memset have no index to speak of. */
    if ((region->size == size && access_size < size) ||
        (!region->element_size && size & (size - 1) && needed % size))
        return alloc_format("the accesses need %" PRIu64 " bytes, and there are %" PRIu64
                            ". Check the offset and the length.",
                            needed, region->size);
    const uint64_t have = region->size / size;
    const uint64_t reach = (needed + size - 1) / size;
    if (!region->variable && size > 1 && reach == region->size)
        return alloc_format("the allocation's size counts bytes, not elements: %" PRIu64
                            " elements need %" PRIu64 " bytes.",
                            reach, reach * size);
    const bool is_global = region->space == CUEMU_SPACE_GLOBAL;
    const uint64_t threads = launch->plan.block_threads * (is_global ? launch->order.count : 1);
    if (reach == threads && region->space != CUEMU_SPACE_LOCAL)
        return alloc_format("the %s has %" PRIu64 " threads for %" PRIu64 " elements. Guard the "
                            "access with a test such as `if (i < %" PRIu64 ")`.",
                            is_global ? "grid" : "block", threads, have, have);
    if (reach == have + 1 && have)
        return alloc_format("the index is one too large: the last element is %" PRIu64
                            ". Look for <= in place of <, or for a neighbour at the edge.",
                            have - 1);
    return alloc_format("the index goes up to %" PRIu64 ", and must stay below %" PRIu64 ".",
                        reach - 1, have);
}

void overrun_hint_explain(const struct launch *launch, struct tally *tally)
{
    struct finding *const finding = tally->finding;
    free(finding->hardware);
    free(finding->hint);
    finding->hardware = hardware_note(launch, tally);
    finding->hint = hint_for(launch, tally);
}
