#include "unset.h"

#include "attributes.h"
#include "emit.h"
#include "library.h"
#include "unit.h"

namespace
{

/* The values that are unset on some path, each with a flag that says whether it is on this one. */
class unset_values
{
public:
    void spread(tree value, tree variable);
    void check_operand(gimple *statement, tree operand);
    bool empty() const { return variables.empty(); }

private:
    tree flag_of(tree value);

    std::map<tree, tree> variables; /* the user's variable that each stands for, or null */
    std::map<tree, tree> flags;
};

/* What a copy or a cast takes its value from. */
tree source_of(const gimple *assignment)
{
    tree source = gimple_assign_rhs1(assignment);
    return TREE_CODE(source) == VIEW_CONVERT_EXPR ? TREE_OPERAND(source, 0) : source;
}

bool passes_value_on(const gimple *statement)
{
    return gimple_assign_ssa_name_copy_p(const_cast<gimple *>(statement)) ||
           (gimple_assign_cast_p(statement) &&
            TREE_CODE(gimple_assign_lhs(statement)) == SSA_NAME &&
            TREE_CODE(source_of(statement)) == SSA_NAME);
}

bool is_of_asm_statement(tree variable)
{
    return startswith(IDENTIFIER_POINTER(DECL_NAME(variable)), "cuemu_");
}

/* An asm statement has cuemu_asm_N for %N, and cuemu_N_NAME for a register. */
std::string name_in_source(tree variable)
{
    const char *name = IDENTIFIER_POINTER(DECL_NAME(variable));
    const char *rest =
        is_of_asm_statement(variable) ? strchr(name + strlen("cuemu_"), '_') : nullptr;
    return !rest ? name : (startswith(name, "cuemu_asm_") ? "%" : "") + std::string(rest + 1);
}

void unset_values::spread(tree value, tree variable)
{
    for (std::vector<std::pair<tree, tree>> pending = {{value, variable}}; !pending.empty();) {
        auto [name, owner] = pending.back();
        pending.pop_back();
        tree own = SSA_NAME_VAR(name);
        if (own && DECL_NAME(own) && !DECL_IGNORED_P(own) && !DECL_ARTIFICIAL(own) &&
            !(owner && is_of_asm_statement(own)))
            owner = own;
        if (!variables.emplace(name, owner).second)
            continue;
        imm_use_iterator at;
        use_operand_p use;
        FOR_EACH_IMM_USE_FAST (use, at, name) {
            gimple *user = USE_STMT(use);
            if (is_a<gphi *>(user))
                pending.push_back({gimple_phi_result(user), owner});
            else if (passes_value_on(user))
                pending.push_back({gimple_assign_lhs(user), owner});
        }
    }
}

tree unset_values::flag_of(tree value)
{
    if (!variables.count(value))
        return boolean_false_node;
    if (flags.count(value))
        return flags[value];
    gimple *source = SSA_NAME_DEF_STMT(value);
    gphi *merge = dyn_cast<gphi *>(source);
    if (!merge)
        return is_gimple_call(source) ? boolean_true_node : flag_of(source_of(source));
    tree flag = flags[value] = make_ssa_name(boolean_type_node);
    gphi *twin = create_phi_node(flag, gimple_bb(merge));
    for (unsigned i = 0; i < gimple_phi_num_args(merge); i++)
        add_phi_arg(twin, flag_of(gimple_phi_arg_def(merge, i)), gimple_phi_arg_edge(merge, i),
                    UNKNOWN_LOCATION);
    return flag;
}

void unset_values::check_operand(gimple *statement, tree operand)
{
    auto found = variables.find(operand);
    if (found == variables.end() || !found->second)
        return;
    sequence head(statement), report(statement);
    report.call(RUNTIME(cuemu_rt_unset_local),
                {address_of(new_site(statement)), string_constant(name_in_source(found->second))});
    diamond(statement, head, {NE_EXPR, flag_of(operand), boolean_false_node}, report);
}

bool uses_its_operands(const gimple *statement)
{
    if (is_gimple_call(statement)) {
        tree callee = gimple_call_fndecl(statement);
        return callee && library_role_of(callee) == library_role::maths;
    }
    if (!is_gimple_assign(statement))
        return is_a<const gcond *>(statement) || is_a<const gswitch *>(statement);
    switch (tree_code code = gimple_assign_rhs_code(statement)) {
    case PLUS_EXPR:
    case POINTER_PLUS_EXPR:
    case MINUS_EXPR:
    case MULT_EXPR:
    case RDIV_EXPR:
    case TRUNC_DIV_EXPR:
    case TRUNC_MOD_EXPR:
    case MIN_EXPR:
    case MAX_EXPR:
        return true;
    default:
        return TREE_CODE_CLASS(code) == tcc_comparison;
    }
}

void check_uses(unset_values &unset, gimple *statement)
{
    unsigned first = is_gimple_call(statement) || is_gimple_assign(statement);
    for (unsigned i = first; uses_its_operands(statement) && i < gimple_num_ops(statement); i++)
        unset.check_operand(statement, gimple_op(statement, i));
    for (unsigned i = 0; gimple_assign_single_p(statement) && i < 2; i++)
        for (tree part = gimple_op(statement, i); handled_component_p(part);
             part = TREE_OPERAND(part, 0))
            if (TREE_CODE(part) == ARRAY_REF)
                unset.check_operand(statement, TREE_OPERAND(part, 1));
}

bool holds_fragments(tree type)
{
    tree name = TYPE_NAME(TYPE_MAIN_VARIANT(strip_array_types(type)));
    return name && TREE_CODE(name) == TYPE_DECL && DECL_NAME(name) &&
           id_equal(DECL_NAME(name), "fragment") && is_cuemu_header(DECL_SOURCE_LOCATION(name));
}

/* Zeros would be just what an accumulator needs, so the product looks for GCC's pattern instead. */
void note_declaration(unset_values &unset, gimple *start)
{
    tree local = gimple_call_lhs(start);
    if (TREE_CODE(local) == SSA_NAME)
        unset.spread(local, NULL_TREE);
    else if (holds_fragments(TREE_TYPE(local)))
        gimple_call_set_arg(start, 1, build_int_cst(integer_type_node, AUTO_INIT_PATTERN));
}

} // namespace

void insert_unset_checks(const std::vector<gimple *> &statements)
{
    unset_values unset;
    for (gimple *statement : statements)
        if (gimple_call_internal_p(statement, IFN_DEFERRED_INIT) && gimple_call_lhs(statement))
            note_declaration(unset, statement);
    if (unset.empty())
        return;
    for (auto each = statements.rbegin(); each != statements.rend(); ++each)
        check_uses(unset, *each);
}
