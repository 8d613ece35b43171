#include "launch/grid.h"

#include "base/alloc.h"
#include "check/access.h"
#include "check/ordering.h"
#include "check/vector_clock.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "launch/block.h"
#include "launch/faults.h"
#include "launch/workers.h"

#include <stdlib.h>
#include <string.h>

/* Each pass admits one block, and one more for this many residents. */
enum { RESIDENTS_PER_ADMISSION = 32 };

struct worker *grid_create_worker(void)
{
    return alloc_zeroed(1, sizeof(struct worker));
}

void grid_destroy_worker(struct worker *worker)
{
    while (worker->spare_fibers) {
        struct fiber *const fiber = worker->spare_fibers;
        worker->spare_fibers = fiber->next;
        fiber_destroy(fiber);
    }
    shadow_destroy(&worker->shadow);
    free(worker->scratch);
    free(worker);
}

void grid_begin(struct worker *worker, struct launch *launch)
{
    worker->launch = launch;
    worker->resident_cursor = 0;
    worker->admitted = worker->full = worker->stopped = false;
    worker->next_position = worker->end_position = 0;
    worker->log = (struct atomic_log){0};
    worker->claimed_count = worker->deferred_count = 0;
    worker->steps = worker->progress = worker->idle_polls = 0;
    worker->next_heartbeat = STEPS_QUANTUM;
    cycle_reset(worker);
    worker->solo = worker->stop_thread = NULL;
    worker->pending.kind = PENDING_NONE;
    shadow_reset(&worker->shadow, &launch->ledger);
    memset(worker->windows, 0, sizeof worker->windows);
    here = (struct here){.worker = worker};
    ordering_begin(launch);
    faults_prepare_thread();
}

static void dismiss(struct worker *worker, struct block *block)
{
    size_t at = worker->resident_count - 1;
    while (worker->residents[at] != block)
        at--;
    memmove(&worker->residents[at], &worker->residents[at + 1],
            (--worker->resident_count - at) * sizeof(struct block *));
    worker->resident_cursor -= at < worker->resident_cursor;
    worker->full = false;
    cycle_reset(worker);
    if (worker->solo && worker->solo->block == block)
        worker->solo = NULL;
    if (worker->launch->only && worker->launch->only->block == block) {
        worker->launch->only = NULL;
        worker->stop_reason = STOP_BLOCKED;
    }
    block_finish(block);
}

static unsigned count_started(const struct block *block)
{
    unsigned count = 0;
    for (unsigned i = 0; i < block->worker->launch->block_threads; i++)
        count += block->threads[i].state != THREAD_NEW;
    return count;
}

void grid_end(struct worker *worker)
{
    while (worker->resident_count) {
        struct block *const block = worker->residents[worker->resident_count - 1];
        __atomic_fetch_add(&worker->launch->threads_cut_short, count_started(block),
                           __ATOMIC_RELAXED);
        dismiss(worker, block);
    }
    block_free_spares(worker);
    vector_clock_free_spares(worker);
    free(worker->residents);
    worker->residents = NULL;
    worker->block = NULL;
    worker->fiber = NULL;
    worker->stopped = false;
    worker->stop_thread = NULL;
    here = (struct here){0};
    cuemu_rt_running = (struct cuemu_running){.windows = access_closed_windows};
}

static void fail_for_memory(struct launch *launch)
{
    if (!launch->parallel) {
        error_set(launch->error, "out of memory: there is no room for another block");
        launch->status = LAUNCH_FAILED;
    }
    __atomic_store_n(&launch->abandoned, true, __ATOMIC_RELAXED);
}

/* A block that waits most likely waits for a lower one, whatever the seed. */
static bool admit(struct worker *worker)
{
    struct launch *const launch = worker->launch;
    const size_t count = worker->resident_count;
    uint64_t rank = 0;
    if (count >= launch->resident_limit ||
        !(launch->parallel ? workers_claim(worker, &rank)
                           : seed_order_take(&launch->order, count > 0, &rank)))
        return false;
    struct block *const block = block_start(worker, rank);
    if (!block) {
        fail_for_memory(launch);
        return false;
    }
    *APPEND(worker->residents, worker->resident_count) = block;
    return true;
}

bool grid_admit_all(struct worker *worker)
{
    const size_t before = worker->resident_count;
    while (!worker->full)
        worker->full = !admit(worker);
    return worker->resident_count > before;
}

static struct block *next_block(struct worker *worker)
{
    if (worker->launch->only)
        return worker->launch->only->block;
    if (worker->resident_cursor == worker->resident_count) {
        const size_t before = worker->resident_count;
        const bool is_closed = (worker->admitted && before) || worker->cycle.laps;
        const size_t wanted = is_closed ? 0 : 1 + before / RESIDENTS_PER_ADMISSION;
        for (size_t i = 0; i < wanted; i++)
            worker->full = !admit(worker);
        worker->admitted = worker->resident_count > before;
        if (!worker->admitted)
            worker->resident_cursor = 0;
    }
    return worker->resident_count ? worker->residents[worker->resident_cursor++] : NULL;
}

/* False if there is nothing to run. */
static bool run_next_block(struct worker *worker)
{
    struct block *const block = next_block(worker);
    if (!block)
        return false;
    if (!schedule_reserve_stack(worker)) {
        fail_for_memory(worker->launch);
        return false;
    }
    block_activate(block);
    schedule_run(block);
    return true;
}

enum stop_reason grid_run(struct worker *worker)
{
    struct launch *const launch = worker->launch;
    while (!__atomic_load_n(&launch->abandoned, __ATOMIC_RELAXED)) {
        if (worker->stopped) {
            worker->stopped = false;
            fiber_switch(&worker->home, worker->fiber);
        } else if (launch->only && !thread_is_ready(launch->only)) {
            worker->stop_thread = launch->only;
            return STOP_BLOCKED;
        } else if (!run_next_block(worker)) {
            break;
        }
        if (worker->stopped)
            return worker->stop_reason;
        worker->stop_reason = STOP_END;
        worker->stop_thread = NULL;
        if (!worker->block->live) {
            dismiss(worker, worker->block);
            __atomic_fetch_add(&launch->blocks_done, 1, __ATOMIC_RELAXED);
            if (worker == launch->device->state->workers[0])
                __atomic_store_n(&launch->first_block_is_done, true, __ATOMIC_RELEASE);
        }
        if (worker->stop_reason == STOP_BLOCKED && launch->blocks_done < launch->order.count)
            return STOP_BLOCKED;
        if (worker->steps >= worker->next_heartbeat && !steps_heartbeat(worker) &&
            launch->device->interrupt)
            return STOP_INTERRUPT;
    }
    return STOP_END;
}
