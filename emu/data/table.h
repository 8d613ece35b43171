/* table.h - numbers in a text file, row by row. Messages name the line but not the file.
 *
 * Titles, a header row, comments and blank lines are passed over. The separator and the decimal
 * mark are worked out from the whole file, which is refused if that leaves two readings.
 */
#ifndef CUEMU_DATA_TABLE_H
#define CUEMU_DATA_TABLE_H

#include "data/array.h"

#include <stdio.h>

/* As data_load; the array's note says what was read and skipped. `column` is NULL for all, or as
 * choice.h has it. A terminator must follow the bytes, which are overwritten. */
bool table_read(char *bytes, size_t size, const char *column, const struct layout *layout,
                struct array *array, struct error *error);

/* A row for each element, under a header row if it is a struct. The stream keeps any write error.
 */
void table_write(FILE *stream, const struct array *array, char separator);

#endif
