#include <stdlib.h>

#include "base/alloc.h"
#include "cc/rewrite.h"

/* Indices run off the front of the tokens into values that tokens_is rejects. */

static bool is_any(const struct tokens *tokens, size_t index, const char *const *texts)
{
    for (; *texts; texts++)
        if (tokens_is(tokens, index, *texts))
            return true;
    return false;
}

#define IS_ANY(tokens, index, ...) is_any(tokens, index, (const char *const[]){__VA_ARGS__, NULL})

static bool is_name(const struct tokens *tokens, size_t index)
{
    return index < tokens->count && tokens->items[index].kind == TOKEN_NAME &&
           !IS_ANY(tokens, index, "return", "else", "do", "co_return");
}

static size_t closing_angles(const struct tokens *tokens, size_t index)
{
    return tokens_is(tokens, index, ">") ? 1 : tokens_is(tokens, index, ">>") ? 2 : 0;
}

/* The `<` of the template arguments that end at `last`. */
static size_t template_arguments_start(const struct tokens *tokens, size_t last)
{
    size_t depth = 0;
    for (size_t i = last; i < tokens->count && !IS_ANY(tokens, i, ";", "(", "[", "{"); i--) {
        depth += closing_angles(tokens, i);
        if (IS_ANY(tokens, i, ")", "]", "}"))
            i = tokens_partner(tokens, i);
        else if (tokens_is(tokens, i, "<") && is_name(tokens, i - 1) && --depth == 0)
            return i;
    }
    return TOKEN_NONE;
}

/* Whether a call, a subscript or a member access may follow this token. */
static bool ends_operand(const struct tokens *tokens, size_t index)
{
    if (tokens_is(tokens, index, ")"))
        return !IS_ANY(tokens, tokens_partner(tokens, index) - 1, "if", "constexpr", "for", "while",
                       "switch");
    if (tokens_is(tokens, index, "]"))
        return !tokens_is(tokens, tokens_partner(tokens, index) + 1, "[");
    return is_name(tokens, index) || closing_angles(tokens, index);
}

/* The first token of the postfix expression that the tokens end with. */
static size_t kernel_start(const struct tokens *tokens)
{
    for (size_t i = tokens->count - 1; i < tokens->count; i--) {
        if (closing_angles(tokens, i)) {
            i = template_arguments_start(tokens, i);
        } else if (IS_ANY(tokens, i, ")", "]")) {
            i = tokens_partner(tokens, i);
            if (i != TOKEN_NONE && !ends_operand(tokens, i - 1))
                return i;
        } else if (is_name(tokens, i)) {
            i -= tokens_is(tokens, i - 1, "template");
            if (!IS_ANY(tokens, i - 1, "::", ".", "->"))
                return i;
            i--;
            if (!ends_operand(tokens, i - 1))
                return i;
        } else {
            break;
        }
    }
    return TOKEN_NONE;
}

struct configuration {
    size_t end;          /* the run of `>` that closes it */
    size_t extra_angles; /* how many of those close templates instead */
    size_t arguments;    /* the `(` after it */
};

/* `a < b` and `f<T>` look alike, so a `>>>(` that leaves no `<` open is preferred. */
static bool find_configuration(const struct tokens *tokens, size_t first,
                               struct configuration *found)
{
    size_t open = 0;
    bool has_comma = false, any = false;
    for (size_t i = first; i < tokens->count && !IS_ANY(tokens, i, ";", ")", "]", "}"); i++) {
        size_t run = i, angles = 0;
        for (; closing_angles(tokens, i); i++)
            angles += closing_angles(tokens, i);
        if (angles >= 3 && has_comma && tokens_is(tokens, i, "(")) {
            if (!any || open <= angles - 3)
                *found = (struct configuration){run, angles - 3, i};
            any = true;
            if (open <= angles - 3)
                break;
        }
        if (angles) {
            open -= angles < open ? angles : open;
            i--;
        } else if (IS_ANY(tokens, i, "(", "[", "{")) {
            if ((i = tokens_partner(tokens, i)) == TOKEN_NONE)
                break;
        } else if (tokens_is(tokens, i, "<<") && tokens_is(tokens, i + 1, "<")) {
            break;
        }
        open += tokens_is(tokens, i, "<") && is_name(tokens, i - 1);
        has_comma |= tokens_is(tokens, i, ",");
    }
    return any;
}

static bool refuse_launch(const struct token *token, const char *why, struct error *error)
{
    char *file = token_file_name(token);
    error_set(error, "%s:%u: %s; a launch is written kernel<<<grid, block>>>(arguments)", file,
              token->line, why);
    free(file);
    return false;
}

/* Moves the kernel's name, which `out` ends with, behind a call that takes the configuration. */
static void add_launch(struct tokens *out, size_t start, const struct tokens *in, size_t first,
                       const struct configuration *configuration)
{
    struct tokens kernel = {0};
    tokens_add(&kernel, out->items, start, out->count);
    const struct token at = out->items[start];
    const struct token *closer = &in->items[configuration->end];
    out->count = start;
    /* GCC places a call at its bracket, so that starts a token. */
    tokens_addf(out, &at, "(cuemu_rt_push_launch");
    tokens_addf(out, &at, "(%.*s, %u,", (int)at.file.length, at.file.start, at.line);
    tokens_add(out, in->items, first, configuration->end);
    for (size_t i = 0; i < configuration->extra_angles; i++)
        tokens_addf(out, closer, ">");
    tokens_addf(out, closer, "),");
    tokens_add(out, kernel.items, 0, kernel.count);
    tokens_free(&kernel);
}

static bool rewrite_each_launch(const struct tokens *in, struct tokens *out, bool *ends_launch,
                                struct error *error)
{
    for (size_t i = 0; i < in->count; i++) {
        if (tokens_is(in, i, "<<") && tokens_is(in, i + 1, "<") &&
            !tokens_is(in, i - 1, "operator")) {
            struct configuration configuration = {0};
            size_t start = kernel_start(out);
            if (start == TOKEN_NONE)
                return refuse_launch(&in->items[i], "'<<<' does not follow a kernel", error);
            if (!find_configuration(in, i + 2, &configuration))
                return refuse_launch(&in->items[i], "this launch lacks a part", error);
            size_t last = tokens_partner(in, configuration.arguments);
            if (!tokens_is(in, last, ")"))
                return refuse_launch(&in->items[i], "this launch's arguments have no ')'", error);
            add_launch(out, start, in, i + 2, &configuration);
            ends_launch[last] = true;
            i = configuration.arguments;
        }
        tokens_add(out, in->items, i, i + 1);
        if (ends_launch[i])
            tokens_addf(out, &in->items[i], ")");
    }
    return true;
}

bool rewrite_launches(struct tokens *tokens, struct error *error)
{
    struct tokens out = {0};
    bool *ends_launch = alloc_zeroed(tokens->count + 1, sizeof *ends_launch);
    bool ok = rewrite_each_launch(tokens, &out, ends_launch, error);
    free(ends_launch);
    if (ok)
        tokens_replace(tokens, &out);
    else
        tokens_free(&out);
    return ok;
}
