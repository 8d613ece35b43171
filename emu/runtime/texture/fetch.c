/* fetch.c - texture fetches and surface accesses, made on device threads without the API's lock.
 *
 * Texels are read like any device memory, so a freed or unwritten one is a finding. As on a GPU,
 * a coordinate has eight bits of fraction when it is filtered.
 */
#include "runtime/texture/fetch.h"

#include "base/float_format.h"
#include "device/running.h"
#include "memory/address.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AXES = 3, CHANNELS = 4, WEIGHT_ONE = 256, BORDER = -1 };

union channel {
    uint32_t bits;
    float number;
};

struct texel {
    union channel channels[CHANNELS];
};

struct fetch {
    const struct cuemu_site *site;
    const struct texture *texture;
    unsigned axes; /* 2 or 3: to the hardware, a line is a plane that is sampled at y = 0 */
    int slice;     /* the layer or face, unless there are three */
    bool is_cube;
    float coordinates[AXES];
};

/* The two texels around a coordinate, and the share of the second in 256ths. */
struct span {
    int index[2];
    int weight;
};

const struct texture *fetch_find_object(const struct cuemu_site *site, enum handle_kind kind,
                                        uint64_t object)
{
    const struct texture *const texture = handle_peek(kind, address_pointer(object));
    if (texture)
        return texture;
    char *const complaint = handle_complaint(kind, address_pointer(object));
    char message[200];
    snprintf(message, sizeof message, "the kernel uses %s%s", complaint,
             object == 0 && kind == HANDLE_TEXTURE ? ", or a texture reference that is not bound"
                                                   : "");
    free(complaint);
    running_report(site, FINDING_API_MISUSE, SEVERITY_ERROR, LAUNCH_ILLEGAL_ADDRESS, message, NULL);
    return NULL;
}

static int32_t to_integer(const struct cudaChannelFormatDesc *format, uint32_t bits)
{
    const int32_t sign = format->f == cudaChannelFormatKindSigned ? 1 << (format->x - 1) : 0;
    return ((int32_t)bits ^ sign) - sign;
}

/* A normalized integer's lowest value comes out a little below -1. */
static double to_number(const struct cudaChannelFormatDesc *format, uint32_t bits)
{
    if (format->x == 32)
        return (union channel){.bits = bits}.number;
    if (format->f == cudaChannelFormatKindFloat)
        return float_format_value(FLOAT_HALF, bits);
    const int value_bits = format->x - (format->f == cudaChannelFormatKindSigned);
    return (double)to_integer(format, bits) / ((1 << value_bits) - 1);
}

static union channel decode(const struct texture *texture, uint32_t bits)
{
    const struct cudaChannelFormatDesc *const format = &texture->image.format;
    if (format->x == 32)
        return (union channel){.bits = bits};
    if (!texture_object_gives_floats(texture))
        return (union channel){.bits = (uint32_t)to_integer(format, bits)};
    const double number = to_number(format, bits);
    return (union channel){
        .number = format->f == cudaChannelFormatKindSigned && number < -1 ? -1 : (float)number};
}

/* The border is stored in the texture's format. */
static double border_number(const struct texture *texture, size_t channel)
{
    const struct cudaChannelFormatDesc *const format = &texture->image.format;
    const double colour = texture->sampling.borderColor[channel];
    if (format->f == cudaChannelFormatKindFloat)
        return colour;
    const bool is_signed = format->f == cudaChannelFormatKindSigned;
    const double steps = (double)((INT64_C(1) << (format->x - is_signed)) - 1);
    return ceil(fmin(fmax(colour, is_signed ? -1 : 0), 1) * steps - 0.5) / steps + 0.0;
}

static union channel border_channel(const struct texture *texture, size_t channel)
{
    const bool is_normalized =
        texture->sampling.readMode == cudaReadModeNormalizedFloat && texture->image.format.x < 32;
    return (union channel){.number = is_normalized ? (float)border_number(texture, channel)
                                                   : texture->sampling.borderColor[channel]};
}

static uint64_t texel_address(const struct image *image, uint64_t x_bytes, uint64_t y, uint64_t z)
{
    return image->box.address + x_bytes + y * image->box.pitch + z * image->box.slice_pitch;
}

/* Each channel's own bits. False for a texel of the border. */
static bool read_bits(const struct fetch *fetch, int x, int y, int z, uint32_t bits[CHANNELS])
{
    const struct image *const image = &fetch->texture->image;
    if (x == BORDER || y == BORDER || z == BORDER)
        return false;
    unsigned char bytes[sizeof(struct texel)] = {0};
    running_read(fetch->site,
                 texel_address(image, (uint64_t)x * image->texel_bytes, (uint64_t)y, (uint64_t)z),
                 bytes, image->texel_bytes);
    const size_t channel_bytes = (size_t)image->format.x / 8;
    for (size_t i = 0; i < image->channels; i++) {
        memcpy(&bits[i], bytes + i * channel_bytes, sizeof bits[i]);
        bits[i] &= UINT32_MAX >> (32 - image->format.x);
    }
    return true;
}

static struct texel read_texel(const struct fetch *fetch, int x, int y, int z)
{
    const struct texture *const texture = fetch->texture;
    uint32_t bits[CHANNELS] = {0};
    const bool is_inside = read_bits(fetch, x, y, z, bits);
    struct texel texel = {0};
    for (size_t i = 0; i < texture->image.channels; i++)
        texel.channels[i] = is_inside ? decode(texture, bits[i]) : border_channel(texture, i);
    return texel;
}

static void read_numbers(const struct fetch *fetch, int x, int y, int z, double numbers[CHANNELS])
{
    const struct texture *const texture = fetch->texture;
    uint32_t bits[CHANNELS] = {0};
    const bool is_inside = read_bits(fetch, x, y, z, bits);
    for (size_t i = 0; i < texture->image.channels; i++)
        numbers[i] =
            is_inside ? to_number(&texture->image.format, bits[i]) : border_number(texture, i);
}

/* Wrapping and mirroring need normalized coordinates, and otherwise clamp. */
static enum cudaTextureAddressMode mode_of(const struct fetch *fetch, unsigned axis)
{
    const struct cudaTextureDesc *const sampling = &fetch->texture->sampling;
    const enum cudaTextureAddressMode mode = sampling->addressMode[fetch->is_cube ? 0 : axis];
    return mode == cudaAddressModeBorder || sampling->normalizedCoords ? mode
                                                                       : cudaAddressModeClamp;
}

static int resolve(const struct fetch *fetch, unsigned axis, int64_t index)
{
    const int64_t size = fetch->texture->image.size[axis];
    const enum cudaTextureAddressMode mode = mode_of(fetch, axis);
    if (index >= 0 && index < size)
        return (int)index;
    if (mode == cudaAddressModeBorder)
        return BORDER;
    if (mode == cudaAddressModeClamp || size <= 1)
        return index < 0 ? 0 : (int)size - 1;
    const int64_t period = mode == cudaAddressModeWrap ? size : 2 * size;
    const int64_t phase = (index % period + period) % period;
    return (int)(phase < size ? phase : period - 1 - phase);
}

/* The coordinate in texels, bounded so that it can become an integer. */
static double position(const struct fetch *fetch, unsigned axis)
{
    const double far = 0x1p40;
    const bool is_normalized = fetch->is_cube || fetch->texture->sampling.normalizedCoords;
    const double at =
        (double)fetch->coordinates[axis] * (is_normalized ? fetch->texture->image.size[axis] : 1);
    return isnan(at) ? 0 : at > far ? far : at < -far ? -far : at;
}

static struct span span_of(const struct fetch *fetch, unsigned axis, bool is_filtered)
{
    if (axis >= fetch->axes)
        return (struct span){{fetch->slice, fetch->slice}, 0};
    const double at = position(fetch, axis);
    if (!is_filtered)
        return (struct span){{resolve(fetch, axis, (int64_t)floor(at))}, 0};
    const int64_t fixed = (int64_t)floor((at - 0.5) * WEIGHT_ONE + 0.5);
    const int weight = (int)(fixed & (WEIGHT_ONE - 1));
    const int64_t index = (fixed - weight) / WEIGHT_ONE;
    const int first = resolve(fetch, axis, index), second = resolve(fetch, axis, index + 1);
    const bool is_clamped = first == second && mode_of(fetch, axis) == cudaAddressModeClamp;
    return (struct span){{first, second}, is_clamped ? 0 : weight};
}

/* The hardware splits a weight of 256 along z, x and y in turn, and rounds each share. */
static int corner_weight(const struct span spans[AXES], unsigned corner)
{
    static const unsigned order[AXES] = {2, 0, 1};
    int weight = WEIGHT_ONE;
    for (size_t i = 0; i < AXES; i++) {
        const unsigned axis = order[i];
        const int tie = axis == 1 && !(corner & 1) ? WEIGHT_ONE / 2 - 1 : WEIGHT_ONE / 2;
        const int second = (weight * spans[axis].weight + tie) / WEIGHT_ONE;
        weight = corner >> axis & 1 ? second : weight - second;
    }
    return weight;
}

static float round_to_half(double number)
{
    enum { HALF_DIGITS = 11, LEAST_EXPONENT = -13 };
    int exponent = 0;
    frexp(number, &exponent);
    const double step =
        ldexp(1, (exponent < LEAST_EXPONENT ? LEAST_EXPONENT : exponent) - HALF_DIGITS);
    return (float)(isfinite(number) ? round(number / step) * step : number);
}

/* Normalized integers are blended in 16 bits. Floats and halves round a tie away from zero. */
static float round_blend(const struct image *image, double sum)
{
    if (image->format.f == cudaChannelFormatKindFloat)
        return image->format.x == 16 ? round_to_half(sum) : (float)(sum * (1 + 0x1p-50));
    const double steps = image->format.f == cudaChannelFormatKindSigned ? INT16_MAX : UINT16_MAX;
    return (float)fmax(floor(sum * steps + 0.5 + 0x1p-20) / steps, -1);
}

/* A texel with no weight is not read, since its value does not matter. */
static struct texel blend(const struct fetch *fetch, const struct span spans[AXES])
{
    const struct image *const image = &fetch->texture->image;
    double sums[CHANNELS] = {0};
    for (unsigned corner = 0; corner < 1U << fetch->axes; corner++) {
        const int weight = corner_weight(spans, corner);
        if (weight == 0)
            continue;
        double values[CHANNELS];
        read_numbers(fetch, spans[0].index[corner & 1], spans[1].index[corner >> 1 & 1],
                     spans[2].index[corner >> 2], values);
        for (size_t i = 0; i < image->channels; i++)
            sums[i] += values[i] * weight / WEIGHT_ONE;
    }
    struct texel result = {0};
    for (size_t i = 0; i < image->channels; i++)
        result.channels[i].number = round_blend(image, sums[i]);
    return result;
}

/* Most fetches want one texel of a plane, by its own coordinates. */
static bool is_plain(const struct fetch *fetch)
{
    const struct texture *const texture = fetch->texture;
    const float x = fetch->coordinates[0], y = fetch->coordinates[1];
    return texture->sampling.filterMode == cudaFilterModePoint &&
           !texture->sampling.normalizedCoords && fetch->axes == 2 && !fetch->is_cube && x >= 0 &&
           x < (float)texture->image.size[0] && y >= 0 && y < (float)texture->image.size[1];
}

static struct texel sample(const struct fetch *fetch)
{
    if (is_plain(fetch))
        return read_texel(fetch, (int)fetch->coordinates[0], (int)fetch->coordinates[1],
                          fetch->slice);
    const bool is_filtered = fetch->texture->sampling.filterMode == cudaFilterModeLinear &&
                             texture_object_gives_floats(fetch->texture);
    const struct span spans[AXES] = {span_of(fetch, 0, is_filtered), span_of(fetch, 1, is_filtered),
                                     span_of(fetch, 2, is_filtered)};
    return is_filtered ? blend(fetch, spans)
                       : read_texel(fetch, spans[0].index[0], spans[1].index[0], spans[2].index[0]);
}

/* One channel of the four texels that filtering would blend, anticlockwise from (x0, y1). */
static struct texel gather(const struct fetch *fetch, int channel)
{
    static const unsigned corners[CHANNELS][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const struct span x = span_of(fetch, 0, true), y = span_of(fetch, 1, true);
    struct texel result;
    for (size_t i = 0; i < CHANNELS; i++)
        result.channels[i] = read_texel(fetch, x.index[corners[i][0]], y.index[corners[i][1]], 0)
                                 .channels[(unsigned)channel % CHANNELS];
    return result;
}

static int clamp(int value, unsigned count)
{
    return value < 0 ? 0 : (unsigned)value >= count ? (int)count - 1 : value;
}

/* The hardware takes a layer for unsigned. */
static int clamp_layer(int layer, unsigned count)
{
    return (unsigned)layer < count ? layer : (int)count - 1;
}

/* The direction's longest axis chooses the face, and the other two the place on it. */
static void aim_at_face(struct fetch *fetch, int layer)
{
    const float x = fetch->coordinates[0], y = fetch->coordinates[1], z = fetch->coordinates[2];
    const int axis = fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y) ? 2
                     : fabsf(y) >= fabsf(x)                       ? 1
                                                                  : 0;
    const float longest = fetch->coordinates[axis];
    const int face = 2 * axis + (longest < 0);
    const float across[CUBE_FACES] = {-z, z, x, x, x, -x},
                down[CUBE_FACES] = {-y, -y, z, -z, -y, -y};
    fetch->coordinates[0] = (across[face] / fabsf(longest) + 1) / 2;
    fetch->coordinates[1] = (down[face] / fabsf(longest) + 1) / 2;
    fetch->slice =
        clamp_layer(layer, fetch->texture->image.size[2] / CUBE_FACES) * CUBE_FACES + face;
    fetch->is_cube = true;
}

static bool is_cube(unsigned shape)
{
    return shape == cudaTextureTypeCubemap || shape == cudaTextureTypeCubemapLayered;
}

static bool suits(const struct cuemu_site *site, const struct texture *texture, unsigned shape)
{
    const unsigned actual = texture->image.shape;
    if ((shape == CUEMU_TEXTURE_FETCH) == (actual == CUEMU_TEXTURE_FETCH) &&
        is_cube(shape) == is_cube(actual) && (shape != cudaTextureType3D || actual == shape))
        return true;
    running_report(site, FINDING_API_MISUSE, SEVERITY_ERROR, LAUNCH_OK,
                   "this kind of fetch does not suit the texture's memory",
                   "tex1Dfetch reads linear memory, tex3D a 3-D array, texCubemap a cubemap, and "
                   "the others arrays and pitched memory");
    return false;
}

static struct texel fetch_any(struct fetch *fetch, unsigned shape, int layer)
{
    const struct image *const image = &fetch->texture->image;
    if (shape == CUEMU_TEXTURE_FETCH)
        return (unsigned)layer < image->size[0] ? read_texel(fetch, layer, 0, 0)
                                                : (struct texel){0};
    if (shape == CUEMU_TEXTURE_GATHER)
        return gather(fetch, layer);
    if (is_cube(shape))
        aim_at_face(fetch, layer);
    else
        fetch->slice = clamp_layer(layer, image->size[2]);
    return sample(fetch);
}

/* Outside the texture there are zeros, whatever its address mode. */
static struct texel load_texel(const struct fetch *fetch, int layer)
{
    const unsigned *const size = fetch->texture->image.size;
    const float x = fetch->coordinates[0], y = fetch->coordinates[1];
    const float z = fetch->axes == AXES ? fetch->coordinates[2] : (float)layer;
    const bool is_inside = x >= 0 && x < (float)size[0] && y >= 0 && y < (float)size[1] && z >= 0 &&
                           z < (float)size[2];
    return is_inside ? read_texel(fetch, (int)x, (int)y, (int)z) : (struct texel){0};
}

void cuemu_rt_texture(const struct cuemu_site *site, uint64_t object, unsigned shape, float x,
                      float y, float z, int layer, void *texel)
{
    const struct texture *const texture = fetch_find_object(site, HANDLE_TEXTURE, object);
    const bool wants_floats = shape & CUEMU_TEXTURE_AS_FLOAT;
    const bool is_at_texel = shape & FETCH_AT_TEXEL;
    shape &= ~(unsigned)(CUEMU_TEXTURE_AS_FLOAT | FETCH_AT_TEXEL);
    struct texel result = {0};
    if (texture && suits(site, texture, shape)) {
        /* Channels of 32 bits come through unchanged, and some programs count on that. */
        if (wants_floats != texture_object_gives_floats(texture) && texture->image.format.x != 32)
            running_report(site, FINDING_API_MISUSE, SEVERITY_WARNING, LAUNCH_OK,
                           wants_floats ? "this fetch takes a texture's integers for floats"
                                        : "this fetch takes a texture's floats for integers",
                           "the fetch's type must agree with the texture's format and read mode");
        struct fetch fetch = {.site = site,
                              .texture = texture,
                              .axes = shape == cudaTextureType3D ? 3 : 2,
                              .coordinates = {x, y, z}};
        result = is_at_texel ? load_texel(&fetch, layer) : fetch_any(&fetch, shape, layer);
    }
    memcpy(texel, &result, sizeof result);
}

uint64_t fetch_surface_address(const struct cuemu_site *site, uint64_t object, int x, int y, int z,
                               int boundary, size_t size)
{
    const struct texture *const surface = fetch_find_object(site, HANDLE_SURFACE, object);
    if (!surface)
        return 0;
    const struct image *const image = &surface->image;
    const unsigned columns = (unsigned)(image->box.pitch / size);
    char message[200];
    if (x % (int)size != 0) {
        snprintf(message, sizeof message,
                 "%zu-byte surface access at x = %d, which is not a multiple of its size", size, x);
        running_report(site, FINDING_MISALIGNED, SEVERITY_ERROR, LAUNCH_MISALIGNED_ADDRESS, message,
                       "a surface's x counts bytes, not texels");
        return 0;
    }
    const int column = clamp(x / (int)size, columns), row = clamp(y, image->size[1]),
              slice = clamp(z, image->size[2]);
    const bool is_inside = column == x / (int)size && row == y && slice == z;
    if (columns > 0 && (is_inside || boundary == cudaBoundaryModeClamp))
        return texel_address(image, (uint64_t)column * size, (uint64_t)row, (uint64_t)slice);
    if (boundary == cudaBoundaryModeTrap) {
        snprintf(message, sizeof message,
                 "%zu-byte access at (%d, %d, %d) of a surface of %zu bytes by %u by %u", size, x,
                 y, z, (size_t)image->box.pitch, image->size[1], image->size[2]);
        running_report(site, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, LAUNCH_ILLEGAL_ADDRESS, message,
                       NULL);
    }
    return 0;
}

void cuemu_rt_surface_read(const struct cuemu_site *site, uint64_t object, int x, int y, int z,
                           int boundary, void *texel, size_t size)
{
    const uint64_t address = fetch_surface_address(site, object, x, y, z, boundary, size);
    if (address)
        running_read(site, address, texel, size);
    else
        memset(texel, 0, size);
}

void cuemu_rt_surface_write(const struct cuemu_site *site, uint64_t object, int x, int y, int z,
                            int boundary, const void *texel, size_t size)
{
    const uint64_t address = fetch_surface_address(site, object, x, y, z, boundary, size);
    if (address)
        running_write(site, address, texel, size);
}
