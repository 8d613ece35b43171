#include "symbols/value_text.h"

#include "base/bits.h"
#include "symbols/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { USUAL_MAX_ELEMENTS = 200, REPEAT_THRESHOLD = 10 };

static void add_escaped(struct text *out, unsigned char character, char quote)
{
    static const char plain[] = "\a\b\f\n\r\t\v\\", escaped[] = "abfnrtv\\";
    const char *const special = character ? strchr(plain, character) : NULL;
    if (special || character == (unsigned char)quote)
        text_addf(out, "\\%c", special ? escaped[special - plain] : quote);
    else
        text_addf(out, isascii(character) && isprint(character) ? "%c" : "\\%03o", character);
}

static void add_number(struct text *out, uint64_t number, bool is_signed)
{
    if (is_signed)
        text_addf(out, "%" PRId64, (int64_t)number);
    else
        text_addf(out, "%" PRIu64, number);
}

static void add_character(struct text *out, uint64_t number, bool is_signed)
{
    add_number(out, bits_extend(number, CHAR_BIT, is_signed), is_signed);
    text_add(out, " '");
    add_escaped(out, (unsigned char)number, '\'');
    text_add(out, "'");
}

static void add_in_format(struct text *out, const struct type *type, uint64_t number, char format)
{
    const unsigned width = value_width(type);
    const uint64_t bits = bits_extend(number, width, false);
    switch (format) {
    case 'd':
    case 'u':
        return add_number(out, bits_extend(bits, width, format == 'd'), format == 'd');
    case 'o':
        return text_addf(out, "%#" PRIo64, bits);
    case 'z':
        return text_addf(out, "0x%0*" PRIx64, (int)width / 4, bits);
    case 'c':
        return add_character(out, bits, type->is_signed);
    case 't':
        for (int bit = bits ? 63 - __builtin_clzll(bits) : 0; bit >= 0; bit--)
            text_add(out, bits >> bit & 1 ? "1" : "0");
        return;
    default:
        return text_addf(out, "0x%" PRIx64, bits);
    }
}

static void add_enum(struct text *out, const struct type *type, uint64_t number)
{
    for (size_t i = 0; i < type->enumerator_count; i++)
        if (bits_extend((uint64_t)type->enumerators[i].value, value_width(type), type->is_signed) ==
            number)
            return text_add(out, type->enumerators[i].name);
    add_number(out, number, type->is_signed);
}

static void add_pointer(struct text *out, const struct type *type, uint64_t address,
                        const struct value_style *style)
{
    text_addf(out, "%s0x%" PRIx64, type->kind == TYPE_REFERENCE ? "@" : "", address);
    if (style->describe_pointer)
        style->describe_pointer(style->context, out, type, address);
}

static void add_floating(struct text *out, const struct type *type, const void *bytes)
{
    char digits[FLOAT_TEXT_BYTES];
    float_format_print(value_float_format(type), value_to_double(type, bytes), digits);
    text_add(out, digits);
}

/* As in gdb, a float in an integer format is its value cut to an integer, not its bits. */
static void add_floating_as_integer(struct text *out, double number, char format)
{
    const struct type *const type = type_builtin(fabs(number) < 0x1p31 ? "int" : "long long");
    add_in_format(out, type, (uint64_t)(int64_t)number, format);
}

static void add_scalar(struct text *out, const struct type *type, const void *bytes,
                       const struct value_style *style)
{
    const uint64_t number = value_to_integer(type, bytes);
    const bool has_format = style->format && style->format != 'f';
    if (value_is_floating(type) && has_format && fabs(value_to_double(type, bytes)) < 0x1p63)
        add_floating_as_integer(out, value_to_double(type, bytes), style->format);
    else if (value_is_floating(type))
        add_floating(out, type, bytes);
    else if (has_format)
        add_in_format(out, type, number, style->format);
    else if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        add_pointer(out, type, number, style);
    else if (type->kind == TYPE_ENUM)
        add_enum(out, type, number);
    else if (type->kind == TYPE_BOOL && number <= 1)
        text_add(out, number ? "true" : "false");
    else if (type->is_character && !style->format)
        add_character(out, number, type->is_signed);
    else
        add_number(out, number, type->is_signed);
}

/* A part of the value being formatted. */
struct view {
    const unsigned char *bytes;
    const bool *written;
};

static struct view advance(struct view view, uint64_t offset)
{
    return (struct view){view.bytes + offset, view.written ? view.written + offset : NULL};
}

static bool is_written(struct view view, uint64_t size)
{
    return !view.written || !memchr(view.written, false, size);
}

static bool are_alike(struct view a, struct view b, uint64_t size)
{
    for (uint64_t i = 0; i < size; i++) {
        if (a.written && a.written[i] != b.written[i])
            return false;
        if ((!a.written || a.written[i]) && a.bytes[i] != b.bytes[i])
            return false;
    }
    return true;
}

static void add_value(struct text *out, const struct type *type, struct view view,
                      const struct value_style *style);

static size_t element_limit(const struct value_style *style)
{
    return style->max_elements ? style->max_elements : USUAL_MAX_ELEMENTS;
}

/* Bytes that are data, as uint8_t nearly always is in a kernel, read better as numbers. */
static bool is_text(const struct type *array, struct view view, const struct value_style *style)
{
    const char *const name = array->target->name;
    return array->target->is_character && !style->format && strstr(name, "char") &&
           !strstr(name, "signed") && !strstr(name, "uchar") && is_written(view, array->size);
}

static void add_string(struct text *out, const struct type *type, struct view view,
                       const struct value_style *style)
{
    uint64_t length = type->count;
    while (length > 0 && view.bytes[length - 1] == '\0')
        length--;
    text_add(out, "\"");
    for (uint64_t i = 0; i < length && i < element_limit(style); i++)
        add_escaped(out, view.bytes[i], '"');
    text_add(out, length > element_limit(style) ? "\"..." : "\"");
}

static void add_array(struct text *out, const struct type *type, struct view view,
                      const struct value_style *style)
{
    const uint64_t size = type->target->size;
    uint64_t at = 0;
    text_add(out, "{");
    for (size_t shown = 0; at < type->count && shown < element_limit(style); shown++) {
        const struct view first = advance(view, at * size);
        uint64_t run = 1;
        while (!style->no_repeats && at + run < type->count &&
               are_alike(first, advance(first, run * size), size))
            run++;
        text_add(out, at ? ", " : "");
        add_value(out, type->target, first, style);
        if (run >= REPEAT_THRESHOLD)
            text_addf(out, " <repeats %" PRIu64 " times>", run);
        at += run >= REPEAT_THRESHOLD ? run : 1;
    }
    text_add(out, at < type->count ? "...}" : "}");
}

static void add_member(struct text *out, const struct type_member *member, struct view record,
                       const struct value_style *style)
{
    if (member->is_base)
        text_addf(out, "<%s> = ", member->type->name);
    else if (member->name)
        text_addf(out, "%s = ", member->name);
    const struct view view = advance(record, member->offset);
    if (!member->bit_size)
        return add_value(out, member->type, view, style);
    if (!is_written(view, (member->bit_offset + member->bit_size + CHAR_BIT - 1) / CHAR_BIT))
        return text_add(out, "<never written>");
    const uint64_t bits = value_get_bits(member, record.bytes);
    add_scalar(out, member->type, &bits, style);
}

static void add_record(struct text *out, const struct type *type, struct view view,
                       const struct value_style *style)
{
    text_add(out, type->member_count ? "{" : "{<No data fields>");
    for (size_t i = 0; i < type->member_count; i++) {
        text_add(out, i ? ", " : "");
        add_member(out, &type->members[i], view, style);
    }
    text_add(out, "}");
}

static void add_value(struct text *out, const struct type *type, struct view view,
                      const struct value_style *style)
{
    if (type->kind == TYPE_ARRAY && type->count && is_text(type, view, style))
        add_string(out, type, view, style);
    else if (type->kind == TYPE_ARRAY)
        add_array(out, type, view, style);
    else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION)
        add_record(out, type, view, style);
    else if (!type_is_scalar(type))
        text_addf(out, type->kind == TYPE_VOID ? "%s" : "<%s>", type->name);
    else if (is_written(view, type->size))
        add_scalar(out, type, view.bytes, style);
    else
        text_add(out, "<never written>");
}

void value_text_format(struct text *out, const struct type *type, const void *bytes,
                       const bool *written, const struct value_style *style)
{
    static const struct value_style usual;
    add_value(out, type, (struct view){bytes, written}, style ? style : &usual);
}
