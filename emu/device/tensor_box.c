#include "device/tensor_box.h"

/* Dimension 0 takes steps only in an interleaved tensor, and then each unit is a row. */
static bool has_unit_rows(const struct tensor_map *map)
{
    return map->interleave && map->steps[0] > 1;
}

/* How many rows the box has along a dimension. An interleaved tensor's channels come one unit at a
 * time, whatever its box says. */
static uint32_t count_along(const struct tensor_map *map, unsigned dimension)
{
    if (dimension == 0 ? !has_unit_rows(map) : map->interleave && dimension + 2 == map->rank)
        return 1;
    return (map->box[dimension] + map->steps[dimension] - 1U) / map->steps[dimension];
}

static uint32_t row_count(const struct tensor_map *map)
{
    if (map->is_im2col)
        return map->box[1];
    uint32_t count = 1;
    for (unsigned i = 0; i < map->rank; i++)
        count *= count_along(map, i);
    return count;
}

static uint32_t row_bytes(const struct tensor_map *map)
{
    return (has_unit_rows(map) ? 1 : map->box[0]) * tensor_map_unit_bytes(map);
}

static uint32_t row_pitch(const struct tensor_map *map)
{
    return map->swizzle && !map->interleave ? tensor_map_swizzle_bytes(map) : row_bytes(map);
}

uint32_t tensor_box_bytes(const struct tensor_map *map)
{
    return row_count(map) * row_bytes(map);
}

uint32_t tensor_box_span(const struct tensor_map *map)
{
    return (row_count(map) - 1) * row_pitch(map) + row_bytes(map);
}

static void advance_in_tile(struct tensor_box *box)
{
    const struct tensor_map *const map = box->map;
    for (unsigned i = 0; i < map->rank; i++) {
        box->at[i] += map->steps[i];
        if (box->at[i] - box->start[i] < (int64_t)count_along(map, i) * map->steps[i])
            return;
        box->at[i] = box->start[i];
    }
}

/* Pixels go through the box between the map's corners, and on into the next image. */
static void advance_pixel(struct tensor_box *box)
{
    const struct tensor_map *const map = box->map;
    for (unsigned i = 1; i < map->rank; i++) {
        box->at[i] += map->steps[i];
        if (i + 1 == map->rank || box->at[i] < (int64_t)map->sizes[i] + map->upper[i - 1])
            return;
        box->at[i] = map->lower[i - 1];
    }
}

static void place_in_tensor(const struct tensor_box *box, struct tensor_row *row)
{
    const struct tensor_map *const map = box->map;
    uint64_t address = map->address;
    for (unsigned i = 1; i < map->rank; i++) {
        const int64_t at =
            box->at[i] + (box->offsets && i + 1 < map->rank ? box->offsets[i - 1] : 0);
        if (at < 0 || (uint64_t)at >= map->sizes[i])
            return;
        address += (uint64_t)at * map->strides[i - 1];
    }
    const int64_t unit = tensor_map_unit_bytes(map);
    const int64_t start = box->at[0] * unit;
    const int64_t first = start < 0 ? -start : 0;
    const int64_t left = (int64_t)map->sizes[0] * unit - start;
    const int64_t end = left < row->size ? left : row->size;
    if (first >= end)
        return;
    row->first = (uint32_t)first;
    row->end = (uint32_t)end;
    row->address = address + (uint64_t)(start + first);
}

bool tensor_box_next(struct tensor_box *box, struct tensor_row *row)
{
    const struct tensor_map *const map = box->map;
    if (box->rows_done == 0) {
        box->row_count = row_count(map);
        for (unsigned i = 0; i < map->rank; i++)
            box->at[i] = box->start[i];
    } else if (box->rows_done == box->row_count) {
        return false;
    } else if (map->is_im2col) {
        advance_pixel(box);
    } else {
        advance_in_tile(box);
    }
    *row = (struct tensor_row){.shared_offset = box->rows_done++ * row_pitch(map),
                               .size = row_bytes(map)};
    place_in_tensor(box, row);
    return true;
}
