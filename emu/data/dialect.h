/* dialect.h - how a table separates its numbers and how it spells them. */
#ifndef CUEMU_DATA_DIALECT_H
#define CUEMU_DATA_DIALECT_H

#include "base/text.h"
#include "data/rows.h"

struct dialect {
    char separator; /* as rows_next_cell takes it */
    char decimal_mark;
    int exponent; /* a power of ten that scales every number */
};

/* Fails if the rows can be read in two ways. Fractions are no possible reading of integers. */
bool dialect_detect(const struct rows *rows, bool wants_integers, struct dialect *dialect,
                    struct error *error);

/* Replaces the text with the cell as C would spell it, or as it stands if it is no number. */
void dialect_respell(const struct dialect *dialect, struct cell cell, struct text *text);

#endif
