/* async.h - asynchronous operations: taking their bytes, and the groups in which they complete.
 *
 *     struct async_operation operation = async_begin(thread, site, ASYNC_PRODUCT);
 *     if (async_read(&operation, address, size, &target))
 *         use(target.host);
 *     async_end(&operation);
 *
 * Each run of bytes is checked as an access of the issuing thread, and then held (holds.h) until a
 * wait for its group, or for its phase of an mbarrier (mbarrier.h). The thread is always the
 * running one.
 */
#ifndef CUEMU_CHECK_ASYNC_H
#define CUEMU_CHECK_ASYNC_H

#include "check/holds.h"

struct async_operation {
    struct thread *thread;
    enum async_kind kind;
    struct access access; /* its latest run */
    /* What ends its reads and its writes; NULL if races are not checked. Borrowed. */
    struct completion *reads, *writes;
    stamp_t known_write;  /* of shared memory that it has read: no need to look at it again */
    const void *incoming; /* if set, what it is about to write */
};

/* It joins the thread's open group of its kind. A product joins its warp's, and one lane issues it
 * for all. An operation that an mbarrier counts has none: see mbarrier_begin_copy. */
struct async_operation async_begin(struct thread *thread, const struct cuemu_site *site,
                                   enum async_kind kind);
void async_end(const struct async_operation *operation);

/* Libraries let all the lanes of a warp issue one bulk store. True if another lane has issued this
 * one, whose operands have the hash, with nothing between them: it then has nothing left to do. */
bool async_repeats_store(const struct async_operation *operation, uint64_t operands);

/* Each is false, after a report, if the bytes must not be touched. The caller moves them before it
 * takes any more, and looks after unwritten bytes (uninitialized.h). */
bool async_read(struct async_operation *operation, uint64_t address, uint64_t size,
                struct target *target);
bool async_write(struct async_operation *operation, uint64_t address, uint64_t size,
                 struct target *target);
bool async_reduce(struct async_operation *operation, uint64_t address, uint64_t size,
                  struct target *target);

/* For products, any one lane of each warp makes these calls. */
void async_commit(struct thread *thread, enum async_kind kind);
void async_wait(struct thread *thread, const struct cuemu_site *site, enum async_kind kind,
                uint64_t groups_left);

/* Waits only until the bulk stores have read their sources. */
void async_wait_for_sources(struct thread *thread, const struct cuemu_site *site,
                            uint64_t groups_left);

/* All the thread's cp.async copies so far also complete with this phase of an mbarrier. */
void async_tie_copies(struct thread *thread, struct completion *phase);

/* What a thread has done with its groups of one kind. */
struct async_progress {
    uint32_t committed;
    const struct cuemu_site *wait; /* its latest, or NULL */
    uint32_t committed_before_wait, groups_left;
    bool only_sources;
};

struct async_progress async_progress_of(const struct thread *thread, enum async_kind kind);

/* For any access, before its race check. */
void async_check_access(struct thread *thread, const struct access *access,
                        const struct target *target);

/* Makes async_thread_exited look at the block's shared memory when its last thread exits. */
void async_watch_exit(struct block *block);
void async_thread_exited(struct thread *thread);
void async_finish_block(struct block *block);

#endif
