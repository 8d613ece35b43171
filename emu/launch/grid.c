#include "launch/grid.h"

#include "base/alloc.h"
#include "check/access.h"
#include "check/holds.h"
#include "check/ordering.h"
#include "check/short_address.h"
#include "check/vector_clock.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "launch/block.h"
#include "launch/faults.h"
#include "launch/state.h"
#include "launch/workers.h"

#include <stdlib.h>
#include <string.h>

enum {
    RESIDENTS_PER_ADMISSION =
        32, /* each pass admits one cluster, and one more for this many blocks */
    /* For each block of a cluster: stalls with nothing changed in between, and stalls in all, after
     * which it is taken to wait for another cluster. */
    IDLE_STALLS_PER_TURN = 2,
    STALLS_PER_TURN = 1 << 12,
};

struct worker *grid_create_worker(void)
{
    struct worker *const worker = alloc_zeroed(1, sizeof(struct whole_worker));
    worker->short_bases = alloc_zeroed(SHORT_BASE_COUNT, sizeof *worker->short_bases);
    return worker;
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
    free(worker->short_bases);
    free(worker);
}

void grid_begin(struct worker *worker, struct launch *launch)
{
    *worker = (struct worker){.launch = launch,
                              .stacks = worker->stacks,
                              .short_bases = worker->short_bases,
                              .next_heartbeat = STEPS_QUANTUM};
    check_worker(worker)->run = (struct check_worker_run){0};
    device_worker(worker)->run = (struct device_worker_run){0};
    whole_worker(worker)->run = (struct whole_worker_run){0};
    cycle_reset(worker);
    shadow_reset(&check_worker(worker)->shadow, &check_launch(launch)->run.ledger);
    here = (struct here){.worker = worker};
    ordering_begin(launch);
    short_address_bind(worker);
    faults_prepare_thread();
}

static unsigned cluster_size(const struct worker *worker)
{
    return worker->launch->plan.cluster_blocks;
}

/* Takes the block's whole cluster off the worker. */
static void dismiss(struct worker *worker, const struct block *block)
{
    const unsigned size = cluster_size(worker);
    size_t at = worker->resident_count - size;
    while (worker->residents[at]->cluster != block->cluster)
        at -= size;
    struct thread **const solo = &check_worker(worker)->run.solo;
    if (*solo && (*solo)->block->cluster == block->cluster)
        *solo = NULL;
    if (worker->launch->run.only && worker->launch->run.only->block->cluster == block->cluster) {
        worker->launch->run.only = NULL;
        worker->stop_reason = STOP_BLOCKED;
    }
    worker->full = false;
    cycle_reset(worker);
    for (unsigned i = 0; i < size; i++)
        block_finish(worker->residents[at + i]);
    worker->resident_count -= size;
    memmove(&worker->residents[at], &worker->residents[at + size],
            (worker->resident_count - at) * sizeof(struct block *));
    struct whole_worker_run *const run = &whole_worker(worker)->run;
    run->resident_cursor -= at < run->resident_cursor ? size : 0;
    run->turn.is_on = false;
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
    for (size_t i = 0; i < worker->resident_count; i++)
        __atomic_fetch_add(&whole_launch(worker->launch)->run.threads_cut_short,
                           count_started(worker->residents[i]), __ATOMIC_RELAXED);
    while (worker->resident_count)
        dismiss(worker, worker->residents[worker->resident_count - 1]);
    holds_finish_worker(worker);
    block_free_spares(worker);
    short_address_unbind(worker);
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

/* False if memory is short. */
static bool start_cluster(struct worker *worker, uint64_t position)
{
    const unsigned size = cluster_size(worker);
    struct block *members[MAX_CLUSTER_BLOCKS];
    for (unsigned i = 0; i < size; i++) {
        members[i] = block_start(worker, seed_order_rank_at(&worker->launch->order, position + i));
        if (members[i])
            continue;
        while (i)
            block_finish(members[--i]);
        return false;
    }
    for (unsigned i = 0; i < size; i++) {
        for (unsigned j = 0; j < size; j++)
            members[i]->peers[members[j]->cluster_rank] = members[j];
        *APPEND(worker->residents, worker->resident_count) = members[i];
    }
    return true;
}

/* A block that waits most likely waits for a lower one, whatever the seed. */
static bool admit(struct worker *worker)
{
    struct launch *const launch = worker->launch;
    const size_t count = worker->resident_count;
    uint64_t position = 0;
    if (count >= launch->plan.resident_limit ||
        !(launch->parallel ? workers_claim(worker, &position)
                           : seed_order_take(&launch->order, count > 0, &position)))
        return false;
    const bool has_started = start_cluster(worker, position);
    if (!has_started)
        fail_for_memory(launch);
    return has_started;
}

bool grid_admit_all(struct worker *worker)
{
    const size_t before = worker->resident_count;
    while (!worker->full)
        worker->full = !admit(worker);
    return worker->resident_count > before;
}

/* The blocks of the cluster whose turn it is, in the seed's order. */
static struct block *const *members_in_turn(const struct worker *worker)
{
    return &worker->residents[whole_worker(worker)->run.resident_cursor - cluster_size(worker)];
}

/* Counts a stall. False if the cluster seems to wait for something outside it. */
static bool may_stall_again(const struct worker *worker, struct turn *turn)
{
    const unsigned size = cluster_size(worker);
    turn->idle_stalls = turn->progress == worker->progress ? turn->idle_stalls + 1 : 0;
    turn->progress = worker->progress;
    return turn->idle_stalls < IDLE_STALLS_PER_TURN * size &&
           ++turn->stalls < STALLS_PER_TURN * size;
}

/* The next block that can run in the cluster whose turn it is, or NULL if that turn is over. */
static struct block *next_in_turn(struct worker *worker)
{
    struct turn *const turn = &whole_worker(worker)->run.turn;
    if (!turn->is_on)
        return NULL;
    struct block *const *const members = members_in_turn(worker);
    if (members[turn->member]->stalled && !may_stall_again(worker, turn))
        return NULL;
    for (unsigned tried = 0; tried < cluster_size(worker); tried++) {
        turn->member = (turn->member + 1) % cluster_size(worker);
        if (block_has_ready_thread(members[turn->member]))
            return members[turn->member];
    }
    return NULL;
}

/* As for one block in check/spin.c, workers never set a cluster aside: it gets another turn. */
static bool keeps_turn(const struct worker *worker)
{
    struct launch *const launch = worker->launch;
    if (!launch->parallel || !whole_worker(worker)->run.turn.is_on)
        return false;
    struct check_run *const run = &check_launch(launch)->run;
    __atomic_store_n(&run->would_stall, true, __ATOMIC_RELAXED);
    if (__atomic_load_n(&run->has_deferred, __ATOMIC_RELAXED))
        __atomic_store_n(&launch->run.abandoned, true, __ATOMIC_RELAXED);
    return true;
}

static struct block *begin_turn(struct worker *worker)
{
    const unsigned size = cluster_size(worker);
    struct whole_worker_run *const run = &whole_worker(worker)->run;
    if (run->resident_cursor == worker->resident_count) {
        const size_t before = worker->resident_count;
        const bool is_closed =
            keeps_turn(worker) || (run->admitted && before) || worker->is_searching;
        const size_t wanted = is_closed ? 0 : 1 + before / RESIDENTS_PER_ADMISSION;
        for (size_t i = 0; i < wanted; i++)
            worker->full = !admit(worker);
        run->admitted = worker->resident_count > before;
        if (!run->admitted)
            run->resident_cursor = 0;
    }
    if (!worker->resident_count)
        return NULL;
    run->resident_cursor += size;
    run->turn = (struct turn){.is_on = size > 1, .progress = worker->progress};
    return members_in_turn(worker)[0];
}

static struct block *next_block(struct worker *worker)
{
    if (worker->launch->run.only)
        return worker->launch->run.only->block;
    return next_in_turn(worker) ?: begin_turn(worker);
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

/* The block's last thread has exited. Its shared memory stays until its peers' have too. */
static void end_block(struct worker *worker, struct block *block)
{
    struct launch *const launch = worker->launch;
    const unsigned size = cluster_size(worker);
    worker->ended_residents += !whole_block(block)->has_ended;
    whole_block(block)->has_ended = true;
    for (unsigned i = 0; i < size; i++)
        if (block->peers[i]->live)
            return;
    worker->ended_residents -= size;
    dismiss(worker, block);
    __atomic_fetch_add(&launch->run.blocks_done, size, __ATOMIC_RELAXED);
    if (worker == launch->workers[0])
        __atomic_store_n(&whole_launch(launch)->run.first_block_is_done, true, __ATOMIC_RELEASE);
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
        if (!worker->block->live)
            end_block(worker, worker->block);
        if (worker->stop_reason == STOP_BLOCKED && launch->run.blocks_done < launch->order.count)
            return STOP_BLOCKED;
        if (worker->steps >= worker->next_heartbeat && !steps_heartbeat(worker) &&
            launch->device->interrupt)
            return STOP_INTERRUPT;
    }
    return STOP_END;
}
