#include "device_pass.h"

#include "access.h"
#include "arguments.h"
#include "arithmetic.h"
#include "arithmetic_marks.h"
#include "atomic_form.h"
#include "attributes.h"
#include "calls.h"
#include "constants.h"
#include "control.h"
#include "emit.h"
#include "fast_math.h"
#include "fast_path.h"
#include "flow.h"
#include "fma_instruction.h"
#include "fusing.h"
#include "members.h"
#include "narrow_fusing.h"
#include "options.h"
#include "polish.h"
#include "prepare.h"
#include "reach.h"
#include "storage.h"
#include "sums.h"
#include "symbols.h"
#include "unset.h"

namespace
{

struct function_plan {
    const device_function *function;
    control_plan control;
    std::vector<memory_access> accesses;
};

function_plan plan_function(const device_function &function, call_sites &sites, dataflow &flow)
{
    inside_function scope(function.node->decl);
    isolate_accesses();
    finish_changes();
    function_plan plan = {&function, number_statements(), {}};
    plan.accesses = find_accesses(plan.control.statements);
    find_call_sites(plan.control.statements, sites);
    flow.add_function(plan.control.statements, plan.accesses);
    return plan;
}

/* The plan's statements that no earlier step has replaced. */
std::vector<gimple *> remaining(const function_plan &plan)
{
    std::vector<gimple *> statements;
    std::copy_if(plan.control.statements.begin(), plan.control.statements.end(),
                 std::back_inserter(statements), [](gimple *each) { return gimple_bb(each); });
    return statements;
}

void rewrite_function(const function_plan &plan, const call_sites &sites, const sums_plan &sums)
{
    inside_function scope(plan.function->node->decl);
    insert_fuel_and_ticks(plan.control, !is_optimizing());
    insert_unset_checks(remaining(plan));
    insert_member_checks(remaining(plan));
    sums.rewrite(remaining(plan));
    translate_addresses(remaining(plan));
    insert_checks(plan.accesses);
    rewrite_arithmetic(remaining(plan));
    fuse_narrow_multiply_adds();
    rewrite_fast_math(fuse_multiply_adds());
    rewrite_fast_math(remaining(plan));
    rewrite_calls(remaining(plan), sites);
    finish_changes();
    if (!is_optimizing())
        polish_later(plan.function->node->decl);
}

std::set<const device_function *> reachable_from(const device_function &start,
                                                 const device_code &code)
{
    std::set<const device_function *> reached;
    std::vector<const device_function *> pending = {&start};
    while (!pending.empty()) {
        const device_function *function = pending.back();
        pending.pop_back();
        if (!reached.insert(function).second)
            continue;
        pending.insert(pending.end(), function->callees.begin(), function->callees.end());
        if (function->calls_indirectly)
            for (const device_function &other : code.functions)
                if (other.is_address_taken)
                    pending.push_back(&other);
    }
    return reached;
}

bool is_earlier_in_source(const variable *a, const variable *b)
{
    int after = linemap_compare_locations(line_table, DECL_SOURCE_LOCATION(a->decl),
                                          DECL_SOURCE_LOCATION(b->decl));
    return after ? after > 0 : a->index < b->index;
}

kernel describe_kernel(const device_function &function, const device_code &code, uint32_t traits)
{
    std::set<const variable *> shared;
    for (const device_function *reached : reachable_from(function, code)) {
        traits |= reached->traits;
        for (tree decl : reached->shared)
            shared.insert(variable_of(decl));
    }
    tree decl = function.node->decl;
    kernel result = {decl, build_invoker(decl), traits, {shared.begin(), shared.end()}};
    std::sort(result.shared.begin(), result.shared.end(), is_earlier_in_source);
    return result;
}

/* Whether it returns the address of one of its locals, or stores that outside them. */
bool leaks_local(tree function)
{
    const function_storage &memory = *function_storage::of(function);
    const auto is_local_address = [&](tree value) {
        if (!value || !POINTER_TYPE_P(TREE_TYPE(value)))
            return false;
        const storage target = memory.pointed_to(value);
        return target.root && !target.is_indirect && VAR_P(target.root) &&
               !is_global_var(target.root);
    };
    for (const function_storage::write &write : memory.outward_writes())
        if (gimple_assign_single_p(write.statement) &&
            is_local_address(gimple_assign_rhs1(write.statement)))
            return true;
    for (gimple *statement : statements_of(function))
        if (is_a<greturn *>(statement) &&
            is_local_address(gimple_return_retval(as_a<greturn *>(statement))))
            return true;
    return false;
}

/* A stale pointer is told by its frame's being gone, which an inlined function's never is. */
void keep_frame_if_it_leaks(tree function)
{
    if (!has_attribute(function, "always_inline") && leaks_local(function))
        DECL_UNINLINABLE(function) = 1;
}

/* Checks make a small function look large, yet most of them fold away once it is inlined. */
void encourage_inlining(const std::vector<function_plan> &plans)
{
    const unsigned small_weight = 400;
    std::map<const device_function *, unsigned> inlined_weight;
    for (bool changed = true; changed;) {
        changed = false;
        for (const function_plan &plan : plans) {
            unsigned weight = plan.control.total_weight;
            for (const device_function *callee : plan.function->callees)
                weight += inlined_weight.count(callee) ? inlined_weight[callee] : small_weight + 1;
            tree decl = plan.function->node->decl;
            if (weight > small_weight || DECL_UNINLINABLE(decl) ||
                !inlined_weight.emplace(plan.function, weight).second)
                continue;
            DECL_DISREGARD_INLINE_LIMITS(decl) = 1;
            changed = true;
        }
    }
}

/* Whatever the source claimed, a checked function has effects. */
void forget_purity(const device_function &function)
{
    TREE_READONLY(function.node->decl) = 0;
    DECL_PURE_P(function.node->decl) = 0;
}

void compile_device_code(target_choice target)
{
    device_code code;
    find_device_code(code);
    for (device_function &function : code.functions)
        function.traits |= settle_atomic_forms(function.node->decl);
    if (seen_error())
        return;
    separate_host_code(code);
    std::vector<symtab_node *> original;
    symtab_node *node;
    FOR_EACH_SYMBOL (node)
        original.push_back(node);

    call_sites sites;
    dataflow flow;
    std::vector<function_plan> plans;
    std::vector<tree> decls;
    for (const device_function &function : code.functions) {
        forget_purity(function);
        decls.push_back(function.node->decl);
    }
    collect_arithmetic_marks(decls);
    if (is_fusing()) {
        choose_fusions(decls);
        choose_narrow_fusions(decls);
    }
    for (const device_function &function : code.functions)
        plans.push_back(plan_function(function, sites, flow));
    flow.set_flags(sites);
    for (device_function &function : code.functions)
        function.traits |= flow.traits_of_reads(function.node->decl, sites);
    if (is_optimizing())
        std::for_each(decls.begin(), decls.end(), keep_frame_if_it_leaks);
    const sums_plan sums(code);
    for (const function_plan &plan : plans)
        rewrite_function(plan, sites, sums);
    if (is_optimizing())
        encourage_inlining(plans);

    uint32_t lines = is_optimizing() ? 0 : CUEMU_TRAIT_LINES;
    uint32_t traits = lines | (profile_arc_flag ? CUEMU_TRAIT_COVERAGE : 0);
    std::vector<kernel> kernels;
    for (const device_function &function : code.functions) {
        traits |= function.traits;
        if (is_kernel(function.node->decl))
            kernels.push_back(describe_kernel(function, code, lines));
    }
    emit_unit(kernels, code.callees, traits, target);
    settle_symbols(code, original);
}

const pass_data device_pass_data = {
    SIMPLE_IPA_PASS, "cuemu", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, TODO_remove_functions,
};

class device_pass : public simple_ipa_opt_pass
{
public:
    explicit device_pass(target_choice choice)
        : simple_ipa_opt_pass(device_pass_data, g), target(choice)
    {
    }

    unsigned execute(function *) override
    {
        if (!seen_error()) {
            gimple_register_cfg_hooks();
            bitmap_obstack_initialize(nullptr);
            compile_device_code(target);
            bitmap_obstack_release(nullptr);
        }
        release_optimization();
        return 0;
    }

private:
    target_choice target;
};

void after_parsing(void *function, void *)
{
    tree decl = static_cast<tree>(function);
    order_arguments(decl);
    /* hold_optimization sets this flag for the folder only. */
    DECL_STRUCT_FUNCTION(decl)->can_throw_non_call_exceptions = false;
    /* C leaves a function that is only `inline` to another unit, where CUDA has none. */
    if (lang_GNU_C() && DECL_EXTERNAL(decl) && DECL_DECLARED_INLINE_P(decl) &&
        !has_attribute(decl, "gnu_inline"))
        DECL_EXTERNAL(decl) = TREE_PUBLIC(decl) = 0;
}

} // namespace

void register_device_pass(const char *plugin_name, target_choice target)
{
    set_device_options();
    register_kept_trees(plugin_name);
    register_constant_values(plugin_name);
    register_callback(
        plugin_name, PLUGIN_START_UNIT, [](void *, void *) { hold_optimization(); }, nullptr);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, after_parsing, nullptr);
    register_pass_info position = {new device_pass(target), "build_ssa_passes", 1,
                                   PASS_POS_INSERT_AFTER};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
    register_fast_path_passes(plugin_name);
    register_polish_passes(plugin_name);
    register_fma_instruction_pass(plugin_name);
}
