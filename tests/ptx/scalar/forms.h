/* forms.h - the instructions that only compute, as a table for tests/intrinsics/sweep.cu. */
#include "form_macros.h"

/* clang-format off */

/* ---- Integers ---- */

INTEGERS(BINARY, "add") INTEGERS(BINARY, "sub") SHORT_PAIRS(BINARY, "add")
BINARY("add.sat", s32) BINARY("sub.sat", s32)
INTEGERS(HALF_OF, "mul", BINARY) INTEGERS(HALF_OF, "mad", TERNARY) TERNARY("mad.hi.sat", s32)
WIDENING(s16, s32) WIDENING(u16, u32) WIDENING(s32, s64) WIDENING(u32, u64)
WORDS(HALF_OF, "mul24", BINARY) WORDS(HALF_OF, "mad24", TERNARY) TERNARY("mad24.hi.sat", s32)
INTEGERS(BINARY, "div") INTEGERS(BINARY, "rem") INTEGERS(TERNARY, "sad")
SIGNED(UNARY, "abs") SIGNED(UNARY, "neg")
INTEGERS(BINARY, "min") SHORT_PAIRS(BINARY, "min") BINARY("min.relu", s32) BINARY("min.relu", s16x2)
INTEGERS(BINARY, "max") SHORT_PAIRS(BINARY, "max") BINARY("max.relu", s32) BINARY("max.relu", s16x2)
SIGNS("dp4a", THREE_WORDS, ) HALF_OF("dp2a", SIGNS, THREE_WORDS, )
FROM_32(CARRYING_2, "add.cc") FROM_32(CC, "addc", CARRYING_2)
FROM_32(CARRYING_2, "sub.cc") FROM_32(CC, "subc", CARRYING_2)
FROM_32(CARRYING_3, "mad.lo.cc") FROM_32(CARRYING_3, "mad.hi.cc")
FROM_32(HALF_OF, "madc", CC, CARRYING_3)

/* ---- Bits ---- */

ALL_BITS(BINARY, "and") ALL_BITS(BINARY, "or") ALL_BITS(BINARY, "xor")
ALL_BITS(UNARY, "not") ALL_BITS(UNARY, "cnot")
LOGIC("and.pred", "q, c") LOGIC("or.pred", "q, !c") LOGIC("xor.pred", "q, c") LOGIC("not.pred", "q")
VIDEO("lop3.b32", " %0, %1, %2, %3, 0xca") VIDEO("lop3.b32", " %0, %1, %2, %3, 0x35")
FORM("lop3.and.b32", SCOPED(WITH_C "lop3.and.b32 _|p, %1, %2, %2, 0xc0, c;" FROM_P), u32,
     A(u32), B(u32), BIT)
FORM("lop3.or.b32", SCOPED(WITH_C "lop3.or.b32 %0|p, %1, %2, %1, 0xc0, c; @p not.b32 %0, %0;"), u32,
     A(u32), B(u32), BIT)
ALL_BITS(SHIFT, "shl") ALL_BITS(SHIFT, "shr") INTEGERS(SHIFT, "shr")
CLAMP("shf.l", FUNNEL, b32) CLAMP("shf.r", FUNNEL, b32)
WIDE_BITS(COUNTING, "popc") WIDE_BITS(COUNTING, "clz") WIDE_BITS(UNARY, "brev")
FROM_32(COUNTING, "bfind") FROM_32(COUNTING, "bfind.shiftamt")
FORM("fns.b32", "fns.b32 %0, %1, %2, %3;", u32, A(u32), "r"(v % 32), "r"(k % 12))
FROM_32(EXTRACT, "bfe") WIDE_BITS(INSERT, "bfi") WORDS(CLAMP, "szext", SHIFT) CLAMP("bmsk", MASK, b32)
THREE_WORDS("prmt.b32", ) THREE_WORDS("prmt.b32.f4e", ) THREE_WORDS("prmt.b32.b4e", )
THREE_WORDS("prmt.b32.rc8", ) THREE_WORDS("prmt.b32.ecl", ) THREE_WORDS("prmt.b32.ecr", )
THREE_WORDS("prmt.b32.rc16", )

/* ---- Floats and doubles ---- */

ANY_ROUND("add", FTZ, SAT, BINARY, f32) ANY_ROUND("add", BINARY, f64)
ANY_ROUND("sub", FTZ, SAT, BINARY, f32) ANY_ROUND("sub", BINARY, f64)
ANY_ROUND("mul", FTZ, SAT, BINARY, f32) ANY_ROUND("mul", BINARY, f64)
ROUND("fma", FTZ, SAT, TERNARY, f32) ROUND("fma", TERNARY, f64)
ROUND("mad", FTZ, SAT, TERNARY, f32) ROUND("mad", TERNARY, f64)
ROUND("div", FTZ, BINARY, f32) ROUND("div", BINARY, f64)
REALS(ROUND, "rcp", FTZ, UNARY) ROUND("sqrt", FTZ, UNARY, f32) ROUND("sqrt", UNARY, f64)
FTZ("abs", UNARY, f32) UNARY("abs", f64) FTZ("neg", UNARY, f32) UNARY("neg", f64)
FTZ("min", NAN_WINS, XORSIGN, BINARY, f32) BINARY("min", f64)
FTZ("max", NAN_WINS, XORSIGN, BINARY, f32) BINARY("max", f64)
REALS(BINARY, "copysign") REALS(CLASS, "testp", TEST)

FTZ("div.approx", QUOTIENT, 2, f32) FTZ("div.full", QUOTIENT, 2, f32)
FTZ("rcp.approx", APPROXIMATE, ULPS, 1, f32) FTZ("sqrt.approx", APPROXIMATE, ULPS, 1, f32)
FTZ("rsqrt.approx", APPROXIMATE, ULPS, 1, f32) FTZ("ex2.approx", APPROXIMATE, ULPS, 2, f32)
FTZ("lg2.approx", APPROXIMATE, ULPS_OF_ONE, 2, f32) APPROXIMATE("tanh.approx", ULPS_OF_ONE, 61, f32)
FTZ("sin.approx", ANGLE, 3, f32) FTZ("cos.approx", ANGLE, 3, f32)
APPROXIMATE("rsqrt.approx", ULPS, 1, f64)
APPROXIMATE("rcp.approx.ftz", ULPS, 0x1p32, f64) APPROXIMATE("rsqrt.approx.ftz", ULPS, 0x1p32, f64)

/* ---- Half and bfloat16 ---- */

HALVES(RN, "add", FTZ, SAT, BINARY) BFLOATS(RN, "add", BINARY)
HALVES(RN, "sub", FTZ, SAT, BINARY) BFLOATS(RN, "sub", BINARY)
HALVES(RN, "mul", FTZ, SAT, BINARY) BFLOATS(RN, "mul", BINARY)
HALVES(FTZ, "fma.rn", SAT, TERNARY) HALVES(FTZ, "fma.rn.relu", TERNARY)
BFLOATS(RELU, "fma.rn", TERNARY)
RELU("fma.rn.oob", TERNARY, filled_f16) TERNARY("fma.rn.oob.sat", filled_f16)
RELU("fma.rn.oob", TERNARY, filled_f16x2) TERNARY("fma.rn.oob.sat", filled_f16x2)
RELU("fma.rn.oob", TERNARY, filled_bf16) RELU("fma.rn.oob", TERNARY, filled_bf16x2)
HALVES(FTZ, "neg", UNARY) BFLOATS(UNARY, "neg") HALVES(FTZ, "abs", UNARY) BFLOATS(UNARY, "abs")
HALVES(FTZ, "min", NAN_WINS, XORSIGN, BINARY) BFLOATS(NAN_WINS, "min", XORSIGN, BINARY)
HALVES(FTZ, "max", NAN_WINS, XORSIGN, BINARY) BFLOATS(NAN_WINS, "max", XORSIGN, BINARY)

NARROWS(APPROXIMATE, "tanh.approx", ULPS, 1)
APPROXIMATE("ex2.approx", ULPS, 1, f16) APPROXIMATE("ex2.approx.ftz", ULPS, 1, bf16)
UPPER_LANE("tanh.approx", 1, __ushort_as_half, f16x2)
UPPER_LANE("tanh.approx", 1, __ushort_as_bfloat16, bf16x2)
UPPER_LANE("ex2.approx", 1, __ushort_as_half, f16x2)
UPPER_LANE("ex2.approx.ftz", 1, __ushort_as_bfloat16, bf16x2)

/* ---- Comparisons ---- */

ALL_BITS(EQUAL, "setp", SETP) INTEGERS(ORDER, "setp", SETP) UNSIGNED(LOWER, "setp", SETP)
UNORDERED("setp", FTZ, SETP, f32) UNORDERED("setp", SETP, f64)
UNORDERED("setp", FTZ, SETP, f16) UNORDERED("setp", SETP, bf16)
UNORDERED("setp", FTZ, SETP_BOTH, f16x2) UNORDERED("setp", SETP_BOTH, bf16x2)
INTEGERS(SETP_BOTH, "setp.le") REALS(SETP_BOTH, "setp.le")
JOIN("setp.gt", SETP_JOINED, s32) REALS(JOIN, "setp.gtu", SETP_JOINED)
NARROWS(JOIN, "setp.gtu", SETP_JOINED) JOIN("setp.lt", SETP_BOTH_JOINED, u64)
REALS(JOIN, "setp.lt", SETP_BOTH_JOINED) NARROW_PAIRS(JOIN, "setp.lt", SETP_BOTH_JOINED)

ALL_BITS(TO, u32, SET, "set.eq") INTEGERS(TO, s32, SET, "set.lt") INTEGERS(TO, f32, SET, "set.ge")
UNSIGNED(TO, u32, SET, "set.hi") INTEGERS(NARROWS, SET_SHORT, "set.gt")
REALS(WORDS, SET, "set.ltu") REALS(TO, f32, SET, "set.ne") REALS(NARROWS, SET_SHORT, "set.le")
SET("set.eq.ftz", f32, u32) SET("set.eq.ftz", f32, f32) SET_SHORT("set.eq.ftz", f32, f16)
FTZ("set.gt", SET_SHORT, f16, f16) NARROWS(TO, bf16, SET_SHORT, "set.geu")
NARROWS(TO, u16, SET_SHORT, "set.lt") NARROWS(TO, s16, SET_SHORT, "set.nan")
NARROWS(WORDS, SET, "set.neu") NARROW_PAIRS(WORDS, SET, "set.le")
FTZ("set.gt", SET, f16x2, f16x2) SET("set.equ", bf16x2, bf16x2)
JOIN("set.lt", SET_JOINED, s32, u32) JOIN("set.lt", SET_JOINED, f64, f32)
JOIN("set.lt", SET_JOINED, f16x2, f16x2) JOIN("set.lt", SET_JOINED, bf16x2, u32)

ALL_BITS(SELECT, "selp") INTEGERS(SELECT, "selp") REALS(SELECT, "selp")
ALL_BITS(TO, s32, SELECT_BY, "slct") INTEGERS(TO, s32, SELECT_BY, "slct")
REALS(TO, s32, SELECT_BY, "slct") ALL_BITS(TO, f32, FTZ, "slct", SELECT_BY)
INTEGERS(TO, f32, FTZ, "slct", SELECT_BY) REALS(TO, f32, FTZ, "slct", SELECT_BY)

/* ---- Conversions ---- */

ALL_INTEGERS(TO_INTEGERS, CONVERT, "cvt")
ONLY(s64, TO, s8, CONVERT, "cvt.sat") ONLY(s64, TO, s16, CONVERT, "cvt.sat")
ONLY(s64, TO, s32, CONVERT, "cvt.sat") UNSIGNED(TO, s8, CONVERT, "cvt.sat")
UNSIGNED(TO, u8, CONVERT, "cvt.sat") UNSIGNED(TO, s16, CONVERT, "cvt.sat")
SIGNED(TO, u8, CONVERT, "cvt.sat") SIGNED(TO, u16, CONVERT, "cvt.sat")
SIGNED(TO, u32, CONVERT, "cvt.sat") SIGNED(TO, u64, CONVERT, "cvt.sat")
CONVERT("cvt.sat", u8, s8) CONVERT("cvt.sat", s8, u8) CONVERT("cvt.sat", s8, u16)
CONVERT("cvt.sat", s8, u32) CONVERT("cvt.sat", s8, u64) CONVERT("cvt.sat", s16, s8)
CONVERT("cvt.sat", s32, s8) CONVERT("cvt.sat", s32, s16) CONVERT("cvt.sat", u32, u16)
CONVERT("cvt.sat", u32, s32) CONVERT("cvt.sat", u64, u16) CONVERT("cvt.sat", u64, s32)
CONVERT("cvt.sat", u64, u32) CONVERT("cvt.sat", u64, s64)

ALL_INTEGERS(TO, f32, ROUND, "cvt", FTZ, SAT, CONVERT)
ALL_INTEGERS(TO, f64, ROUND, "cvt", SAT, CONVERT) ALL_INTEGERS(TO, f16, ROUND, "cvt", SAT, CONVERT)
INTEGERS(TO, bf16, ROUND, "cvt", CONVERT)
ONLY(f32, TO_INTEGERS, WHOLE, "cvt", FTZ, SAT, CONVERT)
ONLY(f64, TO_INTEGERS, WHOLE, "cvt", SAT, CONVERT) ONLY(f16, TO_INTEGERS, WHOLE, "cvt", SAT, CONVERT)
ONLY(bf16, TO_FROM_16, WHOLE, "cvt", CONVERT)

FTZ("cvt", SAT, CONVERT, f32, f32) WHOLE("cvt", FTZ, SAT, CONVERT, f32, f32)
SAT("cvt", CONVERT, f64, f64) WHOLE("cvt", SAT, CONVERT, f64, f64)
SAT("cvt", CONVERT, f16, f16) WHOLE("cvt", SAT, CONVERT, f16, f16)
CONVERT("cvt", bf16, bf16) WHOLE("cvt", CONVERT, bf16, bf16)
FLOATS(TO, f64, FTZ, "cvt", SAT, CONVERT) FTZ("cvt", SAT, CONVERT, f16, f32)
SAT("cvt", CONVERT, f16, f64) ANY_ROUND("cvt", FTZ, CONVERT, bf16, f32)
ANY_ROUND("cvt", CONVERT, bf16, f64) ANY_ROUND("cvt", CONVERT, bf16, f16)
ANY_ROUND("cvt", CONVERT, f16, bf16) ROUND("cvt", FTZ, SAT, CONVERT, f64, f32)
ROUND("cvt", SAT, CONVERT, f64, f16) ROUND("cvt", CONVERT, f64, bf16)
FLOATS(TO, f16, ROUND, "cvt", FTZ, SAT, CONVERT) FLOATS(TO, bf16, ROUND, "cvt", FTZ, CONVERT)

ONLY(f32, NARROWS, RN_RZ, "cvt.relu", SATFINITE, CONVERT)
ONLY(f32, NARROWS, RN_RZ, "cvt.satfinite", CONVERT)
FLOATS(NARROW_PAIRS, RN_RZ, "cvt", RELU, SATFINITE, CONVERT_TWO)
FLOATS(TO, tf32, RN_RZ, "cvt", RELU, CONVERT) FLOATS(TO, tf32, SATFINITE, "cvt.rna", CONVERT)
FLOATS(BYTE_PAIRS, RELU, "cvt.rn.satfinite", CONVERT_TWO)
ONLY(f16x2, BYTE_PAIRS, RELU, "cvt.rn.satfinite", CONVERT)
BYTE_PAIRS(TO, f16x2, RELU, "cvt.rn", CONVERT)
VIDEO("cvt.pack.sat.u16.s32", " %0, %1, %2") VIDEO("cvt.pack.sat.s16.s32", " %0, %1, %2")
THREE_WORDS("cvt.pack.sat.u8.s32.b32", ) THREE_WORDS("cvt.pack.sat.s8.s32.b32", )
THREE_WORDS("cvt.pack.sat.u4.s32.b32", ) THREE_WORDS("cvt.pack.sat.s4.s32.b32", )
THREE_WORDS("cvt.pack.sat.u2.s32.b32", ) THREE_WORDS("cvt.pack.sat.s2.s32.b32", )

/* ---- Video ---- */

VIDEO_SIGNS("vadd", SAT, VIDEO_SINGLE, B(u32)) VIDEO_SIGNS("vsub", SAT, VIDEO_SINGLE, B(u32))
SAT("vabsdiff.u32.u32.s32", VIDEO_SINGLE, B(u32)) SAT("vabsdiff.s32.s32.s32", VIDEO_SINGLE, B(u32))
SAT("vmin.u32.s32.u32", VIDEO_SINGLE, B(u32)) SAT("vmin.s32.u32.u32", VIDEO_SINGLE, B(u32))
SAT("vmax.u32.s32.s32", VIDEO_SINGLE, B(u32)) SAT("vmax.s32.s32.u32", VIDEO_SINGLE, B(u32))
CLAMP("vshl.u32.s32.u32", SAT, VIDEO_SINGLE, COUNT) SAT("vshl.s32.u32.u32.wrap", VIDEO_SINGLE, COUNT)
CLAMP("vshr.s32.s32.u32", SAT, VIDEO_SINGLE, COUNT) SAT("vshr.u32.u32.u32.clamp", VIDEO_SINGLE, COUNT)
ORDER("vset.s32.u32", VIDEO, " %0, %1, %2") VIDEO_SINGLE("vset.u32.s32.le", B(u32))
VIDEO_SINGLE("vset.s32.s32.gt", B(u32))
VIDEO_SIGNS("vmad", SAT, VIDEO_MAD, ) SAT("vmad.u32.u32.u32.shr7", VIDEO_MAD, )
SAT("vmad.s32.s32.u32.shr15", VIDEO_MAD, )

VIDEO_SIGNS("vadd2", SAT, VIDEO_2, ) VIDEO_SIGNS("vsub4", SAT, VIDEO_4, )
SAT("vadd4.s32.s32.u32", VIDEO_4, ) SAT("vsub2.u32.s32.u32", VIDEO_2, )
VIDEO_2("vadd2.s32.s32.s32.add", ) VIDEO_4("vsub4.u32.u32.u32.add", )
VIDEO_2("vavrg2.s32.s32.s32", ) VIDEO_4("vavrg4.u32.u32.s32.sat", )
VIDEO_2("vabsdiff2.s32.s32.u32.sat", ) VIDEO_4("vabsdiff4.u32.u32.u32.add", )
VIDEO_2("vmin2.u32.u32.s32", ) VIDEO_4("vmin4.s32.s32.s32.add", )
VIDEO_2("vmax2.s32.s32.s32.add", ) VIDEO_4("vmax4.s32.u32.u32.sat", )
ORDER("vset2.s32.u32", VIDEO_2, ) ORDER("vset4.u32.s32", VIDEO_4, )
VIDEO_2("vset2.u32.u32.lt.add", ) VIDEO_4("vset4.s32.s32.ge.add", )

/* ---- Constants, which the compiler may fold in its own way ---- */

#define CONSTANT(m, operands, T) FORM(m "." #T operands, m NAME(T) operands ";", T, A(T))
ALL_BITS(CONSTANT, "shl", " %0, %1, 70") SIGNED(CONSTANT, "shr", " %0, %1, 70")
CONSTANT("shr", " %0, -8, %1", s32) SIGNED(CONSTANT, "div", " %0, %1, -1")
SIGNED(CONSTANT, "rem", " %0, %1, -1") INTEGERS(CONSTANT, "mul.hi", " %0, %1, -3")
UNSIGNED(CONSTANT, "min", " %0, %1, -2") CONSTANT("bfe", " %0, %1, 28, 9", s32)
CONSTANT("prmt", " %0, %1, 0x80, 0xc9b1", b32)
FTZ("mul", CONSTANT, " %0, %1, 0f3f800000", f32) FTZ("mul", CONSTANT, " %0, %1, 0fbf800000", f32)
FTZ("add", CONSTANT, " %0, %1, 0f80000000", f32) FTZ("sub", CONSTANT, " %0, %1, 0f00000000", f32)
FTZ("mul", CONSTANT, " %0, %1, 0f00000001", f32) FTZ("div.rn", CONSTANT, " %0, %1, 4.0", f32)
FTZ("fma.rn", CONSTANT, " %0, %1, 0f3f800000, 0f80000000", f32)
FTZ("max", CONSTANT, " %0, %1, 0f00000000", f32)
