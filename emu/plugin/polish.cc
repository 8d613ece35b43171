#include "polish.h"

#include "emit.h"

#include <internal-fn.h>
#include <predict.h>
#include <tree-scalar-evolution.h>

namespace
{

std::set<tree> polished;

/* The address that cuemu_rt_local gives is the same for as long as the function runs. */
void hoist_local_addresses()
{
    std::vector<gimple *> hoisted;
    for (gimple *statement : all_statements()) {
        if (runtime_name(statement) != "local" || !gimple_call_lhs(statement) ||
            !loop_outer(gimple_bb(statement)->loop_father) ||
            !is_gimple_min_invariant(gimple_call_arg(statement, 0)))
            continue;
        auto same = std::find_if(hoisted.begin(), hoisted.end(), [&](gimple *other) {
            return operand_equal_p(gimple_call_arg(other, 0), gimple_call_arg(statement, 0), 0);
        });
        if (same == hoisted.end()) {
            sequence entry(DECL_SOURCE_LOCATION(current_function_decl));
            tree address = entry.call(RUNTIME(cuemu_rt_local), {gimple_call_arg(statement, 0),
                                                                gimple_call_arg(statement, 1)});
            entry.append_to(split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
            same = hoisted.insert(hoisted.end(), SSA_NAME_DEF_STMT(address));
        }
        sequence copy(statement);
        copy.store(gimple_call_lhs(statement), gimple_call_lhs(*same));
        copy.insert_before(statement);
        remove_statement(statement);
    }
}

/* Without an optimizer GCC calls the C library for these. */
void inline_square_roots()
{
    for (gimple *statement : all_statements()) {
        const combined_fn called = gimple_call_combined_fn(statement);
        tree result = gimple_get_lhs(statement);
        if ((called != CFN_BUILT_IN_SQRTF && called != CFN_BUILT_IN_SQRT) || !result ||
            gimple_vdef(statement) ||
            !direct_internal_fn_supported_p(IFN_SQRT, TREE_TYPE(result), OPTIMIZE_FOR_SPEED))
            continue;
        gcall *root = gimple_build_call_internal(IFN_SQRT, 1, gimple_call_arg(statement, 0));
        gimple_call_set_lhs(root, result);
        gimple_call_set_nothrow(root, true);
        gimple_stmt_iterator at = gsi_for_stmt(statement);
        gsi_replace(&at, root, false);
    }
}

/* So that reports and the debugger's calls go out of line, and claim no registers. */
void estimate_frequencies()
{
    loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
    scev_initialize();
    const int usual = std::exchange(flag_guess_branch_prob, 1);
    tree_estimate_probability(false);
    flag_guess_branch_prob = usual;
    profile_status_for_fn(cfun) = PROFILE_GUESSED;
    scev_finalize();
    loop_optimizer_finalize();
    free_dominance_info(CDI_DOMINATORS);
}

void prepare_statements()
{
    hoist_local_addresses();
    inline_square_roots();
    estimate_frequencies();
}

/* Turns on what is off, and the second time puts it back. */
void exchange_options()
{
    static int others[] = {1, 1, 1, 1};
    int *const options[] = {&optimize, &flag_caller_saves, &flag_reorder_blocks,
                            &flag_split_wide_types};
    for (size_t i = 0; i < ARRAY_SIZE(options); i++)
        std::swap(*options[i], others[i]);
}

template <class Base, opt_pass_type type> class polish_pass : public Base
{
public:
    polish_pass(const char *title, void (*job)())
        : Base({type, title, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g), work(job)
    {
    }

    bool gate(function *current) override { return polished.count(current->decl); }

    unsigned execute(function *) override
    {
        work();
        return 0;
    }

private:
    void (*work)();
};

} // namespace

void register_polish_passes(const char *plugin_name)
{
    using on_statements = polish_pass<gimple_opt_pass, GIMPLE_PASS>;
    using on_instructions = polish_pass<rtl_opt_pass, RTL_PASS>;
    register_pass_info positions[] = {
        {new on_statements("cuemu_polish", prepare_statements), "optimized", 1,
         PASS_POS_INSERT_BEFORE},
        {new on_instructions("cuemu_raise", exchange_options), "vregs", 1, PASS_POS_INSERT_AFTER},
        {new on_instructions("cuemu_lower", exchange_options), "alignments", 1,
         PASS_POS_INSERT_BEFORE},
    };
    for (register_pass_info &position : positions)
        register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}

void polish_later(tree function)
{
    polished.insert(function);
}
