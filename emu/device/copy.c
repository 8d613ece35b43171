#include "device/copy.h"

#include "base/alloc.h"
#include "check/shared.h"
#include "check/uninitialized.h"
#include "check/wording.h"
#include "core/findings.h"
#include "memory/address.h"

#include <stdlib.h>
#include <string.h>

void copy_report_fault(const struct cuemu_site *site, enum finding_kind kind,
                       enum launch_status status, char *message, const char *hint)
{
    findings_set_status(here.thread, status);
    findings_report(here.thread,
                    &(struct tally_key){.kind = kind, .severity = SEVERITY_ERROR, .site = site},
                    message, "a GPU faults.", hint);
    free(message);
}

void copy_check_aligned(const struct cuemu_site *site, const char *what, uint64_t address,
                        unsigned alignment)
{
    if (!(address & (alignment - 1)))
        return;
    struct thread *const thread = here.thread;
    const struct region *const region = access_region(thread, address);
    const struct tally_key key = {
        .kind = FINDING_MISALIGNED, .severity = SEVERITY_ERROR, .site = site, .region = region};
    findings_set_status(thread, LAUNCH_MISALIGNED_ADDRESS);
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        findings_create(thread, &key, "%s is not aligned to %u bytes", what, alignment);
    char *const element = wording_element(region, address);
    finding->label = alloc_format("%s is %u bytes past a multiple of %u", region ? element : "it",
                                  (unsigned)(address % alignment), alignment);
    wording_target(finding, region, address);
    finding->hardware = alloc_string("a GPU faults with a misaligned address.");
    finding->hint =
        region && region->base % alignment
            ? alloc_format("declare it with __align__(%u).", alignment)
            : alloc_format("make the offset, and the length of each row, a multiple of %u bytes.",
                           alignment);
    free(element);
    findings_submit(thread, &key, finding);
}

void copy_check_global(const struct cuemu_site *site, const char *what, uint64_t address)
{
    const bool is_local = address_is_local(address);
    if (!is_local && !shared_view(here.thread->block, address))
        return;
    copy_report_fault(site, FINDING_INVALID_POINTER, LAUNCH_WRONG_ADDRESS_SPACE,
                      alloc_format("%s must be in global memory, but is in %s memory", what,
                                   is_local ? "local" : "shared"),
                      "check the order of the operands, or use a plain copy.");
}

static void reduce(struct async_operation *operation, uint64_t to, const struct target *source,
                   struct reduction reduction)
{
    const uint64_t size = operation->access.size;
    struct target destination;
    if (source->view)
        uninitialized_check_load(operation->thread, &operation->access, source);
    if (!async_reduce(operation, to, size, &destination))
        return;
    if (destination.view)
        uninitialized_check_load(operation->thread, &operation->access, &destination);
    reduction_apply(reduction, destination.host, source->host, size);
}

void copy_move(struct async_operation *operation, uint64_t to, uint64_t from, uint64_t size,
               struct reduction reduction)
{
    struct target source;
    struct target destination;
    if (!size)
        return;
    const bool can_read = async_read(operation, from, size, &source);
    const struct access read = operation->access;
    if (can_read && operation->kind == ASYNC_BULK_STORE)
        operation->incoming = source.host;
    if (reduction.operation != CUEMU_NO_REDUCTION) {
        if (can_read)
            reduce(operation, to, &source, reduction);
    } else if (async_write(operation, to, size, &destination)) {
        uninitialized_move(operation->thread, &read, can_read ? &source : NULL, &destination);
    }
}

static void deliver_once(const struct counted_copy *copy, copy_deliver_to *deliver,
                         const void *context)
{
    struct thread *const thread = here.thread;
    struct delivery delivery = {
        .to = copy->to, .barrier = mbarrier_use(thread, copy->site, copy->mbarrier, ACCESS_ATOMIC)};
    const struct block *const owner = shared_owner(thread->block, copy->to);
    if (!delivery.barrier) {
        delivery.operation = async_begin(thread, copy->site, copy->kind);
        deliver(&delivery, context);
        async_end(&delivery.operation);
        return;
    }
    if (owner && owner != delivery.barrier->owner)
        findings_report(thread,
                        &(struct tally_key){.kind = FINDING_API_MISUSE,
                                            .severity = SEVERITY_ERROR,
                                            .site = copy->site},
                        "the copy's destination and its mbarrier are in different blocks",
                        "a GPU faults or hangs.",
                        "map both addresses to the receiving block, with mapa and the same rank.");
    delivery.operation = mbarrier_begin_copy(delivery.barrier, copy->site, copy->kind);
    mbarrier_end_copy(delivery.barrier, &delivery.operation, deliver(&delivery, context));
}

void copy_deliver(const struct counted_copy *copy, copy_deliver_to *deliver, const void *context)
{
    if (copy->multicast == CUEMU_NO_MULTICAST) {
        deliver_once(copy, deliver, context);
        return;
    }
    FOR_EACH_LANE (rank, (uint32_t)copy->multicast) {
        struct counted_copy one = *copy;
        one.to = address_in_rank(copy->to, rank);
        one.mbarrier = address_in_rank(copy->mbarrier, rank);
        deliver_once(&one, deliver, context);
    }
}
