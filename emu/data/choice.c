#include "data/choice.h"

#include "base/words.h"
#include "data/heading.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NO_COLUMN SIZE_MAX

enum { MAX_COLUMNS_LISTED = 20 };

struct headings {
    struct words names; /* one for each column; none if the file has no header */
    bool is_first_data; /* they are the cells of the first row of numbers */
    size_t column;      /* that has the heading sought, or NO_COLUMN */
    size_t twin;        /* a second that has it, or NO_COLUMN */
};

static struct headings match(struct words names, const char *heading)
{
    struct headings headings = {.names = names, .column = NO_COLUMN, .twin = NO_COLUMN};
    for (size_t i = names.count; i-- > 0;) {
        if (strcmp(names.items[i], heading) == 0) {
            headings.twin = headings.column;
            headings.column = i;
        }
    }
    return headings;
}

/* Keeps the first line that has the heading, and else the first that has headings at all. */
static void prefer(struct headings *best, struct headings other)
{
    if (best->column == NO_COLUMN && (other.column != NO_COLUMN || !best->names.count)) {
        words_free(&best->names);
        *best = other;
    } else {
        words_free(&other.names);
    }
}

static struct headings find_headings(const struct rows *rows, char separator, const char *heading)
{
    const struct row *first = &rows->items[rows->first_data];
    const size_t count = rows_count_cells(first->text, separator);
    struct headings best = {.column = NO_COLUMN, .twin = NO_COLUMN};
    for (size_t i = rows->first_data; i-- > 0;)
        prefer(&best, match(heading_names(rows->items[i].text, separator, count), heading));
    const bool has_header = best.names.count > 0;
    for (size_t i = rows->comment_count; i-- > 0;)
        if (rows->comments[i].line < first->line)
            prefer(&best, match(heading_names(rows->comments[i].text, separator, count), heading));
    if (!has_header && rows->first_data + 1 < rows->count) {
        struct headings numbers = match(heading_names(first->text, separator, count), heading);
        numbers.is_first_data = true;
        prefer(&best, numbers);
    }
    return best;
}

static bool list_columns(const struct headings *headings, size_t count, struct error *error)
{
    struct text list = {0};
    for (size_t i = 0; i < headings->names.count && i < MAX_COLUMNS_LISTED; i++)
        text_addf(&list, "%s#%zu '%.30s'", i ? ", " : "", i + 1, headings->names.items[i]);
    if (headings->names.count > MAX_COLUMNS_LISTED)
        text_addf(&list, " and %zu more", headings->names.count - MAX_COLUMNS_LISTED);
    if (!list.length)
        text_addf(&list, count > 1 ? "#1 to #%zu" : "#%zu", count);
    error_set(error, "%s; its columns%s are %s", error->message,
              headings->is_first_data ? ", with their first values," : "", list.data);
    text_free(&list);
    return false;
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool take_position(const char *digits, size_t count, size_t *column, struct error *error)
{
    const unsigned long long position = is_digits(digits) ? strtoull(digits, NULL, 10) : 0;
    if (position < 1 || position > count)
        return FAIL(error, "it has no column %.30s", digits);
    *column = position - 1;
    return true;
}

static bool take_heading(struct rows *rows, const struct headings *headings, const char *heading,
                         size_t *column, struct error *error)
{
    if (headings->column == NO_COLUMN)
        return FAIL(error, "no column has the heading '%.60s'", heading);
    if (headings->twin != NO_COLUMN)
        return FAIL(error, "several columns have the heading '%.60s', so write :#%zu or :#%zu",
                    heading, headings->column + 1, headings->twin + 1);
    *column = headings->column;
    rows->first_data += headings->is_first_data;
    return true;
}

/* Some count from 0, so that number too may be meant as a position. */
static bool take_number(struct rows *rows, const struct headings *headings, const char *digits,
                        size_t count, size_t *column, struct error *error)
{
    const unsigned long long position = strtoull(digits, NULL, 10);
    if (headings->column == NO_COLUMN ||
        (!headings->is_first_data && headings->column + 1 == position))
        return take_position(digits, count, column, error);
    if (position > count || (position == 0 && !headings->is_first_data))
        return take_heading(rows, headings, digits, column, error);
    return FAIL(error,
                ":%llu is ambiguous: write :=%llu for the column under that heading, or :#%llu for "
                "%s%s",
                position, position, position ? position : 1,
                position ? "the column in that position" : "the first column",
                headings->is_first_data ? ", its first row included" : "");
}

bool choice_find_column(struct rows *rows, char separator, const char *choice, size_t *column,
                        struct error *error)
{
    const size_t count = rows_count_cells(rows->items[rows->first_data].text, separator);
    const char *heading = choice + (*choice == '=');
    struct headings headings = find_headings(rows, separator, heading);
    bool ok;
    if (*choice == '#' && is_digits(choice + 1))
        ok = take_position(choice + 1, count, column, error);
    else if (is_digits(choice))
        ok = take_number(rows, &headings, choice, count, column, error);
    else if (*choice)
        ok = take_heading(rows, &headings, heading, column, error);
    else
        ok = FAIL(error, "a column's heading or number must follow the colon");
    ok = ok || list_columns(&headings, count, error);
    words_free(&headings.names);
    return ok;
}
