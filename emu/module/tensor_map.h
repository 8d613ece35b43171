/* tensor_map.h - what a CUtensorMap holds, and the rules for it.
 *
 * The layout is cuemu's own. Device code may build a map in zeroed memory, one field at a time, so
 * a map has no mark: it is one if its fields keep the rules.
 */
#ifndef CUEMU_MODULE_TENSOR_MAP_H
#define CUEMU_MODULE_TENSOR_MAP_H

#include "base/error.h"

#include <cuemu/device/async_calls.h>

enum {
    TENSOR_MAP_BYTES = 128,
    TENSOR_MAP_ALIGNMENT = 64,
    TENSOR_MOST_RANK = 5,
    TENSOR_MOST_BOX = 256,
    TENSOR_CHUNK_BYTES = 16, /* the hardware moves, swizzles and clips stores in these */
};

/* Dimension 0 is the innermost. An im2col map's are the channel, up to three of space, and the
 * image. */
struct tensor_map {
    uint64_t address;
    uint64_t spare; /* libraries clear a bit here, to work round a driver's fault */
    uint64_t sizes[TENSOR_MOST_RANK];
    uint64_t strides[TENSOR_MOST_RANK - 1]; /* in bytes, from dimension 1 on */
    uint16_t box[TENSOR_MOST_RANK];         /* for im2col: the channels, and the pixels */
    int16_t lower[TENSOR_MOST_RANK - 2], upper[TENSOR_MOST_RANK - 2]; /* im2col's corners */
    uint8_t steps[TENSOR_MOST_RANK];
    uint8_t rank;
    uint8_t element;             /* enum cuemu_element */
    uint8_t interleave, swizzle; /* 0 for none, and else as in cuda.h */
    uint8_t fills_nan, is_im2col;
};

_Static_assert(sizeof(struct tensor_map) == TENSOR_MAP_BYTES, "a CUtensorMap has 128 bytes");

unsigned tensor_element_bytes(enum cuemu_element element);
const char *tensor_element_name(enum cuemu_element element); /* "f16" */

/* The bytes that one index of dimension 0 stands for. */
unsigned tensor_map_unit_bytes(const struct tensor_map *map);

/* The bytes within which chunks change places: 32, 64 or 128; 0 without a swizzle. */
static inline unsigned tensor_map_swizzle_bytes(const struct tensor_map *map)
{
    return map->swizzle ? TENSOR_CHUNK_BYTES << map->swizzle : 0;
}

/* False if the driver would refuse it. The message uses cuTensorMapEncodeTiled's words. */
bool tensor_map_check(const struct tensor_map *map, struct error *error);

#endif
