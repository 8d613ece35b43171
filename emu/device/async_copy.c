/* cp.async, and the groups in which it and bulk stores complete. */
#include "base/alloc.h"
#include "check/input_guess.h"
#include "check/shared.h"
#include "check/uninitialized.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "device/copy.h"
#include "device/running.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_COPY = 16, MOST_PIPELINE_GROUPS_LEFT = 8 };

static enum async_kind kind_of(enum cuemu_copy_group group)
{
    return group == CUEMU_GROUP_PIPELINE ? ASYNC_PIPELINE_COPY
           : group == CUEMU_GROUP_COPY   ? ASYNC_COPY
                                         : ASYNC_BULK_STORE;
}

static void report_source_size(struct thread *thread, const struct cuemu_site *site, size_t size,
                               size_t read_size)
{
    char *const message =
        alloc_format("an asynchronous copy of %zu bytes is told to read %d", size, (int)read_size);
    findings_report(
        thread,
        &(struct tally_key){.kind = FINDING_API_MISUSE, .severity = SEVERITY_ERROR, .site = site},
        message, "what a GPU does is not defined.",
        "clamp the source size to between 0 and the size of the copy.");
    free(message);
}

static void check_operands(struct thread *thread, const struct cuemu_site *site, uint64_t to,
                           uint64_t from, size_t read_size, unsigned alignment)
{
    copy_check_aligned(site, "the destination of an asynchronous copy", to, alignment);
    if (read_size) {
        copy_check_aligned(site, "the source of an asynchronous copy", from, alignment);
        copy_check_global(site, "the source of an asynchronous copy", from);
    }
    if (plan_of(thread)->has_real_addresses || shared_view(thread->block, to) ||
        !access_region(thread, to))
        return;
    copy_report_fault(
        site, FINDING_INVALID_POINTER, LAUNCH_WRONG_ADDRESS_SPACE,
        alloc_string("the destination of an asynchronous copy must be in shared memory"),
        "check the order of the operands, or use a plain copy.");
}

void cuemu_rt_copy_async(const struct cuemu_site *site, int group, void *to, const void *from,
                         size_t size, size_t read_size, unsigned alignment)
{
    struct thread *const thread = schedule_caller(site);
    if (size > LARGEST_COPY || (alignment != 1 && (size < 4 || size & (size - 1)))) {
        running_report(site, FINDING_MISALIGNED, SEVERITY_ERROR, LAUNCH_MISALIGNED_ADDRESS,
                       "an asynchronous copy is given a bad size", "it copies 4, 8 or 16 bytes.");
        return;
    }
    if (read_size > size) {
        report_source_size(thread, site, size, read_size);
        read_size = size;
    }
    check_operands(thread, site, (uintptr_t)to, (uintptr_t)from, read_size, alignment);
    struct async_operation operation = async_begin(thread, site, kind_of(group));
    unsigned char bytes[LARGEST_COPY] = {0};
    struct target source;
    struct target destination;
    const void *const input = input_guess_bytes((uintptr_t)from, read_size);
    const bool can_read =
        read_size && !input && async_read(&operation, (uintptr_t)from, read_size, &source);
    const struct access read = operation.access;
    if (input || can_read)
        memcpy(bytes, input ?: source.host, read_size);
    operation.incoming = bytes;
    if (async_write(&operation, (uintptr_t)to, size, &destination)) {
        memcpy(destination.host, bytes, size);
        uninitialized_note_written(&destination, size);
        if (can_read)
            uninitialized_copy_range(thread, &read, &source, &destination);
    }
    async_end(&operation);
}

void cuemu_rt_commit_copies(const struct cuemu_site *site, int group)
{
    async_commit(schedule_caller(site), kind_of(group));
}

void cuemu_rt_wait_for_copies(const struct cuemu_site *site, int group, size_t groups_left)
{
    struct thread *const thread = schedule_caller(site);
    if (group == CUEMU_GROUP_PIPELINE && groups_left > MOST_PIPELINE_GROUPS_LEFT)
        groups_left = MOST_PIPELINE_GROUPS_LEFT;
    if (group == CUEMU_GROUP_BULK_SOURCES)
        async_wait_for_sources(thread, site, groups_left);
    else
        async_wait(thread, site, kind_of(group), groups_left);
}
