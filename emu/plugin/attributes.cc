#include "attributes.h"

namespace
{

bool is_static_variable(const_tree decl)
{
    return VAR_P(decl) && is_global_var(decl);
}

tree refuse(tree name, const char *wanted, bool *drop)
{
    error("%<__%s__%> applies only to %s", IDENTIFIER_POINTER(name) + strlen("cuemu_"), wanted);
    *drop = true;
    return NULL_TREE;
}

tree handle_function(tree *node, tree name, tree, int, bool *drop)
{
    return TREE_CODE(*node) == FUNCTION_DECL ? NULL_TREE : refuse(name, "functions", drop);
}

/* The host can name a device variable that no kernel uses. */
tree handle_device(tree *node, tree, tree, int, bool *)
{
    if (is_static_variable(*node)) {
        DECL_PRESERVE_P(*node) = 1;
        DECL_READ_P(*node) = 1;
    }
    /* -Wunused is for host code. */
    if (is_static_variable(*node) || TREE_CODE(*node) == FUNCTION_DECL)
        TREE_USED(*node) = 1;
    return NULL_TREE;
}

tree handle_variable(tree *node, tree name, tree arguments, int flags, bool *drop)
{
    if (!is_static_variable(*node))
        return refuse(name, "variables outside functions and static variables", drop);
    return handle_device(node, name, arguments, flags, drop);
}

tree handle_shared(tree *node, tree name, tree, int, bool *drop)
{
    tree decl = *node;
    if (!VAR_P(decl))
        return refuse(name, "variables", drop);
    if (lang_GNU_C()) {
        TREE_STATIC(decl) = !DECL_EXTERNAL(decl);
        set_decl_tls_model(decl, TLS_MODEL_GLOBAL_DYNAMIC);
    }
    return NULL_TREE;
}

const attribute_spec specs[] = {
    {"cuemu_global", 0, 0, true, false, false, false, handle_function, nullptr},
    {"cuemu_device", 0, 0, false, false, false, false, handle_device, nullptr},
    {"cuemu_host", 0, 0, false, false, false, false, nullptr, nullptr},
    {"cuemu_shared", 0, 0, true, false, false, false, handle_shared, nullptr},
    {"cuemu_constant", 0, 0, true, false, false, false, handle_variable, nullptr},
    {"cuemu_managed", 0, 0, true, false, false, false, handle_variable, nullptr},
    {"cuemu_grid_constant", 0, 0, true, false, false, false, nullptr, nullptr},
    {"cuemu_launch_bounds", 1, 3, true, false, false, false, handle_function, nullptr},
    {"cuemu_cluster_dims", 0, 3, true, false, false, false, handle_function, nullptr},
    {"cuemu_traits", 1, 1, true, false, false, false, handle_function, nullptr},
};

/* The arguments of __launch_bounds__ or __cluster_dims__, with the rest of three set to `absent`.
 */
std::vector<uint32_t> counts_in(const_tree kernel, tree attribute, uint32_t absent)
{
    std::vector<uint32_t> counts;
    for (tree rest = attribute ? TREE_VALUE(attribute) : NULL_TREE; rest; rest = TREE_CHAIN(rest)) {
        tree count = TREE_VALUE(rest);
        STRIP_ANY_LOCATION_WRAPPER(count);
        STRIP_NOPS(count);
        if (DECL_P(count) && TREE_READONLY(count) && DECL_INITIAL(count))
            count = DECL_INITIAL(count);
        if (!tree_fits_uhwi_p(count))
            error_at(DECL_SOURCE_LOCATION(kernel), "%<__%s__%> needs constant counts",
                     IDENTIFIER_POINTER(get_attribute_name(attribute)) + strlen("cuemu_"));
        counts.push_back(tree_fits_uhwi_p(count) ? tree_to_uhwi(count) : absent);
    }
    counts.resize(3, absent);
    return counts;
}

} // namespace

void register_attributes(void *, void *)
{
    for (const attribute_spec &spec : specs)
        register_attribute(&spec);
}

bool has_attribute(const_tree decl, const char *name)
{
    return lookup_attribute(name, DECL_ATTRIBUTES(decl)) != NULL_TREE;
}

bool is_kernel(const_tree decl)
{
    return TREE_CODE(decl) == FUNCTION_DECL && has_attribute(decl, "cuemu_global");
}

/* An anonymous union loses the attribute, but it is still thread-local. */
bool is_shared_variable(const_tree decl)
{
    if (!is_static_variable(decl))
        return false;
    return has_attribute(decl, "cuemu_shared") ||
           (DECL_THREAD_LOCAL_P(decl) && lang_GNU_CXX() && ANON_AGGR_TYPE_P(TREE_TYPE(decl)));
}

bool is_device_variable(const_tree decl)
{
    if (!is_static_variable(decl) || is_shared_variable(decl))
        return false;
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(decl));
    return has_attribute(decl, "cuemu_device") || has_attribute(decl, "cuemu_constant") ||
           has_attribute(decl, "cuemu_managed") ||
           lookup_attribute("cuemu_device", TYPE_ATTRIBUTES(type));
}

void read_launch_limits(const_tree kernel, cuemu_kernel &fields)
{
    tree attributes = DECL_ATTRIBUTES(kernel);
    std::vector<uint32_t> bounds =
        counts_in(kernel, lookup_attribute("cuemu_launch_bounds", attributes), 0);
    fields.max_threads = bounds[0];
    fields.max_cluster_blocks = bounds[2];
    tree cluster = lookup_attribute("cuemu_cluster_dims", attributes);
    if (!cluster)
        return;
    std::vector<uint32_t> dims = counts_in(kernel, cluster, 1);
    if (!dims[0] || !dims[1] || !dims[2])
        error_at(DECL_SOURCE_LOCATION(kernel), "%<__cluster_dims__%> needs counts of at least 1");
    fields.cluster[0] = TREE_VALUE(cluster) ? dims[0] : CUEMU_CLUSTER_AT_LAUNCH;
    fields.cluster[1] = dims[1];
    fields.cluster[2] = dims[2];
}

uint32_t traits_given_by(const_tree callee)
{
    tree attribute = lookup_attribute("cuemu_traits", DECL_ATTRIBUTES(callee));
    if (!attribute)
        return 0;
    tree traits = TREE_VALUE(TREE_VALUE(attribute));
    STRIP_ANY_LOCATION_WRAPPER(traits);
    STRIP_NOPS(traits);
    return tree_to_uhwi(traits);
}

bool is_cuemu_header(location_t location)
{
    const char *file = LOCATION_FILE(location);
    return file && strstr(file, "include/cuemu/");
}

std::string source_name(tree decl)
{
    return lang_hooks.decl_printable_name(decl, 1);
}

const char *symbol_name(tree decl)
{
    const char *name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl));
    return name + (name[0] == '*');
}
