/* state.h - what barriers, warp calls, atomics, printf and clock() keep while a launch runs.
 *
 * See core/state.h for how these extend the structs below them.
 */
#ifndef CUEMU_DEVICE_STATE_H
#define CUEMU_DEVICE_STATE_H

#include "check/state.h"
#include "device/atomic_log.h"

/* The arguments and result of a call that waits for other threads. */
struct meeting {
    uint32_t op, mask;
    int32_t operand, width;
    uint64_t value, result;
    void *gathered;
};

struct barrier {
    struct thread *first;
    unsigned arrived, votes;
    unsigned last_arrived, last_votes; /* of the one that opened last */
    bool divergent;
};

struct device_block {
    struct check_block check;
    struct meeting *meetings; /* one for each thread */
    struct device_block_run {
        struct barrier barrier;
        unsigned tile_waiters;
        uint64_t random;
        struct kept_registers *kept;  /* NULL until inline PTX keeps one */
        struct warpgroup *warpgroups; /* NULL until one is used: see warpgroup.h */
        uint32_t split_warps;         /* those with a finding at an .aligned instruction */
    } run;
};

struct device_worker {
    struct check_worker check;
    struct device_worker_run {
        struct atomic_log log;
        uint64_t claimed_count, deferred_count; /* blocks and atomics, since workers joined */
        uint64_t clock_readings;
    } run;
};

struct device_launch {
    struct check_launch check;
    uint64_t prints_shown; /* by any run, so that a rerun does not repeat them */
    bool used_system_scope;
    struct device_run {
        struct deferred deferred;
        uint64_t prints, printed_bytes;
        uint64_t latest_clock; /* the highest reading, from the start of the launch; 0 if none */
    } run;
};

static inline struct device_launch *device_launch(const struct launch *launch)
{
    return (struct device_launch *)launch;
}

static inline struct device_worker *device_worker(const struct worker *worker)
{
    return (struct device_worker *)worker;
}

static inline struct device_block *device_block(const struct block *block)
{
    return (struct device_block *)block;
}

static inline struct meeting *meeting_of(const struct thread *thread)
{
    return &device_block(thread->block)->meetings[thread->number];
}

#endif
