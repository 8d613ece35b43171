#include "cc/declarations.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/map.h"
#include "ptx/demangle.h"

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

static bool is_spelled_alike(const struct tokens *tokens, struct declaration a,
                             struct declaration b)
{
    while (a.name < a.end && b.name < b.end &&
           span_equals(tokens->items[a.name].text, tokens->items[b.name].text))
        a.name++, b.name++;
    return a.name == a.end && b.name == b.end;
}

static bool needs_body(const struct tokens *tokens, const struct declaration *all, size_t count,
                       size_t index)
{
    const struct declaration own = all[index];
    for (size_t i = 0; i < count; i++) {
        const bool is_repeated = i < index && is_spelled_alike(tokens, all[i], own);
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

/* A stretch at file or namespace scope. */
struct part {
    size_t first, end;
    size_t defined; /* the name of the type or constant that it defines, or TOKEN_NONE */
    bool is_kept;
    const char *ending; /* of a kernel, in place of what follows its head; else NULL */
};

static size_t defined_name(const struct tokens *tokens, struct part part, size_t head_end)
{
    static const char *const openers[] = {"struct", "class", "union",    "enum",
                                          "using",  "const", "constexpr"};
    if (tokens_is(tokens, part.first, "typedef"))
        return part.end - 2;
    bool is_definition = false;
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        is_definition |= has_token(tokens, part.first, head_end, openers[i]);
    size_t after = part.first + 1;
    while (after < head_end && !tokens_is(tokens, after, "=") && !tokens_is(tokens, after, ":"))
        after++;
    return is_definition && tokens->items[after - 1].kind == TOKEN_NAME ? after - 1 : TOKEN_NONE;
}

static struct part read_part(const struct tokens *tokens, size_t first, const char *kernel)
{
    struct part part = {first, first + 1, TOKEN_NONE, .is_kept = true};
    if (tokens->items[first].kind == TOKEN_DIRECTIVE)
        return part;
    const size_t head_end = end_of_head(tokens, first);
    const bool has_body = tokens_is(tokens, head_end, "{");
    const bool opens_scope = has_body && head_end > first &&
                             (has_token(tokens, first, head_end, "namespace") ||
                              tokens->items[head_end - 1].kind == TOKEN_LITERAL);
    part.end = MIN(head_end + 1, tokens->count);
    if (opens_scope || tokens_is(tokens, head_end, "}"))
        return part;
    if (has_body)
        part.end = MIN(tokens_partner(tokens, head_end), tokens->count - 1) + 1;
    /* A type's or an initializer's braces are followed by a semicolon, perhaps after a name. */
    if (has_body && tokens_is(tokens, part.end + 1, ";") &&
        tokens->items[part.end].kind == TOKEN_NAME)
        part.end++;
    if (has_body && tokens_is(tokens, part.end, ";"))
        part.end++;
    if (has_token(tokens, first, head_end, "__global__")) {
        part.is_kept = !kernel || has_token(tokens, first, head_end, kernel);
        part.ending = has_body ? "{}" : ";";
        return part;
    }
    part.is_kept = has_token(tokens, first, head_end, "__constant__");
    part.defined = part.end > first + 1 ? defined_name(tokens, part, head_end) : TOKEN_NONE;
    return part;
}

static size_t kept_end(const struct tokens *tokens, struct part part)
{
    return part.ending ? end_of_head(tokens, part.first) : part.end;
}

static uint64_t name_key(const struct token *token)
{
    uint64_t key = 0;
    for (size_t i = 0; i < token->text.length; i++)
        key = hash_number(key, (unsigned char)token->text.start[i]);
    return key;
}

/* A type is defined before it is used, so one pass from the end finds all that are needed. */
static void keep_needed_types(const struct tokens *tokens, struct part *parts, size_t count,
                              const char *instance)
{
    struct map used = {0};
    struct tokens arguments = tokens_read(instance, strlen(instance), false);
    for (size_t i = 0; i < arguments.count; i++)
        map_put(&used, name_key(&arguments.items[i]), &used);
    tokens_free(&arguments);
    for (size_t index = count; index-- > 0;) {
        struct part *const part = &parts[index];
        if (part->defined != TOKEN_NONE && map_get(&used, name_key(&tokens->items[part->defined])))
            part->is_kept = true;
        for (size_t i = part->first, end = kept_end(tokens, *part); part->is_kept && i < end; i++)
            map_put(&used, name_key(&tokens->items[i]), part);
    }
    map_free(&used, NULL);
}

/* "scale" for ns::scale<float>. The caller frees it. */
static char *bare_name(const char *name)
{
    const char *const end = name + strcspn(name, "<"), *const colon =
                                                           memrchr(name, ':', end - name);
    const char *const start = colon ? colon + 1 : name;
    return alloc_format("%.*s", (int)(end - start), start);
}

void declarations_extract(const struct text *source, const char *symbol, struct text *out)
{
    struct tokens tokens = tokens_read(text_string(source), source->length, false);
    char *const name = demangle_name(symbol ? symbol : "");
    char *const kernel = symbol ? bare_name(name) : NULL;
    struct part *parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < tokens.count; i = parts[count - 1].end)
        *APPEND(parts, count) = read_part(&tokens, i, kernel);
    keep_needed_types(&tokens, parts, count, name);
    text_add(out, "#include <stdint.h>\n#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n");
    for (size_t i = 0; i < count; i++) {
        if (!parts[i].is_kept)
            continue;
        add_text(out, &tokens, parts[i].first, kept_end(&tokens, parts[i]));
        text_addf(out, "%s\n", parts[i].ending ? parts[i].ending : "");
    }
    free(parts);
    free(kernel);
    free(name);
    tokens_free(&tokens);
}
