/* float_cells.h - the floats and doubles in a value, and names for the places that hold them. */
#ifndef CUEMU_PLUGIN_FLOAT_CELLS_H
#define CUEMU_PLUGIN_FLOAT_CELLS_H

#include "gcc.h"

bool is_float_or_double(tree type);

using float_members = std::vector<std::pair<HOST_WIDE_INT, tree>>;

/* The offset and type of each. A large value counts as having none. */
float_members float_members_of(tree value);

/* A place in a register or a local, or behind a pointer that the function was given. */
struct float_cell {
    tree base; /* null for any other memory */
    bool is_pointee;
    HOST_WIDE_INT offset;

    float_cell plus(HOST_WIDE_INT bytes) const { return {base, is_pointee, offset + bytes}; }
    auto key() const { return std::make_tuple(base, is_pointee, offset); }
};

float_cell cell_of(tree reference);
float_cell cell_behind(tree pointer);

#endif
