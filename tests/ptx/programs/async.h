// One-line spellings of the asynchronous instructions. They are macros, so that a finding cites the
// line that uses one.
#pragma once
#include <stdint.h>

#define SHARED(pointer) ((uint32_t)__cvta_generic_to_shared(pointer))
#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
#define COUNTED ".mbarrier::complete_tx::bytes"

#define INIT(barrier, count)                                                                       \
    PTX("mbarrier.init.shared.b64 [%0], %1;", "r"(SHARED(barrier)), "r"(count))
#define INVAL(barrier) PTX("mbarrier.inval.shared.b64 [%0];", "r"(SHARED(barrier)))
#define ARRIVE(barrier) PTX("mbarrier.arrive.shared.b64 _, [%0];", "r"(SHARED(barrier)))
#define EXPECT(barrier, bytes)                                                                     \
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(SHARED(barrier)),                 \
        "r"((int)(bytes)))
#define TRY(done, barrier, parity)                                                                 \
    asm volatile(                                                                                  \
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }" \
        : "=r"(done)                                                                               \
        : "r"(SHARED(barrier)), "r"(parity)                                                        \
        : "memory")
#define WAIT(barrier, parity)                                                                      \
    PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; "  \
        "}",                                                                                       \
        "r"(SHARED(barrier)), "r"(parity))

#define LOAD(to, from, bytes, barrier)                                                             \
    PTX("cp.async.bulk.shared::cluster.global" COUNTED " [%0], [%1], %2, [%3];", "r"(SHARED(to)),  \
        "l"(from), "r"((int)(bytes)), "r"(SHARED(barrier)))
#define STORE(to, from, bytes)                                                                     \
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;", "l"(to), "r"(SHARED(from)), \
        "r"((int)(bytes)))
#define LOAD_2D(to, map, x, y, barrier)                                                            \
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COUNTED " [%0], [%1, {%2, %3}], [%4];",   \
        "r"(SHARED(to)), "l"(map), "r"(x), "r"(y), "r"(SHARED(barrier)))
#define STORE_2D(map, x, y, from)                                                                  \
    PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];", "l"(map),   \
        "r"(x), "r"(y), "r"(SHARED(from)))
#define COMMIT() PTX("cp.async.bulk.commit_group;")
#define FINISH_STORES() PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;")
#define PROXY_FENCE() PTX("fence.proxy.async.shared::cta;")
#define CLUSTER_SYNC() PTX("barrier.cluster.arrive; barrier.cluster.wait;")

static __device__ inline uint32_t in_rank(const void *shared, unsigned rank)
{
    uint32_t address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(SHARED(shared)), "r"(rank));
    return address;
}

// A wait that cannot hang the GPU that records its results.
static __device__ inline void wait_bounded(uint64_t *barrier, int parity)
{
    const long long start = clock64();
    for (int done = 0; !done;) {
        TRY(done, barrier, parity);
        if (!done && clock64() - start > 1LL << 31)
            __trap();
    }
}

static inline uint32_t hash_of(const void *bytes, size_t count, uint32_t hash = 2166136261U)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 16777619U;
    return hash;
}
