/* control.h - the order of a function's statements, its fuel and its line ticks.
 *
 * All of it is worked out before any optimizer has run, so it is the same at every level.
 */
#ifndef CUEMU_PLUGIN_CONTROL_H
#define CUEMU_PLUGIN_CONTROL_H

#include "gcc.h"

struct back_edge {
    edge place;
    unsigned order;
    unsigned weight;
    location_t location;
};

struct control_plan {
    std::vector<gimple *> statements; /* in order; the uid of each is its cuemu_site.order */
    std::vector<back_edge> back_edges;
    unsigned entry_weight;
    unsigned total_weight;
};

control_plan number_statements();

/* The function's blocks must still be those that were numbered. */
void insert_fuel_and_ticks(const control_plan &plan, bool with_ticks);

#endif
