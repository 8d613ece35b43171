#include "check/proxy_fence.h"

#include "base/alloc.h"
#include "check/holds.h"
#include "check/ordering.h"

#include <stdlib.h>

struct fence {
    stamp_t stamp;      /* of what its thread does next */
    struct clock *past; /* the writes that it covers */
};

/* One thread's, oldest first. */
struct fences {
    struct fence *items;
    size_t count;
};

struct thread_fences {
    struct fences shared, global;
};

struct proxy_fences {
    struct map exempt_sites; /* an id -> its site */
    struct map maps;         /* a tensor map's address -> its digest when it was last acquired */
    unsigned latest_thread;  /* whose fence last covered another's write */
    struct thread_fences threads[];
};

static struct proxy_fences *state_of(const struct block *block)
{
    struct proxy_fences **const state = &check_block(block)->run.proxy_fences;
    if (!*state)
        *state = alloc_zeroed(1, sizeof **state + block->worker->launch->plan.block_threads *
                                                      sizeof(struct thread_fences));
    return *state;
}

static struct fences *fences_of(const struct thread *thread, enum cuemu_space space)
{
    struct thread_fences *const both = &state_of(thread->block)->threads[thread->number];
    return space == CUEMU_SPACE_SHARED ? &both->shared : &both->global;
}

static void drop_oldest(struct fences *fences, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_clock_drop(&fences->items[i].past);
    fences->count -= count;
    for (size_t i = 0; count && i < fences->count; i++)
        fences->items[i] = fences->items[i + count];
}

/* A thread's later fence covers more writes, so one before the block's barrier stands for all
 * before it. */
void proxy_fence_execute(struct thread *thread, enum cuemu_space space)
{
    if (!plan_of(thread)->tracking)
        return;
    struct fences *const own = fences_of(thread, space);
    size_t settled = 0;
    while (plan_of(thread)->cluster_blocks == 1 && settled < own->count &&
           own->items[settled].stamp - here.block_floor < here.epoch_offset)
        settled++;
    drop_oldest(own, settled ? settled - 1 : 0);
    struct fence *const fence = APPEND(own->items, own->count);
    ordering_add_past(&fence->past, thread);
    fence->stamp = here.mine;
}

void proxy_fence_exempt(const struct thread *thread, const struct cuemu_site *site)
{
    map_put(&state_of(thread->block)->exempt_sites, site->id, (void *)site);
}

/* Only the latest of a thread's fences that the reader comes after can matter. */
static bool covers(const struct fences *fences, const struct thread *reader, stamp_t write)
{
    for (size_t i = fences->count; i-- > 0;) {
        if (!ordering_clock_covers(fences->items[i].past, write))
            return false;
        if (ordering_is_before(reader, fences->items[i].stamp, true))
            return true;
    }
    return false;
}

static bool some_thread_covers(const struct block *block, const struct thread *reader,
                               stamp_t write, enum cuemu_space space)
{
    struct proxy_fences *const state = check_block(block)->run.proxy_fences;
    const unsigned count = plan_of(reader)->block_threads;
    for (unsigned i = 0; state && i < count; i++) {
        const unsigned number = (state->latest_thread + i) % count;
        if (covers(fences_of(&block->threads[number], space), reader, write)) {
            state->latest_thread = number;
            return true;
        }
    }
    return false;
}

bool proxy_fence_follows(const struct thread *thread, stamp_t write, enum cuemu_space space)
{
    const struct thread *const writer = holds_thread_of(thread, write);
    if (!writer)
        return true;
    const struct proxy_fences *const state = state_of(writer->block);
    return map_get(&state->exempt_sites, stamp_site_id(&plan_of(thread)->stamps, write)) ||
           covers(fences_of(writer, space), thread, write) ||
           some_thread_covers(thread->block, thread, write, space) ||
           (writer->block != thread->block &&
            some_thread_covers(writer->block, thread, write, space));
}

static void *as_value(uint64_t digest)
{
    return (void *)(uintptr_t)(digest | 1);
}

void proxy_fence_acquire_map(const struct thread *thread, uint64_t address, uint64_t digest)
{
    map_put(&state_of(thread->block)->maps, address, as_value(digest));
}

bool proxy_fence_has_acquired(const struct thread *thread, uint64_t address, uint64_t digest)
{
    return map_get(&state_of(thread->block)->maps, address) == as_value(digest);
}

static void free_fences(struct fences *fences)
{
    drop_oldest(fences, fences->count);
    free(fences->items);
}

void proxy_fence_finish_block(const struct block *block)
{
    struct proxy_fences *const state = check_block(block)->run.proxy_fences;
    if (!state)
        return;
    for (unsigned i = 0; i < block->worker->launch->plan.block_threads; i++) {
        free_fences(&state->threads[i].shared);
        free_fences(&state->threads[i].global);
    }
    map_free(&state->exempt_sites, NULL);
    map_free(&state->maps, NULL);
    free(state);
}
