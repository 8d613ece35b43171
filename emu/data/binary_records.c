#include "data/binary_records.h"

#include "base/alloc.h"
#include "data/columns.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_VECTOR = 4 };

uint64_t binary_records_count(const struct binary_records *records)
{
    uint64_t count = 1;
    for (size_t i = 0; i < records->rank; i++)
        count *= records->shape[i];
    return count;
}

bool binary_records_check_width(uint64_t width, const struct layout *layout, struct error *error)
{
    size_t fields = layout->field_count;
    if (width == 0 || fields == 0 || width % fields == 0 || fields % width == 0)
        return true;
    return FAIL(error,
                "its rows have %" PRIu64 " numbers, but an element of %s has %zu; give each row "
                "whole elements, or give one long row",
                width, layout->name, fields);
}

static struct layout own_layout(const struct binary_records *records)
{
    const struct binary_field *first = &records->fields[0];
    bool is_plain = records->field_count == 1 && first->name[0] == '\0';
    uint64_t width = records->rank == 2 && records->shape[0] > 1 ? records->shape[1] : 0;
    if (is_plain && (width < 2 || width > WIDEST_VECTOR))
        return layout_of_scalar(first->scalar);
    static const char *const columns[WIDEST_VECTOR] = {"[0]", "[1]", "[2]", "[3]"};
    struct layout layout = {.name = is_plain ? scalar_name(first->scalar) : "record"};
    for (size_t i = 0; i < (is_plain ? width : records->field_count); i++) {
        const struct binary_field *from = is_plain ? first : &records->fields[i];
        *APPEND(layout.fields, layout.field_count) =
            (struct field){.name = is_plain ? columns[i] : from->name,
                           .scalar = from->scalar,
                           .offset = layout.size};
        layout.size += scalar_size(from->scalar);
    }
    return layout;
}

static const unsigned char *record_at(const struct binary_records *records, uint64_t index)
{
    if (records->is_transposed) {
        uint64_t stored = 0;
        for (size_t i = records->rank; i-- > 0;) {
            stored = stored * records->shape[i] + index % records->shape[i];
            index /= records->shape[i];
        }
        index = stored;
    }
    return records->bytes + index * records->record_size;
}

static bool assign(const struct field *to, unsigned char *element, const struct binary_field *from,
                   const unsigned char *record, struct error *error)
{
    union {
        unsigned char bytes[sizeof(long double)];
        long double extended;
        uint64_t bits;
    } number = {{0}};
    size_t size = from->is_long_double ? sizeof number : scalar_size(from->scalar);
    for (size_t i = 0; i < size; i++)
        number.bytes[i] = record[from->offset + (from->is_big_endian ? size - 1 - i : i)];
    if (!from->is_long_double)
        return field_assign_bits(to, element, from->scalar, number.bits, error);
    return field_assign(to, element, number.extended, error) ||
           FAIL(error, "%Lg %s", number.extended, error->message);
}

static bool find_order(const struct binary_records *records, const struct layout *layout,
                       size_t *order, struct error *error)
{
    size_t count = records->is_complex ? 0 : records->field_count, named;
    const char **names = alloc_zeroed(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = records->fields[i].name;
    bool ok = columns_order(layout, names, count, order, &named, error);
    free(names);
    return ok;
}

static bool is_verbatim(const struct binary_records *records, const struct layout *layout)
{
    const struct binary_field *field = &records->fields[0];
    return records->field_count == 1 && !field->is_big_endian && !field->is_long_double &&
           records->record_size == scalar_size(field->scalar) && !records->is_transposed &&
           !records->unwritten && layout_is_uniform(layout) &&
           layout->fields[0].scalar == field->scalar;
}

static bool fill(const struct binary_records *records, struct array *array, struct error *error)
{
    const struct layout *layout = &array->layout;
    if (is_verbatim(records, layout)) {
        if (array->count > 0)
            memcpy(array->bytes, records->bytes, array_size(array));
        return true;
    }
    size_t *order = alloc_zeroed(layout->field_count, sizeof *order);
    uint64_t numbers = array->count * layout->field_count;
    bool ok = find_order(records, layout, order, error);
    for (uint64_t i = 0; ok && i < numbers; i++) {
        uint64_t record = i / records->field_count, index = i / layout->field_count;
        const struct field *to = &layout->fields[order[i % layout->field_count]];
        ok = assign(to, array_element(array, index), &records->fields[i % records->field_count],
                    record_at(records, record), error) ||
             FAIL(error, "element %" PRIu64 ": %s", record, error->message);
        if (records->unwritten && !records->unwritten[i])
            array_mark_field(array, index, to);
    }
    free(order);
    return ok;
}

static bool check_shape(const struct binary_records *records, const struct layout *layout,
                        struct error *error)
{
    if (records->is_complex && layout->field_count % 2 != 0)
        return FAIL(error,
                    "it holds complex numbers, which need pairs such as float2, not %s; save the "
                    "real part, or the two parts side by side as real numbers",
                    layout->name);
    if (records->field_count > 1 && !records->is_complex)
        return binary_records_check_width(records->field_count, layout, error);
    if (records->rank < 2 || records->shape[records->rank - 1] == binary_records_count(records))
        return true;
    return binary_records_check_width(records->shape[records->rank - 1] * records->field_count,
                                      layout, error);
}

bool binary_records_convert(const struct binary_records *records, const struct layout *layout,
                            struct array *array, struct error *error)
{
    *array = (struct array){0};
    struct layout own = layout ? (struct layout){0} : own_layout(records);
    uint64_t numbers = binary_records_count(records) * records->field_count;
    bool ok = (!layout || check_shape(records, layout, error)) &&
              array_create_for_numbers(array, layout ? layout : &own, numbers, error) &&
              (!records->unwritten || array_forget(array, error)) && fill(records, array, error);
    layout_free(&own);
    if (!ok)
        array_free(array);
    return ok;
}
