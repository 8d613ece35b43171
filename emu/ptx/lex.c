#include "ptx/lex.h"

#include "base/alloc.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_NESTING = 64, LONGEST_TOKEN = 1 << 16, LONGEST_SHOWN = 60 };

void ptx_lex_fail(struct ptx_lexer *lexer, const char *format, ...)
{
    if (!lexer->failed) {
        struct text message = {0};
        va_list arguments;
        va_start(arguments, format);
        text_addv(&message, format, arguments);
        va_end(arguments);
        error_set(lexer->error, "%s", text_string(&message));
        text_free(&message);
        lexer->failed = true;
        lexer->failed_line = lexer->token.line;
    }
    lexer->at = lexer->end;
    lexer->token = (struct ptx_token){.start = lexer->end, .line = lexer->failed_line};
}

void ptx_lex_fail_expecting(struct ptx_lexer *lexer, const char *what)
{
    const struct ptx_token *const token = &lexer->token;
    if (token->kind == PTX_TOKEN_END)
        ptx_lex_fail(lexer, "expected %s, but the text ends", what);
    else if (token->kind == PTX_TOKEN_STRING)
        ptx_lex_fail(lexer, "expected %s, and found a string", what);
    else
        ptx_lex_fail(lexer, "expected %s, and found '%.*s'", what,
                     (int)(token->length < LONGEST_SHOWN ? token->length : LONGEST_SHOWN),
                     token->start);
}

void ptx_lex_nest(struct ptx_lexer *lexer)
{
    if (++lexer->depth > DEEPEST_NESTING)
        ptx_lex_fail(lexer, "this is nested more than %d deep", DEEPEST_NESTING);
}

static bool starts_with(const struct ptx_lexer *lexer, const char *at, const char *text)
{
    return (size_t)(lexer->end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

static bool is_line_end(const struct ptx_lexer *lexer, const char *at)
{
    return *at == '\n' || (*at == '\r' && !starts_with(lexer, at, "\r\n"));
}

static void skip_to(struct ptx_lexer *lexer, const char *to)
{
    for (; lexer->at < to; lexer->at++)
        lexer->line += is_line_end(lexer, lexer->at);
}

static void skip_space_and_comments(struct ptx_lexer *lexer)
{
    while (lexer->at < lexer->end) {
        const size_t left = (size_t)(lexer->end - lexer->at);
        if (isspace((unsigned char)*lexer->at)) {
            skip_to(lexer, lexer->at + 1);
        } else if (starts_with(lexer, lexer->at, "//")) {
            lexer->is_pasted |= starts_with(lexer, lexer->at, "// begin inline asm");
            lexer->is_pasted &= !starts_with(lexer, lexer->at, "// end inline asm");
            while (lexer->at < lexer->end && !is_line_end(lexer, lexer->at))
                lexer->at++;
        } else if (starts_with(lexer, lexer->at, "/*")) {
            const char *const close = memmem(lexer->at + 2, left - 2, "*/", 2);
            lexer->token.line = lexer->line;
            if (close)
                skip_to(lexer, close + 2);
            else
                ptx_lex_fail(lexer, "this comment never ends");
        } else {
            return;
        }
    }
}

static bool is_word_at(const struct ptx_lexer *lexer, const char *at)
{
    return at < lexer->end && (isalnum((unsigned char)*at) || *at == '_' || *at == '$');
}

static const char *end_of_word(const struct ptx_lexer *lexer, const char *at)
{
    while (is_word_at(lexer, at))
        at++;
    return at;
}

static const char *end_of_dotted(const struct ptx_lexer *lexer, const char *at)
{
    at = end_of_word(lexer, at + 1);
    while (starts_with(lexer, at, "::") && is_word_at(lexer, at + 2))
        at = end_of_word(lexer, at + 2);
    return at;
}

static const char *end_of_number(const struct ptx_lexer *lexer, const char *start)
{
    const bool is_decimal = !is_word_at(lexer, start + 1) || !strchr("xXfFdD", start[1]);
    const char *at = end_of_word(lexer, start);
    if (is_decimal && starts_with(lexer, at, "."))
        at = end_of_word(lexer, at + 1);
    if (is_decimal && tolower((unsigned char)at[-1]) == 'e' &&
        (starts_with(lexer, at, "+") || starts_with(lexer, at, "-")))
        at = end_of_word(lexer, at + 1);
    return at;
}

/* NULL if it is not closed on its line. */
static const char *end_of_quoted(const struct ptx_lexer *lexer, const char *start)
{
    for (const char *at = start + 1; at < lexer->end && *at && *at != '\n'; at++) {
        if (*at == *start)
            return at + 1;
        at += starts_with(lexer, at, "\\\\") || starts_with(lexer, at, "\\\"");
    }
    return NULL;
}

static const char *end_of_punctuator(const struct ptx_lexer *lexer, const char *at)
{
    static const char *const pairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (starts_with(lexer, at, pairs[i]))
            return at + 2;
    return *at && strchr("{}[](),;:@!+-*/%<>=&|^~?", *at) ? at + 1 : NULL;
}

static const char *read_token(const struct ptx_lexer *lexer, enum ptx_token_kind *kind)
{
    const char *const at = lexer->at;
    if (isdigit((unsigned char)*at)) {
        *kind = PTX_TOKEN_NUMBER;
        return end_of_number(lexer, at);
    }
    if (is_word_at(lexer, at) || (*at == '%' && is_word_at(lexer, at + 1))) {
        *kind = PTX_TOKEN_NAME;
        return end_of_word(lexer, at + 1);
    }
    if (*at == '.' && is_word_at(lexer, at + 1)) {
        *kind = PTX_TOKEN_DOTTED;
        return end_of_dotted(lexer, at);
    }
    if (*at == '"' || (*at == '`' && lexer->is_inline)) {
        *kind = *at == '"' ? PTX_TOKEN_STRING : PTX_TOKEN_DEFERRED;
        return end_of_quoted(lexer, at);
    }
    *kind = PTX_TOKEN_PUNCTUATOR;
    return end_of_punctuator(lexer, at);
}

static void fail_at_character(struct ptx_lexer *lexer, unsigned char character)
{
    if (character == '"')
        ptx_lex_fail(lexer, "this string never ends");
    else if (character == '#')
        ptx_lex_fail(lexer, "cuemu does not run the preprocessor on PTX: expand it with cpp first");
    else if (isgraph(character))
        ptx_lex_fail(lexer, "'%c' has no meaning in PTX", character);
    else
        ptx_lex_fail(lexer, "the byte 0x%02x has no meaning in PTX", character);
}

void ptx_lex_advance(struct ptx_lexer *lexer)
{
    lexer->last_line = lexer->token.line;
    if (ptx_arena_is_full(lexer->arena))
        ptx_lex_fail(lexer, PTX_TOO_LARGE);
    skip_space_and_comments(lexer);
    const uint32_t line = lexer->at < lexer->end ? lexer->line : lexer->token.line;
    lexer->token = (struct ptx_token){.start = lexer->at, .line = line};
    if (lexer->at == lexer->end)
        return;
    const char *const end = read_token(lexer, &lexer->token.kind);
    if (!end) {
        fail_at_character(lexer, (unsigned char)*lexer->at);
    } else if (end - lexer->at > LONGEST_TOKEN) {
        ptx_lex_fail(lexer, "this word has more than %d characters", LONGEST_TOKEN);
    } else {
        lexer->token.length = (size_t)(end - lexer->at);
        lexer->at = end;
    }
}

void ptx_lex_start(struct ptx_lexer *lexer)
{
    lexer->line = lexer->token.line = 1;
    ptx_lex_advance(lexer);
}

bool ptx_lex_is(const struct ptx_lexer *lexer, const char *text)
{
    return lexer->token.length == strlen(text) &&
           memcmp(lexer->token.start, text, lexer->token.length) == 0;
}

bool ptx_lex_accept(struct ptx_lexer *lexer, const char *text)
{
    const bool is_next = ptx_lex_is(lexer, text);
    if (is_next)
        ptx_lex_advance(lexer);
    return is_next;
}

void ptx_lex_expect(struct ptx_lexer *lexer, const char *text)
{
    if (ptx_lex_accept(lexer, text) || lexer->failed)
        return;
    if (strcmp(text, ";") == 0)
        lexer->token.line = lexer->last_line;
    ptx_lex_fail_expecting(lexer, ptx_format(lexer->arena, "'%s'", text));
}

const char *ptx_lex_take(struct ptx_lexer *lexer, enum ptx_token_kind kind, const char *what)
{
    const struct ptx_token token = lexer->token;
    if (token.kind != kind) {
        ptx_lex_fail_expecting(lexer, what);
        return "";
    }
    ptx_lex_advance(lexer);
    const size_t behind = kind == PTX_TOKEN_STRING || kind == PTX_TOKEN_DEFERRED;
    const size_t before = behind || kind == PTX_TOKEN_DOTTED;
    return ptx_copy(lexer->arena, token.start + before, token.length - before - behind);
}
