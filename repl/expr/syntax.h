/* syntax.h - the tree that parse.c builds and eval.c walks, and the arithmetic at its nodes. */
#ifndef CUEMU_REPL_EXPR_SYNTAX_H
#define CUEMU_REPL_EXPR_SYNTAX_H

#include "repl/expr/expr.h"

enum operation {
    OP_LITERAL,
    OP_NAME,
    OP_TYPE, /* a name and its stars */
    OP_CALL, /* of the built-in function `name` */
    OP_CAST,
    OP_SIZEOF,
    OP_MEMBER,
    OP_INDEX,
    OP_REPEAT, /* a@n */
    OP_DEREFERENCE,
    OP_ADDRESS,
    OP_NEGATE,
    OP_PLUS,
    OP_NOT,
    OP_COMPLEMENT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_ADD,
    OP_SUBTRACT,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_XOR,
    OP_BIT_OR,
    OP_LESS,
    OP_GREATER,
    OP_LESS_EQUAL,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_AND,
    OP_OR,
    OP_CHOOSE,
    OP_ASSIGN,
};

struct expr {
    enum operation operation;
    enum operation combine; /* of an assignment: OP_ADD for +=, and OP_ASSIGN for plain = */
    struct expr *operands[3];
    char *name;
    unsigned stars;
    unsigned depth;
    struct binding binding;
    struct value literal;
};

struct basic_types {
    const struct type *boolean, *character, *int32, *uint32, *int64, *uint64, *float32, *float64;
};

const struct basic_types *basic_types(void);

/* Reads the number or character constant at *text, and moves past it. */
bool literal_parse(const char **text, struct value *value, struct error *error);

/* These take loaded values, and leave the result in the first. */
bool arithmetic_convert(struct value *value, const struct type *type, struct error *error);
bool arithmetic_unary(enum operation operation, struct value *value, struct error *error);
bool arithmetic_binary(enum operation operation, struct value *left, const struct value *right,
                       struct error *error);
bool arithmetic_call(const char *name, struct value *first, const struct value *second,
                     struct error *error);

/* The type in which two numbers meet. */
const struct type *arithmetic_common_type(const struct type *left, const struct type *right);
bool arithmetic_is_integer(const struct type *type);
bool arithmetic_is_comparison(enum operation operation);

#endif
