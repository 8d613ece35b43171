/* Arithmetic on half and bfloat16. */
#include "ptx/row.h"

#define UNARY "=d:T, a:T"
#define BINARY "=d:T, a:T, b:T"
#define TERNARY "=d:T, a:T, b:T, c:T"
#define HALF " T=f16|f16x2"
#define BFLOAT " T=bf16|bf16x2"

#define WITH(group, modifier) " | $" group " * CUEMU_WITH_" modifier
#define FTZ WITH("ftz", "FTZ")
#define SAT WITH("sat", "SAT")
#define RELU WITH("relu", "RELU")
#define XORSIGN " | CUEMU_WITH_XORSIGN"

#define COMPUTE(operation, modifiers, arguments)                                                   \
    "cuemu_rt_narrow_instruction($site, CUEMU_NUMBER_${T.upper}, CUEMU_" operation ", 0" modifiers \
    ", " arguments ")"
#define FUSABLE(operation, modifiers)                                                              \
    "cuemu_ptx_fusable_narrow(CUEMU_NUMBER_${T.upper}, CUEMU_" operation ", 0" modifiers ", $a, "  \
    "$b)"

/* clang-format off */
#define ARITHMETIC(name, operation)                                                                \
    {name " ?ftz ?sat" HALF, BINARY, FUSABLE(operation, FTZ SAT), 53},                             \
    {name BFLOAT, BINARY, FUSABLE(operation, ""), 90},                                             \
    {name " rn ?ftz ?sat" HALF, BINARY, COMPUTE(operation, FTZ SAT, "$a, $b, 0"), 53},             \
    {name " rn" BFLOAT, BINARY, COMPUTE(operation, "", "$a, $b, 0"), 90}

#define SIGN(name, operation)                                                                      \
    {name " ?ftz" HALF, UNARY, COMPUTE(operation, FTZ, "$a, 0, 0"), 53},                           \
    {name BFLOAT, UNARY, COMPUTE(operation, "", "$a, 0, 0"), 80}

#define EXTREME(form, modifiers, capability)                                                       \
    {form " ?ftz ?NaN" HALF, BINARY,                                                               \
     COMPUTE("NARROW_EXTREME", modifiers FTZ WITH("NaN", "NAN"), "$a, $b, 0"), capability},        \
    {form " ?NaN" BFLOAT, BINARY,                                                                  \
     COMPUTE("NARROW_EXTREME", modifiers WITH("NaN", "NAN"), "$a, $b, 0"), capability}
/* clang-format on */

#define FMA(modifiers) COMPUTE("OPERATION_FMA", modifiers, "$a, $b, $c")

static const struct ptx_row rows[] = {
    ARITHMETIC("add", "OPERATION_ADD"),
    ARITHMETIC("sub", "OPERATION_SUB"),
    ARITHMETIC("mul", "OPERATION_MUL"),

    {"fma rn ?ftz ?sat" HALF, TERNARY, FMA(FTZ SAT), 53},
    {"fma rn ?ftz relu" HALF, TERNARY, FMA(FTZ " | CUEMU_WITH_RELU"), 80},
    {"fma rn oob ?sat" HALF, TERNARY, FMA(SAT " | CUEMU_WITH_OOB"), 90},
    {"fma rn ?relu" BFLOAT, TERNARY, FMA(RELU), 80},
    {"fma rn oob ?relu T=f16|f16x2|bf16|bf16x2", TERNARY, FMA(RELU " | CUEMU_WITH_OOB"), 90},

    SIGN("neg", "NARROW_NEG"),
    SIGN("abs", "NARROW_ABS"),
    EXTREME("min", "", 80),
    EXTREME("max", " | CUEMU_WITH_MAXIMUM", 80),
    EXTREME("min xorsign abs", XORSIGN, 86),
    EXTREME("max xorsign abs", " | CUEMU_WITH_MAXIMUM" XORSIGN, 86),

    {"tanh approx" HALF, UNARY, COMPUTE("NARROW_TANH", "", "$a, 0, 0"), 75},
    {"tanh approx" BFLOAT, UNARY, COMPUTE("NARROW_TANH", "", "$a, 0, 0"), 90},
    {"ex2 approx" HALF, UNARY, COMPUTE("NARROW_EXP2", "", "$a, 0, 0"), 75},
    {"ex2 approx ftz" BFLOAT, UNARY, COMPUTE("NARROW_EXP2", " | CUEMU_WITH_FTZ", "$a, 0, 0"), 90},
};

PTX_TABLE(narrow);
