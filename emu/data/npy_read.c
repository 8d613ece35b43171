#include "data/npy.h"

#include "base/alloc.h"
#include "base/intern.h"
#include "data/binary_records.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 32, MAX_RECORD_BYTES = 1 << 30 };

/* The header is a Python dictionary, as text. */
struct header {
    const char *at;
    struct binary_records records;
    struct error *error;
};

static bool malformed(const struct header *header)
{
    return FAIL(header->error, "its .npy header is malformed near \"%.20s\"", header->at);
}

static bool take(struct header *header, const char *token)
{
    while (isspace((unsigned char)*header->at))
        header->at++;
    if (strncmp(header->at, token, strlen(token)) != 0)
        return false;
    header->at += strlen(token);
    return true;
}

static bool expect(struct header *header, const char *token)
{
    return take(header, token) || malformed(header);
}

/* Interned; NULL if no string is next. */
static const char *take_string(struct header *header)
{
    if (!take(header, "'") && !take(header, "\"") && !take(header, "u'"))
        return NULL;
    char quote = header->at[-1];
    struct text text = {0};
    for (; *header->at && *header->at != quote; header->at++) {
        header->at += header->at[0] == '\\' && header->at[1];
        text_add_bytes(&text, header->at, 1);
    }
    const char *string = *header->at ? intern(text_string(&text)) : NULL;
    header->at += string != NULL;
    text_free(&text);
    return string;
}

static bool read_shape(struct header *header, uint64_t *shape, size_t *rank, uint64_t *product)
{
    *rank = 0;
    *product = 1;
    if (!expect(header, "("))
        return false;
    while (!take(header, ")")) {
        if (*rank == BINARY_MAX_RANK || !isdigit((unsigned char)*header->at))
            return malformed(header);
        char *end;
        uint64_t length = strtoull(header->at, &end, 10);
        if (__builtin_mul_overflow(*product, length, product))
            return FAIL(header->error, "its shape is impossibly large");
        shape[(*rank)++] = length;
        header->at = end;
        take(header, "L"); /* Python 2 */
        take(header, ",");
    }
    return true;
}

static bool add_field(struct header *header, struct binary_field field, const char *prefix,
                      const char *name)
{
    struct binary_records *records = &header->records;
    if (records->field_count == MAX_LAYOUT_FIELDS)
        return FAIL(header->error, "its records have more than %d numbers", MAX_LAYOUT_FIELDS);
    char *full = alloc_format("%s%s%s", prefix, *prefix && *name && *name != '[' ? "." : "", name);
    field.name = intern(full);
    free(full);
    *APPEND(records->fields, records->field_count) = field;
    return true;
}

static bool find_scalar(char kind, size_t size, struct binary_field *field)
{
    if (kind == 'i' || kind == 'u')
        return scalar_integer(size, kind == 'i', &field->scalar);
    field->is_long_double = kind == 'f' && size == sizeof(long double);
    field->scalar = kind == 'b' ? SCALAR_BOOL
                    : size == 2 ? SCALAR_F16
                    : size == 4 ? SCALAR_F32
                                : SCALAR_F64;
    return field->is_long_double ||
           ((kind == 'b' || kind == 'f') && size == scalar_size(field->scalar));
}

/* Adds the numbers of a type such as "<f4" to the record. */
static bool add_type(struct header *header, const char *type)
{
    struct binary_records *records = &header->records;
    const char *kind = type + strspn(type, "<>|=");
    char *end = NULL;
    size_t size = *kind ? strtoul(kind + 1, &end, 10) : 0;
    bool is_complex = *kind == 'c';
    struct binary_field field = {.offset = records->record_size, .is_big_endian = type[0] == '>'};
    if (!end || *end || size > MAX_RECORD_BYTES || (is_complex && size % 2) ||
        (*kind != 'V' && !find_scalar(is_complex ? 'f' : *kind, size >> is_complex, &field)))
        return FAIL(header->error,
                    "it holds %s (dtype '%.20s'), not numbers; convert it with astype()",
                    *kind == 'O'                   ? "Python objects"
                    : *kind == 'U' || *kind == 'S' ? "strings"
                    : *kind == 'M' || *kind == 'm' ? "times"
                                                   : "something unknown",
                    type);
    records->record_size += size;
    if (*kind == 'V')
        return true;
    if (!is_complex)
        return add_field(header, field, "", "");
    struct binary_field imaginary = field;
    imaginary.offset += size / 2;
    return add_field(header, field, "", "x") && add_field(header, imaginary, "", "y");
}

static bool add_member(struct header *header, const char *name, const struct binary_records *item,
                       uint64_t repeats, bool is_array)
{
    size_t start = header->records.record_size;
    if (repeats > MAX_RECORD_BYTES || start + repeats * item->record_size > MAX_RECORD_BYTES)
        return FAIL(header->error, "its records are impossibly large");
    header->records.record_size += repeats * item->record_size;
    bool ok = item->field_count > 0 || !*name || repeats * item->record_size == 0 ||
              FAIL(header->error,
                   "its member '%.60s' is raw bytes, not numbers; convert it with astype()", name);
    for (uint64_t k = 0; ok && item->field_count > 0 && k < repeats; k++) {
        char *prefix = is_array ? alloc_format("%s[%" PRIu64 "]", name, k) : alloc_string(name);
        for (size_t i = 0; ok && i < item->field_count; i++) {
            struct binary_field field = item->fields[i];
            field.offset += start + k * item->record_size;
            ok = add_field(header, field, prefix, field.name);
        }
        free(prefix);
    }
    return ok;
}

static bool read_type(struct header *header, unsigned depth);

/* ('name', type) or ('name', type, shape), where the name may be ('title', 'name'). */
static bool read_member(struct header *header, unsigned depth)
{
    if (!expect(header, "("))
        return false;
    bool has_title = take(header, "(");
    if (has_title && !take_string(header))
        header->at += strcspn(header->at, ","); /* a title may be any object */
    if (has_title && !take(header, ","))
        return malformed(header);
    const char *name = take_string(header);
    if (!name || (has_title && !take(header, ")")) || !take(header, ","))
        return malformed(header);
    struct header item = {.at = header->at, .error = header->error};
    uint64_t shape[BINARY_MAX_RANK], repeats = 1;
    size_t rank = 0;
    bool ok = read_type(&item, depth + 1) &&
              (!take(&item, ",") || read_shape(&item, shape, &rank, &repeats)) &&
              expect(&item, ")") && add_member(header, name, &item.records, repeats, rank > 0);
    header->at = item.at;
    free(item.records.fields);
    return ok;
}

static bool read_type(struct header *header, unsigned depth)
{
    if (depth > MAX_NESTING)
        return FAIL(header->error, "its records nest more than %d deep", MAX_NESTING);
    if (!take(header, "[")) {
        const char *type = take_string(header);
        if (!type)
            return malformed(header);
        bool ok = add_type(header, type);
        header->records.is_complex = header->records.field_count == 2;
        return ok;
    }
    while (!take(header, "]")) {
        if (!read_member(header, depth))
            return false;
        take(header, ",");
    }
    return true;
}

static bool read_dictionary(struct header *header)
{
    static const char *const keys[] = {"descr", "fortran_order", "shape"};
    struct binary_records *records = &header->records;
    unsigned seen = 0;
    if (!expect(header, "{"))
        return false;
    while (!take(header, "}")) {
        const char *name = take_string(header);
        unsigned key = 0;
        while (name && key < COUNT_OF(keys) && strcmp(name, keys[key]) != 0)
            key++;
        if (!name || key == COUNT_OF(keys) || seen >> key & 1 || !take(header, ":"))
            return malformed(header);
        seen |= 1U << key;
        uint64_t count;
        if (key == 0 && !read_type(header, 0))
            return false;
        if (key == 1)
            records->is_transposed = take(header, "True");
        if (key == 1 && !records->is_transposed && !expect(header, "False"))
            return false;
        if (key == 2 && !read_shape(header, records->shape, &records->rank, &count))
            return false;
        take(header, ",");
    }
    return seen == (1U << COUNT_OF(keys)) - 1 ||
           FAIL(header->error, "its .npy header lacks one of descr, fortran_order and shape");
}

/* In UTF-8, as the names of a struct's members are. */
static struct text header_text(const unsigned char *bytes, size_t length, bool is_latin_1)
{
    struct text text = {0};
    for (size_t i = 0; i < length; i++) {
        if (is_latin_1 && bytes[i] >= 0x80)
            text_addf(&text, "%c%c", 0xc0 | bytes[i] >> 6, 0x80 | (bytes[i] & 0x3f));
        else
            text_add_bytes(&text, &bytes[i], 1);
    }
    return text;
}

/* Reads the array at *bytes and moves past it. The caller frees records->fields. */
static bool read_array(const char **bytes, const char *end, struct binary_records *records,
                       struct error *error)
{
    const unsigned char *start = (const unsigned char *)*bytes;
    size_t size = end - *bytes;
    if (size >= 2 && memcmp(start, "PK", 2) == 0)
        return FAIL(error, "it is a .npz archive; unzip it, or save one array with numpy.save");
    if (size < 12 || memcmp(start, "\x93NUMPY", 6) != 0)
        return FAIL(error, "it is no .npy file; name raw bytes .bin, and text .csv or .txt");
    if (start[6] < 1 || start[6] > 3 || start[7] != 0)
        return FAIL(error, "it has .npy version %u.%u, and cuemu reads 1.0 to 3.0", start[6],
                    start[7]);
    size_t prefix = start[6] == 1 ? 10 : 12, length = 0;
    memcpy(&length, start + 8, prefix - 8);
    if (length > size - prefix)
        return FAIL(error, "it is cut short inside its header");
    struct text text = header_text(start + prefix, length, start[6] < 3);
    struct header header = {.at = text_string(&text), .error = error};
    bool ok = read_dictionary(&header);
    text_free(&text);
    *records = header.records;
    if (!ok)
        return false;
    records->bytes = start + prefix + length;
    uint64_t needed, present = size - prefix - length;
    if (__builtin_mul_overflow(binary_records_count(records), records->record_size, &needed))
        return FAIL(error, "its shape is impossibly large");
    if (needed > present)
        return FAIL(error,
                    "it is cut short: its shape needs %" PRIu64 " bytes, and it has %" PRIu64,
                    needed, present);
    *bytes = (const char *)records->bytes + needed;
    return true;
}

static const unsigned char *find_unwritten(const char *bytes, const char *end, uint64_t numbers)
{
    struct binary_records mask = {0};
    struct error unused;
    bool is_mask = read_array(&bytes, end, &mask, &unused) && mask.field_count == 1 &&
                   mask.record_size == 1 && strcmp(mask.fields[0].name, NPY_UNWRITTEN) == 0 &&
                   binary_records_count(&mask) == numbers;
    free(mask.fields);
    return is_mask ? mask.bytes : NULL;
}

/* Items with no type, which is how NumPy saves a bfloat16, are taken for what is wanted. */
static bool adopt_type(struct binary_records *records, const struct layout *layout,
                       struct error *error)
{
    if (!layout || !layout_is_uniform(layout) || layout->field_count == 0 ||
        records->record_size != scalar_size(layout->fields[0].scalar))
        return FAIL(error, "its items are %zu raw bytes, not numbers; convert it with astype()",
                    records->record_size);
    *APPEND(records->fields, records->field_count) =
        (struct binary_field){.name = "", .scalar = layout->fields[0].scalar};
    return true;
}

bool npy_read(const char *bytes, size_t size, const struct layout *layout, struct array *array,
              struct error *error)
{
    *array = (struct array){0};
    const char *end = bytes + size;
    struct binary_records records = {0};
    bool ok = read_array(&bytes, end, &records, error) &&
              (records.field_count > 0 || adopt_type(&records, layout, error));
    if (ok) {
        records.unwritten =
            find_unwritten(bytes, end, binary_records_count(&records) * records.field_count);
        ok = binary_records_convert(&records, layout, array, error);
        if (ok && !records.unwritten && bytes < end)
            array->note = "more follows its first array, and was left out";
    }
    free(records.fields);
    return ok;
}
