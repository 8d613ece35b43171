#include "runtime/texture/object.h"

#include "base/alloc.h"
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/handle.h"
#include "runtime/state/program.h"
#include "runtime/state/properties.h"
#include "runtime/work/transfer.h"

#include <stdlib.h>

bool texture_object_gives_floats(const struct texture *texture)
{
    return texture->image.format.f == cudaChannelFormatKindFloat ||
           texture->sampling.readMode == cudaReadModeNormalizedFloat;
}

static cudaError_t check_aligned(const char *what, uint64_t value, unsigned alignment)
{
    if (value % alignment == 0)
        return cudaSuccess;
    return call_misuse(cudaErrorInvalidValue,
                       "memory from cudaMalloc and cudaMallocPitch is aligned for textures",
                       "is given %s that is not a multiple of %u bytes", what, alignment);
}

/* A texture may reach past its allocation: only a fetch from there is wrong. */
static cudaError_t image_of_line(struct image *image, const struct cudaResourceDesc *resource)
{
    const uint64_t address = (uintptr_t)resource->res.linear.devPtr;
    const size_t bytes = resource->res.linear.sizeInBytes;
    const cudaError_t status = texture_array_set_format(image, &resource->res.linear.desc)
        ?: transfer_check_device_pointer("memory", address)
        ?: check_aligned("an address", address, TEXTURE_ALIGNMENT)
        ?: VALID(bytes / image->texel_bytes <= LONGEST_LINEAR_TEXTURE);
    if (status != cudaSuccess)
        return status;
    image->shape = CUEMU_TEXTURE_FETCH;
    image->box = (struct box){.address = address};
    image->size[0] = (unsigned)(bytes / image->texel_bytes);
    image->size[1] = image->size[2] = 1;
    return cudaSuccess;
}

static cudaError_t image_of_rows(struct image *image, const struct cudaResourceDesc *resource)
{
    const uint64_t address = (uintptr_t)resource->res.pitch2D.devPtr;
    const size_t width = resource->res.pitch2D.width, height = resource->res.pitch2D.height;
    const size_t pitch = resource->res.pitch2D.pitchInBytes;
    const struct cudaDeviceProp limits = properties_get();
    const int *const most = limits.maxTexture2DLinear;
    const cudaError_t status = texture_array_set_format(image, &resource->res.pitch2D.desc)
                                   ?: check_aligned("a pitch", pitch, TEXTURE_PITCH_ALIGNMENT);
    if (status != cudaSuccess)
        return status;
    if (!width || !height || width > (size_t)most[0] || height > (size_t)most[1] ||
        pitch > (size_t)most[2] || width * image->texel_bytes > pitch)
        return call_misuse(cudaErrorInvalidValue, "the width counts texels, and the pitch bytes",
                           "is given %zu by %zu texels with a pitch of %zu bytes", width, height,
                           pitch);
    image->shape = cudaTextureType2D;
    image->box = (struct box){.address = address, .pitch = pitch};
    image->size[0] = (unsigned)width;
    image->size[1] = (unsigned)height;
    image->size[2] = 1;
    return transfer_check_device_pointer("memory", address)
               ?: check_aligned("an address", address, TEXTURE_ALIGNMENT);
}

static cudaError_t image_of(struct image *image, const struct cudaResourceDesc *resource)
{
    switch (resource->resType) {
    case cudaResourceTypeArray: {
        const struct array_object *const array =
            handle_get(HANDLE_ARRAY, resource->res.array.array);
        if (array)
            *image = array->image;
        return array ? cudaSuccess : HANDLE_ERROR;
    }
    case cudaResourceTypeLinear:
        return image_of_line(image, resource);
    case cudaResourceTypePitch2D:
        return image_of_rows(image, resource);
    case cudaResourceTypeMipmappedArray:
        program_refuse("mipmapped textures are not supported");
    default:
        return call_misuse(cudaErrorInvalidValue, NULL, "is given %d, which is no type of resource",
                           (int)resource->resType);
    }
}

static cudaError_t check_sampling(const struct texture *texture)
{
    const struct cudaTextureDesc *const sampling = &texture->sampling;
    const struct image *const image = &texture->image;
    bool is_known = (unsigned)sampling->filterMode <= cudaFilterModeLinear &&
                    (unsigned)sampling->readMode <= cudaReadModeNormalizedFloat;
    for (size_t i = 0; i < COUNT_OF(sampling->addressMode); i++)
        is_known = is_known && (unsigned)sampling->addressMode[i] <= cudaAddressModeBorder;
    if (!is_known)
        return call_misuse(cudaErrorInvalidValue,
                           "zero the cudaTextureDesc before setting its members",
                           "is given a mode that does not exist");
    if (sampling->sRGB || sampling->seamlessCubemap)
        program_refuse("%s are not supported",
                       sampling->sRGB ? "sRGB textures" : "seamless cubemaps");
    if (sampling->readMode == cudaReadModeNormalizedFloat && image->format.x == 32)
        return call_misuse(cudaErrorInvalidNormSetting, "use cudaReadModeElementType",
                           "is asked to normalize channels of 32 bits");
    if (sampling->filterMode == cudaFilterModeLinear && !texture_object_gives_floats(texture))
        return call_misuse(cudaErrorInvalidFilterSetting,
                           "use cudaFilterModePoint or cudaReadModeNormalizedFloat",
                           "is asked to filter integers");
    return cudaSuccess;
}

static uint64_t publish(enum handle_kind kind, const struct texture *texture)
{
    struct texture *const kept = alloc_zeroed(1, sizeof *kept);
    *kept = *texture;
    return (uintptr_t)handle_new(kind, kept, free);
}

cudaError_t texture_object_create(cudaTextureObject_t *object,
                                  const struct cudaResourceDesc *resource,
                                  const struct cudaTextureDesc *sampling)
{
    struct texture texture = {.resource = *resource, .sampling = *sampling};
    return image_of(&texture.image, resource) ?: check_sampling(&texture)
        ?: GIVE(object, publish(HANDLE_TEXTURE, &texture));
}

cudaError_t texture_object_create_surface(cudaSurfaceObject_t *object,
                                          const struct cudaResourceDesc *resource)
{
    struct texture surface = {.resource = *resource};
    if (resource->resType != cudaResourceTypeArray)
        return call_misuse(cudaErrorInvalidValue, NULL, "is given a resource that is not an array");
    return image_of(&surface.image, resource) ?: GIVE(object, publish(HANDLE_SURFACE, &surface));
}

cudaError_t texture_object_destroy(enum handle_kind kind, uint64_t object)
{
    return object ? handle_destroy(kind, address_pointer(object)) : cudaSuccess;
}

cudaError_t texture_object_get_desc(enum handle_kind kind, uint64_t object,
                                    struct cudaResourceDesc *resource,
                                    struct cudaTextureDesc *sampling)
{
    const struct texture *const texture = handle_get(kind, address_pointer(object));
    if (!texture)
        return cudaErrorInvalidValue;
    return resource ? GIVE(resource, texture->resource) : GIVE(sampling, texture->sampling);
}
