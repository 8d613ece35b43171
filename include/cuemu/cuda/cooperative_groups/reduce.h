/* reduce.h - reduce over a tile or a coalesced group. Every member gets the result.
 *
 * Values combine in the order that they do on a GPU, so sums of floats round the same way.
 */
#ifndef CUEMU_CUDA_COOPERATIVE_GROUPS_REDUCE_H
#define CUEMU_CUDA_COOPERATIVE_GROUPS_REDUCE_H

#include "scan.h"

namespace cooperative_groups
{
namespace details
{

template <unsigned Size, class T, class Op> CUEMU_INLINE T butterfly(T value, Op &op)
{
    for (unsigned distance = Size / 2; distance > 0; distance /= 2)
        value = op(value, tile<Size>::shfl_xor(value, distance));
    return value;
}

template <unsigned Size, class T, class Op>
CUEMU_INLINE T combine(const tile<Size, false> &, T value, Op &op)
{
    return butterfly<Size>(value, op);
}

template <unsigned Size, class T, class Op>
CUEMU_INLINE T combine(const tile<Size, true> &group, T value, Op &op)
{
    return butterfly<Size / 32>(group.shfl(butterfly<32>(value, op), lane() * 32), op);
}

template <class T, class Op> CUEMU_INLINE T combine(const coalesced_group &group, T value, Op &op)
{
    if (group.size() == 32)
        return butterfly<32>(value, op);
    return group.shfl(scan_lanes(group, value, op), group.size() - 1);
}

template <class T> T decayed(T value);

} // namespace details

template <class Group, class T, class Op>
CUEMU_INLINE auto reduce(const Group &group, T value, Op op)
    -> decltype(details::decayed(op(value, value)))
{
    decltype(details::decayed(op(value, value))) converted = value;
    return details::combine(group, converted, op);
}

} // namespace cooperative_groups

#endif
