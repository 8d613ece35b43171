/* value.h - the bytes of a typed value as a number. */
#ifndef CUEMU_SYMBOLS_VALUE_H
#define CUEMU_SYMBOLS_VALUE_H

#include "base/float_format.h"
#include "symbols/type.h"

bool value_is_floating(const struct type *type);

/* Of a floating-point type. A long double is read and shown as a double. */
enum float_format value_float_format(const struct type *type);

/* The bits of a scalar, or 64 if it has more. */
unsigned value_width(const struct type *type);

/* A scalar as a number. The integer is extended by the type's sign, and is the bits of a float. */
uint64_t value_to_integer(const struct type *type, const void *bytes);
double value_to_double(const struct type *type, const void *bytes);

/* Stores into a float, half or bfloat16, rounding to nearest even. */
void value_from_double(const struct type *type, double number, void *bytes);

/* A bit-field, extended by its sign. `bytes` is the start of the struct that has the member. */
uint64_t value_get_bits(const struct type_member *member, const void *bytes);
void value_set_bits(const struct type_member *member, void *bytes, uint64_t bits);

#endif
