#include "slice.h"

#include "emit.h"
#include "prepare.h"

namespace
{

gimple *final_statement(basic_block block)
{
    return gsi_stmt(gsi_last_nondebug_bb(block));
}

bool traps(basic_block block)
{
    while (single_succ_p(block) && single_pred_p(single_succ(block)))
        block = single_succ(block);
    if (block->index == EXIT_BLOCK)
        return false;
    const gimple *last = EDGE_COUNT(block->succs) ? nullptr : final_statement(block);
    return last && is_gimple_call(last) && runtime_name(last) != "exit_thread";
}

/* The block's branch, unless it has none or that is an assertion. */
gimple *branch_of(basic_block block)
{
    unsigned ways = 0;
    for (edge out : block->succs)
        ways += !traps(out->dest);
    return ways > 1 ? final_statement(block) : nullptr;
}

/* Where the function would have gone on, had the assertion held. */
basic_block sequel_of(basic_block trap)
{
    while (single_pred_p(trap) && single_succ_p(single_pred(trap)))
        trap = single_pred(trap);
    for (edge in : trap->preds)
        for (edge out : in->src->succs)
            if (!traps(out->dest))
                return out->dest;
    return nullptr;
}

/* With traps as ways out, all that follows an assertion would depend on the branches before it. */
void find_post_dominators_without_traps()
{
    std::vector<std::pair<basic_block, basic_block>> detours;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun)
        if (basic_block sequel =
                !EDGE_COUNT(block->succs) && traps(block) ? sequel_of(block) : nullptr)
            detours.emplace_back(block, sequel);
    for (auto [trap, sequel] : detours)
        make_edge(trap, sequel, EDGE_FAKE);
    calculate_dominance_info(CDI_POST_DOMINATORS);
    for (auto [trap, sequel] : detours)
        remove_edge(find_edge(trap, sequel));
}

void add_definition(tree value, slice &inputs)
{
    if (TREE_CODE(value) == SSA_NAME && !SSA_NAME_IS_DEFAULT_DEF(value))
        inputs[SSA_NAME_DEF_STMT(value)] |= BY_RESULT;
}

} // namespace

slicer::slicer(tree function)
    : statements(statements_of(function)), memory(*function_storage::of(function))
{
    inside_function scope(body_of(function)->decl);
    find_post_dominators_without_traps();
    find_controllers();
    free_dominance_info(CDI_POST_DOMINATORS);
}

/* A branch controls the blocks that one of its ways must pass before the ways join. */
void slicer::find_controllers()
{
    basic_block block;
    FOR_EACH_BB_FN (block, cfun) {
        gimple *branch = branch_of(block);
        if (!branch)
            continue;
        basic_block join = get_immediate_dominator(CDI_POST_DOMINATORS, block);
        for (edge out : block->succs)
            for (basic_block at = out->dest; at && at != join;
                 at = get_immediate_dominator(CDI_POST_DOMINATORS, at))
                controllers.emplace(at, branch);
    }
}

void slicer::add_controllers(basic_block block, slice &inputs) const
{
    const auto [first, last] = controllers.equal_range(block);
    for (auto each = first; each != last; ++each)
        inputs[each->second] |= BY_RESULT;
}

slice slicer::direct_inputs(gimple *statement) const
{
    slice inputs;
    if (gphi *phi = dyn_cast<gphi *>(statement)) {
        for (unsigned i = 0; i < gimple_phi_num_args(phi); i++) {
            basic_block source = gimple_phi_arg_edge(phi, i)->src;
            add_definition(gimple_phi_arg_def(phi, i), inputs);
            add_controllers(source, inputs);
            if (gimple *branch = branch_of(source))
                inputs[branch] |= BY_RESULT;
        }
        return inputs;
    }
    ssa_op_iter at;
    tree operand;
    FOR_EACH_SSA_TREE_OPERAND (operand, statement, at, SSA_OP_USE)
        add_definition(operand, inputs);
    add_controllers(gimple_bb(statement), inputs);
    return inputs;
}

slice slicer::closure_of(const slice &seeds, const class loop *within, bool only_locals) const
{
    slice found;
    std::vector<std::pair<gimple *, unsigned>> pending(seeds.begin(), seeds.end());
    while (!pending.empty()) {
        const auto [statement, how] = pending.back();
        pending.pop_back();
        if (within && !loop_contains(within, gimple_bb(statement)))
            continue;
        const bool is_new = !found.count(statement);
        found[statement] |= how;
        if (!is_new)
            continue;
        const slice inputs = direct_inputs(statement);
        pending.insert(pending.end(), inputs.begin(), inputs.end());
        if (!is_a<gphi *>(statement))
            for (const function_storage::write &write :
                 memory.writes_seen_by(statement, only_locals))
                pending.emplace_back(write.statement,
                                     write.is_by_callee ? BY_CALLEE_STORE : BY_RESULT);
    }
    return found;
}

slice slicer::from(const slice &seeds, const class loop *within) const
{
    return closure_of(seeds, within, false);
}

slice slicer::of_result() const
{
    slice seeds;
    for (gimple *statement : statements)
        if (greturn *end = dyn_cast<greturn *>(statement); end && gimple_return_retval(end))
            seeds[statement] = BY_RESULT;
    return from(seeds);
}

slice slicer::of_outward_writes() const
{
    slice seeds;
    for (const function_storage::write &write : memory.outward_writes())
        seeds[write.statement] |= write.is_by_callee ? BY_CALLEE_STORE : BY_RESULT;
    return from(seeds);
}

slice slicer::exits_of(const class loop *cycle) const
{
    slice exits;
    for (gimple *statement : statements) {
        if (!is_ctrl_stmt(statement) || !loop_contains(cycle, gimple_bb(statement)))
            continue;
        for (edge out : gimple_bb(statement)->succs)
            if (!loop_contains(cycle, out->dest) && !traps(out->dest))
                exits[statement] = BY_RESULT;
    }
    return exits;
}

slice slicer::of_operands_and_guards(gimple *statement) const
{
    return closure_of(direct_inputs(statement), nullptr, true);
}
