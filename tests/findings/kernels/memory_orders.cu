// Atomics with a memory order and a scope, as builtins and as PTX.

#define RELAXED __NV_ATOMIC_RELAXED
#define ACQUIRE __NV_ATOMIC_ACQUIRE
#define RELEASE __NV_ATOMIC_RELEASE
#define BLOCK __NV_THREAD_SCOPE_BLOCK
#define CLUSTER __NV_THREAD_SCOPE_CLUSTER
#define DEVICE __NV_THREAD_SCOPE_DEVICE

// n is 10 times the way to set the flag, plus the way to wait for it.
enum {
    VIA_ORDER,
    VIA_NOTHING,
    VIA_FENCE,
    VIA_BLOCK_FENCE,
    VIA_WRONG_FENCE,
    VIA_BLOCK,
    VIA_VOLATILE
};

__device__ void set_ordered_flag(int *flag, int way)
{
    if (way == VIA_FENCE)
        __nv_atomic_thread_fence(RELEASE, DEVICE);
    if (way == VIA_BLOCK_FENCE)
        __nv_atomic_thread_fence(RELEASE, BLOCK);
    if (way == VIA_WRONG_FENCE)
        __nv_atomic_thread_fence(ACQUIRE, DEVICE);
    if (way == VIA_ORDER)
        __nv_atomic_store_n(flag, 1, RELEASE, DEVICE);
    else if (way == VIA_BLOCK)
        __nv_atomic_store_n(flag, 1, RELEASE, BLOCK);
    else if (way == VIA_VOLATILE)
        *(volatile int *)flag = 1;
    else
        __nv_atomic_store_n(flag, 1, RELAXED, DEVICE);
}

__device__ void await_ordered_flag(int *flag, int way)
{
    if (way == VIA_ORDER)
        while (!__nv_atomic_load_n(flag, ACQUIRE, DEVICE)) {
        }
    else if (way == VIA_BLOCK)
        while (!__nv_atomic_load_n(flag, ACQUIRE, BLOCK)) {
        }
    else if (way == VIA_VOLATILE)
        while (!*(volatile int *)flag) {
        }
    else
        while (!__nv_atomic_load_n(flag, RELAXED, DEVICE)) {
        }
    if (way == VIA_FENCE)
        __nv_atomic_thread_fence(ACQUIRE, DEVICE);
    if (way == VIA_BLOCK_FENCE)
        __nv_atomic_thread_fence(ACQUIRE, BLOCK);
    if (way == VIA_WRONG_FENCE)
        __nv_atomic_thread_fence(RELEASE, DEVICE);
}

// clean <<<2, 1>>>(0)
// clean <<<2, 1>>>(0) --seed 1
// clean <<<2, 1>>>(22)
// clean <<<2, 1>>>(6)
// clean <<<1, 2>>>(55)
// clean <<<1, 2>>>(5)
// clean <<<1, 2>>>(33)
// error[race] <<<2, 1>>>(1)
// error[race] <<<2, 1>>>(3)
// error[race] <<<2, 1>>>(4)
// error[race] <<<2, 1>>>(5)
// error[race] <<<2, 1>>>(10)
// error[race] <<<1, 2>>>(11)
// error[race] <<<2, 1>>>(30)
// error[race] <<<2, 1>>>(42)
// error[race] <<<2, 1>>>(55) --seed 1
// error[race] <<<2, 1>>>(60)
__global__ void ordered_flag(int *data, int *unset, int n)
{
    if (blockIdx.x + threadIdx.x == 0) {
        data[1] = 42;
        set_ordered_flag(data, n / 10);
    } else {
        await_ordered_flag(data, n % 10);
        unset[0] = data[1] + 1;
    }
}

// clean <<<2, 1>>>(0) --cluster 2
// error[race] <<<4, 1>>>(0) --cluster 2
// clean <<<4, 1>>>(0) --cc 8.0
__global__ void cluster_flag(int *data, int *unset, int n)
{
    if (blockIdx.x == 0) {
        data[1] = 42;
        __nv_atomic_store_n(data, 1, RELEASE, CLUSTER);
    } else if (blockIdx.x == gridDim.x - 1) {
        while (!__nv_atomic_load_n(data, ACQUIRE, DEVICE)) {
        }
        unset[0] = data[1] + 1;
    }
}

// clean <<<2, 1>>>(0)
// error[race] <<<2, 1>>>(1) --seed 1
// error[race] <<<2, 1>>>(1)
__global__ void block_atomic_seen_from_outside(int *data, int *unset, int n)
{
    if (blockIdx.x == 1)
        unset[0] = *(volatile int *)data;
    else if (n)
        atomicExch_block(data, 1);
    else
        atomicExch(data, 1);
}

// clean <<<2, 64>>>(0)
// error[race] <<<2, 64>>>(1)
// error[race] <<<2, 64>>>(2)
__global__ void one_thread_releases_for_all(int *data, int *unset, int n)
{
    if (blockIdx.x == 0)
        data[1 + threadIdx.x] = 7;
    else if (threadIdx.x == 0)
        while (!__nv_atomic_load_n(data, ACQUIRE, DEVICE)) {
        }
    if (n != 1 + blockIdx.x)
        __syncthreads();
    if (blockIdx.x == 1)
        unset[threadIdx.x] = data[1 + threadIdx.x] + 1;
    else if (threadIdx.x == 63 * (n == 2))
        __nv_atomic_store_n(data, 1, RELEASE, DEVICE);
}

enum { VIA_UPDATE, VIA_OWN_STORE, VIA_OTHER_STORE };

// A release lasts through updates and its own thread's stores.
// clean <<<3, 1>>>(0)
// clean <<<3, 1>>>(1)
// error[race] <<<3, 1>>>(2)
__global__ void release_sequence(int *data, int *unset, int n)
{
    if (blockIdx.x == 0) {
        data[1] = 42;
        __nv_atomic_store_n(data, 1, RELEASE, DEVICE);
    }
    if (blockIdx.x == (n != VIA_OWN_STORE)) {
        while (!__nv_atomic_load_n(data, RELAXED, DEVICE)) {
        }
        if (n == VIA_UPDATE)
            __nv_atomic_add(data, 1, RELAXED, DEVICE);
        else
            __nv_atomic_store_n(data, 2, RELAXED, DEVICE);
    }
    if (blockIdx.x == 2) {
        while (__nv_atomic_load_n(data, ACQUIRE, DEVICE) != 2) {
        }
        unset[0] = data[1] + 1;
    }
}

// clean <<<8, 1>>>(0) --seed 3
// error[race] <<<8, 1>>>(1)
// error[race] <<<8, 1>>>(2)
__global__ void last_block_by_order(int *data, int *unset, int n)
{
    unset[blockIdx.x] = 1;
    int ticket;
    if (n == 0)
        asm volatile("atom.acq_rel.gpu.add.s32 %0, [%1], 1;" : "=r"(ticket) : "l"(data) : "memory");
    else if (n == 1)
        asm volatile("atom.release.gpu.add.s32 %0, [%1], 1;" : "=r"(ticket) : "l"(data) : "memory");
    else
        asm volatile("atom.acquire.gpu.add.s32 %0, [%1], 1;" : "=r"(ticket) : "l"(data) : "memory");
    for (int i = 0; ticket == gridDim.x - 1 && i < gridDim.x; i++)
        data[1] += unset[i];
}

// clean <<<3, 40>>>(0) --seed 3
// error[race] <<<2, 1>>>(1)
// error[deadlock] <<<2, 1>>>(2)
__global__ void ordered_lock(int *data, int *unset, int n)
{
    int free = 0;
    while (!__nv_atomic_compare_exchange_n(data, &free, 1, true, ACQUIRE, RELAXED, DEVICE))
        free = 0;
    data[1]++;
    if (n == 0)
        __nv_atomic_store_n(data, 0, __NV_ATOMIC_SEQ_CST);
    else if (n == 1)
        __nv_atomic_store_n(data, 0, RELAXED);
}

// error[deadlock] <<<1, 32>>>(0)
__global__ void hopeless_acquire(int *data, int *unset, int n)
{
    for (int seen = 0; !seen;)
        asm volatile("ld.global.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(data));
}

// A fence that is for shared memory publishes nothing in global memory.
// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
__global__ void restricted_fence(int *data, int *unset, int n)
{
    __shared__ int staged;
    int *const payload = n ? &data[1] : &staged;
    if (threadIdx.x == 0) {
        *payload = 42;
        asm volatile("fence.release.sync_restrict::shared::cta.cluster;");
        __nv_atomic_store_n(data, 1, RELAXED, DEVICE);
    } else {
        while (!__nv_atomic_load_n(data, ACQUIRE, DEVICE)) {
        }
        unset[0] = *payload + 1;
    }
}

// clean <<<1, 2>>>(0)
// error[race] <<<1, 2>>>(1)
// error[uninitialized] <<<1, 2>>>(2)
// error[misaligned] <<<1, 2>>>(3)
// error[invalid-pointer] <<<1, 2>>>(4)
__global__ void atomic_load_misused(int *data, int *unset, int n)
{
    __shared__ float2 pair;
    int4 seen;
    if (threadIdx.x == 1 && n == 1)
        data[2] = 1;
    else if (threadIdx.x == 1)
        __nv_atomic_store_n(&data[2], 1, RELAXED);
    else if (n == 4)
        pair = {}, atomicAdd(&pair, float2{1, 2});
    else
        __nv_atomic_load((int4 *)(n == 2 ? unset : n == 3 ? data + 2 : data), &seen, RELAXED);
}

// The first thread's atomic comes after the other block's, but does not stand in for it.
// clean <<<2, 2>>>(0)
// error[race] <<<2, 2>>>(1)
__global__ void block_takes_over(int *data, int *unset, int n)
{
    while (blockIdx.x == 1 && threadIdx.x <= !n && !__nv_atomic_load_n(data, ACQUIRE, DEVICE)) {
    }
    if (blockIdx.x == 1 && threadIdx.x == 1)
        while (__nv_atomic_load_n(&data[2], RELAXED, BLOCK) == 0) {
        }
    if (blockIdx.x == 1 || threadIdx.x == 0)
        atomicAdd_block(&data[1], 1);
    if (blockIdx.x == 1)
        __nv_atomic_store_n(&data[2], 1, RELAXED, BLOCK);
    else if (threadIdx.x == 0)
        __nv_atomic_store_n(data, 1, RELEASE, DEVICE);
}

#undef RELAXED
#undef ACQUIRE
#undef RELEASE
#undef BLOCK
#undef CLUSTER
#undef DEVICE

// The block that arrives last loads its own count.
// clean <<<2, 1>>>(1)
// error[race] <<<2, 1>>>(0)
__global__ void barrier_of_blocks(int *data, int *unset, int n)
{
    data[1 + blockIdx.x] = 1;
    asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(data) : "memory");
    while (__nv_atomic_load_n(data, __NV_ATOMIC_RELAXED) < 2) {
    }
    if (n)
        __threadfence();
    unset[blockIdx.x] = data[2 - blockIdx.x];
}
