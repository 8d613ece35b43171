#include "prepare.h"

#include "arithmetic_marks.h"
#include "attributes.h"
#include "bit_casts.h"
#include "emit.h"

#include <except.h>
#include <tree-inline.h>

namespace
{

std::set<cgraph_node *> started, finished, recursive;

bool is_to_be_inlined(tree decl)
{
    return is_cuemu_header(DECL_SOURCE_LOCATION(decl)) || startswith(symbol_name(decl), "_ZTW") ||
           (has_attribute(decl, "always_inline") && has_attribute(decl, "artificial"));
}

void remove_exception_edges()
{
    for (gimple *statement : all_statements()) {
        if (gcall *call = dyn_cast<gcall *>(statement))
            gimple_call_set_nothrow(call, true);
        if (gimple_code(statement) != GIMPLE_RESX)
            remove_stmt_from_eh_lp(statement);
    }
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        gimple_purge_dead_eh_edges(block);
    TREE_NOTHROW(current_function_decl) = 1;
    cfun->can_throw_non_call_exceptions = false;
}

void propagate_constant(tree name, tree value)
{
    std::vector<gimple *> users;
    imm_use_iterator at;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, at, name)
        users.push_back(USE_STMT(use));
    replace_uses_by(name, value);
    for (gimple *user : users)
        if (gimple_assign_single_p(user) && TREE_CODE(gimple_assign_lhs(user)) == SSA_NAME &&
            CONSTANT_CLASS_P(gimple_assign_rhs1(user)))
            propagate_constant(gimple_assign_lhs(user), gimple_assign_rhs1(user));
}

bool is_thread_local_guard(tree reference)
{
    tree base = get_base_address(reference);
    return VAR_P(base) && DECL_THREAD_LOCAL_P(base) && startswith(symbol_name(base), "_ZGV");
}

bool constructs_thread_locals(const gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    return callee &&
           (startswith(symbol_name(callee), "_ZTH") || !strcmp(symbol_name(callee), "__tls_init"));
}

/* CUDA never runs the constructor of a shared variable. */
void remove_shared_construction()
{
    for (gimple *statement : all_statements()) {
        tree value = gimple_assign_single_p(statement) ? gimple_assign_rhs1(statement) : NULL_TREE;
        if (value && TREE_CODE(value) == ADDR_EXPR &&
            is_thread_local_guard(TREE_OPERAND(value, 0))) {
            replace_uses_by(gimple_assign_lhs(statement), value);
            remove_statement(statement);
        } else if (value && is_thread_local_guard(value)) {
            tree already = build_one_cst(TREE_TYPE(gimple_assign_lhs(statement)));
            propagate_constant(gimple_assign_lhs(statement), already);
            replace_value(statement, already);
        } else if (constructs_thread_locals(statement)) {
            remove_statement(statement);
        }
    }
}

/* The end of an object's life says nothing about memory that is reached through a check. */
void remove_indirect_clobbers()
{
    for (gimple *statement : all_statements())
        if (gimple_clobber_p(statement) && !auto_var_p(gimple_assign_lhs(statement)))
            remove_statement(statement);
}

/* A device has no exceptions, so where the standard library would throw one it traps. */
void replace_throws()
{
    for (gimple *statement : all_statements()) {
        tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
        if (!callee || strcmp(symbol_name(callee), "__cxa_allocate_exception") != 0)
            continue;
        if (!DECL_IN_SYSTEM_HEADER(current_function_decl) &&
            !DECL_DECLARED_CONSTEXPR_P(current_function_decl) &&
            !has_attribute(current_function_decl, "cuemu_host"))
            error_at(gimple_location(statement), "device code cannot throw an exception");
        sequence code(statement);
        gcall *trap = gimple_build_call(builtin_decl_explicit(BUILT_IN_TRAP), 0);
        code.add(trap);
        code.insert_before(statement);
        gimple_call_set_ctrl_altering(trap, true);
        fixup_noreturn_call(trap);
    }
}

/* Inlining at the location of the call leaves the blocks of an operand's location behind. */
void forget_operand_locations()
{
    for (gimple *statement : all_statements()) {
        for (unsigned i = 0; i < gimple_num_ops(statement); i++)
            if (tree operand = gimple_op(statement, i); operand && EXPR_P(operand))
                gimple_set_op(statement, i, unshare_expr_without_location(operand));
        update_stmt(statement);
    }
}

/* The inliner copies a struct argument with a statement that has no location. */
void load_arguments_first(gcall *call)
{
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        if (is_gimple_reg_type(TREE_TYPE(argument)) || TREE_ADDRESSABLE(TREE_TYPE(argument)) ||
            auto_var_p(argument))
            continue;
        tree copy = create_tmp_var(TYPE_MAIN_VARIANT(TREE_TYPE(argument)));
        sequence code(call);
        code.add(gimple_build_assign(copy, argument));
        code.insert_before(call);
        gimple_call_set_arg(call, i, copy);
    }
}

void simplify_callees()
{
    for (gimple *statement : all_statements()) {
        gcall *call = dyn_cast<gcall *>(statement);
        if (!call || gimple_call_internal_p(call))
            continue;
        if (TREE_CODE(gimple_call_fn(call)) == OBJ_TYPE_REF)
            gimple_call_set_fn(call, OBJ_TYPE_REF_EXPR(gimple_call_fn(call)));
        tree callee = gimple_call_fndecl(call);
        if (cgraph_node *body = callee ? body_of(callee) : nullptr)
            gimple_call_set_fndecl(call, body->decl);
        if (callee && body_of(callee) && is_to_be_inlined(callee))
            load_arguments_first(call);
        gimple_call_set_tail(call, false);
        update_stmt(call);
    }
}

/* With optimization on, the inliner puts arguments in place of parameters, so that the address of
 * a local that is passed to a header's function is not taken any more. */
void set_inliner_optimization(int level)
{
    optimize = level;
    TREE_OPTIMIZATION(optimization_default_node)->x_optimize = level;
}

void inline_calls(const std::vector<cgraph_edge *> &calls)
{
    unsigned own_locals = vec_safe_length(cfun->local_decls);
    for (cgraph_edge *call : calls) {
        /* The code of an ignored function gets the location of the call. */
        DECL_IGNORED_P(call->callee->decl) = 1;
        call->inline_failed = CIF_OK;
        clone_for_inlining(call);
    }
    cgraph_node::get(current_function_decl)->clear_stmts_in_references();
    set_inliner_optimization(1);
    /* Or an instruction that multiplies by 1 would be gone before it has flushed its operand. */
    const int had_signaling_nans = std::exchange(flag_signaling_nans, 1);
    optimize_inline_calls(current_function_decl);
    flag_signaling_nans = had_signaling_nans;
    set_inliner_optimization(0);
    for (unsigned i = own_locals; i < vec_safe_length(cfun->local_decls); i++)
        if (!is_global_var((*cfun->local_decls)[i]))
            DECL_IGNORED_P((*cfun->local_decls)[i]) = 1;
    execute_fixup_cfg();
    finish_changes();
    execute_update_addresses_taken();
    finish_changes();
}

/* Inlining may turn a call through a pointer into one that needs inlining itself. */
void inline_header_functions(cgraph_node *node)
{
    for (;;) {
        std::vector<cgraph_edge *> calls;
        for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
            cgraph_node *callee = call->callee;
            if (!callee->has_gimple_body_p() || !is_to_be_inlined(callee->decl) ||
                is_kernel(callee->decl) || stdarg_p(TREE_TYPE(callee->decl)))
                continue;
            prepare_function(callee);
            if (!finished.count(callee))
                recursive.insert(callee);
            if (!recursive.count(callee))
                calls.push_back(call);
        }
        if (calls.empty())
            return;
        inline_calls(calls);
    }
}

} // namespace

cgraph_node *body_of(tree decl)
{
    cgraph_node *node = cgraph_node::get(decl);
    node = node ? node->ultimate_alias_target() : nullptr;
    return node && node->has_gimple_body_p() && gimple_has_body_p(node->decl) ? node : nullptr;
}

void prepare_function(cgraph_node *node)
{
    if (!started.insert(node).second)
        return;
    DECL_FUNCTION_SPECIFIC_OPTIMIZATION(node->decl) = NULL_TREE;
    inside_function scope(node->decl);
    remove_exception_edges();
    replace_throws();
    remove_shared_construction();
    remove_indirect_clobbers();
    expand_bit_casts();
    simplify_callees();
    mark_arithmetic();
    finish_changes();
    inline_header_functions(node);
    if (is_to_be_inlined(node->decl))
        forget_operand_locations();
    finished.insert(node);
}
