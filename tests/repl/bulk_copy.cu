// The second warp brings a tile in two halves, and one lane of the first reads it without waiting.
#include "../ptx/programs/async.h"

__global__ void fetch(const int *in, int *out)
{
    __shared__ __align__(16) int tile[8];
    __shared__ uint64_t full;
    if (threadIdx.x == 0)
        INIT(&full, 1);
    __syncthreads();
    if (threadIdx.x == 32) {
        EXPECT(&full, sizeof tile);
        LOAD(tile, in, 16, &full);
        LOAD(tile + 4, in + 4, 16, &full);
    }
    if (threadIdx.x != 33)
        WAIT(&full, 0);
    out[threadIdx.x] = tile[threadIdx.x % 8] + 1;
}
