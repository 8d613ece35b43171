/* min_max.h - min and max, for host and device code alike.
 *
 * They are plain overloads, since a template would be ambiguous under `using namespace std`.
 * Of two floats, a NaN loses to a number and -0 is less than +0.
 */
#ifndef CUEMU_DEVICE_MIN_MAX_H
#define CUEMU_DEVICE_MIN_MAX_H

#include "warp.h"

#define CUEMU_INTEGER_MIN_MAX(type, tag)                                                           \
    CUEMU_INLINE type CUEMU_VARIANT(min, tag)(type a, type b)                                      \
    {                                                                                              \
        return a < b ? a : b;                                                                      \
    }                                                                                              \
    CUEMU_INLINE type CUEMU_VARIANT(max, tag)(type a, type b)                                      \
    {                                                                                              \
        return a > b ? a : b;                                                                      \
    }

CUEMU_INTEGER_MIN_MAX(int, i32)
CUEMU_INTEGER_MIN_MAX(unsigned, u32)
CUEMU_INTEGER_MIN_MAX(long, ilong)
CUEMU_INTEGER_MIN_MAX(unsigned long, ulong)
CUEMU_INTEGER_MIN_MAX(long long, i64)
CUEMU_INTEGER_MIN_MAX(unsigned long long, u64)

/* Equal numbers differ in their bits only if they are the two zeros, which `merge` settles. */
#define CUEMU_REAL_EXTREME(type, tag, name, wins, merge)                                           \
    CUEMU_INLINE type CUEMU_VARIANT(name, tag)(type a, type b)                                     \
    {                                                                                              \
        union cuemu_bits x = {0}, y = {0};                                                         \
        if (a wins b)                                                                              \
            return a;                                                                              \
        if (b wins a)                                                                              \
            return b;                                                                              \
        if (a != b)                                                                                \
            return a == a ? a : b == b ? b : a + b;                                                \
        x.tag = a;                                                                                 \
        y.tag = b;                                                                                 \
        x.all = x.all merge y.all;                                                                 \
        return x.tag;                                                                              \
    }

CUEMU_REAL_EXTREME(float, f32, min, <, |)
CUEMU_REAL_EXTREME(float, f32, max, >, &)
CUEMU_REAL_EXTREME(double, f64, min, <, |)
CUEMU_REAL_EXTREME(double, f64, max, >, &)

#define CUEMU_NAMED_MIN_MAX(prefix, type, tag)                                                     \
    CUEMU_INLINE type prefix##min(type a, type b)                                                  \
    {                                                                                              \
        return CUEMU_VARIANT(min, tag)(a, b);                                                      \
    }                                                                                              \
    CUEMU_INLINE type prefix##max(type a, type b)                                                  \
    {                                                                                              \
        return CUEMU_VARIANT(max, tag)(a, b);                                                      \
    }

CUEMU_NAMED_MIN_MAX(u, unsigned, u32)
CUEMU_NAMED_MIN_MAX(ll, long long, i64)
CUEMU_NAMED_MIN_MAX(ull, unsigned long long, u64)

#ifdef __cplusplus
#define CUEMU_MIXED(name, common, other)                                                           \
    CUEMU_INLINE common name(common a, other b)                                                    \
    {                                                                                              \
        return name(a, (common)b);                                                                 \
    }                                                                                              \
    CUEMU_INLINE common name(other a, common b)                                                    \
    {                                                                                              \
        return name((common)a, b);                                                                 \
    }
#define CUEMU_MIXED_MIN_MAX(common, other)                                                         \
    CUEMU_MIXED(min, common, other) CUEMU_MIXED(max, common, other)

CUEMU_MIXED_MIN_MAX(unsigned, int)
CUEMU_MIXED_MIN_MAX(unsigned long, long)
CUEMU_MIXED_MIN_MAX(unsigned long long, long long)
CUEMU_MIXED_MIN_MAX(double, float)
#else
/* C's usual conversions choose the same type as the mixed overloads do. */
#ifndef min
#define min(a, b) CUEMU_BY_VALUE(CUEMU_LANE_TYPES, min, (a) + (b))(a, b)
#endif
#ifndef max
#define max(a, b) CUEMU_BY_VALUE(CUEMU_LANE_TYPES, max, (a) + (b))(a, b)
#endif
#endif

#endif
