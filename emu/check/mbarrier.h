/* mbarrier.h - an mbarrier: its arrivals, its transaction bytes and its phases.
 *
 * Its state is kept here, by its block. Its eight bytes of shared memory only mirror that state and
 * count as unwritten, so a plain read or write of them shows. A copy's bytes are counted when it is
 * issued; mbarrier_wait.h says how a wait still sees it as in flight. The thread is always the
 * running one.
 */
#ifndef CUEMU_CHECK_MBARRIER_H
#define CUEMU_CHECK_MBARRIER_H

#include "check/async.h"
#include "check/sync_point.h"

#include <cuemu/device/async_calls.h>

enum { MBARRIER_BYTES = 8, MBARRIER_EVENTS_KEPT = 6, MBARRIER_STATE_PHASE_SHIFT = 32 };

enum mbarrier_event_kind { MBARRIER_ARRIVALS, MBARRIER_BYTES_EXPECTED, MBARRIER_BYTES_ARRIVED };

/* All that one site has done in a phase. */
struct mbarrier_event {
    enum mbarrier_event_kind kind;
    stamp_t first;
    uint64_t amount;
};

struct mbarrier_phase {
    uint32_t pending; /* arrivals */
    int64_t bytes_expected, bytes_arrived;
    bool has_copies;
    stamp_t last_arrival; /* 0 unless it was a release in the mbarrier's own block */
    stamp_t unheld; /* something that added to the phase, and that no arrival has followed yet */
    const struct cuemu_site *unheld_call; /* see findings_kernel_call */
    struct mbarrier_event events[MBARRIER_EVENTS_KEPT];
    unsigned event_count;
};

/* What one thread of its block has done with it. */
struct mbarrier_user {
    stamp_t latest_use;
    stamp_t early_arrival; /* one that may have come before the end of the previous phase, or 0 */
    stamp_t wait;          /* its latest wait that passed, or 0 */
    uint32_t seen;         /* how many phases were complete for that wait */
    uint32_t arrived;      /* the phase of its latest arrival, plus 1 */
    bool was_stale;        /* that wait saw no new phase */
};

struct mbarrier {
    struct block *owner;
    uint64_t address; /* in the owner */
    struct target target;
    stamp_t init, inval;
    uint32_t grid_barriers; /* before its init */
    bool is_live;
    uint32_t count;          /* of arrivals in each phase */
    uint32_t phase;          /* the current one, and so how many are complete */
    uint32_t earlier_phases; /* before its latest init */
    uint32_t copied_phases;  /* those up to the latest with copies that was waited for, earlier ones
                                too */
    struct mbarrier_phase now, previous;
    bool is_unseen;      /* copies completed the previous phase, and nothing has waited for it */
    bool had_stale_wait; /* since then */
    struct sync_point released, completed;
    struct completion **unwaited; /* phases with copies, oldest first */
    size_t unwaited_count;
    stamp_t remote_uses[MAX_CLUSTER_BLOCKS];
    uint32_t lanes_passed[MAX_BLOCK_THREADS / WARP_SIZE]; /* since the phase changed */
    struct mbarrier_user users[];
};

/* A thread whose latest wait has failed. */
struct mbarrier_waiter {
    struct mbarrier *barrier; /* NULL while it waits for an init */
    bool is_parity, has_failed, has_timed_out;
    const struct mbarrier *passed; /* by its latest wait that did not fail */
};

struct mbarriers {
    struct map by_storage;
    unsigned parked;
    struct mbarrier_waiter waiters[];
};

struct mbarriers *mbarriers_of(const struct block *block);

void mbarrier_init(struct thread *thread, const struct cuemu_site *site, uint64_t address,
                   uint32_t count);
void mbarrier_invalidate(struct mbarrier *barrier, const struct cuemu_site *site);

/* The mbarrier that an instruction names; NULL, after a report, if there is none. If its init has
 * yet to happen, the thread waits for that, so that the race between them reads the same under
 * every seed. */
struct mbarrier *mbarrier_use(struct thread *thread, const struct cuemu_site *site,
                              uint64_t address, enum access_kind kind);

/* The mbarrier in this storage of a block, live or not; or NULL. */
struct mbarrier *mbarrier_at(const struct block *owner, const unsigned char *storage);

struct mbarrier_arrival {
    const struct cuemu_site *site;
    uint32_t count, bytes; /* the bytes are expected first */
    unsigned flags;        /* enum cuemu_arrival */
    enum cuemu_order order;
    enum cuemu_scope scope;
};

/* Returns the state that a wait takes: the phase, above the arrivals that were pending. */
uint64_t mbarrier_arrive(struct mbarrier *barrier, const struct mbarrier_arrival *arrival);
void mbarrier_expect_bytes(struct mbarrier *barrier, const struct cuemu_site *site, uint32_t bytes);
void mbarrier_complete_bytes(struct mbarrier *barrier, const struct cuemu_site *site,
                             uint32_t bytes);

/* cp.async.mbarrier.arrive. Without `counts`, it adds the arrival that it makes. */
void mbarrier_arrive_after_copies(struct mbarrier *barrier, const struct cuemu_site *site,
                                  bool counts);

/* An operation that the mbarrier counts. Call the second in place of async_end. */
struct async_operation mbarrier_begin_copy(struct mbarrier *barrier, const struct cuemu_site *site,
                                           enum async_kind kind);
void mbarrier_end_copy(struct mbarrier *barrier, const struct async_operation *operation,
                       uint32_t bytes);

/* The thread comes after all the complete phases, and after their copies. */
void mbarrier_acquire(struct mbarrier *barrier, const struct cuemu_site *site,
                      enum cuemu_order order, enum cuemu_scope scope);

/* For a read of unwritten bytes. True, after a report, if they are an mbarrier's. */
bool mbarrier_check_read(struct thread *thread, const struct access *read,
                         const struct target *target);

void mbarrier_finish_block(const struct block *block);

#endif
