/* lex.h - PTX text as tokens, read one at a time.
 *
 * The first error is kept with its line, and from then on the text seems to have ended. So a parser
 * need not test each step, as long as each of its loops stops at the end.
 */
#ifndef CUEMU_PTX_LEX_H
#define CUEMU_PTX_LEX_H

#include "base/error.h"
#include "ptx/arena.h"

#include <stdint.h>

enum ptx_token_kind {
    PTX_TOKEN_END,
    PTX_TOKEN_NAME,
    PTX_TOKEN_DOTTED, /* a directive or a modifier: .reg, .shared::cta */
    PTX_TOKEN_NUMBER,
    PTX_TOKEN_STRING,
    PTX_TOKEN_PUNCTUATOR,
    PTX_TOKEN_DEFERRED, /* `name`: a constant of an asm statement, known only to the compiler */
};

struct ptx_token {
    enum ptx_token_kind kind;
    const char *start;
    size_t length;
    uint32_t line;
};

struct ptx_lexer {
    struct ptx_arena *arena;
    const char *at, *end;
    uint32_t line;
    bool is_inline; /* the text is an asm statement's */
    bool is_pasted; /* a compiler's comments say that the next token is from an asm statement */
    struct ptx_token token; /* the next one */
    uint32_t last_line;     /* of the one before */
    unsigned depth;         /* of what is nested at this point */
    bool failed;
    uint32_t failed_line;
    struct error *error;
};

/* The caller sets arena, at, end, is_inline and error. */
void ptx_lex_start(struct ptx_lexer *lexer);
void ptx_lex_advance(struct ptx_lexer *lexer);

bool ptx_lex_is(const struct ptx_lexer *lexer, const char *text);
bool ptx_lex_accept(struct ptx_lexer *lexer, const char *text);
void ptx_lex_expect(struct ptx_lexer *lexer, const char *text);

/* The next token's text, without its dot or quotes. "" after an error, if it is of another kind. */
const char *ptx_lex_take(struct ptx_lexer *lexer, enum ptx_token_kind kind, const char *what);

__attribute__((format(printf, 2, 3))) void ptx_lex_fail(struct ptx_lexer *lexer, const char *format,
                                                        ...);

/* Fails with "expected WHAT, and found TOKEN". */
void ptx_lex_fail_expecting(struct ptx_lexer *lexer, const char *what);

/* Goes one level deeper. The caller takes one from depth when it is done. */
void ptx_lex_nest(struct ptx_lexer *lexer);

#endif
