/* matrix_calls.h - the tensor cores' instructions, as mma.h and translated PTX call them.
 *
 * Like abi.h this is no interface for users. Every lane of a warp makes each call, or every thread
 * of a warpgroup. A fragment is a lane's registers of one matrix, in the order that a GPU of
 * capability 9.0 has them, and is passed as the address of a local.
 */
#ifndef CUEMU_DEVICE_MATRIX_CALLS_H
#define CUEMU_DEVICE_MATRIX_CALLS_H

#include "../abi.h"

#ifdef __cplusplus
extern "C" {
#endif

enum cuemu_matrix_role { CUEMU_MATRIX_A, CUEMU_MATRIX_B, CUEMU_MATRIX_ACCUMULATOR };

/* Expands X(name in PTX, bits) for each type of element. */
/* clang-format off */
#define CUEMU_MATRIX_TYPES(X) \
    X(f16, 16) X(bf16, 16) X(tf32, 32) X(f32, 32) X(f64, 64) X(e4m3, 8) X(e5m2, 8) \
    X(s32, 32) X(s8, 8) X(u8, 8) X(s4, 4) X(u4, 4) X(b1, 1)
/* clang-format on */

#define CUEMU_MATRIX_ENUMERATOR(name, bits) CUEMU_MATRIX_##name,
enum cuemu_matrix_type { CUEMU_MATRIX_TYPES(CUEMU_MATRIX_ENUMERATOR) };

enum cuemu_matrix_flag {
    CUEMU_MATRIX_WMMA = 1 << 0,
    CUEMU_MATRIX_SATURATE = 1 << 1,
    CUEMU_MATRIX_XOR = 1 << 2,         /* of single bits; otherwise they are multiplied */
    CUEMU_MATRIX_TRANSPOSE_A = 1 << 3, /* k does not run along its memory or its registers */
    CUEMU_MATRIX_TRANSPOSE_B = 1 << 4,
    CUEMU_MATRIX_BY_COLUMNS = 1 << 5, /* of a load or a store */
    CUEMU_MATRIX_PACKED = 1 << 6,     /* of a load or a store that is given no stride */
    CUEMU_MATRIX_ROUNDING_SHIFT = 8,  /* an enum cuemu_rounding, for doubles */
};

/* D = A x B + C, where A is m x k and B is k x n. A load or a store has its type in all places. */
#define CUEMU_MATRIX_FORM(m, n, k, a, b, c, d, flags)                                              \
    ((uint64_t)(m) << 52 | (uint64_t)(n) << 42 | (uint64_t)(k) << 32 | (uint64_t)(a) << 28 |       \
     (uint64_t)(b) << 24 | (uint64_t)(c) << 20 | (uint64_t)(d) << 16 | (uint64_t)(flags))

CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_mma(const struct cuemu_site *site, uint64_t form, void *d, const void *a,
                               const void *b, const void *c);

/* wmma's loads and stores. The stride counts elements. */
CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_load_fragment(const struct cuemu_site *site, uint64_t form, int role,
                                         void *fragment, const void *matrix, unsigned stride);
CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_store_fragment(const struct cuemu_site *site, uint64_t form,
                                          void *fragment, void *matrix, unsigned stride);

/* These move `count` matrices of 8 x 8 halves, one to a register. Lane i names row i % 8 of matrix
 * i / 8. */
CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_ldmatrix(const struct cuemu_site *site, unsigned count, int transposes,
                                    void *registers, const void *row);
CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT void cuemu_rt_stmatrix(const struct cuemu_site *site, unsigned count, int transposes,
                                    void *registers, void *row);
CUEMU_GIVES(CUEMU_TRAIT_WARP)
CUEMU_EXPORT uint32_t cuemu_rt_movmatrix(const struct cuemu_site *site, uint32_t pair);

#ifdef __cplusplus
}
#endif

#endif
