#include "gcc.h"

#include <tree-iterator.h>

#include "attributes.h"
#include "host.h"

namespace
{

bool is_device_only(tree function)
{
    return has_attribute(function, "cuemu_device") && !has_attribute(function, "cuemu_host") &&
           !is_kernel(function) && !DECL_DECLARED_CONSTEXPR_P(function);
}

tree launch_function()
{
    tree type = build_function_type_list(void_type_node, const_ptr_type_node,
                                         build_pointer_type(ptr_type_node), NULL_TREE);
    tree function = build_fn_decl("cuemu_rt_launch_stub", type);
    SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
    return function;
}

tree address_of(tree decl)
{
    TREE_ADDRESSABLE(decl) = 1;
    TREE_USED(decl) = 1;
    DECL_READ_P(decl) = 1;
    return fold_convert(ptr_type_node, build_fold_addr_expr(decl));
}

/* { void *args[] = {&a, &b}; cuemu_rt_launch_stub(kernel, args); } */
tree stub_body(tree kernel)
{
    location_t place = DECL_SOURCE_LOCATION(kernel);
    tree type = build_array_type_nelts(ptr_type_node, list_length(DECL_ARGUMENTS(kernel)) + 1);
    tree args = build_decl(place, VAR_DECL, NULL_TREE, type);
    DECL_CONTEXT(args) = kernel;
    DECL_ARTIFICIAL(args) = DECL_IGNORED_P(args) = 1;

    tree statements = NULL_TREE;
    unsigned index = 0;
    for (tree parameter = DECL_ARGUMENTS(kernel); parameter; parameter = DECL_CHAIN(parameter)) {
        tree slot = build4(ARRAY_REF, ptr_type_node, args, size_int(index++), NULL_TREE, NULL_TREE);
        append_to_statement_list(build2(MODIFY_EXPR, ptr_type_node, slot, address_of(parameter)),
                                 &statements);
    }
    TREE_ADDRESSABLE(kernel) = 1;
    tree self = fold_convert(const_ptr_type_node, build_fold_addr_expr(kernel));
    tree first = fold_convert(build_pointer_type(ptr_type_node), address_of(args));
    append_to_statement_list(build_call_expr_loc(place, launch_function(), 2, self, first),
                             &statements);
    tree body = build3(BIND_EXPR, void_type_node, args, statements, NULL_TREE);
    TREE_SIDE_EFFECTS(body) = 1;
    return body;
}

void set_body(tree function, tree body)
{
    DECL_SAVED_TREE(function) = body;
    BLOCK_VARS(DECL_INITIAL(function)) = NULL_TREE;
    BLOCK_SUBBLOCKS(DECL_INITIAL(function)) = NULL_TREE;
    suppress_warning(function);
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        suppress_warning(parameter);
}

bool makes_or_ends_object(tree function)
{
    return DECL_CXX_CONSTRUCTOR_P(function) || DECL_CXX_DESTRUCTOR_P(function);
}

/* The host's copy of a __device__ object is constructed and destroyed like any other. */
void replace_body(void *decl, void *)
{
    tree function = static_cast<tree>(decl);
    if (is_kernel(function))
        set_body(function, stub_body(function));
    else if (is_device_only(function) && makes_or_ends_object(function))
        set_body(function, build_empty_stmt(DECL_SOURCE_LOCATION(function)));
    else if (is_device_only(function))
        set_body(function, build_call_expr(builtin_decl_explicit(BUILT_IN_TRAP), 0));
}

/* Unmarked lambdas, templates and the like take their side from their callers. */
bool is_surely_host_only(tree function)
{
    return !has_attribute(function, "cuemu_device") && !DECL_ARTIFICIAL(function) &&
           !DECL_DECLARED_CONSTEXPR_P(function) && !decl_function_context(function) &&
           !DECL_IN_SYSTEM_HEADER(function);
}

void check_host_calls(void *, void *)
{
    cgraph_node *caller;
    FOR_EACH_DEFINED_FUNCTION(caller)
    {
        for (cgraph_edge *call = caller->callees; call; call = call->next_callee) {
            tree callee = call->callee->decl;
            if (call->call_stmt && is_device_only(callee) && !makes_or_ends_object(callee) &&
                !DECL_IN_SYSTEM_HEADER(callee) && is_surely_host_only(caller->decl))
                error_at(gimple_location(call->call_stmt),
                         "host code calls the %<__device__%> function %qD; mark it "
                         "%<__host__ __device__%> if both sides need it",
                         callee);
        }
    }
}

} // namespace

void register_host_pass(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, replace_body, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, check_host_calls, nullptr);
    register_host_uses(plugin_name);
    register_host_table(plugin_name);
    register_managed_variables(plugin_name);
    register_host_accesses(plugin_name, false);
}
