#include "device/tile_barrier.h"

#include "check/ordering.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/state.h"

static bool waits_with(const struct thread *thread, const struct meeting *tile)
{
    const struct meeting *const meeting = meeting_of(thread);
    return thread_is_in(thread, THREAD_AT_TILE_BARRIER) && meeting->operand == tile->operand &&
           meeting->width == tile->width;
}

/* A tile's meeting has its first thread as the operand, and its size as the width. */
static void try_tile(struct block *block, struct meeting tile, bool regardless)
{
    struct thread *const members = &block->threads[tile.operand];
    const struct meeting *const meetings = meeting_of(members);
    for (int i = tile.width - 1; !regardless && i >= 0; i--)
        if (!waits_with(&members[i], &tile) && !thread_is_in(&members[i], THREAD_EXITED))
            return;
    ordering_tile_barrier(block, (unsigned)tile.operand, (unsigned)tile.width);
    steps_note_meeting(block);
    for (int i = 0; i < tile.width; i++) {
        if (!waits_with(&members[i], &tile))
            continue;
        uint64_t *const gathered = meetings[i].gathered;
        for (int j = 0; gathered && j < tile.width; j++)
            gathered[j] = meetings[j].value;
        schedule_wake(&members[i]);
        device_block(block)->run.tile_waiters--;
        block->exit_watchers--;
    }
}

void cuemu_rt_tile_barrier(const struct cuemu_site *site, unsigned first, unsigned count,
                           uint64_t value, uint64_t *gathered)
{
    struct thread *const thread = schedule_caller(site);
    const unsigned room = plan_of(thread)->block_threads - first;
    steps_check(thread, site);
    struct meeting *const tile = meeting_of(thread);
    *tile = (struct meeting){
        .operand = (int32_t)first, .width = (int32_t)(count < room ? count : room), .value = value};
    tile->gathered = gathered;
    device_block(thread->block)->run.tile_waiters++;
    thread->block->exit_watchers++;
    schedule_block(thread, THREAD_AT_TILE_BARRIER, site);
    try_tile(thread->block, *tile, false);
    schedule_finish_wait(thread);
}

bool tile_barrier_break_standoff(struct block *block)
{
    if (!device_block(block)->run.tile_waiters)
        return false;
    struct thread *thread = block->threads;
    while (!thread_is_in(thread, THREAD_AT_TILE_BARRIER))
        thread++;
    const struct tally_key key = {
        .kind = FINDING_BARRIER_DIVERGENCE, .severity = SEVERITY_ERROR, .site = thread->site};
    findings_report(thread, &key, "some threads of the tile never reach this barrier",
                    "a GPU hangs.", NULL);
    try_tile(block, *meeting_of(thread), true);
    return true;
}

void tile_barrier_thread_exited(const struct thread *thread)
{
    struct block *const block = thread->block;
    for (unsigned i = 0;
         device_block(block)->run.tile_waiters && i < plan_of(thread)->block_threads; i++)
        if (thread_is_in(&block->threads[i], THREAD_AT_TILE_BARRIER))
            try_tile(block, device_block(block)->meetings[i], false);
}
