/* mutate.h - seeded damage to sample inputs. CUEMU_FUZZ_ROUNDS makes a run longer. */
#ifndef CUEMU_TESTS_DATA_MUTATE_H
#define CUEMU_TESTS_DATA_MUTATE_H

#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static inline unsigned long fuzz_rounds(unsigned long usual)
{
    const char *rounds = getenv("CUEMU_FUZZ_ROUNDS");
    return rounds ? strtoul(rounds, NULL, 10) : usual;
}

static inline size_t fuzz_below(uint64_t *state, size_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return bound ? (*state >> 33) % bound : 0;
}

/* Replaces a few short stretches with nothing, a random byte or one of the tokens. The result has
 * exactly the room it needs, so that a sanitizer sees any read past it. The caller frees it. */
static inline char *fuzz_mutate(uint64_t *state, const char *sample, size_t *size,
                                const char *const *tokens, size_t token_count)
{
    struct text text = {0};
    text_add_bytes(&text, sample, *size);
    for (size_t edits = 1 + fuzz_below(state, 4); edits > 0; edits--) {
        struct text next = {0};
        size_t at = fuzz_below(state, text.length + 1), kind = fuzz_below(state, 16);
        size_t end = kind == 0 ? text.length : at + fuzz_below(state, 3);
        text_add_bytes(&next, text_string(&text), at);
        if (kind > 5)
            text_add(&next, tokens[fuzz_below(state, token_count)]);
        else if (kind > 3)
            text_add_bytes(&next, &(char){(char)fuzz_below(state, 256)}, 1);
        if (end < text.length)
            text_add_bytes(&next, text.data + end, text.length - end);
        text_free(&text);
        text = next;
    }
    *size = text.length;
    char *exact = memcpy(malloc(*size + 1), text_string(&text), *size + 1);
    text_free(&text);
    return exact;
}

#endif
