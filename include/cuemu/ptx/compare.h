/* compare.h - what translated PTX calls for comparisons and selections. */
#ifndef CUEMU_PTX_COMPARE_H
#define CUEMU_PTX_COMPARE_H

#include "narrow.h"
#include "real.h"

/* Each relation with its opposite. Those that end in u hold for a NaN. */
#define CUEMU_PTX_RELATION(name, opposite, variant, real, ...)                                     \
    CUEMU_FORMULA(bool, cuemu_ptx_##name##_##variant, (real a, real b), __VA_ARGS__)               \
    CUEMU_FORMULA(bool, cuemu_ptx_##opposite##_##variant, (real a, real b), !(__VA_ARGS__))

#define CUEMU_PTX_RELATIONS(variant, real, f)                                                      \
    CUEMU_PTX_RELATION(eq, neu, variant, real, a == b)                                             \
    CUEMU_PTX_RELATION(ne, equ, variant, real, __builtin_islessgreater(a, b))                      \
    CUEMU_PTX_RELATION(lt, geu, variant, real, a < b)                                              \
    CUEMU_PTX_RELATION(le, gtu, variant, real, a <= b)                                             \
    CUEMU_PTX_RELATION(gt, leu, variant, real, a > b)                                              \
    CUEMU_PTX_RELATION(ge, ltu, variant, real, a >= b)                                             \
    CUEMU_PTX_RELATION(nan, num, variant, real, __builtin_isunordered(a, b))
CUEMU_PTX_VARIANTS(CUEMU_PTX_RELATIONS)

#endif
