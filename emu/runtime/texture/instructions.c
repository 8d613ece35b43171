/* instructions.c - PTX's texture and surface instructions, as the fetches that CUDA C++ makes. */
#include "base/float_format.h"
#include "runtime/texture/fetch.h"

#include <cuemu/device/texture_calls.h>
#include <string.h>

enum { AXES = 3, CHANNELS = 4 };

_Static_assert((int)CUEMU_BOUNDARY_CLAMP == cudaBoundaryModeClamp &&
                   (int)CUEMU_BOUNDARY_TRAP == cudaBoundaryModeTrap,
               "one stands for the other");

static const struct geometry {
    unsigned shape, axes;
    bool has_layer;
} geometries[] = {
    [CUEMU_GEOMETRY_1D] = {cudaTextureType1D, 1, false},
    [CUEMU_GEOMETRY_2D] = {cudaTextureType2D, 2, false},
    [CUEMU_GEOMETRY_3D] = {cudaTextureType3D, 3, false},
    [CUEMU_GEOMETRY_A1D] = {cudaTextureType1DLayered, 1, true},
    [CUEMU_GEOMETRY_A2D] = {cudaTextureType2DLayered, 2, true},
    [CUEMU_GEOMETRY_CUBE] = {cudaTextureTypeCubemap, 3, false},
    [CUEMU_GEOMETRY_ACUBE] = {cudaTextureTypeCubemapLayered, 3, true},
};

struct position {
    union {
        int32_t integer;
        float number;
    } along[AXES];
    int32_t layer;
};

static struct position read_position(enum cuemu_geometry which, const int32_t *at)
{
    const struct geometry *const geometry = &geometries[which];
    struct position position = {.layer = geometry->has_layer ? at[0] : 0};
    memcpy(position.along, at + geometry->has_layer, geometry->axes * sizeof *at);
    return position;
}

static void store_halves(const float channels[CHANNELS], uint16_t halves[CHANNELS])
{
    for (size_t i = 0; i < CHANNELS; i++)
        halves[i] = (uint16_t)float_format_nearest(FLOAT_HALF, channels[i]);
}

void cuemu_rt_texture_at(const struct cuemu_site *site, uint64_t object, int geometry, int flags,
                         const void *at, void *texel)
{
    struct position position = read_position(geometry, at);
    unsigned shape = geometries[geometry].shape;
    if (flags & CUEMU_FETCH_GATHERS) {
        shape = CUEMU_TEXTURE_GATHER;
        position.layer = flags & CUEMU_FETCH_CHANNEL;
    } else if (flags & CUEMU_FETCH_AT_S32 && geometry == CUEMU_GEOMETRY_1D) {
        shape = CUEMU_TEXTURE_FETCH;
        position.layer = position.along[0].integer;
    } else if (flags & CUEMU_FETCH_AT_S32) {
        shape |= FETCH_AT_TEXEL;
        for (size_t i = 0; i < AXES; i++)
            position.along[i].number = (float)position.along[i].integer;
    }
    if (flags & (CUEMU_FETCH_TO_F32 | CUEMU_FETCH_TO_F16))
        shape |= CUEMU_TEXTURE_AS_FLOAT;
    float channels[CHANNELS];
    cuemu_rt_texture(site, object, shape, position.along[0].number, position.along[1].number,
                     position.along[2].number, position.layer, channels);
    if (flags & CUEMU_FETCH_TO_F16)
        store_halves(channels, texel);
    else
        memcpy(texel, channels, sizeof channels);
}

struct surface_place {
    int x, y, z;
};

static struct surface_place read_surface_place(enum cuemu_geometry geometry, const void *at)
{
    const struct position position = read_position(geometry, at);
    return (struct surface_place){position.along[0].integer, position.along[1].integer,
                                  geometries[geometry].has_layer ? position.layer
                                                                 : position.along[2].integer};
}

void cuemu_rt_surface_read_at(const struct cuemu_site *site, uint64_t object, int geometry,
                              int boundary, const void *at, void *texel, size_t size)
{
    const struct surface_place place = read_surface_place(geometry, at);
    cuemu_rt_surface_read(site, object, place.x, place.y, place.z, boundary, texel, size);
}

void cuemu_rt_surface_write_at(const struct cuemu_site *site, uint64_t object, int geometry,
                               int boundary, const void *at, const void *texel, size_t size)
{
    const struct surface_place place = read_surface_place(geometry, at);
    cuemu_rt_surface_write(site, object, place.x, place.y, place.z, boundary, texel, size);
}

void cuemu_rt_surface_reduce_at(const struct cuemu_site *site, uint64_t object, int geometry,
                                int boundary, const void *at, int atomic, size_t size,
                                int is_signed, uint64_t value)
{
    const struct surface_place place = read_surface_place(geometry, at);
    const uint64_t address =
        fetch_surface_address(site, object, place.x, place.y, place.z, boundary, size);
    const enum cuemu_type narrow = is_signed ? CUEMU_TYPE_I32 : CUEMU_TYPE_U32,
                          wide = is_signed ? CUEMU_TYPE_I64 : CUEMU_TYPE_U64;
    const bool is_narrow = size == sizeof(uint32_t);
    if (address)
        cuemu_rt_atomic(site,
                        CUEMU_ATOMIC_FORM(atomic, is_narrow ? narrow : wide, CUEMU_SCOPE_DEVICE),
                        (void *)(uintptr_t)address, is_narrow ? (uint32_t)value : value, 0);
}

/* Layers count along the first axis that the texels leave free, and any other axis has no size.
 * Only a texture has a height of 1 on a 1-D array. */
static uint32_t size_along(const struct cuemu_site *site, enum handle_kind kind, uint64_t object,
                           int axis)
{
    const struct texture *const texture = fetch_find_object(site, kind, object);
    if (!texture)
        return 0;
    const unsigned *const size = texture->image.size;
    uint32_t sizes[AXES] = {size[0], size[1], 0};
    switch (texture->image.shape) {
    case CUEMU_TEXTURE_FETCH:
    case cudaTextureType1D:
        sizes[1] = kind == HANDLE_TEXTURE && texture->image.shape == cudaTextureType1D;
        break;
    case cudaTextureType1DLayered:
        sizes[1] = size[2];
        break;
    case cudaTextureType2DLayered:
    case cudaTextureType3D:
        sizes[2] = size[2];
        break;
    case cudaTextureTypeCubemapLayered:
        sizes[2] = size[2] / CUBE_FACES;
        break;
    default:
        break;
    }
    return sizes[axis];
}

uint32_t cuemu_rt_texture_size(const struct cuemu_site *site, uint64_t object, int axis)
{
    return size_along(site, HANDLE_TEXTURE, object, axis);
}

uint32_t cuemu_rt_surface_size(const struct cuemu_site *site, uint64_t object, int axis)
{
    return size_along(site, HANDLE_SURFACE, object, axis);
}
