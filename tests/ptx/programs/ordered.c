/* The atomic builtins in plain C: a queue of 16-byte messages under a ticket lock. */
#include <cuemu/kernel.h>

struct __align__(16) message
{
    long long sum, count;
};

__device__ unsigned next_ticket, serving;
__device__ struct message total, swapped;
__device__ float balance;
__device__ int least;
__device__ unsigned char done;

__global__ void take_turns(void)
{
    const int rank = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    const unsigned ticket = __nv_atomic_fetch_add(&next_ticket, 1, __NV_ATOMIC_RELAXED);
    __nv_atomic_sub(&balance, 0.5, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_min(&least, -rank, __NV_ATOMIC_RELAXED);

    struct message seen, wanted;
    __nv_atomic_load(&swapped, &seen, __NV_ATOMIC_RELAXED);
    do
        wanted = (struct message){seen.sum + rank, seen.count + 1};
    while (!__nv_atomic_compare_exchange(&swapped, &seen, &wanted, 1, __NV_ATOMIC_RELAXED,
                                         __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE));

    while (__nv_atomic_load_n(&serving, __NV_ATOMIC_RELAXED) != ticket) {
    }
    __nv_atomic_thread_fence(__NV_ATOMIC_ACQUIRE);
    total.sum += rank;
    if (++total.count == gridDim.x * blockDim.x) {
        seen = atomicCAS(&swapped, total, (struct message){1, 2});
        wanted = atomicExch(&swapped, total);
        __nv_atomic_store_n(&done, 300, __NV_ATOMIC_RELAXED);
        printf("%lld %lld %lld %g %d %d\n", total.sum, seen.sum, wanted.count, balance, least,
               done);
    }
    __nv_atomic_exchange_n(&serving, ticket + 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
}
