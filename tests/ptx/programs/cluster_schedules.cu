// Clusters whose results show which blocks ran, in what order, and where their variables lie.
#include <cooperative_groups.h>

using cooperative_groups::cluster_group;

__device__ void wait_for(volatile int *turn, int wanted)
{
    while (*turn != wanted) {
    }
}

// The sum's rounding depends on the order of all the cluster's threads, and its blocks poll.
__global__ void __cluster_dims__(2) sum_in_turns(float *sums, int turns)
{
    __shared__ volatile int turn;
    __shared__ float sum;
    const unsigned rank = cluster_group::block_rank();
    if (threadIdx.x == 0)
        turn = sum = 0;
    cluster_group::sync();
    for (int i = 1; i <= turns; i++) {
        atomicAdd(cluster_group::map_shared_rank(&sum, 0), 1.0f / (i + blockIdx.x + threadIdx.x));
        if (threadIdx.x == 0) {
            wait_for(&turn, i - !rank);
            *cluster_group::map_shared_rank(&turn, !rank) = i;
        }
        __syncthreads();
    }
    cluster_group::sync();
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

__global__ void mark_blocks(int *marks)
{
    marks[cooperative_groups::this_grid().block_rank()] += 1 + cluster_group::block_rank();
}

__global__ void __cluster_dims__(2) swap_by_grid_barriers(int *out)
{
    __shared__ int own;
    own = blockIdx.x;
    cooperative_groups::this_grid().sync();
    out[blockIdx.x] = *cluster_group::map_shared_rank(&own, !cluster_group::block_rank());
    cooperative_groups::this_grid().sync();
}

__device__ int offset_of(const void *pointer)
{
    const int offset = __cvta_generic_to_shared(pointer) & 0x3ffff;
    return offset == (int)((size_t)pointer & 0x3ffff) ? offset - 1024 : -1;
}

// Each is common to two kernels, and the first and the last never meet.
__shared__ char left[40], middle[16], right[24];

template <int Which> __global__ void offsets(int *out)
{
    __shared__ __align__(64) char own[10];
    extern __shared__ char dynamic[];
    int count = 0;
    if constexpr (Which <= 1)
        out[count++] = offset_of(left);
    if constexpr (Which == 1 || Which == 2)
        out[count++] = offset_of(middle);
    if constexpr (Which >= 2)
        out[count++] = offset_of(right);
    out[count++] = offset_of(own);
    out[count++] = offset_of(dynamic);
}

template __global__ void offsets<0>(int *);
template __global__ void offsets<1>(int *);
template __global__ void offsets<2>(int *);
template __global__ void offsets<3>(int *);
