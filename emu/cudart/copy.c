#include "cudart/copy.h"

#include "base/alloc.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/handle.h"
#include "runtime/state/life.h"
#include "runtime/state/symbol_table.h"
#include "runtime/texture/array.h"
#include "runtime/work/stream.h"
#include "runtime/work/transfer.h"

static struct box box_at(const void *pointer, size_t pitch)
{
    return (struct box){.address = (uintptr_t)pointer, .pitch = pitch};
}

static struct operation copy_of(struct box to, struct box from, struct cudaExtent extent,
                                enum cudaMemcpyKind kind)
{
    return (struct operation){.type = cudaGraphNodeTypeMemcpy,
                              .copy = {.to = to, .from = from, .extent = extent, .kind = kind}};
}

struct operation copies_linear(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return copy_of(box_at(to, size), box_at(from, size), make_cudaExtent(size, 1, 1), kind);
}

/* Stands for the default stream in a function without Async. */
#define PLAINLY ((cudaStream_t)3)

/* An empty transfer succeeds whatever else is wrong with it. */
static cudaError_t submit(struct operation operation, cudaStream_t handle)
{
    cudaStream_t stream = handle == PLAINLY ? NULL : handle;
    if (operation_is_empty(&operation))
        return stream_check(stream);
    if (!stream_get(stream))
        return HANDLE_ERROR;
    operation.is_awaited =
        !stream_get(stream)->capture && transfer_blocks_host(&operation, handle != PLAINLY);
    const cudaError_t status = stream_submit(stream, &operation);
    return status == cudaSuccess && operation.is_awaited ? stream_wait(stream) : status;
}

static cudaError_t copy_2d(struct box to, struct box from, size_t width, size_t height,
                           enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return submit(copy_of(to, from, make_cudaExtent(width, height, 1), kind), stream);
}

/* The end that is a symbol or an array is on the device, whatever the label says. */
static cudaError_t check_direction(enum direction direction, enum cudaMemcpyKind kind)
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

static cudaError_t copy_with(enum direction direction, struct box inner, struct box other,
                             size_t width, size_t height, enum cudaMemcpyKind kind,
                             cudaStream_t stream)
{
    return check_direction(direction, kind)
               ?: direction == INWARD ? copy_2d(inner, other, width, height, kind, stream)
                                      : copy_2d(other, inner, width, height, kind, stream);
}

static const struct region *symbol_region(const void *symbol)
{
    const struct cuemu_variable *const variable = registry_symbol(symbol);
    return variable ? memory_variable(life_device()->memory, variable) : NULL;
}

cudaError_t copies_symbol(struct operation *operation, enum direction direction, const void *symbol,
                          size_t offset, const void *other, size_t size, enum cudaMemcpyKind kind)
{
    const struct region *const region = symbol_region(symbol);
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
                     ? copies_linear(inner, other, size, kind)
                     : copies_linear(address_pointer((uintptr_t)other), inner, size, kind);
    return check_direction(direction, kind);
}

static cudaError_t copy_symbol(enum direction direction, const void *symbol, size_t offset,
                               const void *other, size_t size, enum cudaMemcpyKind kind,
                               cudaStream_t stream)
{
    struct operation operation = copies_linear(NULL, NULL, 0, kind);
    return (size ? copies_symbol(&operation, direction, symbol, offset, other, size, kind)
                 : cudaSuccess)
               ?: submit(operation, stream);
}

static cudaError_t describe_symbol(const void *symbol, void **pointer, size_t *size)
{
    const struct region *const region = symbol_region(symbol);
    if (!region)
        return cudaErrorInvalidSymbol;
    *pointer = address_pointer(region->base);
    *size = region->size;
    return cudaSuccess;
}

static cudaError_t copy_array_2d(enum direction direction, cudaArray_const_t array, size_t x,
                                 size_t y, struct box other, size_t width, size_t height,
                                 enum cudaMemcpyKind kind, cudaStream_t stream)
{
    struct box inner;
    if (width == 0 || height == 0)
        return cudaSuccess;
    return array_box(array, make_cudaPos(x, y, 0), make_cudaExtent(width, height, 1), &inner)
               ?: copy_with(direction, inner, other, width, height, kind, stream);
}

/* The bytes run on from row to row, and rows have no padding. */
static cudaError_t copy_array_run(enum direction direction, cudaArray_const_t array, size_t x,
                                  size_t y, const void *other, size_t size,
                                  enum cudaMemcpyKind kind, cudaStream_t stream)
{
    struct box inner;
    return array_box(array, make_cudaPos(x, y, 0), make_cudaExtent(0, 0, 0), &inner)
               ?: copy_with(direction, (struct box){.address = inner.address}, box_at(other, 0),
                            size, 1, kind, stream);
}

static struct box pitched_box(struct cudaPitchedPtr pointer, struct cudaPos at)
{
    const uint64_t slice_pitch = pointer.pitch * pointer.ysize;
    return (struct box){(uintptr_t)pointer.ptr + at.z * slice_pitch + at.y * pointer.pitch + at.x,
                        pointer.pitch, slice_pitch};
}

/* A single slice need not say how many rows it has. */
static cudaError_t check_slices(struct cudaPitchedPtr pointer, struct cudaPos at,
                                struct cudaExtent extent)
{
    if (transfer_is_empty(extent) || (extent.depth == 1 && pointer.ysize == 0) ||
        at.y + extent.height <= pointer.ysize)
        return cudaSuccess;
    return call_misuse(pointer.ysize < extent.height && extent.depth > 1
                           ? cudaErrorInvalidPitchValue
                           : cudaErrorInvalidValue,
                       NULL, "is given %zu rows from row %zu of slices that have %zu",
                       extent.height, at.y, pointer.ysize);
}

static cudaError_t check_between_arrays(enum cudaMemcpyKind kind, cudaError_t error)
{
    if (kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault)
        return cudaSuccess;
    return call_misuse(error, "pass cudaMemcpyDeviceToDevice",
                       "is given two arrays, and a direction that involves the host");
}

static cudaError_t source_array(cudaArray_const_t array, size_t x, size_t y, size_t width,
                                size_t height, enum cudaMemcpyKind kind, struct box *box)
{
    return check_between_arrays(kind, cudaErrorInvalidMemcpyDirection)
               ?: array_box(array, make_cudaPos(x, y, 0), make_cudaExtent(width, height, 1), box);
}

static cudaError_t check_arrays(const struct cudaMemcpy3DParms *parameters)
{
    const unsigned to = array_texel_bytes(parameters->dstArray),
                   from = array_texel_bytes(parameters->srcArray);
    if (to && from && to != from)
        return call_misuse(cudaErrorInvalidValue, NULL,
                           "is given arrays whose texels have %u and %u bytes", from, to);
    return to && from ? check_between_arrays(parameters->kind, cudaErrorInvalidValue) : cudaSuccess;
}

static cudaError_t box_3d(cudaArray_t array, struct cudaPitchedPtr pointer, struct cudaPos at,
                          struct cudaExtent extent, struct box *box)
{
    if (!array == !pointer.ptr)
        return call_misuse(cudaErrorInvalidValue, "zero the cudaMemcpy3DParms first",
                           "needs either an array or a pointer at each end");
    if (array)
        return array_box(array, make_cudaPos(at.x * array_texel_bytes(array), at.y, at.z), extent,
                         box);
    const cudaError_t status = check_slices(pointer, at, extent);
    if (status != cudaSuccess)
        return status;
    if (extent.width <= pointer.pitch && at.x > pointer.pitch - extent.width)
        return call_misuse(cudaErrorInvalidValue, "without an array, positions count bytes",
                           "is given %zu bytes from byte %zu of rows that have %zu", extent.width,
                           at.x, pointer.pitch);
    *box = pitched_box(pointer, at);
    return cudaSuccess;
}

cudaError_t copies_3d(struct operation *operation, const struct cudaMemcpy3DParms *parameters)
{
    if (!parameters)
        return NEED(parameters);
    /* With an array at either end, the width counts its elements. */
    cudaArray_t array = parameters->dstArray ? parameters->dstArray : parameters->srcArray;
    struct cudaExtent extent = parameters->extent;
    extent.width *= array ? array_texel_bytes(array) : 1;
    *operation = copy_of((struct box){0}, (struct box){0}, extent, parameters->kind);
    operation->copy.given = *parameters;
    return check_arrays(parameters)
        ?: box_3d(parameters->dstArray, parameters->dstPtr, parameters->dstPos, extent,
                  &operation->copy.to)
               ?: box_3d(parameters->srcArray, parameters->srcPtr, parameters->srcPos, extent,
                         &operation->copy.from);
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *parameters, cudaStream_t stream)
{
    struct operation operation;
    return copies_3d(&operation, parameters) ?: submit(operation, stream);
}

static cudaError_t copy_peers(const struct cudaMemcpy3DPeerParms *peers, cudaStream_t stream)
{
    const struct cudaMemcpy3DParms parameters = {
        peers->srcArray, peers->srcPos, peers->srcPtr, peers->dstArray,
        peers->dstPos,   peers->dstPtr, peers->extent, cudaMemcpyDeviceToDevice};
    return call_check_device(peers->srcDevice) ?: call_check_device(peers->dstDevice)
        ?: copy_3d(&parameters, stream);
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

static cudaError_t fill(struct box to, int value, struct cudaExtent extent, cudaStream_t stream)
{
    if (extent.width == 0)
        check_swap(to.address, value);
    return submit((struct operation){.type = cudaGraphNodeTypeMemset,
                                     .fill = {to, extent, (uint32_t)value, 1}},
                  stream);
}

static cudaError_t fill_3d(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                           cudaStream_t stream)
{
    const struct cudaPos origin = {0, 0, 0};
    if (!transfer_is_empty(extent) && extent.height > to.ysize)
        return call_misuse(cudaErrorInvalidValue, NULL, "is given %zu rows of slices that have %zu",
                           extent.height, to.ysize);
    return fill(pitched_box(to, origin), value, extent, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    const struct operation operation = copies_linear(to, from, size, kind);
    return size ? API(submit(operation, PLAINLY)) : API_QUERY(cudaSuccess);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return API(submit(copies_linear(to, from, size, kind), stream));
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    return API(call_check_device(to_device) ?: call_check_device(from_device)
        ?: submit(copies_linear(to, from, size, cudaMemcpyDeviceToDevice), PLAINLY));
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream)
{
    return API(call_check_device(to_device) ?: call_check_device(from_device)
        ?: submit(copies_linear(to, from, size, cudaMemcpyDeviceToDevice), stream));
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return API(
        copy_2d(box_at(to, to_pitch), box_at(from, from_pitch), width, height, kind, PLAINLY));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    return API(
        copy_2d(box_at(to, to_pitch), box_at(from, from_pitch), width, height, kind, stream));
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *parameters)
{
    return API(copy_3d(parameters, PLAINLY));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *parameters, cudaStream_t stream)
{
    return API(copy_3d(parameters, stream));
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *parameters)
{
    return API(NEED(parameters) ?: copy_peers(parameters, PLAINLY));
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *parameters,
                                  cudaStream_t stream)
{
    return API(NEED(parameters) ?: copy_peers(parameters, stream));
}

cudaError_t cudaMemset(void *to, int value, size_t size)
{
    return API(fill(box_at(to, size), value, make_cudaExtent(size, 1, 1), PLAINLY));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream)
{
    return API(fill(box_at(to, size), value, make_cudaExtent(size, 1, 1), stream));
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height)
{
    return API(fill(box_at(to, pitch), value, make_cudaExtent(width, height, 1), PLAINLY));
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return API(fill(box_at(to, pitch), value, make_cudaExtent(width, height, 1), stream));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int value, struct cudaExtent extent)
{
    return API(fill_3d(to, value, extent, PLAINLY));
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    return API(fill_3d(to, value, extent, stream));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return API(copy_symbol(INWARD, symbol, offset, from, size, kind, PLAINLY));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(copy_symbol(INWARD, symbol, offset, from, size, kind, stream));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return API(copy_symbol(OUTWARD, symbol, offset, to, size, kind, PLAINLY));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(copy_symbol(OUTWARD, symbol, offset, to, size, kind, stream));
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    size_t size = 0;
    return API(NEED(pointer) ?: describe_symbol(symbol, pointer, &size));
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    void *pointer = NULL;
    return API(NEED(size) ?: describe_symbol(symbol, &pointer, size));
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              enum cudaMemcpyKind kind)
{
    return API(copy_array_run(INWARD, to, x, y, from, size, kind, PLAINLY));
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(copy_array_run(INWARD, to, x, y, from, size, kind, stream));
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                enum cudaMemcpyKind kind)
{
    return API(copy_array_run(OUTWARD, from, x, y, to, size, kind, PLAINLY));
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(copy_array_run(OUTWARD, from, x, y, to, size, kind, stream));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return API(copy_array_2d(INWARD, to, x, y, box_at(from, pitch), width, height, kind, PLAINLY));
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(copy_array_2d(INWARD, to, x, y, box_at(from, pitch), width, height, kind, stream));
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return API(copy_array_2d(OUTWARD, from, x, y, box_at(to, pitch), width, height, kind, PLAINLY));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(copy_array_2d(OUTWARD, from, x, y, box_at(to, pitch), width, height, kind, stream));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind)
{
    struct box source;
    return API(source_array(from, from_x, from_y, width, height, kind, &source)
                   ?: copy_array_2d(INWARD, to, to_x, to_y, source, width, height, kind, PLAINLY));
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t size,
                                   enum cudaMemcpyKind kind)
{
    struct box source;
    return API(source_array(from, from_x, from_y, 0, 0, kind, &source)
                   ?: copy_array_run(INWARD, to, to_x, to_y, address_pointer(source.address), size,
                                     kind, PLAINLY));
}
