/* copy.c - copies and fills, to and from pointers, symbols and arrays. */
#include "memory/address.h"
#include "memory/memory.h"
#include "runtime/state/symbol_table.h"
#include "runtime/texture/array_copy.h"
#include "runtime/work/transfer.h"

static cudaError_t copy_symbol(enum direction direction, const void *symbol, size_t offset,
                               const void *other, size_t size, enum cudaMemcpyKind kind,
                               cudaStream_t stream)
{
    struct operation operation = copy_linear(NULL, NULL, 0, kind);
    return (size ? copy_symbol_operation(&operation, direction, symbol, offset, other, size, kind)
                 : cudaSuccess)
               ?: copy_submit(operation, stream);
}

static cudaError_t get_symbol(const void *symbol, void **pointer, size_t *size)
{
    const struct region *const region = symbol_table_region(symbol);
    if (!region)
        return cudaErrorInvalidSymbol;
    *pointer = address_pointer(region->base);
    *size = region->size;
    return cudaSuccess;
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *parameters, cudaStream_t stream)
{
    struct operation operation;
    return array_copy_3d(&operation, parameters) ?: copy_submit(operation, stream);
}

static cudaError_t copy_peers(const struct cudaMemcpy3DPeerParms *peers, cudaStream_t stream)
{
    const struct cudaMemcpy3DParms parameters = {
        peers->srcArray, peers->srcPos, peers->srcPtr, peers->dstArray,
        peers->dstPos,   peers->dstPtr, peers->extent, cudaMemcpyDeviceToDevice};
    return call_check_device(peers->srcDevice) ?: call_check_device(peers->dstDevice)
        ?: copy_3d(&parameters, stream);
}

static cudaError_t fill_3d(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                           cudaStream_t stream)
{
    const struct cudaPos origin = {0, 0, 0};
    if (!transfer_is_empty(extent) && extent.height > to.ysize)
        return call_misuse(cudaErrorInvalidValue, NULL, "is given %zu rows of slices that have %zu",
                           extent.height, to.ysize);
    return copy_submit_fill(copy_pitched_box(to, origin), value, extent, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    const struct operation operation = copy_linear(to, from, size, kind);
    return size ? API(copy_submit(operation, COPY_SYNCHRONOUS)) : API_QUERY(cudaSuccess);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return API(copy_submit(copy_linear(to, from, size, kind), stream));
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    return API(call_check_device(to_device) ?: call_check_device(from_device)
        ?: copy_submit(copy_linear(to, from, size, cudaMemcpyDeviceToDevice), COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream)
{
    return API(call_check_device(to_device) ?: call_check_device(from_device)
        ?: copy_submit(copy_linear(to, from, size, cudaMemcpyDeviceToDevice), stream));
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return API(copy_submit_2d(copy_box(to, to_pitch), copy_box(from, from_pitch), width, height,
                              kind, COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    return API(copy_submit_2d(copy_box(to, to_pitch), copy_box(from, from_pitch), width, height,
                              kind, stream));
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *parameters)
{
    return API(copy_3d(parameters, COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *parameters, cudaStream_t stream)
{
    return API(copy_3d(parameters, stream));
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *parameters)
{
    return API(NEED(parameters) ?: copy_peers(parameters, COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *parameters,
                                  cudaStream_t stream)
{
    return API(NEED(parameters) ?: copy_peers(parameters, stream));
}

cudaError_t cudaMemset(void *to, int value, size_t size)
{
    return API(
        copy_submit_fill(copy_box(to, size), value, make_cudaExtent(size, 1, 1), COPY_SYNCHRONOUS));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream)
{
    return API(copy_submit_fill(copy_box(to, size), value, make_cudaExtent(size, 1, 1), stream));
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height)
{
    return API(copy_submit_fill(copy_box(to, pitch), value, make_cudaExtent(width, height, 1),
                                COPY_SYNCHRONOUS));
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return API(
        copy_submit_fill(copy_box(to, pitch), value, make_cudaExtent(width, height, 1), stream));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int value, struct cudaExtent extent)
{
    return API(fill_3d(to, value, extent, COPY_SYNCHRONOUS));
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    return API(fill_3d(to, value, extent, stream));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return API(copy_symbol(INWARD, symbol, offset, from, size, kind, COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(copy_symbol(INWARD, symbol, offset, from, size, kind, stream));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return API(copy_symbol(OUTWARD, symbol, offset, to, size, kind, COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(copy_symbol(OUTWARD, symbol, offset, to, size, kind, stream));
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    size_t size = 0;
    return API(NEED(pointer) ?: get_symbol(symbol, pointer, &size));
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    void *pointer = NULL;
    return API(NEED(size) ?: get_symbol(symbol, &pointer, size));
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              enum cudaMemcpyKind kind)
{
    return API(array_copy_linear(INWARD, to, x, y, from, size, kind, COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(array_copy_linear(INWARD, to, x, y, from, size, kind, stream));
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                enum cudaMemcpyKind kind)
{
    return API(array_copy_linear(OUTWARD, from, x, y, to, size, kind, COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(array_copy_linear(OUTWARD, from, x, y, to, size, kind, stream));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return API(array_copy_2d(INWARD, to, x, y, copy_box(from, pitch), width, height, kind,
                             COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(array_copy_2d(INWARD, to, x, y, copy_box(from, pitch), width, height, kind, stream));
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return API(array_copy_2d(OUTWARD, from, x, y, copy_box(to, pitch), width, height, kind,
                             COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return API(
        array_copy_2d(OUTWARD, from, x, y, copy_box(to, pitch), width, height, kind, stream));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind)
{
    struct box source;
    return API(array_copy_source(from, from_x, from_y, width, height, kind, &source)
                   ?: array_copy_2d(INWARD, to, to_x, to_y, source, width, height, kind,
                                    COPY_SYNCHRONOUS));
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t size,
                                   enum cudaMemcpyKind kind)
{
    struct box source;
    return API(array_copy_source(from, from_x, from_y, 0, 0, kind, &source)
                   ?: array_copy_linear(INWARD, to, to_x, to_y, address_pointer(source.address),
                                        size, kind, COPY_SYNCHRONOUS));
}
