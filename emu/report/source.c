/* source.c - quoting the user's text and source lines safely. */
#include "report/render.h"

#include "base/alloc.h"
#include "report/paint.h"
#include "report/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Generated code has lines of any length; only this many bytes around the marks are shown. */
enum { SHOWN_BYTES = 160, BYTES_BEFORE_MARKS = 40 };

/* Returns the columns that it takes. */
static int add_character(struct text *out, const char *at, struct character character)
{
    if (character.columns >= 0) {
        text_add_bytes(out, at, character.length);
        return character.columns;
    }
    for (size_t i = 0; i < character.length; i++)
        text_addf(out, "\\x%02x", (unsigned char)at[i]);
    return 4 * (int)character.length;
}

void render_safe(struct text *out, const char *string)
{
    while (*string) {
        const struct character character = unicode_next(string);
        if (*string == '\n' || *string == '\t')
            text_add_bytes(out, string, 1);
        else
            add_character(out, string, character);
        string += character.length;
    }
}

char *render_source_path(struct place place)
{
    if (!place.file || place.file[0] == '/' || !place.directory)
        return alloc_string(place.file);
    return alloc_format("%s/%s", place.directory, place.file);
}

/* A #line directive can name anything, and reading a pipe or a terminal would hang. */
static FILE *open_regular(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
}

static char *read_line(struct place place)
{
    char *const path = render_source_path(place);
    FILE *file = open_regular(path);
    free(path);
    /* A tree that was built elsewhere and then moved. */
    if (!file)
        file = open_regular(place.file);
    if (!file)
        return NULL;
    char *line = NULL;
    size_t room = 0;
    unsigned number = 0;
    while (number < place.line && getline(&line, &room, file) >= 0)
        number++;
    fclose(file);
    if (!line || number < place.line) {
        free(line);
        return NULL;
    }
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t start = number == 1 && strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0;
    size_t end = strlen(line);
    while (end > start && strchr(" \t\r\n", line[end - 1]))
        end--;
    memmove(line, line + start, end - start);
    line[end - start] = '\0';
    return line;
}

static unsigned character_column(const char *line, unsigned byte_column)
{
    unsigned column = 0;
    for (size_t at = 0, length = strlen(line); at < byte_column; column++)
        at += at < length ? unicode_next(line + at).length : 1;
    return column;
}

struct place render_in_characters(struct place place)
{
    char *const line = place.line && place.first_column ? read_line(place) : NULL;
    if (line) {
        place.first_column = character_column(line, place.first_column);
        place.last_column = character_column(line, place.last_column);
    }
    free(line);
    return place;
}

/* Bytes from..to-1 of a line. */
struct span {
    size_t from, to;
};

static struct span marked_span(struct place place, struct span whole)
{
    if (place.first_column <= whole.from || place.first_column > whole.to)
        return whole;
    const size_t last =
        place.last_column < place.first_column ? place.first_column : place.last_column;
    return (struct span){place.first_column - 1, last < whole.to ? last : whole.to};
}

/* Adds the line, and gives the columns that the marked bytes came to lie in. */
static struct span add_excerpt(struct text *out, const char *line, struct span whole,
                               struct span marked)
{
    struct span columns = {0, 0};
    size_t at = whole.from, column = 0;
    if (whole.to - at > SHOWN_BYTES && marked.from > at + BYTES_BEFORE_MARKS) {
        while (at < marked.from - BYTES_BEFORE_MARKS)
            at += unicode_next(line + at).length;
        text_add(out, "...");
        column = 3;
    }
    for (const size_t end = at + SHOWN_BYTES; at < whole.to && at < end;) {
        const char *const shown = line[at] == '\t' ? " " : line + at;
        const struct character character = unicode_next(shown);
        if (at <= marked.from)
            columns.from = column;
        column += (size_t)add_character(out, shown, character);
        if (at < marked.to)
            columns.to = column;
        at += character.length;
    }
    text_add(out, at < whole.to ? "...\n" : "\n");
    return columns;
}

static void add_gutter(struct text *out, const char *number, int width, bool colour)
{
    paint(out, PAINT_GUTTER, colour);
    text_addf(out, "%*s | ", width, number);
    paint(out, PAINT_PLAIN, colour);
}

bool render_source(struct text *out, struct place place, const char *label, bool colour)
{
    char *const line = place.line ? read_line(place) : NULL;
    if (!line || !*line) {
        free(line);
        return false;
    }
    char number[16];
    const int width = snprintf(number, sizeof number, "%5u", place.line);
    const struct span whole = {strspn(line, " \t"), strlen(line)};
    add_gutter(out, number, width, colour);
    const struct span marks = add_excerpt(out, line, whole, marked_span(place, whole));
    free(line);
    if (!label && !place.first_column)
        return true;
    add_gutter(out, "", width, colour);
    text_addf(out, "%*s", (int)marks.from, "");
    paint(out, PAINT_HELP, colour);
    for (size_t column = marks.from; column < marks.to; column++)
        text_add(out, "^");
    if (label) {
        text_add(out, " ");
        render_safe(out, label);
    }
    paint(out, PAINT_PLAIN, colour);
    text_add(out, "\n");
    return true;
}
