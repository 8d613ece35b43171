#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cc/rewrite.h"

enum {
    LARGEST_TABLE = 1 << 20,
    /* Going back to a column takes a line marker, and GCC runs out of room for columns after some
     * hundred thousand of those. */
    MOST_MOVED_TOKENS = 50 * 1000,
};

struct source {
    struct span file;
    struct text text;
    struct tokens tokens;
};

struct sources {
    struct source *items;
    size_t count;
    size_t moved_tokens;
};

struct line {
    struct token *items;
    size_t count;
};

/* A file that cannot be read a second time, such as a pipe, has no tokens. */
static const struct tokens *source_tokens(struct sources *sources, const struct token *token)
{
    for (size_t i = sources->count; i--;)
        if (span_equals(sources->items[i].file, token->file))
            return &sources->items[i].tokens;
    struct source *source = APPEND(sources->items, sources->count);
    source->file = token->file;
    char *path = token_file_name(token);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        file_read_text(path, &source->text, NULL))
        source->tokens = tokens_read(text_string(&source->text), source->text.length, false);
    free(path);
    return &source->tokens;
}

static struct line source_line(const struct tokens *tokens, uint32_t number)
{
    size_t first = 0, end = tokens->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (tokens->items[middle].line < number)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < tokens->count && tokens->items[end].line == number)
        end++;
    return (struct line){end > first ? tokens->items + first : NULL, end - first};
}

/* Gives each token that is in the longest common subsequence its column in the source. */
static void match_middle(struct line made, struct line written)
{
    size_t width = written.count + 1;
    if (!written.count || (made.count + 1) * width > LARGEST_TABLE)
        return;
    uint16_t *common = alloc_zeroed((made.count + 1) * width, sizeof *common);
    for (size_t i = made.count; i--;) {
        for (size_t j = written.count; j--;) {
            uint16_t *cell = &common[i * width + j];
            if (span_equals(made.items[i].text, written.items[j].text))
                *cell = cell[width + 1] + 1;
            else
                *cell = cell[1] > cell[width] ? cell[1] : cell[width];
        }
    }
    for (size_t i = 0, j = 0; i < made.count && j < written.count;) {
        if (span_equals(made.items[i].text, written.items[j].text))
            made.items[i++].column = written.items[j++].column;
        else if (common[i * width + j + 1] > common[(i + 1) * width + j])
            j++;
        else
            i++;
    }
    free(common);
}

/* Lambdas are told apart by their columns, so those that one macro makes may not share one. */
static bool macro_made_a_lambda(struct line made)
{
    const struct tokens line = {.items = made.items, .count = made.count};
    for (size_t i = 0; i < made.count; i++) {
        if (made.items[i].column || !tokens_is(&line, i, "["))
            continue;
        bool subscript = i > 0 && !tokens_is(&line, i - 1, "return") &&
                         (made.items[i - 1].kind == TOKEN_NAME || tokens_is(&line, i - 1, "]") ||
                          tokens_is(&line, i - 1, ")"));
        if (!subscript)
            return true;
    }
    return false;
}

/* Moves each unmatched token to the first name in the source after the last matched token. */
static void move_to_macro_names(struct line made, struct line written, struct sources *sources)
{
    uint32_t matched_column = 0, macro_column = 0;
    for (size_t i = 0, j = 0; i < made.count; i++) {
        if (made.items[i].column) {
            matched_column = made.items[i].column;
            continue;
        }
        while (j < written.count && written.items[j].column <= matched_column)
            j++;
        if (j < written.count && written.items[j].kind == TOKEN_NAME)
            macro_column = written.items[j].column;
        if (sources->moved_tokens++ < MOST_MOVED_TOKENS)
            made.items[i].column = macro_column;
    }
}

static void restore_line(struct line made, struct sources *sources)
{
    struct line written = source_line(source_tokens(sources, made.items), made.items->line);
    if (!written.items)
        return;
    size_t shorter = made.count < written.count ? made.count : written.count;
    size_t head = 0, tail = 0;
    for (; head < shorter && span_equals(made.items[head].text, written.items[head].text); head++)
        made.items[head].column = written.items[head].column;
    for (; head + tail < shorter; tail++) {
        struct token *token = &made.items[made.count - 1 - tail];
        const struct token *original = &written.items[written.count - 1 - tail];
        if (!span_equals(token->text, original->text))
            break;
        token->column = original->column;
    }
    if (head + tail == shorter)
        return;
    match_middle((struct line){made.items + head, made.count - head - tail},
                 (struct line){written.items + head, written.count - head - tail});
    if (!macro_made_a_lambda(made))
        move_to_macro_names(made, written, sources);
}

void rewrite_columns(struct tokens *tokens)
{
    struct sources sources = {0};
    for (size_t first = 0, end; first < tokens->count; first = end) {
        struct token *token = &tokens->items[first];
        bool is_users = false;
        for (end = first; end < tokens->count; end++) {
            const struct token *next = &tokens->items[end];
            if (next->kind == TOKEN_DIRECTIVE || next->kind == TOKEN_MARKER ||
                next->line != token->line)
                break;
            is_users |= !next->system;
        }
        if (is_users)
            restore_line((struct line){token, end - first}, &sources);
        end += end == first;
    }
    for (size_t i = 0; i < sources.count; i++) {
        tokens_free(&sources.items[i].tokens);
        text_free(&sources.items[i].text);
    }
    free(sources.items);
}
