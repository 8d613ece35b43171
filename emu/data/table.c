#include "data/table.h"

#include "base/alloc.h"
#include "data/account.h"
#include "data/binary_records.h"
#include "data/choice.h"
#include "data/dialect.h"
#include "data/heading.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ANY_WIDTH SIZE_MAX
#define IF_TITLE "; if that line is a title or a header, begin it with #"

struct table {
    struct rows rows;
    struct dialect dialect;
    const char *header; /* the row just above the data, or NULL */
    const char *choice; /* of one column, as the user wrote it; else NULL */
    bool has_words;     /* the columns that were not chosen may hold anything */
    bool has_index;
    size_t margin; /* columns on the left that are empty, label the rows or were not chosen */
    size_t width;  /* the most numbers in a row */
    size_t widest_line;
    uint64_t number_count;
    size_t row_count;
    bool is_rectangular;
    struct text number;
};

/* How many cells a row has, how many come before its first value, and how many up to its last. */
struct extent {
    size_t cells, first, end;
};

static struct extent measure(const struct table *table, const char *text)
{
    struct extent extent = {0};
    for (struct cell cell; rows_next_cell(&text, table->dialect.separator, &cell);) {
        extent.cells++;
        if (cell.length > 0)
            extent.end = extent.cells;
        extent.first += extent.end == 0;
    }
    return extent;
}

/* Files that were joined repeat their header. */
static bool is_data(const struct table *table, const struct row *row)
{
    return !table->header || strcmp(row->text, table->header) != 0;
}

static bool check_row(const struct table *table, size_t index, struct error *error)
{
    const struct row *row = &table->rows.items[index];
    struct extent extent = measure(table, row->text);
    size_t full = table->margin + table->width;
    char separator = table->dialect.separator;
    if (extent.end == full || separator == ' ')
        return true;
    /* A list may wrap after a separator, and its last line may be short. */
    bool wraps = extent.cells == extent.end + 1 && extent.cells != full;
    if (wraps || (index + 1 == table->rows.count && extent.cells == extent.end && !table->header))
        return true;
    size_t count = extent.end > table->margin ? extent.end - table->margin : 0;
    return FAIL(error,
                "line %zu has %zu number%s, but line %zu has %zu; fill in what is missing, with "
                "nan if need be",
                row->line, count, text_plural(count), table->widest_line, table->width);
}

static bool find_shape(struct table *table, struct error *error)
{
    const struct rows *rows = &table->rows;
    size_t first = SIZE_MAX, end = 0, shortest = SIZE_MAX;
    for (size_t i = rows->first_data; i < rows->count; i++) {
        if (!is_data(table, &rows->items[i]))
            continue;
        struct extent extent = measure(table, rows->items[i].text);
        if (extent.end > end)
            table->widest_line = rows->items[i].line;
        first = extent.first < first ? extent.first : first;
        end = extent.end > end ? extent.end : end;
        shortest = extent.end < shortest ? extent.end : shortest;
        table->number_count += extent.end;
        table->row_count++;
    }
    if (table->row_count > 0 && first > table->margin)
        table->margin = first;
    if (shortest < table->margin)
        return FAIL(error, "line %zu: a row has no numbers", rows->items[rows->first_data].line);
    table->width = end > table->margin ? end - table->margin : 0;
    table->number_count -= table->row_count * table->margin;
    table->is_rectangular = table->row_count > 1 && shortest == end && !rows->is_free_form;
    for (size_t i = rows->first_data; shortest != end && i < rows->count; i++)
        if (is_data(table, &rows->items[i]) && !check_row(table, i, error))
            return false;
    return true;
}

static bool not_a_number(struct cell cell, size_t line, struct error *error)
{
    const char *hint = "";
    if (cell.length == 0)
        return FAIL(error, "line %zu: a cell is empty; fill it in, with nan if need be", line);
    if (rows_is_missing(cell.text, cell.length))
        hint = "; fill in the missing value, with nan if need be";
    if (cell.length == 3 && strncmp(cell.text, "...", 3) == 0)
        hint = ": values were left out in printing; save the array with numpy.save";
    return FAIL(error, "line %zu: '%.*s' is not a number%s", line,
                cell.length < 60 ? (int)cell.length : 60, cell.text, hint);
}

static bool check_beside_column(const struct table *table, const struct row *row, size_t cells,
                                struct error *error)
{
    const char *rest = row->text, *first_rest = table->rows.items[table->rows.first_data].text;
    size_t count = 0;
    for (struct cell cell; rows_next_cell(&rest, table->dialect.separator, &cell); count++) {
        struct cell first = {0};
        rows_next_cell(&first_rest, table->dialect.separator, &first);
        bool is_label = table->has_words || first.length == 0 || (count == 0 && table->has_index);
        if (!is_label && cell.length > 0 && !rows_is_number(cell.text, cell.length) &&
            !rows_is_missing(cell.text, cell.length))
            return not_a_number(cell, row->line, error);
    }
    return count == cells ||
           FAIL(error, "line %zu has %zu cell%s, but line %zu has %zu", row->line, count,
                text_plural(count), table->rows.items[table->rows.first_data].line, cells);
}

/* A row that is short, long or has a stray word, such as "Total", may not line up with the rest. */
static bool find_column(struct table *table, struct error *error)
{
    struct rows *rows = &table->rows;
    if (rows->is_free_form)
        return FAIL(error, "it is a printed array, which has no columns to choose from");
    if (!choice_find_column(rows, table->dialect.separator, table->choice, &table->margin, error))
        return false;
    size_t cells = rows_count_cells(rows->items[rows->first_data].text, table->dialect.separator);
    for (size_t i = rows->first_data; i < rows->count; i++) {
        if (!is_data(table, &rows->items[i]))
            continue;
        if (!check_beside_column(table, &rows->items[i], cells, error))
            return false;
        table->row_count++;
    }
    table->width = 1;
    table->number_count = table->row_count;
    return true;
}

/* A row above the data is a title or a header, unless it looks like data with a mistake in it. */
static bool check_title(const struct table *table, const struct row *row, size_t width,
                        struct error *error)
{
    size_t cells = 0, numbers = 0, near_numbers = 0;
    struct cell cell, culprit = {0};
    for (const char *rest = row->text; rows_next_cell(&rest, table->dialect.separator, &cell);) {
        if (cell.length == 0)
            continue;
        bool is_number = rows_is_number(cell.text, cell.length);
        size_t sign = strspn(cell.text, "+-.$(=");
        cells++;
        numbers += is_number;
        near_numbers += is_number || isdigit((unsigned char)cell.text[sign]) ||
                        rows_is_missing(cell.text, cell.length);
        if (!is_number && !culprit.text)
            culprit = cell;
    }
    bool fits = cells == width || width == ANY_WIDTH;
    bool is_prose = table->dialect.separator == ' ' && 2 * numbers < cells;
    if (!culprit.text || !(2 * numbers > cells || (fits && near_numbers == cells) ||
                           (fits && numbers > 0 && !is_prose)))
        return true;
    not_a_number(culprit, row->line, error);
    return FAIL(error, "%s" IF_TITLE, error->message);
}

/* The row just above the data must not be a first value gone wrong, or head a column of nothing. */
static bool check_header(const struct table *table, struct error *error)
{
    const struct row *first = &table->rows.items[table->rows.first_data];
    if (!table->header)
        return true;
    if (table->dialect.separator == '\n') {
        const char *space = strrchr(table->header, ' ');
        bool has_value =
            space && strpbrk(space, ".,") && rows_is_number(space + 1, strlen(space + 1));
        if (!has_value && strcmp(table->header, ROWS_EMPTY_CELL) != 0)
            return true;
        not_a_number(rows_first_cell(table->header, '\n'), first[-1].line, error);
        return FAIL(error, "%s" IF_TITLE, error->message);
    }
    struct extent header = measure(table, table->header);
    bool has_empty_column = header.end > table->margin + table->width &&
                            measure(table, first->text).cells >= header.end;
    return !has_empty_column || not_a_number((struct cell){.text = ""}, first->line, error);
}

/* With no row to learn from, each is tried with the separator that it has. */
static bool explain_no_data(struct table *table, struct error *error)
{
    const struct rows *rows = &table->rows;
    for (size_t i = rows->count > 1; i < rows->count; i++) {
        const char *gap = strpbrk(rows->items[i].text, ";\t,|");
        table->dialect.separator = gap ? *gap : ' ';
        if (!check_title(table, &rows->items[i], ANY_WIDTH, error))
            return false;
    }
    if (rows->count == 0)
        return FAIL(error, "it has no numbers; for an empty buffer, use zeros:0");
    const struct row *last = &rows->items[rows->count - 1];
    return FAIL(error, "no line is a row of numbers; line %zu is '%.60s'", last->line, last->text);
}

static bool store(struct table *table, struct cell cell, size_t line, const struct field *field,
                  unsigned char *element, struct error *error)
{
    dialect_respell(&table->dialect, cell, &table->number);
    if (field_assign_text(field, element, table->number.data, error))
        return true;
    long double value;
    if (!scalar_parse(field->scalar, table->number.data, &value))
        return not_a_number(cell, line, error);
    return FAIL(error, "line %zu: %s", line, error->message);
}

static bool fill(struct table *table, struct array *array, struct error *error)
{
    const struct layout *layout = &array->layout;
    size_t *order = alloc_zeroed(layout->field_count, sizeof *order), next = 0;
    bool ok =
        heading_order(&table->rows, table->dialect.separator, table->width, layout, order, error);
    for (size_t i = table->rows.first_data; ok && i < table->rows.count; i++) {
        const struct row *row = &table->rows.items[i];
        const char *rest = row->text;
        size_t end = !is_data(table, row) ? 0
                     : table->choice      ? table->margin + 1
                                          : measure(table, rest).end;
        struct cell cell;
        for (size_t column = 0;
             ok && column < end && rows_next_cell(&rest, table->dialect.separator, &cell);
             column++) {
            if (column < table->margin)
                continue;
            ok = store(table, cell, row->line, &layout->fields[order[next % layout->field_count]],
                       array_element(array, next / layout->field_count), error);
            next++;
        }
    }
    free(order);
    return ok;
}

static bool fill_as(struct table *table, const struct layout *layout, struct array *array,
                    struct error *error)
{
    bool ok = (!table->is_rectangular || binary_records_check_width(table->width, layout, error)) &&
              array_create_for_numbers(array, layout, table->number_count, error) &&
              fill(table, array, error);
    if (!ok)
        array_free(array);
    return ok;
}

static bool fill_as_own_type(struct table *table, struct array *array, struct error *error)
{
    static const enum scalar types[] = {SCALAR_I64, SCALAR_U64, SCALAR_F64};
    bool ok = false;
    for (size_t i = 0; !ok && i < COUNT_OF(types); i++) {
        struct layout layout = layout_of_scalar(types[i]);
        ok = fill_as(table, &layout, array, error);
        layout_free(&layout);
    }
    return ok;
}

static bool wants_integers(const struct layout *layout)
{
    for (size_t i = 0; layout && i < layout->field_count; i++)
        if (scalar_is_float(layout->fields[i].scalar))
            return false;
    return layout != NULL;
}

static bool refuse_words(const struct rows *rows, struct error *error)
{
    const struct row *row = &rows->items[rows->first_data];
    struct cell cell = {.text = ""};
    for (const char *rest = row->text; rows_next_cell(&rest, rows->separator, &cell);)
        if (cell.length > 0 && !rows_is_number(cell.text, cell.length))
            break;
    not_a_number(cell, row->line, error);
    return FAIL(error, "%s; to read one column, write FILE:COLUMN", error->message);
}

/* A column of remarks may be empty in some rows, which then are not the first of the data. */
static bool starts_among_words(const struct rows *rows, const struct rows *worded)
{
    return worded->first_data > 0 && worded->first_data < rows->first_data &&
           rows_has_number(rows->items[worded->first_data].text, worded->separator);
}

static bool find_data(struct table *table, struct error *error)
{
    struct rows *rows = &table->rows, worded = *rows;
    const bool has_numeric_row = rows->first_data < rows->count;
    table->has_words = (table->choice || !has_numeric_row) && rows_find_data_among_words(&worded) &&
                       (!has_numeric_row || starts_among_words(rows, &worded));
    if (!table->has_words)
        return has_numeric_row || explain_no_data(table, error);
    *rows = worded;
    return table->choice || refuse_words(rows, error);
}

/* A line that has the heading asked for is a header, even if it has numbers too. */
static bool is_chosen_header(const struct table *table, size_t index)
{
    const char *rest = table->choice ? table->rows.items[index].text : NULL;
    const char *heading = rest ? table->choice + (*table->choice == '=') : "";
    for (struct cell cell; rows_next_cell(&rest, table->dialect.separator, &cell);)
        if (cell.length == strlen(heading) && strncmp(cell.text, heading, cell.length) == 0)
            return true;
    return false;
}

static bool find_all_columns(struct table *table, struct error *error)
{
    return (!table->has_index ||
            heading_check_index(&table->rows, table->dialect.separator, error)) &&
           find_shape(table, error) && check_header(table, error);
}

static bool read_rows(struct table *table, const struct layout *layout, struct array *array,
                      struct error *error)
{
    const struct rows *rows = &table->rows;
    if (!find_data(table, error) ||
        !dialect_detect(rows, wants_integers(layout), &table->dialect, error))
        return false;
    heading_find(&table->rows, table->dialect.separator, &table->header, &table->margin);
    table->has_index = table->margin > 0;
    const struct extent first = measure(table, rows->items[rows->first_data].text);
    if (!(table->choice ? find_column(table, error) : find_all_columns(table, error)))
        return false;
    const size_t width = table->choice ? first.end - first.first - table->has_index : table->width;
    for (size_t i = 0; i < rows->first_data; i++)
        if (!is_chosen_header(table, i) && !check_title(table, &rows->items[i], width, error))
            return false;
    return layout ? fill_as(table, layout, array, error) : fill_as_own_type(table, array, error);
}

static const char *explain_reading(const struct table *table)
{
    const struct rows *rows = &table->rows;
    const bool has_rows =
        !rows->is_free_form && table->number_count == (uint64_t)table->row_count * table->width;
    const struct account account = {
        .number_count = table->number_count,
        .row_count = table->row_count,
        .width = has_rows ? table->width : 0,
        .column = table->choice ? table->margin + 1 : 0,
        .has_index = table->has_index && !table->choice,
        .empty_columns = table->choice ? 0 : table->margin - table->has_index,
        .repeated_headers = rows->count - rows->first_data - table->row_count,
    };
    return account_describe(&account, rows);
}

bool table_read(char *bytes, size_t size, const char *column, const struct layout *layout,
                struct array *array, struct error *error)
{
    *array = (struct array){0};
    struct table table = {.choice = column};
    bool ok =
        rows_split(bytes, size, &table.rows, error) && read_rows(&table, layout, array, error);
    if (ok)
        array->note = explain_reading(&table);
    rows_free(&table.rows);
    text_free(&table.number);
    return ok;
}

void table_write(FILE *stream, const struct array *array, char separator)
{
    const struct layout *layout = &array->layout;
    bool has_header = layout->field_count > 1 && layout->fields[0].name[0] != '[';
    if (has_header && separator == ' ')
        fputs("# ", stream);
    for (size_t k = 0; has_header && k < layout->field_count; k++)
        fprintf(stream, "%s%c", layout->fields[k].name,
                k + 1 < layout->field_count ? separator : '\n');
    for (size_t i = 0; i < array->count && !ferror(stream); i++) {
        for (size_t k = 0; k < layout->field_count; k++) {
            const struct field *field = &layout->fields[k];
            char text[SCALAR_TEXT_BYTES];
            fputs(scalar_format(field->scalar, field_load(field, array_element(array, i)), text),
                  stream);
            putc(k + 1 < layout->field_count ? separator : '\n', stream);
        }
    }
}
