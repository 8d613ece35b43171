/* Asynchronous copies into shared memory, cache hints, wmma and vector loads. A kernel that
 * takes `wrong` is correct unless that is set.
 */
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>
#include <mma.h>

namespace cg = cooperative_groups;
using namespace nvcuda::wmma;

__global__ void no_wait(int *data, int wrong)
{
    __shared__ int tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &data[threadIdx.x], 4);
    __pipeline_commit();
    if (!wrong)
        __pipeline_wait_prior(0);
    __syncthreads();
    data[64 + threadIdx.x] = tile[63 - threadIdx.x]; // no_wait
}

__global__ void no_commit(int *data, int wrong)
{
    __shared__ int4 tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &data[4 * threadIdx.x], 16, 4);
    if (!wrong)
        __pipeline_commit();
    __pipeline_wait_prior(0);
    memcpy(&data[4 * threadIdx.x + 3], &tile[threadIdx.x], 4); // no_commit
}

__global__ void barrier_before_wait(int *data, int wrong)
{
    __shared__ int tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &data[threadIdx.x], 4);
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    if (!wrong)
        __syncthreads();
    data[64 + threadIdx.x] = tile[threadIdx.x / 2] + 1; // barrier_before_wait
}

/* The last copy is never waited for, and never read. */
__global__ void two_stages(int *data, int wrong)
{
    __shared__ int tile[2][64];
    for (int stage = 0; stage < 4; stage++) {
        __pipeline_memcpy_async(&tile[stage % 2][threadIdx.x], &data[threadIdx.x], 4);
        __pipeline_commit();
        __pipeline_wait_prior(wrong && stage == 3 ? 2 : 1);
        __syncthreads();
        if (stage > 0)
            data[64 + threadIdx.x] += tile[1 - stage % 2][63 - threadIdx.x]; // two_stages
        __syncthreads();
    }
}

__global__ void group_stages(int *data, int wrong)
{
    __shared__ int tile[2][40];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, tile[0], data, sizeof tile[0]);
    cg::memcpy_async(block, tile[1], data, sizeof tile[1]);
    cg::wait_prior<1>(block);
    data[64 + threadIdx.x] = tile[wrong][threadIdx.x % 40] + 1; // group_stages
    cg::wait(block);
    data[64 + threadIdx.x] += tile[1][threadIdx.x % 40];
}

__global__ void unset_accumulator(int *data, int wrong)
{
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sums[2], zeros = {};
    load_matrix_sync(a, (half *)data, 16);
    fill_fragment(b, 1);
    fill_fragment(sums[0], 0);
    mma_sync(zeros, a, b, zeros);
    mma_sync(sums[1], a, b, sums[wrong]); // unset_accumulator
}

__global__ void two_matrices(int *data, int wrong)
{
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    load_matrix_sync(a, (half *)data + wrong * threadIdx.x / 16 * 16, 16); // two_matrices
}

__global__ void own_source(int *data, int wrong)
{
    __shared__ int2 tile[64];
    int *mine = &data[2 * threadIdx.x];
    __pipeline_memcpy_async(&tile[threadIdx.x], mine, 8, 4);
    __pipeline_commit();
    mine[!wrong] = 5; // own_source
    __pipeline_wait_prior(0);
    mine[0] = tile[threadIdx.x].x;
}

__global__ void group_source(int *data, int wrong)
{
    __shared__ int tile[64];
    const cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, tile, data, sizeof tile);
    block.sync();
    if (wrong)
        data[threadIdx.x] = 1; // group_source
    block.sync();
    cg::wait(block);
    data[threadIdx.x] = tile[threadIdx.x] + 2;
}

/* The writer is the last thread to run, so the copy has happened by then. */
__global__ void source_after_barrier(int *data, int wrong)
{
    __shared__ int word;
    if (threadIdx.x == 0)
        __pipeline_memcpy_async(&word, data, 4);
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    if (!wrong)
        __syncthreads();
    if (threadIdx.x == 62)
        data[0] = 1; // source_after_barrier
}

__device__ int fetch(const int *address)
{
    return __ldg(address); // load_shared
}

__constant__ int weights[64];
static constexpr int steps[2] = {1, 2};

__global__ void load_shared(int *data, const __grid_constant__ int wrong)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = fetch(&weights[threadIdx.x]) + fetch(&steps[wrong]);
    if (threadIdx.x == 0)
        tile[0] = fetch(&wrong);
    data[threadIdx.x] = fetch(wrong ? &tile[threadIdx.x] : &data[threadIdx.x]) + __ldg("a" + wrong);
}

__global__ void store_local(int *data, int wrong)
{
    int4 own[2];
    __stcs(wrong ? own : (int4 *)data + threadIdx.x, make_int4(1, 2, 3, 4)); // store_local
}

__global__ void ptx_shared(int *data, int wrong)
{
    __shared__ int tile[64];
    int value, *shared = &tile[threadIdx.x], *chosen = wrong ? shared : data;
    asm("st.u32 [%0], 1;" : : "l"(shared));
    asm("ld.global.nc.u32 %0, [%1];" : "=r"(value) : "l"(chosen)); // ptx_shared
    data[64 + threadIdx.x] = value;
}

__global__ void stale(int *data, int wrong)
{
    data[4 * threadIdx.x + 3] = __ldg(&data[4 * threadIdx.x + 3]) + 1;
    __syncthreads();
    const int4 *other = (const int4 *)data + (63 - threadIdx.x);
    const int sum = __ldcg(other).w + __ldg(&other->z);
    const int last = wrong ? __ldg(other).w : 0; // stale
    __syncthreads();
    data[4 * threadIdx.x] = sum + last;
}

/* Vectors whose last lane nothing has written. The first n lanes are meant to be used, and the
 * guarded kernels skip the rest only after moving it about. */

__global__ void guarded_copy(int *out, const int *data, int n)
{
    const int4 v = __ldg((const int4 *)data);
    const int lanes[4] = {v.x, v.y, v.z, v.w};
    *out = lanes[n > 3 ? 3 : 2];
}

__global__ void guarded_half(int *out, const int *data, int n)
{
    __shared__ half2 pair;
    pair.x = data[2];
    const float2 both = __half22float2(pair);
    *out = both.x + (n > 3 ? both.y : 0);
}

__global__ void guarded_ptx(int *out, const int *data, int n)
{
    int r[4];
    asm("ld.global.v4.s32 {%0, %1, %2, %3}, [%4];"
        : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
        : "l"(data));
    *out = r[n - 1];
}

__global__ void guarded_shuffle(int *out, const int *data, int n)
{
    const int4 v = *(const int4 *)data;
    const int last = __shfl_sync(1, v.w, 0);
    *out = n > 3 ? last + 1 : v.z;
}

__device__ int doubled_if(bool is_wanted, int value)
{
    return is_wanted ? 2 * value : 0;
}

__global__ void guarded_call(int *out, const int *data, int n)
{
    const int4 v = *(const int4 *)data;
    *out = v.z + doubled_if(n > 3, v.w);
}

__device__ int doubled(int value)
{
    return 2 * value;
}

__global__ void unguarded_call(int *out, const int *data, int n)
{
    const int4 v = *(const int4 *)data; // unguarded_call
    *out = v.z + doubled(v.w) + n;
}

__global__ void unguarded_shuffle(int *out, const int *data, int n)
{
    const int4 v = *(const int4 *)data; // unguarded_shuffle
    *out = __shfl_sync(1, v.w, 0) + n;
}

__global__ void unguarded_conversion(int *out, const int *data, int n)
{
    const int4 v = *(const int4 *)data; // unguarded_conversion
    *out = (double)(long)v.w * n;
}

__global__ void fill(int *data)
{
    data[threadIdx.x] = threadIdx.x + 1;
}
