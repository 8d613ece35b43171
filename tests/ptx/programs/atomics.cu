// Each form of atom, red, ld and st with an order, and each atomic builtin, on special and random
// operands. Prints a hash of the results and of the memory for each. With an argument it prints
// every case instead. nvcc builds it with -arch=sm_90.
#include <cstdio>
#include <cstring>
#include <initializer_list>

typedef unsigned long long u64;

union __align__(16) cell
{
    unsigned char b[16];
    unsigned short h[8];
    unsigned r[4];
    u64 l[2];
    float f[4];
    double d[2];
    int i[4];
    long long q[2];
    float2 f2;
    float4 f4;
    int4 whole;
};

struct trial {
    cell memory, operand, result;
};

enum { SPECIALS = 16, THREADS = SPECIALS * SPECIALS, BLOCKS = 5 };

#define ARGUMENTS(c, m) : "=" #c(d.m[0]) : "l"(p), #c(b.m[0]) : "memory"
#define ATOM(text, c, m) X(text, asm volatile("atom." text " %0, [%1], %2;" ARGUMENTS(c, m)))
#define RED(text, c, m)                                                                            \
    X("red " text, asm volatile("red." text " [%0], %1;" ::"l"(p), #c(b.m[0]) : "memory"))
#define BOTH(text, c, m) ATOM(text, c, m) RED(text, c, m)
#define CAS(text, c, m) X(text, asm volatile("atom." text " %0, [%1], %2, 77;" ARGUMENTS(c, m)))
#define MOVE(load, store, c, m)                                                                    \
    X(load, asm volatile(load " %0, [%1];" ARGUMENTS(c, m)))                                       \
    X(store, asm volatile(store " [%0], %1;" ::"l"(p), #c(b.m[0]) : "memory"))

#define OUT2(c, m) "=" #c(d.m[0]), "=" #c(d.m[1])
#define OUT4(c, m) OUT2(c, m), "=" #c(d.m[2]), "=" #c(d.m[3])
#define OUT8(c, m) OUT4(c, m), "=" #c(d.m[4]), "=" #c(d.m[5]), "=" #c(d.m[6]), "=" #c(d.m[7])
#define IN2(c, m) "l"(p), #c(b.m[0]), #c(b.m[1])
#define IN4(c, m) IN2(c, m), #c(b.m[2]), #c(b.m[3])
#define IN8(c, m) IN4(c, m), #c(b.m[4]), #c(b.m[5]), #c(b.m[6]), #c(b.m[7])
#define RESULTS2 " {%0, %1}, [%2]"
#define RESULTS4 " {%0, %1, %2, %3}, [%4]"
#define RESULTS8 " {%0, %1, %2, %3, %4, %5, %6, %7}, [%8]"
#define AFTER2 ", {%3, %4};"
#define AFTER4 ", {%5, %6, %7, %8};"
#define AFTER8 ", {%9, %10, %11, %12, %13, %14, %15, %16};"
#define ALONE2 " [%0], {%1, %2};"
#define ALONE4 " [%0], {%1, %2, %3, %4};"
#define ALONE8 " [%0], {%1, %2, %3, %4, %5, %6, %7, %8};"
#define VECTOR(text, n, c, m)                                                                      \
    X(text, asm volatile("atom." text RESULTS##n AFTER##n                                          \
                         : OUT##n(c, m)                                                            \
                         : IN##n(c, m)                                                             \
                         : "memory"))                                                              \
    X("red " text, asm volatile("red." text ALONE##n ::IN##n(c, m) : "memory"))
#define MOVE_VECTOR(text, n, c, m)                                                                 \
    X("ld " text, asm volatile("ld.acquire." text RESULTS##n ";"                                   \
                               : OUT##n(c, m)                                                      \
                               : "l"(p)                                                            \
                               : "memory"))                                                        \
    X("st " text, asm volatile("st.release." text ALONE##n ::IN##n(c, m) : "memory"))
#define WIDE(text, operands)                                                                       \
    X(text, asm volatile("{ .reg .b128 d, b, c; mov.b128 b, {%3, %4}; mov.b128 c, {%4, %3};"       \
                         "mov.b128 d, {%3, %3};" text " " operands "; mov.b128 {%0, %1}, d; }"     \
                         : OUT2(l, l)                                                              \
                         : IN2(l, l)                                                               \
                         : "memory"))

#define ORDER __NV_ATOMIC_ACQ_REL
#define FETCH(name, m)                                                                             \
    X("fetch_" #name " " #m, d.m[0] = __nv_atomic_fetch_##name(&p->m[0], b.m[0], ORDER))           \
    X(#name " " #m,                                                                                \
      __nv_atomic_##name(&p->m[0], b.m[0], __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE))
#define LOAD_STORE(m)                                                                              \
    X("load_n " #m, d.m[0] = __nv_atomic_load_n(&p->m[0], __NV_ATOMIC_CONSUME))                    \
    X("store_n " #m,                                                                               \
      __nv_atomic_store_n(&p->m[0], b.m[0], __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_THREAD))
#define COMPARE(m)                                                                                 \
    X("compare_exchange_n " #m, d = b;                                                             \
      d.b[15] = __nv_atomic_compare_exchange_n(&p->m[0], &d.m[0], 77, false, ORDER,                \
                                               __NV_ATOMIC_ACQUIRE))

// clang-format off
#define IN_ANY_SPACE                                                                               \
    BOTH("and.b32", r, r) BOTH("relaxed.or.b32", r, r) BOTH("release.cta.xor.b32", r, r)           \
    BOTH("sys.and.b64", l, l) BOTH("cluster.or.b64", l, l) BOTH("xor.relaxed.gpu.b64", l, l)       \
    BOTH("inc.u32", r, r) BOTH("dec.u32", r, r) BOTH("min.u32", r, r) BOTH("min.s32", r, r)        \
    BOTH("min.u64", l, l) BOTH("min.s64", l, l) BOTH("max.u32", r, r) BOTH("max.s32", r, r)        \
    BOTH("max.u64", l, l) BOTH("max.s64", l, l) BOTH("add.u32", r, r) BOTH("add.s32", r, r)        \
    BOTH("add.u64", l, l) BOTH("add.f32", f, f) BOTH("add.f64", d, d)                              \
    BOTH("add.noftz.f16", h, h) BOTH("add.noftz.bf16", h, h) ATOM("acquire.exch.b32", r, r)        \
    ATOM("acq_rel.sys.exch.b64", l, l) CAS("cas.b16", h, h) CAS("acquire.cta.cas.b32", r, r)       \
    CAS("release.sys.cas.b64", l, l) WIDE("atom.exch.b128", "d, [%2], b")                          \
    WIDE("atom.acq_rel.sys.cas.b128", "d, [%2], b, c") WIDE("ld.acquire.gpu.b128", "d, [%2]")      \
    WIDE("st.release.sys.b128", "[%2], b") MOVE("ld.relaxed.cta.u8", "st.relaxed.cta.u8", r, r)    \
    MOVE("ld.acquire.gpu.s8", "st.release.gpu.b8", h, h)                                           \
    MOVE("ld.relaxed.sys.s16", "st.relaxed.sys.b16", r, r)                                         \
    MOVE("ld.acquire.cluster.s32", "st.release.cluster.s32", l, l)                                 \
    MOVE("ld.relaxed.gpu.f32", "st.relaxed.gpu.f32", f, f)                                         \
    MOVE("ld.acquire.sys.f64", "st.release.sys.f64", d, d) MOVE_VECTOR("gpu.v4.u8", 4, r, r)       \
    MOVE_VECTOR("gpu.v2.s16", 2, r, r) MOVE_VECTOR("cta.v4.f32", 4, f, f)                          \
    MOVE_VECTOR("sys.v2.u64", 2, l, l) FETCH(add, i) FETCH(add, l) FETCH(add, f) FETCH(add, d)     \
    FETCH(sub, r) FETCH(sub, l) FETCH(sub, f) FETCH(sub, d) FETCH(and, i) FETCH(or, l)             \
    FETCH(xor, r) FETCH(min, i) FETCH(min, l) FETCH(max, r) FETCH(max, q) LOAD_STORE(b)            \
    LOAD_STORE(h) LOAD_STORE(i) LOAD_STORE(q) COMPARE(h) COMPARE(i) COMPARE(l)                     \
    X("exchange_n", d.q[0] = __nv_atomic_exchange_n(&p->q[0], b.q[0], ORDER))                      \
    X("load", __nv_atomic_load(p, &d, __NV_ATOMIC_ACQUIRE))                                        \
    X("store", __nv_atomic_store(&p->f[0], &b.f[0], __NV_ATOMIC_RELEASE))                          \
    X("exchange", __nv_atomic_exchange(p, &b, &d, ORDER))                                          \
    X("compare_exchange", cell c = {}; d = b; d.b[15] = __nv_atomic_compare_exchange(p, &d, &c,    \
      true, __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED))                                             \
    X("atomicExch", d = atomicExch(p, b))                                                          \
    X("atomicCAS", d.whole = atomicCAS_block(&p->whole, b.whole, make_int4(1, 2, 3, 4)))

#define NARROW_VECTORS(op)                                                                         \
    VECTOR(op ".noftz.v2.f16", 2, h, h) VECTOR(op ".noftz.v8.f16", 8, h, h)                        \
    VECTOR(op ".noftz.v4.bf16", 4, h, h) VECTOR(op ".noftz.v2.f16x2", 2, r, r)                     \
    VECTOR(op ".noftz.v4.bf16x2", 4, r, r)
#define HINTED(text, operands)                                                                     \
    X(text, asm volatile("{ .reg .b64 c; createpolicy.fractional.L2::evict_last.b64 c;" text       \
                         " " operands ", c; }"                                                     \
                         : "+r"(d.r[0])                                                            \
                         : "l"(p), "r"(b.r[0])                                                     \
                         : "memory"))

// On shared memory, the code that ptxas 13.0 makes for a pair through a generic address adds the
// low half to both.
#define IN_GLOBAL                                                                                  \
    BOTH("add.noftz.f16x2", r, r) BOTH("add.noftz.bf16x2", r, r)                                   \
    VECTOR("global.add.v2.f32", 2, f, f) VECTOR("release.gpu.v4.f32.add", 4, f, f)                 \
    NARROW_VECTORS("add") NARROW_VECTORS("global.min") NARROW_VECTORS("max")                       \
    MOVE("ld.mmio.relaxed.sys.global.u32", "st.mmio.relaxed.sys.global.u32", r, r)                 \
    HINTED("atom.global.add.L2::cache_hint.u32", "%0, [%1], %2")                                   \
    HINTED("red.global.max.L2::cache_hint.s32", "[%1], %2")                                        \
    HINTED("ld.acquire.gpu.global.L1::evict_last.L2::cache_hint.L2::128B.b32", "%0, [%1]")         \
    HINTED("st.release.gpu.global.L1::no_allocate.L2::cache_hint.b32", "[%1], %2")                 \
    X("atomicAdd float2", d.f2 = atomicAdd(&p->f2, b.f2))                                          \
    X("atomicAdd float4", d.f4 = atomicAdd_system(&p->f4, b.f4))                                   \
    X("fences", asm volatile("membar.cta; membar.gl; membar.sys; fence.sc.cta; fence.cluster;"     \
      "fence.acq_rel.gpu; fence.acquire.sys; fence.release.cluster;"                               \
      "fence.mbarrier_init.release.cluster;"                                                       \
      "fence.acquire.sync_restrict::shared::cluster.cluster;"                                      \
      "fence.release.sync_restrict::shared::cta.cluster;"); __threadfence_cluster();               \
      __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST); d = *p)

#define IN_SHARED(text, c, m)                                                                      \
    X(text, asm volatile(text " %0, [%1], %2;"                                                     \
                         : "=" #c(d.m[0])                                                          \
                         : "r"((unsigned)__cvta_generic_to_shared(p)), #c(b.m[0])                  \
                         : "memory"))
#define BY_SHORT_ADDRESS                                                                           \
    IN_SHARED("atom.shared.add.f32", f, f)                                                         \
    IN_SHARED("atom.acq_rel.cta.shared::cta.inc.u32", r, r)                                        \
    IN_SHARED("atom.relaxed.cluster.shared::cluster.max.s64", l, l)
// clang-format on

__global__ void run(trial *trials, int form, bool in_shared)
{
    __shared__ cell staged[THREADS];
    trial *const mine = &trials[blockIdx.x * THREADS + threadIdx.x];
    cell *const p = in_shared ? &staged[threadIdx.x] : &mine->memory;
    cell b = mine->operand, d;
    d.l[0] = d.l[1] = 0;
    staged[threadIdx.x] = mine->memory;
    int at = 0;
#define X(name, ...)                                                                               \
    if (form == at++) {                                                                            \
        __VA_ARGS__;                                                                               \
    }
    IN_ANY_SPACE;
    IN_GLOBAL;
    BY_SHORT_ADDRESS;
#undef X
    mine->result = d;
    if (in_shared)
        mine->memory = *p;
}

// A block for each floating-point format has every pair of its special values. The last is random.
static cell operand(int block, int index, u64 *random)
{
    static const int widths[] = {16, 16, 32, 64}, fractions[] = {10, 7, 23, 52};
    cell value;
    for (int half = 0; half < 2; half++)
        value.l[half] = *random = *random * 6364136223846793005 + 1442695040888963407;
    if (block == BLOCKS - 1)
        return value;
    const u64 sign = 1ULL << (widths[block] - 1), normal = 1ULL << fractions[block];
    const u64 infinity = sign - normal, one = infinity >> 1 & infinity;
    const u64 magnitudes[] = {
        0, 1, normal + 1, one + 1, infinity - 1, infinity, infinity + 1, infinity + normal / 2 + 2};
    const u64 bits = magnitudes[index / 2] | (index % 2 ? sign : 0);
    for (int at = 0; at < 16; at += widths[block] / 8)
        memcpy(&value.b[at], &bits, widths[block] / 8);
    return value;
}

static void record(trial *device, int form, const char *name, bool in_shared, bool lists)
{
    static trial before[BLOCKS * THREADS], after[BLOCKS * THREADS];
    u64 random = 1, hash = 0;
    for (int i = 0; i < BLOCKS * THREADS; i++) {
        before[i].memory = operand(i / THREADS, i % SPECIALS, &random);
        before[i].operand = operand(i / THREADS, i / SPECIALS % SPECIALS, &random);
    }
    cudaMemcpy(device, before, sizeof before, cudaMemcpyHostToDevice);
    run<<<BLOCKS, THREADS>>>(device, form, in_shared);
    cudaMemcpy(after, device, sizeof after, cudaMemcpyDeviceToHost);
    for (int i = 0; i < BLOCKS * THREADS; i++) {
        const trial &end = after[i];
        for (u64 word : {end.memory.l[0], end.memory.l[1], end.result.l[0], end.result.l[1]})
            hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
        if (lists)
            printf("%s %d: %llx %llx -> %llx %llx\n", name, in_shared, before[i].memory.l[0],
                   end.operand.l[0], end.memory.l[0], end.result.l[0]);
    }
    printf("%08llx %s %s\n", hash >> 32, in_shared ? "shared" : "global", name);
}

int main(int argc, char **)
{
    trial *device;
    cudaMalloc(&device, BLOCKS * THREADS * sizeof *device);
    int form = 0;
#define X(name, ...)                                                                               \
    record(device, form, name, false, argc > 1), record(device, form++, name, true, argc > 1);
    IN_ANY_SPACE;
#undef X
#define X(name, ...) record(device, form++, name, false, argc > 1);
    IN_GLOBAL;
#undef X
#define X(name, ...) record(device, form++, name, true, argc > 1);
    BY_SHORT_ADDRESS;
    return cudaFree(device);
}
