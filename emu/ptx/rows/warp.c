/* Shuffles, votes and matches. */
#include "ptx/row.h"

#define ACTIVE "cuemu_rt_active_mask($site)"
#define SHUFFLE(form, mask)                                                                        \
    "const int cuemu_source = cuemu_ptx_source_$mode($b, $c); "                                    \
    "$d = cuemu_ptx_shuffle(" form ", " mask ", $a, cuemu_source); $p = cuemu_source >= 0;"
#define CALL(op, mask, value, operand)                                                             \
    "cuemu_rt_warp($site, CUEMU_WARP_" op ", " mask ", " value ", " operand ", 32)"

static const struct ptx_row rows[] = {
    {"shfl sync mode=up|down|bfly|idx b32", "=d:b32|p:pred, a:b32, b:b32, c:b32, mask:b32",
     SHUFFLE("0", "$mask")},
    {"shfl mode=up|down|bfly|idx b32", "=d:b32|p:pred, a:b32, b:b32, c:b32",
     SHUFFLE("CUEMU_WARP_MASKLESS", ACTIVE)},
    {"vote sync mode=all|any|uni pred", "=d:pred, a:pred, mask:b32",
     CALL("${mode.upper}", "$mask", "$a", "0")},
    {"vote sync ballot b32", "=d:b32, a:pred, mask:b32", CALL("BALLOT", "$mask", "$a", "0")},
    {"vote mode=all|any|uni pred", "=d:pred, a:pred",
     CALL("${mode.upper} | CUEMU_WARP_MASKLESS", ACTIVE, "$a", "0")},
    {"vote ballot b32", "=d:b32, a:pred", CALL("BALLOT | CUEMU_WARP_MASKLESS", ACTIVE, "$a", "0")},
    {"match any sync T=b32|b64", "=d:b32, a:T, mask:b32", CALL("MATCH_ANY", "$mask", "$a", "0")},
    {"match all sync T=b32|b64", "=d:b32|p:pred, a:T, mask:b32",
     "$d = (uint32_t)" CALL("MATCH_ALL", "$mask", "$a", "0") "; $p = $d != 0;"},
    {"redux sync op=add|min|max T=u32|s32", "=d:T, a:b32, mask:b32",
     CALL("REDUCE_${op.upper}", "$mask", "$a", "${T.signed}")},
    {"redux sync op=and|or|xor b32", "=d:b32, a:b32, mask:b32",
     CALL("REDUCE_${op.upper}", "$mask", "$a", "0")},
    {"elect sync", "=d:b32|p:pred, mask:b32",
     "$d = (uint32_t)__builtin_ctzll(" CALL("BALLOT", "$mask", "1",
                                            "0") " | 1ULL << 32); "
                                                 "$p = $d == cuemu_rt_running.lane;",
     90},
    {"activemask b32", "=d:b32", ACTIVE},
    {"bar warp sync", "mask:b32", CALL("SYNC", "$mask", "0", "0") ";"},
};

PTX_TABLE(warp);
