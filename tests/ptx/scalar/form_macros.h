/* form_macros.h - how forms.h spells many forms of an instruction in one line.
 *
 * A line is a chain: lists of types, then the opcode and lists of modifiers, then the operands.
 *     REALS(ROUND, "add", FTZ, BINARY)
 * Each list takes the name of the next step, and expands it once for each of its members.
 */

/* ---- A type: PTX's name, C's, the constraint, a result as `put` takes it, three operands ---- */

#define SHORT_BITS(name, ...) name, unsigned short, "h", (unsigned), __VA_ARGS__
#define WORD_BITS(name, ...) name, unsigned, "r", , __VA_ARGS__
#define LONG_BITS(name) name, u64, "l", , m, n, o
#define TYPE_s8 WORD_BITS(".s8", u, v, w)
#define TYPE_u8 WORD_BITS(".u8", u, v, w)
#define TYPE_s16 SHORT_BITS(".s16", u, v, w)
#define TYPE_u16 SHORT_BITS(".u16", u, v, w)
#define TYPE_b16 SHORT_BITS(".b16", u, v, w)
#define TYPE_s32 WORD_BITS(".s32", u, v, w)
#define TYPE_u32 WORD_BITS(".u32", u, v, w)
#define TYPE_b32 WORD_BITS(".b32", u, v, w)
#define TYPE_s64 LONG_BITS(".s64")
#define TYPE_u64 LONG_BITS(".u64")
#define TYPE_b64 LONG_BITS(".b64")
#define TYPE_s16x2 WORD_BITS(".s16x2", u, v, w)
#define TYPE_u16x2 WORD_BITS(".u16x2", u, v, w)
#define TYPE_f16 ".f16", unsigned short, "h", __ushort_as_half, hu, hv, hw
#define TYPE_bf16 ".bf16", unsigned short, "h", __ushort_as_bfloat16, bu, bv, bw
#define TYPE_f16x2 WORD_BITS(".f16x2", hu, hv, hw)
#define TYPE_bf16x2 WORD_BITS(".bf16x2", bu, bv, bw)
#define TYPE_e4m3x2 SHORT_BITS(".e4m3x2", u, v, w)
#define TYPE_e5m2x2 SHORT_BITS(".e5m2x2", u, v, w)
#define TYPE_tf32 WORD_BITS(".tf32", u, v, w)
#define TYPE_f32 ".f32", float, "f", , x, y, z

/* Which of two NaNs an operation on doubles passes on depends on how ptxas orders its operands. */
#define TYPE_f64 ".f64", double, "d", , p, (p != p ? 1 : q), (p != p || q != q ? 1 : r)

/* Floats with few bits, which are often ties, and whose NaNs signal. */
#define SHORTENED(a, mask) __uint_as_float((__float_as_uint(a) ^ 0x400000) & mask)
#define TYPE_ties ".f32", float, "f", , SHORTENED(x, 0xfffff004), SHORTENED(y, 0xfffc0000), z

/* One in five is the NaN with which a tensor copy fills. */
#define FILLED(a, chooser) (chooser % 5 ? a : (a & 0xffff8000) | 0x7ff7)
#define TYPE_filled_f16 SHORT_BITS(".f16", FILLED(hu, u), FILLED(hv, v), FILLED(hw, w))
#define TYPE_filled_bf16 SHORT_BITS(".bf16", FILLED(bu, u), FILLED(bv, v), FILLED(bw, w))
#define TYPE_filled_f16x2 WORD_BITS(".f16x2", FILLED(hu, u), FILLED(hv, v), FILLED(hw, w))
#define TYPE_filled_bf16x2 WORD_BITS(".bf16x2", FILLED(bu, u), FILLED(bv, v), FILLED(bw, w))

#define PICK(macro, ...) macro(__VA_ARGS__)
#define PICK_NAME(name, ...) name
#define PICK_C_TYPE(name, type, ...) type
#define PICK_RESULT(name, type, letter, wrap, ...) wrap(d)
#define PICK_OUT(name, type, letter, ...) "=" letter(d)
#define PICK_A(name, type, letter, wrap, a, b, c) letter((type)(a))
#define PICK_B(name, type, letter, wrap, a, b, c) letter((type)(b))
#define PICK_C(name, type, letter, wrap, a, b, c) letter((type)(c))
#define NAME(T) PICK(PICK_NAME, TYPE_##T)
#define A(T) PICK(PICK_A, TYPE_##T)
#define B(T) PICK(PICK_B, TYPE_##T)
#define C(T) PICK(PICK_C, TYPE_##T)

/* Counts of bits, of which half are near a word's size. */
#define COUNT "r"(v & 64 ? v : v % 70)
#define LENGTH "r"(w & 64 ? w : (w ^ hv) % 70)
#define BIT "r"(hu & 1)

/* ---- Lists ---- */

/* clang-format off */
#define SIGNED(X, ...) X(__VA_ARGS__, s16) X(__VA_ARGS__, s32) X(__VA_ARGS__, s64)
#define UNSIGNED(X, ...) X(__VA_ARGS__, u16) X(__VA_ARGS__, u32) X(__VA_ARGS__, u64)
#define INTEGERS(...) SIGNED(__VA_ARGS__) UNSIGNED(__VA_ARGS__)
#define ALL_INTEGERS(X, ...) X(__VA_ARGS__, s8) X(__VA_ARGS__, u8) INTEGERS(X, __VA_ARGS__)
#define WORDS(X, ...) X(__VA_ARGS__, s32) X(__VA_ARGS__, u32)
#define FROM_32(X, ...) WORDS(X, __VA_ARGS__) X(__VA_ARGS__, s64) X(__VA_ARGS__, u64)
#define WIDE_BITS(X, ...) X(__VA_ARGS__, b32) X(__VA_ARGS__, b64)
#define ALL_BITS(X, ...) X(__VA_ARGS__, b16) WIDE_BITS(X, __VA_ARGS__)
#define SHORT_PAIRS(X, ...) X(__VA_ARGS__, s16x2) X(__VA_ARGS__, u16x2)
#define REALS(X, ...) X(__VA_ARGS__, f32) X(__VA_ARGS__, f64)
#define HALVES(X, ...) X(__VA_ARGS__, f16) X(__VA_ARGS__, f16x2)
#define BFLOATS(X, ...) X(__VA_ARGS__, bf16) X(__VA_ARGS__, bf16x2)
#define NARROWS(X, ...) X(__VA_ARGS__, f16) X(__VA_ARGS__, bf16)
#define NARROW_PAIRS(X, ...) X(__VA_ARGS__, f16x2) X(__VA_ARGS__, bf16x2)
#define BYTE_PAIRS(X, ...) X(__VA_ARGS__, e4m3x2) X(__VA_ARGS__, e5m2x2)
#define FLOATS(X, ...) X(__VA_ARGS__, f32) X(__VA_ARGS__, ties)
#define ONLY(T, X, ...) X(__VA_ARGS__, T)

/* A macro cannot expand inside itself, so a conversion's result has lists of its own. */
#define TO(T, X, ...) X(__VA_ARGS__, T)
#define TO_FROM_16(X, ...) X(__VA_ARGS__, s16) X(__VA_ARGS__, u16) X(__VA_ARGS__, s32) \
    X(__VA_ARGS__, u32) X(__VA_ARGS__, s64) X(__VA_ARGS__, u64)
#define TO_INTEGERS(X, ...) X(__VA_ARGS__, s8) X(__VA_ARGS__, u8) TO_FROM_16(X, __VA_ARGS__)

#define FTZ(m, X, ...) X(m, __VA_ARGS__) X(m ".ftz", __VA_ARGS__)
#define SAT(m, X, ...) X(m, __VA_ARGS__) X(m ".sat", __VA_ARGS__)
#define RELU(m, X, ...) X(m, __VA_ARGS__) X(m ".relu", __VA_ARGS__)
#define SATFINITE(m, X, ...) X(m, __VA_ARGS__) X(m ".satfinite", __VA_ARGS__)
#define NAN_WINS(m, X, ...) X(m, __VA_ARGS__) X(m ".NaN", __VA_ARGS__)
#define XORSIGN(m, X, ...) X(m, __VA_ARGS__) X(m ".xorsign.abs", __VA_ARGS__)
#define RN(m, X, ...) X(m, __VA_ARGS__) X(m ".rn", __VA_ARGS__)
#define CC(m, X, ...) X(m, __VA_ARGS__) X(m ".cc", __VA_ARGS__)
#define HALF_OF(m, X, ...) X(m ".lo", __VA_ARGS__) X(m ".hi", __VA_ARGS__)
#define RN_RZ(m, X, ...) X(m ".rn", __VA_ARGS__) X(m ".rz", __VA_ARGS__)
#define ROUND(m, X, ...) RN_RZ(m, X, __VA_ARGS__) X(m ".rm", __VA_ARGS__) X(m ".rp", __VA_ARGS__)
#define ANY_ROUND(m, X, ...) X(m, __VA_ARGS__) ROUND(m, X, __VA_ARGS__)
#define WHOLE(m, X, ...) X(m ".rni", __VA_ARGS__) X(m ".rzi", __VA_ARGS__) \
    X(m ".rmi", __VA_ARGS__) X(m ".rpi", __VA_ARGS__)
#define CLAMP(m, X, ...) X(m ".clamp", __VA_ARGS__) X(m ".wrap", __VA_ARGS__)
#define JOIN(m, X, ...) X(m ".and", __VA_ARGS__) X(m ".or", __VA_ARGS__) X(m ".xor", __VA_ARGS__)
#define EQUAL(m, X, ...) X(m ".eq", __VA_ARGS__) X(m ".ne", __VA_ARGS__)
#define ORDER(m, X, ...) EQUAL(m, X, __VA_ARGS__) X(m ".lt", __VA_ARGS__) X(m ".le", __VA_ARGS__) \
    X(m ".gt", __VA_ARGS__) X(m ".ge", __VA_ARGS__)
#define LOWER(m, X, ...) X(m ".lo", __VA_ARGS__) X(m ".ls", __VA_ARGS__) X(m ".hi", __VA_ARGS__) \
    X(m ".hs", __VA_ARGS__)
#define UNORDERED(m, X, ...) ORDER(m, X, __VA_ARGS__) X(m ".equ", __VA_ARGS__) \
    X(m ".neu", __VA_ARGS__) X(m ".ltu", __VA_ARGS__) X(m ".leu", __VA_ARGS__) \
    X(m ".gtu", __VA_ARGS__) X(m ".geu", __VA_ARGS__) X(m ".num", __VA_ARGS__) \
    X(m ".nan", __VA_ARGS__)
#define CLASS(m, X, ...) X(m ".finite", __VA_ARGS__) X(m ".infinite", __VA_ARGS__) \
    X(m ".number", __VA_ARGS__) X(m ".notanumber", __VA_ARGS__) X(m ".normal", __VA_ARGS__) \
    X(m ".subnormal", __VA_ARGS__)
#define SIGN(m, X, ...) X(m ".u32", __VA_ARGS__) X(m ".s32", __VA_ARGS__)
#define SIGNS(m, X, ...) SIGN(m ".u32", X, __VA_ARGS__) SIGN(m ".s32", X, __VA_ARGS__)
#define VIDEO_SIGNS(m, X, ...) X(m ".u32.u32.u32", __VA_ARGS__) X(m ".u32.s32.u32", __VA_ARGS__) \
    X(m ".s32.u32.s32", __VA_ARGS__) X(m ".s32.s32.s32", __VA_ARGS__)
/* clang-format on */

/* ---- Operands ---- */

#define RESULT_OF(text, D, ...)                                                                    \
    ({                                                                                             \
        PICK(PICK_C_TYPE, TYPE_##D) d;                                                             \
        asm(text : PICK(PICK_OUT, TYPE_##D) : __VA_ARGS__);                                        \
        PICK(PICK_RESULT, TYPE_##D);                                                               \
    })
#define FORM(name, text, D, ...) ROW(name, BITS, 0, RESULT_OF(text, D, __VA_ARGS__))
#define SCOPED(text) "{ .reg .pred p, q, c; .reg .b32 t; " text " }"

#define UNARY(m, T) FORM(m "." #T, m NAME(T) " %0, %1;", T, A(T))
#define BINARY(m, T) FORM(m "." #T, m NAME(T) " %0, %1, %2;", T, A(T), B(T))
#define TERNARY(m, T) FORM(m "." #T, m NAME(T) " %0, %1, %2, %3;", T, A(T), B(T), C(T))
#define WIDENING(T, W)                                                                             \
    FORM("mul.wide." #T, "mul.wide" NAME(T) " %0, %1, %2;", W, A(T), B(T))                         \
    FORM("mad.wide." #T, "mad.wide" NAME(T) " %0, %1, %2, %3;", W, A(T), B(T), C(W))
#define COUNTING(m, T) FORM(m "." #T, m NAME(T) " %0, %1;", u32, A(T))
#define SHIFT(m, T) FORM(m "." #T, m NAME(T) " %0, %1, %2;", T, A(T), COUNT)
#define FUNNEL(m, T) FORM(m "." #T, m NAME(T) " %0, %1, %2, %3;", T, A(T), C(T), COUNT)
#define MASK(m, T) FORM(m "." #T, m NAME(T) " %0, %1, %2;", T, COUNT, LENGTH)
#define EXTRACT(m, T) FORM(m "." #T, m NAME(T) " %0, %1, %2, %3;", T, A(T), COUNT, LENGTH)
#define INSERT(m, T) FORM(m "." #T, m NAME(T) " %0, %1, %2, %3, %4;", T, A(T), C(T), COUNT, LENGTH)
#define THREE_WORDS(m, ...) FORM(m, m " %0, %1, %2, %3;", u32, A(u32), B(u32), C(u32))

/* The result and the carry out, after a carry in. */
#define CARRY_IN "add.cc.u32 t, %4, 0xffffffff; "
#define CARRYING(m, operands, T)                                                                   \
    FORM(m "." #T, SCOPED(CARRY_IN m NAME(T) " %0" operands), T, A(T), B(T), C(T), BIT)            \
    FORM(m "." #T " carry",                                                                        \
         SCOPED(".reg " NAME(T) " s; " CARRY_IN m NAME(T) " s" operands " addc.u32 %0, 0, 0;"),    \
         u32, A(T), B(T), C(T), BIT)
#define CARRYING_2(m, T) CARRYING(m, ", %1, %2;", T)
#define CARRYING_3(m, T) CARRYING(m, ", %1, %2, %3;", T)

#define FROM_P " selp.u32 %0, 1, 0, p;"
#define FROM_P_AND_Q FROM_P " @q add.u32 %0, %0, 2;"
#define WITH_C "setp.ne.u32 c, %3, 0; "
#define TEST(m, T) FORM(m "." #T, SCOPED(m NAME(T) " p, %1;" FROM_P), u32, A(T))
#define SETP(m, T) FORM(m "." #T, SCOPED(m NAME(T) " p, %1, %2;" FROM_P), u32, A(T), B(T))
#define SETP_BOTH(m, T)                                                                            \
    FORM(m "." #T " p|q", SCOPED(m NAME(T) " p|q, %1, %2;" FROM_P_AND_Q), u32, A(T), B(T))
#define SETP_JOINED(m, T)                                                                          \
    FORM(m "." #T, SCOPED(WITH_C m NAME(T) " p, %1, %2, c;" FROM_P), u32, A(T), B(T), BIT)
#define SETP_BOTH_JOINED(m, T)                                                                     \
    FORM(m "." #T " p|q", SCOPED(WITH_C m NAME(T) " p|q, %1, %2, !c;" FROM_P_AND_Q), u32, A(T),    \
         B(T), BIT)
#define LOGIC(m, operands)                                                                         \
    FORM(m, SCOPED(WITH_C "setp.lt.u32 q, %1, %2; " m " p, " operands ";" FROM_P), u32, A(u32),    \
         B(u32), BIT)
#define SELECT(m, T) FORM(m "." #T, SCOPED(WITH_C m NAME(T) " %0, %1, %2, c;"), T, A(T), B(T), BIT)
#define SELECT_BY(m, D, T)                                                                         \
    FORM(m "." #D "." #T, m NAME(D) NAME(T) " %0, %1, %2, %3;", D, A(D), B(D), C(T))

/* ptxas 13.0 lets the upper half of some 16-bit results show, unless they are packed. */
#define SET(m, T, D) FORM(m "." #D "." #T, m NAME(D) NAME(T) " %0, %1, %2;", D, A(T), B(T))
#define SET_SHORT(m, T, D)                                                                         \
    FORM(m "." #D "." #T,                                                                          \
         SCOPED(".reg .b16 h; " m NAME(D) NAME(T) " h, %1, %2; mov.b32 %0, {h, h};"), u32, A(T),   \
         B(T))
#define SET_JOINED(m, T, D)                                                                        \
    FORM(m "." #D "." #T, SCOPED(WITH_C m NAME(D) NAME(T) " %0, %1, %2, c;"), D, A(T), B(T), BIT)

#define CONVERT(m, T, D) FORM(m "." #D "." #T, m NAME(D) NAME(T) " %0, %1;", D, A(T))
#define CONVERT_TWO(m, T, D) SET(m, T, D)

#define APPROXIMATE(m, kind, bound, T)                                                             \
    ROW(m "." #T, kind, bound, RESULT_OF(m NAME(T) " %0, %1;", T, A(T)))
#define QUOTIENT(m, bound, T)                                                                      \
    ROW(m "." #T, ULPS, bound, RESULT_OF(m NAME(T) " %0, %1, %2;", T, A(T), B(T)))
#define ANGLE(m, bound, T)                                                                         \
    ROW(m "." #T, ULPS_OF_ONE, bound,                                                              \
        RESULT_OF(m NAME(T) " %0, %1;", T, "f"(isfinite(x) && fabsf(x) > 3.14f ? 3.14f : x)))
#define UPPER_LANE(m, bound, wrap, T)                                                              \
    ROW(m "." #T, ULPS, bound, wrap(RESULT_OF(m NAME(T) " %0, %1;", T, A(T)) >> 16))

#define VIDEO(m, operands) FORM(m operands, m operands ";", u32, A(u32), B(u32), C(u32))
#define VIDEO_BY(m, operands, b) FORM(m operands, m operands ";", u32, A(u32), b, C(u32))
#define VIDEO_SINGLE(m, b)                                                                         \
    VIDEO_BY(m, " %0, %1, %2", b)                                                                  \
    VIDEO_BY(m ".add", " %0, %1.h1, %2.b0, %3", b)                                                 \
    VIDEO_BY(m ".min", " %0, %1, %2, %3", b)                                                       \
    VIDEO_BY(m ".max", " %0, %1.b3, %2, %3", b)                                                    \
    VIDEO_BY(m, " %0.b2, %1.b1, %2.h0, %3", b)                                                     \
    VIDEO_BY(m, " %0.h1, %1, %2, %3", b)
#define VIDEO_2(m, ...) VIDEO(m, " %0, %1, %2, %3") VIDEO(m, " %0.h1, %1.h21, %2.h03, %3")
#define VIDEO_4(m, ...) VIDEO(m, " %0, %1, %2, %3") VIDEO(m, " %0.b310, %1.b5072, %2.b1634, %3")
#define VIDEO_MAD(m, ...)                                                                          \
    VIDEO(m, " %0, %1, %2, %3")                                                                    \
    VIDEO(m, " %0, -%1.h0, %2, %3")                                                                \
    VIDEO(m, " %0, -%1, -%2.b2, -%3") VIDEO(m ".po", " %0, %1.h1, %2.h0, %3")
