/* Moves, addresses, and loads and stores that are weak or volatile. */
#include "ptx/match.h"
#include "ptx/operand.h"
#include "ptx/rows/refine.h"

#include <string.h>

#define MEMORY_TYPE " T=b8|u8|s8|@bits|@integer|b128|f32|f64|f16|f16x2|bf16|bf16x2"
#define PARAMETER "param|param::entry|param::func"
#define SPACE " ?space=global|const|local|" PARAMETER "|@any_shared"
#define HINTS " ?first=@eviction ?second=@eviction ?L2::cache_hint"
#define LOAD " ?weak ?volatile" SPACE " ?nc ?cache=ca|cg|cs|lu|cv" HINTS " ?fetch=@prefetch"
#define STORE " ?weak ?volatile" SPACE " ?cache=wb|cg|cs|wt" HINTS
#define POLICY ", ?policy:b64"

/* C++ cannot copy a volatile struct. */
#define LANES "typedef ${T.c} cuemu_lanes __attribute__((vector_size($bytes))); "
#define LOAD_LANES LANES "const cuemu_lanes cuemu_value = *(volatile cuemu_lanes *)$at; "
#define STORE_LANES(values)                                                                        \
    LANES "const cuemu_lanes cuemu_value = {" values                                               \
          "}; *(volatile cuemu_lanes *)$at = cuemu_value;"

/* .cv and .wt go to memory every time. */
static bool is_volatile(struct ptx_match *match)
{
    return ptx_group_is(match, "volatile", "volatile") || ptx_group_is(match, "cache", "cv") ||
           ptx_group_is(match, "cache", "wt");
}

static bool check_target(struct ptx_match *match, struct error *error)
{
    struct ptx_writer *const writer = match->writer;
    const char *const name = match->instruction->operands->value.name;
    const struct ptx_symbol *const symbol = name ? ptx_scope_find(&writer->scope, name) : NULL;
    return !ptx_symbol_is_in(symbol, PTX_SPACE_PARAMETER) || !symbol->is_parameter ||
           !writer->function->is_kernel ||
           FAIL(error, "a kernel cannot write its parameter '%s'", name);
}

/* Defines $at, the address with the check of its space, and $bytes and $qualifier. */
static bool define_access(struct ptx_match *match, struct error *error)
{
    const bool is_store = ptx_form_has_opcode("st", match->instruction->mnemonic);
    const bool is_vector = ptx_match_group(match, (struct ptx_span){"v", 1});
    const long bytes =
        ptx_match_number(match, "T.bytes") * (is_vector ? ptx_match_number(match, "v.count") : 1);
    const bool is_read_only = ptx_group_is(match, "nc", "nc");
    const char *const address = ptx_match_text(match, "a");
    ptx_match_define(match, "bytes", "%ld", bytes);
    ptx_match_define(match, "qualifier", is_volatile(match) ? "volatile" : " ");
    if (is_read_only || (ptx_group_is(match, "space", "global") && !match->writer->trusts_spaces))
        ptx_match_define(match, "at", "cuemu_ptx_global(%s, %ld, CUEMU_GLOBAL_%s)", address, bytes,
                         is_store       ? "STORE, \"st.global\""
                         : is_read_only ? "READ_ONLY, \"ld.global.nc\""
                                        : "LOAD, \"ld.global\"");
    else
        ptx_match_define(match, "at", "%s", address);
    if (is_store && ptx_group_is(match, "space", "const"))
        return FAIL(error, "constant memory cannot be written");
    if (is_store && !check_target(match, error))
        return false;
    return bytes <= 16 || FAIL(error, "an access moves at most 16 bytes");
}

static bool define_weak_vector(struct ptx_match *match, struct error *error)
{
    return !is_volatile(match) ? define_access(match, error) : FAIL(error, "it is volatile");
}

static bool define_generic(struct ptx_match *match, struct error *error)
{
    (void)error;
    const struct ptx_group *const space =
        ptx_match_group(match, (struct ptx_span){"space", strlen("space")});
    const char *const address = ptx_address(match->writer, &match->instruction->operands[1].value,
                                            ptx_space_find(ptx_group_text(match, space)));
    ptx_match_define(match, "generic", "%s", address ?: "");
    return address != NULL;
}

static const struct ptx_row rows[] = {
    {"mov T=pred|@bits|@integer|b128|f32|f64", "=d:T, a:T", "$a"},
    {"mov v=v2|v4 T=@bits|@integer|f32|f64", "={d}:T*v, {a}:T*v",
     "${d.whole} = *(__typeof__(${d.whole}) *)&${a.whole};"},
    {"mov b16", "=d:b16, {a}:b8*2", "$a[0] | $a[1] << 8"},
    {"mov b32", "=d:b32, {a}:b16*2", "$a[0] | (uint32_t)$a[1] << 16"},
    {"mov b32", "=d:b32, {a}:b8*4", "$a[0] | $a[1] << 8 | $a[2] << 16 | (uint32_t)$a[3] << 24"},
    {"mov b64", "=d:b64, {a}:b32*2", "$a[0] | (uint64_t)$a[1] << 32"},
    {"mov b64", "=d:b64, {a}:b16*4",
     "$a[0] | (uint64_t)$a[1] << 16 | (uint64_t)$a[2] << 32 | (uint64_t)$a[3] << 48"},
    {"mov b128", "=d:b128, {a}:b64*2", "$a[0] | (__uint128_t)$a[1] << 64"},
    {"mov b128", "=d:b128, {a}:b32*4",
     "$a[0] | (uint64_t)$a[1] << 32 | (__uint128_t)$a[2] << 64 | (__uint128_t)$a[3] << 96"},
    {"mov b16", "={d}:b8*2, a:b16", "$d[0] = $a; $d[1] = $a >> 8;"},
    {"mov b32", "={d}:b16*2, a:b32", "$d[0] = $a; $d[1] = $a >> 16;"},
    {"mov b32", "={d}:b8*4, a:b32",
     "$d[0] = $a; $d[1] = $a >> 8; $d[2] = $a >> 16; $d[3] = $a >> 24;"},
    {"mov b64", "={d}:b32*2, a:b64", "$d[0] = $a; $d[1] = $a >> 32;"},
    {"mov b64", "={d}:b16*4, a:b64",
     "$d[0] = $a; $d[1] = $a >> 16; $d[2] = $a >> 32; $d[3] = $a >> 48;"},
    {"mov b128", "={d}:b64*2, a:b128", "$d[0] = $a; $d[1] = $a >> 64;"},
    {"mov b128", "={d}:b32*4, a:b128",
     "$d[0] = $a; $d[1] = $a >> 32; $d[2] = $a >> 64; $d[3] = $a >> 96;"},

    {"ld space=" PARAMETER MEMORY_TYPE, "=d:T, <a>:T", "$a"},
    {"ld" LOAD MEMORY_TYPE, "=d:T, [a]" POLICY, "*($qualifier ${T.c} *)$at", 0, define_access},
    {"ld" LOAD " v=v2|v4" MEMORY_TYPE, "={d}:T*v, [a]" POLICY,
     "${d.whole} = *(__typeof__(${d.whole}) *)$at;", 0, define_weak_vector},
    {"ld" LOAD " v=v2" MEMORY_TYPE, "={d}:T*2, [a]" POLICY,
     LOAD_LANES "$d[0] = cuemu_value[0]; $d[1] = cuemu_value[1];", 0, define_access},
    {"ld" LOAD " v=v4" MEMORY_TYPE, "={d}:T*4, [a]" POLICY,
     LOAD_LANES "$d[0] = cuemu_value[0]; $d[1] = cuemu_value[1]; $d[2] = cuemu_value[2]; $d[3] = "
                "cuemu_value[3];",
     0, define_access},
    {"ldu ?space=global" MEMORY_TYPE, "=d:T, [a]", "*(${T.c} *)$at", 0, define_access},
    {"ldu ?space=global v=v2|v4" MEMORY_TYPE, "={d}:T*v, [a]",
     "${d.whole} = *(__typeof__(${d.whole}) *)$at;", 0, define_access},

    {"st space=" PARAMETER MEMORY_TYPE, "=<a>:T, b:T", "$a = $b;", 0, check_target},
    {"st" STORE MEMORY_TYPE, "[a], b:T" POLICY, "*($qualifier ${T.c} *)$at = $b;", 0,
     define_access},
    {"st" STORE " v=v2|v4" MEMORY_TYPE, "[a], {b}:T*v" POLICY,
     "*(__typeof__(${b.whole}) *)$at = ${b.whole};", 0, define_weak_vector},
    {"st" STORE " v=v2" MEMORY_TYPE, "[a], {b}:T*2" POLICY, STORE_LANES("$b[0], $b[1]"), 0,
     define_access},
    {"st" STORE " v=v4" MEMORY_TYPE, "[a], {b}:T*4" POLICY,
     STORE_LANES("$b[0], $b[1], $b[2], $b[3]"), 0, define_access},

    /* Outside shared memory, a whole address is its generic one. */
    {"cvta space=global|const|local|@shared|" PARAMETER " u64", "=d:u64, a:u64",
     "(uint64_t)$generic", 0, define_generic},
    {"cvta to space=global|const|local|" PARAMETER " u64", "=d:u64, a:u64", "$a"},
    {"cvta to space=@shared u64", "=d:u64, a:u64", "cuemu_short_address((void *)$a)"},
    {"isspacep global", "=p:pred, a:u64", "__isGlobal((void *)$a)"},
    {"isspacep const", "=p:pred, a:u64", "__isConstant((void *)$a)"},
    {"isspacep space=param|param::entry", "=p:pred, a:u64", "__isGridConstant((void *)$a)", 70},
    {"isspacep local", "=p:pred, a:u64", "__isLocal((void *)$a)"},
    {"isspacep space=@shared", "=p:pred, a:u64", "__isShared((void *)$a)"},

    {"alloca u64", "=d:u64, size:u64, ?alignment:u32",
     "(uint64_t)cuemu_ptx_align(__builtin_alloca($size + $alignment), $alignment)"},
    {"stacksave u64", "=d:u64", "(uint64_t)__builtin_stack_save()"},
    {"stackrestore u64", "a:u64", "__builtin_stack_restore((void *)$a);"},

    /* Hints for caches, which never fault. */
    {"prefetch ?space=global|local level=L1|L2|L2::evict_last|L2::evict_normal", "[a]", ""},
    {"prefetchu L1", "[a]", ""},
    {"applypriority ?space=global L2::evict_normal", "[a], size:u32", "", 80},
    {"discard ?space=global L2", "[a], size:u32", "", 80},
    {"createpolicy fractional first=@eviction|L2::evict_unchanged "
     "?second=L2::evict_first|L2::evict_unchanged b64",
     "=d:b64, ?fraction:f32", "0", 80},
    {"createpolicy range ?space=global first=@eviction|L2::evict_unchanged "
     "?second=L2::evict_first|L2::evict_unchanged b64",
     "=d:b64, [a], size:u32, total:u32", "0", 80},
    {"createpolicy cvt L2 b64", "=d:b64, property:b64", "0", 80},
};

PTX_TABLE(move);
