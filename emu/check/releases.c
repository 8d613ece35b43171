#include "check/releases.h"

#include "base/alloc.h"
#include "check/ordering.h"

#include <stdlib.h>

/* A place where something was released. Maps know it by its host address, which is the same for
 * all the blocks that can reach it. */
struct flag {
    uint64_t size;   /* of the widest write that started there */
    uint64_t serial; /* new with each store */
    struct clock *to_device;
};

/* What one thread has done at a flag. Its later writes there release again what its earlier ones
 * did, and its later acquires take what its earlier reads saw, whoever has stored in between. */
struct own_use {
    struct clock *released[SCOPE_LEVELS], *seen[SCOPE_LEVELS];
};

/* What one block or one cluster has released at a flag, for its own threads. */
struct narrow_release {
    uint64_t serial;
    struct clock *clock;
};

static struct check_block_run *run_of(const struct thread *thread, enum cuemu_scope level)
{
    const struct block *const block = thread->block;
    return &check_block(level == CUEMU_SCOPE_BLOCK ? block : block->peers[0])->run;
}

static struct map *flags_of(const struct thread *thread, const struct target *target)
{
    return target->view->region->space == CUEMU_SPACE_SHARED
               ? &run_of(thread, CUEMU_SCOPE_CLUSTER)->shared_flags
               : &check_launch(launch_of(thread))->run.flags;
}

static struct own_use *own_use_of(const struct thread *thread, uint64_t key, bool creates)
{
    enum { ABOVE_ADDRESSES = 54 };
    struct map *const uses = &check_block(thread->block)->run.own_uses;
    const uint64_t own_key = key | (uint64_t)thread->number << ABOVE_ADDRESSES;
    struct own_use *use = uses->count ? map_get(uses, own_key) : NULL;
    if (!use && creates) {
        use = alloc_zeroed(1, sizeof *use);
        map_put(uses, own_key, use);
    }
    return use;
}

static bool is_level(const struct thread *thread, enum cuemu_scope scope)
{
    return ordering_level(launch_of(thread), scope) == scope;
}

static struct clock *released_to(const struct thread *thread, enum cuemu_scope level,
                                 const struct flag *flag, uint64_t key)
{
    if (level == CUEMU_SCOPE_DEVICE)
        return flag->to_device;
    const struct narrow_release *const release =
        is_level(thread, level) ? map_get(&run_of(thread, level)->releases[level], key) : NULL;
    return release && release->serial == flag->serial ? release->clock : NULL;
}

static void take_level(struct thread *thread, const struct access *read, enum cuemu_scope level,
                       const struct flag *flag, uint64_t key)
{
    struct clock *const released = released_to(thread, level, flag, key);
    if (order_acquires(read->order) && level <= ordering_level(launch_of(thread), read->scope)) {
        const struct own_use *const use = own_use_of(thread, key, false);
        ordering_learn(thread, released);
        ordering_learn(thread, use ? use->seen[level] : NULL);
    } else if (released && read->order == CUEMU_ORDER_NONE) {
        ordering_learn(thread, released);
        vector_clock_join(&ordering_knowledge(thread)->fenced[level], released);
    } else if (released) {
        vector_clock_join(&ordering_knowledge(thread)->unacquired[level], released);
        vector_clock_join(&own_use_of(thread, key, true)->seen[level], released);
    }
}

static void read_flag(struct thread *thread, const struct access *read, const struct flag *flag,
                      uint64_t key)
{
    for (unsigned level = SCOPE_LEVELS; flag && level-- > 0;)
        take_level(thread, read, level, flag, key);
}

/* From the writes that start inside the read, and from wider ones around it, which are aligned. */
void releases_take(struct thread *thread, const struct access *read, const struct target *target)
{
    const struct map *const flags = flags_of(thread, target);
    const uint64_t key = (uintptr_t)target->host;
    if (!flags->count)
        return;
    for (uint64_t i = 0; i < read->size; i++)
        read_flag(thread, read, map_get(flags, key + i), key + i);
    for (uint64_t start = read->address; start % (1U << LARGEST_CELL_SHIFT);) {
        start &= start - 1;
        const uint64_t before = read->address - start;
        const struct flag *const wider = map_get(flags, key - before);
        if (wider && wider->size > before)
            read_flag(thread, read, wider, key - before);
    }
}

static struct clock **clock_for(const struct thread *thread, enum cuemu_scope level,
                                struct flag *flag, uint64_t key)
{
    if (level == CUEMU_SCOPE_DEVICE)
        return &flag->to_device;
    struct map *const releases = &run_of(thread, level)->releases[level];
    struct narrow_release *release = map_get(releases, key);
    if (!release) {
        release = alloc_zeroed(1, sizeof *release);
        map_put(releases, key, release);
    }
    if (release->serial != flag->serial)
        vector_clock_drop(&release->clock);
    release->serial = flag->serial;
    return &release->clock;
}

static bool has_fenced(const struct thread *thread)
{
    for (unsigned level = 0; level < SCOPE_LEVELS; level++)
        if (check_thread(thread)->knowledge.fenced[level] ||
            check_block(thread->block)->run.knowledge.fenced[level])
            return true;
    return false;
}

static void start_afresh(struct flag *flag)
{
    flag->serial = ++check_worker(here.worker)->run.flag_serial;
    vector_clock_drop(&flag->to_device);
}

void releases_leave(struct thread *thread, const struct access *write, const struct target *target)
{
    const uint32_t traits = plan_of(thread)->traits;
    const bool releases = order_releases(write->order);
    /* Where no thread can tell whose write it comes after, any order is the schedule's accident. */
    if (!(traits & CUEMU_TRAIT_READS_FLAGS))
        return;
    struct map *const flags = flags_of(thread, target);
    const uint64_t key = (uintptr_t)target->host;
    struct flag *flag = map_get(flags, key);
    if (!flag && !releases && !has_fenced(thread))
        return;
    if (!flag) {
        flag = alloc_zeroed(1, sizeof *flag);
        map_put(flags, key, flag);
    }
    if (!flag->serial || write->kind != ACCESS_ATOMIC)
        start_afresh(flag);
    flag->size = write->size > flag->size ? write->size : flag->size;
    struct own_use *const use = own_use_of(thread, key, releases);
    if (releases)
        ordering_add_past(&use->released[ordering_level(launch_of(thread), write->scope)], thread);
    struct clock *released = NULL;
    for (unsigned level = SCOPE_LEVELS; level-- > 0;) {
        /* A read of device scope finds a wide release at the wide level. */
        if (!(traits & CUEMU_TRAIT_ACQUIRES_NARROWLY))
            vector_clock_drop(&released);
        ordering_add_fenced(&released, thread, level);
        vector_clock_join(&released, use ? use->released[level] : NULL);
        if (released && is_level(thread, level))
            vector_clock_join(clock_for(thread, level, flag, key), released);
    }
    vector_clock_drop(&released);
}

static void free_flag(void *value)
{
    struct flag *const flag = value;
    vector_clock_drop(&flag->to_device);
    free(flag);
}

static void free_release(void *value)
{
    struct narrow_release *const release = value;
    vector_clock_drop(&release->clock);
    free(release);
}

static void free_own_use(void *value)
{
    struct own_use *const use = value;
    for (unsigned level = 0; level < SCOPE_LEVELS; level++) {
        vector_clock_drop(&use->released[level]);
        vector_clock_drop(&use->seen[level]);
    }
    free(use);
}

void releases_finish_block(struct block *block)
{
    struct check_block_run *const run = &check_block(block)->run;
    map_free(&run->own_uses, free_own_use);
    map_free(&run->shared_flags, free_flag);
    for (unsigned level = 0; level < CUEMU_SCOPE_DEVICE; level++)
        map_free(&run->releases[level], free_release);
}

void releases_finish_launch(struct launch *launch)
{
    map_free(&check_launch(launch)->run.flags, free_flag);
}
