/* Asynchronous copies and proxy fences. */
#include "ptx/row.h"

#include <string.h>

#define HINT " ?L2::cache_hint"
#define POLICY ", ?policy:b64"

#define ASYNC "cp async cache=ca|cg to_space=@shared global ?fetch=@prefetch"
#define ASYNC_OPERANDS "[to:shared], [from:global], size:u32"
#define COPY(read_size)                                                                            \
    "cuemu_rt_copy_async($site, CUEMU_GROUP_COPY, $to, $from, $size, " read_size ", $size);"

#define COUNTED " mbarrier::complete_tx::bytes"
#define MULTICAST " multicast::cluster"
#define INTEGER_OPERATION " operation=and|or|xor|add|inc|dec|min|max"
#define BULK_TO " to_space=shared::cta|shared::cluster global"
#define REDUCTION "CUEMU_ATOMIC_${operation.upper}"
#define PLAIN "CUEMU_NO_REDUCTION, 0"
#define TYPED REDUCTION ", CUEMU_ELEMENT_${T.upper}"

#define BULK_LOAD "cp async bulk" BULK_TO COUNTED HINT
#define LOAD_OPERANDS "[to:shared], [from:global], size:u32, [mbarrier:shared]"
#define LOAD(mask)                                                                                 \
    "cuemu_rt_bulk_load($site, $to, $from, $size, $mbarrier, " mask ", 0, " PLAIN ");"
#define TO_PEER " async bulk shared::cluster shared::cta" COUNTED
#define PEER_OPERANDS "[to:shared], [from:shared], size:u32, [mbarrier:shared]"
#define SEND(how)                                                                                  \
    "cuemu_rt_bulk_load($site, $to, $from, $size, $mbarrier, CUEMU_NO_MULTICAST, 1, " how ");"
#define TO_GLOBAL " global shared::cta bulk_group" HINT
#define STORE_OPERANDS "[to:global], [from:shared], size:u32" POLICY
#define STORE(how) "cuemu_rt_bulk_store($site, $to, $from, $size, " how ");"

#define TENSOR " async bulk tensor dim=1d|2d|3d|4d|5d"
#define BOX "[map,{at}:s32*dim]"
#define TENSOR_LOAD "cp" TENSOR BULK_TO COUNTED HINT
#define TENSOR_OPERANDS "[to:shared], " BOX ", [mbarrier:shared]"
#define OFFSETS ", {offsets}:u16*"
#define FETCH(mode, mask)                                                                          \
    "cuemu_rt_tensor_load($site, $to, (void *)$map, ${dim.count}, $at, " mode ", $mbarrier, " mask \
    ");"
#define TENSOR_STORE TENSOR TO_GLOBAL " ~mode=tile|im2col_no_offs"
#define PUT(reduction)                                                                             \
    "cuemu_rt_tensor_store($site, $from, (void *)$map, ${dim.count}, $at, "                        \
    "${mode.index}, " reduction ");"
#define TENSOR_PREFETCH "cp async bulk prefetch tensor dim=1d|2d|3d|4d|5d L2 global" HINT

#define REMOTE " ?space=shared::cluster" COUNTED
#define STORE_REMOTELY(size, how)                                                                  \
    "cuemu_rt_store_async($site, $to, &${value.whole}, " size ", $mbarrier, " how ");"

#define REPLACE "tensormap replace tile ?space=global|@shared b1024 T=b32|b64"
#define SET(dimension)                                                                             \
    "cuemu_rt_tensor_map_replace($site, $map, CUEMU_TENSOR_${field.upper}, " dimension ", "        \
    "$value);"

static bool check_size(struct ptx_match *match, struct error *error)
{
    int64_t size = 0;
    if (!ptx_match_constant(match, "size", &size) || size == 16)
        return true;
    if (ptx_match_number(match, "cache.index"))
        return FAIL(error, "with .cg it copies 16 bytes");
    return size == 4 || size == 8 || FAIL(error, "it copies 4, 8 or 16 bytes");
}

static bool check_offsets(struct ptx_match *match, struct error *error)
{
    return ptx_match_number(match, "offsets.count") + 2 == ptx_match_number(match, "dim.count") ||
           FAIL(error, "im2col takes 3 to 5 dimensions, and an offset for all but two");
}

static bool check_operation(struct ptx_match *match, struct error *error)
{
    const char *const operation = ptx_match_text(match, "operation");
    const char *const type = ptx_match_text(match, "T");
    if (strstr("and or xor", operation))
        return type[0] == 'b' || FAIL(error, ".%s takes .b32 or .b64", operation);
    if (strstr("inc dec", operation))
        return strcmp(type, "u32") == 0 || FAIL(error, ".%s takes .u32", operation);
    return type[0] != 'b' || FAIL(error, ".%s takes a signed or an unsigned type", operation);
}

static const struct ptx_row rows[] = {
    {ASYNC, ASYNC_OPERANDS ", ?read:u32", COPY("${read.given} ? $read : $size"), 80, check_size},
    {ASYNC, ASYNC_OPERANDS ", ignore:pred", COPY("$ignore ? 0 : $size"), 80, check_size},
    {ASYNC HINT, ASYNC_OPERANDS ", policy:b64", COPY("$size"), 80, check_size},
    {ASYNC HINT, ASYNC_OPERANDS ", read:u32, policy:b64", COPY("$read"), 80, check_size},
    {ASYNC HINT, ASYNC_OPERANDS ", ignore:pred, policy:b64", COPY("$ignore ? 0 : $size"), 80,
     check_size},
    {"cp async commit_group", "", "cuemu_rt_commit_copies($site, CUEMU_GROUP_COPY);", 80},
    {"cp async wait_group", "left:u32", "cuemu_rt_wait_for_copies($site, CUEMU_GROUP_COPY, $left);",
     80},
    {"cp async wait_all", "", "cuemu_ptx_wait_for_all_copies();", 80},

    {BULK_LOAD, LOAD_OPERANDS POLICY, LOAD("CUEMU_NO_MULTICAST"), 90},
    {BULK_LOAD MULTICAST, LOAD_OPERANDS ", mask:b16" POLICY, LOAD("$mask"), 90},
    {"cp" TO_PEER, PEER_OPERANDS, SEND(PLAIN), 90},
    {"cp async bulk" TO_GLOBAL, STORE_OPERANDS, STORE(PLAIN), 90},
    {"cp reduce" TO_PEER INTEGER_OPERATION " T=s32|u32|u64|b32|b64", PEER_OPERANDS, SEND(TYPED), 90,
     check_operation},
    {"cp reduce async bulk" TO_GLOBAL INTEGER_OPERATION " T=s32|u32|s64|u64|b32|b64",
     STORE_OPERANDS, STORE(TYPED), 90, check_operation},
    {"cp reduce async bulk" TO_GLOBAL " operation=add|min|max ?noftz T=f16|bf16", STORE_OPERANDS,
     STORE(TYPED), 90},
    {"cp reduce async bulk" TO_GLOBAL " operation=add T=f32|f64", STORE_OPERANDS, STORE(TYPED), 90},
    {"cp async bulk prefetch L2 global" HINT, "[from:global], size:u32" POLICY,
     "cuemu_rt_bulk_prefetch($site, $from, $size);", 90},
    {"cp async bulk commit_group", "", "cuemu_rt_commit_copies($site, CUEMU_GROUP_BULK);", 90},
    {"cp async bulk wait_group ?read", "left:u32",
     "cuemu_rt_wait_for_copies($site, $read ? CUEMU_GROUP_BULK_SOURCES : CUEMU_GROUP_BULK, $left);",
     90},

    {TENSOR_LOAD " ?tile", TENSOR_OPERANDS POLICY, FETCH("0, 0", "CUEMU_NO_MULTICAST"), 90},
    {TENSOR_LOAD " ?tile" MULTICAST, TENSOR_OPERANDS ", mask:b16" POLICY, FETCH("0, 0", "$mask"),
     90},
    {TENSOR_LOAD " im2col", TENSOR_OPERANDS OFFSETS POLICY,
     FETCH("1, $offsets", "CUEMU_NO_MULTICAST"), 90, check_offsets},
    {TENSOR_LOAD " im2col" MULTICAST, TENSOR_OPERANDS OFFSETS ", mask:b16" POLICY,
     FETCH("1, $offsets", "$mask"), 90, check_offsets},
    {"cp" TENSOR_STORE, BOX ", [from:shared]" POLICY, PUT("CUEMU_NO_REDUCTION"), 90},
    {"cp reduce" TENSOR_STORE INTEGER_OPERATION, BOX ", [from:shared]" POLICY, PUT(REDUCTION), 90},
    {TENSOR_PREFETCH " ?tile", BOX POLICY,
     "cuemu_rt_tensor_prefetch($site, (void *)$map, ${dim.count}, 0);", 90},
    {TENSOR_PREFETCH " im2col", BOX OFFSETS POLICY,
     "cuemu_rt_tensor_prefetch($site, (void *)$map, ${dim.count}, 1);", 90, check_offsets},

    {"st async ?weak ?cluster" REMOTE " ?v=v2|v4 T=b32|u32|s32|f32|b64|u64|s64|f64",
     "[to], {value}:T*v, [mbarrier]", STORE_REMOTELY("sizeof $value", PLAIN), 90},
    {"red async relaxed cluster" REMOTE INTEGER_OPERATION " T=b32|u32|s32|u64|s64",
     "[to], {value}:T*1, [mbarrier]", STORE_REMOTELY("sizeof $value", TYPED), 90, check_operation},

    /* Libraries prefetch maps that they never fill in. */
    {"prefetch ?space=const|param tensormap", "[map]", "", 90},
    {REPLACE " field=global_address|rank|elemtype|interleave_layout|swizzle_mode|fill_mode",
     "[map], value:T", SET("0"), 90},
    {REPLACE " field=box_dim|global_dim|global_stride|element_stride",
     "[map], dimension:u32, value:T", SET("$dimension"), 90},
    {"tensormap cp_fenceproxy global shared::cta tensormap::generic release scope=@scope sync "
     "aligned",
     "[to:global], [from:shared], size:u32", "cuemu_ptx_publish_map($to, $from, $size);", 90},
    {"fence proxy tensormap::generic release scope=@scope", "", "", 90},
    {"fence proxy tensormap::generic acquire scope=@scope", "[map], size:u32",
     "cuemu_rt_tensor_map_acquire($site, $map);", 90},

    /* No address has an alias. */
    {"fence proxy alias", "", "", 70},
    {"membar proxy alias", "", "", 60},
    {"fence proxy async", "",
     "cuemu_rt_proxy_fence($site, CUEMU_SPACE_SHARED); cuemu_rt_proxy_fence($site, "
     "CUEMU_SPACE_GLOBAL);",
     90},
    {"fence proxy async global", "", "cuemu_rt_proxy_fence($site, CUEMU_SPACE_GLOBAL);", 90},
    {"fence proxy async space=shared::cta|shared::cluster", "",
     "cuemu_rt_proxy_fence($site, CUEMU_SPACE_SHARED);", 90},
    {"fence proxy async::generic order=acquire|release "
     "part=sync_restrict::shared::cta|sync_restrict::shared::cluster cluster",
     "", "cuemu_rt_proxy_fence($site, CUEMU_SPACE_SHARED);", 90},
};

PTX_TABLE(copy);
