/* config.h - what a client asks of a device and of a launch, and the status that it gets back.
 *
 * Every layer of the engine reads these. Clients get them through launch/launch.h.
 */
#ifndef CUEMU_CORE_CONFIG_H
#define CUEMU_CORE_CONFIG_H

#include "module/capability.h"
#include "module/module.h"
#include "report/finding.h"

/* Blocks first..last, by linear index. */
struct block_range {
    uint64_t first, last;
};

/* These may change between launches. */
struct device_options {
    const struct capability *capability;
    uint32_t checks;          /* a set of finding kinds */
    uint64_t seed;            /* 0 ascends, 1 descends, the others shuffle */
    unsigned jobs;            /* 0: one for each processor */
    uint64_t max_steps;       /* 0: the default */
    unsigned multiprocessors; /* 0: those of the capability's largest card */
    bool track_writers;       /* keep device_last_writer working even without the race check */
    const struct block_range *only_blocks; /* ascending and disjoint; borrowed; NULL: all */
    size_t only_block_count;
};

static inline bool checks_include(uint32_t checks, enum finding_kind kind)
{
    return checks >> kind & 1;
}

/* How many the device reports, and holds blocks on. */
static inline unsigned device_multiprocessors(const struct device_options *options)
{
    return options->multiprocessors ?: options->capability->multiprocessors;
}

struct launch_config {
    const struct kernel *kernel;
    struct xyz grid, block;
    struct xyz cluster; /* in blocks; all 0 leaves it to the kernel's __cluster_dims__, if any */
    struct xyz required_cluster; /* from cudaFuncSetAttribute, else all 0 */
    bool allows_large_clusters;  /* of more blocks than is portable */
    uint64_t shared_bytes;
    uint64_t shared_opt_in_bytes; /* the kernel's raised limit on dynamic shared memory, or 0 */
    void *const *args;            /* the address of each argument's bytes */
    bool cooperative;
    bool wants_footprint;
    bool wants_host_footprint; /* one of only the memory that host code can reach */
    /* The launch in a program's source. Without a file, hints speak of cuemu's flags instead. */
    struct place place;
    /* If set, this is called on the launching host thread when the kernel does nothing but poll;
     * `has_moved` says whether it did anything else since the last call. It may block while other
     * host threads use the device, and then returns true. False lets the wait run on to a deadlock.
     */
    bool (*on_stall)(void *context, bool has_moved);
    void *stall_context;
};

/* What the hardware would say of the launch. The first fault wins. */
enum launch_status {
    LAUNCH_OK,       /* races, uninitialized reads and warnings leave it so */
    LAUNCH_REJECTED, /* a launch-config finding: nothing ran */
    LAUNCH_TOO_LARGE_TO_COOPERATE,
    LAUNCH_ILLEGAL_ADDRESS,
    LAUNCH_MISALIGNED_ADDRESS,
    LAUNCH_WRONG_ADDRESS_SPACE,
    LAUNCH_ILLEGAL_INSTRUCTION, /* it used a feature that the capability lacks */
    LAUNCH_ASSERT,
    LAUNCH_TRAP,
    LAUNCH_TIMEOUT,     /* a deadlock or the step limit ended it */
    LAUNCH_INTERRUPTED, /* device->interrupt, or a driver that left it unfinished */
    LAUNCH_FAILED,      /* cuemu could not do the job: see the error */
};

#endif
