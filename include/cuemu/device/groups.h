/* groups.h - the cooperative groups that are not tiles: any group, a block, a cluster, the grid,
 * and an arbitrary set of one warp's lanes.
 */
#ifndef CUEMU_DEVICE_GROUPS_H
#define CUEMU_DEVICE_GROUPS_H

#include "all.h"

namespace cooperative_groups
{
namespace details
{

enum group_kind { lanes_kind, warps_kind, block_kind, cluster_kind, grid_kind };

CUEMU_FORMULA(unsigned, block_size, (), (blockDim.x * blockDim.y) * blockDim.z)
CUEMU_FORMULA(unsigned, rank_in_block, (),
              (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
CUEMU_FORMULA(unsigned, lane, (), rank_in_block() % 32)
CUEMU_FORMULA(unsigned, rank_among, (unsigned mask), __popc(((1u << lane()) - 1) & mask))
CUEMU_FORMULA(unsigned, low_bits, (unsigned count), count < 32 ? (1u << count) - 1 : ~0u)
CUEMU_FORMULA(unsigned long long, block_count, (), 1ULL * gridDim.x * gridDim.y * gridDim.z)
CUEMU_FORMULA(unsigned long long, block_rank, (),
              (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)

CUEMU_FORMULA(unsigned, cluster_size, (), __clusterSizeInBlocks() * block_size())
CUEMU_FORMULA(unsigned, rank_in_cluster, (),
              __clusterRelativeBlockRank() * block_size() + rank_in_block())

/* The bits of `lanes` that mask selects, moved together: bit i then stands for rank i. */
CUEMU_INLINE unsigned by_rank(unsigned lanes, unsigned mask)
{
    unsigned packed = 0;
    for (unsigned bit = 1; mask; mask &= mask - 1, bit <<= 1)
        packed |= lanes & mask & -mask ? bit : 0;
    return packed;
}

/* Any trivially copyable value, as the words that travel between threads. */
template <class T> union words {
    enum { count = (sizeof(T) + 7) / 8 };
    uint64_t word[count];
    T value;
};

template <class T> CUEMU_INLINE T shuffle(int op, unsigned mask, T value, int operand, int width)
{
    words<T> moved = {{0}};
    moved.value = value;
    for (int i = 0; i < words<T>::count; i++)
        moved.word[i] = cuemu_rt_warp(cuemu_rt_here(), op, mask, moved.word[i], operand, width);
    return moved.value;
}

struct arrival_token {
};

} // namespace details

class thread_group
{
public:
    /* The members are for cuemu's headers. A set of lanes has their mask as its extent, and a tile
     * of several warps its size. */
    details::group_kind kind_;
    unsigned extent_;
    unsigned meta_rank_, meta_size_;

    CUEMU_MEMBER thread_group(details::group_kind kind, unsigned extent, unsigned meta_rank = 0,
                              unsigned meta_size = 1)
        : kind_(kind), extent_(extent), meta_rank_(meta_rank), meta_size_(meta_size)
    {
    }

    CUEMU_MEMBER unsigned long long num_threads() const
    {
        switch (kind_) {
        case details::lanes_kind:
            return __popc(extent_);
        case details::warps_kind:
            return extent_;
        case details::block_kind:
            return details::block_size();
        case details::cluster_kind:
            return details::cluster_size();
        default:
            return details::block_count() * details::block_size();
        }
    }

    CUEMU_MEMBER unsigned long long size() const { return num_threads(); }

    CUEMU_MEMBER unsigned long long thread_rank() const
    {
        switch (kind_) {
        case details::lanes_kind:
            return details::rank_among(extent_);
        case details::warps_kind:
            return details::rank_in_block() % extent_;
        case details::block_kind:
            return details::rank_in_block();
        case details::cluster_kind:
            return details::rank_in_cluster();
        default:
            return details::block_rank() * details::block_size() + details::rank_in_block();
        }
    }

    CUEMU_MEMBER void sync() const
    {
        switch (kind_) {
        case details::lanes_kind:
            return __syncwarp(extent_);
        case details::warps_kind:
            return cuemu_rt_tile_barrier(cuemu_rt_here(), details::rank_in_block() & -extent_,
                                         extent_, 0, 0);
        case details::block_kind:
            return __syncthreads();
        case details::cluster_kind:
            return cuemu_rt_cluster_sync(cuemu_rt_here());
        default:
            return cuemu_rt_grid_barrier(cuemu_rt_here());
        }
    }
};

class thread_block : public thread_group
{
public:
    typedef details::arrival_token arrival_token;

    CUEMU_MEMBER thread_block() : thread_group(details::block_kind, 0) {}

    CUEMU_INLINE void sync() { __syncthreads(); }
    CUEMU_INLINE arrival_token barrier_arrive() { return arrival_token(); }
    CUEMU_INLINE void barrier_wait(arrival_token) { __syncthreads(); }
    CUEMU_INLINE unsigned thread_rank() { return details::rank_in_block(); }
    CUEMU_INLINE unsigned num_threads() { return details::block_size(); }
    CUEMU_INLINE unsigned size() { return details::block_size(); }
    CUEMU_INLINE dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    CUEMU_INLINE dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    CUEMU_INLINE dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    CUEMU_INLINE dim3 group_dim() { return dim_threads(); }
};

class cluster_group : public thread_group
{
public:
    typedef details::arrival_token arrival_token;

    CUEMU_MEMBER cluster_group() : thread_group(details::cluster_kind, 0) {}

    CUEMU_INLINE void sync() { cuemu_rt_cluster_sync(cuemu_rt_here()); }
    CUEMU_INLINE void barrier_wait(arrival_token = arrival_token()) { __cluster_barrier_wait(); }
    CUEMU_INLINE unsigned query_shared_rank(const void *p)
    {
        return __cluster_query_shared_rank(p);
    }
    CUEMU_INLINE unsigned block_rank() { return __clusterRelativeBlockRank(); }
    CUEMU_INLINE unsigned thread_rank() { return details::rank_in_cluster(); }
    CUEMU_INLINE unsigned num_blocks() { return __clusterSizeInBlocks(); }
    CUEMU_INLINE unsigned num_threads() { return details::cluster_size(); }
    CUEMU_INLINE unsigned size() { return num_threads(); }
    CUEMU_INLINE dim3 block_index() { return __clusterRelativeBlockIdx(); }
    CUEMU_INLINE dim3 dim_blocks() { return __clusterDim(); }

    CUEMU_INLINE arrival_token barrier_arrive()
    {
        cuemu_rt_cluster_arrive(cuemu_rt_here(), CUEMU_CLUSTER_WHOLE);
        return arrival_token();
    }

    template <class T> CUEMU_INLINE T *map_shared_rank(T *p, int rank)
    {
        return (T *)__cluster_map_shared_rank((const void *)p, rank);
    }

    CUEMU_INLINE dim3 dim_threads()
    {
        const dim3 blocks = dim_blocks();
        return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
    }

    CUEMU_INLINE dim3 thread_index()
    {
        const dim3 block = block_index();
        return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                    block.z * blockDim.z + threadIdx.z);
    }
};

class grid_group : public thread_group
{
public:
    typedef details::arrival_token arrival_token;

    CUEMU_MEMBER grid_group() : thread_group(details::grid_kind, 0) {}

    CUEMU_INLINE bool is_valid() { return cuemu_rt_is_cooperative(); }
    CUEMU_INLINE void sync() { cuemu_rt_grid_barrier(cuemu_rt_here()); }
    CUEMU_INLINE arrival_token barrier_arrive() { return __syncthreads(), arrival_token(); }
    CUEMU_INLINE void barrier_wait(arrival_token) { sync(); }
    CUEMU_INLINE unsigned long long block_rank() { return details::block_rank(); }
    CUEMU_INLINE unsigned long long num_blocks() { return details::block_count(); }
    CUEMU_INLINE unsigned long long num_threads() { return num_blocks() * details::block_size(); }
    CUEMU_INLINE unsigned long long size() { return num_threads(); }
    CUEMU_INLINE dim3 block_index() { return thread_block::group_index(); }
    CUEMU_INLINE dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    CUEMU_INLINE dim3 group_dim() { return dim_blocks(); }
    CUEMU_INLINE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
    CUEMU_INLINE dim3 cluster_index() { return __clusterIdx(); }
    CUEMU_INLINE unsigned long long num_clusters()
    {
        return num_blocks() / __clusterSizeInBlocks();
    }

    CUEMU_INLINE unsigned long long cluster_rank()
    {
        const dim3 index = cluster_index(), shape = dim_clusters();
        return (1ULL * index.z * shape.y + index.y) * shape.x + index.x;
    }

    CUEMU_INLINE unsigned long long thread_rank()
    {
        return block_rank() * details::block_size() + details::rank_in_block();
    }

    CUEMU_INLINE dim3 dim_threads()
    {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }

    CUEMU_INLINE dim3 thread_index()
    {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }
};

namespace details
{

/* What coalesced groups and tiles within a warp have in common. */
class lane_group : public thread_group
{
public:
    CUEMU_MEMBER lane_group(unsigned mask, unsigned meta_rank, unsigned meta_size)
        : thread_group(lanes_kind, mask, meta_rank, meta_size)
    {
    }

    CUEMU_MEMBER void sync() const { __syncwarp(extent_); }
    CUEMU_MEMBER unsigned meta_group_rank() const { return meta_rank_; }
    CUEMU_MEMBER unsigned meta_group_size() const { return meta_size_; }
    CUEMU_MEMBER int any(int predicate) const { return __any_sync(extent_, predicate); }
    CUEMU_MEMBER int all(int predicate) const { return __all_sync(extent_, predicate); }
    CUEMU_MEMBER unsigned ballot(int predicate) const
    {
        return by_rank(__ballot_sync(extent_, predicate), extent_);
    }

    template <class T> CUEMU_MEMBER unsigned match_any(T value) const
    {
        return by_rank(__match_any_sync(extent_, value), extent_);
    }

    template <class T> CUEMU_MEMBER unsigned match_all(T value, int &equal) const
    {
        return by_rank(__match_all_sync(extent_, value, &equal), extent_);
    }
};

} // namespace details

class coalesced_group : public details::lane_group
{
public:
    explicit CUEMU_MEMBER coalesced_group(unsigned mask, unsigned meta_rank = 0,
                                          unsigned meta_size = 1)
        : lane_group(mask, meta_rank, meta_size)
    {
    }

    CUEMU_MEMBER unsigned num_threads() const { return __popc(extent_); }
    CUEMU_MEMBER unsigned size() const { return num_threads(); }
    CUEMU_MEMBER unsigned thread_rank() const { return details::rank_among(extent_); }

    template <class T> CUEMU_MEMBER T shfl(T value, unsigned rank) const
    {
        return from_lane(value, __fns(extent_, 0, rank % size() + 1));
    }

    template <class T> CUEMU_MEMBER T shfl_up(T value, int delta) const
    {
        return from_lane(value, __fns(extent_, details::lane(), -delta - 1));
    }

    template <class T> CUEMU_MEMBER T shfl_down(T value, int delta) const
    {
        return from_lane(value, __fns(extent_, details::lane(), delta + 1));
    }

private:
    /* A thread keeps its own value if there is no such lane. */
    template <class T> CUEMU_MEMBER T from_lane(T value, unsigned lane) const
    {
        return details::shuffle(CUEMU_WARP_SHFL_IDX, extent_, value,
                                lane < 32 ? lane : details::lane(), 32);
    }
};

/* Scratch space for tiles of several warps, which need none here. */
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {
    char unused;
};

CUEMU_FORMULA(thread_block, this_thread_block, (), thread_block())
template <unsigned Size>
CUEMU_FORMULA(thread_block, this_thread_block, (block_tile_memory<Size> &), thread_block())
CUEMU_FORMULA(grid_group, this_grid, (), grid_group())
    CUEMU_FORMULA(cluster_group, this_cluster, (), cluster_group())
        CUEMU_FORMULA(coalesced_group, coalesced_threads, (), coalesced_group(__activemask()))

} // namespace cooperative_groups

#endif
