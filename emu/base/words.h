/* words.h - splitting and quoting words as a shell does, with no expansion of any kind. */
#ifndef CUEMU_BASE_WORDS_H
#define CUEMU_BASE_WORDS_H

#include "base/error.h"
#include "base/text.h"

/* Start from {0}. */
struct words {
    char **items;
    size_t count;
};

/* Appends the line's words. Knows '...', "...", backslashes, and a # that starts a comment. */
bool words_split(struct words *words, const char *line, struct error *error);
void words_free(struct words *words);

/* Adds the word, quoted if a shell would need that, after a space unless the text is empty. */
void words_quote(struct text *out, const char *word);

#endif
