#include "report/unicode.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

enum { LAST_CODE_POINT = 0x10ffff, LONGEST_SEQUENCE = 4 };

static locale_t utf8;

static void open_locale(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* These reorder the text that follows them, so a report could read as something it is not. */
static bool changes_direction(wchar_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

struct character unicode_next(const char *string)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (*string >= ' ' && *string <= '~')
        return (struct character){1, true, 1};
    pthread_once(&once, open_locale);
    const locale_t before = uselocale(utf8);
    wchar_t code = 0;
    const size_t room = strnlen(string, LONGEST_SEQUENCE);
    const size_t length = mbrtowc(&code, string, room, &(mbstate_t){0});
    struct character character = {1, false, -1};
    if (length >= 1 && length <= room && code <= LAST_CODE_POINT)
        character = (struct character){length, true, changes_direction(code) ? -1 : wcwidth(code)};
    uselocale(before);
    return character;
}
