/* Barriers of a block. */
#include "ptx/row.h"

#define BAR "bar ?cta "
#define BARRIER "barrier ?cta ?aligned "
#define WHOLE(form, predicate) "cuemu_rt_named_barrier($site, " form ", $a, " predicate ")"
#define COUNTED(form, predicate) "cuemu_rt_counted_barrier($site, " form ", $a, $b, " predicate ")"

/* bar is barrier.aligned by an older name. */
/* clang-format off */
#define ROWS(opcode, aligned)                                                                      \
    {opcode "sync", "a:u32", WHOLE(aligned, "0") ";"},                                             \
    {opcode "sync", "a:u32, b:u32", COUNTED(aligned, "0") ";", 20},                                \
    {opcode "arrive", "a:u32, b:u32", COUNTED(aligned " | CUEMU_BARRIER_ARRIVE", "0") ";", 20},    \
    {opcode "red popc u32", "=d:u32, a:u32, c:pred",                                               \
     WHOLE(aligned " | CUEMU_BARRIER_COUNT", "$c"), 20},                                           \
    {opcode "red popc u32", "=d:u32, a:u32, b:u32, c:pred",                                        \
     COUNTED(aligned " | CUEMU_BARRIER_COUNT", "$c"), 20},                                         \
    {opcode "red op=and|or pred", "=d:pred, a:u32, c:pred",                                        \
     WHOLE(aligned " | CUEMU_BARRIER_${op.upper}", "$c"), 20},                                     \
    {opcode "red op=and|or pred", "=d:pred, a:u32, b:u32, c:pred",                                 \
     COUNTED(aligned " | CUEMU_BARRIER_${op.upper}", "$c"), 20}
/* clang-format on */

static const struct ptx_row rows[] = {
    ROWS(BAR, "(unsigned)CUEMU_BARRIER_ALIGNED"),
    ROWS(BARRIER, "$aligned * CUEMU_BARRIER_ALIGNED"),
};

PTX_TABLE(barrier);
