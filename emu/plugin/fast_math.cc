#include "fast_math.h"

#include "arithmetic_marks.h"
#include "emit.h"
#include "library.h"

#include <cuemu/device/instruction_calls.h>

namespace
{

fast_math_choice fast_math;

bool is_single(tree value)
{
    return value && SCALAR_FLOAT_TYPE_P(TREE_TYPE(value)) && TYPE_PRECISION(TREE_TYPE(value)) == 32;
}

bool calls_maths(const gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    return callee && library_role_of(callee) == library_role::maths;
}

/* Moving a float, or only its sign, leaves a subnormal as it is. So do the 16-bit conversions. */
bool computes(const gimple *statement)
{
    static const std::set<std::string> intrinsics = {
        "double_to_float", "extreme", "fast",    "float_operation", "float_to_integer",
        "fmaxf",           "fminf",   "lengthf", "rcbrtf",          "rsqrtf",
    };
    if (is_gimple_assign(statement))
        return !gimple_assign_single_p(statement) && gimple_assign_rhs_code(statement) != COND_EXPR;
    if (calls_maths(statement))
        return plain_name(gimple_call_fndecl(statement)) != "copysignf";
    return is_a<const gcond *>(statement) || intrinsics.count(runtime_name(statement));
}

tree flushed(sequence &code, tree value)
{
    auto mask = [](uint32_t bits) { return build_int_cstu(uint32_type_node, bits); };
    tree bits = code.unary(VIEW_CONVERT_EXPR, uint32_type_node, value);
    tree is_tiny =
        code.compare(EQ_EXPR, code.binary(BIT_AND_EXPR, bits, mask(0x7f800000)), mask(0));
    tree sign = code.binary(BIT_AND_EXPR, bits, mask(0x80000000));
    return code.unary(VIEW_CONVERT_EXPR, TREE_TYPE(value), code.select(is_tiny, sign, bits));
}

void flush_operands(gimple *statement)
{
    sequence code(statement);
    for (unsigned i = is_a<gcond *>(statement) ? 0 : 1; i < gimple_num_ops(statement); i++) {
        tree operand = gimple_op(statement, i);
        if (!is_single(operand))
            continue;
        gimple_set_op(statement, i, flushed(code, code.load(operand)));
    }
    code.insert_before(statement);
    update_stmt(statement);
}

/* The arguments of cuemu_rt_flush_least_normal, or none if the result is exact when it is tiny. */
std::vector<tree> inexact_operation(const gimple *statement)
{
    tree nearest = word(CUEMU_ROUND_rn), multiply = word(CUEMU_OPERATION_MUL);
    tree one = build_one_cst(double_type_node);
    if (is_gimple_assign(statement)) {
        const tree_code code = gimple_assign_rhs_code(statement);
        tree a = gimple_assign_rhs1(statement);
        if (code == MULT_EXPR || code == RDIV_EXPR)
            return {code == MULT_EXPR ? multiply : word(CUEMU_OPERATION_DIV), nearest, a,
                    gimple_assign_rhs2(statement), one};
        if (CONVERT_EXPR_CODE_P(code) && TYPE_PRECISION(TREE_TYPE(a)) > 32)
            return {multiply, nearest, a, one, one};
        return {};
    }
    auto argument = [statement](unsigned i) { return gimple_call_arg(statement, i); };
    if (gimple_call_builtin_p(statement, BUILT_IN_FMAF))
        return {word(CUEMU_OPERATION_FMA), nearest, argument(0), argument(1), argument(2)};
    if (runtime_name(statement) == "float_operation")
        return {argument(1), argument(2), argument(3), argument(4), argument(5)};
    if (runtime_name(statement) == "double_to_float")
        return {multiply, argument(1), argument(0), one, one};
    return {};
}

/* Rounding among the subnormals may have lifted to the least normal float what a GPU flushes. */
void reconsider_least_normal(gimple *statement, tree raw, gimple *user)
{
    const std::vector<tree> operation = inexact_operation(statement);
    if (operation.empty())
        return;
    sequence head(statement), rare(statement);
    tree bits = head.unary(VIEW_CONVERT_EXPR, uint32_type_node, raw);
    tree size = head.binary(BIT_AND_EXPR, bits, build_int_cstu(uint32_type_node, 0x7fffffff));
    tree settled =
        rare.call(RUNTIME(cuemu_rt_flush_least_normal),
                  {operation[0], operation[1], operation[2], operation[3], operation[4]});
    const condition is_least = {EQ_EXPR, size, build_int_cstu(uint32_type_node, 0x00800000)};
    replace_value(user, diamond(user, head, is_least, rare).merge(settled, raw));
}

void flush_result(gimple *statement)
{
    tree result = gimple_get_lhs(statement);
    if (!is_single(result))
        return;
    tree raw = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(result)));
    gimple_set_lhs(statement, raw);
    update_stmt(statement);
    sequence code(statement);
    tree settled = make_ssa_name(TREE_TYPE(raw));
    gassign *copy = gimple_build_assign(settled, raw);
    code.add(copy);
    code.store(result, flushed(code, settled));
    code.insert_after(statement);
    reconsider_least_normal(statement, raw, copy);
}

/* It gets no site, because rewrite_arithmetic has already put a test for NaNs after it. */
gimple *call_fast(gimple *statement, cuemu_fast_function function, tree x, tree y)
{
    sequence code(statement);
    tree result = code.call(RUNTIME(cuemu_rt_fast), {null_pointer_node, word(function), x, y});
    gimple *call = SSA_NAME_DEF_STMT(result);
    tree target = gimple_get_lhs(statement);
    gimple_set_lhs(statement, make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(target))));
    code.store(target, result);
    code.insert_before(statement);
    remove_statement(statement);
    return call;
}

/* The statement that now does the work. sincosf stays, since __sinf and __cosf are exact here. */
gimple *substitute(gimple *statement)
{
    static const std::map<std::string, cuemu_fast_function> functions = {
        {"cosf", CUEMU_FAST_COS},     {"exp10f", CUEMU_FAST_EXP10}, {"expf", CUEMU_FAST_EXP},
        {"log10f", CUEMU_FAST_LOG10}, {"log2f", CUEMU_FAST_LOG2},   {"logf", CUEMU_FAST_LOG},
        {"powf", CUEMU_FAST_POW},     {"sinf", CUEMU_FAST_SIN},     {"tanf", CUEMU_FAST_TAN},
        {"tanhf", CUEMU_FAST_TANH},
    };
    if (!is_single(gimple_get_lhs(statement)))
        return statement;
    if (fast_math.division && is_gimple_assign(statement) &&
        gimple_assign_rhs_code(statement) == RDIV_EXPR)
        return call_fast(statement, CUEMU_FAST_DIVIDE, gimple_assign_rhs1(statement),
                         gimple_assign_rhs2(statement));
    if (!fast_math.functions || !calls_maths(statement))
        return statement;
    auto found = functions.find(plain_name(gimple_call_fndecl(statement)));
    if (found == functions.end())
        return statement;
    return call_fast(statement, found->second, gimple_call_arg(statement, 0),
                     gimple_call_arg(statement, gimple_call_num_args(statement) - 1));
}

} // namespace

void choose_fast_math(fast_math_choice choice)
{
    fast_math = choice;
}

bool flushes_subnormals(const gimple *statement)
{
    const arithmetic_mark mark = arithmetic_mark_of(statement);
    return mark.is_instruction ? mark.has_ftz : fast_math.flushes;
}

void rewrite_fast_math(const std::vector<gimple *> &statements)
{
    for (gimple *statement : statements) {
        if (!arithmetic_mark_of(statement).is_instruction)
            statement = substitute(statement);
        if (flushes_subnormals(statement) && computes(statement)) {
            flush_operands(statement);
            flush_result(statement);
        }
    }
}
