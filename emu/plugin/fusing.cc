#include "fusing.h"

#include "emit.h"
#include "options.h"
#include "products.h"

#include <cuemu/runtime/factors.h>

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
 * in a sum the one whose factors were loaded first. */
unsigned preferred_term(const product_sum &sum)
{
    bool is_negative[2];
    size_t uses[2];
    for (unsigned i = 0; i < 2; i++) {
        const product_term &term = sum.terms[i];
        is_negative[i] = is_subtrahend(sum, i) != term.has_minus;
        uses[i] = term.source->first->consumers.size();
    }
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

void choose_in_function(const function_products &function)
{
    fusing_plan &plan = fusing_plans[function.decl];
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
    for (const product_handover &handover : function.handovers)
        if (can_fuse(handover.argument) && need_factors(*handover.argument.source) &&
            claim_slot(plan_of(*handover.received).arguments, handover.received))
            plan.handovers.push_back(handover);
}

using factor_pair = std::array<tree, 2>;

/* The two places through which a product comes into its function, or goes out of it. */
factor_pair factor_slots(const product &passed, bool is_result)
{
    const fusing_plan &plan = plan_of(passed);
    const size_t offset =
        (is_result ? offsetof(cuemu_factors, results) : offsetof(cuemu_factors, arguments)) +
        slot_in(is_result ? plan.results : plan.arguments, &passed) * 2 * sizeof(double);
    static tree area = declare_external("cuemu_rt_factors", sizeof(cuemu_factors));
    return {thread_local_field(area, passed.type, offset),
            thread_local_field(area, passed.type, offset + sizeof(double))};
}

/* A variable may be assigned again before the sum, and must keep its one place for the debugger. */
tree lasting_copy(sequence &code, tree value)
{
    return TREE_CODE(value) == SSA_NAME && SSA_NAME_VAR(value) ? code.load(value) : value;
}

factor_pair obtain_factors(const product &wanted)
{
    if (wanted.kind == product::MULTIPLIED) {
        sequence code(wanted.statement);
        const factor_pair factors = {lasting_copy(code, gimple_assign_rhs1(wanted.statement)),
                                     lasting_copy(code, second_factor(wanted.statement))};
        code.insert_before(wanted.statement);
        return factors;
    }
    const bool is_result = wanted.kind == product::RETURNED;
    const factor_pair slots = factor_slots(is_result ? *wanted.in_callee : wanted, is_result);
    sequence code(is_result ? gimple_location(wanted.statement) : UNKNOWN_LOCATION);
    const factor_pair factors = {code.load(slots[0]), code.load(slots[1])};
    if (is_result) {
        code.insert_after(wanted.statement);
    } else {
        code.store(slots[0], build_zero_cst(wanted.type));
        code.append_to(split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun))));
    }
    return factors;
}

tree negated_if(sequence &code, bool is_negated, tree value)
{
    return is_negated ? code.unary(NEGATE_EXPR, TREE_TYPE(value), value) : value;
}

void send_factors(gimple *before, const factor_pair &slots, const factor_pair &factors,
                  bool is_negated)
{
    sequence code(before);
    code.store(slots[0], negated_if(code, is_negated, factors[0]));
    code.store(slots[1], factors[1]);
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

    std::map<const product *, factor_pair> factors;
    std::vector<gimple *> fused;
};

/* A term that may not be the product is tested, and gives `otherwise` if it is not. */
tree fuser::fuse_term(sequence &code, const product_sum &sum, unsigned index, tree otherwise)
{
    const product_term &term = sum.terms[index];
    const auto [x, y] = factors.at(term.source);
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
    fused.push_back(call);
    if (term.is_certain && (!term.is_named || is_optimizing()))
        return result;
    tree rounded = negated_if(code, term.is_negated, code.binary(MULT_EXPR, x, y));
    return code.select(have_same_bits(code, rounded, gimple_op(sum.statement, 1 + index)), result,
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
        factors[wanted] = obtain_factors(*wanted);
    for (const product_handover &handover : plan.handovers)
        send_factors(handover.call, factor_slots(*handover.received, false),
                     factors.at(handover.argument.source), handover.argument.is_negated);
    for (const product *result : plan.results)
        send_factors(gsi_stmt(gsi_last_bb(single_pred(EXIT_BLOCK_PTR_FOR_FN(cfun)))),
                     factor_slots(*result, true), factors.at(result), false);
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
