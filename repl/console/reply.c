#include "repl/console/reply.h"

#include "base/file.h"
#include "report/render.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_COLUMNS = 100 };

static bool is_quiet;

void reply_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

bool reply_has_colour(void)
{
    return render_wants_colour(stdout);
}

unsigned reply_columns(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : DEFAULT_COLUMNS;
}

void reply(const char *format, ...)
{
    struct text raw = {0}, safe = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&raw, format, arguments);
    va_end(arguments);
    render_safe(&safe, text_string(&raw));
    if (!is_quiet)
        fputs(text_string(&safe), stdout);
    text_free(&raw);
    text_free(&safe);
}

void reply_error(const struct error *error)
{
    const char *message = error->message;
    bool was_quiet = is_quiet;
    is_quiet = false;
    if (*message)
        reply("%c%s%s\n", toupper((unsigned char)*message), message + 1,
              strchr(".?", message[strlen(message) - 1]) ? "" : ".");
    is_quiet = was_quiet;
}

void reply_finding(const struct finding *finding)
{
    struct text text = {0};
    render_finding(&text, finding, reply_has_colour());
    fputs(text_string(&text), stdout);
    text_free(&text);
}

unsigned reply_source(struct place place, unsigned first, unsigned last, struct error *error)
{
    char *path = render_source_path(place);
    char *source = path ? file_read(path, NULL, error) : NULL;
    if (!path)
        error_set(error, "the source file is not known");
    free(path);
    if (!source)
        return 0;
    unsigned line = 0, shown = 0;
    const char *at = source + (strncmp(source, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    while (*at && line < last) {
        size_t length = strcspn(at, "\n");
        if (++line >= first) {
            reply("%u\t%.*s\n", line, (int)(length - (length && at[length - 1] == '\r')), at);
            shown = line;
        }
        at += length + (at[length] == '\n');
    }
    if (!shown)
        error_set(error, "line %u is out of range; \"%s\" has %u lines", first, place.file, line);
    free(source);
    return shown;
}
