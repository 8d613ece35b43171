#include "module/tensor_map.h"

#include <inttypes.h>

enum {
    MOST_STEP = 8,
    MOST_PIXELS = 1024,
    MOST_BOX_BYTES = 228 * 1024,
    MOST_INTERLEAVE = 2,
    MOST_SWIZZLE = 3,
    ADDRESS_BITS = 57,
    STRIDE_BITS = 40,
};

static const struct {
    const char *name;
    unsigned bytes;
    bool is_float;
} elements[CUEMU_ELEMENT_COUNT] = {
    [CUEMU_ELEMENT_U8] = {"u8", 1, false},        [CUEMU_ELEMENT_U16] = {"u16", 2, false},
    [CUEMU_ELEMENT_U32] = {"u32", 4, false},      [CUEMU_ELEMENT_S32] = {"s32", 4, false},
    [CUEMU_ELEMENT_U64] = {"u64", 8, false},      [CUEMU_ELEMENT_S64] = {"s64", 8, false},
    [CUEMU_ELEMENT_F16] = {"f16", 2, true},       [CUEMU_ELEMENT_F32] = {"f32", 4, true},
    [CUEMU_ELEMENT_F32_FTZ] = {"f32", 4, true},   [CUEMU_ELEMENT_F64] = {"f64", 8, true},
    [CUEMU_ELEMENT_BF16] = {"bf16", 2, true},     [CUEMU_ELEMENT_TF32] = {"tf32", 4, true},
    [CUEMU_ELEMENT_TF32_FTZ] = {"tf32", 4, true},
};

unsigned tensor_element_bytes(enum cuemu_element element)
{
    return elements[element].bytes;
}

const char *tensor_element_name(enum cuemu_element element)
{
    return elements[element].name;
}

unsigned tensor_map_unit_bytes(const struct tensor_map *map)
{
    return map->interleave ? TENSOR_CHUNK_BYTES * map->interleave : elements[map->element].bytes;
}

static bool check_modes(const struct tensor_map *map, struct error *error)
{
    const unsigned least_rank = map->interleave || map->is_im2col ? 3 : 1;
    if (map->element >= CUEMU_ELEMENT_COUNT)
        return FAIL(error, "tensorDataType is none that capability 9.0 has");
    if (map->interleave > MOST_INTERLEAVE)
        return FAIL(error, "interleave is no CUtensorMapInterleave");
    if (map->swizzle > MOST_SWIZZLE)
        return FAIL(error, "swizzle is none that capability 9.0 has");
    if (map->fills_nan > 1)
        return FAIL(error, "oobFill is no CUtensorMapFloatOOBfill");
    if (map->fills_nan && !elements[map->element].is_float)
        return FAIL(error, "oobFill asks for NaNs, but the elements are integers");
    if (map->rank < least_rank || map->rank > TENSOR_MOST_RANK)
        return FAIL(error, "tensorRank must be from %u to %d%s", least_rank, TENSOR_MOST_RANK,
                    map->interleave ? " with an interleave" : "");
    return true;
}

static bool check_tensor(const struct tensor_map *map, struct error *error)
{
    const unsigned alignment = map->interleave ? tensor_map_unit_bytes(map) : TENSOR_CHUNK_BYTES;
    if (map->address % alignment)
        return FAIL(error, "globalAddress is not aligned to %u bytes", alignment);
    if (map->address >> ADDRESS_BITS)
        return FAIL(error, "globalAddress is no address");
    for (unsigned i = 0; i < map->rank; i++) {
        if (!map->sizes[i] || map->sizes[i] > (uint64_t)1 << 32)
            return FAIL(error, "globalDim[%u] is %" PRIu64 ", and must be from 1 to 2^32", i,
                        map->sizes[i]);
        if (!map->steps[i] || map->steps[i] > MOST_STEP)
            return FAIL(error, "elementStrides[%u] must be from 1 to %d", i, MOST_STEP);
    }
    for (unsigned i = 0; i + 1 < map->rank; i++)
        if (map->strides[i] % alignment || map->strides[i] >> STRIDE_BITS)
            return FAIL(error,
                        "globalStrides[%u] is %" PRIu64 ", and must be a multiple of %u below "
                        "2^40. It counts the bytes from one index of dimension %u to the next",
                        i, map->strides[i], alignment, i + 1);
    return true;
}

static bool check_box(const struct tensor_map *map, uint64_t *count, struct error *error)
{
    *count = 1;
    for (unsigned i = 0; i < map->rank; i++) {
        if (!map->box[i] || map->box[i] > TENSOR_MOST_BOX)
            return FAIL(error, "boxDim[%u] must be from 1 to %d", i, TENSOR_MOST_BOX);
        *count *= map->box[i] / map->steps[i];
    }
    return true;
}

static bool check_pixels(const struct tensor_map *map, uint64_t *count, struct error *error)
{
    const int limit = 1 << (16 / (map->rank - 2) - 1);
    if (!map->box[0] || map->box[0] > TENSOR_MOST_BOX)
        return FAIL(error, "channelsPerPixel must be from 1 to %d", TENSOR_MOST_BOX);
    if (!map->box[1] || map->box[1] > MOST_PIXELS)
        return FAIL(error, "pixelsPerColumn must be from 1 to %d", MOST_PIXELS);
    for (unsigned i = 0; i + 2 < map->rank; i++) {
        if (map->lower[i] < -limit || map->lower[i] >= limit || map->upper[i] < -limit ||
            map->upper[i] >= limit)
            return FAIL(error, "at this rank the pixel box's corners must be from %d to %d", -limit,
                        limit - 1);
        if (map->lower[i] >= (int64_t)map->sizes[i + 1] + map->upper[i])
            return FAIL(error, "the pixel box is empty in dimension %u", i + 1);
    }
    *count = (uint64_t)map->box[0] * map->box[1];
    return true;
}

bool tensor_map_check(const struct tensor_map *map, struct error *error)
{
    uint64_t count = 0;
    if (!check_modes(map, error) || !check_tensor(map, error) ||
        !(map->is_im2col ? check_pixels(map, &count, error) : check_box(map, &count, error)))
        return false;
    const char *const inner = map->is_im2col ? "channelsPerPixel" : "boxDim[0]";
    const unsigned size = elements[map->element].bytes;
    const unsigned row = map->box[0] * size;
    if (row % TENSOR_CHUNK_BYTES)
        return FAIL(error, "%s makes rows of %u bytes, which is no multiple of %d", inner, row,
                    TENSOR_CHUNK_BYTES);
    if (map->swizzle && !map->interleave && row > tensor_map_swizzle_bytes(map))
        return FAIL(error, "%s makes rows of %u bytes, which is more than the swizzle's %u", inner,
                    row, tensor_map_swizzle_bytes(map));
    if (count * size > MOST_BOX_BYTES)
        return FAIL(error, "the box has %" PRIu64 " bytes, and shared memory holds %d",
                    count * size, MOST_BOX_BYTES);
    return true;
}
