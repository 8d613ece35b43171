#include "check/ordering.h"

#include "base/alloc.h"
#include "check/access.h"
#include "check/vector_clock.h"
#include "core/schedule_fast.h"

#include <stdlib.h>
#include <string.h>

/* Times are exclusive bounds: an access is covered if its own time is less. */
enum { ALL, READS };
enum { TO_BLOCK, TO_DEVICE };

/* A block's keys in a clock: one for each thread, one for all, and one for each thread's reads. */
enum { KEY_EPOCH = MAX_BLOCK_THREADS, KEY_READS = 2 * MAX_BLOCK_THREADS };

struct released {
    struct clock *to[2];
    uint64_t size; /* of the widest write that started at the address */
};

void ordering_begin(const struct launch *launch)
{
    const struct stamp_layout *const layout = &launch->plan.stamps;
    here.block_mask = UINT64_MAX << layout->block_shift;
    here.thread_mask = here.block_mask |
                       (((stamp_t)1 << layout->time_shift) - ((stamp_t)1 << layout->thread_shift));
    here.two_readers_suffice = launch->plan.precision == PRECISION_BLOCKS;
}

void ordering_enter_block(const struct block *block)
{
    const struct stamp_layout *const layout = &block->worker->launch->plan.stamps;
    const stamp_t span = (stamp_t)1 << layout->block_shift;
    access_end_trust(block->worker);
    here.block_floor = (block->rank + 1) << layout->block_shift;
    /* A block that has run out of times can no longer be told from itself. */
    here.epoch_offset =
        block->epoch == layout->last_time ? span : (stamp_t)block->epoch << layout->time_shift;
    here.epoch_floor = here.block_floor + here.epoch_offset;
    here.epoch_span = span - here.epoch_offset;
}

static uint32_t time_after(struct block *block, uint32_t time)
{
    const uint32_t last = block->worker->launch->plan.stamps.last_time;
    if (time + 1 < last)
        return time + 1;
    check_worker(block->worker)->shadow.gaps |= GAP_TIMES;
    block->epoch = last;
    ordering_enter_block(block);
    return last;
}

static uint32_t tick(struct block *block, struct check_warp *warp)
{
    warp->time = time_after(block, warp->time > block->epoch ? warp->time : block->epoch);
    return warp->time;
}

static bool is_known(const struct thread *thread, uint64_t key, uint32_t time)
{
    return time < vector_clock_get(check_thread(thread)->knowledge.known, key) ||
           time < vector_clock_get(check_block(thread->block)->run.knowledge.known, key);
}

static uint32_t time_of(const struct stamp_layout *layout, stamp_t stamp)
{
    return (stamp >> layout->time_shift) & layout->last_time;
}

static uint64_t block_key_of(const struct stamp_layout *layout, stamp_t stamp)
{
    return ((stamp >> layout->block_shift) - 1) << CLOCK_BLOCK_SHIFT;
}

bool ordering_block_is_before(const struct thread *thread, stamp_t stamp)
{
    const struct stamp_layout *const layout = &here.worker->launch->plan.stamps;
    return stamp - here.block_floor < here.epoch_offset ||
           (check_block(thread->block)->run.has_knowledge &&
            is_known(thread, block_key_of(layout, stamp) | KEY_EPOCH, time_of(layout, stamp)));
}

bool ordering_is_before(const struct thread *thread, stamp_t stamp, bool was_read)
{
    if (ordering_is_plainly_before(stamp))
        return true;
    const struct stamp_layout *const layout = &here.worker->launch->plan.stamps;
    const uint32_t time = time_of(layout, stamp);
    const unsigned number = (stamp & here.thread_mask & ~here.block_mask) >> layout->thread_shift;
    if ((stamp & here.block_mask) == here.block_floor &&
        number / WARP_SIZE == thread->number / WARP_SIZE) {
        const struct check_warp *const warp = check_warp(thread);
        const unsigned kind = was_read ? READS : ALL;
        if (time < warp->floor[kind] ||
            (warp->has_rows && time < warp->rows[lane_of(thread)][kind][number % WARP_SIZE]))
            return true;
    }
    if (!check_block(thread->block)->run.has_knowledge)
        return false;
    const uint64_t key = block_key_of(layout, stamp);
    return is_known(thread, key | KEY_EPOCH, time) || is_known(thread, key | number, time) ||
           (was_read && is_known(thread, key | KEY_READS | number, time)) ||
           time == layout->last_time;
}

static void learn(struct knowledge *to, const struct knowledge *from)
{
    vector_clock_join(&to->known, from->known);
    vector_clock_join(&to->fenced[TO_BLOCK], from->fenced[TO_BLOCK]);
    vector_clock_join(&to->fenced[TO_DEVICE], from->fenced[TO_DEVICE]);
}

static void forget(struct knowledge *knowledge)
{
    vector_clock_drop(&knowledge->known);
    vector_clock_drop(&knowledge->fenced[TO_BLOCK]);
    vector_clock_drop(&knowledge->fenced[TO_DEVICE]);
}

void ordering_barrier(struct block *block)
{
    const struct launch *const launch = block->worker->launch;
    struct check_block *const check = check_block(block);
    uint32_t latest = block->epoch;
    for (unsigned i = 0; i < launch->plan.block_warps; i++) {
        latest = check->warps[i].time > latest ? check->warps[i].time : latest;
        check->warps[i].has_rows = false;
    }
    block->epoch = time_after(block, latest);
    ordering_enter_block(block);
    for (unsigned i = 0; check->run.has_knowledge && i < launch->plan.block_threads; i++) {
        learn(&check->run.knowledge, &check->threads[i].knowledge);
        forget(&check->threads[i].knowledge);
    }
}

/* Everything so far is ordered before everything to come, as it is between launches. */
void ordering_grid_barrier(struct worker *worker)
{
    struct shadow *const shadow = &check_worker(worker)->shadow;
    const struct map *const views = &shadow->views;
    for (size_t i = 0; i < views->capacity; i++)
        if (views->entries[i].value)
            shadow_clear_view(shadow, views->entries[i].value);
}

static void join_rows(struct check_warp *warp, uint32_t lanes, uint32_t learners, uint32_t time,
                      bool orders_writes)
{
    if (!warp->rows)
        warp->rows = alloc_zeroed(WARP_SIZE, sizeof *warp->rows);
    else if (!warp->has_rows)
        memset(warp->rows, 0, WARP_SIZE * sizeof *warp->rows);
    warp->has_rows = true;
    /* Times stay below 2^31, and signed comparisons are the ones that every vector unit has. */
    int32_t row[2][WARP_SIZE] = {{0}};
    FOR_EACH_LANE (lane, lanes)
        for (unsigned kind = ALL; kind <= READS; kind++)
            for (unsigned i = 0; i < WARP_SIZE; i++) {
                const int32_t seen = (int32_t)warp->rows[lane][kind][i];
                row[kind][i] = seen > row[kind][i] ? seen : row[kind][i];
            }
    FOR_EACH_LANE (lane, lanes)
        row[READS][lane] = row[orders_writes ? ALL : READS][lane] = (int32_t)time;
    FOR_EACH_LANE (lane, learners)
        memcpy(warp->rows[lane], row, sizeof row);
}

/* The learners, which are among the lanes, come after all that the lanes have done. */
static void order_lanes(const struct thread *neighbour, uint32_t lanes, uint32_t learners,
                        bool orders_writes)
{
    struct block *const block = neighbour->block;
    const struct launch *const launch = block->worker->launch;
    if (!launch->plan.tracking || !(lanes & (lanes - 1)))
        return;
    struct check_warp *const warp = check_warp(neighbour);
    const uint32_t all = existing_lanes(launch, neighbour->number / WARP_SIZE);
    const uint32_t time = tick(block, warp);
    lanes &= all;
    learners &= all;
    if (learners == all)
        warp->floor[READS] = warp->floor[orders_writes ? ALL : READS] = time;
    if (learners == all && orders_writes)
        warp->has_rows = false;
    else if (learners != all || warp->has_rows)
        join_rows(warp, lanes, learners, time, orders_writes);
    FOR_EACH_LANE (lane, lanes)
        lane_thread(neighbour, lane)->time = time;
    if (!check_block(block)->run.has_knowledge)
        return;
    struct knowledge common = {0};
    FOR_EACH_LANE (lane, lanes)
        learn(&common, &check_thread(lane_thread(neighbour, lane))->knowledge);
    FOR_EACH_LANE (lane, learners)
        learn(&check_thread(lane_thread(neighbour, lane))->knowledge, &common);
    forget(&common);
}

void ordering_warp_sync(const struct thread *neighbour, uint32_t lanes, bool orders_writes)
{
    order_lanes(neighbour, lanes, lanes, orders_writes);
}

void ordering_warp_follow(const struct thread *neighbour, uint32_t lanes, uint32_t earlier)
{
    order_lanes(neighbour, lanes | earlier, lanes, true);
}

/* Joins in all that is ordered before the thread, its own accesses so far included. */
static void add_past(struct clock **clock, struct thread *thread)
{
    struct block *const block = thread->block;
    struct check_warp *const warp = check_warp(thread);
    const uint64_t key = block->rank << CLOCK_BLOCK_SHIFT;
    check_block(block)->run.has_knowledge = true;
    thread->time = tick(block, warp);
    vector_clock_join(clock, check_block(block)->run.knowledge.known);
    vector_clock_join(clock, check_thread(thread)->knowledge.known);
    vector_clock_raise(clock, key | KEY_EPOCH, block->epoch);
    vector_clock_raise(clock, key | thread->number, thread->time);
    const bool warp_has_met = warp->has_rows || warp->floor[READS] > block->epoch;
    for (unsigned lane = 0; warp_has_met && lane < WARP_SIZE; lane++) {
        uint32_t covered = block->epoch;
        for (unsigned kind = ALL; kind <= READS; kind++) {
            const uint32_t row = warp->has_rows ? warp->rows[lane_of(thread)][kind][lane] : 0;
            const uint32_t time = row > warp->floor[kind] ? row : warp->floor[kind];
            const unsigned number = thread->number - lane_of(thread) + lane;
            if (time <= covered)
                continue;
            vector_clock_raise(clock, key | (kind == READS ? KEY_READS : 0) | number, time);
            covered = time;
        }
    }
}

void ordering_fence(struct thread *thread, enum cuemu_scope scope)
{
    const struct launch *const launch = launch_of(thread);
    if (!launch->plan.tracking)
        return;
    const unsigned to = scope == CUEMU_SCOPE_BLOCK ? TO_BLOCK : TO_DEVICE;
    add_past(&check_thread(thread)->knowledge.fenced[to], thread);
    schedule_fast_set_stamp(launch, thread);
}

void ordering_tile_barrier(struct block *block, unsigned first, unsigned count)
{
    if (!block->worker->launch->plan.tracking)
        return;
    struct knowledge common = {0};
    for (unsigned i = first; i < first + count; i++) {
        add_past(&common.known, &block->threads[i]);
        learn(&common, &check_block(block)->threads[i].knowledge);
    }
    for (unsigned i = first; i < first + count; i++)
        learn(&check_block(block)->threads[i].knowledge, &common);
    forget(&common);
}

static struct map *releases_of(const struct thread *thread, unsigned to, bool is_shared)
{
    return to == TO_DEVICE && !is_shared ? &check_launch(launch_of(thread))->run.releases
                                         : &check_block(thread->block)->run.releases;
}

static void acquire_from(struct thread *thread, unsigned to, const struct released *released)
{
    if (!released || !released->to[to])
        return;
    check_block(thread->block)->run.has_knowledge = true;
    vector_clock_join(&check_thread(thread)->knowledge.known, released->to[to]);
    vector_clock_join(&check_thread(thread)->knowledge.fenced[to], released->to[to]);
}

/* From the writes that start inside the read, and from wider ones around it, which are aligned. */
void ordering_acquire(struct thread *thread, const struct access *read, bool is_shared)
{
    for (unsigned to = TO_BLOCK; to <= TO_DEVICE; to++) {
        const struct map *const releases = releases_of(thread, to, is_shared);
        if (!releases->count)
            continue;
        for (uint64_t i = 0; i < read->size; i++)
            acquire_from(thread, to, map_get(releases, read->address + i));
        for (uint64_t start = read->address; start % (1U << LARGEST_CELL_SHIFT);) {
            start &= start - 1;
            const struct released *const wider = map_get(releases, start);
            if (wider && start + wider->size > read->address)
                acquire_from(thread, to, wider);
        }
    }
}

void ordering_release(struct thread *thread, const struct access *write, bool is_shared)
{
    const uint64_t address = write->address;
    const bool replaces = write->kind != ACCESS_ATOMIC;
    if (!replaces && !check_block(thread->block)->run.has_knowledge)
        return;
    for (unsigned to = TO_BLOCK; to <= TO_DEVICE; to++) {
        struct clock *const own = check_thread(thread)->knowledge.fenced[to];
        struct clock *const blocks = check_block(thread->block)->run.knowledge.fenced[to];
        if (!own && !blocks && !replaces)
            continue;
        struct map *const releases = releases_of(thread, to, is_shared);
        struct released *released = map_get(releases, address);
        if (!released && !own && !blocks)
            continue;
        if (!released) {
            released = alloc_zeroed(1, sizeof *released);
            map_put(releases, address, released);
        }
        released->size = write->size > released->size ? write->size : released->size;
        if (replaces)
            vector_clock_drop(&released->to[to]);
        vector_clock_join(&released->to[to], blocks);
        vector_clock_join(&released->to[to], own);
    }
}

static void free_released(void *value)
{
    struct released *const released = value;
    vector_clock_drop(&released->to[TO_BLOCK]);
    vector_clock_drop(&released->to[TO_DEVICE]);
    free(released);
}

void ordering_finish_block(struct block *block)
{
    struct check_block *const check = check_block(block);
    const unsigned count = block->worker->launch->plan.block_threads;
    for (unsigned i = 0; check->run.has_knowledge && i < count; i++)
        forget(&check->threads[i].knowledge);
    forget(&check->run.knowledge);
    map_free(&check->run.releases, free_released);
}

void ordering_finish_launch(struct launch *launch)
{
    map_free(&check_launch(launch)->run.releases, free_released);
}
