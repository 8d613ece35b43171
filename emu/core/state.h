/* state.h - a running launch as the scheduler sees it: workers, their blocks, and threads.
 *
 * A worker is one host thread. It owns its blocks outright, so only what hangs off struct launch is
 * ever seen by two host threads.
 *
 * check/, device/ and launch/ each have a state.h whose structs begin with those of the layer
 * below. launch/ allocates the outermost, so going from one to another is a cast and costs no load.
 * A member named `run` is reset whenever its launch, worker or block starts again.
 */
#ifndef CUEMU_CORE_STATE_H
#define CUEMU_CORE_STATE_H

#include "core/device.h"
#include "core/fiber.h"
#include "core/observer.h"
#include "core/plan.h"
#include "core/seed_order.h"
#include "core/thread_set.h"

enum taint {
    TAINT_VALUE = 1 << 0,   /* it read a value that nothing wrote */
    TAINT_ADDRESS = 1 << 1, /* it was given 0 for a bad load */
};

struct thread {
    struct block *block;
    struct warp *warp;
    struct thread *follower; /* at the next position; the last has the first */
    struct fiber *fiber;     /* NULL before it starts and after it exits */
    const struct cuemu_frame *calls;
    const struct cuemu_site *site; /* where it waits; once it has exited, its last store */
    void *const *frame_pointer;
    uint64_t steps;
    struct xyz index;
    uint32_t time; /* of its latest synchronization within the block's epoch */
    /* Not narrower: a 16-bit spill that is reloaded whole stalls every change of thread. */
    uint32_t number, position;
    uint8_t state; /* enum thread_state; stale while its ready bit is set */
    uint8_t taint;
    bool is_spinning;       /* its latest poll read the same value again */
    bool needs_full_checks; /* no access of its may take a fast path */
    uint32_t group;         /* the lanes it last converged with */
    uint64_t waited_cycles;
};

struct warp {
    uint32_t live;    /* lanes that exist and have not exited */
    uint32_t waiting; /* in a warp call */
    uint32_t parked;  /* waiting to converge */
    uint32_t busy;    /* free to run, and not spinning */
};

/* A new block keeps only its worker and its three arrays. */
struct block {
    struct worker *worker;
    struct thread *threads;
    struct warp *warps;
    uint16_t *by_position;
    uint64_t rank; /* among the blocks that the launch runs, ascending */
    struct xyz index;
    uint32_t epoch;                 /* the time of its latest barrier */
    struct thread_set ready, alive; /* by position in the schedule */
    unsigned cursor;                /* the position to try next */
    unsigned live;
    unsigned exit_watchers; /* barriers and others that must hear when a thread exits */
    bool at_grid_barrier;
    bool stalled;          /* other blocks should have a turn */
    struct map counted;    /* a finding's key -> the thread_set that it has counted */
    uint64_t cluster;      /* its rank divided by the size of a cluster */
    unsigned cluster_rank; /* and the remainder */
    /* Its cluster's blocks by cluster_rank, itself too. They share a worker, and last until all
     * have ended. */
    struct block *peers[MAX_CLUSTER_BLOCKS];
};

struct stacks {
    struct fiber *spare;
    size_t count;
    bool lack_guards; /* some of them */
};

/* A new run keeps only the stacks and short_bases. */
struct worker {
    struct launch *launch;
    struct fiber home;
    struct fiber *fiber; /* the one that is running or stopped; NULL at home */
    struct stacks stacks;
    struct block *block;
    struct block **residents;
    size_t resident_count;
    size_t ended_residents; /* blocks that wait for the rest of their cluster to end */
    bool full;              /* no further block can become resident */

    int64_t granted;                /* the fuel that the running thread was last given */
    uint64_t quantum;               /* the most that it gets; with none, every back edge calls in */
    uint64_t steps, next_heartbeat; /* the emulator's own work included */
    uint64_t joint_steps, steps_at_meeting; /* see steps_note_meeting */
    uint64_t next_search;                   /* for an endless loop, in joint steps */
    bool is_searching;
    bool has_pending;  /* a check is waiting for its access to happen */
    uint64_t progress; /* counts events that could end a wait */

    bool stopped;
    enum stop_reason stop_reason;
    struct thread *stop_thread;

    struct cuemu_window windows[CUEMU_WINDOW_COUNT];
    uint64_t *short_bases; /* see check/short_address.h */
};

struct launch {
    const struct launch_plan plan;
    struct device *device;
    struct worker **workers; /* the first runs on the host thread that launches */
    struct order order;
    unsigned jobs;
    bool parallel;
    bool careful; /* every access takes the slow path */
    struct observer observer;
    struct error *error;

    struct core_run {
        enum launch_status status;
        unsigned worker_count;
        bool needs_order; /* a block has done something whose order among blocks shows */
        bool abandoned;
        uint64_t blocks_done, grid_arrivals;
        struct thread *only; /* if set, no other thread moves */
    } run;

    struct finding_list findings;
    struct finding *announced;
    struct tally **tallies;
    size_t tally_count;
    struct map tally_by_key;
};

/* The running thread, with all that the check of an access compares against. */
struct here {
    stamp_t mine;
    stamp_t block_floor;  /* the least stamp of its block */
    stamp_t epoch_offset; /* from there to the least since the latest barrier */
    stamp_t epoch_floor;
    stamp_t epoch_span; /* from there to the next block's stamps */
    stamp_t thread_mask, block_mask;
    bool two_readers_suffice;
    const struct cuemu_site *last_store;
    uintptr_t stack_top;
    struct thread *thread;
    struct worker *worker;
};

extern CUEMU_TLS struct here here;

static inline struct launch *launch_of(const struct thread *thread)
{
    return thread->block->worker->launch;
}

static inline const struct launch_plan *plan_of(const struct thread *thread)
{
    return &launch_of(thread)->plan;
}

static inline struct warp *warp_of(const struct thread *thread)
{
    return thread->warp;
}

static inline unsigned lane_of(const struct thread *thread)
{
    return thread->number % WARP_SIZE;
}

/* The lanes that a warp starts with: all, but for the last warp of a ragged block. */
static inline uint32_t existing_lanes(const struct launch *launch, unsigned warp)
{
    const unsigned count = launch->plan.block_threads - warp * WARP_SIZE;
    return count >= WARP_SIZE ? UINT32_MAX : (1U << count) - 1;
}

static inline struct thread *lane_thread(const struct thread *neighbour, unsigned lane)
{
    return &neighbour->block->threads[neighbour->number - lane_of(neighbour) + lane];
}

static inline bool block_has_ready_thread(const struct block *block)
{
    unsigned position = 0;
    return block->live && thread_set_next(&block->ready, 0, &position);
}

static inline bool thread_is_ready(const struct thread *thread)
{
    return thread_set_has(&thread->block->ready, thread->position);
}

static inline bool thread_is_in(const struct thread *thread, enum thread_state state)
{
    return thread->state == state && !thread_is_ready(thread);
}

/* Runs the statement with `lane` set to each lane of the mask in turn. */
#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (uint32_t lane##_rest = (mask), (lane) = 0;                                                \
         lane##_rest && ((lane) = (uint32_t)__builtin_ctz(lane##_rest), true);                     \
         lane##_rest &= lane##_rest - 1)

#endif
