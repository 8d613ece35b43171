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

/* What the callee returns, if it has no branch: an accessor. */
tree returned_by(const gimple *call)
{
    tree callee = is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
    if (!callee || !body_of(callee))
        return NULL_TREE;
    for (gimple *statement : statements_of(callee))
        if (is_ctrl_stmt(statement))
            return is_a<greturn *>(statement) ? gimple_op(statement, 0) : NULL_TREE;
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

void add_value(address_sum &sum, const expression &value, unsigned depth);

void add_reference(address_sum &sum, tree reference, const call_path &path, unsigned depth)
{
    const extent bytes = extent_of(reference);
    sum.constant += bytes.offset;
    if (TREE_CODE(bytes.base) == MEM_REF)
        add_value(sum, {TREE_OPERAND(bytes.base, 0), path}, depth);
    else
        sum.terms.insert(identity_of(bytes.base));
    if (bytes.variable_offset)
        add_value(sum, {bytes.variable_offset, path}, depth);
}

std::string spelling_of(const address_sum &sum)
{
    std::string text = "(" + std::to_string(sum.constant);
    for (const std::string &term : sum.terms)
        text += "+" + term;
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
    for (unsigned i = 0; i < term.operands.size(); i++) {
        address_sum operand;
        add_value(operand, term.operand(i), depth + 1);
        text += spelling_of(operand);
    }
    return text;
}

void add_value(address_sum &sum, const expression &value, unsigned depth)
{
    if (value.code == INTEGER_CST && cst_and_fits_in_hwi(value.value)) {
        sum.constant += int_cst_value(value.value);
    } else if (depth > deepest_term) {
        sum.terms.insert(identity_of(value.value));
    } else if (value.code == ADDR_EXPR &&
               TREE_CODE(TREE_OPERAND(value.value, 0)) != FUNCTION_DECL) {
        add_reference(sum, TREE_OPERAND(value.value, 0), value.path, depth);
    } else if (value.code == POINTER_PLUS_EXPR || value.code == PLUS_EXPR) {
        add_value(sum, value.operand(0), depth + (value.code == PLUS_EXPR));
        add_value(sum, value.operand(1), depth + (value.code == PLUS_EXPR));
    } else if (value.code == BIT_AND_EXPR && is_within_word(~value.constant_operand())) {
        add_value(sum, value.operand(0), depth);
        note_rounding(sum, value);
    } else if (value.code == MINUS_EXPR && takes_low_bits(value.operand(1))) {
        add_value(sum, value.operand(0), depth);
        note_rounding(sum, value.operand(1));
    } else if (value.code == NEGATE_EXPR && takes_low_bits(value.operand(0))) {
        note_rounding(sum, value.operand(0));
    } else {
        note_divided_index(sum, value);
        note_masked_index(sum, value);
        sum.terms.insert(spell_term(value, depth));
    }
}

} // namespace

address_sum sum_of_pointer(tree pointer, const call_path &path)
{
    address_sum sum;
    add_value(sum, {pointer, path}, 0);
    return sum;
}

address_sum sum_of_reference(tree reference, const call_path &path)
{
    address_sum sum;
    add_reference(sum, reference, path, 0);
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
