/* Numbers, constant expressions, and names with an offset. */
#include "base/alloc.h"
#include "base/float_format.h"
#include "ptx/syntax.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_DEFERRED = 4096 };

static struct ptx_number integer(uint64_t bits, bool is_unsigned)
{
    return (struct ptx_number){.kind = is_unsigned ? PTX_NUMBER_UNSIGNED : PTX_NUMBER_SIGNED,
                               .bits = bits};
}

static struct ptx_number real(double value)
{
    return (struct ptx_number){.kind = PTX_NUMBER_DOUBLE, .bits = float_format_double_bits(value)};
}

static bool is_real(struct ptx_number number)
{
    return number.kind == PTX_NUMBER_SINGLE || number.kind == PTX_NUMBER_DOUBLE;
}

static double real_of(struct ptx_number number)
{
    return number.kind == PTX_NUMBER_SINGLE   ? float_format_single((uint32_t)number.bits)
           : number.kind == PTX_NUMBER_DOUBLE ? float_format_double(number.bits)
                                              : (double)(int64_t)number.bits;
}

uint64_t ptx_float_bits(struct ptx_number number, unsigned width)
{
    if (number.kind == (width == 64 ? PTX_NUMBER_DOUBLE : PTX_NUMBER_SINGLE))
        return number.bits;
    return width == 64 ? float_format_double_bits(real_of(number))
                       : float_format_single_bits((float)real_of(number));
}

static bool read_literal(const char *text, struct ptx_number *number)
{
    const int prefix = *text == '0' ? tolower((unsigned char)text[1]) : 0;
    char *end = NULL;
    errno = 0;
    if (prefix == 'f' || prefix == 'd') {
        *number = (struct ptx_number){.kind = prefix == 'f' ? PTX_NUMBER_SINGLE : PTX_NUMBER_DOUBLE,
                                      .bits = strtoull(text + 2, &end, 16)};
        return !*end && end - text == (prefix == 'f' ? 10 : 18);
    }
    if (prefix != 'x' && strpbrk(text, ".eE")) {
        *number = real(strtod(text, &end));
        return !*end;
    }
    const uint64_t bits = prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
    *number = integer(bits, *end == 'U' || bits > INT64_MAX);
    return !errno && !end[*end == 'U'];
}

static const char *code_of(struct ptx_lexer *lexer, struct ptx_number number)
{
    if (is_real(number))
        ptx_lex_fail(lexer, "an \"n\" operand can only be combined with integers");
    return number.code ?: ptx_format(lexer->arena, "(int64_t)%" PRIu64 "U", number.bits);
}

static struct ptx_number deferred(struct ptx_lexer *lexer, const char *code)
{
    if (strlen(code) > LONGEST_DEFERRED)
        ptx_lex_fail(lexer, "this expression is too long");
    return (struct ptx_number){.kind = PTX_NUMBER_DEFERRED, .code = code};
}

static struct ptx_number apply_unary(struct ptx_lexer *lexer, char sign, struct ptx_number number)
{
    if (number.code)
        return deferred(lexer, ptx_format(lexer->arena, "(%c%s)", sign, number.code));
    if (is_real(number) && sign != '-')
        ptx_lex_fail(lexer, "'%c' needs an integer", sign);
    if (is_real(number))
        number.bits ^= (uint64_t)1 << (number.kind == PTX_NUMBER_SINGLE ? 31 : 63);
    else if (sign == '-')
        number.bits = -number.bits;
    else
        number = sign == '~' ? integer(~number.bits, true) : integer(!number.bits, false);
    return number;
}

static struct ptx_number parse_unary(struct ptx_lexer *lexer);

static struct ptx_number parse_bracketed(struct ptx_lexer *lexer)
{
    const bool is_unsigned = ptx_lex_accept(lexer, ".u64");
    const bool is_cast = is_unsigned || ptx_lex_accept(lexer, ".s64");
    const struct ptx_number inner = is_cast ? integer(0, false) : ptx_parse_number(lexer);
    ptx_lex_expect(lexer, ")");
    if (!is_cast)
        return inner;
    const struct ptx_number number = parse_unary(lexer);
    return is_real(number) || number.code ? number : integer(number.bits, is_unsigned);
}

static struct ptx_number parse_primary(struct ptx_lexer *lexer)
{
    if (ptx_lex_accept(lexer, "("))
        return parse_bracketed(lexer);
    if (ptx_lex_accept(lexer, "WARP_SZ"))
        return integer(32, false);
    if (lexer->token.kind == PTX_TOKEN_DEFERRED)
        return deferred(lexer, ptx_lex_take(lexer, PTX_TOKEN_DEFERRED, "a constant"));
    const struct ptx_token token = lexer->token;
    struct ptx_number number = {0};
    if (token.kind != PTX_TOKEN_NUMBER)
        ptx_lex_fail_expecting(lexer, "a number");
    else if (!read_literal(ptx_copy(lexer->arena, token.start, token.length), &number))
        ptx_lex_fail_expecting(lexer, "a well-formed number of at most 64 bits");
    ptx_lex_advance(lexer);
    return number;
}

static struct ptx_number parse_unary(struct ptx_lexer *lexer)
{
    ptx_lex_nest(lexer);
    const char sign = lexer->token.length == 1 ? *lexer->token.start : ' ';
    const bool has_sign = strchr("+-!~", sign);
    if (has_sign)
        ptx_lex_advance(lexer);
    const struct ptx_number number = has_sign ? parse_unary(lexer) : parse_primary(lexer);
    lexer->depth--;
    return has_sign && sign != '+' ? apply_unary(lexer, sign, number) : number;
}

enum operation {
    OR_ELSE,
    AND_ALSO,
    OR,
    XOR,
    AND,
    EQUAL,
    UNEQUAL,
    LESS,
    GREATER,
    AT_MOST,
    AT_LEAST,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    OPERATION_COUNT
};

static const struct {
    const char *sign;
    int precedence;
} operations[OPERATION_COUNT] = {
    [OR_ELSE] = {"||", 1},     [AND_ALSO] = {"&&", 2}, [OR] = {"|", 3},
    [XOR] = {"^", 4},          [AND] = {"&", 5},       [EQUAL] = {"==", 6},
    [UNEQUAL] = {"!=", 6},     [LESS] = {"<", 7},      [GREATER] = {">", 7},
    [AT_MOST] = {"<=", 7},     [AT_LEAST] = {">=", 7}, [SHIFT_LEFT] = {"<<", 8},
    [SHIFT_RIGHT] = {">>", 8}, [ADD] = {"+", 9},       [SUBTRACT] = {"-", 9},
    [MULTIPLY] = {"*", 10},    [DIVIDE] = {"/", 10},   [REMAINDER] = {"%", 10},
};

static struct ptx_number apply_to_reals(struct ptx_lexer *lexer, enum operation operation, double a,
                                        double b)
{
    if (operation < ADD || operation > DIVIDE)
        ptx_lex_fail(lexer, "cuemu does not support '%s' on floats in a constant",
                     operations[operation].sign);
    return real(operation == ADD        ? a + b
                : operation == SUBTRACT ? a - b
                : operation == MULTIPLY ? a * b
                                        : a / b);
}

static struct ptx_number apply_to_integers(enum operation operation, struct ptx_number left,
                                           struct ptx_number right)
{
    const bool is_unsigned = left.kind == PTX_NUMBER_UNSIGNED || right.kind == PTX_NUMBER_UNSIGNED;
    const __int128 a = is_unsigned ? (__int128)left.bits : (int64_t)left.bits;
    const __int128 b = is_unsigned ? (__int128)right.bits : (int64_t)right.bits;
    const unsigned shift = right.bits < 64 ? (unsigned)right.bits : 64;
    const uint64_t results[OPERATION_COUNT] = {
        [OR_ELSE] = a || b,
        [AND_ALSO] = a && b,
        [OR] = left.bits | right.bits,
        [XOR] = left.bits ^ right.bits,
        [AND] = left.bits & right.bits,
        [EQUAL] = a == b,
        [UNEQUAL] = a != b,
        [LESS] = (a < b),
        [GREATER] = (a > b),
        [AT_MOST] = a <= b,
        [AT_LEAST] = a >= b,
        [SHIFT_LEFT] = shift < 64 ? left.bits << shift : 0,
        [SHIFT_RIGHT] = (uint64_t)(a >> shift),
        [ADD] = left.bits + right.bits,
        [SUBTRACT] = left.bits - right.bits,
        [MULTIPLY] = left.bits * right.bits,
        [DIVIDE] = b ? (uint64_t)(a / b) : 0,
        [REMAINDER] = b ? left.bits % right.bits : 0,
    };
    return integer(results[operation], is_unsigned);
}

static struct ptx_number apply(struct ptx_lexer *lexer, enum operation operation,
                               struct ptx_number left, struct ptx_number right)
{
    if (left.code || right.code)
        return deferred(lexer, ptx_format(lexer->arena, "(%s %s %s)", code_of(lexer, left),
                                          operations[operation].sign, code_of(lexer, right)));
    if (is_real(left) || is_real(right))
        return apply_to_reals(lexer, operation, real_of(left), real_of(right));
    if ((operation == DIVIDE || operation == REMAINDER) && !right.bits)
        ptx_lex_fail(lexer, "this constant divides by zero");
    return apply_to_integers(operation, left, right);
}

static struct ptx_number parse_binary(struct ptx_lexer *lexer, int least_precedence)
{
    struct ptx_number left = parse_unary(lexer);
    for (;;) {
        enum operation next = 0;
        while (next < OPERATION_COUNT && !ptx_lex_is(lexer, operations[next].sign))
            next++;
        if (next == OPERATION_COUNT || operations[next].precedence < least_precedence)
            return left;
        ptx_lex_advance(lexer);
        left = apply(lexer, next, left, parse_binary(lexer, operations[next].precedence + 1));
    }
}

struct ptx_number ptx_parse_number(struct ptx_lexer *lexer)
{
    const struct ptx_number first = parse_binary(lexer, 0);
    if (!ptx_lex_accept(lexer, "?"))
        return first;
    ptx_lex_nest(lexer);
    const struct ptx_number yes = ptx_parse_number(lexer);
    ptx_lex_expect(lexer, ":");
    const struct ptx_number no = ptx_parse_number(lexer);
    lexer->depth--;
    if (!first.code)
        return first.bits ? yes : no;
    return deferred(lexer, ptx_format(lexer->arena, "(%s ? %s : %s)", first.code,
                                      code_of(lexer, yes), code_of(lexer, no)));
}

uint64_t ptx_parse_count(struct ptx_lexer *lexer, uint64_t most, const char *what)
{
    const uint32_t line = lexer->token.line;
    const struct ptx_number number = parse_unary(lexer);
    if (!is_real(number) && !number.code && number.bits <= most)
        return number.bits;
    lexer->token.line = line;
    ptx_lex_fail(lexer, "%s must be a whole number of at most %" PRIu64, what, most);
    return 0;
}

static bool is_at_name(const struct ptx_lexer *lexer)
{
    return lexer->token.kind == PTX_TOKEN_NAME && !ptx_lex_is(lexer, "WARP_SZ");
}

static struct ptx_number parse_offset(struct ptx_lexer *lexer)
{
    const struct ptx_number offset = ptx_parse_number(lexer);
    if (is_real(offset))
        ptx_lex_fail(lexer, "an offset must be an integer");
    return offset;
}

struct ptx_value ptx_parse_value(struct ptx_lexer *lexer)
{
    const struct ptx_lexer start = *lexer;
    struct ptx_value value = {.is_inverted = ptx_lex_accept(lexer, "!")};
    value.is_negated = !value.is_inverted && ptx_lex_accept(lexer, "-");
    if (!is_at_name(lexer)) {
        *lexer = start;
        return (struct ptx_value){.number = ptx_parse_number(lexer)};
    }
    value.name = ptx_lex_take(lexer, PTX_TOKEN_NAME, "a name");
    if (strcmp(value.name, "generic") == 0 && ptx_lex_accept(lexer, "(")) {
        value.name = ptx_lex_take(lexer, PTX_TOKEN_NAME, "a variable's name");
        ptx_lex_expect(lexer, ")");
    }
    if (lexer->token.kind == PTX_TOKEN_DOTTED)
        value.selector = ptx_lex_take(lexer, PTX_TOKEN_DOTTED, "a selector");
    value.is_indexed = ptx_lex_accept(lexer, "[");
    if (value.is_indexed || ptx_lex_is(lexer, "+") || ptx_lex_is(lexer, "-"))
        value.number = parse_offset(lexer);
    if (value.is_indexed)
        ptx_lex_expect(lexer, "]");
    return value;
}
