/* host_lanes.h - which bytes of a wide load or store optimised host code really wants.
 *
 * The vectoriser loads the gaps between the elements that a loop uses, and tests of several small
 * members become one of a word that holds others too. What is wanted is then picked out.
 */
#ifndef CUEMU_PLUGIN_HOST_LANES_H
#define CUEMU_PLUGIN_HOST_LANES_H

#include "gcc.h"

/* A bit for each byte of the value that has an effect. All bits are set if that is not known. */
uint64_t wanted_bytes(tree value);

/* An expression that is 1 if the mask of a masked load or store has the lane set, and else 0. */
tree lane_is_set(tree mask, unsigned lane);

#endif
