#include "base/words.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

static void words_take(struct words *words, char *word)
{
    words->items = alloc_resize(words->items, words->count + 2, sizeof(char *));
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void words_add(struct words *words, const char *word)
{
    words_take(words, alloc_string(word));
}

void words_addf(struct words *words, const char *format, ...)
{
    struct text word = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&word, format, arguments);
    va_end(arguments);
    words_take(words, text_take(&word));
}

void words_add_list(struct words *words, ...)
{
    va_list arguments;
    va_start(arguments, words);
    for (const char *word; (word = va_arg(arguments, const char *));)
        words_add(words, word);
    va_end(arguments);
}

void words_add_all(struct words *words, const struct words *more)
{
    for (size_t i = 0; i < more->count; i++)
        words_add(words, more->items[i]);
}

static const char blanks[] = " \t\r\n";

/* Returns where the word ends, or NULL if a quote is left open. */
static const char *read_word(const char *at, struct text *word)
{
    char quote = 0;
    for (; *at && (quote || !strchr(blanks, *at)); at++) {
        if (*at == quote) {
            quote = 0;
        } else if (!quote && (*at == '\'' || *at == '"')) {
            quote = *at;
        } else {
            if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
                at++;
            text_add_bytes(word, at, 1);
        }
    }
    return quote ? NULL : at;
}

bool words_split(struct words *words, const char *line, struct error *error)
{
    for (const char *at = line + strspn(line, blanks); *at; at += strspn(at, blanks)) {
        if (*at == '#') {
            at += strcspn(at, "\n");
            continue;
        }
        struct text word = {0};
        const char *const end = read_word(at, &word);
        if (!end) {
            text_free(&word);
            return FAIL(error, "a quote is not closed in: %s", at);
        }
        words_take(words, text_take(&word));
        at = end;
    }
    return true;
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}

void words_quote(struct text *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789%+,-./:=@_";
    if (out->length)
        text_add(out, " ");
    if (*word && !word[strspn(word, plain)]) {
        text_add(out, word);
        return;
    }
    text_add(out, "'");
    for (; *word; word++) {
        if (*word == '\'')
            text_add(out, "'\\''");
        else
            text_add_bytes(out, word, 1);
    }
    text_add(out, "'");
}

void words_quote_all(struct text *out, const struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        words_quote(out, words->items[i]);
}
