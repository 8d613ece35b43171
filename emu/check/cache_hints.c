/* Loads and stores that a GPU makes in global memory only: __ldg, __ldcs, __stcs and the like.
 *
 * This check comes before the ordinary one of the same access, and adds to it.
 */
#include "base/alloc.h"
#include "check/ordering.h"
#include "check/race.h"
#include "check/shared.h"
#include "check/wording.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "memory/address.h"

#include <stdlib.h>

static void report_space(struct thread *thread, const struct access *access,
                         const struct region *region, const char *name)
{
    const struct tally_key key = {.kind = FINDING_INVALID_POINTER,
                                  .severity = SEVERITY_ERROR,
                                  .site = access->site,
                                  .region = region,
                                  .access = access->kind};
    findings_set_status(thread, LAUNCH_WRONG_ADDRESS_SPACE);
    if (!findings_is_new(thread, &key))
        return;
    char *const object = wording_object(region);
    struct finding *const finding = findings_create(
        thread, &key, "%s needs an address in global memory, but is given one in %s", name, object);
    wording_access(finding, access, region);
    wording_origin(finding, region);
    finding->hardware = alloc_string("a GPU faults with an invalid address space.");
    finding->hint = alloc_string("use a plain access here. Code that takes either kind of pointer "
                                 "can choose with __isGlobal.");
    free(object);
    findings_submit(thread, &key, finding);
}

/* A const parameter may be __grid_constant__, which such loads can reach. */
static void check_local(struct thread *thread, const struct access *access, const char *name)
{
    const struct local local =
        address_decode_local(access->address, here.stack_top, thread->number);
    if (!local.variable || local.variable->flags & CUEMU_VARIABLE_CONST)
        return;
    const struct region region = memory_describe_variable(local.variable);
    struct access inside = *access;
    inside.address = region.base + (uint64_t)local.offset;
    report_space(thread, &inside, &region, name);
}

static void report_stale(struct thread *thread, const struct access *access,
                         const struct region *region, stamp_t write, const char *name)
{
    const struct launch *const launch = launch_of(thread);
    const struct tally_key key = {.kind = FINDING_RACE,
                                  .severity = SEVERITY_WARNING,
                                  .site = access->site,
                                  .region = region,
                                  .other = module_site(stamp_site_id(&launch->plan.stamps, write))};
    if (!findings_is_new(thread, &key))
        return;
    char *const element = wording_element(region, access->address);
    struct finding *const finding =
        findings_create(thread, &key, "%s reads %s, which this launch has written", name, element);
    wording_access(finding, access, region);
    finding->label = alloc_format("read of %s", element);
    const struct writer writer = race_writer(launch, write);
    wording_writer(finding_relate(finding, "other-access", writer.place, "written here"), &writer);
    finding->hardware = alloc_string("a GPU may silently give the old value: no barrier or fence "
                                     "updates the read-only cache.");
    finding->hint = alloc_string("use a plain load, or write the data in an earlier launch.");
    free(element);
    findings_submit(thread, &key, finding);
}

/* A write that is not ordered before the load is left to the ordinary check, as a race. */
static void check_freshness(struct thread *thread, const struct access *access, const char *name)
{
    const struct view *const view = access_known_view(thread, access->address);
    if (!view || !view->pages || view->region->is_freed ||
        !region_contains(view->region, access->address, access->size))
        return;
    const uint64_t start = access->address - view->region->base;
    for (uint64_t at = start; at < start + access->size;) {
        const struct page *const page = &view->pages[at >> PAGE_SHIFT];
        const stamp_t write = page->is_written ? shadow_last_write(view, at) : 0;
        if (write && ordering_is_before(thread, write, false)) {
            report_stale(thread, access, view->region, write, name);
            return;
        }
        at = (at | ((page->is_written ? 1U << page->cell_shift : PAGE_BYTES) - 1)) + 1;
    }
}

void cuemu_rt_global_access(const struct cuemu_site *site, uint64_t address, size_t size, int use,
                            const char *name)
{
    if (!here.thread || plan_of(here.thread)->has_real_addresses)
        return;
    struct thread *const thread = schedule_caller(site);
    const struct access access = {.site = site,
                                  .address = address,
                                  .size = size,
                                  .kind = use == CUEMU_GLOBAL_STORE ? ACCESS_WRITE : ACCESS_READ};
    const struct view *const shared = shared_view(thread->block, address);
    if (shared)
        report_space(thread, &access, shared->region, name);
    else if (address_is_local(address))
        check_local(thread, &access, name);
    else if (use == CUEMU_GLOBAL_READ_ONLY && checks_include(plan_of(thread)->checks, FINDING_RACE))
        check_freshness(thread, &access, name);
}
