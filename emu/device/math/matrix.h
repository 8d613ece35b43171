/* matrix.h - a tensor core's arithmetic, on 8 x 8 results at a time.
 *
 * It rounds as capability 9.0 does, and knows nothing of threads or memory. docs/tensor-cores.md
 * gives the rules in words.
 */
#ifndef CUEMU_DEVICE_MATH_MATRIX_H
#define CUEMU_DEVICE_MATH_MATRIX_H

#include <cuemu/device/matrix_calls.h>

#include <stdbool.h>

enum {
    MATRIX_SIDE = 8,
    MATRIX_CELLS = MATRIX_SIDE * MATRIX_SIDE,
    MATRIX_MOST_WORDS = 32, /* along k */
    MATRIX_MOST_DEPTH = 64, /* but for single bits, which stay in their words */
};

struct matrix_form {
    unsigned m, n, k;
    enum cuemu_matrix_type a, b, c, d;
    unsigned flags; /* enum cuemu_matrix_flag */
    bool is_warpgroup;
};

/* Eight rows of A, or eight columns of B. Each array has k as its first index. */
struct matrix_strip {
    uint32_t words[MATRIX_MOST_WORDS][MATRIX_SIDE]; /* the rest is decoded from these */
    double values[MATRIX_MOST_DEPTH][MATRIX_SIDE];
    int32_t exponents[MATRIX_MOST_DEPTH][MATRIX_SIDE];
    bool is_finite;
};

/* 8 x 8 elements of C or D, row by row. */
union matrix_sums {
    uint16_t halves[MATRIX_CELLS];
    uint32_t words[MATRIX_CELLS];
    float floats[MATRIX_CELLS];
    double doubles[MATRIX_CELLS];
};

/* Of a CUEMU_MATRIX_FORM. */
struct matrix_form matrix_unpack_form(uint64_t form);

unsigned matrix_bits(enum cuemu_matrix_type type);

void matrix_decode(const struct matrix_form *form, enum cuemu_matrix_type type, bool negates,
                   struct matrix_strip *strip);

/* Turns the sums from C into D. */
void matrix_multiply(const struct matrix_form *form, const struct matrix_strip *rows,
                     const struct matrix_strip *columns, union matrix_sums *sums);

#endif
