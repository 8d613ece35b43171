/* Clusters: their registers, barriers and addresses. */
#include "ptx/row.h"

#define VALUE(name, axis) "cuemu_rt_cluster_value(CUEMU_CLUSTER_" name ", " axis ")"
#define AXES " axis=x|y|z"

static const struct ptx_row rows[] = {
    {"%cluster_nctaid" AXES, "=d:u32", VALUE("SHAPE", "${axis.index}"), 90},
    {"%cluster_ctaid" AXES, "=d:u32", VALUE("BLOCK_INDEX", "${axis.index}"), 90},
    {"%nclusterid" AXES, "=d:u32", VALUE("GRID", "${axis.index}"), 90},
    {"%clusterid" AXES, "=d:u32", VALUE("INDEX", "${axis.index}"), 90},
    {"%cluster_nctarank", "=d:u32", VALUE("BLOCKS", "0"), 90},
    {"%cluster_ctarank", "=d:u32", VALUE("BLOCK_RANK", "0"), 90},
    {"%is_explicit_cluster", "=d:pred", VALUE("IS_EXPLICIT", "0"), 90},

    {"barrier cluster arrive ~order=release|relaxed ?aligned", "",
     "cuemu_rt_cluster_arrive($site, ${order.index} * CUEMU_CLUSTER_RELAXED | $aligned * "
     "CUEMU_CLUSTER_ALIGNED);",
     90},
    {"barrier cluster wait ?acquire ?aligned", "",
     "cuemu_rt_cluster_wait($site, $aligned * CUEMU_CLUSTER_ALIGNED);", 90},

    {"mapa u64", "=d:u64, a:u64, b:u32", "(uintptr_t)cuemu_rt_map_shared($a, $b)", 90},
    {"mapa shared::cluster T=u32|u64", "=d:T, a:T, b:u32",
     "cuemu_short_address(cuemu_rt_map_shared(cuemu_ptx_generic_of($a), $b))", 90},
    {"getctarank u64", "=d:u32, a:u64", "cuemu_rt_shared_rank($a)", 90},
    {"getctarank shared::cluster T=u32|u64", "=d:u32, a:T",
     "cuemu_rt_shared_rank(cuemu_ptx_generic_of($a))", 90},
    {"cvta shared::cluster u64", "=d:u64, a:u64", "cuemu_ptx_generic_of($a)", 90},
    {"cvta to shared::cluster u64", "=d:u64, a:u64", "cuemu_rt_short_address($a)", 90},
    {"isspacep shared::cluster", "=d:pred, a:u64",
     "cuemu_rt_space_of((const void *)$a) == CUEMU_SPACE_SHARED", 90},
};

PTX_TABLE(cluster);
