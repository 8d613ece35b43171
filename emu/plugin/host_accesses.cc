/* The part of host.h that has host code announce its accesses, as cuemu/runtime/sharing.h says.
 *
 * It runs when all else has been optimised, so the code computes what it would without it. An inner
 * loop that calls nothing gets a copy without the tests, and one test chooses between the two.
 */
#include "gcc.h"

#include <cfgloopmanip.h>
#include <tree-ssa-loop-manip.h>

#include "emit.h"
#include "host.h"
#include "host_memory.h"

namespace
{

bool has_weak_references;

tree declare_external(tree decl)
{
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    TREE_PUBLIC(decl) = DECL_EXTERNAL(decl) = TREE_ADDRESSABLE(decl) = 1;
    DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) = 1;
    DECL_VISIBILITY(decl) = VISIBILITY_DEFAULT;
    DECL_VISIBILITY_SPECIFIED(decl) = 1;
    if (has_weak_references)
        declare_weak(decl);
    return keep(decl);
}

tree declare_guard(const char *name)
{
    tree decl = declare_external(
        build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name), unsigned_char_type_node));
    varpool_node::get_create(decl);
    return decl;
}

tree guard_for(bool is_flag)
{
    static tree shares_memory = declare_guard("cuemu_rt_host_shares_memory");
    static tree may_race = declare_guard("cuemu_rt_host_may_race");
    return is_flag ? shares_memory : may_race;
}

tree announcement(const host_memory_use &use)
{
    static tree accesses = declare_external(RUNTIME(cuemu_rt_host_accesses));
    static tree passes = declare_external(RUNTIME(cuemu_rt_host_passes));
    return use.callee ? passes : accesses;
}

/* Reads the guard in front of the statement. */
tree read_guard(gimple *before, tree guard)
{
    sequence head(before), load(before);
    tree value = load.load(guard);
    if (!has_weak_references) {
        load.insert_before(before);
        return value;
    }
    tree address = head.evaluate(build_fold_addr_expr(guard));
    diamond is_linked(before, head, {NE_EXPR, address, build_zero_cst(TREE_TYPE(address))}, load,
                      nullptr, profile_probability::very_likely());
    return is_linked.merge(value, build_zero_cst(TREE_TYPE(guard)));
}

/* The optimiser leaves no location on some loads that it moves. */
location_t location_near(gimple *statement)
{
    for (auto at = gsi_for_stmt(statement); !gsi_end_p(at); gsi_next(&at))
        if (!is_gimple_debug(gsi_stmt(at)) &&
            LOCATION_LOCUS(gimple_location(gsi_stmt(at))) > BUILTINS_LOCATION)
            return gimple_location(gsi_stmt(at));
    return gimple_location(statement);
}

void announce(gimple *statement, const std::vector<host_memory_use> &uses, bool of_flags)
{
    sequence head(statement), calls(location_near(statement));
    auto operand = [&](tree type, tree value) {
        return calls.evaluate(fold_convert(type, unshare_expr(value)));
    };
    tree guard = NULL_TREE;
    for (const host_memory_use &use : uses) {
        if (use.is_flag() != of_flags)
            continue;
        guard = guard_for(of_flags);
        tree address = operand(ptr_type_node, use.address);
        calls.add(use.callee ? gimple_build_call(announcement(use), 2, address,
                                                 operand(ptr_type_node, use.callee))
                             : gimple_build_call(announcement(use), 3, address,
                                                 operand(size_type_node, use.size),
                                                 build_int_cst(integer_type_node, use.kind)));
    }
    if (guard)
        diamond(statement, head,
                {NE_EXPR, read_guard(statement, guard), build_zero_cst(TREE_TYPE(guard))}, calls);
}

/* Without a call or a poll, the thread can neither issue work nor learn that another has. */
bool is_worth_copying(class loop *cycle)
{
    bool has_uses = false, is_closed = true;
    basic_block *blocks = get_loop_body(cycle);
    for (unsigned i = 0; i < cycle->num_nodes; i++)
        for (auto at = gsi_start_bb(blocks[i]); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            has_uses |= !host_memory_uses(statement).empty();
            is_closed &= gimple_code(statement) != GIMPLE_ASM &&
                         !gimple_has_volatile_ops(statement) &&
                         (!is_gimple_call(statement) || !gimple_vdef(statement) ||
                          gimple_call_internal_p(statement, IFN_MASK_STORE));
        }
    free(blocks);
    return has_uses && is_closed && can_duplicate_loop_p(cycle);
}

/* Gives the branch that chooses the copy, whose blocks join the untested ones. */
gcond *copy_loop(class loop *cycle, std::set<basic_block> &untested)
{
    basic_block choice = nullptr;
    profile_probability rarely = profile_probability::unlikely();
    tree test = build2(NE_EXPR, boolean_type_node, integer_one_node, integer_zero_node);
    initialize_original_copy_tables();
    class loop *copy =
        loop_version(cycle, test, &choice, rarely, rarely.invert(), rarely, rarely.invert(), true);
    free_original_copy_tables();
    if (!copy)
        return nullptr;
    basic_block *blocks = get_loop_body(copy);
    untested.insert(blocks, blocks + copy->num_nodes);
    free(blocks);
    return as_a<gcond *>(gsi_stmt(gsi_last_bb(choice)));
}

std::vector<gcond *> copy_inner_loops(std::set<basic_block> &untested)
{
    std::vector<gcond *> choices;
    std::vector<class loop *> chosen;
    loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
    for (class loop *cycle : loops_list(cfun, LI_ONLY_INNERMOST))
        if (is_worth_copying(cycle))
            chosen.push_back(cycle);
    if (!chosen.empty())
        rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    for (class loop *cycle : chosen) {
        if (gcond *choice = copy_loop(cycle, untested))
            choices.push_back(choice);
        update_ssa(TODO_update_ssa);
    }
    loop_optimizer_finalize();
    return choices;
}

using memory_user = std::pair<gimple *, std::vector<host_memory_use>>;

/* A statement that runs when the call has returned, or null if it never does. */
gimple *anchor_after(gimple *call)
{
    gimple *anchor = nullptr;
    if (!stmt_ends_bb_p(call)) {
        gimple_stmt_iterator at = gsi_for_stmt(call);
        gsi_insert_after(&at, anchor = gimple_build_nop(), GSI_SAME_STMT);
    } else if (edge onward = find_fallthru_edge(gimple_bb(call)->succs)) {
        anchor = anchor_on_edge(onward);
    }
    if (anchor)
        gimple_set_location(anchor, gimple_location(call));
    return anchor;
}

std::vector<memory_user> find_users(const std::set<basic_block> &untested)
{
    std::vector<memory_user> users;
    for (gimple *statement : all_statements()) {
        /* Nothing may stand in front of a call such as setjmp, which starts its block. */
        if (untested.count(gimple_bb(statement)) ||
            (is_gimple_call(statement) && gimple_call_flags(statement) & ECF_RETURNS_TWICE))
            continue;
        if (auto uses = host_memory_uses(statement); !uses.empty())
            users.push_back({statement, uses});
        auto results = host_result_uses(statement);
        if (gimple *anchor = results.empty() ? nullptr : anchor_after(statement))
            users.push_back({anchor, results});
    }
    return users;
}

const pass_data accesses_pass_data = {
    GIMPLE_PASS, "cuemu-accesses", OPTGROUP_NONE, TV_NONE, PROP_cfg | PROP_ssa, 0, 0, 0, 0,
};

class accesses_pass : public gimple_opt_pass
{
public:
    accesses_pass() : gimple_opt_pass(accesses_pass_data, g) {}

    unsigned execute(function *code) override
    {
        std::set<basic_block> untested;
        std::vector<gcond *> choices;
        if (optimize && !optimize_debug && !code->calls_setjmp)
            choices = copy_inner_loops(untested);
        const std::vector<memory_user> users = find_users(untested);
        if (users.empty())
            return 0;
        free_dominance_info(CDI_DOMINATORS);
        for (gcond *choice : choices) {
            tree guard = read_guard(choice, guard_for(false));
            gimple_cond_set_condition(choice, NE_EXPR, guard, build_zero_cst(TREE_TYPE(guard)));
            update_stmt(choice);
        }
        for (const auto &[statement, uses] : users) {
            announce(statement, uses, true);
            announce(statement, uses, false);
        }
        finish_changes();
        return 0;
    }
};

} // namespace

void register_host_accesses(const char *plugin_name, bool is_weak)
{
    has_weak_references = is_weak;
    /* That would load both members in `c ? p->a : p->b`. */
    flag_hoist_adjacent_loads = 0;
    /* Link-time optimisation would make the code without the plugin. */
    flag_lto = nullptr;
    flag_generate_lto = 0;
    register_pass_info position = {new accesses_pass, "optimized", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}
