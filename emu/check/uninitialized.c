#include "check/uninitialized.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "check/mbarrier.h"
#include "check/race.h"
#include "check/wording.h"
#include "core/findings.h"

#include <stdlib.h>
#include <string.h>

static char *hint_for(const struct launch *launch, const struct region *region)
{
    if (region->space == CUEMU_SPACE_SHARED)
        return alloc_string("shared memory starts undefined in every block. Write each element "
                            "that is read, and put __syncthreads() between.");
    if (region->kind == REGION_HEAP)
        return alloc_string("malloc does not clear memory. Write it before reading it.");
    if (region->was_written)
        return alloc_string("other parts of it were written: check the size of the copy or the "
                            "launch that fills it.");
    return alloc_string(launch->plan.config.place.file
                            ? "cudaMalloc does not clear memory. Fill it first, with cudaMemset or "
                              "cudaMemcpy."
                            : "give the buffer contents, such as zeros:N, or write it before "
                              "reading it.");
}

static void report(struct thread *thread, const struct access *access, const struct target *target,
                   uint64_t first)
{
    const struct launch *const launch = launch_of(thread);
    const struct region *const region = target->view->region;
    const struct tally_key key = {.kind = FINDING_UNINITIALIZED,
                                  .severity = SEVERITY_ERROR,
                                  .site = access->site,
                                  .region = region};
    if (!checks_include(launch->plan.checks, FINDING_UNINITIALIZED))
        return;
    thread->taint |= TAINT_VALUE;
    if (map_get(&check_launch(launch)->run.damaged, findings_object(region)) ||
        !findings_is_new(thread, &key))
        return;
    char *const element = wording_element(region, region->base + target->offset + first);
    char *const object = wording_object(region);
    char *const what = wording_size(access);
    struct finding *const finding = findings_create(
        thread, &key, "%s %s %s, which nothing has written", what,
        access->kind == ACCESS_ATOMIC ? "on" : "of", region->name ? element : object);
    wording_access(finding, access, region);
    wording_origin(finding, region);
    finding->label = alloc_format("%s was never written", element);
    finding->hardware = alloc_string("a GPU goes on silently, with whatever was there before: "
                                     "often 0 in a test, and not later.");
    finding->hint = hint_for(launch, region);
    free(what);
    free(object);
    free(element);
    findings_submit(thread, &key, finding);
}

/* Whether some of the object is set, or these bytes were themselves copied here. */
static bool is_partly_set(const struct target *target, uint64_t written)
{
    return written || target->view->region->was_written ||
           shadow_last_write(target->view, target->offset);
}

void uninitialized_check_load(struct thread *thread, const struct access *access,
                              const struct target *target)
{
    const unsigned char *const bits = target->view->written;
    const uint64_t written = bits ? bits_count(bits, target->offset, access->size) : access->size;
    if (written == access->size)
        return;
    race_note_bad_read(target, access->size);
    if (mbarrier_check_read(thread, access, target))
        return;
    const struct cuemu_site *const site = access->site;
    const bool is_load = access->kind == ACCESS_READ;
    if (is_load && site->flags & CUEMU_SITE_COPY && is_partly_set(target, written)) {
        pending_add_copy(thread, site, bits, target->offset, access->size);
        return;
    }
    const bool only_used_bytes = is_load && site->flags & CUEMU_SITE_AGGREGATE && written;
    for (uint64_t i = 0; i < access->size; i++) {
        const bool is_used = !only_used_bytes || (i < 64 && site->used_bytes >> i & 1);
        if (is_used && !bits_get(bits, target->offset + i)) {
            report(thread, access, target, i);
            return;
        }
    }
}

/* A vast buffer that was filled whole no longer has a bit for each byte. */
static void note_lost_copy(const struct region *to)
{
    if (to->kind == REGION_BUFFER && !region_is_in_host_reach(to))
        check_worker(here.worker)->shadow.gaps |= GAP_UNWRITTEN_COPY;
}

void uninitialized_note_store(const struct thread *thread, const struct access *access,
                              const struct target *target)
{
    unsigned char *const bits = target->view->written;
    const struct undefined_copy *const copy = pending_find_copy(thread, access->site->source);
    if (!bits) {
        if (copy)
            note_lost_copy(target->view->region);
        return;
    }
    if (copy && copy->size == access->size)
        bits_copy(bits, target->offset, copy->written, 0, access->size);
    else
        bits_set(bits, target->offset, access->size, true);
}

void uninitialized_copy_range(struct thread *thread, const struct access *read,
                              const struct target *from, const struct target *to)
{
    const unsigned char *source = from->view ? from->view->written : NULL;
    const uint64_t written = source ? bits_count(source, from->offset, read->size) : read->size;
    if (source && written < read->size) {
        race_note_bad_read(from, read->size);
        if (mbarrier_check_read(thread, read, from))
            source = NULL;
    }
    if (source && !written && (!to->view || !is_partly_set(from, 0))) {
        report(thread, read, from, 0);
        source = NULL;
    }
    if (source && written < read->size && to->view && !to->view->written)
        note_lost_copy(to->view->region);
    if (!to->view || !to->view->written)
        return;
    if (source)
        bits_copy(to->view->written, to->offset, source, from->offset, read->size);
    else
        bits_set(to->view->written, to->offset, read->size, true);
}

void uninitialized_note_written(const struct target *target, uint64_t size)
{
    if (target->view && target->view->written)
        bits_set(target->view->written, target->offset, size, true);
}

void uninitialized_move(struct thread *thread, const struct access *read, const struct target *from,
                        const struct target *to)
{
    if (from) {
        memmove(to->host, from->host, read->size);
        uninitialized_copy_range(thread, read, from, to);
    } else {
        memset(to->host, 0, read->size);
        uninitialized_note_written(to, read->size);
    }
}
