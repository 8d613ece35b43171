#include "launch/block.h"

#include "base/alloc.h"
#include "check/mbarrier.h"
#include "check/ordering.h"
#include "check/peer.h"
#include "check/shared.h"
#include "check/spin.h"
#include "core/schedule.h"
#include "device/barrier.h"
#include "device/cluster_barrier.h"
#include "device/warpgroup.h"
#include "launch/state.h"
#include "launch/uninstrumented.h"
#include "memory/address.h"

#include <stdlib.h>

static void destroy(struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct check_block *const check = check_block(block);
    if (plan->module->is_plain)
        uninstrumented_destroy_shared(block);
    else
        shared_destroy(block);
    for (unsigned i = 0; i < plan->block_warps; i++) {
        free(check->warps[i].rows);
        free(check->warps[i].trails);
    }
    free(device_block(block)->meetings);
    free(check->threads);
    free(block->threads);
    free(block->warps);
    free(block->by_position);
    free(whole_block(block));
}

static bool create_threads(struct block *block, const struct launch_plan *plan)
{
    const unsigned count = plan->block_threads;
    block->by_position = alloc_zeroed(count, sizeof *block->by_position);
    block->warps = alloc_zeroed(plan->block_warps, sizeof *block->warps);
    block->threads = calloc(count, sizeof *block->threads);
    check_block(block)->threads = calloc(count, sizeof(struct check_thread));
    device_block(block)->meetings = calloc(count, sizeof(struct meeting));
    if (!block->threads || !check_block(block)->threads || !device_block(block)->meetings)
        return false;
    const struct xyz shape = plan->config.block;
    unsigned number = 0;
    for (uint32_t z = 0; z < shape.z; z++)
        for (uint32_t y = 0; y < shape.y; y++)
            for (uint32_t x = 0; x < shape.x; x++, number++)
                block->threads[number] = (struct thread){.block = block,
                                                         .warp = &block->warps[number / WARP_SIZE],
                                                         .number = number,
                                                         .index = {x, y, z}};
    return true;
}

static struct block *create(struct worker *worker)
{
    const struct launch_plan *const plan = &worker->launch->plan;
    struct block *const block = alloc_zeroed(1, sizeof(struct whole_block));
    block->worker = worker;
    const bool has_shared =
        plan->module->is_plain ? uninstrumented_create_shared(block) : shared_create(block);
    if (has_shared && create_threads(block, plan))
        return block;
    destroy(block);
    return NULL;
}

static void order_block(struct block *block, const struct launch *launch)
{
    const unsigned count = launch->plan.block_threads;
    seed_order_threads(&launch->order, block->rank, count, block->by_position);
    for (unsigned position = 0; position < count; position++) {
        struct thread *const thread = &block->threads[block->by_position[position]];
        thread->position = position;
        thread->follower =
            &block->threads[block->by_position[position + 1 < count ? position + 1 : 0]];
    }
}

static void reset_threads(struct block *block, const struct launch *launch)
{
    const unsigned count = launch->plan.block_threads;
    if (!block->threads[0].follower || seed_order_shuffles(launch->order.seed))
        order_block(block, launch);
    for (struct thread *thread = block->threads; thread < block->threads + count; thread++) {
        thread->calls = NULL;
        thread->steps = thread->waited_cycles = 0;
        thread->time = 0;
        thread->state = THREAD_NEW;
        thread->taint = 0;
        thread->is_spinning = thread->needs_full_checks = false;
    }
    for (unsigned i = 0; i < launch->plan.block_warps; i++) {
        struct check_warp *const check = &check_block(block)->warps[i];
        *check = (struct check_warp){.rows = check->rows, .trails = check->trails};
        block->warps[i] = (struct warp){.live = existing_lanes(launch, i)};
        thread_set_add_lanes(&block->alive, i, block->warps[i].live);
    }
    schedule_wake_all(block);
}

struct block *block_start(struct worker *worker, uint64_t rank)
{
    const struct launch *const launch = worker->launch;
    struct block **const spares = &whole_worker(worker)->spare_blocks;
    struct block *const block = *spares ? *spares : create(worker);
    if (!block)
        return NULL;
    *spares = whole_block(block)->next_spare;
    *block = (struct block){.worker = worker,
                            .threads = block->threads,
                            .warps = block->warps,
                            .by_position = block->by_position,
                            .rank = rank,
                            .index = xyz_from_linear(seed_order_number_of(&launch->order, rank),
                                                     launch->plan.config.grid),
                            .live = launch->plan.block_threads};
    block->cluster = rank / launch->plan.cluster_blocks;
    block->cluster_rank = rank % launch->plan.cluster_blocks;
    block->peers[block->cluster_rank] = block;
    whole_block(block)->has_ended = false;
    check_block(block)->run = (struct check_block_run){0};
    device_block(block)->run = (struct device_block_run){0};
    if (launch->plan.module->is_plain)
        uninstrumented_clear_shared(block);
    else
        shared_clear(block);
    reset_threads(block, launch);
    return block;
}

void block_activate(struct block *block)
{
    struct worker *const worker = block->worker;
    const struct launch_plan *const plan = &worker->launch->plan;
    /* A block that is used again may have another rank. */
    if (worker->block != block || plan->cluster_blocks > 1) {
        for (size_t i = 0; i < plan->shared_count; i++)
            *windows_at(worker->windows, plan->shared[i].region.base) = (struct cuemu_window){0};
        if (plan->module->is_plain && worker->block != block)
            uninstrumented_swap_shared(block);
        worker->block = block;
    }
    cuemu_rt_running.shared_rank_bits = address_in_rank(0, block->cluster_rank);
    cuemu_rt_running.dynamic_shared = address_pointer(
        plan->has_real_addresses ? check_block(block)->real_dynamic.base
                                 : plan->dynamic_shared + cuemu_rt_running.shared_rank_bits);
    ordering_enter_block(block);
}

void block_finish(struct block *block)
{
    struct worker *const worker = block->worker;
    const bool abandoned = __atomic_load_n(&worker->launch->run.abandoned, __ATOMIC_RELAXED);
    const bool cut_short = block->live || abandoned || worker->stopped;
    for (unsigned i = 0; cut_short && i < worker->launch->plan.block_threads; i++) {
        struct thread *const thread = &block->threads[i];
        pending_forget_copies(thread);
        if (thread->fiber) {
            thread->fiber->next = worker->stacks.spare;
            worker->stacks.spare = thread->fiber;
            thread->fiber = NULL;
        }
    }
    async_finish_block(block);
    mbarrier_finish_block(block);
    barrier_finish_block(block);
    cluster_barrier_finish_block(block);
    peer_finish_block(block);
    spin_finish_block(block);
    warpgroup_finish_block(block);
    ordering_finish_block(block);
    free(device_block(block)->run.kept);
    map_free(&block->counted, free);
    whole_block(block)->next_spare = whole_worker(worker)->spare_blocks;
    whole_worker(worker)->spare_blocks = block;
}

void block_free_spares(struct worker *worker)
{
    struct block **const spares = &whole_worker(worker)->spare_blocks;
    while (*spares) {
        struct block *const block = *spares;
        *spares = whole_block(block)->next_spare;
        destroy(block);
    }
}
