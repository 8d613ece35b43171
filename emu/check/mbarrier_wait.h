/* mbarrier_wait.h - test_wait and try_wait: when they pass, and what a failed one costs.
 *
 * A thread's first failure returns at once. At the next it is parked until the phase changes. Once
 * nothing else in its cluster can go on, it times out and spins like any thread that polls
 * (spin.h), so a bounded wait ends and an endless one is a deadlock.
 *
 * A phase that copies completed counts as complete only once a wait has asked for it. So a wait
 * with a stale parity passes at once, as it does on a GPU while the copies are in flight.
 */
#ifndef CUEMU_CHECK_MBARRIER_WAIT_H
#define CUEMU_CHECK_MBARRIER_WAIT_H

#include "check/mbarrier.h"

struct mbarrier_wait {
    const struct cuemu_site *site;
    uint64_t phase; /* its number, or its parity */
    bool is_parity;
    enum cuemu_order order;
    enum cuemu_scope scope;
};

/* For the running thread. Whether the phase is complete. */
bool mbarrier_test(struct mbarrier *barrier, const struct mbarrier_wait *wait);

/* Parks the thread until some mbarrier of its cluster is initialized. False if it timed out. */
bool mbarrier_await_init(struct thread *thread, const struct cuemu_site *site);

/* Wakes the block's threads that wait at the mbarrier, or with NULL for an init. */
void mbarrier_wake(struct block *block, const struct mbarrier *barrier);

/* Wakes all the block's parked threads, whose waits fail. False if there are none. */
bool mbarrier_time_out(struct block *block);

#endif
