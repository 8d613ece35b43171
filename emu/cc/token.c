#include "cc/token.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

struct reader {
    const char *at, *end;
    const char *line_start;
    struct token place; /* the file, line and system flag in force */
    bool at_line_start;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || (unsigned char)c >= 0x80;
}

static char peek(const struct reader *reader, size_t ahead)
{
    return (size_t)(reader->end - reader->at) > ahead ? reader->at[ahead] : '\0';
}

static inline bool looking_at(const struct reader *reader, const char *text)
{
    if (peek(reader, 0) != *text)
        return false;
    size_t length = strlen(text);
    return (size_t)(reader->end - reader->at) >= length && memcmp(reader->at, text, length) == 0;
}

static void advance(struct reader *reader, size_t count)
{
    for (; count && reader->at < reader->end; count--) {
        if (*reader->at++ == '\n') {
            reader->place.line++;
            reader->line_start = reader->at;
        }
    }
}

static void advance_past(struct reader *reader, const char *closer, size_t length)
{
    const char *found = memmem(reader->at, reader->end - reader->at, closer, length);
    advance(reader, found ? (size_t)(found - reader->at) + length : SIZE_MAX);
}

static bool at_line_end(const struct reader *reader)
{
    return reader->at == reader->end || *reader->at == '\n';
}

static bool skip_splice(struct reader *reader)
{
    size_t length = looking_at(reader, "\\\n") ? 2 : looking_at(reader, "\\\r\n") ? 3 : 0;
    advance(reader, length);
    return length != 0;
}

static bool skip_comment(struct reader *reader)
{
    if (looking_at(reader, "/*")) {
        advance(reader, 2);
        advance_past(reader, "*/", 2);
        return true;
    }
    if (!looking_at(reader, "//"))
        return false;
    while (!at_line_end(reader))
        if (!skip_splice(reader))
            advance(reader, 1);
    return true;
}

static void skip_space(struct reader *reader)
{
    while (reader->at < reader->end) {
        char c = *reader->at;
        if (c == ' ' || c == '\0' || (c >= '\t' && c <= '\r')) {
            reader->at_line_start |= c == '\n';
            advance(reader, 1);
        } else if (!skip_splice(reader) && !skip_comment(reader)) {
            return;
        }
    }
}

/* A name, with the universal character names that the preprocessor writes for accents. */
static void skip_name(struct reader *reader)
{
    while (is_name_part(peek(reader, 0)) || looking_at(reader, "\\u") || looking_at(reader, "\\U"))
        reader->at++;
}

static void skip_quoted(struct reader *reader)
{
    char quote = *reader->at++;
    while (!at_line_end(reader) && *reader->at != quote)
        if (!skip_splice(reader))
            advance(reader, *reader->at == '\\' ? 2 : 1);
    if (!at_line_end(reader))
        reader->at++;
}

static void skip_raw_string(struct reader *reader)
{
    enum { LONGEST_DELIMITER = 16 };
    char closer[LONGEST_DELIMITER + 2] = ")";
    size_t length = 1;
    for (; length <= LONGEST_DELIMITER && peek(reader, length) != '('; length++)
        closer[length] = peek(reader, length);
    if (peek(reader, length) != '(') {
        skip_quoted(reader);
        return;
    }
    closer[length] = '"';
    advance(reader, length + 1);
    advance_past(reader, closer, length + 1);
}

static void skip_number(struct reader *reader)
{
    for (char last = *reader->at++;; last = *reader->at++) {
        char c = peek(reader, 0);
        bool sign = (c == '+' || c == '-') && strchr("eEpP", last);
        bool separator = c == '\'' && is_name_part(peek(reader, 1));
        if (!is_name_part(c) && c != '.' && !sign && !separator)
            return;
    }
}

static void skip_punctuator(struct reader *reader)
{
    static const char *const longest_first[] = {
        "%:%:", "<<=", ">>=", "<=>", "->*", "...", "<<", ">>", "<=", ">=", "==",
        "!=",   "&&",  "||",  "++",  "--",  "->",  "::", ".*", "+=", "-=", "*=",
        "/=",   "%=",  "&=",  "|=",  "^=",  "##",  "<%", "%>", "%:", ":>",
    };
    bool may_be_long = peek(reader, 1) && strchr("<>=.&|+-:*#%", peek(reader, 1));
    for (size_t i = 0; may_be_long && i < COUNT_OF(longest_first); i++) {
        if (*reader->at == *longest_first[i] && looking_at(reader, longest_first[i])) {
            reader->at += strlen(longest_first[i]);
            return;
        }
    }
    reader->at += looking_at(reader, "<:") && peek(reader, 2) != ':' ? 2 : 1;
}

static bool is_literal_prefix(const char *start, size_t length)
{
    return length == 0 || (length == 1 && strchr("uUL", *start)) ||
           (length == 2 && memcmp(start, "u8", 2) == 0);
}

static enum token_kind skip_token(struct reader *reader)
{
    const char *start = reader->at;
    if (is_digit(*start) || (*start == '.' && is_digit(peek(reader, 1)))) {
        skip_number(reader);
        return TOKEN_NUMBER;
    }
    skip_name(reader);
    size_t length = reader->at - start;
    char next = peek(reader, 0);
    if (next == '"' && length && start[length - 1] == 'R' && is_literal_prefix(start, length - 1)) {
        skip_raw_string(reader);
    } else if ((next == '"' || next == '\'') && is_literal_prefix(start, length)) {
        skip_quoted(reader);
    } else if (length) {
        return TOKEN_NAME;
    } else {
        skip_punctuator(reader);
        return TOKEN_PUNCTUATOR;
    }
    skip_name(reader);
    return TOKEN_LITERAL;
}

static void skip_directive(struct reader *reader)
{
    while (!at_line_end(reader)) {
        if (*reader->at == '"')
            skip_quoted(reader);
        else if (!skip_splice(reader) && !skip_comment(reader))
            reader->at++;
    }
}

/* Follows `# 12 "file" flags`. Returns whether the marker must be kept. */
static bool read_marker(struct reader *reader, struct token *marker)
{
    uint32_t line = 0;
    for (reader->at += 2; is_digit(peek(reader, 0)); reader->at++)
        line = line * 10 + (*reader->at - '0');
    bool keep = false;
    if (looking_at(reader, " \"")) {
        struct span file = {++reader->at, 0};
        skip_quoted(reader);
        file.length = reader->at - file.start;
        keep = !span_equals(file, reader->place.file);
        reader->place.file = file;
        reader->place.system = 0;
    }
    for (; !at_line_end(reader); reader->at++) {
        keep |= *reader->at == '1' || *reader->at == '2';
        if (*reader->at == '3' || *reader->at == '4')
            reader->place.system = *reader->at - '0';
    }
    reader->place.line = line - 1;
    marker->kind = TOKEN_MARKER;
    marker->file = reader->place.file;
    marker->system = reader->place.system;
    marker->line = line;
    return keep;
}

struct tokens tokens_read(const char *text, size_t length, bool preprocessed)
{
    struct reader reader = {.at = text, .end = text + length, .at_line_start = true};
    reader.place = (struct token){.file = {"\"\"", 2}, .line = 1};
    if (looking_at(&reader, "\xef\xbb\xbf"))
        reader.at += 3;
    reader.line_start = reader.at;

    struct tokens tokens = {0};
    for (;;) {
        const char *last_end = reader.at;
        skip_space(&reader);
        if (reader.at == reader.end)
            return tokens;
        struct token token = reader.place;
        token.text.start = reader.at;
        token.column = preprocessed ? 0 : reader.at - reader.line_start + 1;
        token.spaced = reader.at != last_end;
        bool keep = true;
        if (!reader.at_line_start || *reader.at != '#') {
            token.kind = skip_token(&reader);
        } else if (preprocessed && peek(&reader, 1) == ' ' && is_digit(peek(&reader, 2))) {
            keep = read_marker(&reader, &token);
        } else {
            token.kind = TOKEN_DIRECTIVE;
            skip_directive(&reader);
        }
        reader.at_line_start = false;
        token.text.length = reader.at - token.text.start;
        if (keep)
            tokens_add(&tokens, &token, 0, 1);
    }
}

struct writer {
    struct text *text;
    struct token place; /* where the next byte will be seen */
};

static void write_repeated(struct writer *writer, char c, size_t count)
{
    while (count--)
        text_add_bytes(writer->text, &c, 1);
}

static void end_line(struct writer *writer)
{
    if (writer->place.column == 1)
        return;
    text_add(writer->text, "\n");
    writer->place.line++;
    writer->place.column = 1;
}

static bool is_same_file(const struct token *a, const struct token *b)
{
    return a->system == b->system && span_equals(a->file, b->file);
}

static void go_to_line_start(struct writer *writer, const struct token *token)
{
    enum { MOST_BLANK_LINES = 8 };
    end_line(writer);
    if (!is_same_file(token, &writer->place)) {
        text_addf(writer->text, "# %u %.*s%s%s\n", token->line, (int)token->file.length,
                  token->file.start,
                  token->system && token->system != TOKEN_DEVICE_CODE ? " 3" : "",
                  token->system == 4 ? " 4" : "");
    } else if (token->line - writer->place.line <= MOST_BLANK_LINES) {
        write_repeated(writer, '\n', token->line - writer->place.line);
    } else {
        text_addf(writer->text, "# %u\n", token->line);
    }
    writer->place = *token;
    writer->place.column = 1;
}

static void write_token(struct writer *writer, const struct token *token)
{
    bool whole_line = token->kind == TOKEN_DIRECTIVE;
    uint32_t first_free = writer->place.column + (token->spaced && writer->place.column > 1);
    if (whole_line || token->line != writer->place.line || !is_same_file(token, &writer->place) ||
        (token->column && token->column < first_free)) {
        go_to_line_start(writer, token);
        first_free = 1;
    }
    uint32_t column = token->column && !whole_line ? token->column : first_free;
    write_repeated(writer, ' ', column - writer->place.column);
    text_add_bytes(writer->text, token->text.start, token->text.length);
    writer->place.column = column + token->text.length;
    for (size_t i = 0; token->kind == TOKEN_LITERAL && i < token->text.length; i++)
        writer->place.line += token->text.start[i] == '\n';
    if (whole_line)
        end_line(writer);
}

void tokens_write(const struct tokens *tokens, struct text *text)
{
    struct writer writer = {text, {.file = {"\"\"", 2}, .line = 1, .column = 1}};
    for (size_t i = 0; i < tokens->count; i++) {
        const struct token *token = &tokens->items[i];
        if (token->kind != TOKEN_MARKER) {
            write_token(&writer, token);
            continue;
        }
        end_line(&writer);
        text_add_bytes(text, token->text.start, token->text.length);
        text_add(text, "\n");
        writer.place = *token;
        writer.place.column = 1;
    }
    end_line(&writer);
}

void tokens_add(struct tokens *tokens, const struct token *source, size_t first, size_t end)
{
    size_t needed = tokens->count + (end - first);
    if (needed > tokens->capacity) {
        tokens->capacity = 2 * needed;
        tokens->items = alloc_resize(tokens->items, tokens->capacity, sizeof *tokens->items);
    }
    for (size_t i = first; i < end; i++)
        tokens->items[tokens->count++] = source[i];
}

void tokens_addf(struct tokens *tokens, const struct token *at, const char *format, ...)
{
    struct text code = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&code, format, arguments);
    va_end(arguments);

    struct token token = *at;
    token.kind = TOKEN_PUNCTUATOR;
    token.spaced = true;
    token.text.length = code.length;
    token.text.start = *APPEND(tokens->made, tokens->made_count) = text_take(&code);
    tokens_add(tokens, &token, 0, 1);
}

void tokens_replace(struct tokens *tokens, struct tokens *rewritten)
{
    for (size_t i = 0; i < tokens->made_count; i++)
        *APPEND(rewritten->made, rewritten->made_count) = tokens->made[i];
    tokens->made_count = 0;
    tokens_free(tokens);
    *tokens = *rewritten;
}

void tokens_free(struct tokens *tokens)
{
    for (size_t i = 0; i < tokens->made_count; i++)
        free(tokens->made[i]);
    free(tokens->made);
    free(tokens->items);
    *tokens = (struct tokens){0};
}

/* 1 for an opening bracket, -1 for a closing one, else 0. */
static int nesting_change(const struct token *token)
{
    char c = token->text.length == 1 ? *token->text.start : '\0';
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

size_t tokens_partner(const struct tokens *tokens, size_t index)
{
    int step = nesting_change(&tokens->items[index]);
    long depth = 0;
    for (size_t i = index; step && i < tokens->count; i += step)
        if ((depth += nesting_change(&tokens->items[i])) == 0)
            return i;
    return TOKEN_NONE;
}

char *token_file_name(const struct token *token)
{
    struct text name = {0};
    for (size_t i = 1; i + 1 < token->file.length; i++) {
        bool escaped = token->file.start[i] == '\\';
        i += escaped;
        text_add_bytes(&name, escaped && token->file.start[i] == 'n' ? "\n" : token->file.start + i,
                       1);
    }
    return text_take(&name);
}
