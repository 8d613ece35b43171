#include "attributes.h"
#include "host.h"
#include "key.h"

namespace
{

tree find_launch(tree *node, int *, void *)
{
    if (TREE_CODE(*node) != CALL_EXPR || !CALL_EXPR_FN(*node))
        return NULL_TREE;
    tree callee = get_callee_fndecl(*node);
    bool found = callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), "cuemu_rt_push_launch");
    return found ? *node : NULL_TREE;
}

void check_for_launch(void *decl, void *)
{
    tree function = static_cast<tree>(decl);
    if (!is_kernel(function) && !has_attribute(function, "cuemu_device"))
        return;
    if (tree launch =
            walk_tree_without_duplicates(&DECL_SAVED_TREE(function), find_launch, nullptr))
        error_at(EXPR_LOC_OR_LOC(launch, DECL_SOURCE_LOCATION(function)),
                 "device-side launches (dynamic parallelism) are not supported by cuemu");
}

/* What is left undefined and unmarked is the emulator's or the C library's. */
bool is_users_device_symbol(const symtab_node *node)
{
    tree decl = node->decl;
    if (!TREE_PUBLIC(decl) || node->definition)
        return TREE_PUBLIC(decl);
    if (is_cuemu_header(DECL_SOURCE_LOCATION(decl)))
        return false;
    if (VAR_P(decl))
        return is_device_variable(decl) || DECL_VIRTUAL_P(decl);
    return has_attribute(decl, "cuemu_device") && !fndecl_built_in_p(decl);
}

void rename_symbols(void *, void *)
{
    symtab_node *node;
    FOR_EACH_SYMBOL (node) {
        if (!is_users_device_symbol(node))
            continue;
        std::string name = std::string(symbol_name(node->decl)) + ".device";
        symtab->change_decl_assembler_name(node->decl, get_identifier(name.c_str()));
    }
}

void check_extern_variables(void *, void *)
{
    varpool_node *node;
    FOR_EACH_VARIABLE (node)
        if (!node->definition && is_device_variable(node->decl) && node->referred_to_p())
            error_at(DECL_SOURCE_LOCATION(node->decl),
                     "the device variable %qD is defined in another file, which needs "
                     "%<-rdc=true%> or %<-dc%> for both",
                     node->decl);
}

} // namespace

void register_device_linkage(const char *plugin_name)
{
    if (!lang_GNU_CXX())
        return;
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, check_for_launch, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_END, rename_symbols, nullptr);
    if (pairing_variables_are_private())
        register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, check_extern_variables,
                          nullptr);
}
