/* atomic_log.h - global atomics in a launch with several workers, in the order of one.
 *
 * The worker with the earliest unfinished claim makes its atomics at once. The others log those
 * whose results are unused, which nobody sees happen, and the logs are played in the order of the
 * claims. Even sums of floats come out as on one worker. For a result, a worker waits until its
 * claim is the earliest. Any other access to those bytes makes the launch run again on one worker:
 * see launch/workers.h.
 */
#ifndef CUEMU_DEVICE_ATOMIC_LOG_H
#define CUEMU_DEVICE_ATOMIC_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct launch;
struct worker;

/* One claim's atomics. */
struct atomic_log {
    uint64_t first_position, end_position;
    struct logged_atomic *entries;
    size_t count, capacity;
    bool is_earliest;
};

struct deferred {
    uint64_t played_position;    /* the blocks before this are done, atomics and all */
    struct atomic_log *finished; /* claims that wait for an earlier one */
    size_t finished_count;
    size_t logged; /* the capacity of all logs */
};

/* `form` is a CUEMU_ATOMIC_FORM. May wait for the earlier claims, and may end the launch. */
void atomic_log_atomic(struct worker *worker, void *host, unsigned form, uint64_t value);

/* Returns when all the atomics before this point have happened. May end the launch. */
void atomic_log_await_turn(struct worker *worker);

void atomic_log_begin_claim(struct worker *worker, uint64_t first_position, uint64_t end_position);
void atomic_log_end_claim(struct worker *worker);

/* The most blocks that the worker should claim, for their atomics to fit in a log. */
uint64_t atomic_log_longest_claim(const struct worker *worker);

/* Drops what an abandoned launch has left. The workers must have stopped. */
void atomic_log_clear(struct launch *launch);

#endif
