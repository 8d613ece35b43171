/* Arithmetic on floats and doubles. */
#include "ptx/rows/refine.h"

#define UNARY "=d:T, a:T"
#define BINARY "=d:T, a:T, b:T"
#define TERNARY "=d:T, a:T, b:T, c:T"
#define REAL " ?ftz T=f32|f64"
#define DIRECTED " round=rz|rm|rp"

#define CALL(name, arguments) "cuemu_ptx_" name "_${variant}(" arguments ")"
#define ROUNDED(operation, arguments)                                                              \
    CALL("rounded", "CUEMU_OPERATION_" operation ", CUEMU_PTX_$round, " arguments)
#define FAST(function, arguments) CALL("fast", "CUEMU_FAST_" function ", " arguments)

/* clang-format off */
#define SATURABLE(form, operands, code)                                                            \
    {form REAL, operands, code, 0, ptx_name_variant},                                              \
    {form " ?ftz sat T=f32", operands, "cuemu_ptx_saturate(" code ")", 0, ptx_name_variant}

/* Without a rounding, a product may be fused with a sum. */
#define ARITHMETIC(name, operation)                                                                \
    SATURABLE(name, BINARY, CALL("fusable_" name, "$a, $b")),                                      \
    SATURABLE(name " rn", BINARY, CALL(name, "$a, $b")),                                           \
    SATURABLE(name DIRECTED, BINARY, ROUNDED(operation, "$a, $b, 0"))

#define MULTIPLY_ADD(name)                                                                         \
    SATURABLE(name " rn", TERNARY, CALL("fma", "$a, $b, $c")),                                     \
    SATURABLE(name DIRECTED, TERNARY, ROUNDED("FMA", "$a, $b, $c"))

#define EXTREME(name, flag)                                                                        \
    {name REAL, BINARY, CALL(name, "$a, $b"), 0, ptx_name_variant},                                \
    {name " ?ftz NaN T=f32", BINARY, CALL("extreme", flag " | CUEMU_WITH_NAN, $a, $b"), 80,        \
     ptx_name_variant},                                                                            \
    {name " ?ftz ?NaN xorsign abs T=f32", BINARY,                                                  \
     CALL("extreme", flag " | $NaN * CUEMU_WITH_NAN | CUEMU_WITH_XORSIGN, $a, $b"), 86,            \
     ptx_name_variant}
/* clang-format on */

static const struct ptx_row rows[] = {
    ARITHMETIC("add", "ADD"),
    ARITHMETIC("sub", "SUB"),
    ARITHMETIC("mul", "MUL"),
    MULTIPLY_ADD("fma"),
    MULTIPLY_ADD("mad"),

    {"div rn" REAL, BINARY, CALL("div", "$a, $b"), 0, ptx_name_variant},
    {"div full ?ftz T=f32", BINARY, CALL("approx_div", "$a, $b"), 0, ptx_name_variant},
    {"div approx ?ftz T=f32", BINARY, FAST("DIVIDE", "$a, $b"), 0, ptx_name_variant},
    {"div" DIRECTED REAL, BINARY, ROUNDED("DIV", "$a, $b, 0"), 0, ptx_name_variant},
    {"rcp rn ?ftz T=f32", UNARY, CALL("div", "1, $a"), 0, ptx_name_variant},
    {"rcp approx ?ftz T=f32", UNARY, CALL("approx_div", "1, $a"), 0, ptx_name_variant},
    {"rcp" DIRECTED " ?ftz T=f32", UNARY, ROUNDED("DIV", "1, $a, 0"), 0, ptx_name_variant},
    {"rcp rn ?ftz T=f64", UNARY, "cuemu_ptx_div_f64(1, $a)"},
    {"rcp" DIRECTED " ?ftz T=f64", UNARY,
     "cuemu_ptx_rounded_f64(CUEMU_OPERATION_DIV, CUEMU_PTX_$round, 1, $a, 0)"},
    {"rcp approx ftz T=f64", UNARY, "cuemu_rt_rough_reciprocal($site, 0, $a)"},
    {"sqrt rn" REAL, UNARY, CALL("sqrt", "$a"), 0, ptx_name_variant},
    {"sqrt approx ?ftz T=f32", UNARY, CALL("approx_sqrt", "$a"), 0, ptx_name_variant},
    {"sqrt" DIRECTED REAL, UNARY, ROUNDED("SQRT", "$a, 0, 0"), 0, ptx_name_variant},
    {"rsqrt approx ftz T=f64", UNARY, "cuemu_rt_rough_reciprocal($site, 1, $a)"},
    {"rsqrt approx" REAL, UNARY, CALL("rsqrt", "$a"), 0, ptx_name_variant},

    {"sin approx ?ftz T=f32", UNARY, FAST("SIN", "$a, 0"), 0, ptx_name_variant},
    {"cos approx ?ftz T=f32", UNARY, FAST("COS", "$a, 0"), 0, ptx_name_variant},
    {"lg2 approx ?ftz T=f32", UNARY, FAST("LOG2", "$a, 0"), 0, ptx_name_variant},
    {"ex2 approx ?ftz T=f32", UNARY, FAST("EXP2", "$a, 0"), 0, ptx_name_variant},
    {"tanh approx T=f32", UNARY, "cuemu_ptx_fast_f32(CUEMU_FAST_TANH, $a, 0)", 75},

    {"abs" REAL, UNARY, CALL("abs", "$a"), 0, ptx_name_variant},
    {"neg" REAL, UNARY, CALL("neg", "$a"), 0, ptx_name_variant},
    {"copysign T=f32|f64", BINARY, "cuemu_ptx_copysign_$T($b, $a)"},
    EXTREME("min", "0"),
    EXTREME("max", "CUEMU_WITH_MAXIMUM"),
    {"testp class=finite|infinite|number|notanumber|normal|subnormal T=f32|f64", "=p:pred, a:T",
     "cuemu_ptx_is_${class}_$T($a)"},
};

PTX_TABLE(real);
