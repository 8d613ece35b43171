#include "core/stall.h"

#include "base/alloc.h"
#include "check/access.h"
#include "check/read_only.h"
#include "core/grid.h"

#include <stdlib.h>

/* Launches that run meanwhile need a worker of their own. */
static bool wait_aside(const struct launch *launch, bool has_moved)
{
    struct device_state *const state = launch->device->state;
    struct worker **const workers = state->workers;
    const size_t worker_count = state->worker_count;
    state->workers = NULL;
    state->worker_count = 0;
    *APPEND(state->workers, state->worker_count) = grid_create_worker();
    state->stalled_launches++;
    state->running = NULL;

    const bool has_waited = launch->config.on_stall(launch->config.stall_context, has_moved);

    state->running = launch;
    state->stalled_launches--;
    for (size_t i = 0; i < state->worker_count; i++)
        grid_destroy_worker(state->workers[i]);
    free(state->workers);
    state->workers = workers;
    state->worker_count = worker_count;
    state->last_worker_count = 0;
    return has_waited;
}

/* A volatile load that does not itself decide a loop may do so by way of shared memory, when one
 * thread polls for its block. More often it is part of some work, so it takes longer to count. */
static bool is_waiting(const struct thread *spinner)
{
    enum { DOUBTFUL_POLLS_TO_STALL = 1024 };
    const struct spin *const spin = &spinner->spin;
    if (spin->site->flags & (CUEMU_SITE_POLL | CUEMU_SITE_PLAIN_SPIN) ||
        !(spin->site->flags & CUEMU_SITE_VOLATILE))
        return true;
    if (spin->repeats < DOUBTFUL_POLLS_TO_STALL)
        return false;
    const struct region *const region = access_region(spinner, spin->address);
    return region && region->space == CUEMU_SPACE_GLOBAL;
}

void stall_offer(const struct thread *spinner)
{
    struct worker *const worker = spinner->block->worker;
    struct launch *const launch = worker->launch;
    /* Plus one, so that 0 stands for never. */
    const uint64_t progress = worker->progress + 1;
    if (!launch->config.on_stall || launch->parallel || launch->left_to_spin_at == progress ||
        !is_waiting(spinner))
        return;
    /* The host may see its writes, so it can no longer be undone and run again. */
    read_only_stop_guessing(launch);
    launch->jobs = 1;
    if (wait_aside(launch, launch->resumed_at != progress))
        launch->resumed_at = ++worker->progress + 1;
    else
        launch->left_to_spin_at = progress;
    access_refresh(worker);
}
