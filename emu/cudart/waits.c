#include "cudart/waits.h"

#include "base/alloc.h"
#include "cudart/allocation.h"
#include "cudart/life.h"
#include "memory/address.h"
#include "symbols/locate.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each watch costs two system calls for every piece of work. */
enum { WINDOW = 64, MOST_WATCHES = 4 };

static struct stream_access accesses[WINDOW];
static uint64_t newest;

/* The waits of all host threads count for each, since their own ways of meeting are unseen. */
static struct horizon host, legacy, blocking;
static __thread struct horizon running;

/* A page of pinned or managed memory that is protected from the host until an access is over. */
static struct watch {
    uint64_t serial, page;
} watches[MOST_WATCHES];
static size_t watch_count;
static bool is_watching;

static void join(struct horizon *into, struct horizon other)
{
    const struct horizon later = into->newest > other.newest ? *into : other;
    const struct horizon earlier = into->newest > other.newest ? other : *into;
    const uint64_t gap = later.newest - earlier.newest;
    *into = (struct horizon){later.newest, later.bits | (gap < WINDOW ? earlier.bits << gap : 0)};
}

static bool is_over(struct horizon horizon, uint64_t serial)
{
    return newest - serial >= WINDOW ||
           (serial <= horizon.newest && horizon.bits >> (horizon.newest - serial) & 1);
}

static void protect(const struct watch *watch, int rights)
{
    mprotect(address_pointer(watch->page), (size_t)getpagesize(), rights);
}

static void lift_watches(void)
{
    for (size_t i = 0; is_watching && i < watch_count; i++)
        protect(&watches[i], PROT_READ | PROT_WRITE);
    is_watching = false;
}

static void renew_watches(void)
{
    lift_watches();
    size_t kept = 0;
    for (size_t i = 0; i < watch_count; i++)
        if (!is_over(host, watches[i].serial))
            watches[kept++] = watches[i];
    watch_count = kept;
    for (size_t i = 0; i < watch_count; i++)
        protect(&watches[i], accesses[watches[i].serial % WINDOW].is_write ? PROT_NONE : PROT_READ);
    is_watching = true;
}

/* Only a page that holds nothing else is watched, so a correct program never faults. */
static void watch(const struct stream_access *access)
{
    const struct region *const region = allocation_find(address_pointer(access->address));
    if (!region || (region->kind != REGION_PINNED && region->kind != REGION_MANAGED) ||
        life_device()->driver.run)
        return;
    const uint64_t size = (uint64_t)getpagesize(), end = access->address + access->size;
    const uint64_t page = (access->address + size - 1) / size * size;
    if (page >= end || (page + size > end && end < region->base + region->size))
        return;
    size_t slot = 0;
    while (slot < watch_count && watches[slot].page != page)
        slot++;
    if (slot == MOST_WATCHES)
        return;
    watches[slot] = (struct watch){newest, page};
    watch_count += slot == watch_count;
}

static const char *verb_of(bool is_write)
{
    return is_write ? "writes" : "reads";
}

static char *describe(const struct stream_access *access)
{
    return access->kernel ? alloc_format("kernel %s", access->kernel) : alloc_string(access->name);
}

static struct place place_of(const struct stream_access *access)
{
    struct place place = access->place;
    if (!access->kernel)
        locate_pc((uintptr_t)access->caller - 1, &place, 1);
    return place;
}

static void report(struct finding *finding, const struct stream_access *earlier, uint64_t address,
                   const char *hint)
{
    char *const doer = describe(earlier);
    finding_relate(finding, "other-access", place_of(earlier),
                   "%s %s it, and nothing waits for that to end", doer, verb_of(earlier->is_write));
    free(doer);
    finding->space = CUEMU_SPACE_GLOBAL;
    finding->address = address;
    finding->hardware =
        alloc_string("either may come first; cuemu runs them in the order they were issued");
    finding->hint = alloc_string(hint);
    allocation_relate(finding, allocation_find(address_pointer(address)));
    life_report(finding);
}

/* Kernels may share memory through atomics, and two copies to one place often carry the same data.
 */
static bool conflict(const struct stream_access *a, const struct stream_access *b)
{
    if (a->address >= b->address + b->size || b->address >= a->address + a->size)
        return false;
    return a->kernel || b->kernel ? !a->kernel != !b->kernel : a->is_write != b->is_write;
}

static void report_between_streams(const struct stream_access *later,
                                   const struct stream_access *earlier)
{
    char *const doer = describe(later);
    struct finding *const finding = finding_new(
        FINDING_RACE, SEVERITY_WARNING, later->kernel ? later->place : call_place(),
        "%s %s memory that another stream may still be using", doer, verb_of(later->is_write));
    free(doer);
    finding->access = later->is_write ? ACCESS_WRITE : ACCESS_READ;
    report(finding, earlier, later->address,
           "put both in one stream, or order them with cudaEventRecord and cudaStreamWaitEvent");
}

void waits_access(struct stream_access access)
{
    if (!(life_device()->options.checks & 1U << FINDING_RACE))
        return;
    for (uint64_t serial = newest; serial > 0 && newest - serial < WINDOW; serial--) {
        if (!is_over(running, serial) && conflict(&access, &accesses[serial % WINDOW])) {
            report_between_streams(&access, &accesses[serial % WINDOW]);
            break;
        }
    }
    accesses[++newest % WINDOW] = access;
    join(&running, (struct horizon){newest, 1});
    watch(&access);
}

static struct horizon start_of(const struct stream_order *stream)
{
    struct horizon horizon = stream->horizon;
    join(&horizon, host);
    if (stream->bond != STREAM_FREE)
        join(&horizon, stream->bond == STREAM_LEGACY ? blocking : legacy);
    return horizon;
}

void waits_begin(const struct stream_order *stream)
{
    lift_watches();
    running = start_of(stream);
}

void waits_end(struct stream_order *stream)
{
    if (stream)
        join(&stream->horizon, running);
    if (stream && stream->bond != STREAM_FREE)
        join(stream->bond == STREAM_LEGACY ? &legacy : &blocking, running);
    renew_watches();
}

struct horizon waits_now(void)
{
    return running;
}

void waits_after(struct horizon horizon)
{
    lift_watches();
    join(&running, horizon);
}

void waits_block_host(void)
{
    join(&host, running);
}

void waits_for_event(struct horizon horizon)
{
    join(&host, horizon);
    renew_watches();
}

void waits_for_stream(const struct stream_order *stream)
{
    waits_for_event(start_of(stream));
}

void waits_for_device(void)
{
    waits_for_event((struct horizon){newest, UINT64_MAX});
}

bool waits_explains_fault(uint64_t address, enum access_kind access, uintptr_t pc)
{
    const struct region *const region = allocation_find(address_pointer(address));
    if (!region || region->is_freed || !region->is_real)
        return false;
    const uint64_t size = (uint64_t)getpagesize(), page = address / size * size;
    if (page < region->base || page >= region->base + region->size ||
        !memory_is_device_address(address))
        return false;

    for (size_t i = 0; i < watch_count; i++) {
        if (watches[i].page != page)
            continue;
        const struct stream_access *const earlier = &accesses[watches[i].serial % WINDOW];
        struct finding *const finding =
            finding_new(FINDING_RACE, SEVERITY_WARNING, (struct place){0},
                        "host code %s %s that a stream may still be using",
                        verb_of(access == ACCESS_WRITE), allocation_noun(region));
        finding->access = access;
        locate_finding(finding, pc);
        report(finding, earlier, address,
               "wait first, with cudaDeviceSynchronize, cudaStreamSynchronize or "
               "cudaEventSynchronize");
        waits_for_device();
        return true;
    }
    /* Another thread may have lifted the watch meanwhile, so one more try is due. */
    static __thread uint64_t tried_at = UINT64_MAX;
    const bool is_new = tried_at != newest;
    tried_at = newest;
    return is_new;
}
