// Correct uses of cp.async, mbarriers and bulk copies: each form, and the idioms of pipelines.
// Prints a hash of what each kernel leaves.
#include "async.h"

#include <cudaTypedefs.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>
#include <stdio.h>

enum { WORDS = 8192, STAGES = 2, TILE = 128 };

#define COPY(form, at, rest, ...)                                                                  \
    PTX("cp.async." form " [%0], [%1], " rest ";", "r"(SHARED(&tile[t][at])),                      \
        "l"(in + 32 * t + at), ##__VA_ARGS__)

__global__ void small_copies(const unsigned *in, unsigned *out)
{
    __shared__ __align__(16) unsigned tile[32][28];
    const unsigned t = threadIdx.x;
    uint64_t policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    COPY("ca.shared.global", 0, "4");
    COPY("ca.shared::cta.global.L2::64B", 1, "4, %2", "r"(t % 5));
    COPY("ca.shared.global", 2, "8, %2", "r"(t % 9));
    PTX("cp.async.commit_group;");
    COPY("cg.shared.global.L2::128B", 4, "16");
    COPY("cg.shared.global", 8, "16, %2", "r"(t % 17));
    COPY("cg.shared.global.L2::cache_hint", 12, "16, %2", "l"(policy));
    COPY("ca.shared.global.L2::cache_hint.L2::256B", 16, "16, %2, %3", "r"(t % 17), "l"(policy));
    PTX("{ .reg .pred p; setp.ne.u32 p, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, p; }",
        "r"(SHARED(&tile[t][20])), "l"(in + 4 * t), "r"(t % 2));
    PTX("cp.async.commit_group; cp.async.wait_group 1;");
    out[1024 + t] = tile[t][0] + tile[t][3];
    PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;", "r"(SHARED(&tile[t][24])), "l"(in + WORDS),
        "r"(0));
    PTX("cp.async.wait_all;");
    __syncwarp();
    for (int i = 0; i < 28; i++)
        out[28 * t + i] = tile[31 - t][i];
}

#define TEST(form, constraint, phase)                                                              \
    asm volatile("{ .reg .pred p; mbarrier." form ".b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"      \
                 : "=r"(*out++)                                                                    \
                 : "r"(SHARED(&barrier)), constraint(phase)                                        \
                 : "memory")
#define STATE(form, rest)                                                                          \
    asm volatile("mbarrier." form ".b64 %0, [%1]" rest ";"                                         \
                 : "=l"(state)                                                                     \
                 : "r"(SHARED(&barrier))                                                           \
                 : "memory")

__global__ void phases(const unsigned *, unsigned *out)
{
    __shared__ uint64_t barrier;
    uint64_t state;
    INIT(&barrier, 9);
    TEST("test_wait.parity.shared", "r", 0);
    TEST("test_wait.parity.shared", "r", 1);
    STATE("arrive.noComplete.shared", ", 2");
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(state));
    STATE("arrive_drop.noComplete.shared", ", 3");
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(state));
    STATE("arrive.release.cta.shared::cta", ", 2");
    STATE("arrive_drop.shared", "");
    TEST("test_wait.shared", "l", state);
    STATE("arrive.expect_tx.relaxed.cluster.shared::cta", ", 48");
    TEST("try_wait.shared", "l", state);
    PTX("mbarrier.expect_tx.relaxed.cta.b64 [%0], 16;", "l"(&barrier));
    PTX("mbarrier.complete_tx.shared.b64 [%0], 48;", "r"(SHARED(&barrier)));
    TEST("try_wait.parity.acquire.cluster.shared::cta", "r", 0);
    PTX("mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%0], 16;",
        "r"(SHARED(&barrier)));
    wait_bounded(&barrier, 0);
    TEST("test_wait.acquire.cta.shared", "l", state);
    TEST("test_wait.parity.relaxed.cta.shared", "r", 1);
    STATE("arrive.noComplete.shared", ", 4");
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(state));
    STATE("arrive_drop.expect_tx.shared", ", 0");
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.shared.b64 p, [%1], %2, 1000; selp.b32 %0, 1, 0, p; }"
        : "=r"(*out++)
        : "r"(SHARED(&barrier)), "l"(state)
        : "memory");
    INVAL(&barrier);
    barrier = 5;
    *out = (unsigned)barrier;
}

// The arrival comes only after the bounded wait has given up.
__global__ void gives_up(const unsigned *, unsigned *out)
{
    __shared__ __mbarrier_t barrier;
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, 1);
    __syncthreads();
    int tries = 0;
    while (threadIdx.x && tries < 100 && !__mbarrier_test_wait_parity(&barrier, false))
        tries++;
    __syncthreads();
    if (threadIdx.x == 0)
        __mbarrier_arrive(&barrier);
    wait_bounded(&barrier, 0);
    out[threadIdx.x] = tries;
}

__global__ void primitives(const unsigned *in, unsigned *out)
{
    __shared__ __mbarrier_t barrier;
    __shared__ unsigned tile[4][64];
    const unsigned t = threadIdx.x;
    if (t == 0)
        __mbarrier_init(&barrier, 64);
    __syncthreads();
    for (unsigned step = 0; step < 4; step++) {
        __pipeline_memcpy_async(&tile[step][t], in + 64 * step + t, 4);
        __pipeline_arrive_on(&barrier);
        if (step == 2 && t >= 32) {
            __mbarrier_arrive_and_drop(&barrier);
            break;
        }
        const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
        for (int tries = 0; !__mbarrier_try_wait(&barrier, token, 100); tries++)
            if (tries > 1 << 20)
                __trap();
        out[64 * step + t] = tile[step][(step < 3 ? 63 : 31) - t] + __mbarrier_maximum_count();
    }
    __syncthreads();
    if (t == 0)
        __mbarrier_inval(&barrier);
}

struct Pipeline {
    __align__(128) unsigned tiles[STAGES][TILE];
    uint64_t full[STAGES], empty[STAGES];
};

static __device__ void set_up(Pipeline &pipeline, int producers, int consumers)
{
    for (int stage = 0; threadIdx.x == 0 && stage < STAGES; stage++) {
        INIT(&pipeline.full[stage], producers);
        INIT(&pipeline.empty[stage], consumers);
    }
    PTX("fence.mbarrier_init.release.cluster;");
    __syncthreads();
}

// A warp of producers copies with cp.async, and never waits for its own copies.
__global__ void copying_producers(const unsigned *in, unsigned *out)
{
    __shared__ Pipeline pipeline;
    const unsigned t = threadIdx.x;
    unsigned sum = 0;
    set_up(pipeline, 32, 32);
    for (int step = 0; step < 9; step++) {
        const int stage = step % STAGES, parity = step / STAGES % 2;
        if (t < 32) {
            wait_bounded(&pipeline.empty[stage], parity ^ 1);
            PTX("cp.async.cg.shared.global [%0], [%1], 16;",
                "r"(SHARED(&pipeline.tiles[stage][4 * t])), "l"(in + TILE * step + 4 * t));
            PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];",
                "r"(SHARED(&pipeline.full[stage])));
        } else {
            wait_bounded(&pipeline.full[stage], parity);
            sum = 3 * sum + pipeline.tiles[stage][t];
            ARRIVE(&pipeline.empty[stage]);
        }
    }
    out[t] = sum;
}

// Each block multicasts half of every tile. All the producer's lanes wait and one copies; consumers
// peek at the next stage, and hand a stage back to both blocks with the default scope.
__global__ void __cluster_dims__(2) multicast(const unsigned *in, unsigned *out)
{
    enum { STEPS = 11, HALF = TILE / 2 };
    __shared__ Pipeline pipeline;
    const unsigned t = threadIdx.x, rank = blockIdx.x % 2;
    unsigned sum = 0;
    set_up(pipeline, 1, 2 * 2);
    PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
    for (int step = 0; t < 32 && step < STEPS + STAGES; step++) {
        const int stage = step % STAGES;
        wait_bounded(&pipeline.empty[stage], step / STAGES % 2 ^ 1);
        if (t == 0 && step < STEPS) {
            EXPECT(&pipeline.full[stage], sizeof pipeline.tiles[0]);
            PTX("cp.async.bulk.shared::cluster.global" COUNTED
                ".multicast::cluster [%0], [%1], %2, [%3], %4;",
                "r"(SHARED(&pipeline.tiles[stage][HALF * rank])),
                "l"(in + TILE * (step + blockIdx.x / 2) + HALF * rank), "n"(4 * HALF),
                "r"(SHARED(&pipeline.full[stage])), "h"((uint16_t)3));
        }
    }
    for (int step = 0, is_ready = 0; t >= 32 && step < STEPS; step++) {
        const int stage = step % STAGES;
        if (!is_ready)
            wait_bounded(&pipeline.full[stage], step / STAGES % 2);
        sum = 3 * sum + pipeline.tiles[stage][t] + pipeline.tiles[stage][TILE - t];
        if (step + 1 < STEPS)
            TRY(is_ready, &pipeline.full[(step + 1) % STAGES], (step + 1) / STAGES % 2);
        __syncwarp();
        if (t % 32 < 2)
            PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];",
                "r"(in_rank(&pipeline.empty[stage], t % 32)));
    }
    out[96 * blockIdx.x + t] = sum;
}

// Each thread overwrites what was just copied, and the stores are double-buffered.
__global__ void in_place(const unsigned *, unsigned *out)
{
    __shared__ Pipeline pipeline;
    const unsigned t = threadIdx.x;
    set_up(pipeline, 1, 1);
    for (int step = 0; step < 6; step++) {
        unsigned *const own = out + TILE * (6 * blockIdx.x + step), *const tile =
                                                                        pipeline
                                                                            .tiles[step % STAGES];
        if (t == 0) {
            PTX("cp.async.bulk.wait_group.read 1;");
            PTX("cp.async.bulk.prefetch.L2.global [%0], 64;", "l"(own));
            LOAD(tile, own, 4 * TILE, &pipeline.full[0]);
            EXPECT(&pipeline.full[0], 4 * TILE);
        }
        wait_bounded(&pipeline.full[0], step % 2);
        own[t] = 0;
        tile[t] += t + step;
        if (step % 2)
            PTX("fence.proxy.async;");
        __syncthreads();
        if (t == 0) {
            if (step % 2 == 0)
                PTX("fence.proxy.async;");
            STORE(own, tile, 2 * TILE);
            COMMIT();
        }
    }
    PTX("fence.proxy.alias; fence.proxy.async.global; cp.async.bulk.wait_group.read 0;");
}

#define REDUCE(form)                                                                               \
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group." form " [%0], [%1], 512;",            \
        "l"(out += TILE), "r"(SHARED(tile)))

__global__ void reductions(const unsigned *in, unsigned *out)
{
    __shared__ __align__(16) unsigned tile[TILE];
    for (int i = 0; i < TILE; i++)
        tile[i] = in[i];
    PROXY_FENCE();
    REDUCE("add.u32");
    REDUCE("add.s32");
    REDUCE("add.u64");
    REDUCE("inc.u32");
    REDUCE("dec.u32");
    REDUCE("min.u32");
    REDUCE("min.s32");
    REDUCE("min.u64");
    REDUCE("min.s64");
    REDUCE("max.u32");
    REDUCE("max.s32");
    REDUCE("max.u64");
    REDUCE("max.s64");
    REDUCE("and.b32");
    REDUCE("or.b32");
    REDUCE("xor.b32");
    REDUCE("and.b64");
    REDUCE("or.b64");
    REDUCE("xor.b64");
    REDUCE("add.f32");
    REDUCE("add.f64");
    REDUCE("add.noftz.f16");
    REDUCE("add.noftz.bf16");
    REDUCE("min.f16");
    REDUCE("max.f16");
    REDUCE("min.bf16");
    REDUCE("max.bf16");
    FINISH_STORES();
}

#define PEER(at) "r"(in_rank(&mail[at], other)), "r"(in_rank(&full, other))
#define SEND(form, at) PTX("cp." form " [%0], [%2], 16, [%1];", PEER(at), "r"(SHARED(&own[at])))
#define TO_PEER "async.bulk.shared::cluster.shared::cta" COUNTED
#define RED(form, at, constraint, value)                                                           \
    PTX("red.async.relaxed.cluster.shared::cluster" COUNTED "." form " [%0], %2, [%1];", PEER(at), \
        constraint(value))
#define ST "st.async.weak.shared::cluster" COUNTED

__global__ void __cluster_dims__(2) to_peers(const unsigned *in, unsigned *out)
{
    __shared__ __align__(16) unsigned own[64], mail[64];
    __shared__ uint64_t full;
    const unsigned t = threadIdx.x, other = 1 - blockIdx.x, a = in[other], b = in[2 + other];
    const uint64_t wide = (uint64_t)a << 32 | b;
    own[t] = in[64 * other + t];
    mail[t] = in[128 + t];
    if (t == 0)
        INIT(&full, 1);
    PTX("fence.proxy.async;");
    CLUSTER_SYNC();
    if (t == 1) {
        PTX("mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], 208;",
            "r"(in_rank(&full, other)));
        SEND(TO_PEER, 0);
        SEND("reduce." TO_PEER ".add.u32", 4);
        SEND("reduce." TO_PEER ".min.s32", 8);
        SEND("reduce." TO_PEER ".inc.u32", 12);
        SEND("reduce." TO_PEER ".xor.b32", 16);
        SEND("reduce." TO_PEER ".add.u64", 20);
        SEND("reduce." TO_PEER ".max.u32", 24);
    } else if (t == 33) {
        PTX(ST ".v4.b32 [%0], {%2, %3, %3, %2}, [%1];", PEER(28), "r"(a), "r"(b));
        PTX(ST ".v2.b64 [%0], {%2, %3}, [%1];", PEER(32), "l"(wide), "l"(~wide));
        PTX(ST ".v2.f32 [%0], {%2, %3}, [%1];", PEER(36), "f"(1.5f), "f"(-2.0f));
        PTX(ST ".b64 [%0], %2, [%1];", PEER(38), "l"(wide));
        PTX(ST ".u32 [%0], %2, [%1];", PEER(40), "r"(a));
        RED("add.u32", 41, "r", a);
        RED("add.u64", 42, "l", wide);
        RED("min.s32", 44, "r", a);
        RED("max.u32", 45, "r", a);
        RED("inc.u32", 46, "r", a);
        RED("dec.u32", 47, "r", a);
        RED("and.b32", 48, "r", a);
        RED("or.b32", 49, "r", a);
        RED("xor.b32", 50, "r", a);
        RED("add.s32", 41, "r", b);
    }
    wait_bounded(&full, 0);
    out[64 * blockIdx.x + t] = mail[t];
    CLUSTER_SYNC();
}

__constant__ CUtensorMap constant_map;
__device__ CUtensorMap global_maps[2];

#define REPLACE(field, type, operands, ...)                                                        \
    PTX("tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " operands ";",         \
        "r"(SHARED(&draft)), ##__VA_ARGS__)

// Builds a map in zeroed shared memory, and changes another where it lies.
__global__ void made_maps(const unsigned *in, unsigned *out)
{
    __shared__ CUtensorMap draft;
    __shared__ __align__(1024) unsigned tile[2][TILE];
    __shared__ uint64_t full;
    ((unsigned *)&draft)[threadIdx.x] = 0;
    __syncwarp();
    if (threadIdx.x == 0) {
        REPLACE("global_address", "b64", "%1", "l"(in + 4));
        REPLACE("rank", "b32", "1");
        REPLACE("box_dim", "b32", "0, 16");
        REPLACE("box_dim", "b32", "1, 8");
        REPLACE("global_dim", "b32", "0, 22");
        REPLACE("global_dim", "b32", "1, 9");
        REPLACE("global_stride", "b64", "0, %1", "l"(96ULL));
        REPLACE("element_stride", "b32", "0, 1");
        REPLACE("element_stride", "b32", "1, 1");
        REPLACE("elemtype", "b32", "7");
        REPLACE("interleave_layout", "b32", "0");
        REPLACE("swizzle_mode", "b32", "2");
        REPLACE("fill_mode", "b32", "1");
        PTX("tensormap.replace.tile.global_address.global.b1024.b64 [%0], %1;",
            "l"(&global_maps[1]), "l"(out));
        PTX("fence.proxy.tensormap::generic.release.gpu;");
        INIT(&full, 1);
    }
    __syncwarp();
    PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
        "[%0], [%1], 128;",
        "l"(global_maps), "r"(SHARED(&draft)));
    for (int i = 0; i < 2; i++)
        PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;", "l"(&global_maps[i]));
    __syncwarp();
    if (threadIdx.x)
        return;
    PTX("prefetch.tensormap [%0];", "l"(&constant_map));
    EXPECT(&full, sizeof tile);
    LOAD_2D(tile[0], global_maps, 8, 2, &full);
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global.tile" COUNTED
        ".L2::cache_hint [%0], [%1, {4, 3}], [%2], %3;",
        "r"(SHARED(tile[1])), "l"(&constant_map), "r"(SHARED(&full)), "l"(0x1000000000000000ULL));
    wait_bounded(&full, 0);
    STORE_2D(&global_maps[1], 0, 0, tile[0]);
    STORE_2D(&global_maps[1], 16, 1, tile[1]);
    FINISH_STORES();
}

__global__ void __cluster_dims__(2) multicast_box(const unsigned *, unsigned *out)
{
    __shared__ __align__(128) unsigned tile[TILE];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        INIT(&full, 1);
        EXPECT(&full, sizeof tile);
    }
    CLUSTER_SYNC();
    if (threadIdx.x == 0 && blockIdx.x == 1)
        PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COUNTED
            ".multicast::cluster [%0], [%1, {-4, 1}], [%2], %3;",
            "r"(SHARED(tile)), "l"(&constant_map), "r"(SHARED(&full)), "h"((uint16_t)3));
    wait_bounded(&full, 0);
    out[TILE * blockIdx.x + threadIdx.x] = tile[threadIdx.x];
    CLUSTER_SYNC();
}

static unsigned words[WORDS], *in, *out;

static void make_maps()
{
    void *encode;
    cudaDriverEntryPointQueryResult found;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault,
                                     &found);
    CUtensorMap map;
    const cuuint64_t sizes[] = {40, 30}, strides[] = {160};
    const cuuint32_t box[] = {16, 8}, steps[] = {1, 1};
    const CUresult encoded = ((PFN_cuTensorMapEncodeTiled_v12000)encode)(
        &map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, out, sizes, strides, box, steps,
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
        CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    printf("maps %d %d %d\n", found, encoded, cuTensorMapReplaceAddress(&map, in));
    cudaMemcpyToSymbol(constant_map, &map, sizeof map);
    cudaMemcpyToSymbol(global_maps, &map, sizeof map, sizeof map);
}

static void show(const char *name, void (*kernel)(const unsigned *, unsigned *), int blocks,
                 int threads)
{
    static unsigned result[WORDS];
    cudaMemcpy(out, words + 1, sizeof words - 4, cudaMemcpyHostToDevice);
    kernel<<<blocks, threads>>>(in, out);
    const cudaError_t status = cudaMemcpy(result, out, sizeof words - 4, cudaMemcpyDeviceToHost);
    printf("%s %d %08x", name, status, hash_of(result, sizeof result));
    for (int i = 0; kernel == phases && i < 12; i++)
        printf(" %u", result[i]);
    printf("\n");
}

#define SHOW(kernel, blocks, threads) show(#kernel, kernel, blocks, threads)

int main()
{
    for (unsigned i = 0; i < WORDS; i++)
        words[i] = hash_of(&i, sizeof i) >> (i % 5 ? 0 : 12);
    cudaMalloc(&in, sizeof words);
    cudaMalloc(&out, sizeof words);
    cudaMemcpy(in, words, sizeof words, cudaMemcpyHostToDevice);
    make_maps();
    SHOW(small_copies, 1, 32);
    SHOW(gives_up, 1, 64);
    SHOW(primitives, 1, 64);
    SHOW(copying_producers, 1, 64);
    SHOW(in_place, 8, TILE);
    SHOW(reductions, 1, 1);
    SHOW(multicast, 8, 96);
    SHOW(multicast_box, 2, TILE);
    SHOW(to_peers, 2, 64);
    SHOW(made_maps, 1, 32);
    SHOW(phases, 1, 1);
}
