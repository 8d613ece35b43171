/* prepare.h - bringing a device function into the form that the other steps expect.
 *
 * Afterwards it has no exception edges, no calls of the functions in cuemu's headers, which are
 * inlined at the location of the user's call, and no code that constructs a shared variable.
 */
#ifndef CUEMU_PLUGIN_PREPARE_H
#define CUEMU_PLUGIN_PREPARE_H

#include "gcc.h"

/* Makes a function the current one for as long as this object lives. */
class inside_function
{
public:
    explicit inside_function(tree decl) { push_cfun(DECL_STRUCT_FUNCTION(decl)); }
    inside_function(const inside_function &) = delete;
    inside_function &operator=(const inside_function &) = delete;
    ~inside_function() { pop_cfun(); }
};

/* The function that has the code of this one, if this unit has it, else null. */
cgraph_node *body_of(tree decl);

/* Does nothing the second time. */
void prepare_function(cgraph_node *node);

#endif
