#include "core/seed_order.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { SHUFFLE_ROUNDS = 4 };

static struct xyz grid_of_clusters(const struct order *order)
{
    return xyz_divide(order->grid, order->cluster);
}

static uint64_t cluster_number_of(const struct order *order, uint64_t block)
{
    return xyz_to_linear(xyz_divide(xyz_from_linear(block, order->grid), order->cluster),
                         grid_of_clusters(order));
}

/* Part of a row, whole rows of a plane, and whole planes each lie in one range of clusters. */
static void add_clusters_of(struct order *order, uint64_t first, uint64_t last)
{
    const uint64_t row = order->grid.x, plane = row * order->grid.y;
    while (first <= last) {
        const uint64_t left = last - first + 1;
        uint64_t count = row - first % row < left ? row - first % row : left;
        if (first % plane == 0 && left >= plane)
            count = left / plane * plane;
        else if (first % row == 0 && left >= row)
            count = plane - first % plane < left ? plane - first % plane : left / row * row;
        *APPEND(order->ranges, order->range_count) =
            (struct block_range){.first = cluster_number_of(order, first),
                                 .last = cluster_number_of(order, first + count - 1)};
        first += count;
    }
}

static int compare_ranges(const void *left, const void *right)
{
    const uint64_t a = ((const struct block_range *)left)->first;
    const uint64_t b = ((const struct block_range *)right)->first;
    return (a > b) - (a < b);
}

static void merge_ranges(struct order *order)
{
    if (order->range_count < 2)
        return;
    qsort(order->ranges, order->range_count, sizeof *order->ranges, compare_ranges);
    struct block_range *kept = order->ranges;
    for (const struct block_range *next = kept + 1; next < order->ranges + order->range_count;
         next++) {
        if (next->first > kept->last + 1)
            *++kept = *next;
        else if (next->last > kept->last)
            kept->last = next->last;
    }
    order->range_count = (size_t)(kept - order->ranges) + 1;
}

void seed_order_init(struct order *order, struct xyz grid, struct xyz cluster,
                     const struct device_options *options)
{
    *order = (struct order){.grid = grid,
                            .cluster = cluster,
                            .cluster_blocks = (unsigned)xyz_volume(cluster),
                            .seed = options->seed};
    const struct block_range whole = {.first = 0, .last = xyz_volume(grid) - 1};
    const struct block_range *const chosen = options->only_blocks ? options->only_blocks : &whole;
    const size_t chosen_count = options->only_blocks ? options->only_block_count : 1;
    for (size_t i = 0; i < chosen_count; i++)
        add_clusters_of(order, chosen[i].first,
                        chosen[i].last < whole.last ? chosen[i].last : whole.last);
    merge_ranges(order);
    uint64_t clusters = 0;
    for (size_t i = 0; i < order->range_count; i++)
        clusters += order->ranges[i].last - order->ranges[i].first + 1;
    order->count = clusters * order->cluster_blocks;
    order->half_bits = 1;
    while (order->half_bits < 32 && clusters >> 2 * order->half_bits)
        order->half_bits++;
}

void seed_order_free(struct order *order)
{
    free(order->ranges);
    *order = (struct order){0};
}

/* A Feistel network permutes any number of clusters, both ways, without a table. */
static uint64_t permute_clusters(const struct order *order, uint64_t value, bool forwards)
{
    const uint64_t mask = ((uint64_t)1 << order->half_bits) - 1;
    do {
        uint64_t halves[2] = {value & mask, value >> order->half_bits};
        for (unsigned step = 0; step < SHUFFLE_ROUNDS; step++) {
            const unsigned round = forwards ? step : SHUFFLE_ROUNDS - 1 - step;
            const uint64_t key = hash_number(order->seed, round);
            halves[round % 2] ^= hash_number(key, halves[1 - round % 2]) & mask;
        }
        value = halves[1] << order->half_bits | halves[0];
    } while (value >= order->count / order->cluster_blocks);
    return value;
}

/* From a position to a rank, or back. A shuffled cluster starts at any of its blocks. */
static uint64_t permute(const struct order *order, uint64_t value, bool forwards)
{
    if (order->seed == SEED_ASCENDING)
        return value;
    if (order->seed == SEED_DESCENDING)
        return order->count - 1 - value;
    const unsigned size = order->cluster_blocks;
    const uint64_t cluster = permute_clusters(order, value / size, forwards);
    const unsigned turn = hash_number(order->seed, forwards ? cluster : value / size) % size;
    return cluster * size + (value + (forwards ? turn : size - turn)) % size;
}

uint64_t seed_order_rank_at(const struct order *order, uint64_t position)
{
    return permute(order, position, true);
}

uint64_t seed_order_number_of(const struct order *order, uint64_t rank)
{
    uint64_t cluster = rank / order->cluster_blocks;
    const struct block_range *range = order->ranges;
    for (; cluster > range->last - range->first; range++)
        cluster -= range->last - range->first + 1;
    cluster += range->first;
    if (order->cluster_blocks == 1)
        return cluster;
    const struct xyz shape = order->cluster;
    const struct xyz outer = xyz_from_linear(cluster, grid_of_clusters(order));
    const struct xyz inner = xyz_from_linear(rank % order->cluster_blocks, shape);
    return xyz_to_linear((struct xyz){outer.x * shape.x + inner.x, outer.y * shape.y + inner.y,
                                      outer.z * shape.z + inner.z},
                         order->grid);
}

bool seed_order_rank_of(const struct order *order, uint64_t number, uint64_t *rank)
{
    const uint64_t cluster = cluster_number_of(order, number);
    const struct xyz inner = xyz_remainder(xyz_from_linear(number, order->grid), order->cluster);
    uint64_t before = 0;
    for (size_t i = 0; i < order->range_count && cluster >= order->ranges[i].first; i++) {
        const struct block_range range = order->ranges[i];
        if (cluster <= range.last) {
            *rank = (before + cluster - range.first) * order->cluster_blocks +
                    xyz_to_linear(inner, order->cluster);
            return true;
        }
        before += range.last - range.first + 1;
    }
    return false;
}

bool seed_order_has_started(const struct order *order, uint64_t rank)
{
    return rank < order->low_rank || permute(order, rank, false) < order->next_position;
}

bool seed_order_take(struct order *order, bool lowest, uint64_t *position)
{
    const unsigned size = order->cluster_blocks;
    while (lowest && order->seed != SEED_ASCENDING && order->low_rank < order->count) {
        *position = permute(order, order->low_rank, false) / size * size;
        order->low_rank += size;
        if (*position >= order->next_position)
            return true;
    }
    while (order->next_position < order->count) {
        *position = order->next_position;
        order->next_position += size;
        if (seed_order_rank_at(order, *position) >= order->low_rank)
            return true;
    }
    return false;
}

static void shuffle(uint16_t *items, unsigned count, uint64_t *state)
{
    for (unsigned i = count; i > 1; i--) {
        *state = hash_number(*state, i);
        const unsigned other = *state % i;
        const uint16_t moved = items[i - 1];
        items[i - 1] = items[other];
        items[other] = moved;
    }
}

void seed_order_threads(const struct order *order, uint64_t rank, unsigned count,
                        uint16_t *by_position)
{
    if (!seed_order_shuffles(order->seed)) {
        for (unsigned i = 0; i < count; i++)
            by_position[i] = order->seed == SEED_ASCENDING ? i : count - 1 - i;
        return;
    }
    uint64_t state = hash_number(order->seed, seed_order_number_of(order, rank));
    uint16_t warps[MAX_BLOCK_THREADS / WARP_SIZE];
    const unsigned warp_count = (count + WARP_SIZE - 1) / WARP_SIZE;
    for (unsigned i = 0; i < warp_count; i++)
        warps[i] = i;
    shuffle(warps, warp_count, &state);
    for (unsigned i = 0; i < warp_count; i++) {
        unsigned lanes = 0;
        for (unsigned n = warps[i] * WARP_SIZE; lanes < WARP_SIZE && n < count; n++)
            by_position[lanes++] = n;
        shuffle(by_position, lanes, &state);
        by_position += lanes;
    }
}
