/* holds.h - the bytes that asynchronous operations hold, and who knows that they have let go.
 *
 * An operation moves its bytes when it is issued, and then holds them. A hold ends for each thread
 * separately: when that thread is ordered after a wait for the operation's completion. So what is
 * found does not depend on who ran first. A page with holds takes no fast path for the accesses
 * that could meet one, but for reads of a cell whose set of readers is full: the hold has ended for
 * those, and so for all (shadow.h). Holds belong to the worker.
 */
#ifndef CUEMU_CHECK_HOLDS_H
#define CUEMU_CHECK_HOLDS_H

#include "check/access.h"

enum { WARPGROUP_COUNTERS = 4 };

enum __attribute__((packed)) async_kind {
    ASYNC_PIPELINE_COPY, /* cp.async, as the __pipeline_ functions and cooperative groups spell it
                          */
    ASYNC_COPY,          /* cp.async */
    ASYNC_BULK_LOAD,     /* a bulk copy into shared memory, which an mbarrier counts */
    ASYNC_BULK_STORE,    /* one into global memory, in a bulk group */
    ASYNC_REMOTE_STORE,  /* st.async and red.async */
    ASYNC_PRODUCT,       /* wgmma */
};

/* What a wait waits for: a group of operations, or a phase of an mbarrier. */
struct completion {
    uint32_t references;
    uint32_t number;        /* of the group or the phase */
    stamp_t waited;         /* the first wait for it, or 0 */
    stamp_t ended_for;      /* the block and thread that it was last found to have ended for */
    uint32_t grid_barriers; /* before that wait */
    /* If several threads can wait for it, they raise a block's counter (ordering.h) above `count`.
     * A warpgroup's four warps have neighbouring counters for their products. */
    uint32_t count;
    uint16_t counter;
    bool has_counter;
    uint64_t block_rank;
    const struct mbarrier *mbarrier; /* if this is a phase; valid while that block's cluster runs */
    struct completion *twin; /* the next of the lanes' groups that have repeated its stores */
    bool is_twin;
    struct completion *also; /* a phase that cp.async.mbarrier.arrive has tied it to */
};

/* Each gives a reference, which completion_release gives back. Both accept NULL. */
struct completion *completion_create(uint32_t number);
struct completion *completion_retain(struct completion *completion);
void completion_release(struct completion *completion);

void completion_set_counter(struct completion *completion, const struct block *block,
                            unsigned counter, uint32_t count);

/* From now on a wait for the twin will do for the completion too. */
void completion_add_twin(struct completion *completion, struct completion *twin);

/* The running thread has waited for it. */
void completion_note_wait(struct completion *completion, const struct cuemu_site *site);

struct hold {
    struct hold *next;
    uint64_t bytes; /* a bit for each byte of its line */
    stamp_t issue;
    const struct cuemu_site *call; /* see findings_kernel_call */
    struct completion *completion;
    enum async_kind kind;
    uint8_t access; /* enum access_kind: a reduction is an atomic */
};

/* A hold that something has met. It is valid until the thread stops or yields. */
struct held_byte {
    const struct hold *hold;
    const struct region *region;
    uint64_t address;
};

/* For the running thread's access, which has been recorded or needs no record. */
void holds_add(const struct access *access, const struct target *target, enum async_kind kind,
               struct completion *completion);

/* True if the running thread's access meets a hold that has not ended for it. */
bool holds_check(const struct access *access, const struct target *target, struct held_byte *met);

static inline struct landed_copy *holds_landed_copy(stamp_t issue)
{
    const unsigned time_shift = here.worker->launch->plan.stamps.time_shift;
    return &check_worker(here.worker)->run.landed[(issue >> time_shift) % LANDED_COPIES_KEPT];
}

/* True only if the write is a bulk copy's that the running thread comes after, issue and end. Each
 * such copy has a stamp of its own, so one look at a hold does for all its bytes. */
static inline bool holds_has_landed(stamp_t write)
{
    const struct landed_copy *const copy = holds_landed_copy(write);
    return copy->issue == write && copy->reader == here.mine;
}

/* For a read of a page with holds_loads. False if it needs holds_check. */
bool holds_allow_read(const struct page *page, uint64_t offset, uint32_t size);

/* True if a copy that outlives its threads holds some of the block's shared memory, and none of
 * the block's threads knows it to be complete. */
bool holds_find_at_exit(const struct block *block, struct held_byte *met);

/* The thread that left the stamp, or NULL if it is not in the neighbour's cluster. */
struct thread *holds_thread_of(const struct thread *neighbour, stamp_t stamp);

void holds_finish_block(const struct block *block);
void holds_finish_worker(struct worker *worker);

#endif
