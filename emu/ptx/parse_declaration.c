/* Declarations of registers, variables and parameters. */
#include "ptx/syntax.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_DIMENSIONS = 8,
    MOST_PARAMETERS = 4096,
    LARGEST_ALIGNMENT = 1 << 16,
    MOST_BYTES = 1 << 30
};

struct shape {
    uint64_t sizes[MOST_DIMENSIONS + 1]; /* the first may be 0, for [] */
    unsigned count;
};

static void parse_attribute(struct ptx_lexer *lexer, struct ptx_declaration *declaration)
{
    ptx_lex_expect(lexer, "(");
    const char *const name = ptx_lex_take(lexer, PTX_TOKEN_DOTTED, "an attribute");
    if (strcmp(name, "managed") != 0)
        ptx_lex_fail(lexer, "cuemu does not support the attribute '.%s'", name);
    ptx_lex_expect(lexer, ")");
    declaration->is_managed = true;
}

static unsigned parse_alignment(struct ptx_lexer *lexer)
{
    const unsigned alignment = (unsigned)ptx_parse_count(lexer, LARGEST_ALIGNMENT, "an alignment");
    if (__builtin_popcount(alignment) != 1)
        ptx_lex_fail(lexer, "an alignment must be a power of two");
    return alignment;
}

/* What follows .ptr describes the memory that is pointed to, and is only a hint. */
static void skip_pointee(struct ptx_lexer *lexer)
{
    (void)(ptx_lex_accept(lexer, ".global") || ptx_lex_accept(lexer, ".const") ||
           ptx_lex_accept(lexer, ".local") || ptx_lex_accept(lexer, ".shared"));
    if (ptx_lex_accept(lexer, ".align"))
        parse_alignment(lexer);
}

static void parse_specifier(struct ptx_lexer *lexer, struct ptx_declaration *declaration)
{
    const char *const word = ptx_lex_take(lexer, PTX_TOKEN_DOTTED, "a type");
    const struct ptx_type *const type = ptx_type_find(word);
    if (type && (type->bits >= 8 || type->class == PTX_CLASS_PREDICATE))
        declaration->type = type;
    else if (strcmp(word, "align") == 0)
        declaration->alignment = parse_alignment(lexer);
    else if (strcmp(word, "v2") == 0 || strcmp(word, "v4") == 0)
        declaration->lanes = (unsigned)(word[1] - '0');
    else if (strcmp(word, "attribute") == 0)
        parse_attribute(lexer, declaration);
    else if (strcmp(word, "ptr") == 0)
        skip_pointee(lexer);
    else if (!strcmp(word, "texref") || !strcmp(word, "surfref") || !strcmp(word, "samplerref"))
        declaration->opaque = word;
    else
        ptx_lex_fail(lexer, "'.%s' is no type that a declaration can have", word);
}

struct ptx_declaration ptx_parse_specifiers(struct ptx_lexer *lexer)
{
    struct ptx_declaration declaration = {.lanes = 1, .line = lexer->token.line};
    const char *const space =
        ptx_lex_take(lexer, PTX_TOKEN_DOTTED, "a state space, such as .param");
    declaration.space = ptx_space_find(space);
    if (declaration.space == PTX_SPACE_GENERIC) {
        lexer->token.line = declaration.line;
        ptx_lex_fail(lexer, "cuemu does not know the directive '.%s' here", space);
    }
    while (lexer->token.kind == PTX_TOKEN_DOTTED)
        parse_specifier(lexer, &declaration);
    if (!declaration.type && !declaration.opaque)
        ptx_lex_fail_expecting(lexer, "a type");
    if (!declaration.type)
        declaration.type = ptx_type_find("b64");
    if (declaration.type->class == PTX_CLASS_PREDICATE && declaration.space != PTX_SPACE_REGISTER)
        ptx_lex_fail(lexer, "only a register can be a predicate");
    const unsigned bytes = ptx_type_bytes(declaration.type) * declaration.lanes;
    declaration.alignment = declaration.alignment > bytes ? declaration.alignment : bytes;
    return declaration;
}

/* 0 if the first size is left out. Anything that is too large gives more than MOST_BYTES. */
static uint64_t scalars_in(const struct shape *shape, unsigned from)
{
    uint64_t count = 1;
    for (unsigned i = from; i < shape->count && count <= MOST_BYTES; i++)
        count *= shape->sizes[i];
    return count;
}

static struct shape parse_shape(struct ptx_lexer *lexer, unsigned lanes)
{
    struct shape shape = {0};
    while (shape.count < MOST_DIMENSIONS && ptx_lex_accept(lexer, "[")) {
        if (shape.count || !ptx_lex_is(lexer, "]"))
            shape.sizes[shape.count] = ptx_parse_count(lexer, MOST_BYTES, "an array's size");
        shape.count++;
        ptx_lex_expect(lexer, "]");
    }
    if (lanes > 1)
        shape.sizes[shape.count++] = lanes;
    return shape;
}

/* A number that is followed by a bracket is a mask, which picks one byte of an address. */
static struct ptx_value parse_initial_value(struct ptx_lexer *lexer)
{
    const struct ptx_value first = ptx_parse_value(lexer);
    if (first.name || !ptx_lex_accept(lexer, "("))
        return first;
    struct ptx_value value = ptx_parse_value(lexer);
    ptx_lex_expect(lexer, ")");
    const int shift = __builtin_ctzll(first.number.bits | (uint64_t)1 << 63);
    value.is_masked = value.name != NULL;
    if (shift % 8 || first.number.bits >> shift != 0xff)
        ptx_lex_fail(lexer, "a mask must pick one whole byte");
    else if (!value.name)
        value.number.bits = value.number.bits >> shift & 0xff;
    return value;
}

/* Returns the number of elements at this level. */
static uint64_t parse_initials(struct ptx_lexer *lexer, struct ptx_declaration *declaration,
                               const struct shape *shape, unsigned level)
{
    if (level == shape->count) {
        *PTX_APPEND(lexer->arena, declaration->initials, declaration->initial_count) =
            parse_initial_value(lexer);
        return 1;
    }
    ptx_lex_expect(lexer, "{");
    const uint64_t first = declaration->initial_count;
    uint64_t count = 0;
    for (bool has_more = !ptx_lex_is(lexer, "}"); has_more; has_more = ptx_lex_accept(lexer, ",")) {
        if (count == shape->sizes[level] && (count || level))
            ptx_lex_fail(lexer, "'%s' has too many initial values", declaration->name);
        /* The manual fills a short list with zeros, and NVIDIA's assembler closes the gap. */
        if (declaration->initial_count != first + count * scalars_in(shape, level + 1))
            ptx_lex_fail(lexer,
                         "cuemu does not support a short list before another: write out its zeros");
        parse_initials(lexer, declaration, shape, level + 1);
        count++;
    }
    ptx_lex_expect(lexer, "}");
    return count;
}

static uint64_t most_bytes_in(enum ptx_space space)
{
    return space == PTX_SPACE_GLOBAL      ? MOST_BYTES
           : space == PTX_SPACE_CONSTANT  ? 64 << 10
           : space == PTX_SPACE_PARAMETER ? 32 << 10
                                          : 512 << 10;
}

struct ptx_declaration ptx_parse_declarator(struct ptx_lexer *lexer,
                                            const struct ptx_declaration *specifiers)
{
    struct ptx_declaration declaration = *specifiers;
    declaration.line = lexer->token.line;
    declaration.name = ptx_lex_take(lexer, PTX_TOKEN_NAME, "a name");
    if (ptx_lex_accept(lexer, "<")) {
        declaration.range = ptx_parse_count(lexer, UINT32_MAX, "a count of registers");
        ptx_lex_expect(lexer, ">");
    }
    const bool is_register = declaration.space == PTX_SPACE_REGISTER;
    struct shape shape = is_register ? (struct shape){0} : parse_shape(lexer, declaration.lanes);
    declaration.is_array = shape.count > 0;
    if (ptx_lex_accept(lexer, "=")) {
        if (declaration.space != PTX_SPACE_GLOBAL && declaration.space != PTX_SPACE_CONSTANT)
            ptx_lex_fail(lexer, "only a .global or .const variable can have an initial value");
        const uint64_t count = parse_initials(lexer, &declaration, &shape, 0);
        shape.sizes[0] = shape.sizes[0] ?: count;
    }
    declaration.count = scalars_in(&shape, 0);
    if (declaration.count > most_bytes_in(declaration.space) / ptx_type_bytes(declaration.type))
        ptx_lex_fail(lexer, "'%s' is larger than the %" PRIu64 " bytes that it may have",
                     declaration.name, most_bytes_in(declaration.space));
    return declaration;
}

static void parse_parameters(struct ptx_lexer *lexer, struct ptx_declaration **items, size_t *count)
{
    if (!ptx_lex_accept(lexer, "(") || ptx_lex_accept(lexer, ")"))
        return;
    do {
        const struct ptx_declaration specifiers = ptx_parse_specifiers(lexer);
        if (specifiers.space != PTX_SPACE_PARAMETER && specifiers.space != PTX_SPACE_REGISTER)
            ptx_lex_fail(lexer, "a parameter must be in .param or .reg");
        if (*count == MOST_PARAMETERS)
            ptx_lex_fail(lexer, "a function may have at most %d parameters", MOST_PARAMETERS);
        *PTX_APPEND(lexer->arena, *items, *count) = ptx_parse_declarator(lexer, &specifiers);
    } while (ptx_lex_accept(lexer, ","));
    ptx_lex_expect(lexer, ")");
}

const char *ptx_parse_signature(struct ptx_lexer *lexer, struct ptx_signature *signature)
{
    parse_parameters(lexer, &signature->results, &signature->result_count);
    const char *const name = ptx_lex_take(lexer, PTX_TOKEN_NAME, "a function's name");
    parse_parameters(lexer, &signature->parameters, &signature->parameter_count);
    return name;
}
