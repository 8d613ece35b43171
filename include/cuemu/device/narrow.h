/* narrow.h - a 16-bit floating-point type and its pair. Included once for each format.
 *
 * The includer describes the format with these macros, which are undefined again at the end:
 *     CUEMU_NAMED(before, after)   a function's name around the format's: __float2, _rz
 *     CUEMU_TYPE_NAMED(after)      a type's name
 *     CUEMU_FORMAT                 an enum cuemu_narrow_format
 *     CUEMU_ATOMIC_ONE, _PAIR      the enum cuemu_type of each type
 *     CUEMU_INFINITY, CUEMU_UNITY  their bits
 *     CUEMU_NEEDS_ARITHMETIC()     checks the capability
 *     CUEMU_WITH_...               which implicit conversions and operators there are
 */
#include "common.h"
#include "math_calls.h"
#include "vector_types.h"

#define CUEMU_ONE CUEMU_TYPE_NAMED()
#define CUEMU_PAIR CUEMU_TYPE_NAMED(2)
#define CUEMU_RAW CUEMU_TYPE_NAMED(_raw)
#define CUEMU_RAW_PAIR CUEMU_TYPE_NAMED(2_raw)

typedef struct {
    unsigned short x;
} CUEMU_RAW;

typedef struct __attribute__((aligned(4))) {
    unsigned short x, y;
} CUEMU_RAW_PAIR;

#ifdef __cplusplus
extern "C++" {
#include "narrow_types.h"

#include "narrow_arithmetic.h"
#include "narrow_device.h"
}
#endif

#undef CUEMU_NAMED
#undef CUEMU_TYPE_NAMED
#undef CUEMU_FORMAT
#undef CUEMU_ATOMIC_ONE
#undef CUEMU_ATOMIC_PAIR
#undef CUEMU_INFINITY
#undef CUEMU_UNITY
#undef CUEMU_NEEDS_ARITHMETIC
#undef CUEMU_WITH_CONVERSIONS
#undef CUEMU_WITH_OPERATORS
#undef CUEMU_WITH_PAIR_OPERATORS
