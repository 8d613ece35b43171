#include "narrow_fusing.h"

#include "arithmetic_marks.h"
#include "emit.h"
#include "prepare.h"
#include "products.h"

#include <cuemu/device/instruction_calls.h>

namespace
{

/* The arguments of cuemu_rt_narrow_instruction, after its site. */
enum narrow_argument { OF_TYPE = 1, OF_OPERATION, OF_MODIFIERS, OF_A, OF_B, OF_C };

struct narrow_fusion {
    gimple *product, *sum;
    unsigned place; /* of the product among the sum's arguments */
    bool is_negated;
    bool is_shared; /* other sums take the product too */
};

std::map<tree, std::vector<narrow_fusion>> narrow_fusions;

unsigned constant_argument(const gimple *call, narrow_argument which)
{
    tree value = gimple_call_arg(call, which);
    return tree_fits_uhwi_p(value) ? tree_to_uhwi(value) : UINT_MAX;
}

bool is_narrow(const gimple *statement, unsigned operation)
{
    return runtime_name(statement) == "narrow_instruction" && gimple_call_lhs(statement) &&
           constant_argument(statement, OF_OPERATION) == operation;
}

bool is_fusable_instruction(const gimple *statement)
{
    return arithmetic_mark_of(statement).is_instruction && arithmetic_mark_of(statement).may_fuse;
}

bool goes_with(const gimple *product, const gimple *user)
{
    const unsigned unlike =
        constant_argument(product, OF_MODIFIERS) ^ constant_argument(user, OF_MODIFIERS);
    return always_follows(gimple_bb(user), gimple_bb(product)) && !(unlike & CUEMU_WITH_FTZ) &&
           constant_argument(product, OF_TYPE) == constant_argument(user, OF_TYPE);
}

bool moves_whole(const gimple *statement, const gimple *product)
{
    if (!gimple_assign_ssa_name_copy_p(const_cast<gimple *>(statement)) &&
        !gimple_assign_cast_p(statement))
        return false;
    const unsigned number = constant_argument(product, OF_TYPE);
    tree type = TREE_TYPE(gimple_assign_lhs(statement));
    return INTEGRAL_TYPE_P(type) &&
           TYPE_PRECISION(type) >=
               (number == CUEMU_NUMBER_F16 || number == CUEMU_NUMBER_BF16 ? 16 : 32);
}

/* Adds the sums that take the value, which is the product. False if anything else takes it. */
bool find_sums(gimple *product, tree value, bool is_negated, std::vector<narrow_fusion> &sums)
{
    if (TREE_CODE(value) != SSA_NAME)
        return false;
    imm_use_iterator at;
    use_operand_p use;
    std::vector<gimple *> users;
    FOR_EACH_IMM_USE_FAST (use, at, value)
        users.push_back(USE_STMT(use));
    return std::all_of(users.begin(), users.end(), [&](gimple *user) {
        if (moves_whole(user, product))
            return find_sums(product, gimple_assign_lhs(user), is_negated, sums);
        if (is_narrow(user, CUEMU_NARROW_NEG) && goes_with(product, user))
            return find_sums(product, gimple_call_lhs(user), !is_negated, sums);
        sums.push_back({product, user, 0, is_negated, false});
        if (!is_fusable_instruction(user) ||
            !(is_narrow(user, CUEMU_OPERATION_ADD) || is_narrow(user, CUEMU_OPERATION_SUB)))
            return false;
        sums.back().place = gimple_call_arg(user, OF_A) == value ? OF_A : OF_B;
        return goes_with(product, user);
    });
}

void offer_to_sums(gimple *product, std::vector<narrow_fusion> &offers)
{
    if (!dom_info_available_p(CDI_POST_DOMINATORS)) {
        calculate_dominance_info(CDI_DOMINATORS);
        calculate_dominance_info(CDI_POST_DOMINATORS);
    }
    std::vector<narrow_fusion> sums;
    if (!find_sums(product, gimple_call_lhs(product), false, sums))
        return;
    for (narrow_fusion &sum : sums) {
        sum.is_shared = sums.size() > 1;
        offers.push_back(sum);
    }
}

/* Of two products, a sum takes the one with no other use, or else the first. The other is rounded,
 * for all its sums. */
void drop_losers(std::vector<narrow_fusion> &offers)
{
    std::map<const gimple *, narrow_fusion> first_offers;
    std::set<const gimple *> losers;
    for (const narrow_fusion &offer : offers) {
        const auto [entry, is_first] = first_offers.emplace(offer.sum, offer);
        const narrow_fusion &rival = entry->second;
        if (is_first || losers.count(rival.product) || losers.count(offer.product))
            continue;
        const bool wins =
            std::pair(offer.is_shared, offer.place) < std::pair(rival.is_shared, rival.place);
        losers.insert(wins ? rival.product : offer.product);
    }
    offers.erase(
        std::remove_if(offers.begin(), offers.end(),
                       [&](const narrow_fusion &each) { return losers.count(each.product); }),
        offers.end());
}

tree with_signs_flipped(sequence &code, tree bits, bool flips)
{
    return flips ? code.binary(BIT_XOR_EXPR, bits, build_int_cstu(TREE_TYPE(bits), 0x80008000))
                 : bits;
}

void fuse_narrow(const narrow_fusion &fusion)
{
    sequence factors(fusion.product), code(fusion.sum);
    tree x = factors.load(gimple_call_arg(fusion.product, OF_A));
    tree y = factors.load(gimple_call_arg(fusion.product, OF_B));
    factors.insert_before(fusion.product);

    const bool subtracts = is_narrow(fusion.sum, CUEMU_OPERATION_SUB),
               is_first = fusion.place == OF_A;
    tree addend = gimple_call_arg(fusion.sum, is_first ? OF_B : OF_A);
    gimple_call_set_arg(fusion.sum, OF_OPERATION,
                        build_int_cst(integer_type_node, CUEMU_OPERATION_FMA));
    gimple_call_set_arg(fusion.sum, OF_A,
                        with_signs_flipped(code, x, fusion.is_negated != (subtracts && !is_first)));
    gimple_call_set_arg(fusion.sum, OF_B, y);
    gimple_call_set_arg(fusion.sum, OF_C, with_signs_flipped(code, addend, subtracts && is_first));
    code.insert_before(fusion.sum);
    update_stmt(fusion.sum);
}

} // namespace

void choose_narrow_fusions(const std::vector<tree> &functions)
{
    for (tree function : functions) {
        inside_function scope(function);
        for (gimple *statement : all_statements())
            if (is_fusable_instruction(statement) && is_narrow(statement, CUEMU_OPERATION_MUL) &&
                !(constant_argument(statement, OF_MODIFIERS) & CUEMU_WITH_SAT))
                offer_to_sums(statement, narrow_fusions[function]);
        drop_losers(narrow_fusions[function]);
        free_dominance_info(CDI_POST_DOMINATORS);
        free_dominance_info(CDI_DOMINATORS);
    }
}

void fuse_narrow_multiply_adds()
{
    for (const narrow_fusion &fusion : narrow_fusions[current_function_decl])
        fuse_narrow(fusion);
}
