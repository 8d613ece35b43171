/* work_clock.h - the order that CUDA promises among kernels, copies and other tasks, and what the
 * host knows of it.
 *
 * Work is laid out in lanes, within which each task comes after the one before. A work clock is a
 * vector clock over the lanes. It leaves out what the host has waited for, since all later work
 * comes after that; so there are only as many lanes as tasks that may be running at once.
 * The waits of all host threads count for each, since their own ways of meeting are unseen.
 */
#ifndef CUEMU_RUNTIME_WORK_WORK_CLOCK_H
#define CUEMU_RUNTIME_WORK_WORK_CLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One task. Serials rise in the order of issue, from 1. */
struct moment {
    size_t lane;
    uint64_t serial;
};

/* Some work, with all that it comes after. Start from {0}. */
struct work_clock {
    struct moment *moments; /* by lane */
    size_t count;
};

void work_clock_join(struct work_clock *into, const struct work_clock *other);
void work_clock_add(struct work_clock *clock, struct moment moment);
void work_clock_free(struct work_clock *clock);

/* Issues a task that comes after the work in the clock. */
struct moment work_clock_issue(const struct work_clock *after);
uint64_t work_clock_newest(void);

/* Whether the work is in the clock, or the host has waited for it. */
bool work_clock_has(const struct work_clock *clock, struct moment moment);

/* What has really been run. */
void work_clock_finish(struct moment moment);
bool work_clock_is_done(const struct work_clock *clock);

/* The host learns that work is over: as much of a clock as has been run, or all up to a serial.
 */
void work_clock_learn(const struct work_clock *clock);
void work_clock_learn_through(uint64_t serial);
bool work_clock_is_known(struct moment moment);

#endif
