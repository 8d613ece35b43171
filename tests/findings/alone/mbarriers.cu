// mbarriers: their lives, counts and phases.
#include "../../ptx/programs/async.h"

#include <cuda_awbarrier_primitives.h>

// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(1) --seed 1
// error[uninitialized] <<<1, 2>>>(2)
__global__ void used_before_init(int *data, int *unset, int n)
{
    __shared__ uint64_t ready;
    if (threadIdx.x == 0 && n < 2)
        INIT(&ready, 2);
    if (n != 1)
        __syncthreads();
    ARRIVE(&ready);
}

// clean <<<2, 1>>>(0) --cluster 2
// error[race] <<<2, 1>>>(1) --cluster 2
__global__ void peer_before_init(int *data, int *unset, int n)
{
    __shared__ uint64_t ready;
    INIT(&ready, 1);
    if (n == 0)
        PTX("fence.mbarrier_init.release.cluster;");
    PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
    PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];", "r"(in_rank(&ready, 1 - blockIdx.x)));
    WAIT(&ready, 0);
}

// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(2)
__global__ void ended_while_in_use(int *data, int *unset, int n)
{
    __shared__ uint64_t ready;
    if (threadIdx.x == 0)
        INIT(&ready, 2);
    __syncthreads();
    ARRIVE(&ready);
    WAIT(&ready, 0);
    if (n == 0)
        __syncthreads();
    if (threadIdx.x == 0 && n < 2)
        INIT(&ready, 2);
    else if (threadIdx.x == 0)
        INVAL(&ready);
}

// clean <<<1, 1>>>(0)
// error[api-misuse] <<<1, 1>>>(1)
// error[api-misuse] <<<1, 1>>>(2)
// error[api-misuse] <<<1, 1>>>(3)
// error[invalid-pointer] <<<1, 1>>>(4)
// error[api-misuse] <<<1, 1>>>(5)
__global__ void not_an_mbarrier(int *data, int *unset, int n)
{
    __shared__ uint64_t ready;
    __mbarrier_init(&ready, n != 5);
    if (n == 1)
        data[0] = ready & 1;
    if (n == 2)
        ready = 0;
    if (n == 3)
        __mbarrier_inval(&ready);
    if (n != 5)
        __mbarrier_arrive(n == 4 ? (uint64_t *)data : &ready);
}

// clean <<<2, 1>>>(0) --cluster 2
// error[invalid-pointer] <<<2, 1>>>(1) --cluster 2
__global__ void waits_on_a_peer(int *data, int *unset, int n)
{
    __shared__ uint64_t ready;
    INIT(&ready, 1);
    CLUSTER_SYNC();
    PTX("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%0], 1; }",
        "r"(in_rank(&ready, blockIdx.x ^ n)));
    CLUSTER_SYNC();
}

// clean <<<1, 4>>>(4)
// error[deadlock] <<<1, 4>>>(3)
// error[deadlock] <<<1, 3>>>(3) --max-steps 10000
__global__ void missing_arrival(int *data, int *unset, int n)
{
    __shared__ uint64_t ready;
    if (threadIdx.x == 0)
        INIT(&ready, 4);
    __syncthreads();
    if (threadIdx.x >= n)
        return;
    ARRIVE(&ready);
    WAIT(&ready, 0);
}

// clean <<<1, 2>>>(64)
// error[deadlock] <<<1, 2>>>(128) --max-steps 10000
// error[deadlock] <<<1, 2>>>(16) --max-steps 10000
// error[race] <<<1, 2>>>(32)
// error[deadlock] <<<1, 2>>>(0) --max-steps 10000
__global__ void wrong_byte_count(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[16];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        INIT(&full, 1);
        if (n)
            EXPECT(&full, n);
        LOAD(tile, data, 32, &full);
        LOAD(tile + 8, data + 8, 32, &full);
    }
    __syncthreads();
    WAIT(&full, 0);
    unset[threadIdx.x] = tile[15] + 1;
}

// clean <<<1, 1>>>(2)
// error[api-misuse] <<<1, 1>>>(1)
__global__ void arrives_for_each_copy(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[2][4];
    __shared__ uint64_t full;
    INIT(&full, n);
    for (int i = 0; i < 2; i++) {
        EXPECT(&full, 16);
        LOAD(tile[i], data, 16, &full);
    }
    WAIT(&full, n % 2);
}

// clean <<<1, 1>>>(2)
// error[api-misuse] <<<1, 1>>>(3)
// error[api-misuse] <<<1, 1>>>(4)
__global__ void arrives_too_much(int *data, int *unset, int n)
{
    __shared__ uint64_t ready;
    INIT(&ready, 3);
    if (n < 4)
        PTX("{ .reg .b64 s; mbarrier.arrive.noComplete.shared.b64 s, [%0], %1; }",
            "r"(SHARED(&ready)), "r"(n));
    else
        PTX("mbarrier.arrive.shared.b64 _, [%0], %1;", "r"(SHARED(&ready)), "r"(n));
}

// clean <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(0) --seed 1
__global__ void never_flips_the_parity(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full;
    if (threadIdx.x == 0)
        INIT(&full, 1);
    for (int step = 0; step < 2; step++) {
        __syncthreads();
        if (threadIdx.x == 0) {
            EXPECT(&full, 16);
            LOAD(tile, data + 4 * step, 16, &full);
        }
        WAIT(&full, step * n % 2);
        unset[threadIdx.x] = tile[0] + 1;
    }
}

// clean <<<1, 64>>>(0)
// error[race] <<<1, 64>>>(1) --max-steps 10000
// error[deadlock] <<<1, 64>>>(2) --max-steps 10000
__global__ void starts_with_the_wrong_parity(int *data, int *unset, int n)
{
    __shared__ int cell;
    __shared__ uint64_t full, empty;
    if (threadIdx.x == 0) {
        INIT(&full, 1);
        INIT(&empty, 1);
    }
    __syncthreads();
    if (threadIdx.x == 32) {
        WAIT(&empty, (int)(n != 2));
        cell = 1;
        ARRIVE(&full);
    } else if (threadIdx.x == 0) {
        WAIT(&full, (int)(n == 1));
        unset[0] = cell + 1;
        ARRIVE(&empty);
    }
}

// clean <<<1, 64>>>(1)
// error[race] <<<1, 64>>>(2)
// error[deadlock] <<<1, 64>>>(2) --seed 1 --max-steps 10000
__global__ void producer_runs_ahead(int *data, int *unset, int n)
{
    __shared__ uint64_t full;
    if (threadIdx.x == 0)
        INIT(&full, 1);
    __syncthreads();
    for (int step = 0; threadIdx.x == 32 && step < n; step++)
        ARRIVE(&full);
    if (threadIdx.x == 0)
        WAIT(&full, 0);
}

// clean <<<1, 64>>>(0)
// error[race] <<<1, 64>>>(1)
__global__ void relaxed_arrival(int *data, int *unset, int n)
{
    __shared__ int cell;
    __shared__ uint64_t full;
    if (threadIdx.x == 0)
        INIT(&full, 1);
    __syncthreads();
    if (threadIdx.x == 32) {
        cell = 1;
        if (n)
            PTX("mbarrier.arrive.relaxed.cta.shared.b64 _, [%0];", "r"(SHARED(&full)));
        else
            ARRIVE(&full);
    }
    WAIT(&full, 0);
    unset[threadIdx.x] = cell + 1;
}

// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
// error[race] <<<1, 2>>>(1) --seed 1
__global__ void expects_after_arriving(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full;
    if (threadIdx.x == 0)
        INIT(&full, 2);
    __syncthreads();
    if (n == 1)
        ARRIVE(&full);
    if (threadIdx.x == 0) {
        PTX("mbarrier.expect_tx.shared.b64 [%0], 16;", "r"(SHARED(&full)));
        LOAD(tile, data, 16, &full);
    }
    if (n == 0)
        ARRIVE(&full);
    WAIT(&full, 0);
    unset[threadIdx.x] = tile[0] + 1;
}

// clean <<<1, 64>>>(32)
// error[race] <<<1, 64>>>(16)
__global__ void second_copy_is_not_announced(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[2][4];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        INIT(&full, 1);
        EXPECT(&full, n);
    }
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        LOAD(tile[threadIdx.x / 32], data, 16, &full);
    WAIT(&full, 0);
    if (threadIdx.x == 0)
        unset[0] = tile[1][0] + 1;
}

static __device__ bool try_wait(uint64_t *barrier, int parity)
{
    int done;
    TRY(done, barrier, parity);
    return done;
}

// clean <<<1, 1>>>(0)
// error[deadlock] <<<1, 1>>>(1)
__global__ void copy_is_no_arrival_without_noinc(int *data, int *unset, int n)
{
    __shared__ int cell;
    __shared__ uint64_t full;
    INIT(&full, 1);
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(SHARED(&cell)), "l"(data));
    if (n == 0)
        PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", "r"(SHARED(&full)));
    else
        PTX("cp.async.mbarrier.arrive.shared.b64 [%0];", "r"(SHARED(&full)));
    while (!try_wait(&full, 0)) {
    }
}

// clean <<<1, 64>>>(0)
// error[race] <<<1, 64>>>(1)
__global__ void one_lane_arrives_for_its_warp(int *data, int *unset, int n)
{
    __shared__ uint64_t full;
    if (threadIdx.x == 0)
        INIT(&full, 1);
    __syncthreads();
    if (threadIdx.x < 32) {
        data[threadIdx.x] = 1;
        if (n == 0)
            __syncwarp();
        if (threadIdx.x == 0)
            ARRIVE(&full);
    } else {
        WAIT(&full, 0);
        unset[threadIdx.x] = data[threadIdx.x - 32];
    }
}

// Each thread completes a phase of its own, so no wait is overtaken.
// clean <<<1, 2>>>(2)
// error[race] <<<1, 2>>>(1)
__global__ void all_arrive_where_one_is_counted(int *data, int *unset, int n)
{
    __shared__ __mbarrier_t ready;
    if (threadIdx.x == 0)
        __mbarrier_init(&ready, n);
    __syncthreads();
    const __mbarrier_token_t token = __mbarrier_arrive(&ready);
    while (!__mbarrier_test_wait(&ready, token)) {
    }
}

// With a parity that never flips the producer runs ahead.
// clean <<<1, 33>>>(1)
// error[api-misuse] <<<1, 33>>>(0)
__global__ void producer_keeps_its_parity(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[4];
    __shared__ uint64_t full, empty;
    if (threadIdx.x == 0) {
        INIT(&full, 1);
        INIT(&empty, 1);
    }
    __syncthreads();
    for (int turn = 0; turn < 2 && threadIdx.x == 0; turn++) {
        WAIT(&empty, 1 - n * turn);
        EXPECT(&full, 16);
        LOAD(tile, data + 4 * turn, 16, &full);
    }
    for (int turn = 0; turn < 2 && threadIdx.x == 32; turn++) {
        WAIT(&full, turn);
        unset[turn] = tile[0] + 1;
        ARRIVE(&empty);
    }
}
