#include "core/seed_order.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { SHUFFLE_ROUNDS = 4 };

void seed_order_init(struct order *order, struct xyz grid, const struct device_options *options)
{
    *order = (struct order){.grid = grid, .seed = options->seed};
    const struct block_range whole = {.first = 0, .last = xyz_volume(grid) - 1};
    const struct block_range *const chosen = options->only_blocks ? options->only_blocks : &whole;
    const size_t chosen_count = options->only_blocks ? options->only_block_count : 1;
    for (size_t i = 0; i < chosen_count && chosen[i].first <= whole.last; i++) {
        const uint64_t last = chosen[i].last < whole.last ? chosen[i].last : whole.last;
        *APPEND(order->ranges, order->range_count) =
            (struct block_range){.first = chosen[i].first, .last = last};
        order->count += last - chosen[i].first + 1;
    }
    order->half_bits = 1;
    while (order->half_bits < 32 && order->count >> 2 * order->half_bits)
        order->half_bits++;
}

void seed_order_free(struct order *order)
{
    free(order->ranges);
    *order = (struct order){0};
}

/* A Feistel network permutes any number of blocks, both ways, without a table. */
static uint64_t permute(const struct order *order, uint64_t value, bool forwards)
{
    if (order->seed == SEED_ASCENDING)
        return value;
    if (order->seed == SEED_DESCENDING)
        return order->count - 1 - value;
    const uint64_t mask = ((uint64_t)1 << order->half_bits) - 1;
    do {
        uint64_t halves[2] = {value & mask, value >> order->half_bits};
        for (unsigned step = 0; step < SHUFFLE_ROUNDS; step++) {
            const unsigned round = forwards ? step : SHUFFLE_ROUNDS - 1 - step;
            const uint64_t key = hash_number(order->seed, round);
            halves[round % 2] ^= hash_number(key, halves[1 - round % 2]) & mask;
        }
        value = halves[1] << order->half_bits | halves[0];
    } while (value >= order->count);
    return value;
}

uint64_t seed_order_rank_at(const struct order *order, uint64_t position)
{
    return permute(order, position, true);
}

uint64_t seed_order_number_of(const struct order *order, uint64_t rank)
{
    const struct block_range *range = order->ranges;
    for (; rank > range->last - range->first; range++)
        rank -= range->last - range->first + 1;
    return range->first + rank;
}

bool seed_order_rank_of(const struct order *order, uint64_t number, uint64_t *rank)
{
    *rank = 0;
    for (size_t i = 0; i < order->range_count && number >= order->ranges[i].first; i++) {
        const struct block_range range = order->ranges[i];
        if (number <= range.last) {
            *rank += number - range.first;
            return true;
        }
        *rank += range.last - range.first + 1;
    }
    return false;
}

bool seed_order_has_started(const struct order *order, uint64_t rank)
{
    return rank < order->low_rank || permute(order, rank, false) < order->next_position;
}

bool seed_order_take(struct order *order, bool lowest, uint64_t *rank)
{
    while (lowest && order->seed != SEED_ASCENDING && order->low_rank < order->count) {
        const bool started = seed_order_has_started(order, order->low_rank);
        *rank = order->low_rank++;
        if (!started)
            return true;
    }
    while (order->next_position < order->count) {
        *rank = seed_order_rank_at(order, order->next_position++);
        if (*rank >= order->low_rank)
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
