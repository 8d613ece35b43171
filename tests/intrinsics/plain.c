/* What <cuemu/kernel.h> gives plain C. One block of 64 threads asserts each result. */
#include <cuemu/kernel.h>

#define FULL 0xffffffffu
#define SIZE_IS(type, value) _Static_assert(sizeof(value) == sizeof(type), #value)

_Static_assert(_Alignof(char2) == 2 && _Alignof(char3) == 1 && _Alignof(uchar4) == 4, "bytes");
_Static_assert(_Alignof(short4) == 8 && _Alignof(float2) == 8 && sizeof(float3) == 12, "words");
_Static_assert(_Alignof(int4) == 16 && _Alignof(double2) == 16 && sizeof(longlong3) == 24, "wide");

static __device__ void overloads(float half)
{
    SIZE_IS(float, sqrt(half));
    SIZE_IS(double, sqrt(4));
    SIZE_IS(float, fmax(half, half));
    SIZE_IS(double, fmax(half, 1.0));
    SIZE_IS(float, rsqrt(half));
    SIZE_IS(double, min(half, 1.0));
    assert(abs(-half) == 0.5f && abs(-3) == 3 && abs(-(1LL << 40)) == 1LL << 40);
    assert(min(-1, 1) == -1 && min(-1, 1u) == 1 && max(1LL << 40, 2LL) == 1LL << 40);
    assert(max(half, NAN) == half && signbit(min(half - half, -(half - half))));
    assert(signbit(fminf(half - half, -(half - half))) && llrintf(half * 1e30f) == LLONG_MAX);
    assert(fabsf(__expf(half) - expf(half)) < 1e-6f && rsqrtf(half * half) == 2);
    assert(__float2int_rn(5 * half) == 2 && __fadd_ru(half, 1e-20f) > half);
    assert(__dp4a(make_char4(1, -2, 3, 4), make_char4(5, 6, 7, 8), 100) == 146);
    assert(__dp4a(0xffu, 2u, 1u) == 511 && __dp4a(0xff, 2, 1) == -1);

    float sine, cosine;
    sincospi(half, &sine, &cosine);
    assert(sine == 1 && cosine == 0);
}

static __device__ void warps(int self)
{
    int lane = self % warpSize, equal;
    assert(__shfl_sync(FULL, self, 3) == self - lane + 3);
    assert(__shfl_sync(FULL, self + 0.25, 1, 8) == (self & ~7) + 1.25);
    assert(__shfl_xor_sync(FULL, (long long)self << 40, 1) == (long long)(self ^ 1) << 40);
    assert(__shfl_up_sync(FULL, (short)-self, 1) == -(lane ? self - 1 : self));
    assert(__shfl_down_sync(FULL, (float)self, 2, 4) == (self % 4 < 2 ? self + 2 : self));
    assert(__ballot_sync(FULL, self & 2) == 0xcccccccc);
    assert(__any_sync(FULL, lane == 7) && !__all_sync(FULL, lane) && __uni_sync(FULL, 0));
    assert(__match_any_sync(FULL, (lane >= 16) * 1.5f) == (lane < 16 ? 0xffffu : 0xffff0000u));
    assert(__match_all_sync(FULL, self / 32, &equal) == FULL && equal);
    assert(__reduce_min_sync(FULL, lane - 5) == -5 && __reduce_min_sync(FULL, lane - 5u) == 0);
    assert(__reduce_add_sync(FULL, lane) == 496 && __reduce_or_sync(FULL, lane) == 31);
    __syncwarp();
    __syncwarp(FULL);
}

struct cells {
    float4 vector;
    double sum;
    long long least;
    unsigned wrapped;
    int swapped;
};

__global__ void plain(float half)
{
    __shared__ struct cells cells;
    CUEMU_DYNAMIC_SHARED(int, ranks);
    int self = threadIdx.y * blockDim.x + threadIdx.x;
    if (self == 0) {
        struct cells start = {make_float4(1, 2, 3, 4), 0, 0, 0, -1};
        cells = start;
    }
    ranks[self] = self;
    assert(__syncthreads_count(self % 4) == 48 && ranks[63 - self] == 63 - self);
    assert(__isShared(ranks) && !__isGlobal(&cells) && __isLocal(&self));
    overloads(half);
    warps(self);

    atomicAdd(&cells.sum, half);
    atomicAdd_block(&cells.vector.w, 1);
    atomicMin(&cells.least, -(1LL << 40) - self);
    atomicInc(&cells.wrapped, 9);
    assert(__syncthreads_count(atomicCAS(&cells.swapped, -1, -2) == -1) == 1);
    if (self == 0)
        printf("%g %g %lld %u %d\n", cells.sum, cells.vector.w, cells.least, cells.wrapped,
               cells.swapped);
}

CUEMU_DEFAULTS(plain, "half=0.5");
