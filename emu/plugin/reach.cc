#include "reach.h"

#include "assembly.h"
#include "attributes.h"
#include "emit.h"
#include "key.h"
#include "library.h"
#include "prepare.h"
#include "unit.h"

#include <alloc-pool.h>
#include <gimple-walk.h>
#include <symbol-summary.h>
#include <symtab-thunks.h>

namespace
{

bool is_user_location(location_t location)
{
    return LOCATION_LOCUS(location) > BUILTINS_LOCATION && !expand_location(location).sysp;
}

tree find_address(tree *node, int *, void *)
{
    return TREE_CODE(*node) == ADDR_EXPR && VAR_P(get_base_address(TREE_OPERAND(*node, 0)))
               ? *node
               : NULL_TREE;
}

bool points_to_variables(tree variable)
{
    return DECL_INITIAL(variable) &&
           walk_tree(&DECL_INITIAL(variable), find_address, nullptr, nullptr);
}

bool is_double(tree value)
{
    return SCALAR_FLOAT_TYPE_P(TREE_TYPE(value)) && TYPE_PRECISION(TREE_TYPE(value)) > 32;
}

/* Widening a float for printf is no arithmetic. */
bool computes_with_doubles()
{
    for (gimple *statement : all_statements()) {
        if (is_gimple_assign(statement) && gimple_num_ops(statement) > 2 &&
            is_double(gimple_assign_rhs1(statement)))
            return true;
        if (is_gimple_call(statement) && gimple_call_lhs(statement) &&
            is_double(gimple_call_lhs(statement)))
            return true;
    }
    return false;
}

class search
{
public:
    explicit search(device_code &result) : code(result) {}
    void run();

private:
    device_function *add_function(cgraph_node *node);
    void drain();
    void scan_statement(gimple *statement);
    void scan_call(gcall *call);
    void scan_operand(tree *operand);
    void scan_virtual_table(tree *initializer);
    void use_function_address(tree decl);
    void use_variable(tree decl);
    bool accept_variable(tree decl);
    void refuse_call(tree callee);

    device_code &code;
    size_t scanned = 0;
    std::map<const device_function *, location_t> first_use;
    device_function *current = nullptr;
    location_t place = UNKNOWN_LOCATION; /* the user's line that leads to what is being scanned */

    /* A __host__ __device__ function that no kernel here reaches may never run on the device, so
     * what it calls is an error only when it does. */
    bool is_certain = true;
    bool refuses_assembly = true;
};

device_function *search::add_function(cgraph_node *node)
{
    device_function *&found = code.by_decl[node->decl];
    if (!found) {
        code.functions.push_back({node, 0, false, false, {}, {}});
        found = &code.functions.back();
        code.symbols.insert(node);
        first_use[found] = place;
    }
    return found;
}

void search::refuse_call(tree callee)
{
    if (!is_certain)
        return;
    std::string name = source_name(callee);
    error_at(place, "device code calls %qs, which is a host function", name.c_str());
    if (is_user_location(DECL_SOURCE_LOCATION(callee)))
        inform(DECL_SOURCE_LOCATION(callee),
               "declare %qs %<__device__%> or %<__host__ __device__%>", name.c_str());
}

void search::scan_call(gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    if (!callee) {
        current->calls_indirectly |= !gimple_call_internal_p(call);
        return;
    }
    current->traits |= traits_given_by(callee);
    if (library_role_of(callee) != library_role::none)
        return;
    if (is_kernel(callee)) {
        error_at(place,
                 "device code launches or calls the kernel %qs: dynamic parallelism is not "
                 "supported",
                 source_name(callee).c_str());
    } else if (!is_device_callable(callee)) {
        /* Where the standard library would throw or abort, the device traps. */
        if (!gimple_call_noreturn_p(call) || is_user_location(gimple_location(call)))
            refuse_call(callee);
    } else if (cgraph_node *body = body_of(callee)) {
        current->callees.push_back(add_function(body));
    } else {
        current->traits |= CUEMU_TRAIT_OPEN;
    }
}

void search::use_function_address(tree decl)
{
    cgraph_node *node = cgraph_node::get_create(decl);
    code.symbols.insert(node);
    if (std::find(code.callees.begin(), code.callees.end(), decl) != code.callees.end())
        return;
    code.callees.push_back(decl);
    node = node->ultimate_alias_target();
    /* A thunk for a virtual base reads the object, so it needs checks like any function. */
    if (node->thunk && thunk_info::get(node)->virtual_offset_p) {
        push_cfun(nullptr);
        expand_thunk(node, false, true);
        pop_cfun();
    }
    for (; node->thunk; node = node->callees->callee->ultimate_alias_target())
        code.symbols.insert(node);
    if (body_of(node->decl))
        add_function(node)->is_address_taken = true;
}

/* A class may have host functions too, and there is no run-time type information on the device. */
void search::scan_virtual_table(tree *initializer)
{
    auto visit = [](tree *node, int *deeper, void *data) -> tree {
        tree value = *node;
        STRIP_NOPS(value);
        if (TREE_CODE(value) != ADDR_EXPR)
            return NULL_TREE;
        *deeper = 0;
        search *self = static_cast<search *>(data);
        tree target = get_base_address(TREE_OPERAND(value, 0));
        if (TREE_CODE(target) == FUNCTION_DECL && is_device_callable(target))
            self->use_function_address(target);
        else if (VAR_P(target) && DECL_VIRTUAL_P(target))
            self->use_variable(target);
        else
            *node = build_zero_cst(TREE_TYPE(*node));
        return NULL_TREE;
    };
    walk_tree(initializer, visit, this, nullptr);
}

bool search::accept_variable(tree decl)
{
    if (is_shared_variable(decl) || is_device_variable(decl))
        return true;
    if (TREE_READONLY(decl) && DECL_INITIAL(decl) && DECL_INITIAL(decl) != error_mark_node) {
        if (DECL_EXTERNAL(decl)) { /* a static const member that is defined nowhere */
            DECL_EXTERNAL(decl) = TREE_PUBLIC(decl) = 0;
            TREE_STATIC(decl) = 1;
            varpool_node::add(decl);
        }
        return true;
    }
    if (startswith(symbol_name(decl), "_ZGV")) {
        if (is_certain)
            error_at(place, "a static variable in device code needs a constant initializer");
        return false;
    }
    tree function = decl_function_context(decl);
    if (function && !DECL_EXTERNAL(decl) && !DECL_THREAD_LOCAL_P(decl))
        return true;
    if (is_certain) {
        std::string name = source_name(decl);
        error_at(place, "device code uses %qs, which is a host variable", name.c_str());
        inform(DECL_SOURCE_LOCATION(decl),
               "declare %qs %<__device__%> or %<__constant__%>, or "
               "pass it as an argument",
               name.c_str());
    }
    return false;
}

void search::use_variable(tree decl)
{
    if (is_shared_variable(decl) && current)
        current->shared.push_back(decl);
    varpool_node *node = varpool_node::get_create(decl);
    if (!code.symbols.insert(node).second)
        return;
    if (DECL_VIRTUAL_P(decl)) {
        scan_virtual_table(&DECL_INITIAL(decl));
        node->remove_all_references();
        if (DECL_INITIAL(decl))
            record_references_in_initializer(decl, false);
        return;
    }
    if (!has_real_address(decl)) {
        if (!accept_variable(decl)) {
            code.symbols.erase(is_certain ? nullptr : node);
            return;
        }
        variable_of(decl)->has_pointers = points_to_variables(decl);
    }
    if (!is_shared_variable(decl) && !DECL_EXTERNAL(decl))
        scan_operand(&DECL_INITIAL(decl));
}

void search::scan_operand(tree *operand)
{
    auto visit = [](tree *node, int *deeper, void *data) -> tree {
        search *self = static_cast<search *>(data);
        *deeper = !IS_TYPE_OR_DECL_P(*node);
        if (VAR_P(*node) && is_global_var(*node))
            self->use_variable(*node);
        if (TREE_CODE(*node) != FUNCTION_DECL)
            return NULL_TREE;
        if (is_device_callable(*node) || library_role_of(*node) == library_role::maths)
            self->use_function_address(*node);
        else if (self->is_certain)
            error_at(self->place,
                     "device code takes the address of %qs, which is not a device "
                     "function",
                     source_name(*node).c_str());
        return NULL_TREE;
    };
    walk_tree(operand, visit, this, nullptr);
}

void search::scan_statement(gimple *statement)
{
    if (is_user_location(gimple_location(statement)))
        place = gimple_location(statement);
    if (refuses_assembly && is_refused_assembly(statement))
        error_at(place, "%s", reason_to_refuse(statement).c_str());
    gcall *call = dyn_cast<gcall *>(statement);
    if (call)
        scan_call(call);
    for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
        tree *operand = gimple_op_ptr(statement, i);
        if (!call || operand != gimple_call_fn_ptr(call) || !gimple_call_fndecl(call))
            scan_operand(operand);
    }
}

void search::drain()
{
    for (; scanned < code.functions.size(); scanned++) {
        current = &code.functions[scanned];
        tree decl = current->node->decl;
        location_t start = DECL_SOURCE_LOCATION(decl);
        place = is_user_location(start) ? start : first_use[current];
        inside_function scope(decl);
        if (computes_with_doubles())
            current->traits |= CUEMU_TRAIT_DOUBLE;
        prepare_function(current->node);
        for (gimple *statement : all_statements())
            scan_statement(statement);
        basic_block block;
        FOR_EACH_BB_FN (block, cfun)
            for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
                for (unsigned i = 0; i < gimple_phi_num_args(at.phi()); i++)
                    scan_operand(gimple_phi_arg_def_ptr(at.phi(), i));
    }
    current = nullptr;
}

std::vector<symtab_node *> definitions_in_source_order()
{
    std::vector<symtab_node *> nodes;
    symtab_node *node;
    FOR_EACH_DEFINED_SYMBOL (node)
        nodes.push_back(node);
    std::sort(nodes.begin(), nodes.end(), [](symtab_node *a, symtab_node *b) {
        int after = linemap_compare_locations(line_table, DECL_SOURCE_LOCATION(a->decl),
                                              DECL_SOURCE_LOCATION(b->decl));
        return after ? after > 0 : a->order < b->order;
    });
    return nodes;
}

bool is_exported_device_function(symtab_node *node)
{
    tree decl = node->decl;
    return TREE_CODE(decl) == FUNCTION_DECL && has_attribute(decl, "cuemu_device") &&
           TREE_PUBLIC(decl) && !DECL_EXTERNAL(decl) && body_of(decl) &&
           (!DECL_COMDAT(decl) || node->forced_by_abi);
}

/* Nothing runs when a module is loaded, so such a variable would silently be zero. */
void refuse_dynamic_initializer(symtab_node *node)
{
    ipa_ref *reference;
    for (unsigned i = 0; node->iterate_referring(i, reference); i++) {
        if (reference->use == IPA_REF_STORE &&
            strstr(symbol_name(reference->referring->decl), "__static_initialization")) {
            error_at(DECL_SOURCE_LOCATION(node->decl),
                     "the device variable %qs needs a constant "
                     "initializer",
                     source_name(node->decl).c_str());
            return;
        }
    }
}

void search::run()
{
    std::vector<symtab_node *> nodes = definitions_in_source_order();
    for (symtab_node *node : nodes)
        if (is_kernel(node->decl) && body_of(node->decl))
            add_function(body_of(node->decl));
    for (symtab_node *node : nodes) {
        place = DECL_SOURCE_LOCATION(node->decl);
        if (is_device_variable(node->decl)) {
            refuse_dynamic_initializer(node);
            use_variable(node->decl);
        }
    }
    drain();
    /* Without -rdc, no other unit's kernel should call these. */
    refuses_assembly = !pairing_variables_are_private();
    for (symtab_node *node : nodes) {
        place = DECL_SOURCE_LOCATION(node->decl);
        if (is_exported_device_function(node) && !has_attribute(node->decl, "cuemu_host"))
            add_function(body_of(node->decl));
    }
    drain();
    is_certain = refuses_assembly = false;
    for (symtab_node *node : nodes) {
        if (is_exported_device_function(node))
            add_function(body_of(node->decl));
        else if (VAR_P(node->decl) && DECL_VIRTUAL_P(node->decl) && TREE_PUBLIC(node->decl) &&
                 !DECL_EXTERNAL(node->decl) && (!DECL_COMDAT(node->decl) || node->forced_by_abi))
            use_variable(node->decl);
    }
    drain();
}

} // namespace

void find_device_code(device_code &code)
{
    search(code).run();
}

bool has_real_address(tree variable)
{
    if (DECL_IN_CONSTANT_POOL(variable))
        return !points_to_variables(variable);
    bool is_function_name = DECL_ARTIFICIAL(variable) && DECL_INITIAL(variable) &&
                            TREE_CODE(DECL_INITIAL(variable)) == STRING_CST; /* __func__ */
    if (DECL_VIRTUAL_P(variable) || is_function_name)
        return true;
    return is_built_in_index(variable) ||
           (DECL_EXTERNAL(variable) && !strcmp(symbol_name(variable), "cuemu_rt_running"));
}

bool is_built_in_index(tree variable)
{
    static const std::set<std::string> names = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    return VAR_P(variable) && DECL_EXTERNAL(variable) && names.count(symbol_name(variable));
}

bool is_device_callable(tree function)
{
    cgraph_node *node = cgraph_node::get_create(function)->ultimate_alias_target();
    while (node->thunk)
        node = node->callees->callee->ultimate_alias_target();
    tree decl = node->decl;
    if (has_attribute(decl, "cuemu_device"))
        return true;
    if (is_kernel(decl) || !body_of(decl))
        return false;
    if (!lang_GNU_CXX())
        return !has_attribute(decl, "cuemu_host");
    if (DECL_DECLARED_CONSTEXPR_P(decl) || DECL_ARTIFICIAL(decl) ||
        (DECL_LANG_SPECIFIC(decl) && DECL_DEFAULTED_FN(decl)))
        return true;
    if (has_attribute(decl, "cuemu_host"))
        return false;
    return DECL_LAMBDA_FUNCTION_P(decl) || DECL_IN_SYSTEM_HEADER(decl) ||
           is_cuemu_header(DECL_SOURCE_LOCATION(decl));
}
