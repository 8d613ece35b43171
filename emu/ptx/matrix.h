/* matrix.h - what the rows of mma, wmma and wgmma have in common.
 *
 * Their groups are named shape, and A, B, C and D for the types.
 */
#ifndef CUEMU_PTX_MATRIX_H
#define CUEMU_PTX_MATRIX_H

#include "ptx/row.h"

#include <cuemu/device/matrix_calls.h>

struct ptx_matrix {
    unsigned m, n, k;
    enum cuemu_matrix_type a, b, c, d;
    unsigned flags; /* enum cuemu_matrix_flag */
};

/* The shape alone. */
struct ptx_matrix ptx_matrix_shape(struct ptx_match *match);

enum cuemu_matrix_type ptx_matrix_type(struct ptx_match *match, const char *group);

/* The flags of the group "round" for doubles, "op" for single bits, or "satfinite" for integers. */
unsigned ptx_matrix_options(struct ptx_match *match, enum cuemu_matrix_type operands);

/* Whether the vector has the registers that a lane needs for this many elements. */
bool ptx_matrix_fits(struct ptx_match *match, const char *operand, unsigned elements,
                     enum cuemu_matrix_type type, struct error *error);

/* As ${form}. */
void ptx_matrix_define(struct ptx_match *match, const struct ptx_matrix *form);

#endif
