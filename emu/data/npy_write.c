#include "data/npy.h"

#include <string.h>

enum { HEADER_ALIGNMENT = 64 };

/* NumPy lacks these, so they are written as floats. */
static bool is_widened(enum scalar scalar)
{
    return scalar == SCALAR_BF16 || scalar == SCALAR_E4M3 || scalar == SCALAR_E5M2;
}

static void add_type(struct text *text, enum scalar scalar)
{
    unsigned size = is_widened(scalar) ? sizeof(float) : scalar_size(scalar);
    const char *kind = scalar == SCALAR_BOOL      ? "b"
                       : scalar_is_float(scalar)  ? "f"
                       : scalar_is_signed(scalar) ? "i"
                                                  : "u";
    text_addf(text, "'%s%s%u'", size == 1 ? "|" : "<", kind, size);
}

static bool is_ascii(const char *string)
{
    for (; *string; string++)
        if ((unsigned char)*string > 127)
            return false;
    return true;
}

static void write_header(FILE *stream, const char *type, size_t rows, size_t columns)
{
    struct text text = {0};
    text_addf(&text, "{'descr': %s, 'fortran_order': False, 'shape': (%zu,", type, rows);
    if (columns > 1)
        text_addf(&text, " %zu", columns);
    text_add(&text, "), }");
    unsigned version = !is_ascii(type) ? 3 : text.length + HEADER_ALIGNMENT > UINT16_MAX ? 2 : 1;
    size_t prefix = version == 1 ? 10 : 12;
    while ((prefix + text.length + 1) % HEADER_ALIGNMENT != 0)
        text_add(&text, " ");
    text_add(&text, "\n");
    fprintf(stream, "\x93NUMPY%c%c", version, 0);
    fwrite(&text.length, prefix - 8, 1, stream);
    fputs(text.data, stream);
    text_free(&text);
}

static bool has_one_type(const struct layout *layout)
{
    for (size_t i = 1; i < layout->field_count; i++)
        if (layout->fields[i].scalar != layout->fields[0].scalar)
            return false;
    return layout->field_count > 0;
}

static void write_numbers(FILE *stream, const struct array *array)
{
    const struct layout *layout = &array->layout;
    if (array->count == 0 || layout->field_count == 0)
        return;
    if (layout_is_uniform(layout) && !is_widened(layout->fields[0].scalar)) {
        fwrite(array->bytes, 1, array_size(array), stream);
        return;
    }
    for (size_t i = 0; i < array->count; i++) {
        for (size_t k = 0; k < layout->field_count; k++) {
            const struct field *field = &layout->fields[k];
            uint64_t bits = field_load(field, array_element(array, i));
            const bool widens = is_widened(field->scalar);
            if (widens)
                bits = scalar_round(SCALAR_F32, scalar_value(field->scalar, bits));
            fwrite_unlocked(&bits, widens ? sizeof(float) : scalar_size(field->scalar), 1, stream);
        }
    }
}

void npy_write(FILE *stream, const struct array *array)
{
    const struct layout *layout = &array->layout;
    struct text type = {0};
    if (has_one_type(layout)) {
        add_type(&type, layout->fields[0].scalar);
        write_header(stream, type.data, array->count, layout->field_count);
    } else {
        text_add(&type, "[");
        for (size_t i = 0; i < layout->field_count; i++) {
            text_addf(&type, "%s('%s', ", i ? ", " : "", layout->fields[i].name);
            add_type(&type, layout->fields[i].scalar);
            text_add(&type, ")");
        }
        text_add(&type, "]");
        write_header(stream, type.data, array->count, 1);
    }
    text_free(&type);
    write_numbers(stream, array);
}

void npy_write_unwritten(FILE *stream, const struct array *array)
{
    const struct layout *layout = &array->layout;
    if (array_count_unwritten(array, NULL) == 0)
        return;
    write_header(stream, "[('" NPY_UNWRITTEN "', '|b1')]", array->count, layout->field_count);
    for (size_t i = 0; i < array->count; i++)
        for (size_t k = 0; k < layout->field_count; k++)
            putc_unlocked(!array_is_written(array, i, &layout->fields[k]), stream);
}
