#include "runtime/work/transfer.h"

#include "base/alloc.h"
#include "base/text.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/host_bounds.h"
#include "runtime/state/program.h"
#include "runtime/state/safe_read.h"
#include "runtime/state/symbol_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Virtual time: a transfer takes a microsecond to start, and then moves 16 bytes a nanosecond. */
enum { START_NANOSECONDS = 1000, BYTES_PER_NANOSECOND = 16 };

static const struct label {
    const char *name;
    bool is_to_device, is_from_device;
} labels[] = {
    [cudaMemcpyHostToHost] = {"cudaMemcpyHostToHost"},
    [cudaMemcpyHostToDevice] = {"cudaMemcpyHostToDevice", .is_to_device = true},
    [cudaMemcpyDeviceToHost] = {"cudaMemcpyDeviceToHost", .is_from_device = true},
    [cudaMemcpyDeviceToDevice] = {"cudaMemcpyDeviceToDevice", .is_to_device = true,
                                  .is_from_device = true},
    [cudaMemcpyDefault] = {"cudaMemcpyDefault"},
};

/* One end of a transfer. */
struct end {
    const char *role;
    enum access_kind access;
    struct box box;
    uint64_t span;         /* from its first byte to its last */
    struct region *region; /* NULL for ordinary host memory */
};

bool transfer_is_empty(struct cudaExtent extent)
{
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

static struct end end_of(const char *role, enum access_kind access, struct box box,
                         struct cudaExtent extent)
{
    uint64_t rows = 0, slices = 0, span = 0;
    if (__builtin_mul_overflow(extent.height - 1, box.pitch, &rows) ||
        __builtin_mul_overflow(extent.depth - 1, box.slice_pitch, &slices) ||
        __builtin_add_overflow(rows, slices, &span) ||
        __builtin_add_overflow(span, extent.width, &span))
        span = UINT64_MAX;
    return (struct end){role, access, box, span, allocation_find(address_pointer(box.address))};
}

static bool is_device_only(const struct end *end)
{
    return end->region && !end->region->is_real;
}

static struct finding *about(struct finding *finding, const struct end *end)
{
    finding->access = end->access;
    finding->address = end->box.address;
    finding->size = end->span;
    finding->space = end->region ? end->region->space : CUEMU_SPACE_HOST;
    if (end->region)
        allocation_relate(finding, end->region);
    return finding;
}

static struct finding *overrun(const struct end *end)
{
    const struct region *const region = end->region;
    const int64_t offset = (int64_t)(end->box.address - region->base);
    struct text where = {0};
    if (offset != 0)
        text_addf(&where, " at offset %" PRId64, offset);
    struct finding *const finding =
        call_finding(FINDING_API_MISUSE, "%s %" PRIu64 " byte%s%s, but its %s has %" PRIu64,
                     end->access == ACCESS_WRITE ? "writes" : "reads", end->span,
                     text_plural(end->span), text_string(&where), end->role, region->size);
    text_free(&where);
    const uint64_t factor =
        offset == 0 && region->size && end->span % region->size == 0 ? end->span / region->size : 0;
    if (factor == 2 || factor == 4 || factor == 8 || factor == 16)
        finding->hint = alloc_format("that is exactly %" PRIu64
                                     " times as much: is sizeof missing from the allocation, "
                                     "or applied twice here?",
                                     factor);
    return finding;
}

static cudaError_t check_end(const struct end *end)
{
    const struct region *const region = end->region;
    struct finding *finding = NULL;
    if (end->box.address == 0)
        finding = call_finding(FINDING_API_MISUSE, "is given a null pointer as its %s", end->role);
    else if (!region && memory_is_device_address(end->box.address))
        finding = call_finding(FINDING_API_MISUSE, "is given a %s that belongs to no allocation",
                               end->role);
    else if (region && region->is_freed)
        finding = call_finding(FINDING_USE_AFTER_FREE, "is given a %s that was freed", end->role);
    else if (region && !region->host)
        finding = call_finding(FINDING_API_MISUSE, "is given shared memory as its %s", end->role);
    else if (region && !region_contains(region, end->box.address, end->span))
        finding = overrun(end);
    return finding ? call_report(about(finding, end), cudaErrorInvalidValue) : cudaSuccess;
}

static cudaError_t check_not_heap(const struct end *end, cudaError_t error)
{
    if (!end->region || end->region->kind != REGION_HEAP)
        return cudaSuccess;
    struct finding *const finding = call_finding(FINDING_API_MISUSE, "is given %s as its %s",
                                                 allocation_noun(end->region), end->role);
    finding->hint =
        alloc_string("only kernels may use it: have one copy the data to memory from cudaMalloc");
    return call_report(about(finding, end), error);
}

static struct finding *host_for_device(const struct end *end)
{
    const struct cuemu_variable *const variable =
        symbol_table_variable_at(address_pointer(end->box.address));
    if (!variable)
        return about(call_finding(FINDING_API_MISUSE,
                                  "needs device memory as its %s, but is given host memory",
                                  end->role),
                     end);
    struct finding *const finding = call_finding(
        FINDING_API_MISUSE, "is given the host's address of device variable '%s' as its %s",
        variable->name, end->role);
    finding->hint = alloc_string("use cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or get the "
                                 "device's address from cudaGetSymbolAddress");
    return about(finding, end);
}

static cudaError_t check_device_end(const struct end *end)
{
    return check_end(end)
               ?: end->region ? cudaSuccess
                              : call_report(host_for_device(end), cudaErrorInvalidValue);
}

cudaError_t transfer_check_device_pointer(const char *role, uint64_t address)
{
    const struct end end =
        end_of(role, ACCESS_READ, (struct box){.address = address}, make_cudaExtent(1, 1, 1));
    return check_device_end(&end);
}

static cudaError_t check_pitch(const struct end *end, struct cudaExtent extent, cudaError_t error)
{
    const bool is_one_row = extent.height == 1 && extent.depth == 1;
    if (extent.width <= end->box.pitch || (is_one_row && end->box.pitch == 0))
        return cudaSuccess;
    return call_misuse(is_one_row ? cudaErrorInvalidValue : error,
                       "a pitch and a width both count bytes",
                       "is given rows of %zu bytes, but a pitch of %" PRIu64 " for its %s",
                       extent.width, end->box.pitch, end->role);
}

static const char *noun_of(const struct end *end)
{
    return end->region ? allocation_noun(end->region) : "host memory";
}

static enum cudaMemcpyKind kind_between(const struct end *to, const struct end *from)
{
    if (is_device_only(from))
        return is_device_only(to) ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost;
    return is_device_only(to) ? cudaMemcpyHostToDevice : cudaMemcpyHostToHost;
}

static struct finding *wrong_label(const struct copy *copy, const struct end *to,
                                   const struct end *from, const struct end *wrong)
{
    struct finding *const finding =
        call_finding(FINDING_API_MISUSE, "is labelled %s, but copies from %s to %s",
                     labels[copy->kind].name, noun_of(from), noun_of(to));
    finding->hint = alloc_format(
        "the destination comes first; if both pointers are the right ones, the direction is %s",
        labels[kind_between(to, from)].name);
    return about(finding, wrong);
}

/* Managed and pinned memory may go by either name. A copy that calls device memory the host's still
 * happens on a GPU, so it does here. */
static cudaError_t check_label(const struct copy *copy, const struct end *to,
                               const struct end *from)
{
    const struct end *const ends[] = {to, from};
    const struct end *missing = NULL, *mislabelled = NULL;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const struct label *const label = &labels[copy->kind];
        const bool says_device = ends[i] == to ? label->is_to_device : label->is_from_device;
        const bool says_host = !says_device && copy->kind != cudaMemcpyDefault;
        if (!ends[i]->region && !says_host &&
            symbol_table_variable_at(address_pointer(ends[i]->box.address)))
            return call_report(host_for_device(ends[i]),
                               says_device ? cudaErrorInvalidValue : cudaSuccess);
        if (says_device && !ends[i]->region)
            missing = ends[i];
        if (says_host && is_device_only(ends[i]))
            mislabelled = ends[i];
    }
    if (missing)
        return call_report(wrong_label(copy, to, from, mislabelled ? mislabelled : missing),
                           cudaErrorInvalidValue);
    if (!mislabelled)
        return cudaSuccess;
    struct finding *const finding = wrong_label(copy, to, from, mislabelled);
    finding->hardware = alloc_string("the copy follows the pointers, and reports no error");
    if (is_device_only(to) && is_device_only(from))
        finding_note(finding,
                     "host memory comes from malloc, new or cudaMallocHost, never from cudaMalloc");
    return call_report(finding, cudaSuccess);
}

static cudaError_t check_host_end(const struct end *end)
{
    const struct host_bound bound =
        end->region ? (struct host_bound){0} : host_bounds_overrun(end->box.address, end->span);
    if (!bound.holder)
        return cudaSuccess;
    struct finding *const finding = call_finding(
        FINDING_API_MISUSE,
        "%s %" PRIu64 " bytes, but its %s has at most %" PRIu64 " before the end of its %s",
        end->access == ACCESS_WRITE ? "writes" : "reads", end->span, end->role, bound.room,
        bound.holder);
    finding->hardware =
        alloc_string("the copy runs on into other host memory, or the program crashes");
    finding->hint = alloc_string(
        "check the size of the host's buffer, and that '&' is not applied to a pointer");
    return call_report(about(finding, end), cudaErrorInvalidValue);
}

struct plan {
    struct end to, from;
    struct cudaExtent extent;
};

static cudaError_t plan_copy(const struct copy *copy, struct plan *plan)
{
    *plan = (struct plan){end_of("destination", ACCESS_WRITE, copy->to, copy->extent),
                          end_of("source", ACCESS_READ, copy->from, copy->extent), copy->extent};
    if ((unsigned)copy->kind > cudaMemcpyDefault)
        return call_misuse(cudaErrorInvalidMemcpyDirection, NULL,
                           "is given %d, which is no direction", (int)copy->kind);
    if (transfer_is_empty(copy->extent))
        return cudaSuccess;
    return check_pitch(&plan->to, copy->extent, cudaErrorInvalidPitchValue)
        ?: check_pitch(&plan->from, copy->extent, cudaErrorInvalidPitchValue)
        ?: check_end(&plan->to) ?: check_end(&plan->from)
        ?: check_not_heap(&plan->to, cudaErrorInvalidValue)
        ?: check_not_heap(&plan->from, cudaErrorInvalidValue)
        ?: check_label(copy, &plan->to, &plan->from);
}

cudaError_t transfer_check_copy(const struct copy *copy)
{
    struct plan plan;
    return plan_copy(copy, &plan);
}

static void warn(struct finding *finding, const struct end *end)
{
    finding->severity = SEVERITY_WARNING;
    call_report(about(finding, end), cudaSuccess);
}

/* After another finding, a kernel may well have left its output unwritten. */
static void check_contents(const struct plan *plan)
{
    const struct region *const source = plan->from.region;
    if (!is_device_only(&plan->from))
        return;
    const uint64_t to = plan->to.box.address, from = plan->from.box.address;
    const uint64_t distance = to > from ? to - from : from - to;
    const struct device *const device = program_device();
    if (plan->to.region == source && plan->from.span == plan->extent.width && distance > 0 &&
        distance < plan->extent.width)
        warn(call_finding(FINDING_API_MISUSE,
                          "copies between ranges that overlap, with an undefined result"),
             &plan->to);
    else if (!is_device_only(&plan->to) && !source->was_written && device->findings.count == 0 &&
             !device->options.only_blocks)
        warn(call_finding(FINDING_UNINITIALIZED,
                          "copies from device memory that nothing ever wrote"),
             &plan->from);
}

static uint64_t row_address(struct box box, size_t row, size_t slice)
{
    return box.address + row * box.pitch + slice * box.slice_pitch;
}

static void copy_row(const struct plan *plan, uint64_t to, uint64_t from)
{
    struct region *const target = plan->to.region;
    const struct region *const source = plan->from.region;
    const uint64_t size = plan->extent.width;
    if (source && (!target || region_is_in_host_reach(target)))
        symbol_table_note_export(source->host + (from - source->base), size);
    if (target && source)
        region_copy(target, to - target->base, source, from - source->base, size);
    else if (target)
        region_write(target, to - target->base, address_pointer(from), size);
    else
        memmove(address_pointer(to),
                source ? source->host + (from - source->base) : address_pointer(from), size);
}

static void copy_rows(void *context)
{
    const struct plan *const plan = context;
    for (size_t slice = 0; slice < plan->extent.depth; slice++)
        for (size_t row = 0; row < plan->extent.height; row++)
            copy_row(plan, row_address(plan->to.box, row, slice),
                     row_address(plan->from.box, row, slice));
}

static void take_time(struct cudaExtent extent)
{
    program_device()->clock +=
        START_NANOSECONDS + extent.width * extent.height * extent.depth / BYTES_PER_NANOSECOND;
}

static cudaError_t move(struct plan plan)
{
    if (safe_read_guard(copy_rows, &plan))
        return cudaSuccess;
    const struct end *const end = plan.to.region ? &plan.from : &plan.to;
    struct finding *const finding = call_finding(
        FINDING_API_MISUSE, "runs into host memory that it cannot %s, within %" PRIu64 " bytes",
        plan.to.region     ? "read"
        : plan.from.region ? "write"
                           : "use",
        end->span);
    finding->hardware = alloc_string("the program crashes here");
    finding->hint = alloc_string("check the host pointer, and the size of what it points to");
    call_report(about(finding, end), cudaSuccess);
    return cudaErrorInvalidValue;
}

cudaError_t transfer_copy(const struct copy *copy)
{
    struct plan plan;
    cudaError_t status = plan_copy(copy, &plan);
    if (status != cudaSuccess || transfer_is_empty(copy->extent))
        return status;
    status = check_host_end(&plan.to) ?: check_host_end(&plan.from);
    if (status != cudaSuccess)
        return status;
    check_contents(&plan);
    take_time(copy->extent);
    return move(plan);
}

cudaError_t transfer_stage(struct copy *copy)
{
    const struct cudaExtent extent = copy->extent;
    const struct end from = end_of("source", ACCESS_READ, copy->from, extent);
    if (from.region)
        return cudaSuccess;
    cudaError_t status = check_host_end(&from);
    void *const bytes =
        status == cudaSuccess ? malloc(extent.width * extent.height * extent.depth) : NULL;
    if (!bytes)
        return status ?: cudaErrorMemoryAllocation;
    const struct box packed = {(uintptr_t)bytes, extent.width, extent.width * extent.height};
    status = move((struct plan){end_of("destination", ACCESS_WRITE, packed, extent), from, extent});
    if (status != cudaSuccess) {
        free(bytes);
        return status;
    }
    copy->from = packed;
    copy->staged = bytes;
    return cudaSuccess;
}

static bool is_hosts(const struct region *region)
{
    return !region || region->kind == REGION_PINNED || region->kind == REGION_REGISTERED;
}

bool transfer_blocks_host(const struct operation *operation, bool is_async)
{
    if (operation->type == cudaGraphNodeTypeMemset) {
        const struct region *const filled =
            allocation_find(address_pointer(operation->fill.to.address));
        return !is_async && filled && filled->is_real;
    }
    const struct region *const to = allocation_find(address_pointer(operation->copy.to.address));
    const struct region *const from =
        allocation_find(address_pointer(operation->copy.from.address));
    if (is_async)
        return !to || (is_hosts(to) && is_hosts(from));
    return !to || !from || to->is_real || from->is_real;
}

static cudaError_t plan_fill(const struct fill *fill, struct end *end)
{
    *end = end_of("destination", ACCESS_WRITE, fill->to, fill->extent);
    if (transfer_is_empty(fill->extent))
        return cudaSuccess;
    const bool is_one_row = fill->extent.height == 1 && fill->extent.depth == 1;
    const cudaError_t status =
        (is_one_row ? cudaSuccess : check_pitch(end, fill->extent, cudaErrorInvalidValue))
            ?: check_device_end(end);
    /* A GPU refuses copies there, but lets a fill pass. */
    return status ?: check_not_heap(end, cudaSuccess);
}

cudaError_t transfer_check_fill(const struct fill *fill)
{
    struct end end;
    return plan_fill(fill, &end);
}

static void fill_row(const struct fill *fill, struct region *region, uint64_t offset)
{
    region_fill(region, offset, (int)(fill->value & UINT8_MAX), fill->extent.width);
    for (size_t at = 0; fill->value_size > 1 && at < fill->extent.width; at += fill->value_size)
        memcpy(region->host + offset + at, &fill->value, fill->value_size);
}

cudaError_t transfer_fill(const struct fill *fill)
{
    struct end end;
    const cudaError_t status = plan_fill(fill, &end);
    if (status != cudaSuccess || transfer_is_empty(fill->extent))
        return status;
    take_time(fill->extent);
    for (size_t slice = 0; slice < fill->extent.depth; slice++)
        for (size_t row = 0; row < fill->extent.height; row++)
            fill_row(fill, end.region, row_address(fill->to, row, slice) - end.region->base);
    return cudaSuccess;
}
