/* heading.h - what the lines above a table's numbers say about its columns. */
#ifndef CUEMU_DATA_HEADING_H
#define CUEMU_DATA_HEADING_H

#include "base/words.h"
#include "data/array.h"
#include "data/rows.h"

/* Finds the row just above the data, or NULL, and how many columns on the left only label the
 * rows. May move rows->first_data past a header of numbers. */
void heading_find(struct rows *rows, char separator, const char **header, size_t *margin);

/* Such a column may be left out only if it does count the rows. */
bool heading_check_index(const struct rows *rows, char separator, struct error *error);

/* A name, which may be empty, for each of a data row's `count` cells; none if the line has not. */
struct words heading_names(const char *text, char separator, size_t count);

/* As columns_order, with the names of any title or comment that has one for each of `width`
 * columns. */
bool heading_order(const struct rows *rows, char separator, size_t width,
                   const struct layout *layout, size_t *order, struct error *error);

#endif
