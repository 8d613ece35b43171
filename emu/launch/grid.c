#include "launch/grid.h"

#include "base/alloc.h"
#include "check/access.h"
#include "check/ordering.h"
#include "check/vector_clock.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "launch/block.h"
#include "launch/faults.h"
#include "launch/state.h"
#include "launch/workers.h"

#include <stdlib.h>
#include <string.h>

/* Each pass admits one block, and one more for this many residents. */
enum { RESIDENTS_PER_ADMISSION = 32 };

struct worker *grid_create_worker(void)
{
    return alloc_zeroed(1, sizeof(struct whole_worker));
}

void grid_destroy_worker(struct worker *worker)
{
    while (worker->stacks.spare) {
        struct fiber *const fiber = worker->stacks.spare;
        worker->stacks.spare = fiber->next;
        fiber_destroy(fiber);
    }
    shadow_destroy(&check_worker(worker)->shadow);
    free(check_worker(worker)->scratch);
    free(worker);
}

void grid_begin(struct worker *worker, struct launch *launch)
{
    const struct stacks stacks = worker->stacks;
    *worker = (struct worker){.launch = launch, .stacks = stacks, .next_heartbeat = STEPS_QUANTUM};
    check_worker(worker)->run = (struct check_worker_run){0};
    device_worker(worker)->run = (struct device_worker_run){0};
    whole_worker(worker)->run = (struct whole_worker_run){0};
    cycle_reset(worker);
    shadow_reset(&check_worker(worker)->shadow, &check_launch(launch)->run.ledger);
    here = (struct here){.worker = worker};
    ordering_begin(launch);
    faults_prepare_thread();
}

static void dismiss(struct worker *worker, struct block *block)
{
    size_t at = worker->resident_count - 1;
    while (worker->residents[at] != block)
        at--;
    worker->resident_count--;
    memmove(&worker->residents[at], &worker->residents[at + 1],
            (worker->resident_count - at) * sizeof(struct block *));
    size_t *const cursor = &whole_worker(worker)->run.resident_cursor;
    *cursor -= at < *cursor;
    worker->full = false;
    cycle_reset(worker);
    struct thread **const solo = &check_worker(worker)->run.solo;
    if (*solo && (*solo)->block == block)
        *solo = NULL;
    if (worker->launch->run.only && worker->launch->run.only->block == block) {
        worker->launch->run.only = NULL;
        worker->stop_reason = STOP_BLOCKED;
    }
    block_finish(block);
}

static unsigned count_started(const struct block *block)
{
    unsigned count = 0;
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++)
        count += block->threads[i].state != THREAD_NEW;
    return count;
}

void grid_end(struct worker *worker)
{
    while (worker->resident_count) {
        struct block *const block = worker->residents[worker->resident_count - 1];
        __atomic_fetch_add(&whole_launch(worker->launch)->run.threads_cut_short,
                           count_started(block), __ATOMIC_RELAXED);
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
    cuemu_rt_running = (struct cuemu_running){.windows = windows_closed};
}

static void fail_for_memory(struct launch *launch)
{
    if (!launch->parallel) {
        error_set(launch->error, "out of memory: there is no room for another block");
        launch->run.status = LAUNCH_FAILED;
    }
    __atomic_store_n(&launch->run.abandoned, true, __ATOMIC_RELAXED);
}

/* A block that waits most likely waits for a lower one, whatever the seed. */
static bool admit(struct worker *worker)
{
    struct launch *const launch = worker->launch;
    const size_t count = worker->resident_count;
    uint64_t rank = 0;
    if (count >= launch->plan.resident_limit ||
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
    if (worker->launch->run.only)
        return worker->launch->run.only->block;
    struct whole_worker_run *const run = &whole_worker(worker)->run;
    if (run->resident_cursor == worker->resident_count) {
        const size_t before = worker->resident_count;
        const bool is_closed = (run->admitted && before) || worker->is_searching;
        const size_t wanted = is_closed ? 0 : 1 + before / RESIDENTS_PER_ADMISSION;
        for (size_t i = 0; i < wanted; i++)
            worker->full = !admit(worker);
        run->admitted = worker->resident_count > before;
        if (!run->admitted)
            run->resident_cursor = 0;
    }
    return worker->resident_count ? worker->residents[run->resident_cursor++] : NULL;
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
    while (!__atomic_load_n(&launch->run.abandoned, __ATOMIC_RELAXED)) {
        if (worker->stopped) {
            worker->stopped = false;
            fiber_switch(&worker->home, worker->fiber);
        } else if (launch->run.only && !thread_is_ready(launch->run.only)) {
            worker->stop_thread = launch->run.only;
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
            __atomic_fetch_add(&launch->run.blocks_done, 1, __ATOMIC_RELAXED);
            if (worker == launch->workers[0])
                __atomic_store_n(&whole_launch(launch)->run.first_block_is_done, true,
                                 __ATOMIC_RELEASE);
        }
        if (worker->stop_reason == STOP_BLOCKED && launch->run.blocks_done < launch->order.count)
            return STOP_BLOCKED;
        if (worker->steps >= worker->next_heartbeat && !steps_heartbeat(worker) &&
            launch->device->interrupt)
            return STOP_INTERRUPT;
    }
    return STOP_END;
}
