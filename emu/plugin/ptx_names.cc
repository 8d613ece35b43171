#include "ptx_names.h"

#include "attributes.h"

namespace
{

const attribute_spec ptx_name_spec = {
    "cuemu_ptx_name", 1, 2, true, false, false, false, nullptr, nullptr,
};

/* The front end's own function, once the one below has taken its place. */
const char *(*printable_c_name)(tree, int);

const char *ptx_name_argument(const_tree decl, int index)
{
    tree attribute = lookup_attribute(ptx_name_spec.name, DECL_ATTRIBUTES(decl));
    tree argument = attribute ? chain_index(index, TREE_VALUE(attribute)) : NULL_TREE;
    const bool is_string = argument && TREE_CODE(TREE_VALUE(argument)) == STRING_CST;
    return is_string ? TREE_STRING_POINTER(TREE_VALUE(argument)) : nullptr;
}

const char *printable_ptx_name(tree decl, int verbosity)
{
    const char *name = ptx_name_argument(decl, 0);
    return name ? name : printable_c_name(decl, verbosity);
}

void give_ptx_name(tree decl)
{
    const char *name = ptx_name_argument(decl, 0);
    if (!name)
        return;
    /* The assembler's name is made from the first one. */
    if (is_global_var(decl))
        decl_assembler_name(decl);
    DECL_NAME(decl) = get_identifier(name);
}

/* Not before now, since the parser finds declarations by their names. */
void rename_variables(void *, void *)
{
    varpool_node *variable;
    FOR_EACH_VARIABLE (variable)
        give_ptx_name(variable->decl);
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
        for (tree each = DECL_ARGUMENTS(node->decl); each; each = DECL_CHAIN(each))
            give_ptx_name(each);
        unsigned i;
        tree local;
        FOR_EACH_LOCAL_DECL (node->get_fun(), i, local)
            give_ptx_name(local);
    }
}

} // namespace

void register_ptx_names(const char *plugin_name)
{
    printable_c_name = lang_hooks.decl_printable_name;
    lang_hooks.decl_printable_name = printable_ptx_name;
    register_callback(
        plugin_name, PLUGIN_ATTRIBUTES, [](void *, void *) { register_attribute(&ptx_name_spec); },
        nullptr);
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, rename_variables, nullptr);
}

bool is_translated_ptx()
{
    return printable_c_name != nullptr;
}

const char *kernel_symbol(tree kernel)
{
    const char *symbol = ptx_name_argument(kernel, 1);
    return symbol ? symbol : symbol_name(kernel);
}
