/* array.h - a typed buffer on the host.
 *
 * An element is described as the list of numbers in it, however its structs and arrays nest.
 * Bytes that no field covers are padding.
 */
#ifndef CUEMU_DATA_ARRAY_H
#define CUEMU_DATA_ARRAY_H

#include "base/text.h"
#include "data/scalar.h"

enum { MAX_LAYOUT_FIELDS = 1 << 18 };
#define MAX_ARRAY_BYTES ((uint64_t)32 << 30)

struct field {
    const char *name; /* interned: "x" or "pos[2].y"; "" in an element that is one number */
    enum scalar scalar;
    size_t offset;
    unsigned bit_offset, bit_size; /* of a bit field, from `offset`; both 0 otherwise */
};

struct layout {
    const char *name; /* interned: "float4" */
    size_t size;
    struct field *fields;
    size_t field_count;
};

/* Start from {0}. It owns its layout's fields and its storage. */
struct array {
    struct layout layout;
    size_t count;
    unsigned char *bytes;
    /* A bit for each byte, the lowest first, set if it holds a value. NULL: they all do. */
    unsigned char *written;
    bool is_single;     /* a variable that is no array, so its name takes no index */
    size_t first_index; /* what its first element is called, if it is part of a longer array */
    const char *note; /* interned: what of its file was read, where that may surprise; else NULL */
};

struct layout layout_of_scalar(enum scalar scalar);
struct layout layout_copy(const struct layout *layout);
void layout_free(struct layout *layout);

/* Whether an element is just numbers of one type side by side, as a float or a float4 is. */
bool layout_is_uniform(const struct layout *layout);
bool layout_is_scalar(const struct layout *layout);

uint64_t field_load(const struct field *field, const unsigned char *element);
void field_store(const struct field *field, unsigned char *element, uint64_t bits);

/* Stores the value if it fits, in the sense of scalar_bits. */
bool field_assign(const struct field *field, unsigned char *element, long double value,
                  struct error *error);

/* These two also refuse to round an integer, and their messages begin with the value. */
bool field_assign_text(const struct field *field, unsigned char *element, const char *text,
                       struct error *error);
bool field_assign_bits(const struct field *field, unsigned char *element, enum scalar scalar,
                       uint64_t bits, struct error *error);

/* `count` zeroed elements that count as written. Copies the layout. */
bool array_create(struct array *array, const struct layout *layout, uint64_t count,
                  struct error *error);

/* As array_create, with as many elements as that many numbers fill. */
bool array_create_for_numbers(struct array *array, const struct layout *layout, uint64_t numbers,
                              struct error *error);

/* Says that all of it is about to be written, which is then done in fewer page faults. */
void array_expect_fill(struct array *array);
bool array_copy(struct array *to, const struct array *from, struct error *error);
void array_free(struct array *array);

size_t array_size(const struct array *array);
unsigned char *array_element(const struct array *array, size_t index);

/* Gives the array a `written` map with no bit set. */
bool array_forget(struct array *array, struct error *error);
void array_mark_written(struct array *array, size_t offset, size_t size);
void array_mark_field(struct array *array, size_t index, const struct field *field);

/* Whether any byte of the field holds a value. */
bool array_is_written(const struct array *array, size_t index, const struct field *field);

/* How many elements have a field that was never written, and the first of them. */
size_t array_count_unwritten(const struct array *array, size_t *first);

/* Adds "1.5" or "{x=1, y=2}". What was never written is shown as "?". */
void array_format_element(const struct array *array, size_t index, struct text *text);
void array_format_field(const struct array *array, size_t index, const struct field *field,
                        struct text *text);

/* Adds "name[17].x". */
void array_format_place(const struct array *array, const char *name, size_t index,
                        const struct field *field, struct text *text);

#endif
