/* binary_records.h - numbers as a binary file stores them, and their conversion to an array. */
#ifndef CUEMU_DATA_BINARY_RECORDS_H
#define CUEMU_DATA_BINARY_RECORDS_H

#include "data/array.h"

enum { BINARY_MAX_RANK = 64 };

struct binary_field {
    const char *name; /* interned */
    enum scalar scalar;
    size_t offset;
    bool is_big_endian;
    bool is_long_double; /* its scalar is then SCALAR_F64 */
};

/* An array of records. The shape is slowest first, and its product is known not to overflow. */
struct binary_records {
    const unsigned char *bytes;
    size_t record_size;
    struct binary_field *fields;
    size_t field_count;
    uint64_t shape[BINARY_MAX_RANK];
    size_t rank;
    bool is_transposed; /* the first index moves fastest in `bytes` */
    bool is_complex;    /* a record is a real and an imaginary part */
    /* A byte for each number of the result, nonzero if it was never written; or NULL. */
    const unsigned char *unwritten;
};

uint64_t binary_records_count(const struct binary_records *records);

/* As data_load, whose layout may be NULL. Messages do not name the file. */
bool binary_records_convert(const struct binary_records *records, const struct layout *layout,
                            struct array *array, struct error *error);

/* Refuses a table whose rows, of `width` numbers, would straddle elements. */
bool binary_records_check_width(uint64_t width, const struct layout *layout, struct error *error);

#endif
