/* The list of tables, and the sets of modifiers that several of them use. */
#include "ptx/table.h"

#include <string.h>

#define TABLE_ADDRESS(name) &ptx_##name##_table,
const struct ptx_table *const ptx_tables[] = {PTX_TABLES(TABLE_ADDRESS) NULL};

static const struct {
    const char *name, *alternatives;
} sets[] = {
    {"signed", "s16|s32|s64"},
    {"unsigned", "u16|u32|u64"},
    {"integer", "s16|s32|s64|u16|u32|u64"},
    {"bits", "b16|b32|b64"},
    {"round", "rn|rz|rm|rp"},
    {"round_integer", "rni|rzi|rmi|rpi"},
    {"scope", "cta|cluster|gpu|sys"},
    {"shared", "shared|shared::cta"},
    {"any_shared", "shared|shared::cta|shared::cluster"},
    {"eviction", "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|"
                 "L1::no_allocate|L2::evict_normal|L2::evict_first|L2::evict_last"},
    {"prefetch", "L2::64B|L2::128B|L2::256B"},
};

const char *ptx_set(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (strlen(sets[i].name) == length && strncmp(sets[i].name, name, length) == 0)
            return sets[i].alternatives;
    internal_error("a PTX row names the unknown set '@%.*s'", (int)length, name);
}
