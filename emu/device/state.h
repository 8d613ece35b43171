/* state.h - what barriers, warp calls, atomics, printf and clock() keep while a launch runs.
 *
 * See core/state.h for how these extend the structs below them.
 */
#ifndef CUEMU_DEVICE_STATE_H
#define CUEMU_DEVICE_STATE_H

#include "check/sync_point.h"
#include "device/atomic_log.h"

/* The arguments and result of a call that waits for other threads. */
struct meeting {
    uint32_t op, mask;
    int32_t operand, width;
    uint64_t value, result;
    void *gathered;
};

enum { BARRIERS_PER_BLOCK = 16 };

/* One of a block's barriers. It is all 0 until a thread arrives, and again once it has opened. */
struct barrier {
    const struct cuemu_site *usual_site; /* if set, every thread so far has simply waited there */
    struct thread *first;
    const struct cuemu_site *first_site;
    unsigned arrived, votes; /* of threads that have not exited */
    unsigned count;          /* what it waits for; 0 for all the block's threads */
    unsigned counted;        /* so far: a warp's size for each warp that has come with a count */
    uint32_t counted_warps;
    uint32_t passing_warps; /* those of them that have only arrived, and gone on */
    bool reduces;
    bool is_mixed;           /* threads may have come by different instructions */
    struct sync_point point; /* for those that arrive and go on */
};

/* The latest use of a barrier by only some of the block's warps. */
struct barrier_use {
    const struct cuemu_site *site;
    const struct thread *thread; /* the first of the warp that arrived last */
    stamp_t stamp;               /* its own, just before that */
    stamp_t waiter;              /* the same of one that waited, or 0 */
    uint32_t warps, passing_warps;
    unsigned count;
};

struct device_block {
    struct check_block check;
    struct meeting *meetings; /* one for each thread */
    struct device_block_run {
        uint32_t used_barriers;            /* a bit for each that a thread has arrived at */
        unsigned last_arrived, last_votes; /* of the latest barrier that was for all threads */
        uint32_t known_uses;               /* a bit for each of barrier_uses that is this block's */
        uint32_t gathering_warps;
        struct cluster_barrier *cluster_barrier; /* in the cluster's first block; NULL until used */
        unsigned tile_waiters;
        uint64_t random;
        struct kept_registers *kept;  /* NULL until inline PTX keeps one */
        struct warpgroup *warpgroups; /* NULL until one is used: see warpgroup.h */
        uint32_t split_warps;         /* those with a finding at an .aligned instruction */
    } run;
    struct barrier barriers[BARRIERS_PER_BLOCK];
    struct barrier_use barrier_uses[BARRIERS_PER_BLOCK];
    /* The lanes that wait for the rest of their warp, to arrive at a barrier with a count. */
    uint32_t gathering[MAX_BLOCK_THREADS / WARP_SIZE];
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
