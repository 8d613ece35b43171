#include "calls.h"

#include "access.h"
#include "assembly.h"
#include "attributes.h"
#include "emit.h"
#include "library.h"
#include "prepare.h"
#include "reach.h"

namespace
{

void replace_call(gcall *call, sequence &code, tree result)
{
    tree target = gimple_call_lhs(call);
    if (target) {
        gimple_call_set_lhs(call, NULL_TREE);
        code.store(target, code.convert(TREE_TYPE(target), result));
    }
    code.insert_before(call);
    remove_statement(call);
}

/* What follows a call that does not return has to leave its block. */
void end_thread(gcall *call, sequence &code, tree place, tree condition)
{
    code.call(RUNTIME(cuemu_rt_assert_failed), {place, condition});
    code.insert_before(call);
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_prev(&at);
    gimple *end = gsi_stmt(at);
    tree target = gimple_call_lhs(call);
    if (target && TREE_CODE(target) == SSA_NAME)
        replace_call(call, code, build_zero_cst(TREE_TYPE(target)));
    else
        remove_statement(call);
    gimple_call_set_ctrl_altering(end, true);
    fixup_noreturn_call(end);
}

void store_print_argument(sequence &code, tree list, unsigned index, tree value)
{
    tree type = TREE_TYPE(value);
    cuemu_argument_class kind = CUEMU_ARGUMENT_OTHER;
    tree bits = word(0);
    if (POINTER_TYPE_P(type) || TREE_CODE(type) == NULLPTR_TYPE) {
        kind = CUEMU_ARGUMENT_POINTER;
        bits = POINTER_TYPE_P(type) ? code.convert(size_type_node, value) : bits;
    } else if (INTEGRAL_TYPE_P(type)) {
        kind = CUEMU_ARGUMENT_INTEGER;
        bits = code.convert(size_type_node, value);
    } else if (SCALAR_FLOAT_TYPE_P(type)) {
        kind = CUEMU_ARGUMENT_FLOAT;
        bits = code.unary(VIEW_CONVERT_EXPR, size_type_node, code.convert(double_type_node, value));
    }
    auto field = [&](tree field_type, size_t offset) {
        return memory_at(field_type, address_in(list), index * sizeof(cuemu_argument) + offset);
    };
    code.store(field(size_type_node, offsetof(cuemu_argument, bits)), bits);
    code.store(field(uint32_type_node, offsetof(cuemu_argument, type)),
               build_int_cst(uint32_type_node, kind));
    code.store(field(uint32_type_node, offsetof(cuemu_argument, size)),
               build_int_cst(uint32_type_node, int_size_in_bytes(type)));
}

void rewrite_print(gcall *call, cuemu_print_channel channel)
{
    sequence code(call);
    unsigned count = gimple_call_num_args(call) - 1;
    tree arguments = null_pointer_node;
    if (count) {
        size_t words = count * sizeof(cuemu_argument) / sizeof(size_t);
        tree list = new_local(build_array_type_nelts(size_type_node, words));
        for (unsigned i = 0; i < count; i++)
            store_print_argument(code, list, i, gimple_call_arg(call, i + 1));
        arguments = address_in(list);
    }
    replace_call(
        call, code,
        code.call(RUNTIME(cuemu_rt_print), {address_of(new_site(call)), word(channel),
                                            gimple_call_arg(call, 0), arguments, word(count)}));
}

/* The function writes to a temporary, and a checked store follows it. */
void check_result_pointers(gcall *call)
{
    sequence after(call);
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree pointer = gimple_call_arg(call, i);
        if (!POINTER_TYPE_P(TREE_TYPE(pointer)))
            continue;
        tree parameter = chain_index(i, TYPE_ARG_TYPES(gimple_call_fntype(call)));
        tree type = TREE_TYPE(TREE_VALUE(parameter));
        if (TYPE_READONLY(type)) { /* the tag of nan(), which a GPU ignores */
            gimple_call_set_arg(call, i, string_constant(""));
            continue;
        }
        tree result = new_local(type);
        gimple_call_set_arg(call, i, address_in(result));
        site *place = new_site(call);
        place->fields.size = place->fields.alignment = int_size_in_bytes(type);
        place->fields.flags |= CUEMU_SITE_STORE;
        tree value = after.load(result);
        tree real = after.call(check_function(*place), {pointer, address_of(place)});
        after.store(memory_at(build_aligned_type(type, BITS_PER_UNIT), real), value);
    }
    update_stmt(call);
    after.insert_after(call);
}

/* An optimizer would work out a builtin's value itself, and may round it otherwise than libm. */
tree without_builtin_knowledge(tree function)
{
    static std::map<std::string, tree> plain;
    tree &decl = plain[symbol_name(function)];
    if (!decl) {
        decl = keep(build_fn_decl(symbol_name(function), TREE_TYPE(function)));
        SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
        TREE_READONLY(decl) = TREE_READONLY(function);
    }
    return decl;
}

void rewrite_maths(gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    if (fndecl_built_in_p(callee) && !is_exact_maths(callee))
        gimple_call_set_fndecl(call, without_builtin_knowledge(callee));
    check_result_pointers(call);
}

/* Only a function that no kernel of this unit reaches gets here with a call that returns. */
void rewrite_host_call(gcall *call)
{
    sequence code(call);
    tree place = address_of(new_site(call));
    if (!gimple_call_noreturn_p(call)) {
        std::string message = "device code calls '" + source_name(gimple_call_fndecl(call)) +
                              "', which is a host function";
        code.call(RUNTIME(cuemu_rt_misuse),
                  {place, string_constant("api-misuse"), string_constant(message),
                   string_constant("declare it __host__ __device__")});
    }
    end_thread(call, code, place, null_pointer_node);
}

/* The function's own entry in the chain, made when its first call needs it. */
class frame
{
public:
    void surround(gcall *call, const site *caller);

private:
    void create();
    static tree innermost() { return running_field(ptr_type_node, offsetof(cuemu_running, frame)); }
    tree field(size_t offset) { return memory_at(ptr_type_node, address_in(record), offset); }

    tree record = NULL_TREE;
    tree parent = NULL_TREE;
};

void frame::create()
{
    record = new_local(build_array_type_nelts(ptr_type_node, sizeof(cuemu_frame) / sizeof(void *)));
    sequence code(DECL_SOURCE_LOCATION(current_function_decl));
    parent = code.load(innermost());
    code.store(field(offsetof(cuemu_frame, parent)), parent);
    code.append_to(split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
}

void frame::surround(gcall *call, const site *caller)
{
    if (!record)
        create();
    sequence before(call), after(call);
    tree place = address_of(caller);
    if (!gimple_call_fndecl(call))
        before.call(RUNTIME(cuemu_rt_callee), {gimple_call_fn(call), place});
    before.store(field(offsetof(cuemu_frame, call)), place);
    before.store(innermost(), address_in(record));
    before.insert_before(call);
    if (!gimple_call_noreturn_p(call)) {
        after.store(innermost(), parent);
        after.insert_after(call);
    }
    update_stmt(call);
}

void rewrite_library_call(gcall *call, library_role role)
{
    sequence code(call);
    auto place = [&] { return address_of(new_site(call)); };
    auto argument = [&](unsigned i) { return gimple_call_arg(call, i); };
    switch (role) {
    case library_role::copy:
    case library_role::fill:
        return replace_call(call, code,
                            code.call(role == library_role::copy ? RUNTIME(cuemu_rt_memmove)
                                                                 : RUNTIME(cuemu_rt_memset),
                                      {place(), argument(0), argument(1), argument(2)}));
    case library_role::allocate:
        return replace_call(call, code,
                            code.call(RUNTIME(cuemu_rt_malloc), {place(), argument(0)}));
    case library_role::release:
        return replace_call(call, code, code.call(RUNTIME(cuemu_rt_free), {place(), argument(0)}));
    case library_role::clock:
        return replace_call(call, code, code.call(RUNTIME(cuemu_rt_clock), {}));
    case library_role::print:
        return rewrite_print(call, CUEMU_PRINT_PRINTF);
    case library_role::cu_print:
        return rewrite_print(call, CUEMU_PRINT_CUPRINTF);
    case library_role::failed_assert:
        return end_thread(call, code, place(), argument(0));
    case library_role::trap:
        return end_thread(call, code, place(), null_pointer_node);
    case library_role::maths:
        return rewrite_maths(call);
    case library_role::harmless:
    case library_role::none:
        return;
    }
}

void rewrite_here(gcall *call, const site *place)
{
    sequence code(call);
    if (gimple_call_lhs(call))
        replace_uses_by(gimple_call_lhs(call), address_of(place));
    replace_call(call, code, address_of(place));
}

tree pass_argument(sequence &code, tree parameter, tree expected_type, tree pointer)
{
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(parameter));
    if (DECL_BY_REFERENCE(parameter)) {
        tree bytes = build_array_type_nelts(char_type_node, int_size_in_bytes(TREE_TYPE(type)));
        tree copy = new_local(bytes);
        SET_DECL_ALIGN(copy, MAX(TYPE_ALIGN(TREE_TYPE(type)), DECL_ALIGN(copy)));
        code.store(copy, memory_at(bytes, pointer));
        return address_in(copy);
    }
    tree value = memory_at(build_aligned_type(type, BITS_PER_UNIT), pointer);
    if (is_gimple_reg_type(type))
        return code.convert(expected_type, code.load(value));
    tree copy = new_local(type);
    code.store(copy, value);
    return copy;
}

} // namespace

void find_call_sites(const std::vector<gimple *> &statements, call_sites &sites)
{
    for (gimple *statement : statements) {
        std::string name = runtime_name(statement);
        if (name == "here")
            sites[statement] = new_site(statement);
        if (name.empty() || !gimple_call_num_args(statement))
            continue;
        tree first = gimple_call_arg(statement, 0);
        while (TREE_CODE(first) == SSA_NAME &&
               gimple_assign_ssa_name_copy_p(SSA_NAME_DEF_STMT(first)))
            first = gimple_assign_rhs1(SSA_NAME_DEF_STMT(first));
        if (TREE_CODE(first) == SSA_NAME && sites.count(SSA_NAME_DEF_STMT(first))) {
            site *place = sites[statement] = sites[SSA_NAME_DEF_STMT(first)];
            set_order(*place, gimple_uid(statement));
        }
    }
}

void rewrite_calls(const std::vector<gimple *> &statements, const call_sites &sites)
{
    frame own;
    for (gimple *statement : statements) {
        gcall *call = dyn_cast<gcall *>(statement);
        if (is_refused_assembly(statement))
            disarm_assembly(statement);
        if (!call || gimple_call_internal_p(call))
            continue;
        tree callee = gimple_call_fndecl(call);
        library_role role = callee ? library_role_of(callee) : library_role::none;
        if (runtime_name(call) == "here")
            rewrite_here(call, sites.at(call));
        else if (role != library_role::none)
            rewrite_library_call(call, role);
        else if (callee && !is_device_callable(callee))
            rewrite_host_call(call);
        else
            own.surround(call, sites.count(call) ? sites.at(call) : new_site(call));
    }
}

tree build_invoker(tree kernel)
{
    tree type = build_function_type_list(void_type_node, ptr_type_node, NULL_TREE);
    tree decl =
        build_decl(BUILTINS_LOCATION, FUNCTION_DECL, create_tmp_var_name("cuemu_invoke"), type);
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    TREE_STATIC(decl) = TREE_USED(decl) = TREE_NOTHROW(decl) = 1;
    DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
    tree list = DECL_ARGUMENTS(decl) =
        build_decl(BUILTINS_LOCATION, PARM_DECL, get_identifier("args"), ptr_type_node);
    DECL_ARG_TYPE(list) = ptr_type_node;
    DECL_RESULT(decl) = build_decl(BUILTINS_LOCATION, RESULT_DECL, NULL_TREE, void_type_node);
    DECL_CONTEXT(list) = DECL_CONTEXT(DECL_RESULT(decl)) = decl;

    basic_block body = init_lowered_empty_function(decl, true, profile_count::uninitialized());
    sequence code(UNKNOWN_LOCATION);
    auto_vec<tree> arguments;
    for (tree parameter = DECL_ARGUMENTS(kernel); parameter; parameter = DECL_CHAIN(parameter)) {
        tree pointer = code.load(memory_at(ptr_type_node, get_or_create_ssa_default_def(cfun, list),
                                           arguments.length() * sizeof(void *)));
        arguments.safe_push(pass_argument(code, parameter, DECL_ARG_TYPE(parameter), pointer));
    }
    code.add(gimple_build_call_vec(kernel, arguments));
    code.add(gimple_build_return(NULL_TREE));
    code.append_to(body);
    update_ssa(TODO_update_ssa);
    free_dominance_info(CDI_DOMINATORS);
    set_cfun(nullptr);
    current_function_decl = NULL_TREE;
    cgraph_node::add_new_function(decl, true);
    return decl;
}
