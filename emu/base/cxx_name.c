#include "base/cxx_name.h"

#include "base/alloc.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* Passes over the words of an integer type, if they come next, and adds them in one order. */
static bool add_integer_type(struct text *out, const char **at)
{
    enum { SIGNED, UNSIGNED, SHORT, LONG, CHAR, INT128, INT, WORD_COUNT };
    static const char *const words[WORD_COUNT] = {
        [SIGNED] = "signed", [UNSIGNED] = "unsigned", [SHORT] = "short", [LONG] = "long",
        [CHAR] = "char",     [INT128] = "__int128",   [INT] = "int"};
    unsigned counts[WORD_COUNT] = {0};
    const char *const start = *at;
    for (size_t i = 0; i < WORD_COUNT;) {
        const size_t length = strlen(words[i]);
        const bool matches = strncmp(*at, words[i], length) == 0 && !word_length(*at + length);
        counts[i] += matches;
        *at += matches ? length + strspn(*at + length, " ") : 0;
        i = matches ? 0 : i + 1;
    }
    counts[INT] = *at > start;
    for (size_t i = counts[CHAR] ? SIGNED : UNSIGNED; i < WORD_COUNT; i++)
        for (unsigned k = 0; k < counts[i]; k++)
            text_addf(out, "%s ", words[i]);
    return *at > start;
}

/* One spelling of all that are equal, for the caller to free. It is for comparing, not showing. */
static char *normalize(const char *name, bool keeps_template_arguments)
{
    struct text out = {0};
    for (int depth = 0; *name;) {
        depth += *name == '<';
        const bool is_kept = keeps_template_arguments || depth == 0;
        depth -= *name == '>' && depth > 0;
        if (is_kept && add_integer_type(&out, &name))
            continue;
        const size_t length = word_length(name) ?: 1;
        if (is_kept && *name != ' ')
            text_add_bytes(&out, name, length);
        name += length;
    }
    return text_take(&out);
}

static enum name_fit fit_end(const char *full, const char *name, bool keeps_template_arguments)
{
    char *const whole = normalize(full, keeps_template_arguments);
    char *const end = normalize(name, true);
    enum name_fit fit = NAME_FIT_NONE;
    if (strcmp(whole, end) == 0)
        fit = NAME_FIT_WHOLE;
    else if (text_ends_with(whole, end) && whole[strlen(whole) - strlen(end) - 1] == ':')
        fit = NAME_FIT_UNQUALIFIED;
    free(whole);
    free(end);
    return fit;
}

enum name_fit cxx_name_fit(const char *full, const char *name)
{
    const enum name_fit fit = full ? fit_end(full, name, true) : NAME_FIT_NONE;
    if (fit != NAME_FIT_NONE || !full || !strchr(full, '<'))
        return fit;
    return fit_end(full, name, false) != NAME_FIT_NONE ? NAME_FIT_TEMPLATE : NAME_FIT_NONE;
}

bool cxx_name_ends_in(const char *full, const char *name)
{
    return fit_end(full, name, true) != NAME_FIT_NONE;
}

bool cxx_name_matches_pattern(const char *full, const char *pattern)
{
    char *const bare = alloc_format("%.*s", (int)strcspn(full, "<("), full);
    const bool matches = fnmatch(pattern, full, 0) == 0 || fnmatch(pattern, bare, 0) == 0;
    free(bare);
    return matches || fit_end(full, pattern, true) == NAME_FIT_WHOLE;
}
