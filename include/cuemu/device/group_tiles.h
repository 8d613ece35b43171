/* group_tiles.h - tiles, and the functions that partition a group into smaller ones. */
#ifndef CUEMU_DEVICE_GROUP_TILES_H
#define CUEMU_DEVICE_GROUP_TILES_H

#include "groups.h"

namespace cooperative_groups
{
namespace details
{

template <unsigned Size, bool several_warps = (Size > 32)> class tile;

template <unsigned Size> class tile<Size, false> : public lane_group
{
public:
    CUEMU_MEMBER tile(unsigned meta_rank, unsigned meta_size)
        : lane_group(mask(), meta_rank, meta_size)
    {
    }

    CUEMU_MEMBER operator coalesced_group() const
    {
        return coalesced_group(extent_, meta_rank_, meta_size_);
    }

    CUEMU_INLINE void sync() { __syncwarp(mask()); }

    template <class T> CUEMU_INLINE T shfl(T value, int rank)
    {
        return shuffle(CUEMU_WARP_SHFL_IDX, mask(), value, rank, Size);
    }

    template <class T> CUEMU_INLINE T shfl_up(T value, unsigned delta)
    {
        return shuffle(CUEMU_WARP_SHFL_UP, mask(), value, delta, Size);
    }

    template <class T> CUEMU_INLINE T shfl_down(T value, unsigned delta)
    {
        return shuffle(CUEMU_WARP_SHFL_DOWN, mask(), value, delta, Size);
    }

    template <class T> CUEMU_INLINE T shfl_xor(T value, unsigned lane_mask)
    {
        return shuffle(CUEMU_WARP_SHFL_XOR, mask(), value, lane_mask, Size);
    }

private:
    CUEMU_INLINE unsigned mask() { return low_bits(Size) << (lane() & -Size); }
};

template <unsigned Size> class tile<Size, true> : public thread_group
{
public:
    CUEMU_MEMBER tile(unsigned meta_rank, unsigned meta_size)
        : thread_group(warps_kind, Size, meta_rank, meta_size)
    {
    }

    CUEMU_MEMBER unsigned meta_group_rank() const { return meta_rank_; }
    CUEMU_MEMBER unsigned meta_group_size() const { return meta_size_; }
    CUEMU_INLINE void sync() { cuemu_rt_tile_barrier(cuemu_rt_here(), first(), Size, 0, 0); }
    CUEMU_INLINE int all(int predicate) { return !any(!predicate); }

    CUEMU_INLINE int any(int predicate)
    {
        return __any_sync(~0u, shfl(__any_sync(~0u, predicate), lane() * 32));
    }

    template <class T> CUEMU_INLINE T shfl(T value, unsigned rank)
    {
        words<T> moved = {{0}};
        moved.value = value;
        for (int i = 0; i < words<T>::count; i++) {
            uint64_t gathered[Size];
            cuemu_rt_tile_barrier(cuemu_rt_here(), first(), Size, moved.word[i], gathered);
            moved.word[i] = gathered[rank % Size];
        }
        return moved.value;
    }

private:
    CUEMU_INLINE unsigned first() { return rank_in_block() & -Size; }
};

} // namespace details

/* A tile converts to the one whose parent is void, which stands for any parent. */
template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public details::tile<Size>
{
    static_assert(Size >= 1 && Size <= 1024 && (Size & (Size - 1)) == 0,
                  "a tile's size must be a power of two, up to 1024");

public:
    CUEMU_MEMBER thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : details::tile<Size>(meta_rank, meta_size)
    {
    }

    CUEMU_INLINE constexpr unsigned num_threads() { return Size; }
    CUEMU_INLINE constexpr unsigned size() { return Size; }
    CUEMU_INLINE unsigned thread_rank() { return details::rank_in_block() % Size; }
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size>
{
public:
    CUEMU_MEMBER thread_block_tile()
        : thread_block_tile<Size>(Parent::thread_rank() / Size, (Parent::size() + Size - 1) / Size)
    {
    }
};

template <unsigned Size, class Parent>
CUEMU_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent &)
{
    return thread_block_tile<Size, Parent>();
}

CUEMU_INLINE thread_block_tile<1> this_thread()
{
    return thread_block_tile<1>(0, 1);
}

namespace details
{

CUEMU_INLINE coalesced_group partition(const thread_group &parent, unsigned size)
{
    if (size == 0 || size > 32 || (size & (size - 1))) {
        cuemu_rt_misuse(cuemu_rt_here(), "warp-mask",
                        "tiled_partition was given a size that is not 1, 2, 4, 8, 16 or 32",
                        "a tile of several warps needs the form tiled_partition<64>(block)");
        cuemu_rt_exit_thread();
    }
    unsigned lanes = parent.extent_;
    if (parent.kind_ != lanes_kind)
        lanes = low_bits(block_size() - (rank_in_block() & -32u));
    unsigned first = __fns(lanes, 0, (rank_among(lanes) & -size) + 1);
    unsigned end = __fns(lanes, first, size + 1);
    return coalesced_group(lanes & low_bits(end) & ~low_bits(first),
                           (unsigned)(parent.thread_rank() / size),
                           (unsigned)((parent.size() + size - 1) / size));
}

} // namespace details

CUEMU_INLINE thread_group tiled_partition(const thread_group &parent, unsigned size)
{
    return details::partition(parent, size);
}

CUEMU_INLINE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size)
{
    return details::partition(parent, size);
}

/* The parts are ranked by their first lanes. */
template <class Label>
CUEMU_INLINE coalesced_group labeled_partition(const details::lane_group &parent, Label label)
{
    unsigned lanes = __match_any_sync(parent.extent_, (unsigned long long)label);
    unsigned first = __ffs(lanes) - 1;
    unsigned firsts = __ballot_sync(parent.extent_, details::lane() == first);
    return coalesced_group(lanes, __popc(firsts & details::low_bits(first)), __popc(firsts));
}

CUEMU_INLINE coalesced_group binary_partition(const details::lane_group &parent, bool predicate)
{
    unsigned chosen = __ballot_sync(parent.extent_, predicate);
    if (chosen == 0 || chosen == parent.extent_)
        return coalesced_group(parent.extent_, 0, 1);
    return coalesced_group(predicate ? chosen : parent.extent_ & ~chosen, predicate, 2);
}

} // namespace cooperative_groups

#endif
