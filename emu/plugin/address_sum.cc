#include "address_sum.h"

#include "access.h"
#include "prepare.h"
#include "storage.h"

namespace
{

/* Further down, a value equals only itself. Each level can double the length of a term. */
const unsigned deepest_term = 7;

/* A value without its copies and casts, and the operation that gives it. */
struct expression {
    expression(tree start, const call_path &calls);
    expression operand(unsigned i) const { return {operands[i], path}; }

    /* The second operand if it is a constant, else 0. */
    HOST_WIDE_INT constant_operand() const;

    tree value;
    call_path path;
    tree_code code = ERROR_MARK;
    std::vector<tree> operands;
};

bool comes_from_phi(tree value, std::set<tree> &seen)
{
    if (TREE_CODE(value) != SSA_NAME || !seen.insert(value).second)
        return false;
    gimple *source = SSA_NAME_DEF_STMT(value);
    if (is_a<gphi *>(source))
        return true;
    ssa_op_iter at;
    tree operand;
    FOR_EACH_SSA_TREE_OPERAND (operand, source, at, SSA_OP_USE)
        if (comes_from_phi(operand, seen))
            return true;
    return false;
}

/* What the callee returns, if no branch chooses that: an accessor. */
tree returned_by(const gimple *call)
{
    tree callee = is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
    if (!callee || !body_of(callee))
        return NULL_TREE;
    basic_block end = EXIT_BLOCK_PTR_FOR_FN(DECL_STRUCT_FUNCTION(body_of(callee)->decl));
    gimple *last = single_pred_p(end) ? gsi_stmt(gsi_last_nondebug_bb(single_pred(end))) : nullptr;
    tree result = last && is_a<greturn *>(last) ? gimple_op(last, 0) : NULL_TREE;
    std::set<tree> seen;
    return result && !comes_from_phi(result, seen) ? result : NULL_TREE;
}

tree without_casts(tree value)
{
    while (TREE_CODE(value) == SSA_NAME) {
        const gimple *source = SSA_NAME_DEF_STMT(value);
        if (!gimple_assign_cast_p(source) &&
            !gimple_assign_ssa_name_copy_p(SSA_NAME_DEF_STMT(value)))
            break;
        value = gimple_assign_rhs1(source);
    }
    return value;
}

/* An optimizer may keep one counter in two widths. The first phi of its block stands for both. */
tree earlier_twin_of(gphi *phi)
{
    for (gphi_iterator at = gsi_start_phis(gimple_bb(phi)); at.phi() != phi; gsi_next(&at)) {
        unsigned same = 0;
        while (same < gimple_phi_num_args(phi) &&
               without_casts(gimple_phi_arg_def(phi, same)) ==
                   without_casts(gimple_phi_arg_def(at.phi(), same)))
            same++;
        if (same == gimple_phi_num_args(phi))
            return gimple_phi_result(at.phi());
    }
    return NULL_TREE;
}

tree copied_from(tree value, call_path &path)
{
    if (CONVERT_EXPR_P(value))
        return TREE_OPERAND(value, 0);
    if (TREE_CODE(value) != SSA_NAME)
        return NULL_TREE;
    const int index = parameter_index(value);
    if (index >= 0 && !path.empty() && unsigned(index) < gimple_call_num_args(path.back())) {
        tree argument = gimple_call_arg(path.back(), index);
        path.pop_back();
        return argument;
    }
    gimple *source = SSA_NAME_DEF_STMT(value);
    if (gphi *phi = dyn_cast<gphi *>(source))
        return earlier_twin_of(phi);
    if (tree converted = address_converted_by(source))
        return converted;
    if (tree result = path.size() < deepest_term ? returned_by(source) : NULL_TREE) {
        path.push_back(source);
        return result;
    }
    return gimple_assign_single_p(source) || gimple_assign_cast_p(source)
               ? gimple_assign_rhs1(source)
               : NULL_TREE;
}

expression::expression(tree start, const call_path &calls) : value(start), path(calls)
{
    while (tree earlier = copied_from(value, path))
        value = earlier;
    code = TREE_CODE(value);
    const gimple *source = code == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
    if (source && is_gimple_assign(source)) {
        code = gimple_assign_rhs_code(source);
        for (unsigned i = 1; i < gimple_num_ops(source); i++)
            operands.push_back(gimple_op(source, i));
    } else if (source && is_gimple_call(source) && gimple_call_fndecl(source) &&
               runtime_name(source).empty()) {
        code = CALL_EXPR;
        value = gimple_call_fndecl(source);
        for (unsigned i = 0; i < gimple_call_num_args(source); i++)
            operands.push_back(gimple_call_arg(source, i));
    } else if (BINARY_CLASS_P(value) || UNARY_CLASS_P(value)) {
        for (int i = 0; i < TREE_OPERAND_LENGTH(value); i++)
            operands.push_back(TREE_OPERAND(value, i));
    }
}

HOST_WIDE_INT expression::constant_operand() const
{
    if (operands.size() != 2 || code == CALL_EXPR)
        return 0;
    tree second = operand(1).value;
    return TREE_CODE(second) == INTEGER_CST && cst_and_fits_in_hwi(second) ? int_cst_value(second)
                                                                           : 0;
}

std::string identity_of(tree node)
{
    return "#" + std::to_string(reinterpret_cast<uintptr_t>(node));
}

bool is_within_word(HOST_WIDE_INT mask)
{
    return mask == 1 || mask == 2 || mask == 3 || mask == 6 || mask == 7;
}

bool takes_low_bits(const expression &value)
{
    return (value.code == BIT_AND_EXPR && is_within_word(value.constant_operand())) ||
           (value.code == TRUNC_MOD_EXPR && is_within_word(value.constant_operand() - 1));
}

/* What the value's first operand is multiplied or divided by, with one of these codes. Else 0. */
HOST_WIDE_INT factor_of(const expression &value, tree_code plain, tree_code shift)
{
    const HOST_WIDE_INT amount = value.constant_operand();
    if (value.code == shift && amount > 0 && amount <= 3)
        return 1 << amount;
    return value.code == plain && (amount == 2 || amount == 4 || amount == 8) ? amount : 0;
}

/* A scale other than 0 is that of an index. */
void note_rounding(address_sum &sum, const expression &rounding, HOST_WIDE_INT scale = 0)
{
    sum.scale = scale ? scale : 1;
    sum.is_divided_index = scale != 0;
    sum.rounded = rounding.operands[0];
    sum.is_rounded_here = rounding.path.empty();
}

void note_divided_index(address_sum &sum, const expression &term)
{
    const HOST_WIDE_INT word = factor_of(term, MULT_EXPR, LSHIFT_EXPR);
    const HOST_WIDE_INT parts = word ? factor_of(term.operand(0), TRUNC_DIV_EXPR, RSHIFT_EXPR) : 0;
    if (!parts || parts > word || sum.rounded)
        return;
    note_rounding(sum, term.operand(0), word / parts);
}

/* As in halves + (i & ~1). */
void note_masked_index(address_sum &sum, const expression &term)
{
    if (factor_of(term, MULT_EXPR, LSHIFT_EXPR) != 2 || sum.rounded)
        return;
    const expression index = term.operand(0);
    if (index.code != BIT_AND_EXPR || ~index.constant_operand() != 1)
        return;
    note_rounding(sum, index, 2);
}

/* How a value goes into a sum. */
struct weight {
    HOST_WIDE_INT factor = 1;
    edge entered_by = nullptr;
    /* Levels of the outermost sum that add no depth, so that a term is spelled the same wherever
     * it stands in that. */
    unsigned free_levels = 0;

    weight times(HOST_WIDE_INT more) const
    {
        return {HOST_WIDE_INT((unsigned HOST_WIDE_INT)factor * more), entered_by,
                free_levels ? free_levels - 1 : 0};
    }
};

const unsigned outermost_levels = 10;

void add_value(address_sum &sum, const expression &value, unsigned depth, weight how = {});

void add_term(address_sum &sum, const std::string &term, weight how)
{
    if (!(sum.terms[term] += how.factor))
        sum.terms.erase(term);
}

void add_reference(address_sum &sum, tree reference, const call_path &path, unsigned depth,
                   weight how = {})
{
    const extent bytes = extent_of(reference);
    sum.constant += how.times(bytes.offset).factor;
    if (TREE_CODE(bytes.base) == MEM_REF)
        add_value(sum, {TREE_OPERAND(bytes.base, 0), path}, depth, how);
    else
        add_term(sum, identity_of(bytes.base), how);
    if (bytes.variable_offset)
        add_value(sum, {bytes.variable_offset, path}, depth, how);
}

std::string spelling_of(const address_sum &sum)
{
    std::string text = "(" + std::to_string(sum.constant);
    for (const auto &[term, factor] : sum.terms)
        text += "+" + std::to_string(factor) + "*" + term;
    return text + ")";
}

std::string spell_term(const expression &term, unsigned depth)
{
    if (REFERENCE_CLASS_P(term.value)) {
        address_sum address;
        add_reference(address, term.value, term.path, depth + 1);
        return "*" + spelling_of(address);
    }
    if (term.operands.empty())
        return identity_of(term.value);
    std::string text =
        term.code == CALL_EXPR ? identity_of(term.value) : get_tree_code_name(term.code);
    std::vector<std::string> operands;
    for (unsigned i = 0; i < term.operands.size(); i++) {
        address_sum operand;
        add_value(operand, term.operand(i), depth + 1);
        operands.push_back(spelling_of(operand));
    }
    if (commutative_tree_code(term.code))
        std::sort(operands.begin(), operands.end());
    for (const std::string &operand : operands)
        text += operand;
    return text;
}

/* What the value is multiplied by, if it is a product with a constant. Else 0. */
HOST_WIDE_INT scale_of(const expression &value)
{
    const HOST_WIDE_INT amount = value.constant_operand();
    if (value.code == LSHIFT_EXPR)
        return amount > 0 && amount < HOST_BITS_PER_INT ? HOST_WIDE_INT_1 << amount : 0;
    return value.code == MULT_EXPR ? amount : 0;
}

/* Null unless the value is a phi that the edge leads to. */
tree value_along(edge entry, tree value)
{
    gimple *source = entry && TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
    return source && is_a<gphi *>(source) && gimple_bb(source) == entry->dest
               ? gimple_phi_arg_def(source, entry->dest_idx)
               : NULL_TREE;
}

/* A word's address is rounded in bytes. What rounds an index does not count. */
bool add_rounding(address_sum &sum, const expression &value, unsigned depth, weight how)
{
    if (how.factor == 1 && value.code == BIT_AND_EXPR && is_within_word(~value.constant_operand()))
        add_value(sum, value.operand(0), depth, how);
    else if (how.factor != -1 || !takes_low_bits(value))
        return false;
    note_rounding(sum, value);
    return true;
}

void add_value(address_sum &sum, const expression &value, unsigned depth, weight how)
{
    if (value.code == INTEGER_CST && cst_and_fits_in_hwi(value.value)) {
        sum.constant += how.times(int_cst_value(value.value)).factor;
    } else if (depth > deepest_term) {
        add_term(sum, identity_of(value.value), how);
    } else if (tree incoming = value_along(how.entered_by, value.value)) {
        add_value(sum, {incoming, value.path}, depth, {how.factor, nullptr, how.free_levels});
    } else if (value.code == ADDR_EXPR &&
               TREE_CODE(TREE_OPERAND(value.value, 0)) != FUNCTION_DECL) {
        add_reference(sum, TREE_OPERAND(value.value, 0), value.path, depth, how);
    } else if (value.code == POINTER_PLUS_EXPR || value.code == PLUS_EXPR ||
               value.code == MINUS_EXPR) {
        const unsigned deeper = depth + (!how.free_levels && value.code != POINTER_PLUS_EXPR);
        add_value(sum, value.operand(0), deeper, how.times(1));
        add_value(sum, value.operand(1), deeper, how.times(value.code == MINUS_EXPR ? -1 : 1));
    } else if (value.code == NEGATE_EXPR) {
        add_value(sum, value.operand(0), depth, how.times(-1));
    } else if (scale_of(value)) {
        if (how.factor == 1) {
            note_divided_index(sum, value);
            note_masked_index(sum, value);
        }
        add_value(sum, value.operand(0), depth + !how.free_levels, how.times(scale_of(value)));
    } else if (!add_rounding(sum, value, depth, how)) {
        add_term(sum, spell_term(value, depth), how);
    }
}

} // namespace

address_sum sum_of_pointer(tree pointer, const call_path &path, edge entered_by)
{
    address_sum sum;
    add_value(sum, {pointer, path}, 0, {1, entered_by, outermost_levels});
    return sum;
}

address_sum sum_of_reference(tree reference, const call_path &path)
{
    address_sum sum;
    add_reference(sum, reference, path, 0, {1, nullptr, outermost_levels});
    return sum;
}

tree low_bits_taken_by(const gimple *statement)
{
    if (!is_gimple_assign(statement) || gimple_assign_rhs_class(statement) != GIMPLE_BINARY_RHS ||
        !takes_low_bits({gimple_assign_lhs(statement), {}}))
        return NULL_TREE;
    const expression source(gimple_assign_rhs1(statement), {});
    return source.code == RSHIFT_EXPR && source.constant_operand() == 1 ? source.operand(0).value
                                                                        : source.value;
}
