/* packed.h - numbers as a binary file stores them, and their conversion to an array. */
#ifndef CUEMU_DATA_PACKED_H
#define CUEMU_DATA_PACKED_H

#include "data/array.h"

enum { PACKED_MAX_RANK = 64 };

struct packed_field {
    const char *name; /* interned */
    enum scalar scalar;
    size_t offset;
    bool is_big_endian;
    bool is_long_double; /* its scalar is then SCALAR_F64 */
};

/* An array of records. The shape is slowest first, and its product is known not to overflow. */
struct packed {
    const unsigned char *bytes;
    size_t record_size;
    struct packed_field *fields;
    size_t field_count;
    uint64_t shape[PACKED_MAX_RANK];
    size_t rank;
    bool is_transposed; /* the first index moves fastest in `bytes` */
    bool is_complex;    /* a record is a real and an imaginary part */
    /* A byte for each number of the result, nonzero if it was never written; or NULL. */
    const unsigned char *unwritten;
};

uint64_t packed_record_count(const struct packed *packed);

/* As data_load, whose layout may be NULL. Messages do not name the file. */
bool packed_convert(const struct packed *packed, const struct layout *layout, struct array *array,
                    struct error *error);

/* Refuses a table whose rows, of `width` numbers, would straddle elements. */
bool packed_check_width(uint64_t width, const struct layout *layout, struct error *error);

#endif
