/* reach.h - which functions and variables of the unit are device code.
 *
 * That is the kernels, the __device__ functions that other units can call, the device variables,
 * and all that these reach. Whatever they use that exists only on the host is a compile error.
 */
#ifndef CUEMU_PLUGIN_REACH_H
#define CUEMU_PLUGIN_REACH_H

#include "gcc.h"

struct device_function {
    cgraph_node *node;
    uint32_t traits; /* of its own statements */
    bool calls_indirectly;
    bool is_address_taken;
    std::vector<const device_function *> callees;
    std::vector<tree> shared;
};

struct device_code {
    std::deque<device_function> functions; /* each is prepared; the kernels come first */
    std::vector<tree> callees;             /* functions whose address is taken */
    std::set<symtab_node *> symbols;       /* everything that it needs */
    std::map<tree, device_function *> by_decl;
};

void find_device_code(device_code &code);

/* Whether device code uses this static variable at the compiler's own address: the built-in
 * indices, the emulator's state, virtual tables and literals. */
bool has_real_address(tree variable);

/* threadIdx and the other built-in variables. */
bool is_built_in_index(tree variable);

/* Whether a call of this function, which has no role in the library, runs device code. */
bool is_device_callable(tree function);

#endif
