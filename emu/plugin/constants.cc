#include "constants.h"

#include "emit.h"

#include <debug.h>

namespace
{

std::vector<tree> user_constants;

void note_constant(void *declaration, void *)
{
    tree decl = static_cast<tree>(declaration);
    if (VAR_P(decl) && is_global_var(decl) && TREE_READONLY(decl) && !DECL_IN_SYSTEM_HEADER(decl))
        user_constants.push_back(keep(decl));
}

void describe_constants(void *, void *)
{
    for (tree decl : user_constants) {
        const varpool_node *node = varpool_node::get(decl);
        if (!node || !node->definition)
            debug_hooks->late_global_decl(decl);
    }
}

} // namespace

void register_constant_values(const char *plugin_name)
{
    /* A constant that the front end has folded away counts as unused. */
    flag_debug_only_used_symbols = 0;
    register_callback(plugin_name, PLUGIN_FINISH_DECL, note_constant, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_END, describe_constants, nullptr);
}
