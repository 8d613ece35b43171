/* state.h - a running launch: its workers, their blocks and the blocks' threads.
 *
 * Shared by core/, check/ and device/, and by nothing else. A worker is one host thread. It owns
 * its blocks outright, so only what hangs off struct launch is ever seen by two host threads.
 */
#ifndef CUEMU_CORE_STATE_H
#define CUEMU_CORE_STATE_H

#include "check/pending.h"
#include "core/fiber.h"
#include "core/seed_order.h"
#include "device/atomic_log.h"
#include "launch/cycle.h"
#include "launch/host_constants.h"
#include "launch/inspect.h"
#include "shadow/shadow.h"

#include <pthread.h>

enum { BLOCK_WORDS = MAX_BLOCK_THREADS / 64, BLOCK_WARPS = MAX_BLOCK_THREADS / WARP_SIZE };

enum { MOST_TRUSTED_WINDOWS = 16 };

struct clock;

/* What a thread or a block has learned through fences: see check/ordering.h. */
struct knowledge {
    struct clock *known;     /* accesses that are ordered before it */
    struct clock *fenced[2]; /* those it may pass on, to its block and to the device */
};

/* The arguments and result of a call that waits for other threads. */
struct meeting {
    uint32_t op, mask;
    int32_t operand, width;
    uint64_t value, result;
    void *gathered;
};

/* One of a thread's recent polls. Meeting it again, unchanged, means the thread is spinning. */
struct spin {
    const struct cuemu_site *site;
    uint64_t address, value;
    uint32_t since, patience; /* polls since it was chosen or met, and until another is chosen */
    uint64_t repeats;
    uint64_t progress; /* the worker's count when the repeats began */
};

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
    uint32_t group; /* the lanes it last converged with */
    struct undefined_copy *undefined;
    uint64_t waited_cycles;
    struct meeting meeting;
    struct spin spin;
    struct knowledge knowledge;
};

struct warp {
    uint32_t live;    /* lanes that exist and have not exited */
    uint32_t waiting; /* in a warp call */
    uint32_t parked;  /* waiting to converge */
    uint32_t busy;    /* free to run, and not spinning */
    uint32_t time;
    uint32_t floor[2]; /* every lane's earlier accesses ([0]) or reads ([1]) precede all lanes */
    bool has_rows;
    uint32_t (*rows)[2][WARP_SIZE]; /* the same for each pair of lanes */
    struct trail *trails;           /* see check/lockstep.c */
    unsigned trail_count;
};

struct block {
    struct worker *worker;
    /* From here to `shared`, a new block starts as zeros. */
    uint64_t rank; /* among the blocks that the launch runs, ascending */
    struct xyz index;
    uint64_t ready[BLOCK_WORDS], alive[BLOCK_WORDS]; /* by position in the schedule */
    unsigned cursor;                                 /* the position to try next */
    unsigned live;
    struct {
        unsigned arrived, votes;
        unsigned last_arrived, last_votes; /* of the barrier that opened last */
        struct thread *first;
        bool divergent;
    } barrier;
    bool at_grid_barrier;
    unsigned tile_waiters;
    uint32_t epoch;                       /* the time of its latest barrier */
    const struct cuemu_site *observation; /* its latest look at a flag, a lock or a counter */
    bool has_knowledge;
    struct knowledge knowledge;
    struct map releases;               /* address -> what was released there to this block alone */
    struct map counted;                /* a finding's key -> which threads it has counted */
    struct async_copies *async_copies; /* NULL until it starts one */
    struct lap *laps;                  /* its threads', during a search: see cycle.h */
    unsigned lap_waiters;
    uint64_t random;
    uint64_t spin_progress;
    unsigned spin_rounds, spin_position;
    bool stalled;
    unsigned char *shared;
    size_t shared_mapped;
    struct view *views; /* one for each of launch->shared */
    struct thread *threads;
    uint16_t *by_position;
    struct warp warps[BLOCK_WARPS];
    struct block *next_spare;
};

struct worker {
    struct launch *launch;
    struct fiber home;
    struct fiber *fiber; /* the one that is running or stopped; NULL at home */
    struct block *block;
    struct fiber *spare_fibers;
    size_t fiber_count;
    bool lacks_guards; /* for some of its fibers */
    struct block *spare_blocks;
    struct block **residents;
    size_t resident_count, resident_cursor;
    bool admitted;                        /* in this pass over the residents */
    bool full;                            /* no further block can become resident */
    uint64_t next_position, end_position; /* its claim on the order of blocks */
    struct atomic_log log;
    uint64_t claimed_count, deferred_count; /* blocks and atomics, since workers joined */

    int64_t granted;                /* the fuel that the running thread was last given */
    uint64_t quantum;               /* the most that it gets; with none, every back edge calls in */
    uint64_t steps, next_heartbeat; /* the emulator's own work included */
    uint64_t joint_steps, steps_at_meeting; /* see steps_note_meeting */
    struct cycle_search cycle;
    uint64_t clock_readings;
    uint64_t progress; /* counts events that could end a wait */
    uint64_t idle_polls, idle_progress;
    struct thread *solo; /* a spinner that is run ahead, to see whether it ever gives up */

    bool stopped;
    enum stop_reason stop_reason;
    struct thread *stop_thread;

    struct pending pending;
    unsigned char *scratch; /* where bad accesses go */
    size_t scratch_bytes;
    struct shadow shadow;
    struct clock *spare_clocks;
    pthread_t host_thread;
    struct cuemu_window *trusted[MOST_TRUSTED_WINDOWS]; /* see extend_trust in check/fast.c */
    unsigned trusted_count;
    struct cuemu_window windows[CUEMU_WINDOW_COUNT];
};

/* A shared variable, or dynamic shared memory, and its place in each block's storage. */
struct shared_object {
    struct region region;
    uint64_t offset;
};

/* See stall.h. */
struct stall {
    uint64_t resumed_at, left_to_spin_at; /* the worker's progress plus one; 0 for never */
    uint64_t first_step, turn_steps;      /* the worker's, of this turn */
    uint64_t *thread_steps;               /* of each resident thread when the turn began */
    size_t thread_count;
    uint64_t memory_hash, next_hash_step;
    struct launch_wait *wait;
};

struct launch {
    struct device *device;
    struct launch_config config;
    const struct capability *capability;
    const struct module *module;
    uint32_t checks;
    uint32_t lacked_features; /* a bit for each enum feature_id */
    unsigned block_threads, block_warps;
    unsigned resident_limit; /* in blocks */
    struct order order;
    struct shared_object *shared;
    size_t shared_count;
    uint64_t shared_storage_bytes;
    uint64_t step_budget;
    struct host_constants host_constants;
    struct stamp_layout stamps;
    bool tracking;       /* accesses leave a shadow */
    bool shows_tracking; /* otherwise that is only a means, and must change no output */
    bool converging;     /* lanes wait for each other wherever their order matters */
    bool careful;        /* every access takes the slow path */
    bool undoable;
    bool can_relay;          /* see relay.h */
    bool has_simple_atomics; /* an atomicAdd never yields, and the capability has it */
    bool may_defer;          /* see deferred.h */
    bool may_guess;          /* see check/input_guess.h */
    enum set_precision precision;
    struct shadow_ledger ledger;

    pthread_mutex_t lock; /* for the device's memory map, and the next three */
    struct map undo;
    struct deferred deferred;
    struct map guesses; /* a region's serial -> the site of its first read */
    bool guessed_wrong;
    unsigned wrong_guesses;
    unsigned jobs;
    unsigned worker_count;
    bool parallel;
    bool needs_order; /* a block has done something whose order among blocks shows */
    bool would_stall; /* on one worker, a waiting block would have let later ones go first */
    bool abandoned;
    bool used_system_scope;
    uint64_t latest_clock; /* the highest reading, from the start of the launch; 0 if none */
    uint64_t blocks_done, grid_arrivals;
    bool first_block_is_done, is_shown_looping; /* see steps_run_long */
    uint64_t threads_cut_short;                 /* those that started, in blocks that did not end */
    struct map releases; /* address -> what was released there to the device */

    enum launch_status status;
    struct error *error;
    struct finding_list findings;
    struct finding *announced;
    struct tally **tallies;
    size_t tally_count;
    struct map tally_by_key;
    struct map damaged; /* objects that missed a store, whose unwritten bytes are no news */
    const struct cuemu_site *failed_malloc;
    uint64_t prints, prints_shown, printed_bytes;

    uint64_t number; /* among the device's launches, from 1 */
    struct stall stall;

    struct observer observer;
    struct thread *only;
    bool ended;
};

/* What outlasts a launch. */
struct device_state {
    struct worker **workers;
    size_t worker_count;
    struct map serial_kernels;   /* those whose blocks could not be run side by side */
    struct map misleading_reads; /* sites, and whole kernels, at which guesses have failed */

    struct map exported_constants; /* see launch/host_constants.h */
    const struct launch *running;  /* NULL between launches, and while one is set aside */
    unsigned stalled_launches;     /* see stall.h */
    /* To read the shadow that the latest launch left. */
    unsigned last_worker_count;
    bool knows_writers;
    struct stamp_layout last_stamps;
    struct order last_order;
    struct xyz last_block;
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

/* Whether the core may undo the launch and run it again, with nobody the wiser. */
bool launch_may_repeat(const struct launch *launch);

static inline struct launch *launch_of(const struct thread *thread)
{
    return thread->block->worker->launch;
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
    const unsigned count = launch->block_threads - warp * WARP_SIZE;
    return count >= WARP_SIZE ? UINT32_MAX : (1U << count) - 1;
}

static inline struct thread *lane_thread(const struct thread *neighbour, unsigned lane)
{
    return &neighbour->block->threads[neighbour->number - lane_of(neighbour) + lane];
}

static inline bool thread_is_ready(const struct thread *thread)
{
    return thread->block->ready[thread->position / 64] >> thread->position % 64 & 1;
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
