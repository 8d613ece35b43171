/* words.h - splitting and quoting words as a shell does, with no expansion of any kind. */
#ifndef CUEMU_BASE_WORDS_H
#define CUEMU_BASE_WORDS_H

#include "base/error.h"
#include "base/text.h"

/* It owns its strings. Start from {0}. A NULL follows the last item, unless there are none. */
struct words {
    char **items;
    size_t count;
};

void words_add(struct words *words, const char *word);
__attribute__((format(printf, 2, 3))) void words_addf(struct words *words, const char *format, ...);
__attribute__((sentinel)) void words_add_list(struct words *words, ...);
void words_add_all(struct words *words, const struct words *more);

#define WORDS_ADD(words, ...) words_add_list(words, __VA_ARGS__, NULL)

/* Appends the line's words. Knows '...', "...", backslashes, and a # that starts a comment. */
bool words_split(struct words *words, const char *line, struct error *error);
void words_free(struct words *words);

/* Adds the word, quoted if a shell would need that, after a space unless the text is empty. */
void words_quote(struct text *out, const char *word);
void words_quote_all(struct text *out, const struct words *words);

#endif
