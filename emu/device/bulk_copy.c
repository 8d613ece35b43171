/* Bulk copies and reductions of plain ranges, st.async and red.async, and the proxy fence. */
#include "base/alloc.h"
#include "check/proxy_fence.h"
#include "check/shared.h"
#include "check/uninitialized.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "device/copy.h"

#include <stdlib.h>
#include <string.h>

enum { BULK_ALIGNMENT = 16 };

struct range {
    uint64_t from;
    const void *value; /* or this, in a register */
    uint32_t size;
    struct reduction reduction;
};

static void check_size(const struct cuemu_site *site, uint32_t size)
{
    if (size % BULK_ALIGNMENT == 0)
        return;
    char *const message =
        alloc_format("a bulk copy of %u bytes, which is no multiple of %d", size, BULK_ALIGNMENT);
    findings_set_status(here.thread, LAUNCH_ILLEGAL_INSTRUCTION);
    findings_report(
        here.thread,
        &(struct tally_key){.kind = FINDING_MISALIGNED, .severity = SEVERITY_ERROR, .site = site},
        message, "what a GPU does is not defined.",
        "the size counts bytes. Pad the data to a multiple of 16, or copy the rest with plain "
        "loads and stores.");
    free(message);
}

static void check_operands(const struct cuemu_site *site, uint64_t to, const struct range *range)
{
    copy_check_aligned(site, "the destination of a bulk copy", to, BULK_ALIGNMENT);
    copy_check_aligned(site, "the source of a bulk copy", range->from, BULK_ALIGNMENT);
    check_size(site, range->size);
}

static uint32_t deliver_range(struct delivery *delivery, const void *context)
{
    const struct range *const range = context;
    copy_move(&delivery->operation, delivery->to, range->from, range->size, range->reduction);
    return range->size;
}

void cuemu_rt_bulk_load(const struct cuemu_site *site, void *to, const void *from, uint32_t size,
                        void *mbarrier, int multicast, int from_shared, int reduction, int element)
{
    schedule_caller(site);
    const struct range range = {
        .from = (uintptr_t)from, .size = size, .reduction = {reduction, element}};
    check_operands(site, (uintptr_t)to, &range);
    if (!from_shared)
        copy_check_global(site, "the source of a bulk copy", range.from);
    copy_deliver(&(struct counted_copy){.site = site,
                                        .kind = ASYNC_BULK_LOAD,
                                        .to = (uintptr_t)to,
                                        .mbarrier = (uintptr_t)mbarrier,
                                        .multicast = multicast},
                 deliver_range, &range);
}

void cuemu_rt_bulk_store(const struct cuemu_site *site, void *to, const void *from, uint32_t size,
                         int reduction, int element)
{
    struct thread *const thread = schedule_caller(site);
    const struct range range = {
        .from = (uintptr_t)from, .size = size, .reduction = {reduction, element}};
    check_operands(site, (uintptr_t)to, &range);
    copy_check_global(site, "the destination of a bulk store", (uintptr_t)to);
    struct async_operation operation = async_begin(thread, site, ASYNC_BULK_STORE);
    if (reduction == CUEMU_NO_REDUCTION &&
        async_repeats_store(
            &operation, hash_number(hash_number(hash_number(0, (uintptr_t)to), range.from), size)))
        return;
    copy_move(&operation, (uintptr_t)to, range.from, size, range.reduction);
    async_end(&operation);
}

void cuemu_rt_bulk_prefetch(const struct cuemu_site *site, const void *from, uint32_t size)
{
    schedule_caller(site);
    copy_check_aligned(site, "the source of a bulk prefetch", (uintptr_t)from, BULK_ALIGNMENT);
    check_size(site, size);
}

static uint32_t deliver_value(struct delivery *delivery, const void *context)
{
    const struct range *const range = context;
    struct async_operation *const operation = &delivery->operation;
    struct target target;
    if (range->reduction.operation == CUEMU_NO_REDUCTION) {
        if (async_write(operation, delivery->to, range->size, &target)) {
            memcpy(target.host, range->value, range->size);
            uninitialized_note_written(&target, range->size);
        }
    } else if (async_reduce(operation, delivery->to, range->size, &target)) {
        if (target.view)
            uninitialized_check_load(operation->thread, &operation->access, &target);
        reduction_apply(range->reduction, target.host, range->value, range->size);
    }
    return range->size;
}

void cuemu_rt_store_async(const struct cuemu_site *site, void *to, const void *value, uint32_t size,
                          void *mbarrier, int reduction, int element)
{
    schedule_caller(site);
    copy_check_aligned(site, "the destination of an asynchronous store", (uintptr_t)to, size);
    copy_deliver(&(struct counted_copy){.site = site,
                                        .kind = ASYNC_REMOTE_STORE,
                                        .to = (uintptr_t)to,
                                        .mbarrier = (uintptr_t)mbarrier,
                                        .multicast = CUEMU_NO_MULTICAST},
                 deliver_value,
                 &(struct range){.value = value, .size = size, .reduction = {reduction, element}});
}

void cuemu_rt_proxy_fence(const struct cuemu_site *site, int space)
{
    proxy_fence_execute(schedule_caller(site), (enum cuemu_space)space);
}
