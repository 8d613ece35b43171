#include "launch/inspect_mbarriers.h"

#include "base/alloc.h"
#include "check/mbarrier.h"
#include "check/wording.h"

#include <stdlib.h>

static struct mbarrier_view view_of(const struct mbarrier *barrier, const struct mbarriers *state)
{
    const struct view *const object = barrier->target.view;
    struct mbarrier_view view = {
        .name = wording_element(object ? object->region : NULL, barrier->address),
        .address = barrier->address,
        .phase = barrier->phase,
        .arrivals = barrier->count - barrier->now.pending,
        .count = barrier->count,
        .bytes_arrived = barrier->now.bytes_arrived,
        .bytes_expected = barrier->now.bytes_expected};
    for (unsigned i = 0; i < barrier->owner->worker->launch->plan.block_threads; i++)
        view.waiters += state->waiters[i].barrier == barrier &&
                        (state->waiters[i].has_timed_out ||
                         thread_is_in(&barrier->owner->threads[i], THREAD_AT_MBARRIER));
    return view;
}

static int compare_addresses(const void *left, const void *right)
{
    const struct mbarrier_view *const a = left;
    const struct mbarrier_view *const b = right;
    return (a->address > b->address) - (a->address < b->address);
}

struct mbarrier_view *mbarrier_views(const struct thread *thread, size_t *count)
{
    const struct mbarriers *const state = check_block(thread->block)->run.mbarriers;
    struct mbarrier_view *views = NULL;
    *count = 0;
    for (size_t i = 0; state && i < state->by_storage.capacity; i++) {
        const struct mbarrier *const barrier = state->by_storage.entries[i].value;
        if (barrier && barrier->is_live)
            *APPEND(views, *count) = view_of(barrier, state);
    }
    if (views)
        qsort(views, *count, sizeof *views, compare_addresses);
    return views;
}
