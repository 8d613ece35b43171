/* Integer arithmetic, with carries. */
#include "ptx/row.h"

#define BINARY "=d:T, a:T, b:T"
#define TERNARY "=d:T, a:T, b:T, c:T"
#define PAIRS "=d:b32, a:b32, b:b32"
#define UP_TO_32 " T=s16|u16|s32|u32"
#define FROM_32 " T=s32|u32|s64|u64"

/* The halves of a product. An unsigned one may wrap in the wider type, and keeps its bits. */
#define LOW "$a * $b"
#define HIGH "((${wider})$a * $b >> ${T.bits})"
#define LOW_24 "cuemu_ptx_low24_$T($a) * cuemu_ptx_low24_$T($b)"
#define HIGH_24 "(" LOW_24 " >> 16)"

/* A GPU subtracts by adding the complement, so after sub.cc the carry says that none was borrowed.
 * That shows only where sums and differences are mixed in one chain. */
#define WITH_CARRY(x, y, carry)                                                                    \
    "{ const ${wider} cuemu_sum = (${wider})(uint${T.bits}_t)(" x ") + (uint${T.bits}_t)(" y       \
    ") + " carry "; $d = (${T.c})cuemu_sum; $carry = (unsigned)(cuemu_sum >> ${T.bits}); }"

/* All ones, whatever the dividend. C's operators have the results of what nvcc makes of them. */
#define DIVISION(symbol) "$b ? $a " symbol " $b : (cuemu_rt_divided_by_zero($site), (${T.c})-1)"

static bool name_wider_type(struct ptx_match *match, struct error *error)
{
    (void)error;
    ptx_match_define(match, "wider", "%s",
                     ptx_match_number(match, "T.bits") == 64 ? "__int128_t" : "int64_t");
    return true;
}

static const struct ptx_row rows[] = {
    {"add T=@integer", BINARY, "$a + $b"},
    {"sub T=@integer", BINARY, "$a - $b"},
    {"add sat T=s32", BINARY, "cuemu_ptx_saturate_s32((int64_t)$a + $b)"},
    {"sub sat T=s32", BINARY, "cuemu_ptx_saturate_s32((int64_t)$a - $b)"},
    {"add T=s16x2|u16x2", PAIRS, "__vadd2($a, $b)", 90},

    {"mul lo T=@integer", BINARY, LOW},
    {"mul hi T=@integer", BINARY, HIGH, 0, name_wider_type},
    {"mul wide" UP_TO_32, "=d:T.wide, a:T, b:T", "(int64_t)$a * $b"},
    {"mad lo T=@integer", TERNARY, LOW " + $c"},
    {"mad hi T=@integer", TERNARY, HIGH " + $c", 0, name_wider_type},
    {"mad hi sat T=s32", TERNARY, "cuemu_ptx_saturate_s32(" HIGH " + $c)", 0, name_wider_type},
    {"mad wide" UP_TO_32, "=d:T.wide, a:T, b:T, c:T.wide", "(int64_t)$a * $b + $c"},
    {"mul24 lo T=s32|u32", BINARY, LOW_24},
    {"mul24 hi T=s32|u32", BINARY, HIGH_24},
    {"mad24 lo T=s32|u32", TERNARY, LOW_24 " + $c"},
    {"mad24 hi T=s32|u32", TERNARY, HIGH_24 " + $c"},
    {"mad24 hi sat T=s32", TERNARY, "cuemu_ptx_saturate_s32(" HIGH_24 " + $c)"},

    {"div T=@integer", BINARY, DIVISION("/")},
    {"rem T=@integer", BINARY, DIVISION("%")},
    {"sad T=@integer", TERNARY, "$c + ($a < $b ? $b - $a : $a - $b)"},
    {"abs T=@signed", "=d:T, a:T", "$a < 0 ? -$a : $a"},
    {"neg T=@signed", "=d:T, a:T", "-$a"},

    {"min T=@integer", BINARY, "$a < $b ? $a : $b"},
    {"max T=@integer", BINARY, "$a > $b ? $a : $b"},
    {"min relu T=s32", BINARY, "__vimin_s32_relu($a, $b)", 90},
    {"max relu T=s32", BINARY, "__vimax_s32_relu($a, $b)", 90},
    {"min u16x2", PAIRS, "__vminu2($a, $b)", 90},
    {"max u16x2", PAIRS, "__vmaxu2($a, $b)", 90},
    {"min s16x2", PAIRS, "__vmins2($a, $b)", 90},
    {"max s16x2", PAIRS, "__vmaxs2($a, $b)", 90},
    {"min relu s16x2", PAIRS, "__vimin_s16x2_relu($a, $b)", 90},
    {"max relu s16x2", PAIRS, "__vimax_s16x2_relu($a, $b)", 90},

    {"dp4a A=s32|u32 B=s32|u32", "=d:b32, a:b32, b:b32, c:b32",
     "$c + cuemu_rt_dot(4, ${A.signed}, ${B.signed}, $a, $b)", 61},
    {"dp2a half=lo|hi A=s32|u32 B=s32|u32", "=d:b32, a:b32, b:b32, c:b32",
     "$c + cuemu_rt_dot(2, ${A.signed}, ${B.signed}, $a, $b >> 16 * ${half.index})", 61},

    {"add cc" FROM_32, BINARY, WITH_CARRY("$a", "$b", "0"), 0, name_wider_type},
    {"sub cc" FROM_32, BINARY, WITH_CARRY("$a", "~$b", "1"), 0, name_wider_type},
    {"mad lo cc" FROM_32, TERNARY, WITH_CARRY(LOW, "$c", "0"), 0, name_wider_type},
    {"mad hi cc" FROM_32, TERNARY, WITH_CARRY(HIGH, "$c", "0"), 0, name_wider_type},
    {"addc cc" FROM_32, BINARY, WITH_CARRY("$a", "$b", "$carry"), 0, name_wider_type},
    {"subc cc" FROM_32, BINARY, WITH_CARRY("$a", "~$b", "$carry"), 0, name_wider_type},
    {"madc lo cc" FROM_32, TERNARY, WITH_CARRY(LOW, "$c", "$carry"), 0, name_wider_type},
    {"madc hi cc" FROM_32, TERNARY, WITH_CARRY(HIGH, "$c", "$carry"), 0, name_wider_type},
    {"addc" FROM_32, BINARY, "$a + $b + $carry"},
    {"subc" FROM_32, BINARY, "$a + ~$b + $carry"},
    {"madc lo" FROM_32, TERNARY, LOW " + $c + $carry"},
    {"madc hi" FROM_32, TERNARY, HIGH " + $c + $carry", 0, name_wider_type},
};

PTX_TABLE(integer);
