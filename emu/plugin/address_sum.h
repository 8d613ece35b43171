/* address_sum.h - an address as a sum of symbolic terms, to tell whether two are the same.
 *
 * Casts are ignored, memory is taken not to change between two reads of it, and parameters stand
 * for the arguments of the calls that lead to them. Rounding down to a word is left out of the sum
 * and noted beside it.
 */
#ifndef CUEMU_PLUGIN_ADDRESS_SUM_H
#define CUEMU_PLUGIN_ADDRESS_SUM_H

#include "gcc.h"

/* The calls that lead to a statement's function, the outermost first. */
using call_path = std::vector<gimple *>;

struct address_sum {
    std::map<std::string, HOST_WIDE_INT> terms; /* each with its factor */
    HOST_WIDE_INT constant = 0;

    /* If set, the low bits of this times `scale` are the byte that the program means. */
    tree rounded = NULL_TREE;
    bool is_rounded_here = false; /* and not in a function that was called or that calls */
    HOST_WIDE_INT scale = 1;
    bool is_divided_index = false; /* words[i / 4], which need not be about bytes at all */
};

/* With an edge, the phis of its destination stand for what they get along it. */
address_sum sum_of_pointer(tree pointer, const call_path &path, edge entered_by = nullptr);
address_sum sum_of_reference(tree reference, const call_path &path);

/* The x of a statement such as `x & 3` or `x % 2`, without its casts. Else null. */
tree low_bits_taken_by(const gimple *statement);

#endif
