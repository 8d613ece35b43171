/* mbarriers. */
#include "ptx/row.h"

#define OWN " ?space=@shared b64"
#define ANY " ?space=@any_shared b64"
#define SCOPE " ~scope=cta|cluster"
#define ARRIVE "mbarrier kind=arrive|arrive_drop ~order=release|relaxed" SCOPE
#define ORDER "CUEMU_ORDER_${order.upper}, ${scope.index})"
#define ARRIVAL(count, bytes, flags)                                                               \
    "cuemu_rt_mbarrier_arrive($site, $a, " count ", " bytes                                        \
    ", ${kind.index} * CUEMU_ARRIVAL_DROPS | " flags ", " ORDER
#define WAIT " ?parity ~order=acquire|relaxed" SCOPE OWN
#define TEST "cuemu_rt_mbarrier_test($site, $a, $phase, $parity, " ORDER

static const struct ptx_row rows[] = {
    {"mbarrier init" OWN, "[a], count:u32", "cuemu_rt_mbarrier_init($site, $a, $count);", 80},
    {"mbarrier inval" OWN, "[a]", "cuemu_rt_mbarrier_invalidate($site, $a);", 80},

    {ARRIVE OWN, "=state:b64, [a]", ARRIVAL("1", "0", "0"), 80},
    {ARRIVE ANY, "=state:b64, [a], ?count:u32", ARRIVAL("${count.given} ? $count : 1", "0", "0"),
     90},
    {ARRIVE " expect_tx" ANY, "=state:b64, [a], bytes:u32", ARRIVAL("1", "$bytes", "0"), 90},
    {ARRIVE " noComplete" OWN, "=state:b64, [a], count:u32",
     ARRIVAL("$count", "0", "CUEMU_ARRIVAL_NO_COMPLETE"), 80},
    {"mbarrier pending_count b64", "=d:u32, state:b64", "(uint32_t)$state", 80},
    {"cp async mbarrier arrive ?noinc" OWN, "[a]",
     "cuemu_rt_mbarrier_arrive_after_copies($site, $a, $noinc);", 80},

    {"mbarrier expect_tx ?relaxed" SCOPE ANY, "[a], bytes:u32",
     "cuemu_rt_mbarrier_expect($site, $a, $bytes);", 90},
    {"mbarrier complete_tx ?relaxed" SCOPE ANY, "[a], bytes:u32",
     "cuemu_rt_mbarrier_complete($site, $a, $bytes);", 90},

    {"mbarrier test_wait" WAIT, "=done:pred, [a], phase:b64", TEST, 80},
    {"mbarrier test_wait" WAIT, "=done:pred, [a], phase:u32", TEST, 80},
    {"mbarrier try_wait" WAIT, "=done:pred, [a], phase:b64, ?time:u32", TEST, 90},
    {"mbarrier try_wait" WAIT, "=done:pred, [a], phase:u32, ?time:u32", TEST, 90},
};

PTX_TABLE(mbarrier);
