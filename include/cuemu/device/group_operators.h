/* group_operators.h - the function objects that cooperative groups reduce and scan with. */
#ifndef CUEMU_DEVICE_GROUP_OPERATORS_H
#define CUEMU_DEVICE_GROUP_OPERATORS_H

#include "qualifiers.h"

#define CUEMU_GROUP_OPERATOR(name, result)                                                         \
    template <class T> struct name {                                                               \
        CUEMU_MEMBER T operator()(T a, T b) const { return result; }                               \
    };

namespace cooperative_groups
{

CUEMU_GROUP_OPERATOR(plus, a + b)
CUEMU_GROUP_OPERATOR(less, b < a ? b : a)
CUEMU_GROUP_OPERATOR(greater, a < b ? b : a)
CUEMU_GROUP_OPERATOR(bit_and, a &b)
CUEMU_GROUP_OPERATOR(bit_or, a | b)
CUEMU_GROUP_OPERATOR(bit_xor, a ^ b)

} // namespace cooperative_groups

#endif
