/* scan.h - inclusive_scan and exclusive_scan over a tile or a coalesced group.
 *
 * Values combine in the order that they do on a GPU, so sums of floats round the same way.
 */
#ifndef CUEMU_CUDA_COOPERATIVE_GROUPS_SCAN_H
#define CUEMU_CUDA_COOPERATIVE_GROUPS_SCAN_H

#include "../../device/group_operators.h"
#include "../cooperative_groups.h"

namespace cooperative_groups
{
namespace details
{

template <class Group, class T, class Op>
CUEMU_INLINE T scan_lanes(const Group &group, T value, Op &op)
{
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance)
            value = op(value, earlier);
    }
    return value;
}

template <class Group, class T> CUEMU_INLINE T shift_lanes(const Group &group, T value)
{
    T earlier = group.shfl_up(value, 1);
    return group.thread_rank() == 0 ? T() : earlier;
}

template <class Group, class T, class Op>
CUEMU_INLINE T scan(const Group &group, T value, Op &op, bool inclusive, const lane_group *)
{
    value = scan_lanes(group, value, op);
    return inclusive ? value : shift_lanes(group, value);
}

/* Each warp scans its own lanes, and then takes in the total of the warps before it. */
template <class Group, class T, class Op, unsigned Size>
CUEMU_INLINE T scan(const Group &group, T value, Op &op, bool inclusive, const tile<Size, true> *)
{
    thread_block_tile<32> warp(0, 1);
    thread_block_tile<Size / 32> totals(0, 1);
    value = scan_lanes(warp, value, op);
    T running = scan_lanes(totals, group.shfl(value, lane() * 32 + 31), op);
    unsigned index = group.thread_rank() / 32;
    T before = totals.shfl(running, index - 1);
    if (!inclusive)
        value = shift_lanes(warp, value);
    return index == 0 ? value : !inclusive && lane() == 0 ? before : op(value, before);
}

} // namespace details

template <class Group, class T, class Op = plus<T>>
CUEMU_INLINE T inclusive_scan(const Group &group, T value, Op op = Op())
{
    return details::scan(group, value, op, true, &group);
}

template <class Group, class T, class Op = plus<T>>
CUEMU_INLINE T exclusive_scan(const Group &group, T value, Op op = Op())
{
    return details::scan(group, value, op, false, &group);
}

} // namespace cooperative_groups

#endif
