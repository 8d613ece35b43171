// wgmma and setmaxnreg. A kernel is correct if n is 0.
#define WGMMA_FENCE() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")
#define WGMMA_COMMIT() asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory")
#define WGMMA_WAIT(left) asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(left) : "memory")
#define PROXY_FENCE() asm volatile("fence.proxy.async.shared::cta;" ::: "memory")
#define WGMMA(w, x, y, z, a, b)                                                                    \
    asm volatile(                                                                                  \
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;"  \
        : "+f"(w), "+f"(x), "+f"(y), "+f"(z)                                                       \
        : "l"(a), "l"(b))

// 64 x 16 halves, of which the first 8 x 16 also serve as B.
struct __align__(128) group_tile
{
    uint4 rows[128];
};

__device__ uint64_t describe(const group_tile &tile, uint64_t stride = 256)
{
    return (__cvta_generic_to_shared(&tile) & 0x3ffff) >> 4 | 128 >> 4 << 16 | stride >> 4 << 32;
}

__device__ void fill(group_tile &tile)
{
    tile.rows[threadIdx.x % 128] = make_uint4(0x3c00, 0, 0, 0);
}

__device__ void publish(group_tile &tile)
{
    fill(tile);
    PROXY_FENCE();
    __syncthreads();
}

__device__ void multiply(float *d, uint64_t a, uint64_t b)
{
    WGMMA(d[0], d[1], d[2], d[3], a, b);
}

__device__ void multiply_and_wait(uint64_t a, uint64_t b)
{
    float d[4] = {};
    WGMMA_FENCE();
    multiply(d, a, b);
    WGMMA_COMMIT();
    WGMMA_WAIT(0);
}

// clean <<<1, 128>>>(0)
// error[warp-mask] <<<1, 128>>>(32)
// error[warp-mask] <<<1, 128>>>(1) --seed 3
// error[warp-mask] <<<1, 96>>>(0)
__global__ void part_of_a_warpgroup(int *data, int *unset, int n)
{
    if (threadIdx.x >= n) {
        WGMMA_FENCE();
        WGMMA_COMMIT();
    }
    __syncthreads();
}

// clean <<<1, 128>>>(0)
// error[out-of-bounds] <<<1, 128>>>(256)
__global__ void descriptor_leaves_its_tile(int *data, int *unset, int n)
{
    __shared__ group_tile tile, neighbour;
    fill(neighbour);
    publish(tile);
    multiply_and_wait(describe(tile, 256 + n), describe(tile));
}

// clean <<<1, 128>>>(0)
// error[api-misuse] <<<1, 128>>>(16)
__global__ void descriptor_of_each_warp(int *data, int *unset, int n)
{
    __shared__ group_tile tile;
    publish(tile);
    multiply_and_wait(describe(tile), describe(tile) + threadIdx.x / 32 * n);
}

// clean <<<1, 128>>>(0)
// error[race] <<<1, 128>>>(1)
// error[race] <<<1, 128>>>(2)
// error[uninitialized] <<<1, 128>>>(3)
__global__ void tile_is_not_ready(int *data, int *unset, int n)
{
    __shared__ group_tile tile;
    if (n != 3 || threadIdx.x != 100)
        fill(tile);
    if (n != 1)
        PROXY_FENCE();
    if (n != 2)
        __syncthreads();
    multiply_and_wait(describe(tile), describe(tile));
}

// A warp reads only its own rows of A.
// clean <<<1, 128>>>(0)
// clean <<<1, 128>>>(0) --seed 1
__global__ void warps_write_their_own_rows(int *data, int *unset, int n)
{
    __shared__ group_tile a, b;
    publish(b);
    fill(a);
    PROXY_FENCE();
    __syncwarp();
    multiply_and_wait(describe(a), describe(b));
}

// clean <<<1, 128>>>(0)
// error[race] <<<1, 128>>>(1)
// error[race] <<<1, 128>>>(2)
__global__ void tile_is_overwritten(int *data, int *unset, int n)
{
    __shared__ group_tile tile;
    float d[4] = {};
    publish(tile);
    WGMMA_FENCE();
    multiply(d, describe(tile), describe(tile));
    WGMMA_COMMIT();
    if (n != 1)
        WGMMA_WAIT(0);
    if (n != 2)
        __syncthreads();
    fill(tile);
    WGMMA_WAIT(0);
}

// clean <<<1, 128>>>(0)
// error[race] <<<1, 128>>>(1)
// error[race] <<<1, 128>>>(2)
// error[race] <<<1, 128>>>(3)
// error[uninitialized] <<<1, 128>>>(4)
__global__ void step_is_left_out(int *data, int *unset, int n)
{
    __shared__ group_tile tile;
    float d[4];
    publish(tile);
    for (int i = 0; n != 4 && i < 4; i++)
        d[i] = 0;
    if (n != 1)
        WGMMA_FENCE();
    multiply(d, describe(tile), describe(tile));
    if (n != 2)
        WGMMA_COMMIT();
    WGMMA_WAIT(1);
    if (n != 3)
        WGMMA_WAIT(0);
}

__device__ void pin(float &sum)
{
    asm volatile("" : "+f"(sum)::"memory");
}

__device__ float largest(const float *d)
{
    return fmaxf(d[1], d[2]);
}

// The older product's sums may be used while the newer one is in flight, though they are equal.
// clean <<<1, 128>>>(0)
// error[race] <<<1, 128>>>(1)
// error[race] <<<1, 128>>>(2)
// error[race] <<<1, 128>>>(3)
__global__ void sums_in_an_array(int *data, int *unset, int n)
{
    __shared__ group_tile tile;
    __align__(8) float d[2][4] = {};
    publish(tile);
    WGMMA_FENCE();
    for (int i = 0; i < 2; i++) {
        multiply(d[i], describe(tile), describe(tile));
        multiply(d[i], describe(tile), describe(tile));
        WGMMA_COMMIT();
    }
    for (float &sum : d[1])
        pin(sum);
    const float copy = d[1][3];
    WGMMA_WAIT(1);
    data[threadIdx.x] = largest(d[n == 1]);
    ((float *)data)[threadIdx.x] = d[n == 2][2];
    ((float2 *)unset)[threadIdx.x] = *(float2 *)d[n == 3];
    WGMMA_WAIT(0);
    data[threadIdx.x] = copy;
}

// clean <<<1, 128>>>(0)
// error[race] <<<1, 128>>>(1)
// error[race] <<<1, 128>>>(2)
__global__ void sums_in_scalars(int *data, int *unset, int n)
{
    __shared__ group_tile tile;
    float w = 0, x = 0, y = 0, z = 0, previous = 0;
    publish(tile);
    for (int i = 0; i < 3; i++) {
        WGMMA_FENCE();
        WGMMA(w, x, y, z, describe(tile), describe(tile));
        if (n != 2)
            WGMMA_COMMIT();
        WGMMA_WAIT(1);
        data[threadIdx.x] = 2 * (n ? y : previous);
        previous = y;
    }
    WGMMA_WAIT(0);
    data[threadIdx.x] = w + x + y + z;
}

template <int count> __device__ void raise_registers()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}

// clean <<<1, 384>>>(0)
// error[deadlock] <<<1, 384>>>(1)
// error[api-misuse] <<<1, 384>>>(2)
// error[api-misuse] <<<1, 384>>>(3)
// error[warp-mask] <<<1, 384>>>(4)
__global__ void shares_of_registers(int *data, int *unset, int n)
{
    if (threadIdx.x >= 128)
        n == 1 ? raise_registers<240>() : raise_registers<232>();
    else if (n != 4 || threadIdx.x < 32)
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (n == 2)
        raise_registers<100>();
    if (n == 3)
        raise_registers<32>();
}

__device__ void await_phase(uint64_t *barrier)
{
    asm volatile(
        "{ .reg .pred p; again: mbarrier.try_wait.parity.b64 p, [%0], 0; @!p bra again; }" ::"l"(
            barrier)
        : "memory");
}

// One thread frees the tile for its whole warpgroup, as CUTLASS's pipelines do. A warp that skips
// the product also holds up the producer, which is no news.
// clean <<<1, 160>>>(0)
// clean <<<1, 160>>>(0) --seed 3
// error[race] <<<1, 160>>>(1)
// error[warp-mask] <<<1, 160>>>(2)
__global__ void one_thread_frees_a_stage(int *data, int *unset, int n)
{
    __shared__ group_tile tile;
    __shared__ uint64_t empty, full;
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.b64 [%0], 1; mbarrier.init.b64 [%1], 1;" ::"l"(&empty),
                     "l"(&full));
    if (threadIdx.x < 128)
        fill(tile);
    PROXY_FENCE();
    __syncthreads();
    if (threadIdx.x == 128) {
        await_phase(&empty);
        asm volatile("mbarrier.arrive.expect_tx.b64 _, [%0], 1024;" ::"l"(&full));
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
                     "[%1], 1024, [%2];" ::"r"((unsigned)__cvta_generic_to_shared(&tile)),
                     "l"(data), "r"((unsigned)__cvta_generic_to_shared(&full)));
        await_phase(&full);
    } else if (threadIdx.x < 128) {
        float d[4] = {};
        WGMMA_FENCE();
        if (n != 2 || threadIdx.x >= 32)
            multiply(d, describe(tile), describe(tile));
        WGMMA_COMMIT();
        if (n != 1)
            WGMMA_WAIT(0);
        if (threadIdx.x == 127)
            asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(&empty));
        WGMMA_WAIT(0);
    }
}

// Halves travel in integer registers.
// clean <<<1, 128>>>(0)
// error[race] <<<1, 128>>>(1)
// error[api-misuse] <<<1, 128>>>(2)
__global__ void sums_in_halves(int *data, int *unset, int n)
{
    __shared__ group_tile tile;
    unsigned d[2];
    publish(tile);
    WGMMA_FENCE();
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %3, 0; wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 "
        "{%0,%1}, %2, %2, p, 1, 1, 0, 0; }"
        : "+r"(d[0]), "+r"(d[1])
        : "l"(describe(tile)), "r"((int)(n == 2 && threadIdx.x == 5)));
    WGMMA_COMMIT();
    if (n != 1)
        WGMMA_WAIT(0);
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;"
                 : "=r"(data[threadIdx.x])
                 : "r"(d[1]));
    WGMMA_WAIT(0);
}
