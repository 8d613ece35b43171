#include "runtime/texture/array.h"

#include "base/alloc.h"
#include "runtime/state/allocation.h"
#include "runtime/state/handle.h"
#include "runtime/state/properties.h"
#include "runtime/work/capture.h"

#include <stdlib.h>

cudaError_t texture_array_set_format(struct image *image,
                                     const struct cudaChannelFormatDesc *format)
{
    if (!format)
        return NEED(format);
    const int bits = format->x;
    const unsigned channels = format->w ? 4 : format->y ? 2 : 1;
    const bool is_even = format->y == (channels > 1 ? bits : 0) &&
                         format->z == (channels > 2 ? bits : 0) && format->w == format->z;
    const bool has_width =
        bits == 16 || bits == 32 || (bits == 8 && format->f != cudaChannelFormatKindFloat);
    if (!is_even || !has_width || (unsigned)format->f > cudaChannelFormatKindFloat)
        return call_misuse(cudaErrorInvalidChannelDescriptor,
                           "a texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits",
                           "is given a channel format of %d, %d, %d and %d bits", format->x,
                           format->y, format->z, format->w);
    image->format = *format;
    image->channels = channels;
    image->texel_bytes = channels * (unsigned)bits / 8;
    return cudaSuccess;
}

static bool is_within(struct cudaExtent extent, int width, int height, int depth)
{
    return extent.width > 0 && extent.width <= (size_t)width && extent.height <= (size_t)height &&
           extent.depth <= (size_t)depth;
}

/* 0 if no array has this extent. */
static unsigned shape_of(struct cudaExtent extent, unsigned flags)
{
    const struct cudaDeviceProp limits = properties_get();
    const bool is_layered = flags & cudaArrayLayered;
    const int *const gather = limits.maxTexture2DGather;
    if (flags & cudaArrayTextureGather &&
        (!extent.height || !is_within(extent, gather[0], gather[1], 0)))
        return 0;
    if (flags & cudaArraySurfaceLoadStore && !extent.height &&
        extent.width > (size_t)limits.maxSurface1D)
        return 0;
    if (flags & cudaArrayCubemap) {
        const int side = limits.maxTextureCubemap;
        const int faces = is_layered ? limits.maxTextureCubemapLayered[1] : CUBE_FACES;
        if (!is_within(extent, side, side, faces) || extent.width != extent.height ||
            !extent.depth || extent.depth % CUBE_FACES)
            return 0;
        return is_layered ? cudaTextureTypeCubemapLayered : cudaTextureTypeCubemap;
    }
    if (is_layered) {
        const int *const most = limits.maxTexture2DLayered;
        if (!is_within(extent, most[0], most[1], most[2]) || !extent.depth)
            return 0;
        return extent.height ? cudaTextureType2DLayered : cudaTextureType1DLayered;
    }
    if (extent.depth) {
        const int *const most = limits.maxTexture3D, *const deep = limits.maxTexture3DAlt;
        const bool fits = is_within(extent, most[0], most[1], most[2]) ||
                          is_within(extent, deep[0], deep[1], deep[2]);
        return extent.height && fits ? cudaTextureType3D : 0;
    }
    if (!is_within(extent, limits.maxTexture2D[0], limits.maxTexture2D[1], 0))
        return 0;
    return extent.height ? cudaTextureType2D : cudaTextureType1D;
}

static void release(void *object)
{
    allocation_release(((struct array_object *)object)->region);
    free(object);
}

cudaError_t texture_array_create(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                 struct cudaExtent extent, unsigned flags)
{
    struct image image = {.shape = shape_of(extent, flags)};
    const cudaError_t status = NEED(array) ?: capture_check_unsafe()
        ?: texture_array_set_format(&image, format) ?: VALID(flags < 2 * cudaArrayTextureGather);
    if (status != cudaSuccess)
        return status;
    if (!image.shape)
        return call_misuse(cudaErrorInvalidValue, "an array's extent counts texels, not bytes",
                           "is given an extent of %zu by %zu by %zu, which no such array can have",
                           extent.width, extent.height, extent.depth);
    image.size[0] = (unsigned)extent.width;
    image.size[1] = extent.height ? (unsigned)extent.height : 1;
    image.size[2] = extent.depth ? (unsigned)extent.depth : 1;
    image.box.pitch = (uint64_t)image.size[0] * image.texel_bytes;
    image.box.slice_pitch = image.box.pitch * image.size[1];
    struct region *const region =
        allocation_new(REGION_BUFFER, image.box.slice_pitch * image.size[2], (struct origin){0});
    if (!region)
        return cudaErrorMemoryAllocation;
    image.box.address = region->base;
    struct array_object *const made = alloc_zeroed(1, sizeof *made);
    *made = (struct array_object){image, extent, flags, region};
    *array = handle_new(HANDLE_ARRAY, made, release);
    return cudaSuccess;
}

static bool fits(uint64_t start, uint64_t length, uint64_t room)
{
    return start <= room && length <= room - start;
}

cudaError_t texture_array_box(cudaArray_const_t handle, struct cudaPos at, struct cudaExtent extent,
                              struct box *box)
{
    const struct array_object *const array = handle_get(HANDLE_ARRAY, handle);
    if (!array)
        return HANDLE_ERROR;
    const struct image *const image = &array->image;
    *box = image->box;
    box->address += at.x + at.y * box->pitch + at.z * box->slice_pitch;
    if (fits(at.x, extent.width, box->pitch) && fits(at.y, extent.height, image->size[1]) &&
        fits(at.z, extent.depth, image->size[2]))
        return cudaSuccess;
    struct finding *const finding =
        call_finding(FINDING_API_MISUSE,
                     "covers %zu bytes by %zu by %zu from (%zu, %zu, %zu), but the array has %zu "
                     "bytes by %u by %u",
                     extent.width, extent.height, extent.depth, at.x, at.y, at.z,
                     (size_t)box->pitch, image->size[1], image->size[2]);
    allocation_relate(finding, array->region);
    return call_report(finding, cudaErrorInvalidValue);
}

unsigned texture_array_texel_bytes(cudaArray_const_t handle)
{
    const struct array_object *const array = handle_peek(HANDLE_ARRAY, handle);
    return array ? array->image.texel_bytes : 0;
}

cudaError_t texture_array_get_info(cudaArray_const_t handle, struct cudaChannelFormatDesc *format,
                                   struct cudaExtent *extent, unsigned *flags)
{
    const struct array_object *const array = handle_get(HANDLE_ARRAY, handle);
    if (!array)
        return HANDLE_ERROR;
    if (format)
        *format = array->image.format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}
