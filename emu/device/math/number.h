/* number.h - the types that PTX computes in, and the last steps of a result in one of them. */
#ifndef CUEMU_DEVICE_MATH_NUMBER_H
#define CUEMU_DEVICE_MATH_NUMBER_H

#include <cuemu/device/instruction_calls.h>

#include "base/float_format.h"

static const struct number_type {
    int bits, lanes; /* the bits of one lane */
    bool is_integer, is_signed;
    enum float_format format;
} number_types[] = {
    [CUEMU_NUMBER_S8] = {8, 1, .is_integer = true, .is_signed = true},
    [CUEMU_NUMBER_U8] = {8, 1, .is_integer = true},
    [CUEMU_NUMBER_S16] = {16, 1, .is_integer = true, .is_signed = true},
    [CUEMU_NUMBER_U16] = {16, 1, .is_integer = true},
    [CUEMU_NUMBER_S32] = {32, 1, .is_integer = true, .is_signed = true},
    [CUEMU_NUMBER_U32] = {32, 1, .is_integer = true},
    [CUEMU_NUMBER_S64] = {64, 1, .is_integer = true, .is_signed = true},
    [CUEMU_NUMBER_U64] = {64, 1, .is_integer = true},
    [CUEMU_NUMBER_F16] = {16, 1, .format = FLOAT_HALF},
    [CUEMU_NUMBER_BF16] = {16, 1, .format = FLOAT_BFLOAT16},
    [CUEMU_NUMBER_TF32] = {32, 1, .format = FLOAT_TF32},
    [CUEMU_NUMBER_F32] = {32, 1, .format = FLOAT_SINGLE},
    [CUEMU_NUMBER_F64] = {64, 1, .format = FLOAT_DOUBLE},
    [CUEMU_NUMBER_F16X2] = {16, 2, .format = FLOAT_HALF},
    [CUEMU_NUMBER_BF16X2] = {16, 2, .format = FLOAT_BFLOAT16},
    [CUEMU_NUMBER_E4M3X2] = {8, 2, .format = FLOAT_E4M3},
    [CUEMU_NUMBER_E5M2X2] = {8, 2, .format = FLOAT_E5M2},
};

/* A subnormal becomes a zero of its sign. */
static inline uint64_t number_flush(enum float_format format, uint64_t bits)
{
    return bits & float_formats[format].infinity ? bits : bits & float_formats[format].sign;
}

/* Applies .sat, .relu and .satfinite to the bits of a result. */
uint64_t number_limit(enum float_format format, int modifiers, uint64_t bits);

#endif
