/* Prints a hash of what each cooperative-group operation, wmma product and 16-bit atomic gives, or
 * with an argument every value. It builds with nvcc too, and must print the same there.
 */
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#include <stdio.h>

namespace cg = cooperative_groups;
using namespace nvcuda;

enum { THREADS = 256, MOST_ROWS = 128, MATRIX = 512 };

__device__ unsigned results[MOST_ROWS][THREADS];
static bool verbose;

__host__ __device__ unsigned mix(unsigned x)
{
    x = (x + 1) * 2654435761u;
    x = (x ^ x >> 15) * 2246822519u;
    return x ^ x >> 13;
}

/* Of mixed sizes, so that the order of a sum shows in its last bits. */
__host__ __device__ float real(unsigned index)
{
    return (float)((int)mix(index) >> 8) / (float)(1 << (19 + mix(~index) % 9));
}

__device__ __noinline__ void keep(int row, unsigned value)
{
    results[row][cg::thread_block::thread_rank()] = value;
}

#define KEEP(value) keep(row++, value)
#define KEEP_REAL(value) KEEP(__float_as_uint(value))

struct triple {
    int a, b, c;
};

template <class Group> __device__ __noinline__ void try_any(const Group &group, int &row)
{
    unsigned self = cg::thread_block::thread_rank();
    KEEP(group.thread_rank() << 16 | group.size());
    KEEP(group.meta_group_rank() << 16 | group.meta_group_size());
    KEEP(group.shfl(mix(self), 1));
    KEEP(group.any(self % 50 == 0) + 2 * group.all(self % 70 != 0));
    KEEP(cg::reduce(group, (int)mix(self), cg::less<int>()));
    KEEP_REAL(cg::reduce(group, real(self), cg::plus<float>()));
    KEEP_REAL(cg::inclusive_scan(group, real(self)));
    KEEP_REAL(cg::exclusive_scan(group, real(self)));
    KEEP(cg::exclusive_scan(group, mix(self), cg::bit_xor<unsigned>()));
    group.sync();
}

template <class Group> __device__ __noinline__ void try_lanes(const Group &group, int &row)
{
    int self = cg::thread_block::thread_rank(), equal;
    try_any(group, row);
    KEEP(group.shfl_up(triple{1, 2, self}, 2).c << 16 | group.shfl_down(self, 3));
    KEEP(group.ballot(mix(self) & 1));
    KEEP(group.match_any(self % 3) ^ group.match_all(self / 48, equal));
    KEEP(equal + 2 * cg::invoke_one_broadcast(group, [=] { return self; }));
}

__device__ void try_generic(cg::thread_group group, int &row)
{
    KEEP(group.thread_rank() << 16 | group.size());
    cg::sync(group);
}

__global__ void groups()
{
    __shared__ unsigned staged[THREADS];
    int row = 0;
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    try_lanes(warp, row);
    try_lanes(cg::tiled_partition<8>(warp), row);
    try_any(cg::tiled_partition<128>(block), row);
    cg::coalesced_group some = cg::binary_partition(warp, mix(block.thread_rank()) % 3 == 0);
    try_lanes(some, row);
    try_lanes(cg::labeled_partition(warp, warp.thread_rank() % 3), row);
    try_generic(cg::tiled_partition(some, 4), row);
    try_generic(cg::tiled_partition(block, 16), row);
    try_generic(block, row);
    try_generic(cg::this_thread(), row);
    block.sync();
    cg::memcpy_async(block, staged, results[2], sizeof staged);
    cg::wait(block);
    KEEP(staged[block.thread_rank()] + block.thread_index().y + block.group_dim().z);
    __pipeline_memcpy_async(&staged[block.thread_rank()], &results[4][block.thread_rank()], 4, 1);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    KEEP(staged[block.thread_rank()]);
}

__global__ void narrow_warps()
{
    __shared__ __half2 halves[THREADS];
    __shared__ __nv_bfloat16 bfloats[THREADS];
    int row = 0, self = threadIdx.x;
    halves[self] = __floats2half2_rn(real(self), real(self + 500));
    bfloats[self] = real(self);
    atomicAdd(&halves[self], __shfl_xor_sync(~0u, halves[self], 5));
    atomicAdd(&halves[self].y, __shfl_up_sync(~0u, halves[self].x, 1));
    atomicAdd(&bfloats[self], __shfl_sync(~0u, bfloats[self], 3, 8));
    KEEP_REAL(halves[self].x);
    KEEP_REAL(halves[self].y);
    KEEP_REAL(bfloats[self]);
}

template <class T> __device__ T element(unsigned index)
{
    return (T)0.5f == (T)0.0f ? (T)(int)mix(index) : (T)real(index);
}

__device__ unsigned fold(double value)
{
    return __double2hiint(value) ^ __double2loint(value);
}

/* Keeps the product, then each lane's share of it. */
template <int m, int n, int k, class T, class Sum, class ALayout, class BLayout>
__global__ void product()
{
    typedef wmma::fragment<wmma::matrix_a, m, n, k, T, ALayout> A;
    typedef typename A::storage_element_type Stored;
    __shared__ __align__(32) Stored a[2 * MATRIX], b[2 * MATRIX];
    __shared__ __align__(32) Sum c[2 * MATRIX];
    for (int i = threadIdx.x; i < 2 * MATRIX; i += 32) {
        a[i] = element<Stored>(i);
        b[i] = element<Stored>(i + 2000);
        c[i] = element<Sum>(i + 4000);
    }
    __syncwarp();
    A left;
    wmma::fragment<wmma::matrix_b, m, n, k, T, BLayout> right;
    wmma::fragment<wmma::accumulator, m, n, k, Sum> sum;
    wmma::load_matrix_sync(left, a, 32);
    wmma::load_matrix_sync(right, b, 32);
    wmma::load_matrix_sync(sum, c, 32, wmma::mem_col_major);
    wmma::mma_sync(sum, left, right, sum);
    __syncwarp();
    wmma::store_matrix_sync(c, sum, n, wmma::mem_row_major);
    __syncwarp();
    for (int i = threadIdx.x; i < m * n; i += 32)
        results[0][i] = fold(c[i]);
    results[1][threadIdx.x] = left.num_elements << 16 | right.num_elements << 8 | sum.num_elements;
    for (int i = 0; m == n && i < sum.num_elements; i++)
        results[2][threadIdx.x * 8 + i] = fold(sum.x[i]);
}

static void report(const char *name, int rows)
{
    static unsigned host[MOST_ROWS][THREADS];
    if (cudaMemcpyFromSymbol(host, results, sizeof host) != cudaSuccess)
        exit(2);
    printf("%s:", name);
    for (int row = 0; row < rows; row++) {
        unsigned hash = 0;
        for (unsigned value : host[row]) {
            hash = mix(hash ^ value);
            if (verbose)
                printf(" %x", value);
        }
        printf(" %08x%s", hash, verbose || (row % 8 == 7 && row + 1 < rows) ? "\n" : "");
    }
    printf("\n");
    memset(host, 0, sizeof host);
    cudaMemcpyToSymbol(results, host, sizeof host);
}

#define PRODUCT(...) (product<__VA_ARGS__><<<1, 32>>>(), report(#__VA_ARGS__, 3))

int main(int argc, char **)
{
    typedef wmma::row_major rows;
    typedef wmma::col_major columns;
    verbose = argc > 1;
    groups<<<1, dim3(16, 4, 4)>>>();
    report("groups", 67);
    narrow_warps<<<1, THREADS>>>();
    report("16-bit shuffles and atomics", 3);
    PRODUCT(16, 16, 16, half, float, rows, columns);
    PRODUCT(32, 8, 16, half, half, columns, rows);
    PRODUCT(8, 32, 16, __nv_bfloat16, float, rows, rows);
    PRODUCT(16, 16, 8, wmma::precision::tf32, float, columns, columns);
    PRODUCT(8, 8, 4, double, double, rows, columns);
    PRODUCT(16, 16, 16, signed char, int, rows, rows);
    PRODUCT(32, 8, 16, unsigned char, int, rows, columns);
    return 0;
}
