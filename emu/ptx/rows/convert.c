/* Conversions. The common ones come first, and are as quick as a cast or an intrinsic. */
#include "ptx/rows/refine.h"

#define OPERANDS "=d:D, a:T"
#define INTEGER "s8|u8|@integer"
#define FLAGS " ?ftz ?sat"
#define LIMITS " ?relu ?satfinite"

#define CONVERT(modifiers, operand)                                                                \
    "cuemu_rt_convert(CUEMU_NUMBER_${D.upper}, CUEMU_NUMBER_${T.upper}, " modifiers ", " operand ")"
#define ROUNDING "(int)CUEMU_PTX_$round"
#define WITH_FLAGS " | $ftz * CUEMU_WITH_FTZ | $sat * CUEMU_WITH_SAT"
#define WITH_LIMITS " | $relu * CUEMU_WITH_RELU | $satfinite * CUEMU_WITH_SATFINITE"
#define TO_FP8 "CUEMU_WITH_SATFINITE | $relu * CUEMU_WITH_RELU"
#define ANY(modifiers) "${from_bits}(" CONVERT(modifiers, "${to_bits}($a)") ")"
#define PAIR(modifiers)                                                                            \
    CONVERT(modifiers, "(uint64_t)__float_as_uint($a) << 32 | __float_as_uint($b)")

#define NEAREST(format, operand)                                                                   \
    "cuemu_rt_float_to_narrow(CUEMU_NARROW_" format ", $" operand ", CUEMU_ROUND_rn)"
#define NEAREST_PAIR(format) NEAREST(format, "a") " << 16 | " NEAREST(format, "b")

#define PACKED(operand) "cuemu_ptx_pack($" operand ", ${D.count}, ${is_signed})"

/* The runtime takes and gives bits. */
static bool name_bit_casts(struct ptx_match *match, struct error *error)
{
    (void)error;
    ptx_match_define(match, "to_bits", "%s",
                     ptx_group_is(match, "T", "f32")   ? "__float_as_uint"
                     : ptx_group_is(match, "T", "f64") ? "__double_as_longlong"
                                                       : "");
    ptx_match_define(match, "from_bits", "%s",
                     ptx_group_is(match, "D", "f32")   ? "__uint_as_float"
                     : ptx_group_is(match, "D", "f64") ? "__longlong_as_double"
                                                       : "");
    return true;
}

static bool refine_flags(struct ptx_match *match, struct error *error)
{
    if (ptx_match_number(match, "ftz") && !ptx_group_is(match, "T", "f32") &&
        !ptx_group_is(match, "D", "f32"))
        return FAIL(error, ".ftz is for conversions to and from .f32");
    return name_bit_casts(match, error);
}

static bool refine_pack(struct ptx_match *match, struct error *error)
{
    (void)error;
    ptx_match_define(match, "is_signed", "%d", ptx_match_text(match, "D")[0] == 's');
    return true;
}

/* clang-format off */
#define EXACT(types, capability)                                                                   \
    {"cvt" FLAGS types, OPERANDS, ANY("0" WITH_FLAGS), capability, refine_flags}
#define ROUNDED(types, capability)                                                                 \
    {"cvt round=@round" FLAGS types, OPERANDS, ANY(ROUNDING WITH_FLAGS), capability, refine_flags}
#define WHOLE(types, capability)                                                                   \
    {"cvt round=@round_integer" FLAGS types, OPERANDS,                                             \
     ANY(ROUNDING " | CUEMU_WITH_WHOLE" WITH_FLAGS), capability, refine_flags}
/* clang-format on */

static const struct ptx_row rows[] = {
    {"cvt D=" INTEGER " T=" INTEGER, OPERANDS, "(${D.c})$a"},
    {"cvt rn D=f32|f64 T=" INTEGER, OPERANDS, "(${D.c})$a"},
    {"cvt rn ftz D=f32 T=" INTEGER, OPERANDS, "(${D.c})$a"},
    {"cvt rzi ?ftz ?sat D=s32|u32|s64|u64 T=f32", OPERANDS, "(${D.c})$a"},
    {"cvt rzi ?sat D=s32|u32|s64|u64 T=f64", OPERANDS, "(${D.c})$a"},
    {"cvt round=@round_integer ?ftz ?sat D=" INTEGER " T=f32|f64", OPERANDS,
     "cuemu_ptx_to_integer_${variant}($a, CUEMU_PTX_$round, ${D.bits}, ${D.signed})", 0,
     ptx_name_variant},
    {"cvt round=@round_integer ?ftz D=f32 T=f32", OPERANDS, "cuemu_ptx_${round}_${variant}($a)", 0,
     ptx_name_variant},
    {"cvt round=@round_integer D=f64 T=f64", OPERANDS, "cuemu_ptx_${round}_f64($a)"},
    {"cvt D=f32 T=f32", OPERANDS, "$a"},
    {"cvt D=f64 T=f64", OPERANDS, "$a"},
    {"cvt sat D=f32 T=f32", OPERANDS, "cuemu_ptx_saturate($a)"},
    {"cvt D=f64 T=f32", OPERANDS, "cuemu_ptx_widen_f32($a)"},
    {"cvt rn D=f32 T=f64", OPERANDS, "cuemu_ptx_narrow_f64($a)"},
    {"cvt D=f32 T=f16", OPERANDS, "cuemu_ptx_widen_f16($a)"},
    {"cvt D=f32 T=bf16", OPERANDS, "cuemu_ptx_widen_bf16($a)", 80},
    {"cvt round=@round D=f16 T=f32", OPERANDS,
     "cuemu_rt_float_to_narrow(CUEMU_NARROW_HALF, $a, CUEMU_PTX_$round)"},
    {"cvt round=rn|rz D=bf16 T=f32", OPERANDS,
     "cuemu_rt_float_to_narrow(CUEMU_NARROW_BFLOAT16, $a, CUEMU_PTX_$round)", 80},
    {"cvt rn D=f16x2 T=f32", OPERANDS ", b:T", NEAREST_PAIR("HALF"), 80},
    {"cvt rn D=bf16x2 T=f32", OPERANDS ", b:T", NEAREST_PAIR("BFLOAT16"), 80},

    {"cvt sat D=" INTEGER " T=" INTEGER, OPERANDS, CONVERT("CUEMU_WITH_SAT", "$a")},
    EXACT(" D=f16|f32|f64 T=f16", 0),
    EXACT(" D=f32|f64 T=f32", 0),
    EXACT(" D=f64 T=f64", 0),
    EXACT(" D=f16|bf16|f32|f64 T=bf16", 90),
    EXACT(" D=bf16 T=f16", 90),
    ROUNDED(" D=f16|f32|f64 T=" INTEGER, 0),
    ROUNDED(" D=f16 T=f32", 0),
    ROUNDED(" D=f16|f32 T=f64", 0),
    ROUNDED(" D=bf16 T=" INTEGER "|f16|f32|f64", 90),
    ROUNDED(" D=f16|f32|f64 T=bf16", 90),
    WHOLE(" D=" INTEGER "|f16 T=f16", 0),
    WHOLE(" D=" INTEGER "|bf16 T=bf16", 90),
    WHOLE(" D=f32 T=f32", 0),
    WHOLE(" D=f64 T=f64", 0),

    {"cvt round=rn|rz" LIMITS " D=f16|bf16 T=f32", OPERANDS, ANY(ROUNDING WITH_LIMITS), 80,
     name_bit_casts},
    {"cvt round=rn|rz" LIMITS " D=f16x2|bf16x2 T=f32", OPERANDS ", b:T", PAIR(ROUNDING WITH_LIMITS),
     80},
    {"cvt rna ?satfinite tf32 f32", "=d:b32, a:b32", "cuemu_ptx_to_tf32($a, $satfinite)", 80},
    {"cvt round=rn|rz ?relu D=tf32 T=f32", "=d:b32, a:b32",
     CONVERT(ROUNDING " | $relu * CUEMU_WITH_RELU", "$a"), 90},
    {"cvt rn satfinite ?relu D=e4m3x2|e5m2x2 T=f32", "=d:b16, a:T, b:T", PAIR(TO_FP8), 89},
    {"cvt rn satfinite ?relu D=e4m3x2|e5m2x2 T=f16x2", "=d:b16, a:T", CONVERT(TO_FP8, "$a"), 89},
    {"cvt rn ?relu D=f16x2 T=e4m3x2|e5m2x2", "=d:D, a:b16",
     CONVERT("$relu * CUEMU_WITH_RELU", "$a"), 89},

    {"cvt pack sat D=u16|s16 s32", "=d:b32, a:s32, b:s32", PACKED("a") " << 16 | " PACKED("b"), 72,
     refine_pack},
    {"cvt pack sat D=u2|s2|u4|s4|u8|s8 s32 b32", "=d:b32, a:s32, b:s32, c:b32",
     "($c << ${D.count} | " PACKED("a") ") << ${D.count} | " PACKED("b"), 72, refine_pack},
};

PTX_TABLE(convert);
