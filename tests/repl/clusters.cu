// Two blocks that write to each other's shared memory, and two warps that meet at a named barrier.
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2) swap(int *out)
{
    __shared__ int inbox[2];
    cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
    int *theirs = cluster.map_shared_rank(inbox, !cluster.block_rank());
    cluster.sync();
    if (threadIdx.x < 2)
        theirs[threadIdx.x] = 10 * blockIdx.x + threadIdx.x;
    if (threadIdx.x < 64)
        __barrier_sync_count(3, 64);
    cluster.sync();
    out[blockIdx.x * blockDim.x + threadIdx.x] = inbox[1];
}
