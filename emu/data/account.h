/* account.h - the one line that tells a user how a text file was read, so that a header or an index
 * column that was taken for data shows, as does data that was taken for one. */
#ifndef CUEMU_DATA_ACCOUNT_H
#define CUEMU_DATA_ACCOUNT_H

#include "data/rows.h"

#include <stdint.h>

struct account {
    uint64_t number_count;
    size_t row_count;
    size_t width;  /* the numbers in each row; 0 if rows differ or mean nothing */
    size_t column; /* the one that was chosen, from 1; else 0 */
    bool has_index;
    size_t empty_columns; /* on the left */
    size_t repeated_headers;
};

/* Interned. */
const char *account_describe(const struct account *account, const struct rows *rows);

#endif
