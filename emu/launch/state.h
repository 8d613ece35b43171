/* state.h - the whole of a device, a launch, a worker and a block, as this folder allocates them.
 *
 * See core/state.h for how these extend the structs below them. Nothing outside the engine should
 * include this.
 */
#ifndef CUEMU_LAUNCH_STATE_H
#define CUEMU_LAUNCH_STATE_H

#include "check/race.h"
#include "device/state.h"
#include "launch/cycle.h"
#include "launch/launch.h"

struct whole_block {
    struct device_block device;
    size_t shared_mapped; /* see uninstrumented.h */
    struct block *next_spare;
    struct lap *laps; /* its threads', set when a search starts: see cycle.h */
    unsigned lap_waiters;
    bool has_ended;
};

/* The time during which one cluster's blocks take turns among themselves. */
struct turn {
    bool is_on;
    unsigned member;              /* the block that ran last, counted in the seed's order */
    unsigned stalls, idle_stalls; /* in all, and since the worker's progress last changed */
    uint64_t progress;
};

struct whole_worker {
    struct device_worker device;
    pthread_t host_thread;
    struct block *spare_blocks;
    struct cycle_search cycle;
    struct whole_worker_run {
        size_t resident_cursor; /* just after the cluster whose turn it is */
        struct turn turn;
        bool admitted;                        /* in this pass over the residents */
        uint64_t next_position, end_position; /* its claim on the order of blocks */
    } run;
};

/* See suspend.h. */
struct stall {
    uint64_t resumed_at, left_to_spin_at; /* the worker's progress plus one; 0 for never */
    uint64_t first_step, turn_steps;      /* the worker's, of this turn */
    uint64_t *thread_steps;               /* of each resident thread when the turn began */
    size_t thread_count;
    uint64_t memory_hash, next_hash_step;
    struct launch_wait *wait;
};

struct whole_launch {
    struct device_launch device;
    struct stall stall;
    struct whole_run {
        bool ended;
        bool first_block_is_done, is_shown_looping; /* see notice_long_loop in cycle.c */
        uint64_t threads_cut_short; /* those that started, in blocks that did not end */
    } run;
};

struct whole_device {
    struct check_device check;
    struct worker **workers;
    size_t worker_count;
    struct map serial_kernels;     /* those whose blocks could not be run side by side */
    struct map exported_constants; /* see host_constants.h */
    const struct launch *running;  /* NULL between launches, and while one is suspended */
    unsigned suspended_launches;
    /* To read the shadow that the latest launch left. */
    unsigned last_worker_count;
    bool knows_writers;
    struct stamp_key last_key;
};

static inline struct whole_device *whole_device(const struct device *device)
{
    return (struct whole_device *)device;
}

static inline struct whole_launch *whole_launch(const struct launch *launch)
{
    return (struct whole_launch *)launch;
}

static inline struct whole_worker *whole_worker(const struct worker *worker)
{
    return (struct whole_worker *)worker;
}

static inline struct whole_block *whole_block(const struct block *block)
{
    return (struct whole_block *)block;
}

#endif
