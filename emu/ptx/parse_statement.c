/* What a function or an asm statement holds: instructions, labels, declarations and blocks. */
#include "base/text.h"
#include "ptx/syntax.h"

enum { MOST_OPERANDS = 32, LONGEST_MNEMONIC = 256 };

struct builder {
    struct ptx_lexer *lexer;
    struct ptx_statement **tail;
    uint32_t line;
};

static struct ptx_statement *add_statement(struct builder *builder, enum ptx_statement_kind kind)
{
    struct ptx_statement *const statement = ptx_allocate(builder->lexer->arena, sizeof *statement);
    statement->kind = kind;
    statement->line = builder->line;
    *builder->tail = statement;
    builder->tail = &statement->next;
    return statement;
}

static const struct ptx_value *parse_boxed_value(struct ptx_lexer *lexer)
{
    struct ptx_value *const value = ptx_allocate(lexer->arena, sizeof *value);
    *value = ptx_parse_value(lexer);
    return value;
}

static void parse_elements(struct ptx_lexer *lexer, struct ptx_operand *operand, const char *close)
{
    for (bool has_more = !ptx_lex_is(lexer, close); has_more; has_more = ptx_lex_accept(lexer, ","))
        *PTX_APPEND(lexer->arena, operand->elements, operand->count) = ptx_parse_value(lexer);
    ptx_lex_expect(lexer, close);
}

static struct ptx_operand parse_address(struct ptx_lexer *lexer)
{
    struct ptx_operand operand = {.kind = PTX_OPERAND_ADDRESS, .value = ptx_parse_value(lexer)};
    if (ptx_lex_accept(lexer, ",") && !ptx_lex_accept(lexer, "{")) {
        parse_elements(lexer, &operand, "]");
        return operand;
    }
    if (!ptx_lex_is(lexer, "]"))
        parse_elements(lexer, &operand, "}");
    ptx_lex_expect(lexer, "]");
    return operand;
}

static struct ptx_operand parse_operand(struct ptx_lexer *lexer, bool is_call)
{
    struct ptx_operand operand = {.kind = PTX_OPERAND_SCALAR};
    if (ptx_lex_accept(lexer, "[")) {
        operand = parse_address(lexer);
    } else if (ptx_lex_accept(lexer, "{")) {
        operand.kind = PTX_OPERAND_VECTOR;
        parse_elements(lexer, &operand, "}");
    } else if (is_call && ptx_lex_accept(lexer, "(")) {
        operand.kind = PTX_OPERAND_LIST;
        parse_elements(lexer, &operand, ")");
    } else {
        operand.value = ptx_parse_value(lexer);
    }
    if (ptx_lex_accept(lexer, "|"))
        operand.second = parse_boxed_value(lexer);
    /* .unified says that an address is the same on the host. */
    (void)ptx_lex_accept(lexer, ".unified");
    return operand;
}

static const char *parse_mnemonic(struct ptx_lexer *lexer, const char *opcode)
{
    struct text text = {0};
    text_add(&text, opcode);
    for (; lexer->token.kind == PTX_TOKEN_DOTTED; ptx_lex_advance(lexer))
        text_add_bytes(&text, lexer->token.start, lexer->token.length);
    if (text.length > LONGEST_MNEMONIC)
        ptx_lex_fail(lexer, "no instruction has so long a name");
    const char *const mnemonic = ptx_copy(lexer->arena, text_string(&text), text.length);
    text_free(&text);
    return mnemonic;
}

static void parse_instruction(struct builder *builder, const struct ptx_value *guard,
                              const char *opcode)
{
    struct ptx_lexer *const lexer = builder->lexer;
    struct ptx_instruction *const instruction =
        &add_statement(builder, PTX_STATEMENT_INSTRUCTION)->instruction;
    instruction->guard = guard;
    instruction->mnemonic = parse_mnemonic(lexer, opcode);
    const bool is_call = text_starts_with(opcode, "call");
    for (bool has_more = !ptx_lex_is(lexer, ";") && lexer->token.kind != PTX_TOKEN_END; has_more;
         has_more = ptx_lex_accept(lexer, ",")) {
        if (instruction->operand_count == MOST_OPERANDS)
            ptx_lex_fail(lexer, "no instruction has so many operands");
        *PTX_APPEND(lexer->arena, instruction->operands, instruction->operand_count) =
            parse_operand(lexer, is_call);
    }
    ptx_lex_expect(lexer, ";");
}

static void parse_prototype(struct ptx_lexer *lexer, struct ptx_statement *statement)
{
    struct ptx_signature *const signature = ptx_allocate(lexer->arena, sizeof *signature);
    statement->kind = PTX_STATEMENT_PROTOTYPE;
    statement->prototype = signature;
    ptx_parse_signature(lexer, signature);
    (void)ptx_lex_accept(lexer, ".noreturn");
    ptx_lex_expect(lexer, ";");
}

static void parse_labelled(struct builder *builder, const char *label)
{
    struct ptx_lexer *const lexer = builder->lexer;
    struct ptx_statement *const statement = add_statement(builder, PTX_STATEMENT_LABEL);
    statement->label = label;
    if (ptx_lex_accept(lexer, ".branchtargets")) {
        statement->kind = PTX_STATEMENT_TARGETS;
        parse_elements(lexer, &statement->targets, ";");
    } else if (ptx_lex_accept(lexer, ".calltargets")) {
        statement->kind = PTX_STATEMENT_PROTOTYPE;
        parse_elements(lexer, &(struct ptx_operand){0}, ";");
    } else if (ptx_lex_accept(lexer, ".callprototype")) {
        parse_prototype(lexer, statement);
    }
}

static struct ptx_place parse_place(struct ptx_lexer *lexer)
{
    struct ptx_place place;
    place.file = (uint32_t)ptx_parse_count(lexer, INT32_MAX, "a file's number");
    place.line = (uint32_t)ptx_parse_count(lexer, INT32_MAX, "a line");
    place.column = (uint32_t)ptx_parse_count(lexer, INT32_MAX, "a column");
    return place;
}

/* LLVM counts on from an asm statement's line for each line of its text, which leads astray. */
static void parse_loc(struct builder *builder)
{
    struct ptx_lexer *const lexer = builder->lexer;
    struct ptx_statement ignored;
    struct ptx_statement *const statement =
        lexer->is_pasted ? &ignored : add_statement(builder, PTX_STATEMENT_PLACE);
    statement->place = parse_place(lexer);
    while (ptx_lex_accept(lexer, ",")) {
        if (ptx_lex_accept(lexer, "inlined_at")) {
            statement->inlined_at = parse_place(lexer);
        } else {
            ptx_lex_expect(lexer, "function_name");
            ptx_lex_advance(lexer);
            if (ptx_lex_accept(lexer, "+"))
                ptx_parse_count(lexer, UINT32_MAX, "an offset");
        }
    }
}

static void parse_declarations(struct builder *builder)
{
    struct ptx_lexer *const lexer = builder->lexer;
    const bool is_extern = ptx_lex_accept(lexer, ".extern");
    struct ptx_declaration specifiers = ptx_parse_specifiers(lexer);
    specifiers.is_extern = is_extern;
    do {
        struct ptx_declaration *const declaration = ptx_allocate(lexer->arena, sizeof *declaration);
        *declaration = ptx_parse_declarator(lexer, &specifiers);
        add_statement(builder, PTX_STATEMENT_DECLARATION)->declaration = declaration;
    } while (ptx_lex_accept(lexer, ","));
    ptx_lex_expect(lexer, ";");
}

void ptx_parse_pragma(struct ptx_lexer *lexer)
{
    do
        ptx_lex_take(lexer, PTX_TOKEN_STRING, "a string");
    while (ptx_lex_accept(lexer, ","));
    ptx_lex_expect(lexer, ";");
}

static void parse_statement(struct builder *builder)
{
    struct ptx_lexer *const lexer = builder->lexer;
    if (ptx_lex_accept(lexer, ".loc")) {
        parse_loc(builder);
    } else if (ptx_lex_accept(lexer, ".pragma")) {
        ptx_parse_pragma(lexer);
    } else if (lexer->token.kind == PTX_TOKEN_DOTTED) {
        parse_declarations(builder);
    } else if (!ptx_lex_accept(lexer, ";")) {
        const struct ptx_value *const guard =
            ptx_lex_accept(lexer, "@") ? parse_boxed_value(lexer) : NULL;
        const char *const name = ptx_lex_take(lexer, PTX_TOKEN_NAME, "an instruction");
        if (!guard && ptx_lex_accept(lexer, ":"))
            parse_labelled(builder, name);
        else
            parse_instruction(builder, guard, name);
    }
}

/* A block may open in one asm statement and close in another. */
struct ptx_statement *ptx_parse_statements(struct ptx_lexer *lexer)
{
    struct ptx_statement *first = NULL;
    struct builder builder = {.lexer = lexer, .tail = &first};
    while (lexer->token.kind != PTX_TOKEN_END &&
           (lexer->depth || lexer->is_inline || !ptx_lex_is(lexer, "}"))) {
        builder.line = lexer->token.line;
        if (ptx_lex_accept(lexer, "{")) {
            ptx_lex_nest(lexer);
            add_statement(&builder, PTX_STATEMENT_OPEN);
        } else if (ptx_lex_accept(lexer, "}")) {
            lexer->depth -= lexer->depth > 0;
            add_statement(&builder, PTX_STATEMENT_CLOSE);
        } else {
            parse_statement(&builder);
        }
    }
    return first;
}
