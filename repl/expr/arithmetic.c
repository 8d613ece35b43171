/* arithmetic.c - C's conversions and operators, on values that are already loaded. */
#include "repl/expr/syntax.h"

#include "symbols/value.h"

#include <math.h>
#include <string.h>

const struct basic_types *basic_types(void)
{
    static struct basic_types types;
    if (!types.boolean)
        types = (struct basic_types){
            type_builtin("bool"),         type_builtin("char"),   type_builtin("int"),
            type_builtin("unsigned int"), type_builtin("long"),   type_builtin("unsigned long"),
            type_builtin("float"),        type_builtin("double"),
        };
    return &types;
}

bool arithmetic_is_integer(const struct type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL || type->kind == TYPE_ENUM;
}

static uint64_t bits_of(const struct value *value)
{
    return value_to_integer(value->type, value->bytes);
}

double value_as_double(const struct value *value)
{
    if (value_is_floating(value->type))
        return value_to_double(value->type, value->bytes);
    return value->type->is_signed ? (double)(int64_t)bits_of(value) : (double)bits_of(value);
}

bool value_is_true(const struct value *value)
{
    return value_is_floating(value->type) ? value_as_double(value) != 0 : bits_of(value) != 0;
}

static void set_integer(struct value *value, const struct type *type, uint64_t number)
{
    bool never_written = value->never_written;
    *value = value_of_integer(type, number);
    value->never_written = never_written;
}

static void set_real(struct value *value, const struct type *type, double number)
{
    set_integer(value, type, 0);
    value_from_double(type, number, value->bytes);
}

/* As a GPU converts: to the nearest number that the type has, and NaN to 0. */
static uint64_t saturate(double number, const struct type *type)
{
    int bits = type->size <= 4 ? 32 : 64;
    uint64_t highest = UINT64_MAX >> (64 - bits + type->is_signed);
    double limit = ldexp(1, bits - type->is_signed);
    if (isnan(number))
        return 0;
    if (number >= limit)
        return highest;
    if (!type->is_signed)
        return number > 0 ? (uint64_t)number : 0;
    return number <= -limit ? ~highest : (uint64_t)(int64_t)number;
}

bool arithmetic_convert(struct value *value, const struct type *type, struct error *error)
{
    const struct type *from = value->type;
    bool mixes_pointer_and_real = (value_is_floating(from) && type->kind == TYPE_POINTER) ||
                                  (value_is_floating(type) && from->kind == TYPE_POINTER);
    if (!type_is_scalar(type) || type->size > sizeof value->bytes || mixes_pointer_and_real)
        return FAIL(error, "cannot convert '%s' to '%s'", from->name, type->name);
    if (type->kind == TYPE_BOOL)
        set_integer(value, type, value_is_true(value));
    else if (value_is_floating(type))
        set_real(value, type, value_as_double(value));
    else
        set_integer(value, type,
                    value_is_floating(from) ? saturate(value_as_double(value), type)
                                            : bits_of(value));
    return true;
}

static const struct type *promoted(const struct type *type)
{
    const struct basic_types *types = basic_types();
    if (value_is_floating(type))
        return type->size > 4 ? types->float64 : types->float32;
    if (type->size > 4)
        return type->is_signed ? types->int64 : types->uint64;
    return type->size == 4 && !type->is_signed ? types->uint32 : types->int32;
}

const struct type *arithmetic_common_type(const struct type *left, const struct type *right)
{
    left = promoted(left);
    right = promoted(right);
    if (value_is_floating(left) != value_is_floating(right))
        return value_is_floating(left) ? left : right;
    if (left->size != right->size)
        return left->size > right->size ? left : right;
    return left->is_signed ? right : left;
}

bool arithmetic_unary(enum operation operation, struct value *value, struct error *error)
{
    const struct type *type = promoted(value->type);
    if (operation == OP_NOT) {
        set_integer(value, basic_types()->int32, !value_is_true(value));
    } else if (value->type->kind == TYPE_POINTER ||
               (value_is_floating(type) && operation == OP_COMPLEMENT)) {
        return FAIL(error, "that operator does not take '%s'", value->type->name);
    } else if (value_is_floating(type)) {
        double number = value_as_double(value);
        set_real(value, type, operation == OP_NEGATE ? -number : number);
    } else {
        uint64_t bits = bits_of(value);
        set_integer(value, type,
                    operation == OP_NEGATE ? -bits
                    : operation == OP_PLUS ? bits
                                           : ~bits);
    }
    return true;
}

bool arithmetic_is_comparison(enum operation operation)
{
    return operation >= OP_LESS && operation <= OP_NOT_EQUAL;
}

static void compare(enum operation operation, struct value *result, bool less, bool equal,
                    bool greater)
{
    bool holds = operation == OP_LESS            ? less
                 : operation == OP_GREATER       ? greater
                 : operation == OP_LESS_EQUAL    ? less || equal
                 : operation == OP_GREATER_EQUAL ? greater || equal
                                                 : equal == (operation == OP_EQUAL);
    set_integer(result, basic_types()->int32, holds);
}

/* A double has room enough that rounding its result to a float gives the float operation's. */
static bool real_binary(enum operation operation, struct value *left, double b, struct error *error)
{
    double a = value_as_double(left);
    if (arithmetic_is_comparison(operation))
        compare(operation, left, a<b, a == b, a> b);
    else if (operation == OP_ADD || operation == OP_SUBTRACT)
        set_real(left, left->type, operation == OP_ADD ? a + b : a - b);
    else if (operation == OP_MULTIPLY || operation == OP_DIVIDE)
        set_real(left, left->type, operation == OP_MULTIPLY ? a * b : a / b);
    else
        return FAIL(error, "that operator takes integers, not '%s'", left->type->name);
    return true;
}

static uint64_t divide(uint64_t a, uint64_t b, bool is_signed)
{
    if (!is_signed)
        return a / b;
    return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static bool integer_binary(enum operation operation, struct value *left, uint64_t b,
                           struct error *error)
{
    uint64_t a = bits_of(left), result;
    bool is_signed = left->type->is_signed;
    switch (operation) {
    case OP_ADD:
        result = a + b;
        break;
    case OP_SUBTRACT:
        result = a - b;
        break;
    case OP_MULTIPLY:
        result = a * b;
        break;
    case OP_DIVIDE:
    case OP_REMAINDER:
        if (b == 0)
            return FAIL(error, "division by zero");
        result = divide(a, b, is_signed);
        if (operation == OP_REMAINDER)
            result = a - result * b;
        break;
    case OP_BIT_AND:
        result = a & b;
        break;
    case OP_BIT_XOR:
        result = a ^ b;
        break;
    case OP_BIT_OR:
        result = a | b;
        break;
    default: {
        bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
        compare(operation, left, less, a == b, !less && a != b);
        return true;
    }
    }
    set_integer(left, left->type, result);
    return true;
}

/* As on a GPU, a shift by the whole width or more leaves only the sign. */
static bool shift(enum operation operation, struct value *left, const struct value *right,
                  struct error *error)
{
    if (!arithmetic_is_integer(left->type) || !arithmetic_is_integer(right->type))
        return FAIL(error, "a shift takes integers");
    const struct type *type = promoted(left->type);
    uint64_t a = bits_of(left), count = bits_of(right);
    uint64_t sign = operation == OP_SHIFT_RIGHT && type->is_signed && (int64_t)a < 0 ? ~0ull : 0;
    if (count >= type->size * 8)
        set_integer(left, type, sign);
    else
        set_integer(left, type,
                    operation == OP_SHIFT_LEFT ? a << count : ((a ^ sign) >> count) ^ sign);
    return true;
}

static uint64_t stride_of(const struct type *pointer)
{
    return pointer->target->size ? pointer->target->size : 1;
}

static bool pointer_binary(enum operation operation, struct value *left, const struct value *right,
                           struct error *error)
{
    bool left_points = left->type->kind == TYPE_POINTER;
    const struct type *pointer = left_points ? left->type : right->type;
    const struct type *other = left_points ? right->type : left->type;
    uint64_t a = bits_of(left), b = bits_of(right), stride = stride_of(pointer);
    bool by_integer = arithmetic_is_integer(other);
    if (arithmetic_is_comparison(operation) && !value_is_floating(other))
        compare(operation, left, a<b, a == b, a> b);
    else if (operation == OP_ADD && by_integer)
        set_integer(left, pointer, left_points ? a + b * stride : b + a * stride);
    else if (operation == OP_SUBTRACT && by_integer && left_points)
        set_integer(left, pointer, a - b * stride);
    else if (operation == OP_SUBTRACT && other->kind == TYPE_POINTER && stride_of(other) == stride)
        set_integer(left, basic_types()->int64, divide(a - b, stride, true));
    else if (by_integer && (operation == OP_BIT_AND || operation == OP_REMAINDER))
        return FAIL(error, "cast the pointer to an integer first: (size_t)pointer");
    else
        return FAIL(error, "that operator does not take '%s' and '%s'", left->type->name,
                    right->type->name);
    return true;
}

bool arithmetic_binary(enum operation operation, struct value *left, const struct value *right,
                       struct error *error)
{
    left->never_written |= right->never_written;
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER)
        return pointer_binary(operation, left, right, error);
    if (operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT)
        return shift(operation, left, right, error);
    const struct type *type = arithmetic_common_type(left->type, right->type);
    struct value second = *right;
    if (!arithmetic_convert(left, type, error) || !arithmetic_convert(&second, type, error))
        return false;
    return value_is_floating(type) ? real_binary(operation, left, value_as_double(&second), error)
                                   : integer_binary(operation, left, bits_of(&second), error);
}

static bool choose_extreme(enum operation better, struct value *first, const struct value *second,
                           struct error *error)
{
    const struct type *type = arithmetic_common_type(first->type, second->type);
    struct value test = *second;
    if (!arithmetic_binary(better, &test, first, error))
        return false;
    if (value_is_true(&test) || isnan(value_as_double(first)))
        *first = *second;
    first->never_written = test.never_written;
    return arithmetic_convert(first, type, error);
}

static bool is_named(const char *name, const char *plain, const char *single)
{
    return strcmp(name, plain) == 0 || strcmp(name, single) == 0;
}

bool arithmetic_call(const char *name, struct value *first, const struct value *second,
                     struct error *error)
{
    double number = first ? value_as_double(first) : 0;
    bool unary = first && !second;
    const struct value *pointer = second && second->type->kind == TYPE_POINTER ? second : first;
    if (pointer && pointer->type->kind == TYPE_POINTER)
        return FAIL(error, "a number is needed in %s(), not '%s'; name an element", name,
                    pointer->type->name);
    if (unary && strcmp(name, "isnan") == 0)
        set_integer(first, basic_types()->int32, isnan(number) != 0);
    else if (unary && strcmp(name, "isinf") == 0)
        set_integer(first, basic_types()->int32, isinf(number) != 0);
    else if (unary && strcmp(name, "isfinite") == 0)
        set_integer(first, basic_types()->int32, isfinite(number) != 0);
    else if (unary && (strcmp(name, "abs") == 0 || is_named(name, "fabs", "fabsf")))
        return arithmetic_unary(signbit(number) ? OP_NEGATE : OP_PLUS, first, error);
    else if (first && second && is_named(name, "min", "fminf"))
        return choose_extreme(OP_LESS, first, second, error);
    else if (first && second && is_named(name, "max", "fmaxf"))
        return choose_extreme(OP_GREATER, first, second, error);
    else
        return FAIL(error,
                    "cannot call '%s': an expression may use only isnan(x), isinf(x), "
                    "isfinite(x), abs(x), min(x, y) and max(x, y)",
                    name);
    return true;
}
