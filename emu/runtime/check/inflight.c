#include "runtime/check/inflight.h"

#include "base/alloc.h"
#include "runtime/state/allocation.h"
#include "runtime/state/safe_read.h"

#include <cuemu/runtime/sharing.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum { USES_STORING = USE_BIT(WRITE) | USE_BIT(VOLATILE_WRITE) };

TAILQ_HEAD(lane_work, finished_work); /* oldest first */

static struct lane_work **lanes;
static size_t lane_count, work_count, host_mark_count;
static struct map buffers; /* by serial */
static void *host_buffers; /* a tree of those within the host's reach, by address */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static bool has_inherited_work;

_Atomic uint64_t inflight_host_changes;
volatile unsigned char cuemu_rt_host_may_race;

bool inflight_lock(void)
{
    return !has_inherited_work && pthread_mutex_lock(&lock) == 0;
}

void inflight_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void prepare_fork(void)
{
    inflight_lock();
}

/* The child has a copy of the memory, which the parent's streams cannot reach. */
static void enter_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    has_inherited_work = work_count > 0;
    cuemu_rt_host_may_race = false;
}

static void follow_forks(void)
{
    pthread_atfork(prepare_fork, inflight_unlock, enter_child);
}

/* ---- Buffers ---- */

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right)
{
    const struct buffer *const a = left;
    const struct buffer *const b = right;
    return a->base < b->base ? -(b->base - a->base >= a->size) : a->base - b->base >= b->size;
}

struct buffer *inflight_host_buffer(uint64_t address, uint64_t size)
{
    const struct buffer key = {.base = address, .size = size};
    struct buffer *const *const found = tfind(&key, &host_buffers, compare_ranges);
    return found ? *found : NULL;
}

static void add_host_buffer(struct buffer *buffer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, follow_forks);
    inflight_lock();
    tsearch(buffer, &host_buffers, compare_ranges);
    inflight_unlock();
}

struct buffer *inflight_buffer(const struct region *region)
{
    if (region->variable && region_is_in_host_reach(region))
        region = allocation_find(region->host) ?: region;
    struct buffer *buffer = map_get(&buffers, region->serial);
    if (buffer)
        return buffer;
    buffer = alloc_zeroed(1, sizeof *buffer);
    *buffer = (struct buffer){.serial = region->serial,
                              .base = region->base,
                              .size = region->size,
                              .host = region->host,
                              .is_in_host_reach = region_is_in_host_reach(region)};
    map_put(&buffers, buffer->serial, buffer);
    if (buffer->is_in_host_reach)
        add_host_buffer(buffer);
    return buffer;
}

static void free_buffer(struct buffer *buffer)
{
    map_put(&buffers, buffer->serial, NULL);
    map_free(&buffer->pages, NULL);
    free(buffer);
}

/* ---- Digests ---- */

static bool has_digest(const struct mark *mark)
{
    return mark->page != WHOLE_BUFFER &&
           (USES_STORING >> mark->use & 1 ||
            (mark->use == USE_READ && mark->buffer->is_in_host_reach));
}

static void read_digest(void *context)
{
    struct mark *const mark = context;
    mark->digest = byte_set_digest(&mark->bytes, mark->buffer->host + mark->page);
}

/* A program may unmap memory that is still registered. */
static void renew_digest(struct mark *mark)
{
    if (has_digest(mark))
        safe_read_guard(read_digest, mark);
}

bool inflight_has_changed(const struct mark *mark)
{
    struct mark now = *mark;
    renew_digest(&now);
    return now.digest != mark->digest;
}

/* ---- Marks ---- */

struct mark *inflight_new_mark(struct finished_work *work, struct buffer *buffer, uint64_t page,
                               enum use use)
{
    struct mark *const mark = alloc_zeroed(1, sizeof *mark);
    *mark = (struct mark){.work = work, .buffer = buffer, .page = page, .use = use};
    LIST_INSERT_HEAD(&work->marks, mark, in_work);
    buffer->mark_count++;
    return mark;
}

static void list_mark(struct mark *mark)
{
    renew_digest(mark);
    inflight_lock();
    mark->is_listed = true;
    mark->older = map_put(&mark->buffer->pages, mark->page, mark);
    if (mark->older)
        mark->older->newer = mark;
    if (mark->buffer->is_in_host_reach) {
        host_mark_count++;
        inflight_host_changes++;
        cuemu_rt_host_may_race = true;
    }
    inflight_unlock();
}

static void unlist_mark(const struct mark *mark)
{
    inflight_lock();
    if (mark->newer)
        mark->newer->older = mark->older;
    else
        map_put(&mark->buffer->pages, mark->page, mark->older);
    if (mark->older)
        mark->older->newer = mark->newer;
    if (mark->buffer->is_in_host_reach && --host_mark_count == 0)
        cuemu_rt_host_may_race = false;
    inflight_unlock();
}

static void free_mark(struct mark *mark)
{
    struct buffer *const buffer = mark->buffer;
    if (mark->is_listed)
        unlist_mark(mark);
    LIST_REMOVE(mark, in_work);
    byte_set_free(&mark->bytes);
    free(mark->stamps.packed);
    free(mark);
    if (--buffer->mark_count == 0 && !buffer->is_in_host_reach)
        free_buffer(buffer);
}

static void visit_page(const struct mark *newest, const struct mark *probe, unsigned uses,
                       overlap_visitor *visit, void *context)
{
    size_t offset = 0;
    for (const struct mark *mark = newest; mark; mark = mark->older)
        if (byte_set_may_meet(&mark->bytes, &probe->bytes) && uses >> mark->use & 1 &&
            byte_set_meet(&mark->bytes, &probe->bytes, &offset))
            visit(mark, probe, offset, context);
}

void inflight_each_overlap(const struct mark *probe, unsigned uses, overlap_visitor *visit,
                           void *context)
{
    const struct map *const pages = &probe->buffer->pages;
    if (probe->page == WHOLE_BUFFER) {
        for (size_t i = 0; i < pages->capacity; i++)
            visit_page(pages->entries[i].value, probe, uses, visit, context);
        return;
    }
    visit_page(map_get(pages, probe->page), probe, uses, visit, context);
    visit_page(map_get(pages, WHOLE_BUFFER), probe, uses, visit, context);
}

/* ---- Work ---- */

static void free_work(struct finished_work *work, mark_visitor *on_drop)
{
    for (struct mark *mark = LIST_FIRST(&work->marks), *next = NULL; mark; mark = next) {
        next = LIST_NEXT(mark, in_work);
        if (on_drop)
            on_drop(mark);
        free_mark(mark);
    }
    finished_work_free(work);
}

static void list_work(struct finished_work *work)
{
    while (lane_count <= work->moment.lane) {
        struct lane_work *const lane = alloc_zeroed(1, sizeof *lane);
        TAILQ_INIT(lane);
        *APPEND(lanes, lane_count) = lane;
    }
    TAILQ_INSERT_TAIL(lanes[work->moment.lane], work, in_lane);
    work_count++;
    struct mark *mark = NULL;
    LIST_FOREACH (mark, &work->marks, in_work)
        list_mark(mark);
}

static void drop_work(struct finished_work *work, mark_visitor *on_drop)
{
    TAILQ_REMOVE(lanes[work->moment.lane], work, in_lane);
    work_count--;
    free_work(work, on_drop);
}

static void drop_mark(struct mark *mark)
{
    struct finished_work *const work = mark->work;
    free_mark(mark);
    if (LIST_EMPTY(&work->marks))
        drop_work(work, NULL);
}

/* An atomic or volatile access puts other work in order only in a kernel that has a fence. */
static bool stands_for(const struct mark *later, const struct mark *earlier)
{
    const bool is_plain = later->use == USE_READ || later->use == USE_WRITE;
    return later->use == earlier->use &&
           (is_plain || finished_work_has_fences(later->work) ||
            !finished_work_has_fences(earlier->work)) &&
           work_clock_has(&later->work->after, earlier->work->moment);
}

/* Brings the earlier marks of the page up to date with one that is not listed yet. */
static void update_page(const struct mark *later, bool keeps, mark_visitor *on_drop)
{
    const bool writes = mark_access(later) != ACCESS_READ;
    size_t offset = 0;
    for (struct mark *mark = map_get(&later->buffer->pages, later->page), *older = NULL; mark;
         mark = older) {
        older = mark->older;
        if (!byte_set_may_meet(&mark->bytes, &later->bytes) ||
            !byte_set_meet(&mark->bytes, &later->bytes, &offset))
            continue;
        const bool is_covered = keeps && stands_for(later, mark);
        if (is_covered && !writes && on_drop)
            on_drop(mark);
        if (is_covered) {
            inflight_lock();
            byte_set_subtract(&mark->bytes, &later->bytes);
            inflight_unlock();
        }
        if (byte_set_is_empty(&mark->bytes))
            drop_mark(mark);
        else if (is_covered || writes)
            renew_digest(mark);
    }
}

void inflight_add(struct finished_work *work, bool keeps, mark_visitor *on_drop)
{
    /* Writes go first, so that a read that is dropped does not take them for the host's. */
    const struct mark *mark = NULL;
    LIST_FOREACH (mark, &work->marks, in_work)
        if (mark_access(mark) != ACCESS_READ)
            update_page(mark, keeps, NULL);
    LIST_FOREACH (mark, &work->marks, in_work)
        if (mark_access(mark) == ACCESS_READ && keeps)
            update_page(mark, keeps, on_drop);
    if (keeps && !LIST_EMPTY(&work->marks))
        list_work(work);
    else
        free_work(work, NULL);
}

void inflight_retire(mark_visitor *on_drop)
{
    for (size_t i = 0; work_count && i < lane_count; i++)
        for (struct finished_work *work = TAILQ_FIRST(lanes[i]), *next = NULL;
             work && work_clock_is_known(work->moment); work = next) {
            next = TAILQ_NEXT(work, in_lane);
            drop_work(work, on_drop);
        }
    while (lane_count && TAILQ_EMPTY(lanes[lane_count - 1]))
        free(lanes[--lane_count]);
}

void inflight_forget(const struct region *region)
{
    struct buffer *const buffer = map_get(&buffers, region->serial);
    if (!buffer)
        return;
    buffer->mark_count++; /* so that it outlasts its last mark */
    for (size_t i = 0; buffer->pages.count; i = (i + 1) % buffer->pages.capacity)
        while (buffer->pages.entries[i].value)
            drop_mark(map_get(&buffer->pages, buffer->pages.entries[i].key));
    if (buffer->is_in_host_reach) {
        inflight_lock();
        tdelete(buffer, &host_buffers, compare_ranges);
        inflight_host_changes++;
        inflight_unlock();
    }
    free_buffer(buffer);
}

bool inflight_is_empty(void)
{
    return work_count == 0;
}

bool inflight_is_within(const struct work_clock *clock)
{
    for (size_t i = 0; i < lane_count; i++) {
        const struct finished_work *const newest = TAILQ_LAST(lanes[i], lane_work);
        if (newest && !work_clock_has(clock, newest->moment))
            return false;
    }
    return true;
}
