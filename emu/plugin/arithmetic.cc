#include "arithmetic.h"

#include "arithmetic_marks.h"
#include "attributes.h"
#include "emit.h"
#include "float_cells.h"
#include "library.h"
#include "unit.h"

#include <real.h>

namespace
{

tree power_of_two(tree type, int exponent, bool negative)
{
    REAL_VALUE_TYPE value;
    real_2expN(&value, exponent, TYPE_MODE(type));
    return build_real(type, negative ? real_value_negate(&value) : value);
}

bool is_float(tree type)
{
    return SCALAR_FLOAT_TYPE_P(type) && TYPE_PRECISION(type) == 32;
}

/* A conversion saturates. To a narrow type it goes through the 32-bit one. */
void rewrite_conversion(gassign *statement)
{
    tree value = gimple_assign_rhs1(statement);
    tree from = TREE_TYPE(value);
    tree to = TREE_TYPE(gimple_assign_lhs(statement));
    if (!is_float_or_double(from) || !INTEGRAL_TYPE_P(to))
        return;
    int bits = MAX(TYPE_PRECISION(to), 32);
    bool is_unsigned = TYPE_UNSIGNED(to);
    tree wide = build_nonstandard_integer_type(bits, is_unsigned);

    sequence head(statement), outside(statement), inside(statement);
    tree limit = power_of_two(from, bits - !is_unsigned, false);
    condition is_outside = {UNGE_EXPR, NULL_TREE, limit};
    if (is_unsigned) {
        tree too_large = head.compare(UNGE_EXPR, value, limit);
        tree negative = head.compare(LT_EXPR, value, build_zero_cst(from));
        is_outside = {NE_EXPR, head.binary(BIT_IOR_EXPR, too_large, negative), boolean_false_node};
    } else {
        is_outside.left = head.unary(ABS_EXPR, from, value);
    }
    tree of_nan = is_float(from) && bits == 32
                      ? build_zero_cst(wide)
                      : wide_int_to_tree(wide, wi::set_bit_in_zero(bits - 1, bits));
    tree end = outside.select(outside.compare(GT_EXPR, value, build_zero_cst(from)),
                              TYPE_MAX_VALUE(wide), TYPE_MIN_VALUE(wide));
    tree saturated = outside.select(outside.compare(UNORDERED_EXPR, value, value), of_nan, end);
    tree exact = inside.unary(FIX_TRUNC_EXPR, wide, value);
    tree result = diamond(statement, head, is_outside, outside, &inside).merge(saturated, exact);

    sequence narrow(statement);
    result = narrow.convert(to, result);
    narrow.insert_before(statement);
    replace_value(statement, result);
}

/* All ones. A GPU divides 64-bit operands as 32-bit ones when both are small enough. */
tree quotient_by_zero(sequence &code, tree dividend)
{
    tree type = TREE_TYPE(dividend);
    if (TYPE_PRECISION(type) != 64)
        return build_all_ones_cst(type);
    tree is_small = code.compare(LE_EXPR, code.convert(size_type_node, dividend), word(UINT32_MAX));
    return code.select(is_small, build_int_cst(type, UINT32_MAX), build_all_ones_cst(type));
}

void rewrite_division(gassign *statement)
{
    tree_code code = gimple_assign_rhs_code(statement);
    tree dividend = gimple_assign_rhs1(statement);
    tree divisor = gimple_assign_rhs2(statement);
    tree type = TREE_TYPE(dividend);
    if (!INTEGRAL_TYPE_P(type) || (TREE_CODE(divisor) == INTEGER_CST && !integer_zerop(divisor)))
        return;
    bool is_quotient = code == TRUNC_DIV_EXPR;
    tree zero = build_zero_cst(type);
    tree minus_one = build_all_ones_cst(type);

    sequence head(statement), by_zero(statement), usual(statement);
    by_zero.call(RUNTIME(cuemu_rt_divided_by_zero), {address_of(new_site(statement))});
    tree result;
    if (TYPE_UNSIGNED(type)) {
        result = usual.binary(code, dividend, divisor);
    } else {
        /* x86 traps on the least integer divided by -1, so divide by 1 and negate. */
        tree negates = usual.compare(EQ_EXPR, divisor, minus_one);
        result = usual.binary(code, dividend, usual.select(negates, build_one_cst(type), divisor));
        if (is_quotient)
            result = usual.select(negates, usual.unary(NEGATE_EXPR, type, result), result);
    }
    tree undefined = is_quotient ? quotient_by_zero(by_zero, dividend) : dividend;
    diamond branch(statement, head, {EQ_EXPR, divisor, zero}, by_zero, &usual);
    replace_value(statement, branch.merge(undefined, result));
}

/* A GPU takes the count as 32 unsigned bits, and shifts everything out if it is too large. */
void rewrite_shift(gassign *statement)
{
    tree_code code = gimple_assign_rhs_code(statement);
    tree value = gimple_assign_rhs1(statement);
    tree count = gimple_assign_rhs2(statement);
    tree type = TREE_TYPE(value);
    if (!INTEGRAL_TYPE_P(type) ||
        (tree_fits_uhwi_p(count) && tree_to_uhwi(count) < TYPE_PRECISION(type)))
        return;
    sequence steps(statement);
    tree most = build_int_cst(unsigned_type_node, TYPE_PRECISION(type) - 1);
    count = steps.convert(unsigned_type_node, count);
    tree result = steps.binary(code, value, steps.binary(MIN_EXPR, count, most));
    if (code == LSHIFT_EXPR || TYPE_UNSIGNED(type))
        result = steps.select(steps.compare(LE_EXPR, count, most), result, build_zero_cst(type));
    steps.insert_before(statement);
    replace_value(statement, result);
}

bool is_floating_operation(const gimple *statement)
{
    tree result = gimple_get_lhs(statement);
    if (!result || TREE_CODE(result) != SSA_NAME || !is_float_or_double(TREE_TYPE(result)))
        return false;
    if (is_gimple_call(statement)) {
        tree callee = gimple_call_fndecl(statement);
        if (!callee || library_role_of(callee) != library_role::maths)
            return false;
        const char *name = symbol_name(callee);
        return !strstr(name, "nan") && !strstr(name, "copysign");
    }
    switch (gimple_assign_rhs_code(statement)) {
    case PLUS_EXPR:
    case MINUS_EXPR:
    case MULT_EXPR:
    case RDIV_EXPR:
        return true;
    case NEGATE_EXPR: /* a GPU adds to do these, so a float NaN loses its bits */
    case ABS_EXPR:
        return is_float(TREE_TYPE(result)) || arithmetic_mark_of(statement).is_instruction;
    CASE_CONVERT:
        return TYPE_PRECISION(TREE_TYPE(gimple_assign_rhs1(statement))) >
               TYPE_PRECISION(TREE_TYPE(result));
    default:
        return false;
    }
}

/* A NaN or an infinity survives a sum, a product, and a division of it. So one test serves a whole
 * expression: this is whether the test of the statement's only user covers it too. */
bool is_tested_by_user(const gimple *statement)
{
    tree result = gimple_get_lhs(statement);
    use_operand_p use;
    gimple *user;
    if (!is_gimple_assign(statement) || SSA_NAME_VAR(result) ||
        !single_imm_use(result, &use, &user) || !is_gimple_assign(user) ||
        !is_floating_operation(user))
        return false;
    if (gimple_assign_rhs_code(user) == RDIV_EXPR && gimple_assign_rhs2(user) == result)
        return false;
    return LOCATION_LINE(gimple_location(user)) == LOCATION_LINE(gimple_location(statement));
}

void collect_operands(const gimple *statement, std::vector<tree> &operands)
{
    unsigned first = is_gimple_call(statement) ? 3 : 1; /* past the result, callee and chain */
    for (unsigned i = first; i < gimple_num_ops(statement); i++) {
        tree operand = gimple_op(statement, i);
        if (!SCALAR_FLOAT_TYPE_P(TREE_TYPE(operand)))
            continue;
        gimple *source = TREE_CODE(operand) == SSA_NAME ? SSA_NAME_DEF_STMT(operand) : nullptr;
        if (source && is_gimple_assign(source) && is_floating_operation(source) &&
            is_tested_by_user(source))
            collect_operands(source, operands);
        else if ((TREE_CODE(operand) != REAL_CST || !real_isfinite(TREE_REAL_CST_PTR(operand))) &&
                 std::find(operands.begin(), operands.end(), operand) == operands.end())
            operands.push_back(operand);
    }
}

struct floating_test {
    gimple *statement;
    std::vector<tree> operands;
};

tree largest_finite(tree type)
{
    REAL_VALUE_TYPE value;
    real_maxval(&value, 0, TYPE_MODE(type));
    return build_real(type, value);
}

void report_if_first(gimple *before, const floating_test &test, tree is_nan)
{
    sequence head(test.statement), report(test.statement);
    tree all_finite = boolean_true_node;
    for (tree operand : test.operands) {
        tree type = TREE_TYPE(operand);
        tree finite =
            head.compare(LE_EXPR, head.unary(ABS_EXPR, type, operand), largest_finite(type));
        all_finite = all_finite == boolean_true_node
                         ? finite
                         : head.binary(BIT_AND_EXPR, all_finite, finite);
    }
    report.call(RUNTIME(cuemu_rt_not_finite), {address_of(new_site(test.statement)), is_nan});
    diamond(before, head, {NE_EXPR, all_finite, boolean_false_node}, report);
}

/* Given a double's NaN, one of these makes it quiet and keeps its sign. */
bool is_unary_instruction(const gimple *statement)
{
    return arithmetic_mark_of(statement).is_instruction &&
           (is_gimple_call(statement) ? gimple_call_num_args(statement) == 1
                                      : gimple_num_ops(statement) == 2);
}

void insert_floating_test(const floating_test &test)
{
    gimple *statement = test.statement;
    tree result = gimple_get_lhs(statement);
    tree type = TREE_TYPE(result);
    tree raw = make_ssa_name(TYPE_MAIN_VARIANT(type));
    gimple_set_lhs(statement, raw);
    update_stmt(statement);
    sequence tail(statement);
    gassign *copy = gimple_build_assign(result, raw);
    tail.add(copy);
    tail.insert_after(statement);

    sequence head(statement), rare(statement);
    tree is_nan = rare.compare(UNORDERED_EXPR, raw, raw);
    gimple *anchor = gimple_build_nop();
    rare.add(anchor);
    tree fixed = raw;
    bool keeps_payload = gimple_assign_cast_p(statement);
    if (is_float(type) && !keeps_payload) {
        tree bits = rare.select(is_nan, build_int_cst(uint32_type_node, 0x7fffffff),
                                rare.unary(VIEW_CONVERT_EXPR, uint32_type_node, raw));
        fixed = rare.unary(VIEW_CONVERT_EXPR, type, bits);
    } else if (!is_float(type) && test.operands.size() == 1 && is_unary_instruction(statement)) {
        tree operand = test.operands[0];
        fixed = rare.select(rare.compare(UNORDERED_EXPR, operand, operand),
                            rare.binary(PLUS_EXPR, operand, operand), raw);
    }
    tree size = head.unary(ABS_EXPR, type, raw);
    diamond branch(copy, head, {UNGT_EXPR, size, largest_finite(type)}, rare);
    if (fixed != raw)
        replace_value(copy, branch.merge(fixed, raw));
    report_if_first(anchor, test, is_nan);
    remove_statement(anchor);
}

void rewrite_integer_operation(gassign *statement)
{
    switch (gimple_assign_rhs_code(statement)) {
    case FIX_TRUNC_EXPR:
        return rewrite_conversion(statement);
    case TRUNC_DIV_EXPR:
    case TRUNC_MOD_EXPR:
        return rewrite_division(statement);
    case LSHIFT_EXPR:
    case RSHIFT_EXPR:
        return rewrite_shift(statement);
    default:
        return;
    }
}

} // namespace

void rewrite_arithmetic(const std::vector<gimple *> &statements)
{
    std::vector<floating_test> tests;
    for (gimple *statement : statements) {
        if (is_floating_operation(statement) && !is_tested_by_user(statement)) {
            tests.push_back({statement, {}});
            collect_operands(statement, tests.back().operands);
        }
    }
    for (auto test = tests.rbegin(); test != tests.rend(); ++test)
        insert_floating_test(*test);
    for (gimple *statement : statements)
        if (gassign *assignment = dyn_cast<gassign *>(statement))
            rewrite_integer_operation(assignment);
}
