/* matrix_calls.h - where a warp keeps the elements of a wmma matrix, and the call that multiplies.
 *
 * Like abi.h this is no interface for users. CUDA leaves the layout open; for 16 x 16 matrices this
 * one is that of capability 8.0 and later, on which some programs rely.
 */
#ifndef CUEMU_DEVICE_MATRIX_CALLS_H
#define CUEMU_DEVICE_MATRIX_CALLS_H

#include "qualifiers.h"

#ifdef __cplusplus
extern "C" {
#endif

enum cuemu_matrix_role { CUEMU_MATRIX_A, CUEMU_MATRIX_B, CUEMU_MATRIX_ACCUMULATOR };

enum cuemu_matrix_type {
    CUEMU_MATRIX_HALF,
    CUEMU_MATRIX_BFLOAT16,
    CUEMU_MATRIX_TF32,
    CUEMU_MATRIX_FLOAT,
    CUEMU_MATRIX_DOUBLE,
    CUEMU_MATRIX_INT8,
    CUEMU_MATRIX_UINT8,
    CUEMU_MATRIX_INT32,
};

struct cuemu_matrix_place {
    unsigned row, column;
};

/* Where a lane's element lies. A matrix is cut into pieces 8 lines high, and each line of a piece
 * is shared by four lanes, which take `run` neighbours each. B's lines are its columns. */
CUEMU_INLINE struct cuemu_matrix_place cuemu_matrix_place_of(int role, unsigned rows,
                                                             unsigned columns, unsigned size,
                                                             unsigned lane, unsigned element)
{
    unsigned run = role == CUEMU_MATRIX_ACCUMULATOR ? 2 : size < 4 ? 4 / size : 1;
    unsigned piece = element / run, along = lane % 4 * run + element % run;
    struct cuemu_matrix_place place;
    if (role == CUEMU_MATRIX_B) {
        unsigned pieces_down = rows / (4 * run);
        place.row = piece % pieces_down * 4 * run + along;
        place.column = (piece / pieces_down * 8 + lane / 4) % columns;
    } else {
        unsigned pieces_down = rows / 8;
        place.row = piece % pieces_down * 8 + lane / 4;
        place.column = (piece / pieces_down * 4 * run + along) % columns;
    }
    return place;
}

/* D = A x B + C, where A is m x k and B is k x n. */
struct cuemu_matrix_product {
    unsigned m, n, k;
    unsigned operand_type, c_type, d_type; /* enum cuemu_matrix_type */
    unsigned a_bytes, b_bytes;             /* of one lane's fragment */
    unsigned saturate;
    unsigned lane;
};

/* Works out one lane's fragment of D from its own of C and all 32 of A and of B. Every pointer is
 * the address of a local. */
CUEMU_EXPORT void cuemu_rt_matrix_product(const struct cuemu_matrix_product *product, const void *a,
                                          const void *b, const void *c, void *d);

#ifdef __cplusplus
}
#endif

#endif
