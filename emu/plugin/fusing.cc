#include "fusing.h"

#include "arithmetic_marks.h"
#include "emit.h"
#include "options.h"
#include "products.h"

#include <cuemu/runtime/fusing.h>

namespace
{

struct fusion {
    const product_sum *sum;
    std::vector<unsigned> choices; /* of its terms: the first that turns out to be a product */
};

struct fusing_plan {
    std::vector<fusion> fusions;
    std::vector<product_handover> handovers;
    std::vector<const product *> needed;             /* whose factors this function must have */
    std::vector<const product *> arguments, results; /* by their slots */
    std::map<const product *, size_t> givers;        /* how many calls give each argument */
    size_t callers;                                  /* SIZE_MAX if some are unknown */
};

std::map<tree, fusing_plan> fusing_plans;

fusing_plan &plan_of(const product &each)
{
    return fusing_plans[each.function->decl];
}

size_t slot_in(const std::vector<const product *> &slots, const product *wanted)
{
    return std::find(slots.begin(), slots.end(), wanted) - slots.begin();
}

bool claim_slot(std::vector<const product *> &slots, const product *wanted)
{
    if (slot_in(slots, wanted) == slots.size() && slots.size() < CUEMU_FACTOR_SLOTS)
        slots.push_back(wanted);
    return slot_in(slots, wanted) < slots.size();
}

/* False if there is no slot left to bring them in. */
bool need_factors(const product &wanted)
{
    const product *inner = wanted.in_callee;
    if (inner && !(need_factors(*inner) && claim_slot(plan_of(*inner).results, inner)))
        return false;
    std::vector<const product *> &needed = plan_of(wanted).needed;
    if (slot_in(needed, &wanted) == needed.size())
        needed.push_back(&wanted);
    return true;
}

bool can_fuse(const product_term &term)
{
    if (!term.source || !is_only_summed(*term.source))
        return false;
    const std::vector<const product *> &given = plan_of(*term.source).arguments;
    return term.source->kind != product::RECEIVED || slot_in(given, term.source) < given.size();
}

bool is_subtrahend(const product_sum &sum, unsigned index)
{
    return index == 1 && gimple_assign_rhs_code(sum.statement) == MINUS_EXPR;
}

/* Of two products, nvcc fuses in a difference the one with fewer uses or else the positive one, and
 * in a sum the one whose factors were loaded first. In PTX it is the one with fewer uses, or else
 * the first. */
unsigned preferred_term(const product_sum &sum)
{
    bool is_negative[2];
    size_t uses[2];
    for (unsigned i = 0; i < 2; i++) {
        const product_term &term = sum.terms[i];
        is_negative[i] = is_subtrahend(sum, i) != term.has_minus;
        uses[i] = term.source->first->consumers.size();
    }
    if (arithmetic_mark_of(sum.statement).is_instruction)
        return uses[0] != 1 && uses[1] == 1;
    if (is_negative[0] == is_negative[1])
        return sum.terms[1].rank < sum.terms[0].rank;
    return (uses[0] == 1) != (uses[1] == 1) ? uses[1] == 1 : is_negative[0];
}

/* A product that loses to another is rounded, and then all its sums take the rounded one. */
void settle_contest(const product_sum &sum)
{
    if (!can_fuse(sum.terms[0]) || !can_fuse(sum.terms[1]))
        return;
    const unsigned winner = preferred_term(sum);
    if (sum.terms[winner].source->kind != product::RECEIVED)
        sum.terms[!winner].source->first->is_needed_rounded = true;
}

size_t count_callers(tree function)
{
    cgraph_node *node = cgraph_node::get(function);
    if ((TREE_PUBLIC(function) && !DECL_COMDAT(function)) || DECL_VIRTUAL_P(function) ||
        node->address_taken || node->has_aliases_p())
        return SIZE_MAX;
    size_t count = 0;
    for (const cgraph_edge *call = node->callers; call; call = call->next_caller)
        count++;
    return count;
}

void choose_in_function(const function_products &function)
{
    fusing_plan &plan = fusing_plans[function.decl];
    plan.callers = count_callers(function.decl);
    for (const product_sum &sum : function.sums)
        settle_contest(sum);
    for (const product_sum &sum : function.sums) {
        const unsigned first = sum.terms[0].source && sum.terms[1].source && preferred_term(sum);
        fusion chosen = {&sum, {}};
        for (unsigned index : {first, 1 - first})
            if (can_fuse(sum.terms[index]) && need_factors(*sum.terms[index].source))
                chosen.choices.push_back(index);
        if (!chosen.choices.empty())
            plan.fusions.push_back(chosen);
    }
    for (const product_handover &handover : function.handovers) {
        fusing_plan &callee = plan_of(*handover.received);
        if (can_fuse(handover.argument) && need_factors(*handover.argument.source) &&
            claim_slot(callee.arguments, handover.received)) {
            plan.handovers.push_back(handover);
            callee.givers[handover.received]++;
        }
    }
}

/* The two factors and the rounded product. */
using product_parts = std::array<tree, 3>;

bool is_optional(const product &passed)
{
    fusing_plan &plan = plan_of(passed);
    return passed.kind == product::RECEIVED && plan.givers[&passed] != plan.callers;
}

/* Where a product comes into its function, or goes out of it. */
product_parts slot_of(const product &passed)
{
    static tree area = declare_external("cuemu_rt_factors", sizeof(cuemu_factors));
    const fusing_plan &plan = plan_of(passed);
    const size_t index =
        slot_in(passed.kind == product::RECEIVED ? plan.arguments : plan.results, &passed);
    const size_t start =
        is_optional(passed) ? offsetof(cuemu_factors, optional) : offsetof(cuemu_factors, required);
    product_parts places;
    for (size_t i = 0; i < places.size(); i++)
        places[i] = thread_local_field(area, passed.type,
                                       start + (index * places.size() + i) * sizeof(double));
    return places;
}

/* A clobber lets the optimizer drop the stores, once the call is inlined. */
product_parts empty_slot(sequence &code, const product &passed)
{
    product_parts parts = slot_of(passed);
    for (tree &part : parts) {
        tree place = std::exchange(part, code.load(part));
        if (is_optional(passed))
            code.store(place, build_zero_cst(passed.type));
        else if (is_optimizing())
            code.store(place, build_clobber(passed.type));
    }
    return parts;
}

/* A variable may be assigned again before the sum, and must keep its one place for the debugger. */
tree lasting_copy(sequence &code, tree value)
{
    return TREE_CODE(value) == SSA_NAME && SSA_NAME_VAR(value) ? code.load(value) : value;
}

product_parts copy_parts(const product &multiplied)
{
    sequence before(multiplied.statement), after(multiplied.statement);
    const product_parts parts = {lasting_copy(before, gimple_assign_rhs1(multiplied.statement)),
                                 lasting_copy(before, second_factor(multiplied.statement)),
                                 lasting_copy(after, multiplied.value)};
    before.insert_before(multiplied.statement);
    after.insert_after(SSA_NAME_DEF_STMT(multiplied.value));
    return parts;
}

product_parts obtain_parts(const product &wanted)
{
    if (wanted.kind == product::MULTIPLIED)
        return copy_parts(wanted);
    sequence code(wanted.statement ? gimple_location(wanted.statement) : UNKNOWN_LOCATION);
    const product_parts parts = empty_slot(code, wanted.in_callee ? *wanted.in_callee : wanted);
    if (wanted.statement)
        code.insert_after(wanted.statement);
    else
        code.append_to(split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
    return parts;
}

tree negated_if(sequence &code, bool is_negated, tree value)
{
    return is_negated ? code.unary(NEGATE_EXPR, TREE_TYPE(value), value) : value;
}

void fill_slot(gimple *before, const product &passed, const product_parts &parts, bool is_negated)
{
    const product_parts places = slot_of(passed);
    sequence code(before);
    for (size_t i = 0; i < parts.size(); i++)
        code.store(places[i], negated_if(code, is_negated && i != 1, parts[i]));
    code.insert_before(before);
}

tree have_same_bits(sequence &code, tree first, tree second)
{
    tree bits = build_nonstandard_integer_type(TYPE_PRECISION(TREE_TYPE(first)), true);
    tree first_bits = code.unary(VIEW_CONVERT_EXPR, bits, first);
    return code.compare(EQ_EXPR, first_bits, code.unary(VIEW_CONVERT_EXPR, bits, second));
}

class fuser
{
public:
    std::vector<gimple *> run(const fusing_plan &plan);

private:
    tree fuse_term(sequence &code, const product_sum &sum, unsigned index, tree otherwise);
    void fuse(const fusion &chosen);

    std::map<const product *, product_parts> parts;
    std::vector<gimple *> fused;
};

/* A term that may not be the product is tested, and gives `otherwise` if it is not. */
tree fuser::fuse_term(sequence &code, const product_sum &sum, unsigned index, tree otherwise)
{
    const product_term &term = sum.terms[index];
    const auto [x, y, rounded] = parts.at(term.source);
    tree type = term.source->type;
    tree signed_x = negated_if(code, term.is_negated != is_subtrahend(sum, index), x);
    tree addend =
        negated_if(code, is_subtrahend(sum, 1 - index), gimple_op(sum.statement, 2 - index));
    tree function =
        builtin_decl_explicit(TYPE_PRECISION(type) == 32 ? BUILT_IN_FMAF : BUILT_IN_FMA);
    gcall *call = gimple_build_call(function, 3, signed_x, y, addend);
    tree result = make_ssa_name(type);
    gimple_call_set_lhs(call, result);
    code.add(call);
    copy_arithmetic_mark(call, sum.statement);
    fused.push_back(call);
    if (term.is_certain && (!term.is_named || is_optimizing()))
        return result;
    tree expected = negated_if(code, term.is_negated, rounded);
    return code.select(have_same_bits(code, expected, gimple_op(sum.statement, 1 + index)), result,
                       otherwise);
}

/* Nothing else removes dead code at -O0. */
void remove_dead_arithmetic(tree value)
{
    if (TREE_CODE(value) != SSA_NAME || SSA_NAME_VAR(value) || !has_zero_uses(value))
        return;
    gassign *statement = safe_dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value));
    if (!statement || !gimple_bb(statement) || gimple_assign_single_p(statement))
        return;
    remove_statement(statement);
    for (unsigned i = 1; i < gimple_num_ops(statement); i++)
        remove_dead_arithmetic(gimple_op(statement, i));
    release_defs(statement);
}

void fuser::fuse(const fusion &chosen)
{
    gassign *statement = chosen.sum->statement;
    tree target = gimple_assign_lhs(statement);
    tree unfused = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(target))), result = unfused;
    gimple_assign_set_lhs(statement, unfused);
    update_stmt(statement);
    sequence code(statement);
    for (auto index = chosen.choices.rbegin(); index != chosen.choices.rend(); ++index)
        result = fuse_term(code, *chosen.sum, *index, result);
    code.store(target, result);
    code.insert_after(statement);
    remove_dead_arithmetic(unfused);
}

std::vector<gimple *> fuser::run(const fusing_plan &plan)
{
    for (const product *wanted : plan.needed)
        parts[wanted] = obtain_parts(*wanted);
    for (const product_handover &handover : plan.handovers)
        fill_slot(handover.call, *handover.received, parts.at(handover.argument.source),
                  handover.argument.is_negated);
    for (const product *result : plan.results)
        fill_slot(gsi_stmt(gsi_last_bb(single_pred(EXIT_BLOCK_PTR_FOR_FN(cfun)))), *result,
                  parts.at(result), false);
    for (const fusion &chosen : plan.fusions)
        fuse(chosen);
    return fused;
}

} // namespace

void choose_fusions(const std::vector<tree> &functions)
{
    const std::vector<function_products *> found = follow_products(functions);
    for (auto function = found.rbegin(); function != found.rend(); ++function)
        choose_in_function(**function);
}

std::vector<gimple *> fuse_multiply_adds()
{
    return fuser().run(fusing_plans[current_function_decl]);
}
