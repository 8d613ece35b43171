/* eval.c - walking an expression's tree. */
#include "repl/expr/syntax.h"

#include "base/alloc.h"
#include "symbols/value.h"

#include <string.h>

static bool load(struct expr *expr, const struct environment *environment, struct value *value,
                 struct error *error)
{
    return expr_evaluate(expr, environment, value, error) && value_load(value, environment, error);
}

static bool load_tested(struct expr *expr, const struct environment *environment,
                        struct value *value, struct error *error)
{
    return expr_evaluate(expr, environment, value, error) &&
           value_load_single(value, environment, error);
}

static bool load_integer(struct expr *expr, const struct environment *environment, const char *what,
                         int64_t *number, struct error *error)
{
    struct value value;
    if (!load(expr, environment, &value, error))
        return false;
    if (!arithmetic_is_integer(value.type))
        return FAIL(error, "%s must be an integer, not '%s'", what, value.type->name);
    if (value.never_written)
        return FAIL(error, "%s was never written", what);
    *number = (int64_t)value_to_integer(value.type, value.bytes);
    return true;
}

static bool dereference(struct value *value, const struct environment *environment,
                        struct error *error)
{
    if (value->type->kind == TYPE_ARRAY && value->home == VALUE_HELD) {
        value->type = value->type->target;
        return true;
    }
    if (!value_load(value, environment, error))
        return false;
    const struct type *type = value->type;
    if (type->kind != TYPE_POINTER)
        return FAIL(error, "'%s' is not a pointer", type->name);
    if (type->target->kind == TYPE_VOID || type->target->kind == TYPE_FUNCTION)
        return FAIL(error, "cannot follow a '%s': cast it first", type->name);
    if (value->never_written)
        return FAIL(error, "the pointer was never written");
    *value = value_at(type->target, value_to_integer(type, value->bytes));
    return true;
}

static bool evaluate_index(struct expr *expr, const struct environment *environment,
                           struct value *value, struct error *error)
{
    int64_t index;
    if (!expr_evaluate(expr->operands[0], environment, value, error) ||
        !load_integer(expr->operands[1], environment, "the index", &index, error))
        return false;
    /* No operator[] can be called, but that of std::array and its like is easily guessed. */
    const struct type_member *only = value->type->member_count == 1 ? value->type->members : NULL;
    if (only && only->name && only->type->kind == TYPE_ARRAY &&
        !value_member(value, only->name, error))
        return false;
    bool is_array = value->type->kind == TYPE_ARRAY;
    if (is_array && value->home == VALUE_HELD && (uint64_t)index >= value->type->count)
        return FAIL(error, "'%s' has no element %lld", value->type->name, (long long)index);
    bool never_written = is_array && value->never_written;
    value->is_range = false;
    if (!dereference(value, environment, error))
        return false;
    uint64_t offset = (uint64_t)index * value->type->size;
    value->never_written = never_written;
    value->address += offset;
    if (value->home == VALUE_HELD) {
        value->held += offset;
        if (value->held_written)
            value->held_written += offset;
    }
    return true;
}

/* As in gdb, . and -> each do the other's job. */
static bool evaluate_member(struct expr *expr, const struct environment *environment,
                            struct value *value, struct error *error)
{
    if (!expr_evaluate(expr->operands[0], environment, value, error))
        return false;
    if (value->type->kind == TYPE_ARRAY)
        return FAIL(error, "'%s' has no member '%s'; name an element", value->type->name,
                    expr->name);
    bool points = value->type->kind == TYPE_POINTER;
    return (!points || dereference(value, environment, error)) &&
           value_member(value, expr->name, error) && value_follow(value, environment, error);
}

static bool evaluate_repeat(struct expr *expr, const struct environment *environment,
                            struct value *value, struct error *error)
{
    int64_t count;
    if (!expr_evaluate(expr->operands[0], environment, value, error) ||
        !load_integer(expr->operands[1], environment, "the count after @", &count, error))
        return false;
    if (value->home != VALUE_IN_MEMORY || value->bit_size || !value->type->size)
        return FAIL(error, "only a value in memory can be extended with @");
    if (count < 1 || (uint64_t)count > ((uint64_t)1 << 40) / value->type->size)
        return FAIL(error, "%lld is no possible count after @", (long long)count);
    value->type = type_array_of(value->type, count);
    value->is_range = true;
    return true;
}

static bool evaluate_address(struct expr *expr, const struct environment *environment,
                             struct value *value, struct error *error)
{
    if (!expr_evaluate(expr->operands[0], environment, value, error))
        return false;
    if (value->home != VALUE_IN_MEMORY || value->bit_size)
        return FAIL(error, "that value has no address");
    *value = value_of_integer(type_pointer_to(value->type), value->address);
    return true;
}

static const struct type *named_type(const struct expr *expr, const struct environment *environment,
                                     struct error *error)
{
    const struct type *type = environment->find_type(environment->context, expr->name);
    if (!type)
        error_set(error, "no type named \"%s\" in current context", expr->name);
    for (unsigned i = 0; type && i < expr->stars; i++)
        type = type_pointer_to(type);
    return type;
}

static bool evaluate_cast(struct expr *expr, const struct environment *environment,
                          struct value *value, struct error *error)
{
    const struct type *type = named_type(expr->operands[0], environment, error);
    if (!type || !expr_evaluate(expr->operands[1], environment, value, error))
        return false;
    if (!type_is_scalar(type) && type->size && value->home == VALUE_IN_MEMORY) {
        *value = value_at(type, value->address);
        return true;
    }
    return value_load(value, environment, error) && arithmetic_convert(value, type, error);
}

static bool evaluate_logical(struct expr *expr, const struct environment *environment,
                             struct value *value, struct error *error)
{
    if (!load_tested(expr->operands[0], environment, value, error))
        return false;
    bool never_written = value->never_written;
    if (value_is_true(value) == (expr->operation == OP_AND) &&
        !load_tested(expr->operands[1], environment, value, error))
        return false;
    never_written |= value->never_written;
    *value = value_of_integer(basic_types()->int32, value_is_true(value));
    value->never_written = never_written;
    return true;
}

static bool is_number(const struct type *type)
{
    return type && type_is_scalar(type) && type->kind != TYPE_POINTER;
}

static bool evaluate_choice(struct expr *expr, const struct environment *environment,
                            struct value *value, struct error *error)
{
    struct value condition;
    if (!load_tested(expr->operands[0], environment, &condition, error))
        return false;
    bool first = value_is_true(&condition);
    if (!expr_evaluate(expr->operands[first ? 1 : 2], environment, value, error))
        return false;
    value->never_written |= condition.never_written;
    const struct type *other = expr_type(expr->operands[first ? 2 : 1], environment, NULL);
    if (other == value->type || !is_number(other) || !is_number(value->type))
        return true;
    return value_load(value, environment, error) &&
           arithmetic_convert(value, arithmetic_common_type(value->type, other), error);
}

static bool store_bit_field(const struct value *target, const struct value *value,
                            const struct environment *environment, struct error *error)
{
    unsigned char bytes[sizeof value->bytes] = {0};
    bool written[sizeof bytes];
    size_t size = (target->bit_offset + target->bit_size + 7) / 8;
    struct type_member member = {
        .type = target->type, .bit_offset = target->bit_offset, .bit_size = target->bit_size};
    if (target->bit_size > 64)
        return FAIL(error, "bit-fields of more than 64 bits are not supported");
    if (!environment->read(environment->context, target->address, bytes, written, size, error))
        return false;
    value_set_bits(&member, bytes, value_to_integer(value->type, value->bytes));
    return environment->write(environment->context, target->address, bytes, size, error);
}

static bool has_same_layout(const struct type *a, const struct type *b)
{
    if (a->kind != b->kind || a->size != b->size || a->member_count != b->member_count)
        return false;
    for (size_t i = 0; i < a->member_count; i++)
        if (!has_same_layout(a->members[i].type, b->members[i].type))
            return false;
    return a->kind != TYPE_ARRAY || has_same_layout(a->target, b->target);
}

static bool store_aggregate(const struct value *target, const struct value *value,
                            const struct environment *environment, struct error *error)
{
    const struct type *type = target->type;
    struct contents contents;
    if (!has_same_layout(type, value->type) || !type->size)
        return FAIL(error, "cannot assign '%s' to '%s'", value->type->name, type->name);
    if (!value_contents(value, environment, &contents, error))
        return false;
    bool stored = environment->write(environment->context, target->address, contents.bytes,
                                     type->size, error);
    contents_free(&contents);
    return stored;
}

static bool store(const struct value *target, struct value *value,
                  const struct environment *environment, struct error *error)
{
    if (target->home != VALUE_IN_MEMORY)
        return FAIL(error, "the left side of the assignment is not in memory");
    if (!type_is_scalar(target->type))
        return store_aggregate(target, value, environment, error);
    if (!value_load(value, environment, error) || !arithmetic_convert(value, target->type, error))
        return false;
    if (value->never_written)
        return FAIL(error, "the right side of the assignment was never written");
    if (target->bit_size)
        return store_bit_field(target, value, environment, error);
    return environment->write(environment->context, target->address, value->bytes,
                              target->type->size, error);
}

static bool may_assign(const struct environment *environment, struct error *error)
{
    return environment->write ||
           FAIL(error, "an assignment is not allowed here; to compare, write ==");
}

static bool evaluate_assignment(struct expr *expr, const struct environment *environment,
                                struct value *value, struct error *error)
{
    struct expr *left = expr->operands[0];
    struct value right;
    if (!may_assign(environment, error) ||
        !expr_evaluate(expr->operands[1], environment, &right, error))
        return false;
    bool is_convenience = left->operation == OP_NAME && left->name[0] == '$';
    bool combines = expr->combine != OP_ASSIGN;
    if ((combines || !is_convenience) && !expr_evaluate(left, environment, value, error))
        return false;
    if (combines) {
        struct value result = *value;
        if (!value_load(&result, environment, error) || !value_load(&right, environment, error) ||
            !arithmetic_binary(expr->combine, &result, &right, error))
            return false;
        right = result;
    }
    if (is_convenience)
        return environment->set_variable(environment->context, left->name, &right, error) &&
               expr_evaluate(left, environment, value, error);
    if (!store(value, &right, environment, error))
        return false;
    value->never_written = false;
    return true;
}

static bool evaluate_call(struct expr *expr, const struct environment *environment,
                          struct value *value, struct error *error)
{
    struct expr *first = expr->operands[0], *second = expr->operands[1];
    struct value other;
    return (!first || load_tested(first, environment, value, error)) &&
           (!second || load_tested(second, environment, &other, error)) &&
           arithmetic_call(expr->name, first ? value : NULL, second ? &other : NULL, error);
}

static bool load_operand(enum operation operation, struct value *value, const struct type *other,
                         const struct environment *environment, struct error *error)
{
    if (arithmetic_is_comparison(operation) && other->kind != TYPE_POINTER)
        return value_load_single(value, environment, error);
    return value_load(value, environment, error);
}

static bool evaluate_binary(struct expr *expr, const struct environment *environment,
                            struct value *value, struct error *error)
{
    struct value right;
    return expr_evaluate(expr->operands[0], environment, value, error) &&
           expr_evaluate(expr->operands[1], environment, &right, error) &&
           load_operand(expr->operation, value, right.type, environment, error) &&
           load_operand(expr->operation, &right, value->type, environment, error) &&
           arithmetic_binary(expr->operation, value, &right, error);
}

bool expr_evaluate(struct expr *expr, const struct environment *environment, struct value *value,
                   struct error *error)
{
    switch (expr->operation) {
    case OP_LITERAL:
        *value = expr->literal;
        return true;
    case OP_NAME:
        return environment->lookup(environment->context, expr->name, &expr->binding, value,
                                   error) &&
               value_follow(value, environment, error);
    case OP_TYPE:
        return FAIL(error, "\"%s\" is a type, not a value", expr->name);
    case OP_CALL:
        return evaluate_call(expr, environment, value, error);
    case OP_CAST:
        return evaluate_cast(expr, environment, value, error);
    case OP_SIZEOF: {
        const struct type *type = expr_type(expr->operands[0], environment, error);
        *value = value_of_integer(basic_types()->uint64, type ? type->size : 0);
        return type != NULL;
    }
    case OP_MEMBER:
        return evaluate_member(expr, environment, value, error);
    case OP_INDEX:
        return evaluate_index(expr, environment, value, error);
    case OP_REPEAT:
        return evaluate_repeat(expr, environment, value, error);
    case OP_DEREFERENCE:
        return expr_evaluate(expr->operands[0], environment, value, error) &&
               dereference(value, environment, error);
    case OP_ADDRESS:
        return evaluate_address(expr, environment, value, error);
    case OP_NEGATE:
    case OP_PLUS:
    case OP_NOT:
    case OP_COMPLEMENT:
        return load_tested(expr->operands[0], environment, value, error) &&
               arithmetic_unary(expr->operation, value, error);
    case OP_AND:
    case OP_OR:
        return evaluate_logical(expr, environment, value, error);
    case OP_CHOOSE:
        return evaluate_choice(expr, environment, value, error);
    case OP_ASSIGN:
        return evaluate_assignment(expr, environment, value, error);
    default:
        return evaluate_binary(expr, environment, value, error);
    }
}

/* Memory that cannot be read stands in as ones, so that only a type's own faults are errors. */
static bool read_anything(void *context, uint64_t address, void *to, bool *written, size_t size,
                          struct error *error)
{
    const struct environment *real = context;
    (void)error;
    if (!real->read(real->context, address, to, written, size, NULL) || !written[0])
        memset(to, 1, size);
    memset(written, true, size);
    return true;
}

static bool lookup_anything(void *context, const char *name, struct binding *binding,
                            struct value *value, struct error *error)
{
    const struct environment *real = context;
    if (!real->lookup(real->context, name, binding, value, error))
        return false;
    value->never_written = false;
    return true;
}

static const struct type *find_real_type(void *context, const char *name)
{
    const struct environment *real = context;
    return real->find_type(real->context, name);
}

const struct type *expr_type(struct expr *expr, const struct environment *environment,
                             struct error *error)
{
    if (expr->operation == OP_TYPE)
        return named_type(expr, environment, error);
    struct environment real = *environment;
    struct environment lenient = {&real, lookup_anything, find_real_type, read_anything, NULL,
                                  NULL};
    struct value value = {0};
    if (expr_evaluate(expr, &lenient, &value, error))
        return value.type;
    return expr->operation == OP_NAME ? environment->find_type(environment->context, expr->name)
                                      : NULL;
}

static bool check_member(struct expr *expr, const struct environment *environment,
                         struct error *error)
{
    const struct type *type = expr_type(expr->operands[0], environment, NULL);
    if (type && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY))
        type = type->target;
    if (!type || (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION))
        return true;
    struct value value = value_at(type, 0);
    return value_member(&value, expr->name, error);
}

bool expr_check_names(struct expr *expr, const struct environment *environment, struct error *error)
{
    struct value value;
    for (size_t i = 0; i < COUNT_OF(expr->operands); i++)
        if (expr->operands[i] && !expr_check_names(expr->operands[i], environment, error))
            return false;
    switch (expr->operation) {
    case OP_NAME:
        return environment->lookup(environment->context, expr->name, &expr->binding, &value,
                                   error) ||
               environment->find_type(environment->context, expr->name);
    case OP_TYPE:
        return named_type(expr, environment, error) != NULL;
    case OP_MEMBER:
        return !expr->operands[0] || check_member(expr, environment, error);
    case OP_ASSIGN:
        return may_assign(environment, error);
    default:
        return true;
    }
}
