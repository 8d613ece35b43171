/* Logic, shifts and bit fields. */
#include "ptx/row.h"

#define UNARY "=d:T, a:T"
#define BINARY "=d:T, a:T, b:T"
#define WORDS "=d:b32, a:b32, b:b32, c:b32"
#define SHIFT "=d:T, a:T, count:u32"

/* The mask keeps the compiler from warning of a constant count on the side that is not taken. */
#define SHIFTED(symbol) "$count < ${T.bits} ? $a " symbol " ($count & (${T.bits} - 1))"

#define TRUTH_TABLE "cuemu_ptx_lop3($a, $b, $c, $table)"
#define LOGIC_AND_TEST(symbol)                                                                     \
    "{ const uint32_t cuemu_bits = " TRUTH_TABLE "; $p = (cuemu_bits != 0) " symbol                \
    " $q; $d = cuemu_bits; }"
#define LOGIC_AND_TEST_OPERANDS "=d:b32|p:pred, a:b32, b:b32, c:b32, table:u32, q:pred"

static const struct ptx_row rows[] = {
    {"and T=@bits|pred", BINARY, "$a & $b"},
    {"or T=@bits|pred", BINARY, "$a | $b"},
    {"xor T=@bits|pred", BINARY, "$a ^ $b"},
    {"not T=@bits", UNARY, "~$a"},
    {"not T=pred", UNARY, "!$a"},
    {"cnot T=@bits", UNARY, "!$a"},
    {"lop3 b32", WORDS ", table:u32", TRUTH_TABLE, 50},
    {"lop3 and b32", LOGIC_AND_TEST_OPERANDS, LOGIC_AND_TEST("&"), 70},
    {"lop3 or b32", LOGIC_AND_TEST_OPERANDS, LOGIC_AND_TEST("|"), 70},

    {"shl T=@bits", SHIFT, SHIFTED("<<") " : 0"},
    {"shr T=@bits|@unsigned", SHIFT, SHIFTED(">>") " : 0"},
    {"shr T=@signed", SHIFT, SHIFTED(">>") " : $a >> (${T.bits} - 1)"},
    {"shf way=l|r wrap b32", WORDS, "__funnelshift_$way($a, $b, $c)"},
    {"shf way=l|r clamp b32", WORDS, "__funnelshift_${way}c($a, $b, $c)"},

    {"popc T=b32|b64", "=d:u32, a:T", "__popcll($a)"},
    {"clz T=b32|b64", "=d:u32, a:T", "__clzll($a) - (64 - ${T.bits})"},
    {"brev T=b32|b64", UNARY, "__brevll($a) >> (64 - ${T.bits})"},
    {"bfind T=u32|u64", "=d:u32, a:T", "63 - __clzll($a)"},
    {"bfind T=s32|s64", "=d:u32, a:T", "63 - __clzll($a < 0 ? ~$a : $a)"},
    {"bfind shiftamt T=u32|u64", "=d:u32, a:T", "cuemu_ptx_shift_to_top($a, ${T.bits})"},
    {"bfind shiftamt T=s32|s64", "=d:u32, a:T",
     "cuemu_ptx_shift_to_top($a < 0 ? ~$a : $a, ${T.bits})"},
    {"fns b32", "=d:b32, mask:b32, base:u32, offset:s32", "__fns($mask, $base, $offset)", 30},

    {"bfe T=u32|u64|s32|s64", "=d:T, a:T, start:u32, length:u32",
     "cuemu_ptx_extract_$T($a, $start, $length)"},
    {"bfi T=b32|b64", "=d:T, field:T, into:T, start:u32, length:u32",
     "cuemu_ptx_insert_$T($field, $into, $start, $length)"},
    {"szext wrap T=u32|s32", SHIFT, "cuemu_ptx_extract_$T($a, 0, $count & 31)", 70},
    {"szext clamp T=u32|s32", SHIFT, "cuemu_ptx_extract_$T($a, 0, $count < 32 ? $count : 32)", 70},
    {"bmsk wrap b32", "=d:b32, start:u32, length:u32",
     "cuemu_ptx_insert_b64(~0U, 0, $start & 31, $length & 31)", 70},
    {"bmsk clamp b32", "=d:b32, start:u32, length:u32",
     "cuemu_ptx_insert_b64(~0U, 0, $start, $length)", 70},

    {"prmt b32", WORDS, "cuemu_ptx_permute($a, $b, $c)"},
    {"prmt b32 mode=f4e|b4e|rc8|ecl|ecr|rc16", WORDS,
     "__byte_perm($a, $b, cuemu_ptx_selectors_$mode($c))"},
};

PTX_TABLE(bits);
