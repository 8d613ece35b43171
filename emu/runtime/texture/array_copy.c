#include "runtime/texture/array_copy.h"

#include "runtime/texture/array.h"
#include "runtime/work/transfer.h"

static cudaError_t copy_with(enum direction direction, struct box inner, struct box other,
                             size_t width, size_t height, enum cudaMemcpyKind kind,
                             cudaStream_t stream)
{
    return copy_check_direction(direction, kind)
               ?: direction == INWARD ? copy_submit_2d(inner, other, width, height, kind, stream)
                                      : copy_submit_2d(other, inner, width, height, kind, stream);
}

cudaError_t array_copy_2d(enum direction direction, cudaArray_const_t array, size_t x, size_t y,
                          struct box other, size_t width, size_t height, enum cudaMemcpyKind kind,
                          cudaStream_t stream)
{
    struct box inner;
    if (width == 0 || height == 0)
        return cudaSuccess;
    return texture_array_box(array, make_cudaPos(x, y, 0), make_cudaExtent(width, height, 1),
                             &inner)
               ?: copy_with(direction, inner, other, width, height, kind, stream);
}

/* The bytes run on from row to row, and rows have no padding. */
cudaError_t array_copy_linear(enum direction direction, cudaArray_const_t array, size_t x, size_t y,
                              const void *other, size_t size, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    struct box inner;
    return texture_array_box(array, make_cudaPos(x, y, 0), make_cudaExtent(0, 0, 0), &inner)
               ?: copy_with(direction, (struct box){.address = inner.address}, copy_box(other, 0),
                            size, 1, kind, stream);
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

cudaError_t array_copy_source(cudaArray_const_t array, size_t x, size_t y, size_t width,
                              size_t height, enum cudaMemcpyKind kind, struct box *box)
{
    return check_between_arrays(kind, cudaErrorInvalidMemcpyDirection)
               ?: texture_array_box(array, make_cudaPos(x, y, 0), make_cudaExtent(width, height, 1),
                                    box);
}

static cudaError_t check_arrays(const struct cudaMemcpy3DParms *parameters)
{
    const unsigned to = texture_array_texel_bytes(parameters->dstArray),
                   from = texture_array_texel_bytes(parameters->srcArray);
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
        return texture_array_box(
            array, make_cudaPos(at.x * texture_array_texel_bytes(array), at.y, at.z), extent, box);
    const cudaError_t status = check_slices(pointer, at, extent);
    if (status != cudaSuccess)
        return status;
    if (extent.width <= pointer.pitch && at.x > pointer.pitch - extent.width)
        return call_misuse(cudaErrorInvalidValue, "without an array, positions count bytes",
                           "is given %zu bytes from byte %zu of rows that have %zu", extent.width,
                           at.x, pointer.pitch);
    *box = copy_pitched_box(pointer, at);
    return cudaSuccess;
}

cudaError_t array_copy_3d(struct operation *operation, const struct cudaMemcpy3DParms *parameters)
{
    if (!parameters)
        return NEED(parameters);
    /* With an array at either end, the width counts its elements. */
    cudaArray_t array = parameters->dstArray ? parameters->dstArray : parameters->srcArray;
    struct cudaExtent extent = parameters->extent;
    extent.width *= array ? texture_array_texel_bytes(array) : 1;
    *operation = copy_operation((struct box){0}, (struct box){0}, extent, parameters->kind);
    operation->copy.given = *parameters;
    return check_arrays(parameters)
        ?: box_3d(parameters->dstArray, parameters->dstPtr, parameters->dstPos, extent,
                  &operation->copy.to)
               ?: box_3d(parameters->srcArray, parameters->srcPtr, parameters->srcPos, extent,
                         &operation->copy.from);
}
