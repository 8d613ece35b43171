/* scalar.h - the numeric types that buffers are made of, and their values as text.
 *
 * Values travel as long double, which holds every value of every type here exactly.
 */
#ifndef CUEMU_DATA_SCALAR_H
#define CUEMU_DATA_SCALAR_H

#include "base/error.h"
#include "base/float_format.h"

#include <stddef.h>
#include <stdint.h>

enum scalar {
    SCALAR_BOOL,
    SCALAR_I8,
    SCALAR_U8,
    SCALAR_I16,
    SCALAR_U16,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_I64,
    SCALAR_U64,
    SCALAR_E4M3,
    SCALAR_E5M2,
    SCALAR_F16,
    SCALAR_BF16,
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_POINTER, /* a device address: shown in hexadecimal, saved as an unsigned number */
};

enum { SCALAR_TEXT_BYTES = FLOAT_TEXT_BYTES };

const char *scalar_name(enum scalar scalar); /* "unsigned int" */
unsigned scalar_size(enum scalar scalar);
bool scalar_is_float(enum scalar scalar);
bool scalar_is_signed(enum scalar scalar);

/* Of a floating-point type: the bits of its significand, the hidden one included. */
unsigned scalar_precision(enum scalar scalar);

/* False if there is no integer type of that size. */
bool scalar_integer(size_t size, bool is_signed, enum scalar *scalar);

/* False if no buffer is made of that format. */
bool scalar_of_format(enum float_format format, enum scalar *scalar);

long double scalar_value(enum scalar scalar, uint64_t bits);

/* The bits of the nearest value of a floating-point type, be that zero or infinity. */
uint64_t scalar_round(enum scalar scalar, long double value);

/* Rounds to the nearest floating-point value. Fails if the value is out of range, would become
 * zero, or has a fraction that an integer would lose. The message lacks its subject: "does not
 * fit...". */
bool scalar_bits(enum scalar scalar, long double value, uint64_t *bits, struct error *error);

/* Reads all of the text as a number: 88, -1.5e3, 0x20, 1.5f, inf, nan or true. A floating-point
 * `scalar` has it rounded once, straight to that type; whether it fits is for scalar_bits. */
bool scalar_parse(enum scalar scalar, const char *text, long double *value);

/* The shortest text that reads back as the same value. Returns `text`. */
const char *scalar_format(enum scalar scalar, uint64_t bits, char text[SCALAR_TEXT_BYTES]);

#endif
