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

bool horizon_is_known(struct moment moment)
{
    return moment.serial <= all_known || moment.serial <= lanes[moment.lane].known;
}

/* Where the lane's moment is, or belongs. */
static size_t position(const struct horizon *horizon, size_t lane)
{
    size_t low = 0, high = horizon->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (horizon->moments[middle].lane < lane)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void horizon_add(struct horizon *horizon, struct moment moment)
{
    const size_t at = position(horizon, moment.lane);
    if (at == horizon->count || horizon->moments[at].lane != moment.lane) {
        (void)APPEND(horizon->moments, horizon->count);
        memmove(&horizon->moments[at + 1], &horizon->moments[at],
                (horizon->count - 1 - at) * sizeof moment);
        horizon->moments[at] = moment;
    } else if (horizon->moments[at].serial < moment.serial) {
        horizon->moments[at] = moment;
    }
}

void horizon_join(struct horizon *into, const struct horizon *other)
{
    for (size_t i = 0; i < other->count; i++)
        if (!horizon_is_known(other->moments[i]))
            horizon_add(into, other->moments[i]);
}

void horizon_free(struct horizon *horizon)
{
    free(horizon->moments);
    *horizon = (struct horizon){0};
}

static size_t lane_after(const struct horizon *horizon)
{
    for (size_t i = 0; i < horizon->count; i++) {
        const struct moment moment = horizon->moments[i];
        if (!horizon_is_known(moment) && moment.serial == lanes[moment.lane].issued)
            return moment.lane;
    }
    if (idle_count)
        return idle_lanes[--idle_count];
    (void)APPEND(lanes, lane_count);
    return lane_count - 1;
}

struct moment horizon_issue(const struct horizon *after)
{
    const struct moment moment = {lane_after(after), ++newest};
    lanes[moment.lane].issued = moment.serial;
    return moment;
}

uint64_t horizon_newest(void)
{
    return newest;
}

bool horizon_has(const struct horizon *horizon, struct moment moment)
{
    const size_t at = position(horizon, moment.lane);
    return horizon_is_known(moment) ||
           (at < horizon->count && horizon->moments[at].lane == moment.lane &&
            horizon->moments[at].serial >= moment.serial);
}

void horizon_finish(struct moment moment)
{
    lanes[moment.lane].done = moment.serial;
}

bool horizon_is_done(const struct horizon *horizon)
{
    for (size_t i = 0; i < horizon->count; i++) {
        const struct moment moment = horizon->moments[i];
        if (!horizon_is_known(moment) && moment.serial > lanes[moment.lane].done)
            return false;
    }
    return true;
}

void horizon_learn(const struct horizon *horizon)
{
    for (size_t i = 0; i < horizon->count; i++) {
        const struct moment moment = horizon->moments[i];
        if (horizon_is_known(moment))
            continue;
        struct lane *const lane = &lanes[moment.lane];
        lane->known = moment.serial < lane->done ? moment.serial : lane->done;
        if (lane->known == lane->issued)
            *APPEND(idle_lanes, idle_count) = moment.lane;
    }
}

void horizon_learn_through(uint64_t serial)
{
    if (serial > all_known)
        all_known = serial;
    if (serial == newest)
        lane_count = idle_count = 0;
}
