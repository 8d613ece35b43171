/* Atomics, fences, and loads and stores with an order. */
#include "ptx/match.h"
#include "ptx/rows/refine.h"

#include <cuemu/abi.h>

#define SPACE " ?space=global|@any_shared"
#define MANNER(orders) " ?order=" orders " ~scope=gpu|cta|cluster|sys ?L2::cache_hint"
#define ATOM "atom" MANNER("relaxed|acquire|release|acq_rel")
#define RED "red" MANNER("relaxed|release")
#define POLICY ", ?policy:b64"

#define MOVED " T=b8|u8|s8|@bits|@integer|f32|f64"
#define HINTS " ?first=@eviction ?second=@eviction ?L2::cache_hint"
#define LOAD "ld ?mmio order=relaxed|acquire scope=@scope" SPACE HINTS " ?fetch=@prefetch"
#define STORE "st ?mmio order=relaxed|release scope=@scope" SPACE HINTS

#define CALL(value, expected) "$call $form, $at, " value ", " expected ")"
#define SCALAR(value, expected) "$from_bits(" CALL(value, expected) ")"
#define VECTOR(name)                                                                               \
    "union { cuemu_wide all; __typeof__(${" name ".whole}) whole; } cuemu_" name " = {0}; "
#define VECTOR_IN VECTOR("b") "cuemu_b.whole = ${b.whole}; "
#define VECTOR_OUT(value)                                                                          \
    VECTOR("d") "cuemu_d.all = " CALL(value, "0") "; ${d.whole} = cuemu_d.whole;"

/* An operation has a row for atom, and one for red, which gives no result. */
#define UPDATE(form, capability)                                                                   \
    {ATOM SPACE form, "=d:T, [a], b:T" POLICY, SCALAR("$to_bits($b)", "0"), capability, define},   \
    {                                                                                              \
        RED SPACE form, "[a], b:T" POLICY, CALL("$to_bits($b)", "0") ";", capability, define       \
    }
#define UPDATE_VECTOR(form)                                                                        \
    {ATOM " ?space=global" form, "={d}:T*v, [a], {b}:T*v" POLICY,                                  \
     VECTOR_IN VECTOR_OUT("cuemu_b.all"), 90, define},                                             \
    {                                                                                              \
        RED " ?space=global" form, "[a], {b}:T*v" POLICY, VECTOR_IN CALL("cuemu_b.all", "0") ";",  \
            90, define                                                                             \
    }

struct word {
    const char *text;
    unsigned value;
};

static const struct word operations[] = {
    {"add", CUEMU_ATOMIC_ADD},   {"min", CUEMU_ATOMIC_MIN}, {"max", CUEMU_ATOMIC_MAX},
    {"inc", CUEMU_ATOMIC_INC},   {"dec", CUEMU_ATOMIC_DEC}, {"and", CUEMU_ATOMIC_AND},
    {"or", CUEMU_ATOMIC_OR},     {"xor", CUEMU_ATOMIC_XOR}, {"cas", CUEMU_ATOMIC_CAS},
    {"exch", CUEMU_ATOMIC_EXCH}, {NULL, CUEMU_ATOMIC_LOAD},
};

static const struct word orders[] = {
    {"relaxed", CUEMU_ORDER_RELAXED}, {"acquire", CUEMU_ORDER_ACQUIRE},
    {"release", CUEMU_ORDER_RELEASE}, {"acq_rel", CUEMU_ORDER_ACQ_REL},
    {NULL, CUEMU_ORDER_NONE},
};

static const struct word scopes[] = {
    {"cta", CUEMU_SCOPE_BLOCK},
    {"cluster", CUEMU_SCOPE_CLUSTER},
    {"sys", CUEMU_SCOPE_SYSTEM},
    {NULL, CUEMU_SCOPE_DEVICE},
};

/* The types in which arithmetic is not that of an unsigned integer. */
static const struct word numbers[] = {
    {"s32", CUEMU_TYPE_I32},   {"s64", CUEMU_TYPE_I64},       {"f32", CUEMU_TYPE_F32},
    {"f64", CUEMU_TYPE_F64},   {"f16", CUEMU_TYPE_F16},       {"f16x2", CUEMU_TYPE_F16X2},
    {"bf16", CUEMU_TYPE_BF16}, {"bf16x2", CUEMU_TYPE_BF16X2}, {NULL, CUEMU_TYPE_U32},
};

static const enum cuemu_type unsigned_types[] = {
    [1] = CUEMU_TYPE_U8,  [2] = CUEMU_TYPE_U16,   [4] = CUEMU_TYPE_U32,
    [8] = CUEMU_TYPE_U64, [16] = CUEMU_TYPE_U128,
};

/* The word that the group has, or else the last. */
static const struct word *word_of(struct ptx_match *match, const char *group,
                                  const struct word *words)
{
    while (words->text && !ptx_group_is(match, group, words->text))
        words++;
    return words;
}

static unsigned form_of(struct ptx_match *match, unsigned size, unsigned length)
{
    const struct word *const operation = word_of(match, "op", operations);
    const struct word *const number = word_of(match, "T", numbers);
    const unsigned manner = word_of(match, "order", orders)->value << CUEMU_ATOMIC_ORDER_SHIFT;
    const unsigned scope = word_of(match, "scope", scopes)->value;
    if (!operation->text) {
        const bool stores = ptx_form_has_opcode("st", match->instruction->mnemonic);
        return manner | CUEMU_ATOMIC_FORM(stores ? CUEMU_ATOMIC_STORE : CUEMU_ATOMIC_LOAD,
                                          unsigned_types[size * length], scope);
    }
    return manner | (unsigned)__builtin_ctz(length) << CUEMU_ATOMIC_VECTOR_SHIFT |
           CUEMU_ATOMIC_FORM(operation->value, number->text ? number->value : unsigned_types[size],
                             scope);
}

/* Defines what CALL needs, and $to_bits and $from_bits, which go before a value in parentheses. */
static bool define(struct ptx_match *match, struct error *error)
{
    const unsigned size = (unsigned)ptx_match_number(match, "T.bytes");
    const bool is_vector = ptx_match_group(match, (struct ptx_span){"v", 1});
    const unsigned length = is_vector ? (unsigned)ptx_match_number(match, "v.count") : 1;
    if (size * length > sizeof(cuemu_wide))
        return FAIL(error, "an access moves at most 16 bytes");
    if (ptx_group_is(match, "mmio", "mmio") &&
        !(ptx_group_is(match, "order", "relaxed") && ptx_group_is(match, "scope", "sys")))
        return FAIL(error, ".mmio goes with .relaxed.sys");
    const bool is_wide = length > 1 || size > sizeof(uint64_t);
    ptx_match_define(match, "call",
                     is_wide ? "cuemu_wide_atomic(" : "cuemu_rt_atomic(cuemu_rt_here(),");
    ptx_match_define(match, "form", "%uu", form_of(match, size, length));
    if (ptx_group_is(match, "T", "f32") || ptx_group_is(match, "T", "f64")) {
        ptx_match_define(match, "to_bits", "cuemu_ptx_bits_of_%s", ptx_match_text(match, "T"));
        ptx_match_define(match, "from_bits", "cuemu_ptx_%s_of_bits", ptx_match_text(match, "T"));
    } else {
        ptx_match_define(match, "to_bits", "(%s)", ptx_match_text(match, "T.c"));
        ptx_match_define(match, "from_bits", "(%s)", ptx_match_text(match, "T.c"));
    }
    const char *const address = ptx_match_text(match, "a");
    if (ptx_group_is(match, "space", "global") && !match->writer->trusts_spaces)
        ptx_match_define(match, "at", "cuemu_ptx_global(%s, %u, CUEMU_GLOBAL_%s, \"%s\")", address,
                         size * length,
                         ptx_form_has_opcode("ld", match->instruction->mnemonic) ? "LOAD" : "STORE",
                         "an atomic with .global");
    else
        ptx_match_define(match, "at", "%s", address);
    return true;
}

#define FENCE(limits) "cuemu_rt_fence($site, " limits ");"

_Static_assert(CUEMU_SCOPE_BLOCK == 0 && CUEMU_SCOPE_CLUSTER == 1 && CUEMU_SCOPE_DEVICE == 2 &&
                   CUEMU_SCOPE_SYSTEM == 3,
               "a scope's place in @scope is its value");

static const struct ptx_row rows[] = {
    UPDATE(" op=and|or|xor T=b32|b64", 0),
    UPDATE(" op=inc|dec T=u32", 0),
    UPDATE(" op=min|max T=u32|s32|u64|s64", 0),
    UPDATE(" op=add T=u32|s32|u64|f32|f64", 0),
    UPDATE(" op=add noftz T=f16|f16x2|bf16|bf16x2", 0),
    UPDATE_VECTOR(" op=add v=v2|v4 T=f32"),
    UPDATE_VECTOR(" op=add|min|max noftz v=v2|v4|v8 T=f16|bf16"),
    UPDATE_VECTOR(" op=add|min|max noftz v=v2|v4 T=f16x2|bf16x2"),
    {ATOM SPACE " op=exch T=b32|b64|b128", "=d:T, [a], b:T" POLICY, SCALAR("$b", "0"), 0, define},
    {ATOM SPACE " op=cas T=@bits|b128", "=d:T, [a], b:T, c:T", SCALAR("$c", "$b"), 0, define},

    {LOAD MOVED "|b128", "=d:T, [a]" POLICY, SCALAR("0", "0"), 70, define},
    {LOAD " v=v2|v4" MOVED, "={d}:T*v, [a]" POLICY, VECTOR_OUT("0"), 70, define},
    {STORE MOVED "|b128", "[a], b:T" POLICY, CALL("$to_bits($b)", "0") ";", 70, define},
    {STORE " v=v2|v4" MOVED, "[a], {b}:T*v" POLICY, VECTOR_IN CALL("cuemu_b.all", "0") ";", 70,
     define},

    {"membar cta", "", FENCE("CUEMU_SCOPE_BLOCK")},
    {"membar gl", "", FENCE("CUEMU_SCOPE_DEVICE")},
    {"membar sys", "", FENCE("CUEMU_SCOPE_SYSTEM")},
    {"fence ?order=sc|acq_rel cluster", "", FENCE("CUEMU_SCOPE_CLUSTER"), 90},
    {"fence ?order=sc|acq_rel scope=@scope", "", FENCE("${scope.index}"), 70},
    {"fence acquire scope=@scope", "", FENCE("${scope.index} | CUEMU_FENCE_ONLY_ACQUIRES"), 90},
    {"fence release scope=@scope", "", FENCE("${scope.index} | CUEMU_FENCE_ONLY_RELEASES"), 90},
    {"fence acquire sync_restrict::shared::cluster cluster", "",
     FENCE("CUEMU_SCOPE_CLUSTER | (int)CUEMU_FENCE_ONLY_ACQUIRES | CUEMU_FENCE_ONLY_SHARED"), 90},
    {"fence release sync_restrict::shared::cta cluster", "",
     FENCE("CUEMU_SCOPE_CLUSTER | (int)CUEMU_FENCE_ONLY_RELEASES | CUEMU_FENCE_ONLY_SHARED"), 90},
    {"fence mbarrier_init release cluster", "",
     FENCE("CUEMU_SCOPE_CLUSTER | (int)CUEMU_FENCE_ONLY_RELEASES | CUEMU_FENCE_ONLY_MBARRIER_INIT"),
     90},
};

PTX_TABLE(atomic);
