#include "check/ordering.h"

#include "base/alloc.h"
#include "check/access.h"
#include "check/handover.h"
#include "check/releases.h"
#include "check/sync_point.h"
#include "core/schedule_fast.h"

#include <stdlib.h>
#include <string.h>

/* Times are exclusive bounds: an access is covered if its own time is less. */
enum { ALL = PLANE_ALL, READS = PLANE_READS };

/* A block's keys in a clock: one for each thread, one for all, and one for each warp. */
enum { KEY_EPOCH = MAX_BLOCK_THREADS, KEY_WARPS };

void ordering_begin(const struct launch *launch)
{
    const struct stamp_layout *const layout = &launch->plan.stamps;
    here.block_mask = UINT64_MAX << layout->block_shift;
    here.thread_mask = here.block_mask |
                       (((stamp_t)1 << layout->time_shift) - ((stamp_t)1 << layout->thread_shift));
    here.two_readers_suffice = check_launch(launch)->run.precision == PRECISION_BLOCKS;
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

/* Threads that take the same steps keep equal times, which keeps lists of readers short. */
static void tick_alone(struct thread *thread)
{
    struct block *const block = thread->block;
    struct check_warp *const warp = check_warp(thread);
    thread->time = time_after(block, thread->time > block->epoch ? thread->time : block->epoch);
    warp->time = thread->time > warp->time ? thread->time : warp->time;
    if (thread == here.thread)
        schedule_fast_set_stamp(launch_of(thread), thread);
}

static uint32_t known_time(const struct thread *thread, unsigned plane, uint64_t key)
{
    const uint32_t own = vector_clock_get(check_thread(thread)->knowledge.known, plane, key);
    const uint32_t blocks =
        vector_clock_get(check_block(thread->block)->run.knowledge.known, plane, key);
    return own > blocks ? own : blocks;
}

static uint32_t time_of(const struct stamp_layout *layout, stamp_t stamp)
{
    return (stamp >> layout->time_shift) & layout->last_time;
}

static uint64_t block_key_of(const struct stamp_layout *layout, stamp_t stamp)
{
    return stamp_block_rank(layout, stamp) << CLOCK_BLOCK_SHIFT;
}

static bool planes_cover(const struct clock *clock, unsigned planes, stamp_t stamp)
{
    if (!clock)
        return false;
    const struct stamp_layout *const layout = &here.worker->launch->plan.stamps;
    const uint32_t time = time_of(layout, stamp);
    const uint64_t key = block_key_of(layout, stamp);
    const unsigned number = stamp_thread_number(layout, stamp);
    for (unsigned rest = planes | PLANE_BIT(ALL); rest; rest &= rest - 1) {
        const struct clock *const block = vector_clock_part(clock, __builtin_ctz(rest), key);
        if (block && (time < vector_clock_in_part(block, number) ||
                      time < vector_clock_in_part(block, KEY_EPOCH) ||
                      time < vector_clock_in_part(block, KEY_WARPS + number / WARP_SIZE)))
            return true;
    }
    return false;
}

bool ordering_clock_covers(const struct clock *clock, stamp_t write)
{
    return planes_cover(clock, PLANE_BIT(SHARED), write);
}

bool ordering_block_is_before(const struct thread *thread, stamp_t stamp)
{
    const struct stamp_layout *const layout = &here.worker->launch->plan.stamps;
    return stamp - here.block_floor < here.epoch_offset ||
           (check_block(thread->block)->run.has_knowledge &&
            time_of(layout, stamp) <
                known_time(thread, PLANE_ALL, block_key_of(layout, stamp) | KEY_EPOCH));
}

static bool warp_covers(const struct thread *thread, stamp_t stamp, unsigned planes)
{
    const struct stamp_layout *const layout = &here.worker->launch->plan.stamps;
    const unsigned number = stamp_thread_number(layout, stamp);
    if (number / WARP_SIZE != thread->number / WARP_SIZE)
        return false;
    const uint32_t time = time_of(layout, stamp);
    const struct check_warp *const warp = check_warp(thread);
    const unsigned kind = planes & PLANE_BIT(READS) ? READS : ALL;
    return time < warp->floor[kind] ||
           (warp->has_rows && time < warp->rows[lane_of(thread)][kind][number % WARP_SIZE]);
}

bool ordering_covers(const struct thread *thread, stamp_t stamp, unsigned planes)
{
    const bool is_own_block = (stamp & here.block_mask) == here.block_floor;
    if (ordering_is_plainly_before(stamp) || (is_own_block && warp_covers(thread, stamp, planes)))
        return true;
    const struct check_block_run *const run = &check_block(thread->block)->run;
    if (!run->has_knowledge)
        return false;
    const struct stamp_layout *const layout = &here.worker->launch->plan.stamps;
    /* What the block knows of itself dates from before its latest barrier. */
    return planes_cover(check_thread(thread)->knowledge.known, planes, stamp) ||
           (!is_own_block && planes_cover(run->knowledge.known, planes, stamp)) ||
           time_of(layout, stamp) == layout->last_time;
}

bool ordering_lacks_acquire(const struct thread *thread, stamp_t stamp, unsigned planes)
{
    const struct knowledge *const blocks = &check_block(thread->block)->run.knowledge;
    for (unsigned level = 0; level < SCOPE_LEVELS; level++)
        if (planes_cover(check_thread(thread)->knowledge.unacquired[level], planes, stamp) ||
            planes_cover(blocks->unacquired[level], planes, stamp))
            return true;
    return false;
}

enum cuemu_scope ordering_scope_to(stamp_t stamp)
{
    if ((stamp & here.block_mask) == here.block_floor)
        return CUEMU_SCOPE_BLOCK;
    const struct launch_plan *const plan = &here.worker->launch->plan;
    const uint64_t rank = stamp_block_rank(&plan->stamps, stamp);
    return rank / plan->cluster_blocks == here.thread->block->cluster ? CUEMU_SCOPE_CLUSTER
                                                                      : CUEMU_SCOPE_DEVICE;
}

struct knowledge *ordering_knowledge(const struct thread *thread)
{
    check_block(thread->block)->run.has_knowledge = true;
    return &check_thread(thread)->knowledge;
}

void ordering_learn(const struct thread *thread, struct clock *clock)
{
    if (clock)
        vector_clock_join(&ordering_knowledge(thread)->known, clock);
}

_Static_assert(PLANE_COUNTERS + (ORDERING_COUNTERS >> CLOCK_BLOCK_SHIFT) <= CLOCK_PLANES,
               "each counter needs a key");

static uint64_t counter_key(uint64_t block_rank, unsigned counter)
{
    return block_rank << CLOCK_BLOCK_SHIFT | counter % (1U << CLOCK_BLOCK_SHIFT);
}

static unsigned counter_plane(unsigned counter)
{
    return PLANE_COUNTERS + (counter >> CLOCK_BLOCK_SHIFT);
}

/* Through a join, so that threads which knew the same still share one clock afterwards. */
void ordering_learn_count(const struct thread *thread, uint64_t block_rank, unsigned counter,
                          uint32_t count)
{
    if (ordering_known_count(thread, block_rank, counter) >= count)
        return;
    struct clock **const latest = &check_block(thread->block)->run.latest_count;
    const uint64_t key = counter_key(block_rank, counter);
    if (vector_clock_get(*latest, counter_plane(counter), key) != count) {
        vector_clock_drop(latest);
        vector_clock_raise(latest, counter_plane(counter), key, count);
    }
    ordering_learn(thread, *latest);
}

uint32_t ordering_known_count(const struct thread *thread, uint64_t block_rank, unsigned counter)
{
    return known_time(thread, counter_plane(counter), counter_key(block_rank, counter));
}

void knowledge_join(struct knowledge *to, const struct knowledge *from)
{
    vector_clock_join(&to->known, from->known);
    for (unsigned level = 0; level < SCOPE_LEVELS; level++) {
        vector_clock_join(&to->fenced[level], from->fenced[level]);
        vector_clock_join(&to->unacquired[level], from->unacquired[level]);
    }
}

void knowledge_drop(struct knowledge *knowledge)
{
    vector_clock_drop(&knowledge->known);
    for (unsigned level = 0; level < SCOPE_LEVELS; level++) {
        vector_clock_drop(&knowledge->fenced[level]);
        vector_clock_drop(&knowledge->unacquired[level]);
    }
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
    static const struct knowledge nothing;
    for (unsigned i = 0; check->run.has_knowledge && i < launch->plan.block_threads; i++) {
        if (memcmp(&check->threads[i].knowledge, &nothing, sizeof nothing) == 0)
            continue;
        knowledge_join(&check->run.knowledge, &check->threads[i].knowledge);
        knowledge_drop(&check->threads[i].knowledge);
    }
}

/* Everything so far is ordered before everything to come, as it is between launches. */
void ordering_grid_barrier(struct worker *worker)
{
    check_worker(worker)->run.grid_barriers++;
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

static bool know_the_same(const struct thread *neighbour, uint32_t lanes)
{
    const struct check_thread *const warp = check_thread(neighbour) - lane_of(neighbour);
    const struct knowledge *const first = &warp[__builtin_ctz(lanes)].knowledge;
    FOR_EACH_LANE (lane, lanes)
        if (memcmp(&warp[lane].knowledge, first, sizeof *first) != 0)
            return false;
    return true;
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
    if (!check_block(block)->run.has_knowledge || !lanes || know_the_same(neighbour, lanes))
        return;
    struct knowledge common = {0};
    FOR_EACH_LANE (lane, lanes)
        knowledge_join(&common, &check_thread(lane_thread(neighbour, lane))->knowledge);
    FOR_EACH_LANE (lane, learners)
        knowledge_join(&check_thread(lane_thread(neighbour, lane))->knowledge, &common);
    knowledge_drop(&common);
}

void ordering_warp_sync(const struct thread *neighbour, uint32_t lanes, bool orders_writes)
{
    order_lanes(neighbour, lanes, lanes, orders_writes);
}

void ordering_warp_follow(const struct thread *neighbour, uint32_t lanes, uint32_t earlier)
{
    order_lanes(neighbour, lanes | earlier, lanes, true);
}

enum cuemu_scope ordering_level(const struct launch *launch, enum cuemu_scope scope)
{
    if (scope == CUEMU_SCOPE_CLUSTER && launch->plan.cluster_blocks == 1)
        return CUEMU_SCOPE_BLOCK;
    return scope == CUEMU_SCOPE_SYSTEM ? CUEMU_SCOPE_DEVICE : scope;
}

static void add_warp_past(struct clock **clock, const struct thread *thread, uint64_t key)
{
    const struct check_warp *const warp = check_warp(thread);
    const unsigned first = thread->number - lane_of(thread);
    uint32_t covered = thread->block->epoch;
    for (unsigned kind = ALL; kind <= READS; kind++) {
        if (warp->floor[kind] > covered) {
            covered = warp->floor[kind];
            vector_clock_raise(clock, kind, key | (KEY_WARPS + first / WARP_SIZE), covered);
        }
        for (unsigned lane = 0; warp->has_rows && lane < WARP_SIZE; lane++)
            if (warp->rows[lane_of(thread)][kind][lane] > covered)
                vector_clock_raise(clock, kind, key | (first + lane),
                                   warp->rows[lane_of(thread)][kind][lane]);
    }
}

void ordering_add_own_past(struct clock **clock, struct thread *thread)
{
    const struct block *const block = thread->block;
    const uint64_t key = block->rank << CLOCK_BLOCK_SHIFT;
    tick_alone(thread);
    vector_clock_raise(clock, PLANE_ALL, key | KEY_EPOCH, block->epoch);
    vector_clock_raise(clock, PLANE_ALL, key | thread->number, thread->time);
    add_warp_past(clock, thread, key);
}

void ordering_add_past(struct clock **clock, struct thread *thread)
{
    vector_clock_join(clock, check_block(thread->block)->run.knowledge.known);
    vector_clock_join(clock, check_thread(thread)->knowledge.known);
    ordering_add_own_past(clock, thread);
}

void ordering_add_fenced(struct clock **clock, const struct thread *thread, enum cuemu_scope level)
{
    vector_clock_join(clock, check_block(thread->block)->run.knowledge.fenced[level]);
    vector_clock_join(clock, check_thread(thread)->knowledge.fenced[level]);
}

void ordering_tile_barrier(struct block *block, unsigned first, unsigned count)
{
    struct sync_point point = {0};
    struct thread *const members = &block->threads[first];
    for (unsigned i = 0; i < count; i++)
        sync_point_release(&point, &members[i], NULL, CUEMU_ORDER_RELEASE, CUEMU_SCOPE_BLOCK,
                           false);
    for (unsigned i = 0; i < count; i++)
        sync_point_acquire(&point, &members[i], NULL, CUEMU_ORDER_ACQUIRE, CUEMU_SCOPE_BLOCK);
    sync_point_clear(&point);
}

void ordering_finish_block(struct block *block)
{
    struct check_block *const check = check_block(block);
    const unsigned count = block->worker->launch->plan.block_threads;
    for (unsigned i = 0; check->run.has_knowledge && i < count; i++)
        knowledge_drop(&check->threads[i].knowledge);
    knowledge_drop(&check->run.knowledge);
    vector_clock_drop(&check->run.latest_count);
    releases_finish_block(block);
    handover_finish_block(block);
}
