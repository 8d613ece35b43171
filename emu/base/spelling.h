/* spelling.h - "did you mean": the known word that is closest to a mistyped one. */
#ifndef CUEMU_BASE_SPELLING_H
#define CUEMU_BASE_SPELLING_H

#include <stddef.h>

/* Start from {.word = word}. */
struct spelling {
    const char *word;
    const char *best; /* NULL while no candidate is close */
    size_t distance;
};

void spelling_consider(struct spelling *spelling, const char *candidate);

/* "; did you mean 'best'?", or "". Interned. */
const char *spelling_suggestion(const struct spelling *spelling);

#endif
