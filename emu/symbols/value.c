#include "symbols/value.h"

#include "base/bits.h"

#include <string.h>

bool value_is_floating(const struct type *type)
{
    return type->kind == TYPE_FLOAT || type->kind == TYPE_NARROW;
}

enum float_format value_float_format(const struct type *type)
{
    if (type->kind != TYPE_FLOAT)
        return type->format;
    return type->size == sizeof(float) ? FLOAT_SINGLE : FLOAT_DOUBLE;
}

unsigned value_width(const struct type *type)
{
    return type->size < sizeof(uint64_t) ? (unsigned)type->size * 8 : 64;
}

uint64_t value_to_integer(const struct type *type, const void *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, value_width(type) / 8);
    return bits_extend(bits, value_width(type), type->is_signed);
}

double value_to_double(const struct type *type, const void *bytes)
{
    const uint64_t bits = value_to_integer(type, bytes);
    if (!value_is_floating(type))
        return type->is_signed ? (double)(int64_t)bits : (double)bits;
    if (type->size <= sizeof(double))
        return float_format_value(value_float_format(type), bits);
    long double extended = 0;
    memcpy(&extended, bytes, type->size);
    return (double)extended;
}

void value_from_double(const struct type *type, double number, void *bytes)
{
    union {
        uint64_t bits;
        long double extended;
    } value;
    memset(&value, 0, sizeof value);
    if (type->size <= sizeof(double))
        value.bits = float_format_nearest(value_float_format(type), number);
    else
        value.extended = number;
    memcpy(bytes, &value, type->size);
}

uint64_t value_get_bits(const struct type_member *member, const void *bytes)
{
    const unsigned char *const start = (const unsigned char *)bytes + member->offset;
    return bits_extend(bits_load(start, member->bit_offset, member->bit_size), member->bit_size,
                       member->type->is_signed);
}

void value_set_bits(const struct type_member *member, void *bytes, uint64_t bits)
{
    bits_store((unsigned char *)bytes + member->offset, member->bit_offset, member->bit_size, bits);
}
