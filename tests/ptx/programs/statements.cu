// Moves, loads, stores, warp instructions and special registers, and what asm statements do with
// their text and operands. statements.recorded is what a GPU prints.
#include <cstdint>
#include <cstdio>

typedef unsigned long long u64;
enum { MOST = 160, THREADS = 64 };

__device__ u64 hashes[MOST];
__device__ const char *names[MOST];
__device__ __align__(16) unsigned char bytes[THREADS][32];
__constant__ uint32_t table[4] = {11, 22, 33, 44};

struct Notes {
    int count;
    __device__ void operator()(const char *name, u64 value)
    {
        if (threadIdx.x == 0)
            names[count] = name;
        atomicAdd(&hashes[count++], (value ^ value >> 29) * (threadIdx.x * 0x9e3779b97f4a7c16 + 1));
    }
};

// %0 is the result; %1 and %2 are 32 bits, %3 is 64, and %4 points to 32 bytes of the thread's own.
#define FORM(text)                                                                                 \
    asm volatile("{ .reg .pred p; .reg .b8 c<4>; .reg .b16 h<4>; .reg .b32 r<4>; .reg .b64 w<2>;"  \
                 ".reg .f32 f<4>; .reg .f64 d<2>;" text "; }"                                      \
                 : "=l"(out)                                                                       \
                 : "r"(x), "r"(lane), "l"(wide), "l"(own)                                          \
                 : "memory");                                                                      \
    note(text, out)
#define R0(text) FORM(text "; cvt.u64.u32 %0, r0")
#define WITH_P(text) FORM(text "; selp.b32 r1, 1, 0, p; mov.b64 %0, {r0, r1}")
#define ODD "and.b32 r2, %1, 0x100; setp.ne.u32 p, r2, 0;"

#define PARAMETERS Notes &note, uint32_t x, uint32_t lane, u64 wide, void *own, u64 out = 0

__device__ void moves(PARAMETERS)
{
    FORM("mov.b32 {h0, h1}, %1; mov.b64 %0, {h1, h0, h0, h1}");
    FORM("mov.b64 {h0, h1, h2, h3}, %3; mov.b32 r0, {h3, h0}; mov.b64 %0, {r0, %1}");
    R0("mov.b32 {c0, c1, c2, c3}, %1; mov.b32 r0, {c3, c1, c0, c2}");
    R0("mov.b32 {h0, _}, %1; mov.b16 {c0, c1}, h0; mov.b16 h1, {c1, c0}; mov.b32 r0, {h1, h0}");
    FORM("{ .reg .b128 q; mov.b128 q, {%3, 7}; mov.b128 {w0, w1}, q; } add.u64 %0, w0, w1");
    FORM("{ .reg .v2 .b32 v; mov.v2.b32 v, {%1, %2}; mov.b64 %0, {v.y, v.r}; } mov.u32 r0, 0");
    R0("mov.f32 f0, 0f7fc00001; mov.b32 r0, f0");
    R0("mov.f32 f0, -1.1e-3; mov.b32 r0, f0");
    FORM("mov.f64 d0, 0d3ff8000000000001; mov.b64 %0, d0");
    FORM("mov.f64 d0, 1.5 * 2.0 - 0.25; mov.b64 %0, d0");
    FORM("mov.u64 %0, (3 + 4 * 5 << 2 | 1) - (7 > 3 ? 010 : 0b11) + WARP_SZ + ~0x0fU / 3");
    FORM("mov.s64 %0, (-7 / 2) * (-64 >> 3) + !5 + (1 && 2)");
    WITH_P("mov.pred p, 1; mov.u32 r0, -1");
}

__device__ void accesses(PARAMETERS)
{
    FORM(
        "st.global.v2.u64 [%4], {%3, %3}; st.v4.b32 [%4 + 16], {%1, %2, -1, 5}; ld.u64 %0, [%4+8]");
    FORM("ld.global.s8 %0, [%4 + 3]");
    FORM("ld.global.ca.u16 %0, [%4 + 2 * 3]");
    FORM("ld.weak.global.cs.s32 %0, [%4 + 4]");
    FORM("ld.global.cv.v2.u32 {r0, r1}, [%4 + 16]; mov.b64 %0, {r1, r0}");
    FORM("ld.volatile.v4.u16 {h0, h1, h2, h3}, [%4]; mov.b64 %0, {h3, h1, h2, h0}");
    FORM("ld.global.L1::evict_last.L2::64B.v4.s8 {h0, h1, h2, h3}, [%4]; mov.b64 %0, {h0, h1, h2, "
         "h3}");
    FORM("st.global.wt.u8 [%4 + 1], %2; st.volatile.global.v2.u16 [%4 + 4], {9, 8}; ld.lu.u64 %0, "
         "[%4]");
    FORM("mov.b32 f0, %1; st.cg.v2.f32 [%4], {f0, 0f40000000}; ld.f64 d0, [%4]; mov.b64 %0, d0");
    FORM("{ .reg .b128 q; ld.b128 q, [%4 + 16]; st.b128 [%4], q; } ld.global.u64 %0, [%4]");
    FORM("createpolicy.fractional.L2::evict_last.b64 w0, 0.5; st.global.L2::cache_hint.u32 [%4], "
         "%2, w0;"
         "ld.global.L2::cache_hint.u64 %0, [%4], w0");
    FORM("prefetch.global.L2 [%4]; prefetchu.L1 [%4]; cvta.to.global.u64 w0, %4; cvta.global.u64 "
         "w1, w0;"
         "sub.u64 %0, w1, %4");
    FORM("{ .local .align 8 .b8 mine[16]; st.local.u64 [mine + 8], %3; cvta.local.u64 w0, mine;"
         "isspacep.local p, w0; ld.u32 r0, [w0 + 12]; selp.b32 r1, 1, 0, p; mov.b64 %0, {r0, r1}; "
         "} mov.u32 r0, 0");
    WITH_P("isspacep.global p, %4; mov.u32 r0, 0");

    __shared__ uint32_t tile[THREADS];
    own = &tile[threadIdx.x];
    R0("cvta.to.shared.u64 w0, %4; cvt.u32.u64 r1, w0; st.shared.u32 [r1], %1; ld.shared::cta.u32 "
       "r0, [w0]");
    WITH_P("cvta.to.shared.u64 w0, %4; cvta.shared.u64 w1, w0; isspacep.shared p, w1; ld.u32 r0, "
           "[w1]");
    own = (void *)&table[2];
    WITH_P("isspacep.const p, %4; cvta.to.const.u64 w0, %4; ld.const.u32 r0, [w0 + -4]");
    R0("mov.u32 r0, %%aggr_smem_size");
    R0("mov.u32 r0, %%total_smem_size; mov.u32 r1, %%dynamic_smem_size; mov.u32 r2, %%nwarpid;"
       "mad.lo.u32 r0, r0, 4096, r1; mad.lo.u32 r0, r0, 100, r2");
}

__device__ void warps(PARAMETERS)
{
    WITH_P("shfl.sync.up.b32 r0|p, %1, 3, 0, -1");
    WITH_P("shfl.sync.up.b32 r0|p, %1, 2, 0x1800, -1");
    WITH_P("shfl.sync.up.b32 r0|p, %1, 1, 9, -1");
    WITH_P("shfl.sync.down.b32 r0|p, %1, 5, 31, -1");
    WITH_P("shfl.down.sync.b32 r0|p, %1, 33, 0x101f, -1");
    WITH_P("shfl.sync.down.b32 r0|p, %1, 4, 20, -1");
    WITH_P("shfl.sync.bfly.b32 r0|p, %1, 12, 0x181f, -1");
    WITH_P("shfl.sync.idx.b32 r0|p, %1, %1, 0x1c1f, -1");
    WITH_P("shfl.sync.idx.b32 r0|p, %1, %1, 11, -1");
    R0("mov.b32 f0, %1; shfl.sync.bfly.b32 f1, f0, 1, 31, 0xffffffff; mov.b32 r0, f1");
    R0(ODD "vote.sync.ballot.b32 r0, !p, -1");
    WITH_P(ODD "vote.ballot.sync.b32 r0, p, -1; vote.sync.all.pred p, p, -1");
    WITH_P(ODD "mov.u32 r0, 0; vote.sync.any.pred p, p, -1");
    WITH_P("setp.lt.u32 p, %2, 40; mov.u32 r0, 0; vote.sync.uni.pred p, p, -1");
    R0("and.b32 r1, %1, 0x30; match.any.sync.b32 r0, r1, -1");
    WITH_P("shr.u64 w0, %3, 63; match.all.sync.b64 r0|p, w0, -1");
    WITH_P("match.all.sync.b32 r0|p, 7, -1");
    R0("redux.sync.add.s32 r0, %1, -1");
    R0("redux.sync.min.s32 r0, %1, -1");
    R0("redux.sync.max.u32 r0, %1, -1");
    R0("redux.sync.xor.b32 r0, %1, -1");
    R0("or.b32 r1, %1, 0xf0f; redux.sync.and.b32 r0, r1, -1; redux.sync.or.b32 r1, %2, -1; add.u32 "
       "r0, r0, r1");
    WITH_P("elect.sync r0|p, -1");
    WITH_P("mov.u32 r0, 99; setp.ge.u32 p, %2, 12; @p elect.sync r0|p, 0xfffff000");
    R0("bar.warp.sync -1; nanosleep.u32 10; activemask.b32 r0");
}

template <int OFFSET> __device__ uint32_t load_at(const void *base)
{
    uint32_t value;
    asm volatile("ld.u32 %0, [%1 + %2 * 4 + 4];" : "=r"(value) : "l"(base), "n"(OFFSET) : "memory");
    return value;
}

__device__ __forceinline__ uint32_t add_first(uint32_t a, uint32_t b)
{
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

__device__ __forceinline__ uint32_t add_next(uint32_t a)
{
    asm volatile("addc.u32 %0, %0, 0;" : "+r"(a));
    return a;
}

__device__ void statements(PARAMETERS)
{
    R0("mov.u32 r0, 1; and.b32 r1, %1, 7; LOOP: setp.eq.u32 p, r1, 0; @p bra.uni DONE;"
       "{ .reg .b32 r0; mov.u32 r0, 5; } mul.lo.u32 r0, r0, 3; sub.u32 r1, r1, 1; bra LOOP; DONE: "
       "mov.u32 r1, 0");
    R0("rem.u32 r1, %2, 3; mov.u32 r0, 0; WAYS: .branchtargets A, B, C; brx.idx r1, WAYS;"
       "A: add.u32 r0, r0, 1; B: add.u32 r0, r0, 10; C: add.u32 r0, r0, 100");
    note("constant in an address", load_at<3>(own));
    const uint32_t low = add_first(x, x * 77);
    note("carry between functions", (u64)add_next(lane) << 32 | low);

    uint32_t chosen, values[2] = {x, lane};
    asm volatile("{ .reg .pred %is_low; .reg .f32 held;");
    asm volatile("setp.lt.u32 %is_low, %0, 9; mov.b32 held, %1;" ::"r"(lane), "r"(x));
    __syncthreads();
    asm volatile("mov.b32 %0, held; @!%is_low mov.u32 %0, 3; }" : "=r"(chosen));
    note("registers between statements", chosen);

    int at = 0;
    asm volatile(R"(add.u32 %0, %0, 1; // a raw string
                   )"
                 : "+r"(values[at++]));
    note("an operand's effect happens twice", (u64)values[0] * 4 + at);
    asm volatile("ld.global.L2::%2B.u32 %0, [%1];" : "=r"(chosen) : "l"(own), "n"(128) : "memory");
    note("constant in a word", chosen);
}

struct Words {
    int items[4];
};

__global__ void all(const __grid_constant__ Words words)
{
    Notes note = {0};
    const uint32_t x = (threadIdx.x + 1) * 2654435761u, lane = threadIdx.x % 32;
    const u64 wide = x * 0xfedcba9876543211;
    moves(note, x, lane, wide, bytes[threadIdx.x]);
    accesses(note, x, lane, wide, bytes[threadIdx.x]);
    warps(note, x, lane, wide, bytes[threadIdx.x]);
    statements(note, x, lane, wide, bytes[threadIdx.x]);
    const void *const parameter = words.items + lane % 4;
    note("spaces of a parameter", __isGridConstant(parameter) | __isLocal(parameter) << 1 |
                                      __isGlobal(parameter) << 2 | __isConstant(parameter) << 3 |
                                      __isGridConstant(bytes[lane]) << 4);
    __syncthreads();
    for (int i = 0; threadIdx.x == 0 && names[i]; i++)
        printf("%016llx %.70s\n", hashes[i], names[i]);
}
