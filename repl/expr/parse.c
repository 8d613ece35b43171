/* parse.c - C expressions by recursive descent, with gdb's `@` and `$` names.
 *
 * A function that fails returns NULL, having freed what it was given.
 */
#include "repl/expr/syntax.h"

#include "base/alloc.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    const char *at;
    unsigned depth;
    const struct environment *environment;
    struct error *error;
};

struct infix {
    const char *spelling;
    enum operation operation;
    int precedence;
    bool combines; /* it has a form with = after it */
};

/* A spelling comes before any that it begins with. */
static const struct infix infixes[] = {
    {"||", OP_OR, 1, false},         {"&&", OP_AND, 2, false},
    {"==", OP_EQUAL, 6, false},      {"!=", OP_NOT_EQUAL, 6, false},
    {"<<", OP_SHIFT_LEFT, 8, true},  {">>", OP_SHIFT_RIGHT, 8, true},
    {"<=", OP_LESS_EQUAL, 7, false}, {">=", OP_GREATER_EQUAL, 7, false},
    {"|", OP_BIT_OR, 3, true},       {"^", OP_BIT_XOR, 4, true},
    {"&", OP_BIT_AND, 5, true},      {"<", OP_LESS, 7, false},
    {">", OP_GREATER, 7, false},     {"@", OP_REPEAT, 9, false},
    {"+", OP_ADD, 10, true},         {"-", OP_SUBTRACT, 10, true},
    {"*", OP_MULTIPLY, 11, true},    {"/", OP_DIVIDE, 11, true},
    {"%", OP_REMAINDER, 11, true},
};

static struct expr *parse_assignment(struct parser *parser);
static struct expr *parse_unary(struct parser *parser);

void expr_free(struct expr *expr)
{
    if (!expr)
        return;
    for (size_t i = 0; i < COUNT_OF(expr->operands); i++)
        expr_free(expr->operands[i]);
    free(expr->name);
    free(expr);
}

static char peek(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

static bool accept(struct parser *parser, const char *spelling)
{
    peek(parser);
    if (strncmp(parser->at, spelling, strlen(spelling)) != 0)
        return false;
    parser->at += strlen(spelling);
    return true;
}

static struct expr *syntax_error(struct parser *parser, struct expr *discarded)
{
    if (peek(parser))
        error_set(parser->error, "a syntax error in expression, near `%.40s'", parser->at);
    else
        error_set(parser->error, "a syntax error in expression: it ends too soon");
    expr_free(discarded);
    return NULL;
}

static struct expr *too_deep(struct parser *parser, struct expr *discarded)
{
    error_set(parser->error, "the expression is nested more than %d deep", EXPR_MAX_DEPTH);
    expr_free(discarded);
    return NULL;
}

static struct expr *expect(struct parser *parser, struct expr *expr, const char *spelling)
{
    return !expr || accept(parser, spelling) ? expr : syntax_error(parser, expr);
}

static struct expr *leaf(enum operation operation, char *name)
{
    struct expr *expr = alloc_zeroed(1, sizeof *expr);
    expr->operation = operation;
    expr->name = name;
    return expr;
}

/* Gives the node one more operand. Either may be NULL after a failure. */
static struct expr *attach(struct parser *parser, struct expr *expr, struct expr *operand)
{
    if (!expr || !operand) {
        expr_free(expr);
        expr_free(operand);
        return NULL;
    }
    size_t slot = 0;
    while (expr->operands[slot])
        slot++;
    expr->operands[slot] = operand;
    if (operand->depth >= expr->depth)
        expr->depth = operand->depth + 1;
    return expr->depth > EXPR_MAX_DEPTH ? too_deep(parser, expr) : expr;
}

static struct expr *node(struct parser *parser, enum operation operation, struct expr *operand)
{
    return attach(parser, leaf(operation, NULL), operand);
}

static bool starts_name(char letter)
{
    return isalpha((unsigned char)letter) || letter == '_' || letter == '$' || (letter & 0x80);
}

/* Past "<3, float>" if that starts here, and not a comparison; else NULL. */
static const char *skip_template_arguments(const char *at)
{
    if (*at != '<')
        return NULL;
    for (int depth = 0; *at && !strchr("()[]&|=?", *at); at++) {
        depth += (*at == '<') - (*at == '>');
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

static bool starts_qualifier(const char *at)
{
    return at && at[0] == ':' && at[1] == ':' && starts_name(at[2]);
}

/* "x", "$3", "::x", "ns::x" or "tile<4>::x"; NULL if no name comes next. */
static char *parse_name(struct parser *parser)
{
    if (!starts_name(peek(parser)) && !starts_qualifier(parser->at))
        return NULL;
    const char *start = parser->at, *end = start + (*start == ':' ? 2 : 0);
    while (starts_name(*end) || isdigit((unsigned char)*end)) {
        end++;
        const char *qualifier = *end == '<' ? skip_template_arguments(end) : end;
        if (starts_qualifier(qualifier))
            end = qualifier + 2;
    }
    parser->at = end;
    return alloc_format("%.*s", (int)(end - start), start);
}

static void parse_template_arguments(struct parser *parser, struct text *name)
{
    peek(parser);
    const char *end = skip_template_arguments(parser->at);
    if (!end)
        return;
    text_add_bytes(name, parser->at, end - parser->at);
    parser->at = end;
}

/* What has the shape of a type's name, such as "const unsigned int *", or NULL. Sets no error. */
static struct expr *parse_type(struct parser *parser)
{
    struct text name = {0};
    unsigned stars = 0;
    bool shaped = true;
    while (shaped) {
        char *word = parse_name(parser);
        if (!word && name.length && stars < EXPR_MAX_DEPTH && accept(parser, "*")) {
            stars++;
            continue;
        }
        if (!word)
            break;
        if (strcmp(word, "const") != 0 && strcmp(word, "volatile") != 0) {
            shaped = !stars && word[0] != '$' && strcmp(word, "sizeof") != 0;
            text_addf(&name, "%s%s", name.length ? " " : "", word);
            parse_template_arguments(parser, &name);
        }
        free(word);
    }
    if (!shaped || !name.length) {
        text_free(&name);
        return NULL;
    }
    struct expr *type = leaf(OP_TYPE, text_take(&name));
    type->stars = stars;
    return type;
}

static bool is_known_type(const struct parser *parser, const struct expr *type)
{
    const struct environment *environment = parser->environment;
    struct binding binding = {0};
    struct value value;
    return environment->find_type(environment->context, type->name) &&
           !environment->lookup(environment->context, type->name, &binding, &value, NULL);
}

/* "(type)" if that comes next. A lone name is a type if it is known as one, or if an operand
 * follows, as after a template's parameter that only the place of evaluation can resolve. */
static struct expr *parse_parenthesized_type(struct parser *parser)
{
    const char *start = parser->at;
    struct expr *type = accept(parser, "(") ? parse_type(parser) : NULL;
    if (type && accept(parser, ")")) {
        char next = peek(parser);
        bool operand_follows = starts_name(next) || isdigit((unsigned char)next) || next == '(';
        if (type->stars || operand_follows || is_known_type(parser, type))
            return type;
    }
    expr_free(type);
    parser->at = start;
    return NULL;
}

static struct expr *parse_call(struct parser *parser, char *name)
{
    struct expr *call = leaf(OP_CALL, name);
    if (accept(parser, ")"))
        return call;
    call = attach(parser, call, parse_assignment(parser));
    if (call && accept(parser, ","))
        call = attach(parser, call, parse_assignment(parser));
    return expect(parser, call, ")");
}

/* One of PTX's, such as %r5. Where an operand is due, a % can mean nothing else. */
static char *parse_register(struct parser *parser)
{
    const char *const start = parser->at;
    if (!starts_name(start[1]))
        return NULL;
    do
        parser->at++;
    while (starts_name(*parser->at) || isdigit((unsigned char)*parser->at));
    return alloc_format("%.*s", (int)(parser->at - start), start);
}

static struct expr *parse_primary(struct parser *parser)
{
    char next = peek(parser);
    if (accept(parser, "("))
        return expect(parser, parse_assignment(parser), ")");
    if (isdigit((unsigned char)next) || next == '\'' ||
        (next == '.' && isdigit((unsigned char)parser->at[1]))) {
        struct expr *literal = leaf(OP_LITERAL, NULL);
        if (literal_parse(&parser->at, &literal->literal, parser->error))
            return literal;
        expr_free(literal);
        return NULL;
    }
    char *name = next == '%' ? parse_register(parser) : parse_name(parser);
    if (!name)
        return syntax_error(parser, NULL);
    return accept(parser, "(") ? parse_call(parser, name) : leaf(OP_NAME, name);
}

static struct expr *parse_postfix(struct parser *parser)
{
    struct expr *expr = parse_primary(parser);
    while (expr) {
        if (accept(parser, "[")) {
            expr = node(parser, OP_INDEX, expr);
            if (expr)
                expr = expect(parser, attach(parser, expr, parse_assignment(parser)), "]");
        } else if (accept(parser, ".") || accept(parser, "->")) {
            char *name = parse_name(parser);
            if (!name)
                return syntax_error(parser, expr);
            expr = attach(parser, leaf(OP_MEMBER, name), expr);
            if (expr && peek(parser) == '(') {
                error_set(parser->error, "methods cannot be called; print the members instead");
                expr_free(expr);
                return NULL;
            }
        } else {
            break;
        }
    }
    return expr;
}

static struct expr *parse_prefixed(struct parser *parser)
{
    static const char signs[] = "*&-+!~";
    static const enum operation prefixes[] = {OP_DEREFERENCE, OP_ADDRESS, OP_NEGATE,
                                              OP_PLUS,        OP_NOT,     OP_COMPLEMENT};
    char next = peek(parser);
    if ((next == '+' || next == '-') && parser->at[1] == next) {
        error_set(parser->error, "write `x %c= 1' for `%c%cx'", next, next, next);
        return NULL;
    }
    if (next && strchr(signs, next)) {
        parser->at++;
        return node(parser, prefixes[strchr(signs, next) - signs], parse_unary(parser));
    }
    if (strncmp(parser->at, "sizeof", 6) == 0 && !starts_name(parser->at[6]) &&
        !isdigit((unsigned char)parser->at[6])) {
        parser->at += 6;
        struct expr *type = parse_parenthesized_type(parser);
        return node(parser, OP_SIZEOF, type ? type : parse_unary(parser));
    }
    struct expr *type = parse_parenthesized_type(parser);
    if (!type)
        return parse_postfix(parser);
    struct expr *cast = node(parser, OP_CAST, type);
    return attach(parser, cast, parse_unary(parser));
}

static struct expr *nested(struct parser *parser, struct expr *(*rule)(struct parser *))
{
    if (parser->depth >= 2 * EXPR_MAX_DEPTH)
        return too_deep(parser, NULL);
    parser->depth++;
    struct expr *expr = rule(parser);
    parser->depth--;
    return expr;
}

static struct expr *parse_unary(struct parser *parser)
{
    return nested(parser, parse_prefixed);
}

/* The operator that comes next, and whether it is the first half of an assignment such as +=. */
static const struct infix *next_infix(struct parser *parser, bool *assigns)
{
    peek(parser);
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        size_t length = strlen(infixes[i].spelling);
        if (strncmp(parser->at, infixes[i].spelling, length) == 0) {
            *assigns = infixes[i].combines && parser->at[length] == '=';
            return &infixes[i];
        }
    }
    *assigns = false;
    return NULL;
}

static struct expr *parse_binary(struct parser *parser, int lowest)
{
    struct expr *left = parse_unary(parser);
    while (left) {
        bool assigns;
        const struct infix *infix = next_infix(parser, &assigns);
        if (!infix || assigns || infix->precedence < lowest)
            break;
        parser->at += strlen(infix->spelling);
        left = node(parser, infix->operation, left);
        if (left)
            left = attach(parser, left, parse_binary(parser, infix->precedence + 1));
    }
    return left;
}

static struct expr *parse_choice(struct parser *parser, struct expr *condition)
{
    struct expr *choice = node(parser, OP_CHOOSE, condition);
    if (choice)
        choice = expect(parser, attach(parser, choice, parse_assignment(parser)), ":");
    return choice ? attach(parser, choice, parse_assignment(parser)) : NULL;
}

static struct expr *parse_choice_or_assignment(struct parser *parser)
{
    struct expr *left = parse_binary(parser, 1);
    if (!left)
        return NULL;
    if (accept(parser, "?"))
        return parse_choice(parser, left);
    bool assigns;
    const struct infix *infix = next_infix(parser, &assigns);
    if (assigns)
        parser->at += strlen(infix->spelling);
    if (!accept(parser, "="))
        return left;
    struct expr *assignment = node(parser, OP_ASSIGN, left);
    if (!assignment)
        return NULL;
    assignment->combine = assigns ? infix->operation : OP_ASSIGN;
    return attach(parser, assignment, parse_assignment(parser));
}

static struct expr *parse_assignment(struct parser *parser)
{
    return nested(parser, parse_choice_or_assignment);
}

struct expr *expr_parse(const char *text, const struct environment *environment,
                        struct error *error)
{
    struct parser parser = {text, 0, environment, error};
    struct expr *expr = parse_type(&parser);
    if (expr && !peek(&parser) && is_known_type(&parser, expr))
        return expr;
    expr_free(expr);
    parser.at = text;
    expr = parse_assignment(&parser);
    return expr && peek(&parser) ? syntax_error(&parser, expr) : expr;
}
