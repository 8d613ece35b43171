/* host_memory.h - the memory that one statement of optimised host code uses, as far as it could be
 * managed, pinned or registered. */
#ifndef CUEMU_PLUGIN_HOST_MEMORY_H
#define CUEMU_PLUGIN_HOST_MEMORY_H

#include "gcc.h"

#include <cuemu/runtime/sharing.h>

/* The trees are expressions that have yet to be made statements. */
struct host_memory_use {
    tree address, size;
    cuemu_host_access kind;
    tree callee = NULL_TREE; /* if set, all that is known is that this function gets the address */

    bool is_flag() const { return kind == CUEMU_HOST_POLLS || kind == CUEMU_HOST_SIGNALS; }
};

std::vector<host_memory_use> host_memory_uses(gimple *statement);

/* Where a call stores its result. That comes after the call, which may itself wait. */
std::vector<host_memory_use> host_result_uses(gimple *statement);

/* What the arguments of a call are used for, if it is to the C or C++ library or another file. */
void add_library_uses(gcall *call, std::vector<host_memory_use> &uses);

/* The part of that for functions such as memcpy and fread. False if it is none of those. */
bool add_known_buffers(const gcall *call, std::vector<host_memory_use> &uses);

/* As the source spells it, for a function with C linkage; else "". */
std::string library_name(tree function);

#endif
