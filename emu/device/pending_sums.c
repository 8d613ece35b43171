/* The sums of a wgmma that is still in flight. plugin/sums.h says how they are followed. */
#include "base/alloc.h"
#include "check/locals.h"
#include "core/schedule.h"
#include "device/warpgroup.h"

#include <cuemu/device/warpgroup_calls.h>

#include <string.h>

static bool is_in_flight(unsigned ticket)
{
    return ticket && here.thread && ticket > warpgroup_products(here.thread)->completed;
}

static struct sums_of_thread *own_sums(void)
{
    return &warpgroup_of(here.thread)->sums[here.thread->number % WARPGROUP_SIZE];
}

static bool read_local(uint64_t address, uint32_t *value)
{
    const void *const real = locals_reach(address, sizeof *value);
    if (real)
        memcpy(value, real, sizeof *value);
    return real != NULL;
}

/* A temporary may have been copied out and used again. */
static bool is_unchanged(const struct held_sums *held)
{
    uint32_t first = 0;
    uint32_t last = 0;
    return read_local(held->first, &first) && read_local(held->last, &last) &&
           first == held->first_value && last == held->last_value;
}

unsigned cuemu_rt_sum_at(const void *address)
{
    const uint64_t at = (uintptr_t)address;
    if (!address_is_local(at) || !here.thread || !device_block(here.thread->block)->run.warpgroups)
        return 0;
    const struct sums_of_thread *const sums = own_sums();
    for (size_t i = sums->count; i > 0; i--) {
        const struct held_sums *const held = &sums->held[i - 1];
        if (at >= held->first && at < held->last + sizeof(uint32_t))
            return is_in_flight(held->ticket) && is_unchanged(held) ? held->ticket : 0;
    }
    return 0;
}

void cuemu_rt_sum_used(const struct cuemu_site *site, unsigned ticket)
{
    if (!is_in_flight(ticket))
        return;
    struct thread *const thread = schedule_caller(site);
    struct warp_products *const products = warpgroup_products(thread);
    const struct tally_key key = {.kind = FINDING_RACE, .severity = SEVERITY_ERROR, .site = site};
    /* One missing wait would otherwise be a finding at each line that follows. */
    if (products->early_ticket == ticket && products->early_line != site->line)
        return;
    products->early_ticket = ticket;
    products->early_line = site->line;
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        findings_create(thread, &key, "a sum of a wgmma is used before the wait that completes it");
    if (ticket == products->ticket)
        finding_relate(finding, "other-access", module_site_place(products->product.site),
                       "the last product of its group is issued here");
    warpgroup_word_missing_wait(finding, products, ticket);
    findings_submit(thread, &key, finding);
}

static void hold(uint64_t address, uint32_t value, unsigned ticket, unsigned index)
{
    struct sums_of_thread *const sums = own_sums();
    if (index && sums->count) {
        struct held_sums *const newest = &sums->held[sums->count - 1];
        if (newest->ticket == ticket && address == newest->first + index * sizeof value) {
            newest->last = address;
            newest->last_value = value;
            return;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < sums->count; i++)
        if (is_in_flight(sums->held[i].ticket) && sums->held[i].first != address)
            sums->held[kept++] = sums->held[i];
    sums->count = kept;
    *APPEND(sums->held, sums->count) = (struct held_sums){.first = address,
                                                          .last = address,
                                                          .first_value = value,
                                                          .last_value = value,
                                                          .ticket = ticket};
}

void cuemu_rt_sum_stored(const struct cuemu_site *site, unsigned ticket, const void *address,
                         int index)
{
    const uint64_t at = (uintptr_t)address;
    uint32_t value = 0;
    if (!is_in_flight(ticket))
        return;
    if (address_is_local(at) && index >= 0 && read_local(at, &value))
        hold(at, value, ticket, (unsigned)index);
    else if (!address_is_local(at) && memory_is_device_address(at))
        cuemu_rt_sum_used(site, ticket);
}
