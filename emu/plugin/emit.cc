#include "emit.h"

#include "attributes.h"

namespace
{

tree kept_trees;

const ggc_root_tab roots[] = {
    {&kept_trees, 1, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node},
    LAST_GGC_ROOT_TAB,
};

tree declare_runtime(const std::string &name, tree type)
{
    tree decl = build_fn_decl(name.c_str(), type);
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    DECL_VISIBILITY(decl) = VISIBILITY_DEFAULT;
    DECL_VISIBILITY_SPECIFIED(decl) = 1;
    TREE_READONLY(decl) =
        name == "cuemu_rt_local" || name == "cuemu_rt_fmaf" || name == "cuemu_rt_fma";
    TREE_THIS_VOLATILE(decl) = name == "cuemu_rt_assert_failed";
    return keep(decl);
}

} // namespace

tree keep(tree node)
{
    kept_trees = tree_cons(NULL_TREE, node, kept_trees);
    return node;
}

void register_kept_trees(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr,
                      const_cast<ggc_root_tab *>(roots));
}

tree runtime(const std::string &name, tree (*type)())
{
    static std::map<std::string, tree> declared;
    tree &decl = declared[name];
    if (!decl)
        decl = declare_runtime(name, type());
    return decl;
}

std::string runtime_name(const gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    if (!callee || !DECL_NAME(callee))
        return "";
    const char *name = IDENTIFIER_POINTER(DECL_NAME(callee));
    return startswith(name, "cuemu_rt_") ? name + strlen("cuemu_rt_") : "";
}

tree memory_at(tree type, tree pointer, HOST_WIDE_INT offset)
{
    tree any = build_pointer_type_for_mode(char_type_node, ptr_mode, true);
    return fold_build2(MEM_REF, type, pointer, build_int_cst(any, offset));
}

tree address_in(tree decl, HOST_WIDE_INT offset)
{
    if (DECL_P(decl))
        TREE_ADDRESSABLE(decl) = 1;
    tree start = build_fold_addr_expr(decl);
    return offset ? build_fold_addr_expr(memory_at(char_type_node, start, offset)) : start;
}

tree declare_external(const char *symbol, size_t bytes)
{
    tree name = get_identifier(symbol);
    tree type = build_array_type_nelts(size_type_node, bytes / sizeof(size_t));
    tree decl = build_decl(BUILTINS_LOCATION, VAR_DECL, name, type);
    SET_DECL_ASSEMBLER_NAME(decl, name);
    TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = TREE_ADDRESSABLE(decl) = 1;
    DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
    DECL_VISIBILITY(decl) = VISIBILITY_DEFAULT;
    DECL_VISIBILITY_SPECIFIED(decl) = 1;
    return keep(decl);
}

tree thread_local_field(tree variable, tree type, size_t offset)
{
    varpool_node::get_create(variable)->tls_model = TLS_MODEL_INITIAL_EXEC;
    return memory_at(type, address_in(variable), offset);
}

tree running_field(tree type, size_t offset)
{
    static tree running = declare_external("cuemu_rt_running", sizeof(cuemu_running));
    return thread_local_field(running, type, offset);
}

tree new_local(tree type)
{
    tree local = create_tmp_var_raw(TYPE_MAIN_VARIANT(type));
    gimple_add_tmp_var(local);
    suppress_warning(local);
    return local;
}

void sequence::add(gimple *statement)
{
    gimple_set_location(statement, location);
    gimple_seq_add_stmt_without_update(&statements, statement);
}

tree sequence::assign(tree type, tree_code code, tree first, tree second, tree third)
{
    tree result = make_ssa_name(TYPE_MAIN_VARIANT(type));
    add(gimple_build_assign(result, code, unshare_expr(first), unshare_expr(second),
                            unshare_expr(third)));
    return result;
}

tree sequence::unary(tree_code code, tree type, tree operand)
{
    if (code == VIEW_CONVERT_EXPR)
        return load(build1(code, type, operand));
    return assign(type, code, operand, NULL_TREE, NULL_TREE);
}

tree sequence::binary(tree_code code, tree left, tree right)
{
    if ((code == PLUS_EXPR || code == POINTER_PLUS_EXPR) && integer_zerop(right))
        return left;
    return assign(TREE_TYPE(left), code, left, right, NULL_TREE);
}

tree sequence::compare(tree_code code, tree left, tree right)
{
    return assign(boolean_type_node, code, left, right, NULL_TREE);
}

tree sequence::select(tree condition, tree if_true, tree if_false)
{
    return assign(TREE_TYPE(if_true), COND_EXPR, condition, if_true, if_false);
}

tree sequence::convert(tree type, tree value)
{
    if (useless_type_conversion_p(type, TREE_TYPE(value)))
        return value;
    return CONSTANT_CLASS_P(value) ? fold_convert(type, value) : unary(NOP_EXPR, type, value);
}

tree sequence::evaluate(tree expression)
{
    gimple_seq steps = nullptr;
    tree value = force_gimple_operand(unshare_expr(expression), &steps, true, NULL_TREE);
    for (gimple_stmt_iterator at = gsi_start(steps); !gsi_end_p(at); gsi_next(&at))
        gimple_set_location(gsi_stmt(at), location);
    gimple_seq_add_seq_without_update(&statements, steps);
    return value;
}

tree sequence::load(tree reference)
{
    tree result = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(reference)));
    store(result, reference);
    return result;
}

void sequence::store(tree reference, tree value)
{
    add(gimple_build_assign(unshare_expr(reference), unshare_expr(value)));
}

tree sequence::call(tree callee, std::initializer_list<tree> arguments)
{
    tree parameter = TYPE_ARG_TYPES(TREE_TYPE(callee));
    auto_vec<tree> values;
    for (tree argument : arguments) {
        values.safe_push(unshare_expr(convert(TREE_VALUE(parameter), argument)));
        parameter = TREE_CHAIN(parameter);
    }
    gcall *statement = gimple_build_call_vec(callee, values);
    tree type = TREE_TYPE(TREE_TYPE(callee));
    tree result = VOID_TYPE_P(type) ? NULL_TREE : make_ssa_name(type);
    gimple_call_set_lhs(statement, result);
    suppress_warning(statement);
    add(statement);
    return result;
}

void sequence::insert_before(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_insert_seq_before(&at, statements, GSI_SAME_STMT);
    statements = nullptr;
}

void sequence::insert_after(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_insert_seq_after(&at, statements, GSI_NEW_STMT);
    statements = nullptr;
}

void sequence::append_to(basic_block block)
{
    gimple_stmt_iterator at = gsi_last_bb(block);
    gsi_insert_seq_after(&at, statements, GSI_NEW_STMT);
    statements = nullptr;
}

diamond::diamond(gimple *before, sequence &head, condition test, sequence &taken,
                 sequence *otherwise, profile_probability chance)
{
    gcond *branch = gimple_build_cond(test.code, test.left, test.right, NULL_TREE, NULL_TREE);
    head.add(branch);
    head.insert_before(before);
    basic_block top = gimple_bb(branch);
    from_otherwise = split_block(top, branch);
    from_otherwise->flags = EDGE_FALSE_VALUE;
    from_otherwise->probability = chance.invert();
    basic_block join = from_otherwise->dest;

    basic_block arm = create_empty_bb(top);
    if (current_loops)
        add_bb_to_loop(arm, top->loop_father);
    edge into_arm = make_edge(top, arm, EDGE_TRUE_VALUE);
    into_arm->probability = chance;
    arm->count = into_arm->count();
    from_taken = make_single_succ_edge(arm, join, EDGE_FALLTHRU);
    taken.append_to(arm);

    if (otherwise && !otherwise->empty()) {
        basic_block other_arm = split_edge(from_otherwise);
        otherwise->append_to(other_arm);
        from_otherwise = single_succ_edge(other_arm);
    }
}

void diamond::also_take_if(sequence &head, condition test)
{
    basic_block second = split_edge(single_pred_edge(from_otherwise->src));
    head.add(gimple_build_cond(test.code, test.left, test.right, NULL_TREE, NULL_TREE));
    head.append_to(second);
    edge onward = single_succ_edge(second);
    edge into_arm = make_edge(second, from_taken->src, EDGE_TRUE_VALUE);
    into_arm->probability = profile_probability::very_unlikely();
    onward->flags = EDGE_FALSE_VALUE;
    onward->probability = into_arm->probability.invert();
}

tree diamond::merge(tree if_taken, tree if_not) const
{
    tree result = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(if_not)));
    gphi *phi = create_phi_node(result, from_taken->dest);
    add_phi_arg(phi, unshare_expr(if_taken), from_taken, UNKNOWN_LOCATION);
    add_phi_arg(phi, unshare_expr(if_not), from_otherwise, UNKNOWN_LOCATION);
    return result;
}

bool is_bookkeeping(const gimple *statement)
{
    if (gimple_assign_single_p(statement) && TREE_CODE(gimple_assign_rhs1(statement)) == SSA_NAME &&
        !SSA_NAME_VAR(gimple_assign_rhs1(statement)))
        statement = SSA_NAME_DEF_STMT(gimple_assign_rhs1(statement));
    return gimple_clobber_p(statement) || gimple_call_internal_p(statement, IFN_DEFERRED_INIT);
}

void replace_value(gimple *assignment, tree value)
{
    gimple_stmt_iterator at = gsi_for_stmt(assignment);
    gimple_assign_set_rhs_from_tree(&at, value);
    update_stmt(gsi_stmt(at));
}

void remove_statement(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    tree memory = gimple_vdef(statement);
    unlink_stmt_vdef(statement);
    gsi_remove(&at, true);
    if (memory && TREE_CODE(memory) == SSA_NAME)
        release_ssa_name(memory);
}

gimple *anchor_on_edge(edge place)
{
    gimple *anchor = gimple_build_nop();
    gimple_stmt_iterator at = gsi_last_bb(split_edge(place));
    gsi_insert_after(&at, anchor, GSI_NEW_STMT);
    return anchor;
}

std::vector<gimple *> all_statements()
{
    std::vector<gimple *> statements;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (!is_gimple_debug(gsi_stmt(at)))
                statements.push_back(gsi_stmt(at));
    return statements;
}

void finish_changes()
{
    free_dominance_info(CDI_DOMINATORS);
    if (current_loops)
        loops_state_set(LOOPS_NEED_FIXUP);
    mark_virtual_operands_for_renaming(cfun);
    cleanup_tree_cfg(TODO_update_ssa);
    if (need_ssa_update_p(cfun))
        update_ssa(TODO_update_ssa);
    free_dominance_info(CDI_DOMINATORS);
    cgraph_edge::rebuild_edges();
}
