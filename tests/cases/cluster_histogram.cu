// expect: race
// Four blocks of a cluster share one histogram. The fault: a block barrier stands where the
// cluster's is needed, so a block adds to bins that their owner may not have cleared yet.
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

const int BINS_PER_BLOCK = 16, BINS = 4 * BINS_PER_BLOCK, COUNT = 2048;

__global__ void __cluster_dims__(4) histogram(const int *values, int *bins)
{
    __shared__ int mine[BINS_PER_BLOCK];
    cg::cluster_group cluster = cg::this_cluster();
    cluster.sync();
    if (threadIdx.x < BINS_PER_BLOCK)
        mine[threadIdx.x] = 0; // FAULT
#ifdef FIXED
    cluster.sync();
#else
    __syncthreads();
#endif
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < COUNT; i += gridDim.x * blockDim.x) {
        int *owner = cluster.map_shared_rank(mine, values[i] / BINS_PER_BLOCK);
        atomicAdd(owner + values[i] % BINS_PER_BLOCK, 1); // FAULT
    }
    cluster.sync();
    if (threadIdx.x < BINS_PER_BLOCK)
        atomicAdd(&bins[cluster.block_rank() * BINS_PER_BLOCK + threadIdx.x], mine[threadIdx.x]);
}

int main()
{
    int values[COUNT], bins[BINS], *dValues, *dBins;
    for (int i = 0; i < COUNT; i++)
        values[i] = (i * i + i / 3) % BINS;
    cudaMalloc(&dValues, sizeof values), cudaMalloc(&dBins, sizeof bins);
    cudaMemcpy(dValues, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemset(dBins, 0, sizeof bins);
    histogram<<<8, 64>>>(dValues, dBins);
    cudaError_t status = cudaMemcpy(bins, dBins, sizeof bins, cudaMemcpyDeviceToHost);
    unsigned hash = 0, total = 0;
    for (int count : bins)
        hash = hash * 31 + count, total += count;
    printf("%s %08x total %u\n", cudaGetErrorName(status), hash, total);
    return 0;
}
