#include "cc/declarations.h"

#include <stdlib.h>

#include "base/alloc.h"

/* The ; or the { that ends the head of a declaration, or a stray }; else the count. */
static size_t end_of_head(const struct tokens *tokens, size_t index)
{
    for (; index < tokens->count; index++) {
        if (tokens_is(tokens, index, ";") || tokens_is(tokens, index, "{") ||
            tokens_is(tokens, index, "}"))
            break;
    }
    return index;
}

struct declaration {
    size_t name, end;
};

/* The name is the last word before a bracket that is no attribute's. */
static struct declaration read_declaration(const struct tokens *tokens, size_t attribute)
{
    struct declaration declaration = {TOKEN_NONE, end_of_head(tokens, attribute)};
    for (size_t i = attribute + 1; i < declaration.end; i++) {
        if (!tokens_is(tokens, i, "("))
            continue;
        if (tokens->items[i - 1].kind == TOKEN_NAME && !tokens_is(tokens, i - 1, "__attribute__"))
            declaration.name = i - 1;
        i = tokens_partner(tokens, i);
        if (i == TOKEN_NONE)
            break;
    }
    return declaration;
}

static bool needs_body(const struct tokens *tokens, const struct declaration *all, size_t count,
                       size_t index)
{
    const struct declaration own = all[index];
    for (size_t i = 0; i < count; i++) {
        const bool is_repeated = i < index && all[i].end - all[i].name == own.end - own.name;
        if (span_equals(tokens->items[all[i].name].text, tokens->items[own.name].text) &&
            (is_repeated || !tokens_is(tokens, all[i].end, ";")))
            return false;
    }
    return true;
}

void declarations_define_kernels(struct tokens *tokens)
{
    struct declaration *all = NULL;
    size_t count = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        if (!tokens_is(tokens, i, "cuemu_global"))
            continue;
        const struct declaration declaration = read_declaration(tokens, i);
        if (declaration.name != TOKEN_NONE)
            *APPEND(all, count) = declaration;
    }
    struct tokens out = {0};
    size_t copied = 0;
    for (size_t i = 0; i < count; i++) {
        if (!needs_body(tokens, all, count, i))
            continue;
        tokens_add(&out, tokens->items, copied, all[i].end);
        tokens_addf(&out, &tokens->items[all[i].end], "{}");
        copied = all[i].end + 1;
    }
    tokens_add(&out, tokens->items, copied, tokens->count);
    tokens_replace(tokens, &out);
    free(all);
}

static bool has_token(const struct tokens *tokens, size_t first, size_t end, const char *text)
{
    while (first < end && !tokens_is(tokens, first, text))
        first++;
    return first < end;
}

static void add_text(struct text *out, const struct tokens *tokens, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const struct token *const token = &tokens->items[i];
        const struct span text = token->text;
        if (token->kind != TOKEN_DIRECTIVE)
            text_addf(out, "%s%.*s", token->spaced ? " " : "", (int)text.length, text.start);
        else if (!memmem(text.start, text.length, "include", strlen("include")))
            text_addf(out, "\n%.*s\n", (int)text.length, text.start);
    }
}

/* Returns where the next one starts. */
static size_t keep_declaration(const struct tokens *tokens, size_t first, struct text *out)
{
    const size_t end = end_of_head(tokens, first);
    const bool has_body = tokens_is(tokens, end, "{");
    const bool opens_scope = has_body && end > first &&
                             (has_token(tokens, first, end, "namespace") ||
                              tokens->items[end - 1].kind == TOKEN_LITERAL);
    const bool is_plain_typedef =
        !has_body && tokens_is(tokens, first, "typedef") && !has_token(tokens, first, end, "::");
    text_add(out, "\n");
    if (opens_scope || tokens_is(tokens, end, "}")) {
        add_text(out, tokens, first, end + 1);
        return end + 1;
    }
    if (is_plain_typedef || has_token(tokens, first, end, "__global__")) {
        add_text(out, tokens, first, end);
        text_add(out, ";");
    }
    const size_t last = has_body ? tokens_partner(tokens, end) : end;
    return last == TOKEN_NONE ? tokens->count : last + 1;
}

void declarations_extract(const struct text *source, struct text *out)
{
    text_add(out, "#include <stdint.h>\n#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n");
    struct tokens tokens = tokens_read(text_string(source), source->length, false);
    for (size_t i = 0; i < tokens.count;) {
        if (tokens.items[i].kind != TOKEN_DIRECTIVE) {
            i = keep_declaration(&tokens, i, out);
            continue;
        }
        add_text(out, &tokens, i, i + 1);
        i++;
    }
    text_add(out, "\n");
    tokens_free(&tokens);
}
