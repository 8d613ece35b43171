#include "data/compare_lines.h"

#include "base/alloc.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_SHOWN = 5, WIDTH_SHOWN = 200 };

struct line {
    const char *start; /* a null follows it, and more may be in it */
    size_t length;
    size_t number;
    bool is_paired;
};

struct lines {
    char *storage;
    struct line *items;
    size_t count;
};

static struct lines split_lines(const struct text *text, const regex_t *ignored)
{
    struct lines lines = {.storage = alloc_zeroed(text->length + 1, 1)};
    memcpy(lines.storage, text_string(text), text->length);
    char *end = lines.storage + text->length;
    size_t number = 1;
    for (char *start = lines.storage, *stop; start < end; start = stop + 1, number++) {
        stop = memchr(start, '\n', end - start);
        stop = stop ? stop : end;
        *stop = '\0';
        if (!ignored || regexec(ignored, start, 0, NULL, 0) != 0)
            *APPEND(lines.items, lines.count) =
                (struct line){.start = start, .length = stop - start, .number = number};
    }
    return lines;
}

static int by_text(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    int order = memcmp(a->start, b->start, a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static int by_number(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static void sort_lines(struct lines *lines, int (*order)(const void *, const void *))
{
    if (lines->count)
        qsort(lines->items, lines->count, sizeof *lines->items, order);
}

static void drop_paired(struct lines *lines)
{
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++)
        if (!lines->items[i].is_paired)
            lines->items[kept++] = lines->items[i];
    lines->count = kept;
}

static void drop_common(struct lines *a, struct lines *b)
{
    sort_lines(a, by_text);
    sort_lines(b, by_text);
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        int order = by_text(&a->items[i], &b->items[j]);
        if (order == 0)
            a->items[i].is_paired = b->items[j].is_paired = true;
        i += order <= 0;
        j += order >= 0;
    }
    drop_paired(a);
    drop_paired(b);
}

/* The length of the number that starts here, or 0. */
static size_t read_number(const char *at, double *value, bool *is_whole)
{
    if (!isdigit((unsigned char)at[*at == '-']))
        return 0;
    char *end;
    *value = strtod(at, &end);
    *is_whole = strspn(at, "-0123456789") >= (size_t)(end - at) || at[1] == 'x';
    return end - at;
}

static bool is_close(const struct line *reference, const struct line *actual,
                     const struct tolerance *tolerance)
{
    size_t i = 0, j = 0;
    while (i < reference->length && j < actual->length) {
        double x = 0, y = 0;
        bool x_is_whole = true, y_is_whole = true;
        size_t x_length = read_number(reference->start + i, &x, &x_is_whole);
        size_t y_length = read_number(actual->start + j, &y, &y_is_whole);
        if (x_length && y_length && !(x_is_whole && y_is_whole)) {
            if (!(fabs(y - x) <= tolerance->atol + tolerance->rtol * fabs(x)))
                return false;
            i += x_length;
            j += y_length;
        } else if (reference->start[i++] != actual->start[j++]) {
            return false;
        }
    }
    return i == reference->length && j == actual->length;
}

/* Returns how many pairs it dropped. Lines are paired as they are sorted now. */
static size_t drop_close(struct lines *a, struct lines *b, const struct tolerance *tolerance)
{
    size_t before = a->count;
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (is_close(&a->items[i], &b->items[i], tolerance))
            a->items[i].is_paired = b->items[i].is_paired = true;
    drop_paired(a);
    drop_paired(b);
    return before - a->count;
}

static void list_unpaired(const struct lines *lines, const char *side, struct text *report)
{
    for (size_t i = 0; i < lines->count && i < LINES_SHOWN; i++)
        text_addf(report, "  %s only, line %zu: %.*s%s\n", side, lines->items[i].number,
                  WIDTH_SHOWN, lines->items[i].start,
                  lines->items[i].length > WIDTH_SHOWN ? "..." : "");
    if (lines->count > LINES_SHOWN)
        text_addf(report, "  and %zu more\n", lines->count - LINES_SHOWN);
}

static bool same_in_order(const struct lines *a, const struct lines *b)
{
    size_t same = 0;
    while (same < a->count && same < b->count && by_text(&a->items[same], &b->items[same]) == 0)
        same++;
    return same == a->count && same == b->count;
}

bool compare_lines(const char *name, const struct text *emulator, const struct text *gpu,
                   const struct line_rules *rules, struct text *report)
{
    struct lines ours = split_lines(emulator, rules->ignored),
                 theirs = split_lines(gpu, rules->ignored);
    size_t total = ours.count, close = 0;
    bool identical = same_in_order(&ours, &theirs);
    bool is_tolerant = rules->tolerance->atol > 0 || rules->tolerance->rtol > 0;
    drop_common(&ours, &theirs);
    /* A line's twin has its place in the alphabet if threads printed them, and in time if not. */
    if (is_tolerant)
        close += drop_close(&ours, &theirs, rules->tolerance);
    sort_lines(&ours, by_number);
    sort_lines(&theirs, by_number);
    if (is_tolerant)
        close += drop_close(&ours, &theirs, rules->tolerance);

    bool agree = ours.count == 0 && theirs.count == 0;
    if (!agree) {
        text_addf(report, "%s: %zu line%s came from the emulator only, and %zu from the GPU only\n",
                  name, ours.count, text_plural(ours.count), theirs.count);
        list_unpaired(&ours, "emulator", report);
        list_unpaired(&theirs, "GPU", report);
    } else if (close) {
        text_addf(report, "%s: %zu line%s, %zu of them equal only within the tolerance\n", name,
                  total, text_plural(total), close);
    } else if (total) {
        text_addf(report, "%s: %zu line%s, identical%s\n", name, total, text_plural(total),
                  identical ? "" : " but for their order");
    }
    free(ours.storage);
    free(ours.items);
    free(theirs.storage);
    free(theirs.items);
    return agree;
}
