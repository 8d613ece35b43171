#include "runtime/work/copy.h"

#include "base/alloc.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/symbol_table.h"
#include "runtime/work/stream.h"
#include "runtime/work/transfer.h"

struct box copy_box(const void *pointer, size_t pitch)
{
    return (struct box){.address = (uintptr_t)pointer, .pitch = pitch};
}

struct box copy_pitched_box(struct cudaPitchedPtr pointer, struct cudaPos at)
{
    const uint64_t slice_pitch = pointer.pitch * pointer.ysize;
    return (struct box){(uintptr_t)pointer.ptr + at.z * slice_pitch + at.y * pointer.pitch + at.x,
                        pointer.pitch, slice_pitch};
}

struct operation copy_operation(struct box to, struct box from, struct cudaExtent extent,
                                enum cudaMemcpyKind kind)
{
    return (struct operation){.type = cudaGraphNodeTypeMemcpy,
                              .copy = {.to = to, .from = from, .extent = extent, .kind = kind}};
}

struct operation copy_linear(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return copy_operation(copy_box(to, size), copy_box(from, size), make_cudaExtent(size, 1, 1),
                          kind);
}

/* The end that is a symbol or an array is on the device, whatever the label says. */
cudaError_t copy_check_direction(enum direction direction, enum cudaMemcpyKind kind)
{
    const enum cudaMemcpyKind usual =
        direction == INWARD ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    if (kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault)
        return cudaSuccess;
    return call_misuse(cudaErrorInvalidMemcpyDirection,
                       direction == INWARD ? "pass cudaMemcpyHostToDevice"
                                           : "pass cudaMemcpyDeviceToHost",
                       "is given a direction that does not %s the device",
                       direction == INWARD ? "lead to" : "start from");
}

cudaError_t copy_symbol_operation(struct operation *operation, enum direction direction,
                                  const void *symbol, size_t offset, const void *other, size_t size,
                                  enum cudaMemcpyKind kind)
{
    const struct region *const region = symbol_table_region(symbol);
    if (!region)
        return cudaErrorInvalidSymbol;
    if (offset > region->size || (offset == region->size && size > 0))
        return call_misuse(cudaErrorInvalidValue, NULL,
                           "is given offset %zu into '%s', which has %zu bytes", offset,
                           region->name, (size_t)region->size);
    if (direction == INWARD && region->variable->flags & CUEMU_VARIABLE_CONST)
        call_misuse(cudaSuccess, "take const off the variable",
                    "writes to const variable '%s', whose first value may be compiled into kernels",
                    region->name);
    void *const inner = address_pointer(region->base + offset);
    *operation = direction == INWARD
                     ? copy_linear(inner, other, size, kind)
                     : copy_linear(address_pointer((uintptr_t)other), inner, size, kind);
    return copy_check_direction(direction, kind);
}

/* An empty transfer succeeds whatever else is wrong with it. */
cudaError_t copy_submit(struct operation operation, cudaStream_t handle)
{
    cudaStream_t stream = handle == COPY_SYNCHRONOUS ? NULL : handle;
    if (operation_is_empty(&operation))
        return stream_check(stream);
    if (!stream_get(stream))
        return HANDLE_ERROR;
    operation.is_awaited = !stream_get(stream)->capture &&
                           transfer_blocks_host(&operation, handle != COPY_SYNCHRONOUS);
    const cudaError_t status = stream_submit(stream, &operation);
    return status == cudaSuccess && operation.is_awaited ? stream_wait(stream) : status;
}

cudaError_t copy_submit_2d(struct box to, struct box from, size_t width, size_t height,
                           enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_submit(copy_operation(to, from, make_cudaExtent(width, height, 1), kind), stream);
}

/* An empty fill is fine, but not with a value that can only be meant as its size. */
static void check_swap(uint64_t address, int value)
{
    const struct region *const region = allocation_find(address_pointer(address));
    if (!region || value <= 0 || !region_contains(region, address, (uint64_t)value) ||
        (value <= UINT8_MAX && region->size != (uint64_t)value))
        return;
    struct finding *const finding =
        call_finding(FINDING_API_MISUSE, "sets 0 bytes to the value %d", value);
    finding->severity = SEVERITY_WARNING;
    finding->hint = alloc_string("the value comes before the size");
    call_report(finding, cudaSuccess);
}

cudaError_t copy_submit_fill(struct box to, int value, struct cudaExtent extent,
                             cudaStream_t stream)
{
    if (extent.width == 0)
        check_swap(to.address, value);
    return copy_submit((struct operation){.type = cudaGraphNodeTypeMemset,
                                          .fill = {to, extent, (uint32_t)value, 1}},
                       stream);
}
