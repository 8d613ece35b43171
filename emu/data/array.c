#include "data/array.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "base/bulk.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must order bytes as GPUs do");

struct layout layout_of_scalar(enum scalar scalar)
{
    struct layout layout = {.name = scalar_name(scalar), .size = scalar_size(scalar)};
    *APPEND(layout.fields, layout.field_count) = (struct field){.name = "", .scalar = scalar};
    return layout;
}

struct layout layout_copy(const struct layout *layout)
{
    struct layout copy = {.name = layout->name, .size = layout->size};
    for (size_t i = 0; i < layout->field_count; i++)
        *APPEND(copy.fields, copy.field_count) = layout->fields[i];
    return copy;
}

void layout_free(struct layout *layout)
{
    free(layout->fields);
    *layout = (struct layout){0};
}

bool layout_is_uniform(const struct layout *layout)
{
    size_t offset = 0;
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        if (field->scalar != layout->fields[0].scalar || field->offset != offset || field->bit_size)
            return false;
        offset += scalar_size(field->scalar);
    }
    return offset == layout->size;
}

bool layout_is_scalar(const struct layout *layout)
{
    return layout->field_count == 1 && layout->fields[0].name[0] == '\0';
}

static size_t field_byte_count(const struct field *field)
{
    return field->bit_size ? (field->bit_offset + field->bit_size + 7) / 8
                           : scalar_size(field->scalar);
}

uint64_t field_load(const struct field *field, const unsigned char *element)
{
    uint64_t bits = 0;
    unsigned size = scalar_size(field->scalar);
    if (!field->bit_size) {
        memcpy(&bits, element + field->offset, size);
        return bits;
    }
    bits = bits_load(element + field->offset, field->bit_offset, field->bit_size);
    bits = bits_extend(bits, field->bit_size, scalar_is_signed(field->scalar));
    return bits_extend(bits, 8 * size, false);
}

void field_store(const struct field *field, unsigned char *element, uint64_t bits)
{
    if (field->bit_size)
        bits_store(element + field->offset, field->bit_offset, field->bit_size, bits);
    else
        memcpy(element + field->offset, &bits, scalar_size(field->scalar));
}

bool field_assign(const struct field *field, unsigned char *element, long double value,
                  struct error *error)
{
    uint64_t bits;
    if (!scalar_bits(field->scalar, value, &bits, error))
        return false;
    field_store(field, element, bits);
    if (field->bit_size && field_load(field, element) != bits)
        return FAIL(error, "does not fit the %u bit%s of '%s'", field->bit_size,
                    text_plural(field->bit_size), field->name);
    return true;
}

static bool assign_integer(const struct field *field, unsigned char *element, long double value,
                           struct error *error)
{
    if (!field_assign(field, element, value, error))
        return false;
    long double kept = scalar_value(field->scalar, field_load(field, element));
    if (kept != value)
        return FAIL(error,
                    "does not fit %s: it would become %.0Lf. If that will do, give it as a "
                    "floating-point number (%.0Lf.0)",
                    scalar_name(field->scalar), kept, value);
    return true;
}

bool field_assign_text(const struct field *field, unsigned char *element, const char *text,
                       struct error *error)
{
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    bool is_integer = digits[strspn(digits, "0123456789")] == '\0';
    long double value;
    if (!scalar_parse(is_integer ? SCALAR_I64 : field->scalar, text, &value))
        return FAIL(error, "'%.60s' is not a number", text);
    /* Digits beyond any integer type are a floating-point number that was printed in full. */
    bool ok = is_integer && fabsl(value) < 0x1p64L ? assign_integer(field, element, value, error)
                                                   : field_assign(field, element, value, error);
    return ok || FAIL(error, "%.60s %s", text, error->message);
}

bool field_assign_bits(const struct field *field, unsigned char *element, enum scalar scalar,
                       uint64_t bits, struct error *error)
{
    if (scalar == field->scalar && !field->bit_size) {
        field_store(field, element, bits);
        return true;
    }
    long double value = scalar_value(scalar, bits);
    if (scalar_is_float(scalar) ? field_assign(field, element, value, error)
                                : assign_integer(field, element, value, error))
        return true;
    char text[SCALAR_TEXT_BYTES];
    return FAIL(error, "%s %s", scalar_format(scalar, bits, text), error->message);
}

bool array_create(struct array *array, const struct layout *layout, uint64_t count,
                  struct error *error)
{
    *array = (struct array){0};
    uint64_t size;
    if (__builtin_mul_overflow(count, layout->size, &size) || size > MAX_ARRAY_BYTES)
        return FAIL(error,
                    "%" PRIu64 " elements of %s are more than the %" PRIu64
                    " GiB that one buffer may have",
                    count, layout->name, MAX_ARRAY_BYTES >> 30);
    array->bytes = bulk_allocate(size);
    if (!array->bytes)
        return FAIL(error,
                    "out of memory for %" PRIu64 " elements of %s (%" PRIu64
                    " MiB); use a smaller buffer, or raise `ulimit -v`",
                    count, layout->name, size >> 20);
    bulk_expect_dense_use(array->bytes, size);
    array->layout = layout_copy(layout);
    array->count = count;
    return true;
}

bool array_create_for_numbers(struct array *array, const struct layout *layout, uint64_t numbers,
                              struct error *error)
{
    *array = (struct array){0};
    if (layout->field_count == 0)
        return FAIL(error, "%s has no members to take numbers", layout->name);
    if (numbers % layout->field_count != 0)
        return FAIL(error, "%" PRIu64 " number%s cannot fill whole elements of %s, which has %zu",
                    numbers, text_plural(numbers), layout->name, layout->field_count);
    return array_create(array, layout, numbers / layout->field_count, error);
}

void array_expect_fill(struct array *array)
{
    size_t page = getpagesize(), skip = -(uintptr_t)array->bytes % page;
    if (array_size(array) >= skip + page)
        madvise(array->bytes + skip, (array_size(array) - skip) / page * page, MADV_POPULATE_WRITE);
}

bool array_copy(struct array *to, const struct array *from, struct error *error)
{
    if (!array_create(to, &from->layout, from->count, error))
        return false;
    if (from->written && !array_forget(to, error)) {
        array_free(to);
        return false;
    }
    to->is_single = from->is_single;
    if (array_size(from) > 0)
        memcpy(to->bytes, from->bytes, array_size(from));
    if (from->written)
        memcpy(to->written, from->written, (array_size(from) + 7) / 8);
    return true;
}

void array_free(struct array *array)
{
    layout_free(&array->layout);
    free(array->bytes);
    free(array->written);
    *array = (struct array){0};
}

size_t array_size(const struct array *array)
{
    return array->count * array->layout.size;
}

unsigned char *array_element(const struct array *array, size_t index)
{
    return array->bytes + index * array->layout.size;
}

bool array_forget(struct array *array, struct error *error)
{
    free(array->written);
    array->written = calloc(array_size(array) / 8 + 1, 1);
    return array->written ||
           FAIL(error, "out of memory; use a smaller buffer, or raise `ulimit -v`");
}

void array_mark_written(struct array *array, size_t offset, size_t size)
{
    if (array->written)
        bits_set(array->written, offset, size, true);
}

void array_mark_field(struct array *array, size_t index, const struct field *field)
{
    array_mark_written(array, index * array->layout.size + field->offset, field_byte_count(field));
}

bool array_is_written(const struct array *array, size_t index, const struct field *field)
{
    if (!array->written)
        return true;
    size_t start = index * array->layout.size + field->offset;
    return bits_load(array->written, start, field_byte_count(field)) != 0;
}

size_t array_count_unwritten(const struct array *array, size_t *first)
{
    size_t count = 0;
    for (size_t i = 0; array->written && i < array->count; i++) {
        for (size_t k = 0; k < array->layout.field_count; k++) {
            if (array_is_written(array, i, &array->layout.fields[k]))
                continue;
            if (count++ == 0 && first)
                *first = i;
            break;
        }
    }
    return count;
}

void array_format_field(const struct array *array, size_t index, const struct field *field,
                        struct text *text)
{
    char number[SCALAR_TEXT_BYTES] = "?";
    if (array_is_written(array, index, field))
        scalar_format(field->scalar, field_load(field, array_element(array, index)), number);
    text_add(text, number);
}

void array_format_element(const struct array *array, size_t index, struct text *text)
{
    const struct layout *layout = &array->layout;
    if (layout_is_scalar(layout)) {
        array_format_field(array, index, &layout->fields[0], text);
        return;
    }
    text_add(text, "{");
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct field *field = &layout->fields[i];
        text_add(text, i ? ", " : "");
        if (field->name[0] != '[')
            text_addf(text, "%s=", field->name);
        array_format_field(array, index, field, text);
    }
    text_add(text, "}");
}

void array_format_place(const struct array *array, const char *name, size_t index,
                        const struct field *field, struct text *text)
{
    bool is_member = field->name[0] != '\0' && field->name[0] != '[';
    text_add(text, name);
    if (!array->is_single)
        text_addf(text, "[%zu]", array->first_index + index);
    text_addf(text, "%s%s", is_member ? "." : "", field->name);
}
