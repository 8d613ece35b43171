// Every form of named barrier, of cluster instruction and of shared address, used correctly.
#include <cooperative_groups.h>
#include <cstdio>

namespace cg = cooperative_groups;

enum { MOST_THREADS = 2048 };
__device__ unsigned results[MOST_THREADS];

__device__ void record(unsigned value)
{
    unsigned &mine = results[cg::this_grid().thread_rank()];
    mine = mine * 31 + value;
}

__device__ void record(dim3 value)
{
    record(value.x + 16 * value.y + 256 * value.z);
}

static void show(const char *name)
{
    static unsigned got[MOST_THREADS], zeros[MOST_THREADS];
    const cudaError_t status = cudaMemcpyFromSymbol(got, results, sizeof got);
    cudaMemcpyToSymbol(results, zeros, sizeof zeros);
    unsigned hash = 0;
    for (unsigned value : got)
        hash = hash * 16777619 + value;
    printf("%s: %s %08x\n", name, cudaGetErrorName(status), hash);
}

#define RUN(kernel, ...) (kernel<<<__VA_ARGS__>>>(), show(#kernel))

// The offset and the rank. The bits between them are cuemu's own.
__device__ unsigned true_bits(size_t address)
{
    return address & 0xf03ffff;
}

__global__ void __cluster_dims__(2) offsets()
{
    __shared__ int4 first[3];
    __shared__ __align__(128) char second[16];
    extern __shared__ __align__(256) char dynamic[];
    const void *const all[] = {first, second, dynamic};
    first[0].x = second[0] = dynamic[0] = 1;
    for (const void *pointer : all) {
        const size_t address = __cvta_generic_to_shared(pointer);
        if (blockIdx.x == 1)
            printf("at %#x, generic %#x, back %d\n", true_bits(address),
                   (unsigned)(size_t)pointer & 0xffff,
                   __cvta_shared_to_generic(address) == pointer);
    }
}

__constant__ int constants[2] = {3, 4};

__global__ void other_spaces()
{
    int local[2] = {5, 6};
    record(*(int *)__cvta_constant_to_generic(__cvta_generic_to_constant(constants) + 4));
    record(*(int *)__cvta_local_to_generic(__cvta_generic_to_local(local) + 4 * threadIdx.x));
}

#define EXCHANGE(partner, ...)                                                                     \
    cells[threadIdx.x] = threadIdx.x * ++turn;                                                     \
    __VA_ARGS__;                                                                                   \
    record(cells[threadIdx.x ^ (partner)]);                                                        \
    __syncthreads()

__global__ void waits()
{
    __shared__ unsigned cells[128];
    unsigned turn = 0;
    const unsigned pair = 1 + threadIdx.x / 64;
    EXCHANGE(127, asm volatile("bar.sync 0;" ::: "memory"));
    EXCHANGE(127, asm volatile("bar.cta.sync 15;" ::: "memory"));
    EXCHANGE(127, asm volatile("barrier.sync 0, 128;" ::: "memory"));
    EXCHANGE(127, asm volatile("barrier.cta.sync.aligned 3;" ::: "memory"));
    EXCHANGE(127, __barrier_sync(2));
    EXCHANGE(63, asm volatile("bar.sync %0, %1;" ::"r"(pair), "r"(64) : "memory"));
    EXCHANGE(63, asm volatile("barrier.cta.sync %0, 64;" ::"r"(pair) : "memory"));
    EXCHANGE(63, __barrier_sync_count(pair, 64));
    EXCHANGE(31, __barrier_sync_count(1 + threadIdx.x / 32, 32));
    EXCHANGE(127, if (threadIdx.x < 32) asm volatile("bar.sync 0;" ::
                                                         : "memory");
             else __syncthreads());
    EXCHANGE(63, if (threadIdx.x % 2) __barrier_sync_count(pair, 64);
             else asm volatile("barrier.sync %0, 64;" ::"r"(pair)
                               : "memory"));
}

#define REDUCE(text)                                                                               \
    asm volatile(                                                                                  \
        "{ .reg .pred p, q; setp.ne.u32 p, %1, 0; setp.ne.u32 q, 0, 0; mov.u32 %0, 0; " text       \
        "; @q mov.u32 %0, 1; }"                                                                    \
        : "=&r"(result)                                                                            \
        : "r"(vote), "r"(1 + threadIdx.x / 64)                                                     \
        : "memory");                                                                               \
    record(result)

// The last warp is ragged, and counts as a whole one.
__global__ void reductions()
{
    for (unsigned limit : {0, 1, 64, 70, 128}) {
        const unsigned vote = threadIdx.x < limit;
        unsigned result;
        REDUCE("bar.red.popc.u32 %0, 0, p");
        REDUCE("bar.cta.red.popc.u32 %0, %2, 64, !p");
        REDUCE("barrier.red.popc.aligned.u32 %0, 5, !p");
        REDUCE("barrier.cta.red.popc.u32 %0, %2, 64, p");
        REDUCE("bar.red.and.pred q, 0, p");
        REDUCE("bar.red.or.pred q, %2, 64, p");
        REDUCE("barrier.red.or.pred q, 7, !p");
        REDUCE("barrier.red.and.aligned.pred q, %2, 64, p");
    }
}

// One warp fills two stages in turn, and two others empty them. A fourth has nothing to do.
__global__ void producer_and_consumers()
{
    enum { TURNS = 6, FULL = 1, EMPTY = 3 };
    __shared__ unsigned stages[2][32];
    const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    for (unsigned turn = 0; warp < 3 && turn < TURNS; turn++) {
        const unsigned stage = turn % 2;
        if (warp == 0) {
            if (turn >= 2)
                asm volatile("bar.sync %0, 96;" ::"r"(EMPTY + stage) : "memory");
            stages[stage][lane] = turn * 100 + lane;
            asm volatile("bar.arrive %0, 96;" ::"r"(FULL + stage) : "memory");
        } else {
            asm volatile("barrier.sync.aligned %0, 96;" ::"r"(FULL + stage) : "memory");
            record(stages[stage][(lane + warp) % 32]);
            if (turn + 2 < TURNS)
                asm volatile("barrier.cta.arrive %0, 96;" ::"r"(EMPTY + stage) : "memory");
        }
    }
}

#define REGISTER(name)                                                                             \
    asm("mov.u32 %0, %%" name ";" : "=r"(value));                                                  \
    record(value)
#define AXES(name)                                                                                 \
    REGISTER(name ".x");                                                                           \
    REGISTER(name ".y");                                                                           \
    REGISTER(name ".z")

__device__ void record_places()
{
    unsigned value;
    AXES("clusterid");
    AXES("nclusterid");
    AXES("cluster_ctaid");
    AXES("cluster_nctaid");
    REGISTER("cluster_ctarank");
    REGISTER("cluster_nctarank");
    asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(value));
    record(value);
    const cg::cluster_group cluster = cg::this_cluster();
    const cg::grid_group grid = cg::this_grid();
    for (dim3 axes : {cluster.block_index(), cluster.thread_index(), cluster.dim_blocks(),
                      cluster.dim_threads(), grid.dim_clusters(), grid.cluster_index()})
        record(axes);
    for (unsigned number : {cluster.block_rank(), cluster.thread_rank(), cluster.num_blocks(),
                            cluster.num_threads(), cluster.size()})
        record(number);
    record(grid.num_clusters());
    record(grid.cluster_rank());
    cluster.sync();
}

__global__ void __cluster_dims__(3, 2) flat_places()
{
    record_places();
}

__global__ void __cluster_dims__(2, 2, 2) solid_places()
{
    record_places();
}

__global__ void places_without_clusters()
{
    record_places();
}

__device__ unsigned spaces_of(const void *pointer)
{
    unsigned in_cluster;
    asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }"
        : "=r"(in_cluster)
        : "l"(pointer));
    return in_cluster << 16 | __isClusterShared(pointer) << 12 | __isCtaShared(pointer) << 8 |
           __isShared(pointer) << 4 | __isGlobal(pointer);
}

__global__ void __cluster_dims__(4) addresses()
{
    __shared__ unsigned cells[8];
    const cg::cluster_group cluster = cg::this_cluster();
    const unsigned own = __cvta_generic_to_shared(&cells[1]);
    cells[1] = 10 + blockIdx.x;
    cluster.sync();
    for (unsigned rank = 0; rank < 4; rank++) {
        unsigned near, ranks[3];
        size_t wide, back;
        unsigned *generic, *converted;
        asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(near) : "r"(own), "r"(rank));
        asm("mapa.shared::cluster.u64 %0, %1, %2;" : "=l"(wide) : "l"((size_t)own), "r"(rank));
        asm("mapa.u64 %0, %1, %2;" : "=l"(generic) : "l"(&cells[1]), "r"(rank));
        asm("cvta.shared::cluster.u64 %0, %1;" : "=l"(converted) : "l"(wide));
        asm("cvta.to.shared::cluster.u64 %0, %1;" : "=l"(back) : "l"(generic));
        asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(ranks[0]) : "r"(near));
        asm("getctarank.shared::cluster.u64 %0, %1;" : "=r"(ranks[1]) : "l"(wide));
        asm("getctarank.u64 %0, %1;" : "=r"(ranks[2]) : "l"(generic));
        if (blockIdx.x == 6)
            printf("rank %u: %#x %#x %#x, ranks %u %u %u %u, own %d %d, same %d %d, spaces %05x, "
                   "holds %u\n",
                   rank, true_bits(near), true_bits(wide), true_bits(back), ranks[0], ranks[1],
                   ranks[2], cluster.query_shared_rank(generic), near == own, generic == &cells[1],
                   converted == generic,
                   cluster.map_shared_rank(generic, 3) == cluster.map_shared_rank(&cells[1], 3),
                   spaces_of(generic), *generic);
    }
    record(spaces_of(results));
    record(true_bits(__cluster_map_shared_multicast(cells, 5).x) +
           __cluster_map_shared_multicast(cells, 5).y);
    cluster.sync();
}

#define PASS_ON(...)                                                                               \
    *next = *own + ++turn;                                                                         \
    __VA_ARGS__;                                                                                   \
    record(*own = *inbox);                                                                         \
    cluster.sync()

__global__ void __cluster_dims__(4) ring()
{
    extern __shared__ unsigned boxes[];
    const cg::cluster_group cluster = cg::this_cluster();
    unsigned turn = 0, *const own = &boxes[blockDim.x + threadIdx.x],
             *const inbox = &boxes[threadIdx.x];
    unsigned *const next = cluster.map_shared_rank(&boxes[blockDim.x - 1 - threadIdx.x],
                                                   (cluster.block_rank() + 1) % 4);
    *own = cg::this_grid().thread_rank();
    asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::
                     : "memory");
    PASS_ON(asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"));
    PASS_ON(asm volatile(
        "barrier.cluster.arrive.release.aligned; barrier.cluster.wait.acquire.aligned;" ::
            : "memory"));
    PASS_ON(__threadfence(); __cluster_barrier_arrive_relaxed(); __cluster_barrier_wait());
    PASS_ON(__cluster_barrier_arrive(); __syncthreads(); __cluster_barrier_wait());
    PASS_ON(cluster.barrier_wait(cluster.barrier_arrive()));
    PASS_ON(cg::sync(cluster));
}

// Whole warps leave early, and no longer hold any barrier that is for all.
__global__ void __cluster_dims__(2) early_exits()
{
    __shared__ unsigned total;
    if (threadIdx.x >= 32 * (1 + blockIdx.x % 2))
        return;
    if (threadIdx.x == 0)
        total = 0;
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    atomicAdd(cg::cluster_group::map_shared_rank(&total, !cg::cluster_group::block_rank()),
              threadIdx.x);
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait; bar.sync 0;" ::: "memory");
    record(total);
}

int main()
{
    RUN(offsets, 2, 1, 16);
    RUN(other_spaces, 1, 2);
    RUN(waits, 2, 128);
    RUN(reductions, 2, 100);
    RUN(producer_and_consumers, 2, 128);
    RUN(flat_places, dim3(6, 4, 2), dim3(3, 2));
    RUN(solid_places, dim3(4, 6, 4), dim3(2, 1, 2));
    RUN(places_without_clusters, dim3(3, 2, 2), 2);
    RUN(addresses, 8, 1);
    RUN(ring, 12, 96, 2 * 96 * sizeof(unsigned));
    RUN(early_exits, 4, 96);
}
