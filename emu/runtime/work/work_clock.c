#include "runtime/work/work_clock.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* The serials of its latest tasks that were issued, run, and waited for. */
static struct lane {
    uint64_t issued, done, known;
} * lanes;
static size_t lane_count;
static size_t *idle_lanes; /* those whose work is all known to be over */
static size_t idle_count;
static uint64_t newest, all_known;

bool work_clock_is_known(struct moment moment)
{
    return moment.serial <= all_known || moment.serial <= lanes[moment.lane].known;
}

/* Where the lane's moment is, or belongs. */
static size_t position(const struct work_clock *clock, size_t lane)
{
    size_t low = 0, high = clock->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (clock->moments[middle].lane < lane)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void work_clock_add(struct work_clock *clock, struct moment moment)
{
    const size_t at = position(clock, moment.lane);
    if (at == clock->count || clock->moments[at].lane != moment.lane) {
        (void)APPEND(clock->moments, clock->count);
        memmove(&clock->moments[at + 1], &clock->moments[at],
                (clock->count - 1 - at) * sizeof moment);
        clock->moments[at] = moment;
    } else if (clock->moments[at].serial < moment.serial) {
        clock->moments[at] = moment;
    }
}

void work_clock_join(struct work_clock *into, const struct work_clock *other)
{
    for (size_t i = 0; i < other->count; i++)
        if (!work_clock_is_known(other->moments[i]))
            work_clock_add(into, other->moments[i]);
}

void work_clock_free(struct work_clock *clock)
{
    free(clock->moments);
    *clock = (struct work_clock){0};
}

static size_t lane_after(const struct work_clock *clock)
{
    for (size_t i = 0; i < clock->count; i++) {
        const struct moment moment = clock->moments[i];
        if (!work_clock_is_known(moment) && moment.serial == lanes[moment.lane].issued)
            return moment.lane;
    }
    if (idle_count)
        return idle_lanes[--idle_count];
    (void)APPEND(lanes, lane_count);
    return lane_count - 1;
}

struct moment work_clock_issue(const struct work_clock *after)
{
    const struct moment moment = {lane_after(after), ++newest};
    lanes[moment.lane].issued = moment.serial;
    return moment;
}

uint64_t work_clock_newest(void)
{
    return newest;
}

bool work_clock_has(const struct work_clock *clock, struct moment moment)
{
    const size_t at = position(clock, moment.lane);
    return work_clock_is_known(moment) ||
           (at < clock->count && clock->moments[at].lane == moment.lane &&
            clock->moments[at].serial >= moment.serial);
}

void work_clock_finish(struct moment moment)
{
    lanes[moment.lane].done = moment.serial;
}

bool work_clock_is_done(const struct work_clock *clock)
{
    for (size_t i = 0; i < clock->count; i++) {
        const struct moment moment = clock->moments[i];
        if (!work_clock_is_known(moment) && moment.serial > lanes[moment.lane].done)
            return false;
    }
    return true;
}

void work_clock_learn(const struct work_clock *clock)
{
    for (size_t i = 0; i < clock->count; i++) {
        const struct moment moment = clock->moments[i];
        if (work_clock_is_known(moment))
            continue;
        struct lane *const lane = &lanes[moment.lane];
        lane->known = moment.serial < lane->done ? moment.serial : lane->done;
        if (lane->known == lane->issued)
            *APPEND(idle_lanes, idle_count) = moment.lane;
    }
}

void work_clock_learn_through(uint64_t serial)
{
    if (serial > all_known)
        all_known = serial;
    if (serial == newest)
        lane_count = idle_count = 0;
}
