#include "fma_instruction.h"

#include "emit.h"

#include <cuemu/runtime/fusing.h>
#include <internal-fn.h>

namespace
{

#ifdef __x86_64__
/* libgcc's record of the processor, which __builtin_cpu_supports reads. */
tree fma_feature(sequence &code)
{
    const unsigned features_offset = 12, fma_bit = 14;
    static tree model = declare_external("__cpu_model", 16);
    DECL_VISIBILITY(model) = VISIBILITY_HIDDEN;
    tree features = code.load(memory_at(unsigned_type_node, address_in(model), features_offset));
    return code.binary(BIT_AND_EXPR, features, build_int_cst(unsigned_type_node, 1 << fma_bit));
}

tree asm_operand(const char *constraint, tree value)
{
    tree text = build_string(strlen(constraint) + 1, constraint);
    return build_tree_list(build_tree_list(NULL_TREE, text), value);
}

tree add_fma_instruction(sequence &code, const gcall *call)
{
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(gimple_call_lhs(call))), result = make_ssa_name(type);
    vec<tree, va_gc> *inputs = nullptr, *outputs = nullptr;
    vec_safe_push(outputs, asm_operand("=x", result));
    vec_safe_push(inputs, asm_operand("x", gimple_call_arg(call, 0)));
    vec_safe_push(inputs, asm_operand("xm", gimple_call_arg(call, 1)));
    vec_safe_push(inputs, asm_operand("0", gimple_call_arg(call, 2)));
    gasm *instruction =
        gimple_build_asm_vec(TYPE_PRECISION(type) == 32 ? "vfmadd231ss {%2, %1, %0|%0, %1, %2}"
                                                        : "vfmadd231sd {%2, %1, %0|%0, %1, %2}",
                             inputs, outputs, nullptr, nullptr);
    /* Or it could be moved ahead of the test. */
    gimple_asm_set_volatile(instruction, true);
    SSA_NAME_DEF_STMT(result) = instruction;
    code.add(instruction);
    return result;
}

void choose_at_run_time(gcall *call)
{
    tree target = gimple_call_lhs(call);
    sequence head(call), library(call), hardware(call), tail(call);
    tree computed = library.call(
        TYPE_PRECISION(TREE_TYPE(target)) == 32 ? RUNTIME(cuemu_rt_fmaf) : RUNTIME(cuemu_rt_fma),
        {gimple_call_arg(call, 0), gimple_call_arg(call, 1), gimple_call_arg(call, 2)});
    tree direct = add_fma_instruction(hardware, call);
    const condition is_missing = {EQ_EXPR, fma_feature(head), build_zero_cst(unsigned_type_node)};
    tail.store(target, diamond(call, head, is_missing, library, &hardware).merge(computed, direct));
    tail.insert_before(call);
    remove_statement(call);
}
#else
void choose_at_run_time(gcall *) {}
#endif

void use_fma_instruction(gcall *call)
{
    tree target = gimple_call_lhs(call);
    if (!direct_internal_fn_supported_p(IFN_FMA, TREE_TYPE(target), OPTIMIZE_FOR_SPEED))
        return choose_at_run_time(call);
    gcall *direct = gimple_build_call_internal(IFN_FMA, 3, gimple_call_arg(call, 0),
                                               gimple_call_arg(call, 1), gimple_call_arg(call, 2));
    gimple_call_set_lhs(direct, target);
    gimple_call_set_nothrow(direct, true);
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_replace(&at, direct, false);
}

bool is_fma_call(const gimple *statement)
{
    return (gimple_call_builtin_p(statement, BUILT_IN_FMAF) ||
            gimple_call_builtin_p(statement, BUILT_IN_FMA)) &&
           gimple_call_lhs(statement) && !gimple_vuse(statement);
}

const pass_data fma_pass_data = {GIMPLE_PASS, "cuemu_fma", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0};

/* It comes last, since the optimizers know fma and would know nothing of an asm statement. */
class fma_pass : public gimple_opt_pass
{
public:
    fma_pass() : gimple_opt_pass(fma_pass_data, g) {}

    unsigned execute(function *current) override
    {
        std::vector<gimple *> calls = all_statements();
        calls.erase(std::remove_if(calls.begin(), calls.end(), std::not_fn(is_fma_call)),
                    calls.end());
        if (calls.empty())
            return 0;
        free_dominance_info(CDI_DOMINATORS);
        for (gimple *call : calls)
            use_fma_instruction(as_a<gcall *>(call));
        mark_virtual_operands_for_renaming(current);
        return TODO_update_ssa_only_virtuals;
    }
};

} // namespace

void register_fma_instruction_pass(const char *plugin_name)
{
    register_pass_info position = {new fma_pass, "optimized", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}
