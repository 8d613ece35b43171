/* stream_race.c - races between kernels, copies, fills, allocations and frees that nothing puts in
 * order: no stream, event, edge of a graph or wait of the host's.
 *
 * Each finished task is compared with what other work did to the same pages (inflight.h).
 */
#include "base/alloc.h"
#include "memory/address.h"
#include "runtime/check/host_flags.h"
#include "runtime/check/host_race.h"
#include "runtime/check/inflight.h"
#include "runtime/check/uninstrumented_host.h"
#include "runtime/check/work_footprint.h"
#include "runtime/state/allocation.h"
#include "runtime/state/host_visible.h"
#include "runtime/state/program.h"
#include "runtime/work/observer.h"

#include <inttypes.h>
#include <stdlib.h>

struct stream_race {
    const struct mark *earlier, *later;
    size_t offset; /* in the page */
    uint64_t address;
    bool is_error;
};

/* In the legacy default stream, with no memory that the host can reach, a launch mostly need not
 * keep its accesses. */
static void choose_footprint(struct task *task)
{
    struct launch_config *const config = &task->operation.kernel.config;
    const bool is_checked = program_checks(FINDING_RACE);
    config->wants_host_footprint = is_checked && host_visible_exists();
    config->wants_footprint = is_checked && task->operation.records_all_uses;
}

/* ---- Reports ---- */

static uint64_t hash_place(uint64_t hash, struct place place)
{
    return hash_number(hash_string(hash, place.file), place.line);
}

static void report(const struct stream_race *race)
{
    const struct finished_work *const earlier = race->earlier->work;
    const struct finished_work *const later = race->later->work;
    const struct writer user = mark_user(race->later, race->offset);
    const bool in_one_graph = later->graph_call && later->graph_call == earlier->graph_call;
    char *const access = mark_access_text(race->later);
    struct finding *const finding =
        finding_new(FINDING_RACE, race->is_error ? SEVERITY_ERROR : SEVERITY_WARNING, user.place,
                    "%s memory that another %s may still be using", access,
                    in_one_graph ? "node of the graph" : "stream");
    free(access);
    if (later->kernel) {
        finding->kernel = intern(later->kernel);
        finding->launch = later->launch;
        finding->has_thread = true;
        finding->block = user.block;
        finding->thread = user.thread;
        finding_relate(finding, "launch", later->launch_place, "launched here (launch %" PRIu64 ")",
                       later->launch);
    }
    mark_relate(finding, race->earlier, race->offset);
    finding->access = mark_access(race->later);
    finding->space = CUEMU_SPACE_GLOBAL;
    finding->address = race->address;
    const struct region *const region = allocation_find(address_pointer(race->address));
    if (region) {
        finding_note(finding, "they meet at byte %" PRIu64, race->address - region->base);
        allocation_relate(finding, region);
    }
    finding->hardware =
        alloc_string("either may come first; cuemu runs them in the order they were issued");
    finding->hint = alloc_string(
        in_one_graph
            ? "make one node depend on the other; in a capture, with cudaEventRecord and "
              "cudaStreamWaitEvent"
            : "put both in one stream, or order them with cudaEventRecord and cudaStreamWaitEvent");
    finding->fold_key =
        hash_place(hash_place(hash_place(FINDING_RACE, finding->place), finished_work_place(later)),
                   finished_work_place(earlier));
    program_report(finding);
}

/* ---- Comparing ---- */

static bool is_ordered(const struct mark *earlier, const struct mark *later)
{
    return work_clock_has(&later->work->after, earlier->work->moment);
}

/* Whether the one use may be the setting of a flag that the other looks at. */
static bool sets_flag_for(const struct mark *writer, const struct mark *reader)
{
    const bool has_fences =
        finished_work_has_fences(writer->work) || finished_work_has_fences(reader->work);
    const bool is_strong = writer->use == USE_VOLATILE_WRITE || writer->use == USE_ATOMIC;
    if (!writer->work->kernel)
        return finished_work_is_transfer(writer->work) && writer->use == USE_WRITE &&
               (reader->use == USE_POLL || reader->use == USE_VOLATILE_READ);
    if (reader->use == USE_POLL && (is_strong || writer->use == USE_WRITE))
        return true;
    return has_fences && USES_STRONG_WRITING >> writer->use & 1 &&
           (reader->use == USE_POLL || reader->use == USE_VOLATILE_READ ||
            reader->use == USE_VOLATILE_WRITE || reader->use == USE_ATOMIC);
}

/* Work that meets through a flag is in an order of its own making, which is taken on trust. */
static void follow_flag(const struct mark *earlier, const struct mark *later, size_t offset,
                        void *context)
{
    (void)offset, (void)context;
    if ((sets_flag_for(earlier, later) || sets_flag_for(later, earlier)) &&
        !is_ordered(earlier, later))
        finished_work_learn(earlier->work);
}

static bool is_store(const struct mark *mark)
{
    return mark_access(mark) == ACCESS_WRITE && mark->page != WHOLE_BUFFER;
}

static uint64_t stamp_of(const struct mark *mark, size_t offset)
{
    return mark->work->kernel ? mark_user(mark, offset).stamp : 0;
}

/* Errors come first, and then the latest work. The rest makes the choice the same however many
 * workers left the marks. */
static bool tells_more(const struct stream_race *a, const struct stream_race *b)
{
    if (a->is_error != b->is_error)
        return a->is_error;
    if (a->earlier->work != b->earlier->work)
        return a->earlier->work->moment.serial > b->earlier->work->moment.serial;
    if (a->address != b->address)
        return a->address < b->address;
    if (a->earlier != b->earlier)
        return stamp_of(a->earlier, a->offset) < stamp_of(b->earlier, b->offset);
    return stamp_of(a->later, a->offset) < stamp_of(b->later, b->offset);
}

/* Keeps the most telling race of each buffer. Two stores may well be of one value, and two uploads
 * of one table often are. */
static void note_race(const struct mark *earlier, const struct mark *later, size_t offset,
                      void *by_buffer)
{
    if (is_ordered(earlier, later))
        return;
    const uint64_t page = later->page < earlier->page ? later->page : earlier->page;
    const struct stream_race race = {
        .earlier = earlier,
        .later = later,
        .offset = offset,
        .address = later->buffer->base + (page == WHOLE_BUFFER ? 0 : page) + offset,
        .is_error = !is_store(earlier) || !is_store(later) || inflight_has_changed(earlier)};
    if (!race.is_error && !earlier->work->kernel && !later->work->kernel)
        return;
    struct stream_race *best = map_get(by_buffer, later->buffer->serial);
    if (best && !tells_more(&race, best))
        return;
    best = best ?: alloc_zeroed(1, sizeof *best);
    *best = race;
    map_put(by_buffer, later->buffer->serial, best);
}

/* A result that is used too soon says more than an input that is replaced. */
static int compare_latest_first(const void *left, const void *right)
{
    const struct stream_race *const a = left;
    const struct stream_race *const b = right;
    const uint64_t in_a = a->earlier->work->moment.serial;
    const uint64_t in_b = b->earlier->work->moment.serial;
    if (in_a != in_b)
        return in_a > in_b ? -1 : 1;
    const bool a_follows_read = mark_access(a->earlier) == ACCESS_READ;
    if (a_follows_read != (mark_access(b->earlier) == ACCESS_READ))
        return a_follows_read ? 1 : -1;
    return a->later->buffer->serial < b->later->buffer->serial ? -1 : 1;
}

/* One missing wait would clash with much that came before, so the latest error is the last. */
static void report_latest(const struct map *by_buffer)
{
    struct stream_race *races = NULL;
    size_t count = 0;
    for (size_t i = 0; i < by_buffer->capacity; i++)
        if (by_buffer->entries[i].value)
            *APPEND(races, count) = *(const struct stream_race *)by_buffer->entries[i].value;
    if (count)
        qsort(races, count, sizeof *races, compare_latest_first);
    const struct finished_work *last = NULL;
    for (size_t i = 0; i < count && (!last || races[i].earlier->work == last); i++) {
        report(&races[i]);
        if (races[i].is_error)
            last = races[i].earlier->work;
    }
    free(races);
}

static void compare(const struct finished_work *later)
{
    const struct mark *mark = NULL;
    struct map by_buffer = {0};
    LIST_FOREACH (mark, &later->marks, in_work)
        if (mark->use != USE_READ)
            inflight_each_overlap(mark, ~USE_BIT(READ), follow_flag, NULL);
    inflight_retire(NULL);
    LIST_FOREACH (mark, &later->marks, in_work)
        inflight_each_overlap(mark, shadow_rivals[mark->use], note_race, &by_buffer);
    report_latest(&by_buffer);
    map_free(&by_buffer, free);
}

/* All work that is not recorded is in the legacy default stream, so the latest stands for it. */
static void follow_unrecorded(const struct task *task)
{
    static struct moment latest;
    if (!work_clock_has(&task->after, latest))
        device_unchecked(program_device(), FINDING_RACE,
                         "a non-blocking stream, made by code that was loaded late, ran beside "
                         "earlier work in the default stream; races between the two are not found");
    if (!task->operation.records_all_uses)
        latest = task->moment;
}

/* Compares the task with the work in flight, and adds it to that. */
static void check_task(struct task *task)
{
    const struct operation *const operation = &task->operation;
    if (!program_checks(FINDING_RACE))
        return;
    work_clock_finish(task->moment);
    host_flags_settle();
    follow_unrecorded(task);
    if (inflight_is_empty() &&
        (operation->is_awaited || (!operation->records_all_uses && !host_visible_exists())))
        return;
    struct finished_work *const work = finished_work_new(task);
    work_footprint_mark(work, operation);
    if (!inflight_is_within(&work->after))
        compare(work);
    if (!operation->is_awaited)
        uninstrumented_host_note_work(work);
    if (host_flags_are_raised_by(work)) {
        finished_work_learn(work);
        inflight_retire(NULL);
    }
    host_race_add(work, !operation->is_awaited && !work_clock_is_known(work->moment));
}

SUBSCRIBE(work_observer, .before_kernel = choose_footprint, .after_task = check_task);
