/* seed_order.h - which blocks a launch runs, and the order that a seed gives to blocks and threads.
 *
 * A block's number is its linear index in the grid, its rank is its place among the chosen blocks,
 * and its position is its place in the schedule. Blocks are chosen and started in whole clusters,
 * so those of one cluster have consecutive ranks and consecutive positions.
 */
#ifndef CUEMU_CORE_SEED_ORDER_H
#define CUEMU_CORE_SEED_ORDER_H

#include "core/config.h"

enum { SEED_ASCENDING, SEED_DESCENDING };

struct order {
    struct xyz grid, cluster;
    unsigned cluster_blocks;
    uint64_t seed;
    struct block_range *ranges; /* of clusters, by their linear index */
    size_t range_count;
    uint64_t count; /* of blocks */
    unsigned half_bits;
    uint64_t next_position; /* all before this have started */
    uint64_t low_rank;      /* and so have all below this */
};

static inline bool seed_order_shuffles(uint64_t seed)
{
    return seed != SEED_ASCENDING && seed != SEED_DESCENDING;
}

void seed_order_init(struct order *order, struct xyz grid, struct xyz cluster,
                     const struct device_options *options);
void seed_order_free(struct order *order);

uint64_t seed_order_rank_at(const struct order *order, uint64_t position);
uint64_t seed_order_number_of(const struct order *order, uint64_t rank);
bool seed_order_rank_of(const struct order *order, uint64_t number, uint64_t *rank);
bool seed_order_has_started(const struct order *order, uint64_t rank);

/* Starts the next cluster in the seed's order, or the lowest one left, and gives the position of
 * its first block. False if none is left. */
bool seed_order_take(struct order *order, bool lowest, uint64_t *position);

/* Fills by_position with the block's threads. A warp's lanes stay together. */
void seed_order_threads(const struct order *order, uint64_t rank, unsigned count,
                        uint16_t *by_position);

#endif
