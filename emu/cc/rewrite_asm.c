#include <cuemu/ptx/marks.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cc/rewrite.h"
#include "ptx/inline.h"

struct operand {
    size_t open, close; /* the brackets around its expression */
    bool is_read, is_written;
};

struct statement {
    struct text instructions;
    struct operand *operands;
    struct ptx_inline_operand *kinds;
    size_t count;
    size_t after_text, close;
    bool is_extended;
    struct error refusal; /* "" while all is well */
};

/* The only escapes that PTX has use for stand for white space, or for the next character. */
static void add_literal(struct span literal, struct text *text)
{
    const char *const end = literal.start + literal.length - 1;
    if (*literal.start == 'R') {
        const char *const open = memchr(literal.start, '(', literal.length) ?: end;
        const ptrdiff_t length = end - open - (open - literal.start);
        text_add_bytes(text, open + 1, length > 0 ? (size_t)length : 0);
        return;
    }
    for (const char *at = literal.start + 1; at < end; at++) {
        const bool is_escape = *at == '\\';
        at += is_escape;
        text_add_bytes(text,
                       is_escape && *at == 'n'          ? "\n"
                       : is_escape && strchr("tr", *at) ? " "
                                                        : at,
                       1);
    }
}

/* Joins adjacent string literals. */
static size_t read_strings(const struct tokens *tokens, size_t index, struct text *text)
{
    for (; index < tokens->count && tokens->items[index].kind == TOKEN_LITERAL &&
           strchr("\"R", *tokens->items[index].text.start);
         index++)
        add_literal(tokens->items[index].text, text);
    return index;
}

/* The digits of an expression that is one plain number, for the caller to free; else NULL. */
static char *plain_number(const struct tokens *tokens, const struct operand *operand)
{
    const struct span text = tokens->items[operand->open + 1].text;
    if (operand->close != operand->open + 2 || strspn(text.start, "0123456789") != text.length)
        return NULL;
    return alloc_format("%.*s", (int)text.length, text.start);
}

static size_t read_operand(const struct tokens *tokens, size_t index, struct statement *statement)
{
    struct text constraint = {0};
    const size_t open = read_strings(tokens, index, &constraint);
    const char mode = *text_string(&constraint);
    const char *const letter = text_string(&constraint) + strspn(text_string(&constraint), "=+&");
    const size_t close = tokens_is(tokens, open, "(") ? tokens_partner(tokens, open) : TOKEN_NONE;
    if (strlen(letter) != 1 || !ptx_inline_type(*letter))
        error_set(&statement->refusal, "cuemu does not support the constraint \"%s\"", letter);
    if (close != TOKEN_NONE) {
        const struct operand operand = {open, close, mode != '=', mode == '=' || mode == '+'};
        size_t count = statement->count;
        *APPEND(statement->operands, count) = operand;
        *APPEND(statement->kinds, statement->count) = (struct ptx_inline_operand){
            .constraint = *letter,
            .literal = *letter == 'n' ? plain_number(tokens, &operand) : NULL};
    }
    text_free(&constraint);
    return close;
}

static bool read_statement(const struct tokens *tokens, size_t index, struct statement *statement)
{
    do
        index++;
    while (index < tokens->count && tokens->items[index].kind == TOKEN_NAME);
    if (!tokens_is(tokens, index, "("))
        return false;
    statement->after_text = read_strings(tokens, index + 1, &statement->instructions);
    size_t colons = 0;
    for (size_t i = statement->after_text; i < tokens->count; i++) {
        if (tokens_is(tokens, i, ")")) {
            statement->close = i;
            statement->is_extended = colons > 0;
            return true;
        }
        const struct token *const token = &tokens->items[i];
        if (tokens_is(tokens, i, ":") || tokens_is(tokens, i, "::"))
            colons += token->text.length;
        else if (colons < 3 && !tokens_is(tokens, i, ",") && token->kind != TOKEN_MARKER &&
                 (i = read_operand(tokens, i, statement)) == TOKEN_NONE)
            break;
    }
    return false;
}

static void free_statement(struct statement *statement)
{
    for (size_t i = 0; i < statement->count; i++)
        free((char *)statement->kinds[i].literal);
    free(statement->operands);
    free(statement->kinds);
    text_free(&statement->instructions);
}

/* Not a declaration's assembler name, nor a statement that GCC itself can take for empty. */
static bool may_be_ptx(const struct statement *statement)
{
    const char *const text = text_string(&statement->instructions);
    for (size_t i = 0; !*text && i < statement->count; i++)
        if (strchr("hlfdq", statement->kinds[i].constraint))
            return true;
    return (statement->is_extended ? *text != '\0' : strpbrk(text, " \n;:{}/") != NULL) &&
           !text_starts_with(text, CUEMU_REFUSAL_START);
}

/* nvcc evaluates an operand that is read and written twice, and for its address first. */
static bool needs_pointer(const struct tokens *in, const struct operand *operand)
{
    for (size_t i = operand->open + 1;
         operand->is_read && operand->is_written && i < operand->close; i++) {
        const struct span text = in->items[i].text;
        if (strchr("+-", *text.start) && text.start[1] == *text.start)
            return true;
    }
    return false;
}

static void add_expression(struct tokens *out, const struct tokens *in,
                           const struct operand *operand)
{
    tokens_add(out, in->items, operand->open, operand->close + 1);
}

static void add_input(struct tokens *out, const struct tokens *in, const struct token *at,
                      const struct statement *statement, size_t number)
{
    const struct operand *const operand = &statement->operands[number];
    const char *const type = ptx_inline_type(statement->kinds[number].constraint);
    if (needs_pointer(in, operand)) {
        tokens_addf(out, at, "__typeof__");
        add_expression(out, in, operand);
        tokens_addf(out, at, "*" PTX_OPERAND "%zu_at = &", number);
        add_expression(out, in, operand);
        tokens_addf(out, at, ";");
    }
    tokens_addf(out, at, "%s " PTX_OPERAND "%zu __attribute__((unused))", type, number);
    if (operand->is_read) {
        tokens_addf(out, at, "= (%s)", type);
        add_expression(out, in, operand);
    }
    tokens_addf(out, at, ";");
}

static void add_translation(struct tokens *out, const struct tokens *in, const struct token *at,
                            const struct statement *statement, const char *code)
{
    tokens_addf(out, at, "__extension__({");
    for (size_t i = 0; i < statement->count; i++)
        add_input(out, in, at, statement, i);
    struct token far = *at;
    far.column = CUEMU_TRANSLATED_COLUMN;
    tokens_addf(out, &far, "%s", code);
    for (size_t i = 0; i < statement->count; i++) {
        if (!statement->operands[i].is_written)
            continue;
        if (needs_pointer(in, &statement->operands[i]))
            tokens_addf(out, at, "*" PTX_OPERAND "%zu_at", i);
        else
            add_expression(out, in, &statement->operands[i]);
        tokens_addf(out, at, "= (__typeof__");
        add_expression(out, in, &statement->operands[i]);
        tokens_addf(out, at, ")" PTX_OPERAND "%zu;", i);
    }
    tokens_addf(out, at, "(void)0; })");
}

/* A comment at the end of the text, since the statement may just as well be the host's. */
static void add_refusal(struct tokens *out, const struct token *at, const char *reason)
{
    struct text comment = {0};
    for (; *reason; reason++)
        text_addf(&comment, "%s\\%03o", strchr("%{|}", *reason) ? "%" : "", (unsigned char)*reason);
    tokens_addf(out, at, "\"\\n" CUEMU_REFUSAL_START "%s" CUEMU_REFUSAL_END "\"",
                text_string(&comment));
    text_free(&comment);
}

static bool is_asm(const struct tokens *tokens, size_t index)
{
    return tokens->items[index].kind == TOKEN_NAME &&
           strchr("a_", *tokens->items[index].text.start) &&
           (tokens_is(tokens, index, "asm") || tokens_is(tokens, index, "__asm__") ||
            tokens_is(tokens, index, "__asm"));
}

bool rewrite_ptx(struct tokens *tokens, struct words *headers)
{
    const size_t known_headers = headers->count;
    struct ptx_inline *const unit = ptx_inline_create(headers);
    struct tokens out = {0};
    size_t copied = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        if (!is_asm(tokens, i))
            continue;
        struct statement statement = {0};
        struct text code = {0};
        if (read_statement(tokens, i, &statement) && may_be_ptx(&statement)) {
            const bool ok =
                !*statement.refusal.message &&
                ptx_inline_translate(unit, text_string(&statement.instructions), statement.kinds,
                                     statement.count, &code, &statement.refusal);
            tokens_add(&out, tokens->items, copied, ok ? i : statement.after_text);
            if (ok)
                add_translation(&out, tokens, &tokens->items[i], &statement, text_string(&code));
            else
                add_refusal(&out, &tokens->items[statement.after_text], statement.refusal.message);
            copied = ok ? statement.close + 1 : statement.after_text;
            i = statement.close;
        }
        free_statement(&statement);
        text_free(&code);
    }
    ptx_inline_destroy(unit);
    if (copied) {
        tokens_add(&out, tokens->items, copied, tokens->count);
        tokens_replace(tokens, &out);
    }
    return headers->count > known_headers;
}
