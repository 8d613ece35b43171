/* choice.h - which column of a table the COLUMN of FILE:COLUMN means.
 *
 *   speed    the column with that heading
 *   #2       the second, counting all that the file has
 *   =500     the one with that heading, which makes a first row of numbers a header
 *   2        either of the last two, if only one of them can be meant
 */
#ifndef CUEMU_DATA_CHOICE_H
#define CUEMU_DATA_CHOICE_H

#include "data/rows.h"

/* Gives the column's index among a row's cells. Moves rows->first_data past a row of numbers that
 * proves to be the header. Messages list the columns. */
bool choice_find_column(struct rows *rows, char separator, const char *choice, size_t *column,
                        struct error *error);

#endif
