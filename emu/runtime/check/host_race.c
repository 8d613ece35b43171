#include "runtime/check/host_race.h"

#include "base/alloc.h"
#include "memory/address.h"
#include "runtime/check/host_flags.h"
#include "runtime/check/inflight.h"
#include "runtime/check/uninstrumented_host.h"
#include "runtime/state/allocation.h"
#include "runtime/state/program.h"
#include "runtime/work/observer.h"
#include "symbols/locate.h"

#include <inttypes.h>
#include <string.h>

enum { USES_POLLING = USE_BIT(POLL) | USE_BIT(VOLATILE_READ) };

struct host_race {
    const struct mark *rival; /* NULL if there is none */
    size_t offset;            /* in the rival's page */
    bool is_write, is_error;
};

static _Atomic uint64_t muted_through; /* the serial of some work */

/* ---- Reports ---- */

static uint64_t address_of(const struct host_race *race)
{
    return race->rival->buffer->base + race->rival->page + race->offset;
}

static const struct region *region_of(const struct host_race *race)
{
    return allocation_find(address_pointer(race->rival->buffer->base));
}

static struct finding *finding_of(const struct host_race *race, const char *verb, const char *tense)
{
    const struct region *const region = region_of(race);
    struct finding *const finding =
        finding_new(FINDING_RACE, race->is_error ? SEVERITY_ERROR : SEVERITY_WARNING,
                    (struct place){0}, "host code %s %s that a stream may still %s using", verb,
                    region->variable ? "a managed variable" : allocation_noun(region), tense);
    mark_relate(finding, race->rival, race->offset);
    finding->access = race->is_write ? ACCESS_WRITE : ACCESS_READ;
    finding->space = CUEMU_SPACE_GLOBAL;
    finding->address = address_of(race);
    return finding;
}

/* One missing wait is one finding. A warning hides no error in other memory. */
static void submit(struct finding *finding, const struct host_race *race)
{
    race->rival->buffer->muted_through = work_clock_newest();
    if (race->is_error)
        muted_through = work_clock_newest();
    allocation_relate(finding, region_of(race));
    finding->hardware =
        alloc_string("either may come first; cuemu runs them in the order they were issued");
    finding->hint = alloc_string(
        "wait first, with cudaDeviceSynchronize, cudaStreamSynchronize or cudaEventSynchronize");
    program_report(finding);
}

static void report_access(const struct host_race *race)
{
    struct finding *const finding = finding_of(race, race->is_write ? "writes" : "reads", "be");
    locate_finding(finding, 0);
    finding_note(finding, "they meet at byte %" PRIu64, race->rival->page + race->offset);
    submit(finding, race);
}

static void report_change(const struct mark *mark)
{
    const struct host_race race = {.rival = mark,
                                   .offset = mark->bytes.first,
                                   .is_write = true,
                                   .is_error = mark->use == USE_READ};
    struct finding *const finding = finding_of(&race, "has written", "have been");
    finding->place = call_place();
    finding_note(finding,
                 "some of bytes %" PRIu64 "..%" PRIu64 " changed before this call, through the "
                 "system or code that cuemu cc did not compile",
                 mark->page + mark->bytes.first, mark->page + mark->bytes.end - 1);
    submit(finding, &race);
}

/* ---- Finding a rival. These need one of the two locks. ---- */

static bool is_watched(const struct mark *mark)
{
    const uint64_t serial = mark->work->moment.serial;
    return !mark->work->has_failed && mark->page != WHOLE_BUFFER && serial > muted_through &&
           serial > mark->buffer->muted_through;
}

static void note_overlap(const struct mark *listed, const struct mark *probe, size_t offset,
                         void *is_found)
{
    (void)listed, (void)probe, (void)offset;
    *(bool *)is_found = true;
}

/* Whether a kernel polls one of these bytes of the mark's page, for the host to set. */
static bool kernel_polls(const struct mark *mark, struct byte_set bytes)
{
    const struct mark probe = {.buffer = mark->buffer, .page = mark->page, .bytes = bytes};
    bool is_found = false;
    inflight_each_overlap(&probe, USES_POLLING, note_overlap, &is_found);
    return is_found;
}

/* Errors come first. The rest makes the choice the same however many workers left the marks. */
static bool tells_more(const struct host_race *a, const struct host_race *b)
{
    if (a->is_error != b->is_error)
        return a->is_error;
    if (address_of(a) != address_of(b))
        return address_of(a) < address_of(b);
    if (a->rival->work != b->rival->work)
        return a->rival->work->moment.serial > b->rival->work->moment.serial;
    return a->rival->work->kernel &&
           mark_user(a->rival, a->offset).stamp < mark_user(b->rival, b->offset).stamp;
}

/* Two stores may well be of one value. */
static void note_rival(const struct mark *listed, const struct mark *probe, size_t offset,
                       void *context)
{
    struct host_race *const best = context;
    const bool is_write = probe->use == USE_WRITE;
    const struct host_race race = {.rival = listed,
                                   .offset = offset,
                                   .is_write = is_write,
                                   .is_error = !is_write || mark_access(listed) != ACCESS_WRITE};
    if (is_watched(listed) && (!best->rival || tells_more(&race, best)) &&
        !(is_write && kernel_polls(listed, (struct byte_set){.first = offset, .end = offset + 1})))
        *best = race;
}

/* Visits the marks that may race with a use of start..end-1, which may span several buffers. */
static void each_rival(uint64_t start, uint64_t end, enum use use, overlap_visitor *visit,
                       void *context)
{
    struct buffer *const buffer = start < end ? inflight_host_buffer(start, end - start) : NULL;
    if (!buffer)
        return;
    const uint64_t first = start > buffer->base ? start - buffer->base : 0;
    const uint64_t last = end - buffer->base < buffer->size ? end - buffer->base : buffer->size;
    for (uint64_t page = first - first % PAGE_BYTES; page < last; page += PAGE_BYTES) {
        const struct mark probe = {
            .buffer = buffer,
            .page = page,
            .use = use,
            .bytes = {.first = first > page ? first - page : 0,
                      .end = last - page < PAGE_BYTES ? last - page : PAGE_BYTES}};
        inflight_each_overlap(&probe, shadow_rivals[use], visit, context);
    }
    each_rival(start, buffer->base, use, visit, context);
    each_rival(buffer->base + buffer->size, end, use, visit, context);
}

static struct host_race race_in(uint64_t address, uint64_t size, enum use use)
{
    struct host_race race = {0};
    each_rival(address, size < UINT64_MAX - address ? address + size : UINT64_MAX, use, note_rival,
               &race);
    return race;
}

/* With its terminator, but no further than the buffer goes. */
static uint64_t string_size(const struct host_access *access)
{
    const struct buffer *const buffer = inflight_host_buffer(access->address, 1);
    const uint64_t left = buffer ? buffer->base + buffer->size - access->address : 0;
    const uint64_t most = access->size < left ? access->size : left;
    const uint64_t length = strnlen(address_pointer(access->address), most);
    return length < most ? length + 1 : most;
}

/* A peek may watch a kernel's volatile stores and atomics, as a poll in device code may. */
static enum use use_of(enum cuemu_host_access kind)
{
    return kind == CUEMU_HOST_STORES ? USE_WRITE : kind == CUEMU_HOST_PEEKS ? USE_POLL : USE_READ;
}

static struct host_race race_of(const struct host_access *access)
{
    return race_in(access->address,
                   access->kind == CUEMU_HOST_LOADS_STRING ? string_size(access) : access->size,
                   use_of(access->kind));
}

bool host_race_has_rival(const struct host_access *access)
{
    return race_of(access).rival;
}

static void note_watched(const struct mark *listed, const struct mark *probe, size_t offset,
                         void *is_found)
{
    (void)probe, (void)offset;
    *(bool *)is_found |= is_watched(listed);
}

bool host_race_is_clear(uint64_t start, uint64_t size, enum cuemu_host_access kind)
{
    bool is_found = false;
    each_rival(start, start + size, use_of(kind), note_watched, &is_found);
    return !is_found;
}

/* A plain load in a loop with a call in it does poll, though nothing promises so. */
void host_race_check(const struct host_access *access, const void *callee)
{
    host_flags_settle();
    const struct host_race race = race_of(access);
    if (!race.rival || (callee && !uninstrumented_host_contains(callee)))
        return;
    if (!race.is_write && host_flags_may_be(race.rival)) {
        device_unchecked(program_device(), FINDING_RACE,
                         "host code that is not seen to use volatile or atomic loads read what a "
                         "kernel stored as a flag; that is taken for a wait, so one that is "
                         "missing there is not found");
        finished_work_learn(race.rival->work);
        inflight_retire(NULL);
    } else if (callee) {
        device_unchecked(program_device(), FINDING_RACE,
                         "code that cuemu cc did not compile was given memory that a stream may "
                         "still be writing; its reads are not checked");
    } else {
        report_access(&race);
    }
}

/* ---- Writes that nothing announced ---- */

static void check_unchanged(const struct mark *mark)
{
    if (mark->buffer->is_in_host_reach && !task_has_unfinished_kernel() && is_watched(mark) &&
        inflight_has_changed(mark) && !kernel_polls(mark, mark->bytes) &&
        !host_flags_meet(mark, FLAG_POLLED) && !host_flags_meet(mark, FLAG_SET))
        report_change(mark);
}

static void check_at_wait(const struct mark *mark)
{
    check_unchanged(mark);
    if (is_watched(mark))
        uninstrumented_host_note_wait(mark);
}

void host_race_add(struct finished_work *work, bool keeps)
{
    inflight_add(work, keeps, check_unchanged);
}

/* Drops the work that the host knows to be over, and reports unseen writes to it. */
static void retire_known_work(void)
{
    host_flags_settle();
    inflight_retire(check_at_wait);
}

/* Host code can find only the buffers that have been made. */
static void make_buffer(const struct region *region)
{
    inflight_buffer(region);
}

static void forget_region(const struct region *region)
{
    host_flags_forget(region);
    inflight_forget(region);
}

SUBSCRIBE(work_observer, .host_resumes = retire_known_work);
SUBSCRIBE(allocation_listener, .host_visible = make_buffer, .before_free = forget_region);
