#include "job/value_syntax.h"

#include "base/alloc.h"

#include <ctype.h>
#include <string.h>

#define SPACES " \t\r\n"

/* The next character, or the last one of a character constant such as ','. */
static const char *past_constant(const char *at)
{
    return at[0] == '\'' && at[1] && at[2] == '\'' ? at + 2 : at;
}

static int nesting(char c)
{
    return (c == '{' || c == '[') - (c == '}' || c == ']');
}

bool value_syntax_check(const char *text, struct error *error)
{
    char closers[MAX_VALUE_NESTING];
    size_t depth = 0;
    for (const char *at = text; *at; at = past_constant(at) + 1) {
        if (nesting(*at) > 0 && depth == MAX_VALUE_NESTING)
            return FAIL(error, "brackets nest more than %d deep", MAX_VALUE_NESTING);
        if (nesting(*at) > 0)
            closers[depth++] = *at == '{' ? '}' : ']';
        if (nesting(*at) < 0 && (depth == 0 || closers[--depth] != *at))
            return FAIL(error, "a '%c' closes nothing", *at);
    }
    return depth == 0 || FAIL(error, "a '%c' is missing", closers[depth - 1]);
}

static char *trimmed(const char *start, const char *end)
{
    while (start < end && strchr(SPACES, *start))
        start++;
    while (end > start && strchr(SPACES, end[-1]))
        end--;
    return alloc_format("%.*s", (int)(end - start), start);
}

void value_syntax_split(struct words *items, const char *text)
{
    int depth = 0;
    const char *at = text;
    for (; *at; at = past_constant(at) + 1) {
        depth += nesting(*at);
        if (*at == ',' && depth == 0) {
            *APPEND(items->items, items->count) = trimmed(text, at);
            text = at + 1;
        }
    }
    if (text[strspn(text, SPACES)])
        *APPEND(items->items, items->count) = trimmed(text, at);
}

bool value_syntax_is_enclosed(const char *text, const char *openers)
{
    if (!*text || !strchr(openers, *text))
        return false;
    int depth = 0;
    do {
        depth += nesting(*text);
        text = past_constant(text) + 1;
    } while (*text && depth > 0);
    return !*text && depth == 0;
}

char *value_syntax_trimmed(const char *text)
{
    return trimmed(text, text + strlen(text));
}

char *value_syntax_inside(const char *text)
{
    return trimmed(text + 1, text + strlen(text) - 1);
}

char *value_syntax_member_name(const char *item, const char **value)
{
    const char *start = item + (*item == '.'), *end = start;
    while (isalnum((unsigned char)*end) || *end == '_' || (unsigned char)*end > 127)
        end++;
    const char *equals = end + strspn(end, SPACES);
    if (end == start || *equals != '=')
        return NULL;
    *value = equals + 1 + strspn(equals + 1, SPACES);
    return trimmed(start, end);
}
