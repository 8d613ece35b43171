/* token.h - C and C++ text as tokens that remember their place, and back again.
 *
 * Tokens point into the text, which must outlive them. Any bytes are accepted: what is no valid
 * token is left for the compiler to complain about.
 */
#ifndef CUEMU_CC_TOKEN_H
#define CUEMU_CC_TOKEN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

enum token_kind {
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_LITERAL, /* a string or a character */
    TOKEN_PUNCTUATOR,
    TOKEN_DIRECTIVE, /* a whole line that starts with # */
    TOKEN_MARKER,    /* a line marker that changes the file; its place is that of the next line */
};

/* Besides a line marker's own flags, 3 and 4. A change of either kind starts a new line. */
enum { TOKEN_DEVICE_CODE = 1, TOKEN_QUIET_DEVICE_CODE = 2 /* written as a system header's */ };

struct span {
    const char *start;
    size_t length;
};

struct token {
    struct span text;
    struct span file; /* as a line marker spells it, quotes included */
    uint32_t line;
    uint32_t column; /* in bytes from 1; 0 lets it follow the token before */
    uint8_t kind;    /* enum token_kind */
    uint8_t system;  /* 0, the last system-header flag of its line marker, or one of the above */
    bool spaced;     /* it must not touch the token before */
};

struct tokens {
    struct token *items;
    size_t count, capacity;
    char **made; /* the text of the tokens that tokens_addf made */
    size_t made_count;
};

#define TOKEN_NONE SIZE_MAX

/* Line markers are followed only in `preprocessed` text. */
struct tokens tokens_read(const char *text, size_t length, bool preprocessed);

/* Writes preprocessed text that puts every token at its file, line and column. */
void tokens_write(const struct tokens *tokens, struct text *text);

/* Appends source[first] up to, but without, source[end]. */
void tokens_add(struct tokens *tokens, const struct token *source, size_t first, size_t end);

/* Appends one line's worth of code, which the compiler will see at the place of `at`. */
__attribute__((format(printf, 3, 4))) void
tokens_addf(struct tokens *tokens, const struct token *at, const char *format, ...);

/* Makes `rewritten`, which was built from `tokens`, take their place. */
void tokens_replace(struct tokens *tokens, struct tokens *rewritten);
void tokens_free(struct tokens *tokens);

static inline bool span_equals(struct span a, struct span b)
{
    return a.length == b.length && (a.start == b.start || memcmp(a.start, b.start, a.length) == 0);
}

/* Whether there is a token at this index and it has this text. */
static inline bool tokens_is(const struct tokens *tokens, size_t index, const char *text)
{
    return index < tokens->count &&
           span_equals((struct span){text, strlen(text)}, tokens->items[index].text);
}

/* The partner of the round, square or curly bracket at this index, or TOKEN_NONE. */
size_t tokens_partner(const struct tokens *tokens, size_t index);

/* The token's file name without quotes and escapes, for the caller to free. */
char *token_file_name(const struct token *token);

#endif
