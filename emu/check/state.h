/* state.h - what the checks keep for a device, a launch, a worker, a block, a warp and a thread.
 *
 * See core/state.h for how these extend the core's structs.
 */
#ifndef CUEMU_CHECK_STATE_H
#define CUEMU_CHECK_STATE_H

#include "check/pending.h"
#include "check/vector_clock.h"
#include "core/state.h"

#include <pthread.h>

enum { MOST_TRUSTED_WINDOWS = 16, MOST_HOST_CONSTANTS = 8, LANDED_COPIES_KEPT = 16 };

/* Block, cluster and device: within a launch, system scope reaches no further than the device's. */
enum { SCOPE_LEVELS = CUEMU_SCOPE_DEVICE + 1 };

/* What a thread or a block has learned from others: see ordering.h. The arrays go by scope. */
struct knowledge {
    struct clock *known;                    /* accesses that are ordered before it */
    struct clock *fenced[SCOPE_LEVELS];     /* those that its next atomic write would release */
    struct clock *unacquired[SCOPE_LEVELS]; /* those that its next fence would acquire */
};

/* One of a thread's recent polls. Meeting it again, unchanged, means the thread is spinning. */
struct spin {
    const struct cuemu_site *site, *call; /* see findings_kernel_call */
    uint64_t address, value;
    uint32_t since, patience; /* polls since it was chosen or met, and until another is chosen */
    uint64_t repeats;
    uint64_t progress; /* the worker's count when the repeats began */
};

struct check_thread {
    struct spin spin;
    struct knowledge knowledge;
    struct undefined_copy *undefined;
};

struct check_warp {
    uint32_t time;
    uint32_t floor[2]; /* every lane's earlier accesses ([0]) or reads ([1]) precede all lanes */
    bool has_rows;
    uint32_t (*rows)[2][WARP_SIZE]; /* the same for each pair of lanes */
    struct trail *trails;           /* see lockstep.c */
    unsigned trail_count;
};

struct check_block {
    struct block core;
    struct check_thread *threads;
    unsigned char *shared;
    struct view *views;     /* one for each shared object of the plan */
    struct region *regions; /* the same objects, at its own addresses */
    struct check_block_run {
        const struct cuemu_site *observation; /* its latest look at a flag, a lock or a counter */
        bool has_knowledge;
        bool has_arrivals; /* at an mbarrier, or at a barrier of only some warps */
        struct knowledge knowledge;
        struct clock *latest_count;  /* see ordering_learn_count */
        struct handovers *handovers; /* NULL until there is one */
        /* These three are releases.c's. A cluster's maps are in its first block. */
        struct map shared_flags, own_uses;
        struct map releases[CUEMU_SCOPE_DEVICE];
        /* Each of these four is NULL until it is needed. */
        struct async_block *async;
        struct mbarriers *mbarriers;
        struct proxy_fences *proxy_fences;
        struct peer_state *peer_state;
        bool has_polled;
        uint64_t spin_progress;
        unsigned spin_rounds, spin_position;
    } run;
    struct check_warp warps[MAX_BLOCK_THREADS / WARP_SIZE];
    struct region real_static, real_dynamic; /* its shared memory, if addresses are real */
};

struct check_worker {
    struct worker core;
    struct shadow shadow;
    struct cuemu_window *trusted[MOST_TRUSTED_WINDOWS]; /* see extend_trust in fast.c */
    unsigned trusted_count;
    unsigned char *scratch; /* where bad accesses go */
    size_t scratch_bytes;
    struct clock_store clocks;
    struct polls_seen {
        bool any, global;
    } polls; /* during the search for an endless loop */
    struct check_worker_run {
        struct pending pending;
        struct holds *holds; /* NULL until an asynchronous operation starts */
        struct landed_copy {
            stamp_t issue, reader;
        } landed[LANDED_COPIES_KEPT]; /* see holds_has_landed */
        uint32_t grid_barriers;
        uint64_t flag_serial;
        uint64_t idle_polls, idle_progress;
        struct thread *solo; /* a spinner that is run ahead, to see whether it ever gives up */
    } run;
};

/* Arguments that point to the host's const tables and string literals. */
struct host_constants {
    uint64_t addresses[MOST_HOST_CONSTANTS];
    unsigned count;
};

struct check_launch {
    struct launch core;
    struct host_constants host_constants;
    pthread_mutex_t lock; /* for the device's memory map, `undo`, `guesses` and deferred atomics */
    struct map undo;
    bool undoable;
    bool may_guess; /* see input_guess.h */
    unsigned wrong_guesses;
    struct check_run {
        struct shadow_ledger ledger;
        struct map guesses; /* a region's serial -> the site of its first read */
        struct map flags;   /* see releases.c */
        struct map damaged; /* objects that missed a store, whose unwritten bytes are no news */
        const struct cuemu_site *failed_malloc;
        enum set_precision precision;
        bool guessed_wrong;
        bool has_deferred; /* an atomic was logged, or waited for an earlier block */
        bool would_stall;  /* on one worker, a waiting block would have let later ones go first */
    } run;
};

struct check_device {
    struct device core;
    struct map misleading_reads; /* sites, and whole kernels, at which guesses have failed */
    struct map precise_kernels;  /* see precision_guess.h */
};

static inline struct check_device *check_device(const struct device *device)
{
    return (struct check_device *)device;
}

static inline struct check_launch *check_launch(const struct launch *launch)
{
    return (struct check_launch *)launch;
}

static inline struct check_worker *check_worker(const struct worker *worker)
{
    return (struct check_worker *)worker;
}

static inline struct check_block *check_block(const struct block *block)
{
    return (struct check_block *)block;
}

static inline struct check_warp *check_warp(const struct thread *thread)
{
    return &check_block(thread->block)->warps[thread->number / WARP_SIZE];
}

static inline struct check_thread *check_thread(const struct thread *thread)
{
    return &check_block(thread->block)->threads[thread->number];
}

#endif
