// cp.async, bulk copies and st.async: what they hold, and their operands.
#include "../../ptx/programs/async.h"

// clean <<<1, 2>>>(2)
// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(1) --seed 1
__global__ void only_the_issuer_waits(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full;
    if (threadIdx.x == 0)
        INIT(&full, 1);
    __syncthreads();
    if (threadIdx.x == 0) {
        EXPECT(&full, 16);
        LOAD(tile, data, 16, &full);
    }
    if (threadIdx.x < n)
        WAIT(&full, 0);
    unset[threadIdx.x] = tile[threadIdx.x] + 1;
}

// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(2)
// error[race] <<<1, 2>>>(3)
__global__ void barrier_in_place_of_the_wait(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        INIT(&full, 1);
        EXPECT(&full, 16);
        LOAD(tile, data, 16, &full);
        if (n == 0)
            WAIT(&full, 0);
    }
    __syncthreads();
    if (threadIdx.x == 1 && n < 2)
        unset[0] = tile[1] + 1;
    if (threadIdx.x == 1 && n % 2 == 0)
        tile[2] = 1;
    if (threadIdx.x == 1 && n % 3 == 0)
        data[3] = 1;
    WAIT(&full, 0);
}

// clean <<<1, 64>>>(0)
// error[race] <<<1, 64>>>(1)
__global__ void refills_too_early(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full[2];
    if (threadIdx.x < 2)
        INIT(&full[threadIdx.x], 1);
    for (int step = 0; step < 2; step++) {
        if (step == 0 || n == 0)
            __syncthreads();
        if (threadIdx.x == 32) {
            EXPECT(&full[step], 16);
            LOAD(tile, data, 16, &full[step]);
        }
        WAIT(&full[step], 0);
        unset[threadIdx.x] = tile[0] + 1;
    }
}

// clean <<<1, 1>>>(0)
// error[race] <<<1, 1>>>(1)
// error[race] <<<1, 1>>>(2)
// error[race] <<<1, 1>>>(3)
__global__ void reuses_what_a_store_holds(int *data, int *unset, int n)
{
    __shared__ __align__(16) int4 tile;
    tile = {1, 2, 3, 4};
    PROXY_FENCE();
    STORE(unset, &tile, 16);
    if (n != 1)
        COMMIT();
    if (n != 2)
        PTX("cp.async.bulk.wait_group.read 0;");
    tile.y = 5;
    if (n != 3)
        FINISH_STORES();
    data[0] = unset[0] + 1;
}

// clean <<<2, 1>>>(0)
// error[race] <<<2, 1>>>(1)
__global__ void signals_before_the_store_is_done(int *data, int *unset, int n)
{
    __shared__ __align__(16) int4 tile;
    if (blockIdx.x == 0) {
        tile = {1, 2, 3, 4};
        PROXY_FENCE();
        STORE(unset, &tile, 16);
        PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;");
        if (n == 0)
            FINISH_STORES();
        __threadfence();
        atomicExch(data, 1);
    } else {
        while (!atomicAdd(data, 0)) {
        }
        data[1] = unset[0] + 1;
    }
}

// clean <<<1, 64>>>(0)
// clean <<<1, 64>>>(1)
// error[race] <<<1, 64>>>(2)
// error[race] <<<1, 64>>>(3)
// error[race] <<<1, 64>>>(4)
__global__ void misplaces_the_proxy_fence(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[64];
    if (n == 2)
        PROXY_FENCE();
    tile[threadIdx.x] = 1;
    if (n == 0 || n == 4 || (n == 3 && threadIdx.x == 0))
        PROXY_FENCE();
    if (n != 4)
        __syncthreads();
    if (threadIdx.x == 63 && n == 1)
        PROXY_FENCE();
    if (threadIdx.x == 63)
        STORE(unset, tile, sizeof tile);
    FINISH_STORES();
}

// clean <<<1, 1>>>(0)
// error[race] <<<1, 1>>>(1)
// error[race] <<<1, 1>>>(2)
__global__ void exits_too_early(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full;
    INIT(&full, 1);
    EXPECT(&full, 16);
    LOAD(tile, data, 16, &full);
    if (n == 1)
        return;
    WAIT(&full, 0);
    STORE(unset, tile, 16);
    COMMIT();
    if (n == 0)
        PTX("cp.async.bulk.wait_group.read 0;");
}

// clean <<<2, 1>>>(0) --cluster 2
// error[race] <<<2, 1>>>(1) --cluster 2
// error[race] <<<2, 1>>>(2) --cluster 2
// error[api-misuse] <<<2, 1>>>(3) --cluster 2
__global__ void sends_to_a_peer(int *data, int *unset, int n)
{
    __shared__ int4 own, mail;
    __shared__ uint64_t full;
    const unsigned other = 1 - blockIdx.x;
    own = {1, 2, 3, 4};
    INIT(&full, 1);
    EXPECT(&full, 16);
    PROXY_FENCE();
    CLUSTER_SYNC();
    PTX("cp.async.bulk.shared::cluster.shared::cta" COUNTED " [%0], [%1], 16, [%2];",
        "r"(in_rank(&mail, other)), "r"(SHARED(&own)), "r"(in_rank(&full, other ^ n / 3)));
    WAIT(&full, 0);
    if (n == 1)
        own.x = 5;
    if (n != 2)
        CLUSTER_SYNC();
}

// clean <<<2, 1>>>(0) --cluster 2
// error[race] <<<2, 1>>>(1) --cluster 2
__global__ void stores_into_a_peer(int *data, int *unset, int n)
{
    __shared__ int mail;
    __shared__ uint64_t full;
    INIT(&full, 1);
    EXPECT(&full, 4);
    CLUSTER_SYNC();
    PTX("st.async.shared::cluster" COUNTED ".b32 [%0], 7, [%1];",
        "r"(in_rank(&mail, 1 - blockIdx.x)), "r"(in_rank(&full, 1 - blockIdx.x)));
    CLUSTER_SYNC();
    if (n == 0)
        WAIT(&full, 0);
    unset[blockIdx.x] = mail + 1;
}

// clean <<<1, 1>>>(0)
// error[misaligned] <<<1, 1>>>(1)
// error[misaligned] <<<1, 1>>>(2)
// error[out-of-bounds] <<<1, 1>>>(3)
// error[invalid-pointer] <<<1, 1>>>(4)
// error[uninitialized] <<<1, 1>>>(5)
__global__ void bad_bulk_operands(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[8], other[8];
    __shared__ uint64_t full;
    const int bytes = n == 2 ? 8 : n == 3 ? 48 : 32;
    INIT(&full, 1);
    EXPECT(&full, bytes);
    LOAD(tile, n == 4 ? other : n == 5 ? unset : data + (n == 1), bytes, &full);
    WAIT(&full, 0);
}

// clean <<<1, 1>>>(0)
// error[race] <<<1, 1>>>(1)
// error[api-misuse] <<<1, 1>>>(2)
// error[race] <<<1, 1>>>(3)
__global__ void small_copies(int *data, int *unset, int n)
{
    __shared__ int cell;
    data[1] = n == 3;
    PTX("cp.async.ca.shared.global [%0], [%1], 4, %2;", "r"(SHARED(&cell)), "l"(data),
        "r"(n == 2 ? -4 : 4));
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(SHARED(&cell)), "l"(data + 1));
    PTX("cp.async.commit_group; cp.async.wait_group 1;");
    if (n != 1)
        PTX("cp.async.wait_all;");
    unset[0] = cell + 1;
}

// clean <<<1, 32>>>(0)
// clean <<<1, 32>>>(0) --seed 1
// error[race] <<<1, 32>>>(1)
// warning[race] <<<1, 64>>>(0)
__global__ void every_lane_issues_the_store(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[64];
    for (int step = 0; step < 2; step++) {
        tile[threadIdx.x] = step;
        PROXY_FENCE();
        __syncthreads();
        STORE(unset, tile, 128);
        COMMIT();
        if (threadIdx.x % 32 == 5 && n == 0)
            FINISH_STORES();
        __syncthreads();
    }
    FINISH_STORES();
    if (threadIdx.x == 0 && unset[31] != 1)
        __trap();
}

// clean <<<1, 4>>>(0)
// clean <<<1, 4>>>(1)
// error[race] <<<1, 4>>>(2)
__global__ void loads_its_own_global_writes(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full;
    unset[threadIdx.x] = 1;
    if (n == 0)
        PTX("fence.proxy.async;");
    else if (n == 1)
        PTX("fence.proxy.async.global;");
    else
        PROXY_FENCE();
    __syncthreads();
    if (threadIdx.x == 0) {
        INIT(&full, 1);
        EXPECT(&full, 16);
        LOAD(tile, unset, 16, &full);
        WAIT(&full, 0);
    }
}

// clean <<<1, 1>>>(1)
// error[race] <<<1, 1>>>(2)
__global__ void commits_again_after_a_short_wait(int *data, int *unset, int n)
{
    __shared__ int stages[3];
    for (int i = 0; i < 3; i++) {
        if (i == 2 && n == 1)
            PTX("cp.async.wait_group 1;");
        else if (i == 2)
            PTX("cp.async.wait_group 2;");
        PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(SHARED(stages + i)), "l"(data + i));
        PTX("cp.async.commit_group;");
    }
    unset[0] = stages[0] + 1;
}

static __device__ void store_tile(int *to, const int *tile)
{
    STORE(to, tile, 16);
}

// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(2)
__global__ void stores_through_a_wrapper(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    if (threadIdx.x == 0)
        tile[0] = tile[1] = tile[2] = 1;
    else
        tile[3] = 1;
    PROXY_FENCE();
    if (n != 1)
        __syncthreads();
    if (threadIdx.x == 0)
        store_tile(data, tile);
    __syncthreads();
    if (n != 2)
        FINISH_STORES();
}

// The copy over the earlier copy only follows from the early read, and is left out.
// clean <<<1, 1>>>(1)
// error[race] <<<1, 1>>>(0)
__global__ void refills_what_it_read_too_early(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full[2];
    for (int turn = 0; turn < 2; turn++) {
        INIT(&full[turn], 1);
        EXPECT(&full[turn], 16);
        LOAD(tile, data + 4 * turn, 16, &full[turn]);
        if (n)
            WAIT(&full[turn], 0);
        unset[turn] = tile[0] + 1;
    }
}

// One instruction fills both stages, and the reads of the first say nothing of the second.
// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
__global__ void reads_on_into_the_next_stage(int *data, int *unset, int n)
{
    __shared__ __align__(16) int stages[8];
    __shared__ uint64_t full[2];
    for (int stage = 0; stage < 2 && threadIdx.x == 0; stage++) {
        INIT(&full[stage], 1);
        EXPECT(&full[stage], 16);
        LOAD(stages + 4 * stage, data, 16, &full[stage]);
    }
    __syncthreads();
    WAIT(&full[0], 0);
    for (int i = 0; i < 4 + n; i++)
        unset[threadIdx.x] = stages[i] + 1;
    WAIT(&full[1], 0);
}
