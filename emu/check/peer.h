/* peer.h - whether a block is running while another of its cluster uses its shared memory.
 *
 * A visit is such a use. It must be ordered after the owner's start and before its exit, whatever
 * happens in this run. Only the order of execution matters, so a relaxed cluster barrier will do,
 * and a visit that signals the owner is over once the owner has looked at it.
 */
#ifndef CUEMU_CHECK_PEER_H
#define CUEMU_CHECK_PEER_H

#include "check/state.h"

/* How far a thread is in the phases of its cluster's barrier. */
struct peer_thread {
    uint32_t arrivals, waits;
    stamp_t first_wait;
    uint32_t started; /* a bit for each rank whose start is ordered before it */
};

struct peer_thread *peer_thread(const struct thread *thread);

/* The running thread has got past a wait at its cluster's barrier. */
void peer_note_wait(const struct thread *thread);

/* Before a visit: reports an owner that has exited, or may not have started. */
void peer_check_running(struct thread *thread, const struct access *access);

/* A signal in another block's shared memory that leaves no other record, such as an arrival at its
 * mbarrier. */
void peer_note_signal(const struct thread *thread, const struct cuemu_site *site, uint64_t address,
                      uint64_t size);

/* For every recorded access to shared memory in a cluster, be it a visit or not. */
void peer_note_access(const struct thread *thread, const struct access *access);

/* The thread has seen the latest signal at this address of its own block's. */
void peer_note_look(const struct thread *thread, uint64_t address);

/* If it was its block's last, reports the visits that are not ordered before that. */
void peer_thread_exited(const struct thread *thread);

/* A grid barrier has ordered everything so far before everything to come. */
void peer_forget_past(struct block *block);
void peer_finish_block(struct block *block);

#endif
