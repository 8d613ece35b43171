/* The rewriting of declarations that have CUDA's qualifiers, which are GNU attributes by now. */
#include "cc/rewrite.h"

#include "base/alloc.h"

/* The index after a bracket's partner, or the number of tokens if it has none. */
static size_t after_brackets(const struct tokens *tokens, size_t open)
{
    const size_t close = open < tokens->count ? tokens_partner(tokens, open) : TOKEN_NONE;
    return close == TOKEN_NONE || close < open ? tokens->count : close + 1;
}

static bool is_any(const struct tokens *tokens, size_t index, const char *const *texts,
                   size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tokens_is(tokens, index, texts[i]))
            return true;
    return false;
}

static bool is_qualifier(const struct tokens *tokens, size_t index, const char *attribute)
{
    if (!tokens_is(tokens, index, "__attribute__") || index + 3 >= tokens->count)
        return false;
    const struct span name = tokens->items[index + 3].text;
    return name.length >= strlen(attribute) &&
           memcmp(name.start, attribute, strlen(attribute)) == 0;
}

/* Each of these returns the index after such a thing, or `index` if none starts there. */

static size_t after_standard_attribute(const struct tokens *tokens, size_t index)
{
    if (tokens_is(tokens, index, "alignas") && tokens_is(tokens, index + 1, "("))
        return after_brackets(tokens, index + 1);
    const bool is_bracketed = tokens_is(tokens, index, "[") && tokens_is(tokens, index + 1, "[");
    return is_bracketed ? after_brackets(tokens, index) : index;
}

static size_t after_specifier(const struct tokens *tokens, size_t index)
{
    static const char *const keywords[] = {"static",     "extern",    "thread_local", "inline",
                                           "__inline__", "constexpr", "const",        "volatile"};
    if (tokens_is(tokens, index, "__attribute__") && tokens_is(tokens, index + 1, "("))
        return after_brackets(tokens, index + 1);
    return is_any(tokens, index, keywords, COUNT_OF(keywords))
               ? index + 1
               : after_standard_attribute(tokens, index);
}

/* The same for `float alignas(16)`, if a variable's name follows. */
static size_t after_aligned_type(const struct tokens *tokens, size_t index)
{
    static const char *const tags[] = {"struct", "class", "union", "enum"};
    size_t at = index;
    while (at < tokens->count && !tokens_is(tokens, at, "alignas") &&
           (tokens->items[at].kind == TOKEN_NAME || tokens_is(tokens, at, "::")))
        at++;
    if (!tokens_is(tokens, at, "alignas") || is_any(tokens, at - 1, tags, COUNT_OF(tags)))
        return index;
    const size_t end = after_standard_attribute(tokens, at);
    return end < tokens->count && tokens->items[end].kind == TOKEN_NAME ? end : index;
}

static size_t after_specifiers(const struct tokens *tokens, size_t index)
{
    for (size_t next; (next = after_specifier(tokens, index)) != index;)
        index = next;
    return index;
}

static bool has_qualifier(const struct tokens *tokens, size_t first, size_t end,
                          const char *attribute)
{
    for (size_t i = first; i < end; i++)
        if (is_qualifier(tokens, i, attribute))
            return true;
    return false;
}

static void move_attributes_first(struct tokens *tokens, size_t first, size_t end)
{
    struct tokens moved = {0}, rest = {0};
    for (size_t at = first, next; at < end; at = next) {
        next = after_standard_attribute(tokens, at);
        struct tokens *const list = next == at ? &rest : &moved;
        next += next == at;
        tokens_add(list, tokens->items, at, next);
    }
    tokens_add(&moved, rest.items, 0, rest.count);
    for (size_t i = 0; rest.count < moved.count && i < moved.count; i++) {
        tokens->items[first + i] = moved.items[i];
        tokens->items[first + i].spaced |= moved.items[i].kind == TOKEN_NAME;
    }
    tokens_free(&moved);
    tokens_free(&rest);
}

void rewrite_attribute_order(struct tokens *tokens)
{
    for (size_t first = 0, end; first < tokens->count; first = end + 1) {
        end = after_specifiers(tokens, first);
        if (has_qualifier(tokens, first, end, "cuemu_"))
            move_attributes_first(tokens, first, after_aligned_type(tokens, end));
    }
}

/* The index after the function whose parameters start here, or `index` if it has no body. A
 * constructor's initializers may have braces too, and a comma or the body follows those. */
static size_t after_function(const struct tokens *tokens, size_t index)
{
    static const char *const endings[] = {";", ")", "}"};
    bool has_initializers = false;
    for (size_t at = index;
         at < tokens->count && !is_any(tokens, at, endings, COUNT_OF(endings));) {
        const bool is_brace = tokens_is(tokens, at, "{");
        has_initializers |= tokens_is(tokens, at, ":");
        at = is_brace || tokens_is(tokens, at, "(") ? after_brackets(tokens, at) : at + 1;
        if (is_brace &&
            !(has_initializers && (tokens_is(tokens, at, ",") || tokens_is(tokens, at, "{"))))
            return at;
    }
    return index;
}

static size_t find_parameters(const struct tokens *tokens, size_t at)
{
    static const char *const stops[] = {"(", "{", ";"};
    while (at < tokens->count && !is_any(tokens, at, stops, COUNT_OF(stops)))
        at = tokens_is(tokens, at, "__attribute__") ? after_brackets(tokens, at + 1) : at + 1;
    return at;
}

/* The name is left as it is, since the plugin asks whether a function is the user's. */
void rewrite_device_code(struct tokens *tokens, bool is_quiet)
{
    for (size_t first = 0, end; first < tokens->count; first = end + 1) {
        end = after_specifiers(tokens, first);
        if (!has_qualifier(tokens, first, end, "cuemu_global") &&
            !has_qualifier(tokens, first, end, "cuemu_device"))
            continue;
        const size_t parameters = find_parameters(tokens, end);
        if (has_qualifier(tokens, first, parameters, "cuemu_host"))
            continue;
        const size_t function_end = after_function(tokens, parameters);
        for (size_t i = parameters; i < function_end; i++)
            if (tokens->items[i].kind != TOKEN_MARKER && !tokens->items[i].system)
                tokens->items[i].system = is_quiet ? TOKEN_QUIET_DEVICE_CODE : TOKEN_DEVICE_CODE;
    }
}
