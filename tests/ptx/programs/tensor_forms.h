/* tensor_forms.h - the matrix instructions that tensor_cores.cu runs.
 *
 * Each list calls FORM(type of A, type of B, type of C, instruction, operands).
 */

/* The registers of a warp's instruction: C and D, then A, then B. */
#define D1 "{%0}"
#define D2 "{%0,%1}"
#define D4 "{%0,%1,%2,%3}"
#define D8 "{%0,%1,%2,%3,%4,%5,%6,%7}"
#define A1 "{%8}"
#define A2 "{%8,%9}"
#define A4 "{%8,%9,%10,%11}"
#define A8 "{%8,%9,%10,%11,%12,%13,%14,%15}"
#define B1 "{%16}"
#define B2 "{%16,%17}"
#define B4 "{%16,%17,%18,%19}"
#define B8 "{%16,%17,%18,%19,%20,%21,%22,%23}"
#define REGISTERS(d, a, b, c) D##d "," A##a "," B##b "," D##c

#define MMA(shape, more, a, b, c, na, nb, nc)                                                      \
    FORM(a, b, c, "mma.sync.aligned." #shape ".row.col" more "." #c "." #a "." #b "." #c,          \
         REGISTERS(nc, na, nb, nc))
#define MMA_QUADS(layouts, d, c, nd, nc)                                                           \
    FORM(f16, f16, c, "mma.sync.aligned.m8n8k4." layouts "." #d ".f16.f16." #c,                    \
         REGISTERS(nd, 2, 2, nc))
#define MMA_FP8(shape, na, nb)                                                                     \
    MMA(shape, "", e4m3, e4m3, f32, na, nb, 4)                                                     \
    MMA(shape, "", e4m3, e5m2, f32, na, nb, 4)                                                     \
    MMA(shape, "", e5m2, e5m2, f32, na, nb, 4)                                                     \
    MMA(shape, "", e4m3, e4m3, f16, na, nb, 2)                                                     \
    MMA(shape, "", e5m2, e4m3, f16, na, nb, 2)
#define MMA_INTEGER(shape, s, u, na, nb, nc)                                                       \
    MMA(shape, "", s, u, s32, na, nb, nc)                                                          \
    MMA(shape, ".satfinite", s, s, s32, na, nb, nc)                                                \
    MMA(shape, ".satfinite", u, s, s32, na, nb, nc)                                                \
    MMA(shape, ".satfinite", u, u, s32, na, nb, nc)
#define MMA_BITS(shape, na, nb, nc)                                                                \
    FORM(b1, b1, s32, "mma.sync.aligned." #shape ".row.col.s32.b1.b1.s32.xor.popc",                \
         REGISTERS(nc, na, nb, nc))                                                                \
    FORM(b1, b1, s32, "mma.sync.aligned." #shape ".row.col.s32.b1.b1.s32.and.popc",                \
         REGISTERS(nc, na, nb, nc))
#define WMMA_HALF(layouts, shape, d, c, nd, nc)                                                    \
    FORM(f16, f16, c, "wmma.mma.sync.aligned." layouts "." #shape "." #d "." #c,                   \
         REGISTERS(nd, 8, 8, nc))
#define WMMA(layouts, shape, more, a, c, na, nb, nc)                                               \
    FORM(a, a, c, "wmma.mma.sync.aligned." layouts "." #shape "." #c "." #a "." #a "." #c more,    \
         REGISTERS(nc, na, nb, nc))
#define WMMA_SHAPE(shape, na, nb, bytes_a, bytes_b)                                                \
    WMMA_HALF("row.col", shape, f32, f32, 8, 8)                                                    \
    WMMA_HALF("col.row", shape, f16, f16, 4, 4)                                                    \
    WMMA_HALF("row.row", shape, f32, f16, 8, 4)                                                    \
    WMMA_HALF("col.col", shape, f16, f32, 4, 8)                                                    \
    WMMA("row.col", shape, "", bf16, f32, na, nb, 8)                                               \
    WMMA("col.row", shape, "", bf16, f32, na, nb, 8)                                               \
    WMMA("row.col", shape, "", u8, s32, bytes_a, bytes_b, 8)                                       \
    WMMA("col.row", shape, ".satfinite", s8, s32, bytes_a, bytes_b, 8)

#define PRODUCTS                                                                                   \
    MMA_QUADS("row.col", f32, f32, 8, 8)                                                           \
    MMA_QUADS("col.row", f32, f32, 8, 8)                                                           \
    MMA_QUADS("row.col", f16, f16, 4, 4)                                                           \
    MMA_QUADS("col.col", f16, f16, 4, 4)                                                           \
    MMA_QUADS("row.row", f32, f16, 8, 4)                                                           \
    MMA(m16n8k8, "", f16, f16, f32, 2, 1, 4)                                                       \
    MMA(m16n8k8, "", f16, f16, f16, 2, 1, 2)                                                       \
    MMA(m16n8k16, "", f16, f16, f32, 4, 2, 4)                                                      \
    MMA(m16n8k16, "", f16, f16, f16, 4, 2, 2)                                                      \
    MMA(m16n8k8, "", bf16, bf16, f32, 2, 1, 4)                                                     \
    MMA(m16n8k16, "", bf16, bf16, f32, 4, 2, 4)                                                    \
    MMA(m16n8k4, "", tf32, tf32, f32, 2, 1, 4)                                                     \
    MMA(m16n8k8, "", tf32, tf32, f32, 4, 2, 4)                                                     \
    MMA_FP8(m16n8k16, 2, 1)                                                                        \
    MMA_FP8(m16n8k32, 4, 2)                                                                        \
    MMA_INTEGER(m8n8k16, s8, u8, 1, 1, 2)                                                          \
    MMA_INTEGER(m16n8k16, s8, u8, 2, 1, 4)                                                         \
    MMA_INTEGER(m16n8k32, s8, u8, 4, 2, 4)                                                         \
    MMA_INTEGER(m8n8k32, s4, u4, 1, 1, 2)                                                          \
    MMA_INTEGER(m16n8k32, s4, u4, 2, 1, 4)                                                         \
    MMA_INTEGER(m16n8k64, s4, u4, 4, 2, 4)                                                         \
    MMA_BITS(m8n8k128, 1, 1, 2)                                                                    \
    MMA_BITS(m16n8k128, 2, 1, 4)                                                                   \
    MMA_BITS(m16n8k256, 4, 2, 4)                                                                   \
    WMMA_SHAPE(m16n16k16, 4, 4, 2, 2)                                                              \
    WMMA_SHAPE(m32n8k16, 8, 2, 4, 1)                                                               \
    WMMA_SHAPE(m8n32k16, 2, 8, 1, 4)                                                               \
    WMMA("row.col", m16n16k8, "", tf32, f32, 4, 4, 8)                                              \
    WMMA("col.row", m16n16k8, "", tf32, f32, 4, 4, 8)                                              \
    WMMA("row.col", m8n8k32, "", u4, s32, 1, 1, 2)                                                 \
    WMMA("row.col", m8n8k32, ".satfinite", s4, s32, 1, 1, 2)                                       \
    FORM(b1, b1, s32, "wmma.mma.xor.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32",             \
         REGISTERS(2, 1, 1, 2))                                                                    \
    FORM(b1, b1, s32, "wmma.mma.and.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32",             \
         REGISTERS(2, 1, 1, 2))

#define DOUBLE_PRODUCTS                                                                            \
    MMA(m8n8k4, "", f64, f64, f64, 1, 1, 2)                                                        \
    MMA(m8n8k4, ".rm", f64, f64, f64, 1, 1, 2)                                                     \
    MMA(m16n8k4, "", f64, f64, f64, 2, 1, 4)                                                       \
    MMA(m16n8k8, ".rp", f64, f64, f64, 4, 2, 4)                                                    \
    MMA(m16n8k16, ".rn", f64, f64, f64, 8, 4, 4)                                                   \
    MMA(m16n8k16, ".rz", f64, f64, f64, 8, 4, 4)                                                   \
    WMMA("row.col", m8n8k4, "", f64, f64, 1, 1, 2)                                                 \
    WMMA("col.row", m8n8k4, ".rz", f64, f64, 1, 1, 2)

/* These move the registers of D. %8 is a matrix, %9 its short address, %10 its stride, and %11 and
 * %12 are the two addresses of this lane's row. */
#define MOVE(instruction, operands) FORM(b1, b1, b1, instruction, operands)
#define ROWS(count, more)                                                                          \
    MOVE("ldmatrix.sync.aligned.m8n8.x" #count more ".shared.b16", D##count ",[%12]")              \
    MOVE("stmatrix.sync.aligned.m8n8.x" #count more ".shared.b16", "[%12]," D##count)
#define LOAD(role, shape, type, count)                                                             \
    MOVE("wmma.load." #role ".sync.aligned.row." #shape "." #type, D##count ",[%8],%10")           \
    MOVE("wmma.load." #role ".sync.aligned.col." #shape ".shared." #type, D##count ",[%9],%10")
#define SUMS(shape, type, count)                                                                   \
    LOAD(c, shape, type, count)                                                                    \
    MOVE("wmma.store.d.sync.aligned.row." #shape ".shared." #type, "[%9]," D##count ",%10")        \
    MOVE("wmma.store.d.sync.aligned.col." #shape "." #type, "[%8]," D##count)
#define MOVES_OF_SHAPE(shape, na, nb, bytes_a, bytes_b)                                            \
    LOAD(a, shape, f16, 8)                                                                         \
    LOAD(b, shape, f16, 8)                                                                         \
    LOAD(a, shape, bf16, na)                                                                       \
    LOAD(b, shape, bf16, nb)                                                                       \
    LOAD(a, shape, s8, bytes_a)                                                                    \
    LOAD(b, shape, u8, bytes_b)                                                                    \
    SUMS(shape, f16, 4)                                                                            \
    SUMS(shape, f32, 8)                                                                            \
    LOAD(c, shape, s32, 8)

#define MOVES                                                                                      \
    ROWS(1, "")                                                                                    \
    ROWS(2, "")                                                                                    \
    ROWS(4, "")                                                                                    \
    ROWS(1, ".trans")                                                                              \
    ROWS(2, ".trans")                                                                              \
    ROWS(4, ".trans")                                                                              \
    MOVE("ldmatrix.sync.aligned.x4.trans.m8n8.b16", D4 ",[%11]")                                   \
    MOVE("stmatrix.sync.aligned.x2.m8n8.b16", "[%11]," D2)                                         \
    MOVE("movmatrix.sync.aligned.m8n8.trans.b16", "%0,%1")                                         \
    MOVES_OF_SHAPE(m16n16k16, 4, 4, 2, 2)                                                          \
    MOVES_OF_SHAPE(m32n8k16, 8, 2, 4, 1)                                                           \
    MOVES_OF_SHAPE(m8n32k16, 2, 8, 1, 4)                                                           \
    LOAD(a, m16n16k8, tf32, 4)                                                                     \
    LOAD(b, m16n16k8, tf32, 4)                                                                     \
    SUMS(m16n16k8, f32, 8)                                                                         \
    SUMS(m8n8k32, s32, 2)                                                                          \
    SUMS(m8n8k128, s32, 2)                                                                         \
    MOVE("wmma.load.a.sync.aligned.col.m8n32k16.u8", D1 ",[%8]")                                   \
    MOVE("wmma.load.b.sync.aligned.row.m32n8k16.s8", D1 ",[%8]")                                   \
    MOVE("wmma.load.a.sync.aligned.row.m16n16k16.f16", D8 ",[%8],0")                               \
    MOVE("wmma.load.a.sync.aligned.row.m8n8k32.s4", D1 ",[%8],%10")                                \
    MOVE("wmma.load.b.sync.aligned.col.m8n8k32.u4", D1 ",[%8]")                                    \
    MOVE("wmma.load.a.sync.aligned.row.m8n8k128.b1", D1 ",[%8],256")                               \
    MOVE("wmma.load.b.sync.aligned.col.m8n8k128.b1", D1 ",[%8]")

#define DOUBLE_MOVES LOAD(a, m8n8k4, f64, 1) LOAD(b, m8n8k4, f64, 1) SUMS(m8n8k4, f64, 2)

/* A warpgroup's product has A's registers and the descriptors after the sums. Those of 8 to 32
 * columns share one statement's operands. */
#define SUMS2 D2
#define SUMS4 D4
#define SUMS6 "{%0,%1,%2,%3,%4,%5}"
#define SUMS8 D8
#define SUMS12 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11}"
#define SUMS16 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15}"
#define IN_REGISTERS ",{%16,%17,%18,%19},%21,"
#define IN_MEMORY ",%20,%21,"
#define WGMMA(shape, more, a, b, d, count, rest)                                                   \
    FORM(a, b, d, "wgmma.mma_async.sync.aligned." #shape "." #d "." #a "." #b more,                \
         SUMS##count rest)

/* The first four are run again with each of several descriptors. */
#define GROUP_PRODUCTS                                                                             \
    WGMMA(m64n32k16, "", f16, f16, f32, 16, IN_MEMORY "1,1,1,0,0")                                 \
    WGMMA(m64n32k16, "", f16, f16, f32, 16, IN_MEMORY "1,1,1,1,1")                                 \
    WGMMA(m64n32k16, "", bf16, bf16, f32, 16, IN_REGISTERS "1,1,1,0")                              \
    WGMMA(m64n24k16, "", bf16, bf16, f32, 12, IN_REGISTERS "1,1,1,1")                              \
    WGMMA(m64n8k16, "", f16, f16, f32, 4, IN_REGISTERS "0,-1,1,0")                                 \
    WGMMA(m64n8k16, "", f16, f16, f16, 2, IN_REGISTERS "1,1,-1,0")                                 \
    WGMMA(m64n24k16, "", f16, f16, f16, 6, IN_MEMORY "0,1,1,1,0")                                  \
    WGMMA(m64n16k16, "", bf16, bf16, f32, 8, IN_MEMORY "1,-1,-1,0,1")                              \
    WGMMA(m64n8k8, "", tf32, tf32, f32, 4, IN_REGISTERS "1,1,1")                                   \
    WGMMA(m64n16k8, "", tf32, tf32, f32, 8, IN_MEMORY "1,-1,1")                                    \
    WGMMA(m64n8k32, "", e4m3, e4m3, f32, 4, IN_REGISTERS "1,1,1")                                  \
    WGMMA(m64n8k32, "", e5m2, e5m2, f32, 4, IN_REGISTERS "1,1,1")                                  \
    WGMMA(m64n16k32, "", e4m3, e5m2, f32, 8, IN_MEMORY "0,1,-1")                                   \
    WGMMA(m64n8k32, "", e4m3, e4m3, f16, 2, IN_REGISTERS "1,1,1")                                  \
    WGMMA(m64n16k32, "", e5m2, e4m3, f16, 4, IN_MEMORY "1,1,1")                                    \
    WGMMA(m64n8k32, "", s8, u8, s32, 4, IN_REGISTERS "1")                                          \
    WGMMA(m64n8k32, ".satfinite", s8, s8, s32, 4, IN_REGISTERS "1")                                \
    WGMMA(m64n24k32, ".satfinite", u8, s8, s32, 12, IN_MEMORY "1")                                 \
    WGMMA(m64n32k32, "", u8, u8, s32, 16, IN_MEMORY "0")                                           \
    WGMMA(m64n8k256, ".and.popc", b1, b1, s32, 4, IN_REGISTERS "1")                                \
    WGMMA(m64n16k256, ".and.popc", b1, b1, s32, 8, IN_MEMORY "1")

#define TEN(t)                                                                                     \
    ",%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9"
#define SUMS128                                                                                    \
    "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9" TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8)       \
        TEN(9) TEN(10) TEN(11) ",%120,%121,%122,%123,%124,%125,%126,%127}"

#define WIDE_GROUP_PRODUCTS                                                                        \
    WGMMA(m64n256k16, "", bf16, bf16, f32, 128, ",%128,%129,1,1,1,0,0")                            \
    WGMMA(m64n256k16, "", f16, f16, f32, 128, ",%128,%129,1,1,1,1,1")
