/* work_clock.h - the order that CUDA promises among kernels, copies and other tasks, and what the
 * host knows of it.
 *
 * Work is laid out in lanes, within which each task comes after the one before. A horizon is a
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
struct horizon {
    struct moment *moments; /* by lane */
    size_t count;
};

void horizon_join(struct horizon *into, const struct horizon *other);
void horizon_add(struct horizon *horizon, struct moment moment);
void horizon_free(struct horizon *horizon);

/* Issues a task that comes after the horizon. */
struct moment horizon_issue(const struct horizon *after);
uint64_t horizon_newest(void);

/* Whether the work is in the horizon, or the host has waited for it. */
bool horizon_has(const struct horizon *horizon, struct moment moment);

/* What has really been run. */
void horizon_finish(struct moment moment);
bool horizon_is_done(const struct horizon *horizon);

/* The host learns that work is over: as much of a horizon as has been run, or all up to a serial.
 */
void horizon_learn(const struct horizon *horizon);
void horizon_learn_through(uint64_t serial);
bool horizon_is_known(struct moment moment);

#endif
