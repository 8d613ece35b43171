/* The part of host.h that tells the runtime where host code may use its copy of a device variable.
 *
 * Addresses of such copies are followed through the unit's variables and calls. The runtime judges
 * each use by its real address, so following too much costs only time.
 */
#include "gcc.h"

#include "access.h"
#include "attributes.h"
#include "emit.h"
#include "host.h"
#include "host_memory.h"
#include "prepare.h"

namespace
{

/* nvcc gives the host the value of a const one, and a texture reference is the host's to set. */
bool is_only_a_symbol(const_tree decl)
{
    return is_device_variable(decl) && !has_attribute(decl, "cuemu_managed") &&
           !TREE_READONLY(decl) && !TYPE_READONLY(strip_array_types(TREE_TYPE(decl))) &&
           !lookup_attribute("cuemu_device", TYPE_ATTRIBUTES(TYPE_MAIN_VARIANT(TREE_TYPE(decl)))) &&
           !is_cuemu_header(DECL_SOURCE_LOCATION(decl));
}

/* The variables, temporaries and functions whose value may hold the address of a host copy. */
class symbol_pointers
{
public:
    explicit symbol_pointers(const std::vector<std::pair<tree, gimple *>> &statements);

    bool may_point_to_copy(tree value) const;
    bool may_lie_in_copy(tree reference) const;

private:
    void pass(tree value, tree to);
    void follow(tree function, gimple *statement);

    std::set<tree> holders;
};

/* What a pointer leads to counts as part of it, which covers iterators and closures. */
tree holder_of(tree operand)
{
    tree base = get_base_address(operand);
    return base && TREE_CODE(base) == MEM_REF ? TREE_OPERAND(base, 0) : base;
}

bool symbol_pointers::may_point_to_copy(tree value) const
{
    if (TREE_CODE(value) == ADDR_EXPR) {
        tree holder = holder_of(TREE_OPERAND(value, 0));
        return holder && (is_only_a_symbol(holder) || holders.count(holder));
    }
    tree type = TREE_TYPE(value);
    return (POINTER_TYPE_P(type) || AGGREGATE_TYPE_P(type)) && holders.count(holder_of(value));
}

bool symbol_pointers::may_lie_in_copy(tree reference) const
{
    tree base =
        REFERENCE_CLASS_P(reference) || VAR_P(reference) ? get_base_address(reference) : NULL_TREE;
    return base && (TREE_CODE(base) == MEM_REF ? may_point_to_copy(TREE_OPERAND(base, 0))
                                               : is_only_a_symbol(base));
}

void symbol_pointers::pass(tree value, tree to)
{
    if (value && to && may_point_to_copy(value))
        holders.insert(to);
}

void symbol_pointers::follow(tree function, gimple *statement)
{
    tree target = gimple_get_lhs(statement) ? holder_of(gimple_get_lhs(statement)) : NULL_TREE;
    if (is_gimple_assign(statement)) {
        for (unsigned i = 1; i < gimple_num_ops(statement); i++)
            pass(gimple_op(statement, i), target);
    } else if (greturn *exit = dyn_cast<greturn *>(statement)) {
        pass(gimple_return_retval(exit), function);
    } else if (is_gimple_call(statement) && gimple_call_fndecl(statement)) {
        cgraph_node *body = body_of(gimple_call_fndecl(statement));
        tree parameter = body && !is_kernel(body->decl) ? DECL_ARGUMENTS(body->decl) : NULL_TREE;
        for (unsigned i = 0; parameter && i < gimple_call_num_args(statement); i++) {
            pass(gimple_call_arg(statement, i), parameter);
            parameter = DECL_CHAIN(parameter);
        }
        if (body && target && holders.count(body->decl))
            holders.insert(target);
    }
}

symbol_pointers::symbol_pointers(const std::vector<std::pair<tree, gimple *>> &statements)
{
    varpool_node *node;
    FOR_EACH_VARIABLE (node) {
        ipa_ref *reference;
        for (unsigned i = 0; node->iterate_reference(i, reference); i++)
            if (is_only_a_symbol(reference->referred->decl) && !is_device_variable(node->decl))
                holders.insert(node->decl);
    }
    for (size_t known = -1; known != holders.size();) {
        known = holders.size();
        for (auto [function, statement] : statements)
            follow(function, statement);
    }
}

class use_reporter
{
public:
    use_reporter(const symbol_pointers &known, gimple *at) : pointers(known), statement(at) {}
    void run();

private:
    void report(tree address, tree size, cuemu_host_use use);
    void report_operand(tree operand, cuemu_host_use use);
    void report_argument(unsigned index, tree size, cuemu_host_use use);
    void report_library_call(const std::string &name);

    const symbol_pointers &pointers;
    gimple *const statement;
};

void use_reporter::report(tree address, tree size, cuemu_host_use use)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    auto operand = [&](tree type, tree value) {
        return force_gimple_operand_gsi(&at, fold_convert(type, unshare_expr(value)), true,
                                        NULL_TREE, true, GSI_SAME_STMT);
    };
    gcall *call =
        gimple_build_call(RUNTIME(cuemu_rt_host_use), 3, operand(ptr_type_node, address),
                          operand(size_type_node, size), build_int_cst(integer_type_node, use));
    gimple_set_location(call, gimple_location(statement));
    gsi_insert_before(&at, call, GSI_SAME_STMT);
}

void use_reporter::report_operand(tree operand, cuemu_host_use use)
{
    if (!operand || !pointers.may_lie_in_copy(operand))
        return;
    extent bytes = extent_of(operand);
    if (bytes.size <= 0)
        return;
    tree start =
        TREE_CODE(bytes.base) == MEM_REF ? TREE_OPERAND(bytes.base, 0) : address_in(bytes.base);
    tree address = fold_build_pointer_plus_hwi(start, bytes.offset);
    if (bytes.variable_offset)
        address = fold_build_pointer_plus(address, bytes.variable_offset);
    report(address, word(bytes.size), use);
}

void use_reporter::report_argument(unsigned index, tree size, cuemu_host_use use)
{
    tree argument = gimple_call_arg(statement, index);
    if (POINTER_TYPE_P(TREE_TYPE(argument)) && pointers.may_point_to_copy(argument))
        report(argument, size, use);
}

void use_reporter::report_library_call(const std::string &name)
{
    const int count = gimple_call_num_args(statement);
    auto size = [&] { return fold_convert(size_type_node, gimple_call_arg(statement, 2)); };
    std::vector<host_memory_use> buffers;
    if (!name.empty())
        add_known_buffers(as_a<gcall *>(statement), buffers);
    for (const host_memory_use &buffer : buffers)
        if ((buffer.kind == CUEMU_HOST_LOADS || buffer.kind == CUEMU_HOST_STORES) &&
            pointers.may_point_to_copy(buffer.address))
            report(buffer.address, buffer.size,
                   buffer.kind == CUEMU_HOST_LOADS ? CUEMU_HOST_READ : CUEMU_HOST_WRITE);
    if (count > 2 && startswith(name.c_str(), "cudaMemcpyToSymbol"))
        report_argument(1, size(), CUEMU_HOST_UPLOAD);
    if (count > 2 && startswith(name.c_str(), "cudaMemcpyFromSymbol"))
        report_argument(0, size(), CUEMU_HOST_DOWNLOAD);
    /* The runtime itself reports an end that the direction calls the device's. */
    if ((name == "cudaMemcpy" || name == "cudaMemcpyAsync") && count > 3 &&
        tree_fits_uhwi_p(gimple_call_arg(statement, 3))) {
        const unsigned to_device = 1, from_device = 2, by_pointers = 4;
        const unsigned direction = tree_to_uhwi(gimple_call_arg(statement, 3));
        if (!(direction & (from_device | by_pointers)))
            report_argument(1, size(), direction ? CUEMU_HOST_UPLOAD : CUEMU_HOST_READ);
        if (!(direction & (to_device | by_pointers)))
            report_argument(0, size(), CUEMU_HOST_WRITE);
    }
    if (count && (name == "cudaMalloc" || name == "cudaMallocManaged" || name == "cudaMallocPitch"))
        report_argument(0, word(sizeof(void *)), CUEMU_HOST_WRITE);
    if (name == "scanf" || name == "fscanf" || name == "sscanf")
        for (int i = name == "scanf" ? 1 : 2; i < count; i++)
            report_argument(i, word(1), CUEMU_HOST_WRITE);
}

void use_reporter::run()
{
    if (gimple_assign_single_p(statement) && !gimple_clobber_p(statement)) {
        report_operand(gimple_assign_rhs1(statement), CUEMU_HOST_READ);
        report_operand(gimple_assign_lhs(statement), CUEMU_HOST_WRITE);
    } else if (is_gimple_call(statement) && !gimple_call_internal_p(statement)) {
        for (unsigned i = 0; i < gimple_call_num_args(statement); i++)
            report_operand(gimple_call_arg(statement, i), CUEMU_HOST_READ);
        report_operand(gimple_call_lhs(statement), CUEMU_HOST_WRITE);
        report_library_call(library_name(gimple_call_fndecl(statement)));
    }
}

/* Returns whether the unit has any. Under nvcc their initializers are the device's alone. */
bool clear_host_copies()
{
    bool found = false;
    varpool_node *node;
    FOR_EACH_VARIABLE (node) {
        if (!is_only_a_symbol(node->decl))
            continue;
        found = true;
        if (node->definition && !node->alias) {
            DECL_INITIAL(node->decl) = NULL_TREE;
            node->remove_all_references();
        }
    }
    return found;
}

/* The host's copy of an object is constructed and destroyed like any other. */
bool sets_up_statics(tree function)
{
    return DECL_ARTIFICIAL(function) && DECL_NAME(function) &&
           startswith(IDENTIFIER_POINTER(DECL_NAME(function)), "__static_initialization");
}

void report_host_uses(void *, void *)
{
    if (seen_error() || !clear_host_copies())
        return;
    std::vector<tree> functions;
    std::vector<std::pair<tree, gimple *>> statements;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
        if (!gimple_has_body_p(node->decl) || sets_up_statics(node->decl))
            continue;
        inside_function scope(node->decl);
        functions.push_back(node->decl);
        for (gimple *statement : all_statements())
            statements.push_back({node->decl, statement});
    }
    const symbol_pointers pointers(statements);
    for (tree function : functions) {
        inside_function scope(function);
        for (gimple *statement : all_statements())
            use_reporter(pointers, statement).run();
        cgraph_edge::rebuild_edges();
    }
}

} // namespace

void register_host_uses(const char *plugin_name)
{
    register_kept_trees(plugin_name);
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, report_host_uses, nullptr);
}
