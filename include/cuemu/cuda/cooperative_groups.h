/* cooperative_groups.h - blocks, tiles, coalesced groups, clusters and the grid. */
#ifndef CUEMU_CUDA_COOPERATIVE_GROUPS_H
#define CUEMU_CUDA_COOPERATIVE_GROUPS_H

#if defined(__cplusplus) && defined(__CUDACC__)

#include "../device/group_tiles.h"

namespace cooperative_groups
{

template <class Group> CUEMU_INLINE void sync(const Group &group)
{
    group.sync();
}

template <class Group> CUEMU_INLINE void synchronize(const Group &group)
{
    group.sync();
}

template <class Group> CUEMU_INLINE auto thread_rank(const Group &g) -> decltype(g.thread_rank())
{
    return g.thread_rank();
}

template <class Group> CUEMU_INLINE auto group_size(const Group &g) -> decltype(g.size())
{
    return g.size();
}

template <class Group, class Function, class... Arguments>
CUEMU_INLINE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments)
{
    if (group.thread_rank() == 0)
        function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
CUEMU_INLINE auto invoke_one_broadcast(const Group &group, Function &&function,
                                       Arguments &&...arguments)
    -> decltype(group.shfl(function(static_cast<Arguments &&>(arguments)...), 0))
{
    details::words<decltype(group.shfl(function(static_cast<Arguments &&>(arguments)...), 0))>
        result = {{0}};
    if (group.thread_rank() == 0)
        result.value = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result.value, 0);
}

/* Where CUDA 11 kept tiles of several warps. */
namespace experimental
{
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
template <unsigned ValueBytes = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
} // namespace experimental

__attribute__((unavailable("cuemu does not support multi-device launches"))) grid_group
this_multi_grid();

} // namespace cooperative_groups

#endif

#endif
