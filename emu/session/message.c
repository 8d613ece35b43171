#include "session/message.h"

#include "base/alloc.h"
#include "base/text.h"
#include "report/render.h"
#include "session/session.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_GUESS = 64 };

void message_print(const char *text)
{
    struct text safe = {0};
    render_safe(&safe, text);
    fflush(stdout);
    fputs(text_string(&safe), stderr);
    text_free(&safe);
}

__attribute__((format(printf, 2, 0))) static void print_line(const char *prefix, const char *format,
                                                             va_list arguments)
{
    struct text text = {0};
    text_add(&text, prefix);
    text_addv(&text, format, arguments);
    text_add(&text, "\n");
    message_print(text.data);
    text_free(&text);
}

void message_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("cuemu: ", format, arguments);
    va_end(arguments);
}

int message_trouble(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("cuemu: ", format, arguments);
    va_end(arguments);
    return EXIT_TROUBLE;
}

void message_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("cuemu: note: ", format, arguments);
    va_end(arguments);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_GUESS + 1][LONGEST_GUESS + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t k = 0; k <= b_length; k++) {
            if (i == 0 || k == 0) {
                cost[i][k] = i + k;
                continue;
            }
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[k - 1]);
            size_t best =
                least(cost[i - 1][k - 1] + differs, least(cost[i - 1][k], cost[i][k - 1]) + 1);
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                best = least(best, cost[i - 2][k - 2] + 1);
            cost[i][k] = best;
        }
    }
    return cost[a_length][b_length];
}

void guess_consider(struct guess *guess, const char *candidate)
{
    const char *typed = guess->word + strspn(guess->word, "-");
    const char *meant = candidate + strspn(candidate, "-");
    size_t typed_length = strlen(typed), meant_length = strlen(meant);
    if (typed_length > LONGEST_GUESS || meant_length > LONGEST_GUESS)
        return;
    size_t distance = edit_distance(typed, typed_length, meant, meant_length);
    size_t shorter = least(typed_length, meant_length);
    bool is_prefix = shorter >= 2 && strncasecmp(typed, meant, shorter) == 0;
    if (!is_prefix && distance > (typed_length + 1) / 3)
        return;
    if (!guess->best || distance < guess->distance) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

const char *guess_phrase(const struct guess *guess)
{
    if (!guess->best)
        return "";
    char *phrase = alloc_format("; did you mean '%s'?", guess->best);
    const char *kept = intern(phrase);
    free(phrase);
    return kept;
}
