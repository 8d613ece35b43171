// A warp's matrix instructions. A kernel is correct if n is 0.
#include <mma.h>

__device__ unsigned short_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

__device__ void add_product(float *d, unsigned a, unsigned b)
{
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, "
                 "{%0,%1,%2,%3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a), "r"(b));
}

__device__ unsigned load_matrix(const void *row)
{
    unsigned pair;
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(pair) : "l"(row));
    return pair;
}

// clean <<<1, 64>>>(0)
// error[warp-mask] <<<1, 64>>>(20)
// error[warp-mask] <<<1, 40>>>(0)
__global__ void lanes_exit_before_mma(int *data, int *unset, int n)
{
    float d[4] = {};
    if (threadIdx.x >= blockDim.x - n)
        return;
    add_product(d, data[0], data[1]);
}

// clean <<<1, 32>>>(0)
// error[warp-mask] <<<1, 32>>>(8)
// error[warp-mask] <<<1, 32>>>(8) --seed 3
__global__ void lanes_skip_ldmatrix(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[32];
    float d[4] = {};
    unsigned pair = 0;
    tile[threadIdx.x] = 0;
    if (!n || threadIdx.x < n)
        asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                     : "=r"(pair)
                     : "r"(short_address(&tile[threadIdx.x % 8 * 4])));
    add_product(d, pair, pair);
    __syncthreads();
}

// clean <<<1, 32>>>(0)
// error[warp-mask] <<<1, 32>>>(16)
__global__ void mma_in_both_branches(int *data, int *unset, int n)
{
    float d[4] = {};
    if (threadIdx.x < n)
        add_product(d, 0, 0);
    else
        add_product(d, 1, 1);
}

// The shuffle is the bug, and the product only waits for it.
// error[warp-mask] <<<1, 32>>>(16)
__global__ void shuffle_before_mma(int *data, int *unset, int n)
{
    float d[4] = {};
    if (threadIdx.x >= n)
        data[threadIdx.x] = __shfl_sync(~0u, 0, 31);
    add_product(d, 0, 0);
}

// Only the first eight lanes name a row, so the others may pass anything.
// clean <<<1, 32>>>(0)
// error[misaligned] <<<1, 32>>>(1)
// error[out-of-bounds] <<<1, 32>>>(4)
__global__ void padded_rows(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[56];
    for (int i = threadIdx.x; i < 56; i += 32)
        tile[i] = i;
    data[threadIdx.x] = load_matrix(threadIdx.x < 8 ? &tile[threadIdx.x * (4 + n)] : &data[1]);
}

// error[invalid-pointer] <<<1, 32>>>(1)
__global__ void rows_in_global_memory(int *data, int *unset, int n)
{
    unset[threadIdx.x] = load_matrix(&data[threadIdx.x % 8 * 4]);
}

// clean <<<1, 32>>>(0)
// error[uninitialized] <<<1, 32>>>(1)
__global__ void unset_row(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tile[32];
    if (threadIdx.x >= n)
        tile[threadIdx.x] = 0;
    data[threadIdx.x] = load_matrix(&tile[threadIdx.x % 8 * 4]);
}

// Within a warp the instructions order the accesses around them. Between warps they do not.
// clean <<<1, 64>>>(0)
// clean <<<1, 64>>>(0) --seed 1
// error[race] <<<1, 64>>>(1)
__global__ void tiles_of_two_warps(int *data, int *unset, int n)
{
    __shared__ __align__(16) int tiles[2][32];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    tiles[warp][lane] = lane;
    const unsigned pair = load_matrix(&tiles[warp ^ n][lane % 8 * 4]);
    if (n)
        __syncthreads();
    asm volatile("stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%0], {%1};" ::"r"(
                     short_address(&tiles[warp][(7 - lane % 8) * 4])),
                 "r"(pair)
                 : "memory");
    data[threadIdx.x] = tiles[warp][lane];
}

// clean <<<1, 32>>>(0)
// error[uninitialized] <<<1, 32>>>(1)
__global__ void unset_sums(int *data, int *unset, int n)
{
    float d[2][4];
    for (int i = 0; i < 4; i++)
        d[0][i] = 0;
    add_product(d[n], data[0], data[1]);
}

// clean <<<1, 32>>>(0)
// error[out-of-bounds] <<<1, 32>>>(8)
__global__ void fragment_past_the_end(int *data, int *unset, int n)
{
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, int> sums;
    nvcuda::wmma::load_matrix_sync(sums, data + n, 16, nvcuda::wmma::mem_row_major);
}
