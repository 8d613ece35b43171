#include "data/heading.h"

#include "base/alloc.h"
#include "base/words.h"
#include "data/columns.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_text(struct cell cell, const char *text)
{
    return cell.length == strlen(text) && strncmp(cell.text, text, cell.length) == 0;
}

static bool is_whole(struct cell cell, size_t number)
{
    char *end;
    return cell.length > 0 && isdigit((unsigned char)*cell.text) &&
           strtoull(cell.text, &end, 10) == number && end == cell.text + cell.length;
}

/* Whether the cells are first, first + 1 and so on. */
static bool counts_up(const char *text, char separator, size_t first)
{
    for (struct cell cell; rows_next_cell(&text, separator, &cell);)
        if (!is_whole(cell, first++))
            return false;
    return true;
}

static bool are_numbered(const struct rows *rows, char separator, size_t from)
{
    size_t start =
        from < rows->count && is_whole(rows_first_cell(rows->items[from].text, separator), 1);
    for (size_t i = from; i < rows->count; i++)
        if (!is_whole(rows_first_cell(rows->items[i].text, separator), start + i - from))
            return false;
    return from < rows->count;
}

/* pandas and R label the rows in a first column whose heading is empty, "Unnamed: 0" or left out.
 */
static bool has_labels(const char *header, const char *row, char separator)
{
    struct cell heading = rows_first_cell(header, separator),
                label = rows_first_cell(row, separator);
    size_t headings = rows_count_cells(header, separator), cells = rows_count_cells(row, separator);
    if (headings == cells)
        return label.length > 0 && (heading.length == 0 || is_text(heading, "Unnamed: 0"));
    return headings + 1 == cells && heading.is_quoted && label.is_quoted;
}

/* Between spaces an empty heading shows only as an indent, as in a table that pandas prints. */
static bool is_indented_header(const struct rows *rows, size_t index)
{
    const char *header = rows->items[index].text;
    return *header == ' ' && index + 2 < rows->count && *rows->items[index + 1].text == '0' &&
           rows_count_cells(header, ' ') + 1 ==
               rows_count_cells(rows->items[index + 1].text, ' ') &&
           are_numbered(rows, ' ', index + 1);
}

/* The headings that pandas gives by default are 0, 1, 2. */
static bool starts_with_numbered_header(const struct rows *rows, char separator)
{
    const char *top = rows->items[rows->first_data].text;
    if (separator == ' ')
        return is_indented_header(rows, rows->first_data) && counts_up(top, separator, 0);
    return top[0] == separator && rows->first_data + 1 < rows->count &&
           rows_first_cell(rows->items[rows->first_data + 1].text, separator).length > 0 &&
           counts_up(top + 1, separator, 0);
}

void heading_find(struct rows *rows, char separator, const char **header, size_t *margin)
{
    rows->first_data += !rows->is_free_form && starts_with_numbered_header(rows, separator);
    *header = NULL;
    *margin = 0;
    if (rows->first_data == 0 || rows->is_free_form)
        return;
    const struct row *first = &rows->items[rows->first_data];
    *header = first[-1].text;
    bool is_printed = separator == ' ' && is_indented_header(rows, rows->first_data - 1);
    *margin = separator != '\n' && (is_printed || has_labels(*header, first->text, separator));
}

bool heading_check_index(const struct rows *rows, char separator, struct error *error)
{
    return are_numbered(rows, separator, rows->first_data) ||
           FAIL(error,
                "line %zu: the first column has no heading, and does not count the rows; give it "
                "one if it is data, leave it out, as index=False does in pandas, or choose a "
                "column with FILE:COLUMN",
                rows->items[rows->first_data - 1].line);
}

/* A header need not have the separator of its table. */
static struct words names_in(const char *text, char separator, size_t width)
{
    const char separators[] = {separator, ',', ';', '\t', ' '};
    struct words names = {0};
    for (size_t i = 0; i < sizeof separators && names.count != width; i++) {
        words_free(&names);
        struct cell cell;
        for (const char *rest = text; rows_next_cell(&rest, separators[i], &cell);)
            if (cell.length > 0 && !is_text(cell, "Unnamed: 0"))
                words_addf(&names, "%.*s", (int)cell.length, cell.text);
    }
    if (names.count != width)
        words_free(&names);
    return names;
}

/* R and a table that pandas prints have no cell above the index column. */
struct words heading_names(const char *text, char separator, size_t count)
{
    struct words names = {0};
    const size_t own = rows_count_cells(text, separator);
    const bool lacks_first =
        own + 1 == count && (rows_first_cell(text, separator).is_quoted || *text == ' ');
    if (own != count && !lacks_first)
        return names_in(text, separator, count);
    if (lacks_first)
        words_add(&names, "");
    for (struct cell cell; rows_next_cell(&text, separator, &cell);)
        words_addf(&names, "%.*s", (int)cell.length, cell.text);
    return names;
}

struct search {
    const struct layout *layout;
    char separator;
    size_t width;
    size_t *order;
    size_t line; /* that gave the order; 0 while none has */
};

/* One member's name in a title or a comment may be chance, and so it takes `least` of them. */
static bool consider(struct search *search, const struct row *row, size_t least,
                     struct error *error)
{
    size_t bytes = search->layout->field_count * sizeof(size_t), named = 0;
    struct words names = names_in(row->text, search->separator, search->width);
    size_t *order = names.count ? alloc_zeroed(bytes, 1) : NULL;
    bool ok = !order ||
              columns_order(search->layout, (const char *const *)names.items, names.count, order,
                            &named, error) ||
              named < least || FAIL(error, "line %zu: %s", row->line, error->message);
    if (ok && named >= least) {
        ok = !search->line || memcmp(order, search->order, bytes) == 0 ||
             FAIL(error, "lines %zu and %zu name the columns in different orders", search->line,
                  row->line);
        memcpy(search->order, order, bytes);
        search->line = row->line;
    }
    free(order);
    words_free(&names);
    return ok;
}

bool heading_order(const struct rows *rows, char separator, size_t width,
                   const struct layout *layout, size_t *order, struct error *error)
{
    struct search search = {layout, separator, width, order, 0};
    bool ok = true;
    for (size_t i = 0; i < layout->field_count; i++)
        order[i] = i;
    if (layout->field_count < 2)
        return true;
    for (size_t i = 0; ok && i < rows->first_data; i++)
        ok = consider(&search, &rows->items[i], i + 1 == rows->first_data ? 1 : 2, error);
    for (size_t i = 0; ok && i < rows->comment_count; i++)
        ok = consider(&search, &rows->comments[i], 2, error);
    return ok;
}
