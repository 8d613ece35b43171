/* Comparisons and selections. */
#include "ptx/rows/refine.h"

#include <string.h>

#define RELATION                                                                                   \
    " relation=eq|ne|lt|le|gt|ge|lo|ls|hi|hs|equ|neu|ltu|leu|gtu|geu|num|nan ?join=and|or|xor "    \
    "?ftz"
#define WIDE " T=@bits|@integer|f32|f64"

/* Where each kind of relation starts in that list. */
enum { FIRST_OF_ORDER = 2, FIRST_UNSIGNED = 6, FIRST_UNORDERED = 10 };

static bool is_floating(const char *type)
{
    return strchr(type, 'f') != NULL;
}

static bool relation_suits(long relation, const char *type)
{
    if (relation >= FIRST_UNORDERED)
        return is_floating(type);
    if (relation >= FIRST_UNSIGNED)
        return type[0] == 'u';
    return relation < FIRST_OF_ORDER || is_floating(type) || type[0] != 'b';
}

static void define_narrow_test(struct ptx_match *match, const char *name, const char *shift)
{
    const char *const widen = ptx_match_text(match, "T")[0] == 'b' ? "bf16"
                              : ptx_match_number(match, "ftz")     ? "f16_ftz"
                                                                   : "f16";
    ptx_match_define(match, name,
                     "cuemu_ptx_%s_f32(cuemu_ptx_widen_%s(%s%s), cuemu_ptx_widen_%s(%s%s))",
                     ptx_match_text(match, "relation"), widen, ptx_match_text(match, "a"), shift,
                     widen, ptx_match_text(match, "b"), shift);
}

/* Defines ${test}, and ${high_test} for the upper halves of a pair. */
static void define_tests(struct ptx_match *match)
{
    static const char *const symbols[FIRST_UNORDERED] = {"==", "!=", "<",  "<=", ">",
                                                         ">=", "<",  "<=", ">",  ">="};
    const char *const type = ptx_match_text(match, "T");
    const char *const a = ptx_match_text(match, "a"), *const b = ptx_match_text(match, "b");
    if (!is_floating(type)) {
        ptx_match_define(match, "test", "(%s %s %s)", a,
                         symbols[ptx_match_number(match, "relation.index")], b);
    } else if (strstr(type, "16")) {
        define_narrow_test(match, "test", "");
        define_narrow_test(match, "high_test", " >> 16");
    } else {
        ptx_match_define(match, "test", "cuemu_ptx_%s_%s(%s, %s)",
                         ptx_match_text(match, "relation"), ptx_match_text(match, "variant"), a, b);
    }
}

/* Also defines ${with}, the operator that joins the test to c. Without one, c is false. */
static bool refine_comparison(struct ptx_match *match, struct error *error)
{
    const char *const type = ptx_match_text(match, "T");
    if (!relation_suits(ptx_match_number(match, "relation.index"), type))
        return FAIL(error, ".%s does not compare .%s", ptx_match_text(match, "relation"), type);
    if (ptx_match_number(match, "join.given") != ptx_match_number(match, "c.given"))
        return FAIL(error, "a last operand that is a predicate goes with .and, .or or .xor");
    if (!ptx_name_variant(match, error))
        return false;
    define_tests(match);
    ptx_match_define(match, "with", "%s",
                     ptx_group_is(match, "join", "and")   ? "&"
                     : ptx_group_is(match, "join", "xor") ? "^"
                                                          : "|");
    return true;
}

/* Defines ${truth}: 1 in the result's format, or all ones for an integer. */
static bool refine_set(struct ptx_match *match, struct error *error)
{
    const char *const result = ptx_match_text(match, "D");
    const bool is_pair = strchr(ptx_match_text(match, "T"), 'x') != NULL;
    ptx_match_define(match, "truth", "%s",
                     strcmp(result, "f32") == 0 ? "1.0f"
                     : result[0] == 'f'         ? "0x3c00U"
                     : result[0] == 'b'         ? "0x3f80U"
                     : is_pair                  ? "0xffffU"
                                                : "-1");
    return refine_comparison(match, error);
}

#define JOINED(test) "(" test " ${with} $c)"
#define TWO_RESULTS(second)                                                                        \
    "{ const cuemu_ptx_pred cuemu_holds = ${test}, cuemu_second = " JOINED(                        \
        second) "; "                                                                               \
                "$p = " JOINED("cuemu_holds") "; $q = cuemu_second; }"
#define SETP_OPERANDS "=p:pred|q:pred, a:T, b:T, ?c:pred"

#define SET_OPERANDS "=d:D, a:T, b:T, ?c:pred"
#define SET(test) "(" JOINED(test) " ? ${truth} : 0)"
#define SET_PAIR SET("${test}") " | " SET("${high_test}") " << 16"

static const struct ptx_row rows[] = {
    {"setp" RELATION WIDE, "=p:pred, a:T, b:T, ?c:pred", JOINED("${test}"), 0, refine_comparison},
    {"setp" RELATION WIDE, SETP_OPERANDS, TWO_RESULTS("!cuemu_holds"), 0, refine_comparison},
    {"setp" RELATION " T=f16", "=p:pred, a:T, b:T, ?c:pred", JOINED("${test}"), 53,
     refine_comparison},
    {"setp" RELATION " T=bf16", "=p:pred, a:T, b:T, ?c:pred", JOINED("${test}"), 90,
     refine_comparison},
    {"setp" RELATION " T=f16x2", SETP_OPERANDS, TWO_RESULTS("${high_test}"), 53, refine_comparison},
    {"setp" RELATION " T=bf16x2", SETP_OPERANDS, TWO_RESULTS("${high_test}"), 90,
     refine_comparison},

    {"set" RELATION " D=u32|s32|f32" WIDE, SET_OPERANDS, SET("${test}"), 0, refine_set},
    {"set" RELATION " D=f16" WIDE "|f16", SET_OPERANDS, SET("${test}"), 53, refine_set},
    {"set" RELATION " D=bf16" WIDE "|f16|bf16", SET_OPERANDS, SET("${test}"), 90, refine_set},
    {"set" RELATION " D=u16|s16|u32|s32 T=f16", SET_OPERANDS, SET("${test}"), 53, refine_set},
    {"set" RELATION " D=u16|s16|u32|s32 T=bf16", SET_OPERANDS, SET("${test}"), 90, refine_set},
    {"set" RELATION " D=u32|s32|f16x2 T=f16x2", SET_OPERANDS, SET_PAIR, 53, refine_set},
    {"set" RELATION " D=u32|s32|bf16x2 T=bf16x2", SET_OPERANDS, SET_PAIR, 90, refine_set},

    {"selp" WIDE, "=d:T, a:T, b:T, c:pred", "$c ? $a : $b"},
    {"slct D=@bits|@integer|f32|f64 s32", "=d:D, a:D, b:D, c:s32", "$c >= 0 ? $a : $b"},
    {"slct ?ftz D=@bits|@integer|f32|f64 T=f32", "=d:D, a:D, b:D, c:T",
     "cuemu_ptx_ge_${variant}($c, 0) ? $a : $b", 0, ptx_name_variant},
};

PTX_TABLE(compare);
