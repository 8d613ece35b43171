/* The first three kernels do what programs do that a careless header would break. Each other one
 * has one bug, made through a header, on the line that names it. */
#include <algorithm>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <mma.h>

using namespace std;
using namespace nvcuda;
namespace cg = cooperative_groups;

#if __CUDA_ARCH__ < 600
static __device__ double atomicAdd(double *address, double value)
{
    unsigned long long *bits = (unsigned long long *)address, seen = *bits, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(bits, assumed, __double_as_longlong(value + __longlong_as_double(seen)));
    } while (seen != assumed);
    return __longlong_as_double(seen);
}
#endif

__device__ float atomicMax(float *address, float value)
{
    int seen = __float_as_int(*address);
    while (value > __int_as_float(seen)) {
        int assumed = seen;
        seen = atomicCAS((int *)address, assumed, __float_as_int(value));
        if (seen == assumed)
            break;
    }
    return __int_as_float(seen);
}

__device__ double __shfl_down(double value, unsigned delta, int width = 32)
{
    return __hiloint2double(__shfl_down(__double2hiint(value), delta, width),
                            __shfl_down(__double2loint(value), delta, width));
}

template <class T> __device__ T __ldg(const T *address)
{
    return *address;
}

__device__ float2 operator+(float2 a, float2 b)
{
    return make_float2(a.x + b.x, a.y + b.y);
}

__global__ void own_overloads(double *sum, float *most)
{
    const dim3 gridDim(4);
    const float2 pair = make_float2(abs(-0.5f), min(threadIdx.x, 2)) + make_float2(0, gridDim.y);
    static_assert(sizeof sqrt(pair.x) == sizeof(float), "sqrt of a float");
    atomicAdd(sum, __shfl_down((double)__ldg(&pair.x), 1u));
    atomicMax(most, max(pair.y, 1.0f));
}

template <class T> __device__ T twice_if_positive(T value)
{
    T sum = 0;
    sum += value * T(2);
    return sum > T(0) ? sum : T(0);
}

__global__ void half_spellings(double *out)
{
    __shared__ half cell;
    volatile half *polled = &cell;
    const __half_raw raw = half(1.5);
    cell = raw;
    *polled = twice_if_positive(cell);
    half2 pair = {cell, 1};
    pair *= make_half2(2.f, -cell);
    out[0] = (half)twice_if_positive((nv_bfloat16)pair.x);
    out[1] = pair.y++;
    out[2] = (unsigned char)pair.y + !pair.y;
}

__global__ void ranks_in_a_branch(int *next, int *order)
{
    if (threadIdx.x % 8 != 3)
        return;
    cg::coalesced_group active = cg::coalesced_threads();
    int first = cg::invoke_one_broadcast(active, [&] { return atomicAdd(next, active.size()); });
    order[first + active.thread_rank()] = threadIdx.x;
}

__global__ void load_past_end(const float4 *in, float *out)
{
    out[threadIdx.x] = __ldcs(in + threadIdx.x).w; /* load_past_end */
}

__global__ void half_never_written(const __half *in, float *out)
{
    out[threadIdx.x] = __half2float(in[threadIdx.x]); /* half_never_written */
}

__global__ void half_overflow(const __half *in, float *out)
{
    out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x]; /* half_overflow */
}

__global__ void read_before_wait(const float *in, float *out)
{
    __shared__ float staged[32];
    cg::memcpy_async(cg::this_thread_block(), staged, in, sizeof staged);
    out[threadIdx.x] = staged[threadIdx.x]; /* read_before_wait */
    cg::wait(cg::this_thread_block());
}

__global__ void odd_tile(const float *in, float *out)
{
    cg::tiled_partition(cg::this_thread_block(), 12).sync(); /* odd_tile */
}

__global__ void odd_stride(const float *in, float *out)
{
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::load_matrix_sync(sum, in, 17, wmma::mem_row_major); /* odd_stride */
}

__global__ void half_a_warp(const float *in, float *out)
{
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a = {};
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b = {};
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum = {};
    if (threadIdx.x < 16)
        wmma::mma_sync(sum, a, b, sum); /* half_a_warp */
}

__global__ void too_new(const float *in, float *out)
{
    out[threadIdx.x] = __dp4a((int)in[0], 1, 2); /* too_new */
}
