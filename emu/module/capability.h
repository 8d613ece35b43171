/* capability.h - the limits and behaviour of each compute capability, from one table. */
#ifndef CUEMU_MODULE_CAPABILITY_H
#define CUEMU_MODULE_CAPABILITY_H

#include "base/error.h"
#include "base/xyz.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    WARP_SIZE = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_CLUSTER_BLOCKS = 16,
    PORTABLE_CLUSTER_BLOCKS = 8,
    CONSTANT_BYTES = 64 * 1024,
    ALLOCATION_ALIGNMENT = 256,
    DEFAULT_CAPABILITY = 90,
    CLOCK_KHZ = 1000 * 1000, /* a virtual cycle is a nanosecond */
};

struct capability {
    unsigned number;  /* 35 for 3.5, 120 for 12.0 */
    const char *name; /* "3.5" */
    unsigned block_threads;
    struct xyz block, grid;
    unsigned shared_bytes;
    unsigned shared_opt_in_bytes;
    unsigned shared_granule; /* a block's shared memory is rounded up to this */
    unsigned parameter_bytes;
    unsigned local_bytes;
    unsigned multiprocessor_threads, multiprocessor_blocks, multiprocessor_shared_bytes;
    unsigned multiprocessors; /* of the largest card */
    bool faults;              /* on a misaligned access, and on one outside shared memory */
    bool lockstep;            /* a warp's lanes run together */
};

enum feature_id {
    FEATURE_GLOBAL_ATOMICS,
    FEATURE_SHARED_ATOMICS,
    FEATURE_WIDE_GLOBAL_ATOMICS,
    FEATURE_VOTE,
    FEATURE_DOUBLE,
    FEATURE_FLOAT_ATOMIC_ADD,
    FEATURE_WIDE_SHARED_ATOMICS,
    FEATURE_BALLOT,
    FEATURE_BARRIER_VOTE,
    FEATURE_PRINTF,
    FEATURE_MALLOC,
    FEATURE_SHUFFLE,
    FEATURE_WIDE_LOGIC_ATOMICS,
    FEATURE_LDG,
    FEATURE_HALF,
    FEATURE_DOUBLE_ATOMIC_ADD,
    FEATURE_SCOPED_ATOMICS,
    FEATURE_COOPERATIVE,
    FEATURE_MASKLESS,
    FEATURE_MATCH,
    FEATURE_NARROW_ATOMICS,
    FEATURE_REDUCE,
    FEATURE_BFLOAT_ATOMICS,
    FEATURE_CLUSTERS,
    FEATURE_COUNT,
};

struct feature {
    const char *name;
    unsigned first; /* the capability that brought it */
    unsigned gone;  /* the first one without it again, or 0 */
};

/* NULL if there is no such capability. */
const struct capability *capability_find(unsigned number);

/* Takes "3.5", "35", "sm_35", "compute_35" and "sm_90a". */
const struct capability *capability_parse(const char *text, struct error *error);

const struct capability *capability_table(size_t *count);
const struct feature *capability_features(size_t *count);

/* The feature if the capability does not have it, else NULL. */
const struct feature *capability_lacks(const struct capability *capability, enum feature_id id);

/* The shared memory that the hardware sets aside for a block that asks for this much. */
uint64_t capability_round_shared(const struct capability *capability, uint64_t bytes);

/* How many such blocks one multiprocessor holds at once. */
unsigned capability_occupancy(const struct capability *capability, unsigned block_threads,
                              uint64_t shared_bytes);

#endif
