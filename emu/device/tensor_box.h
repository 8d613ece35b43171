/* tensor_box.h - the rows of a tensor that one copy moves, and their places in shared memory. */
#ifndef CUEMU_DEVICE_TENSOR_BOX_H
#define CUEMU_DEVICE_TENSOR_BOX_H

#include "module/tensor_map.h"

enum { TENSOR_LONGEST_ROW = TENSOR_MOST_BOX * 2 * TENSOR_CHUNK_BYTES };

/* A run along dimension 0. */
struct tensor_row {
    uint32_t shared_offset; /* in the box, before any swizzle */
    uint32_t size;
    uint32_t first, end; /* the bytes of it that lie inside the tensor; both 0 if none do */
    uint64_t address;    /* of byte `first` */
};

/* Set the first three members and zero the rest. */
struct tensor_box {
    const struct tensor_map *map;
    const int32_t *start;
    const uint16_t *offsets; /* im2col's; NULL for none */
    uint32_t rows_done, row_count;
    int64_t at[TENSOR_MOST_RANK];
};

/* False after the last row. */
bool tensor_box_next(struct tensor_box *box, struct tensor_row *row);

/* The bytes that a copy brings, and those that it spans in shared memory. A swizzle pads rows that
 * are shorter than itself. */
uint32_t tensor_box_bytes(const struct tensor_map *map);
uint32_t tensor_box_span(const struct tensor_map *map);

/* Where the byte lies that would be at this shared address without the swizzle. */
static inline uint64_t tensor_box_swizzle(const struct tensor_map *map, uint64_t address)
{
    enum { LINE_SHIFT = 7 };
    return address ^ (address >> LINE_SHIFT) % (1U << map->swizzle) * TENSOR_CHUNK_BYTES;
}

#endif
