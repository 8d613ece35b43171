#include <stdlib.h>
#include <string.h>

#include "cc/ptx.h"
#include "cc/rewrite.h"

enum { MOST_OPERANDS = 30 };

struct operand {
    size_t open, close; /* the brackets around its expression */
    bool is_read, is_written;
};

struct statement {
    struct text instructions;
    struct operand operands[MOST_OPERANDS];
    char constraints[MOST_OPERANDS + 1];
    size_t operand_count;
    size_t close;
};

/* Joins adjacent string literals. The only escapes that PTX has use for stand for white space. */
static size_t read_strings(const struct tokens *tokens, size_t index, struct text *text)
{
    for (; index < tokens->count && *tokens->items[index].text.start == '"'; index++) {
        struct span literal = tokens->items[index].text;
        for (size_t i = 1; i + 1 < literal.length; i++) {
            bool is_space = literal.start[i] == '\\' && strchr("ntr", literal.start[i + 1]);
            const char *space = literal.start[i + 1] == 'n' ? "\n" : " ";
            text_add_bytes(text, is_space ? space : literal.start + i, 1);
            i += is_space;
        }
    }
    return index;
}

static size_t read_operand(const struct tokens *tokens, size_t index, struct statement *statement)
{
    struct text constraint = {0};
    size_t open = read_strings(tokens, index, &constraint);
    char mode = *text_string(&constraint);
    const char *letter = text_string(&constraint) + strspn(text_string(&constraint), "=+&");
    size_t close = TOKEN_NONE;
    if (statement->operand_count < MOST_OPERANDS && strlen(letter) == 1 &&
        strchr("hrlfdn", *letter) && tokens_is(tokens, open, "(")) {
        close = tokens_partner(tokens, open);
        statement->constraints[statement->operand_count] = *letter;
        statement->operands[statement->operand_count++] =
            (struct operand){open, close, mode != '=', mode == '=' || mode == '+'};
    }
    text_free(&constraint);
    return close;
}

static bool read_statement(const struct tokens *tokens, size_t index, struct statement *statement)
{
    if (!tokens_is(tokens, index, "asm") && !tokens_is(tokens, index, "__asm__") &&
        !tokens_is(tokens, index, "__asm"))
        return false;
    do
        index++;
    while (index < tokens->count && tokens->items[index].kind == TOKEN_NAME);
    if (!tokens_is(tokens, index, "("))
        return false;
    unsigned colons = 0;
    for (size_t i = read_strings(tokens, index + 1, &statement->instructions); i < tokens->count;
         i++) {
        if (tokens_is(tokens, i, ")")) {
            statement->close = i;
            return true;
        }
        if (tokens_is(tokens, i, ":") || tokens_is(tokens, i, "::"))
            colons += tokens->items[i].text.length;
        else if (colons < 3 && !tokens_is(tokens, i, ",") &&
                 (i = read_operand(tokens, i, statement)) == TOKEN_NONE)
            break;
    }
    return false;
}

static void add_expression(struct tokens *out, const struct tokens *in,
                           const struct operand *operand)
{
    tokens_add(out, in->items, operand->open, operand->close + 1);
}

static void add_statement(struct tokens *out, const struct tokens *in, const struct token *at,
                          const struct statement *statement, const char *code)
{
    tokens_addf(out, at, "__extension__({");
    for (size_t i = 0; i < statement->operand_count; i++) {
        const struct operand *operand = &statement->operands[i];
        char letter = statement->constraints[i];
        tokens_addf(out, at, "cuemu_ptx_u64 " PTX_OPERAND "%zu =", i);
        if (operand->is_read && (letter == 'f' || letter == 'd'))
            tokens_addf(out, at, "cuemu_ptx_bits_of_%c", letter);
        else
            tokens_addf(out, at, "(cuemu_ptx_u64)");
        if (operand->is_read)
            add_expression(out, in, operand);
        tokens_addf(out, at, operand->is_read ? ";" : "0;");
    }
    tokens_addf(out, at, "%s", code);
    for (size_t i = 0; i < statement->operand_count; i++) {
        const struct operand *operand = &statement->operands[i];
        char letter = statement->constraints[i];
        if (!operand->is_written)
            continue;
        add_expression(out, in, operand);
        if (letter == 'f' || letter == 'd') {
            tokens_addf(out, at, "= cuemu_ptx_%c_of_bits(" PTX_OPERAND "%zu);", letter, i);
            continue;
        }
        tokens_addf(out, at, "= (__typeof__");
        add_expression(out, in, operand);
        tokens_addf(out, at, ")" PTX_OPERAND "%zu;", i);
    }
    tokens_addf(out, at, "(void)0; })");
}

bool rewrite_ptx(struct tokens *tokens, struct words *headers)
{
    struct tokens out = {0};
    size_t copied = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        if (tokens->items[i].kind != TOKEN_NAME || !strchr("a_", *tokens->items[i].text.start))
            continue;
        struct statement statement = {0};
        struct text code = {0};
        if (read_statement(tokens, i, &statement) &&
            ptx_translate(text_string(&statement.instructions), statement.constraints, &code)) {
            tokens_add(&out, tokens->items, copied, i);
            add_statement(&out, tokens, &tokens->items[i], &statement, text_string(&code));
            i = statement.close;
            copied = i + 1;
        }
        text_free(&statement.instructions);
        text_free(&code);
    }
    if (!copied)
        return false;
    tokens_add(&out, tokens->items, copied, tokens->count);
    tokens_replace(tokens, &out);
    if (headers->count)
        return false;
    words_add(headers, "cuemu/cuda/ptx.h");
    return true;
}
