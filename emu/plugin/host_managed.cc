/* Keeps the optimiser from loading a __managed__ variable where the source does not. */
#include "gcc.h"

#include "attributes.h"
#include "host.h"

namespace
{

bool is_managed(tree object)
{
    return VAR_P(object) && has_attribute(object, "cuemu_managed");
}

/* A copy of the variable's address, of which the optimiser knows nothing. */
tree opaque_address(gimple_stmt_iterator *at, tree variable)
{
    auto operand = [](const char *constraint, tree value) {
        vec<tree, va_gc> *list = nullptr;
        tree text = build_string(strlen(constraint) + 1, constraint);
        vec_safe_push(list, build_tree_list(build_tree_list(NULL_TREE, text), value));
        return list;
    };
    TREE_ADDRESSABLE(variable) = 1;
    tree address = build_fold_addr_expr(variable), copy = create_tmp_reg(TREE_TYPE(address));
    gasm *copying =
        gimple_build_asm_vec("", operand("0", address), operand("=r", copy), nullptr, nullptr);
    gimple_set_location(copying, gimple_location(gsi_stmt(*at)));
    gsi_insert_before(at, copying, GSI_SAME_STMT);
    return copy;
}

tree find_managed(tree *node, int *, void *)
{
    return is_managed(*node) ? *node : NULL_TREE;
}

tree reach_through_pointer(tree *node, int *goes_deeper, void *at)
{
    if (is_managed(*node)) {
        *node =
            build_simple_mem_ref(opaque_address(static_cast<gimple_stmt_iterator *>(at), *node));
        *goes_deeper = 0;
    } else if (TREE_CODE(*node) == ADDR_EXPR) {
        walk_tree(&TREE_OPERAND(*node, 0), reach_through_pointer, at, nullptr);
        recompute_tree_invariant_for_addr_expr(*node);
        *goes_deeper = 0;
    }
    return NULL_TREE;
}

/* A load of a variable cannot trap, so GCC may make one that the source does not. */
void hide_managed_variables(gimple_stmt_iterator *at)
{
    gimple *statement = gsi_stmt(*at);
    bool has_changed = false;
    if (!is_gimple_assign(statement) && !is_gimple_call(statement))
        return;
    for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
        tree *operand = gimple_op_ptr(statement, i);
        if (!walk_tree(operand, find_managed, nullptr, nullptr))
            continue;
        *operand = unshare_expr(*operand);
        walk_tree(operand, reach_through_pointer, at, nullptr);
        has_changed = true;
    }
    if (has_changed)
        gimple_regimplify_operands(statement, at);
}

const pass_data managed_pass_data = {
    GIMPLE_PASS, "cuemu-managed", OPTGROUP_NONE, TV_NONE, PROP_cfg, 0, 0, 0, 0,
};

class managed_pass : public gimple_opt_pass
{
public:
    managed_pass() : gimple_opt_pass(managed_pass_data, g) {}

    unsigned execute(function *code) override
    {
        basic_block block;
        FOR_EACH_BB_FN (block, code) {
            for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
                if (optimize)
                    hide_managed_variables(&at);
        }
        return 0;
    }
};

} // namespace

void register_managed_variables(const char *plugin_name)
{
    register_pass_info position = {new managed_pass, "cfg", 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}
