/* rows.h - the first step in reading a table: from bytes to the lines that say something, and from
 * a line to its cells. Comments, blank lines and the decorations of NumPy, MATLAB and Octave go. */
#ifndef CUEMU_DATA_ROWS_H
#define CUEMU_DATA_ROWS_H

#include "base/error.h"

#include <stddef.h>

/* How a table of one column tells a missing value from a blank line. */
#define ROWS_EMPTY_CELL "\"\""

struct row {
    char *text;
    size_t line;
};

struct rows {
    struct row *items;
    size_t count;
    struct row *comments; /* whole lines, without their marks: one may be a header */
    size_t comment_count;
    size_t first_data; /* titles and headers come before it; `count` if no row is all numbers */
    char separator;    /* from a line "sep=;"; else 0 */
    char decimal_mark; /* from a line "# decimal=,"; else 0 */
    bool is_free_form; /* lines break anywhere, and only spaces separate the numbers */
    int exponent;      /* from MATLAB's line "1.0e+03 *" */
    char *decoded;
};

/* The rows point into the bytes, which need a terminator after them. Call rows_free either way. */
bool rows_split(char *bytes, size_t size, struct rows *rows, struct error *error);
void rows_free(struct rows *rows);

/* For a table in which no row is all numbers, since a column has names or dates. Sets `separator`
 * and `first_data`; the first row that has all the columns is a header if it has no number. */
bool rows_find_data_among_words(struct rows *rows);

/* Without its quotes and the spaces around it. */
struct cell {
    const char *text;
    size_t length;
    bool is_quoted;
};

/* Takes the next cell from *rest, which starts as a row's text and becomes NULL at its end.
 * The separator ' ' stands for any run of spaces and tabs, and '\n' for none at all. */
bool rows_next_cell(const char **rest, char separator, struct cell *cell);

struct cell rows_first_cell(const char *text, char separator);
size_t rows_count_cells(const char *text, char separator);

bool rows_has_number(const char *text, char separator);

/* Whether the text is a number in some locale's spelling. */
bool rows_is_number(const char *text, size_t length);

/* Whether it is how some program marks a missing value: NA, #N/A, null. */
bool rows_is_missing(const char *text, size_t length);

#endif
