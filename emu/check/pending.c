#include "check/pending.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "check/race.h"
#include "core/windows.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_compared(const struct pending *pending)
{
    return access_digest(pending->compared, pending->conflict.end - pending->conflict.address);
}

void pending_compare_store(struct thread *thread, const struct conflict *conflict,
                           const struct view *view)
{
    struct worker *const worker = here.worker;
    if (worker->launch->observer.finding)
        race_report(thread, conflict, false, true);
    struct pending *const pending = &check_worker(worker)->run.pending;
    worker->has_pending = pending->compares = true;
    pending->conflict = *conflict;
    pending->compared = view->host + (conflict->address - view->region->base);
    pending->old_hash = hash_compared(pending);
    windows_choose(worker, thread);
}

void pending_write_back(unsigned char *to, const unsigned char *from, size_t size)
{
    struct pending *const pending = &check_worker(here.worker)->run.pending;
    here.worker->has_pending = pending->writes_back = true;
    pending->write_to = to;
    pending->write_from = from;
    pending->write_size = size;
    windows_choose(here.worker, here.thread);
}

void pending_finish(struct worker *worker)
{
    struct pending *const pending = &check_worker(worker)->run.pending;
    const bool compares = pending->compares;
    const bool writes_back = pending->writes_back;
    worker->has_pending = pending->compares = pending->writes_back = false;
    if (writes_back)
        memcpy(pending->write_to, pending->write_from, pending->write_size);
    if (compares)
        race_report(here.thread, &pending->conflict, hash_compared(pending) == pending->old_hash,
                    false);
    windows_choose(worker, here.thread);
}

void pending_add_copy(struct thread *thread, const struct cuemu_site *load,
                      const unsigned char *written, uint64_t offset, uint64_t size)
{
    struct undefined_copy *const copy = alloc_zeroed(1, sizeof *copy + bits_bytes(size));
    *copy = (struct undefined_copy){
        .next = check_thread(thread)->undefined, .load = load, .size = size};
    bits_copy(copy->written, 0, written, offset, size);
    check_thread(thread)->undefined = copy;
    thread->needs_full_checks = true;
    windows_choose(here.worker, thread);
}

const struct undefined_copy *pending_find_copy(const struct thread *thread,
                                               const struct cuemu_site *load)
{
    const struct undefined_copy *copy =
        thread->needs_full_checks ? check_thread(thread)->undefined : NULL;
    while (copy && copy->load != load)
        copy = copy->next;
    return copy;
}

void pending_forget_copy(struct thread *thread, const struct cuemu_site *load)
{
    struct undefined_copy **link = &check_thread(thread)->undefined;
    while (*link && (*link)->load != load)
        link = &(*link)->next;
    struct undefined_copy *const copy = *link;
    if (copy)
        *link = copy->next;
    free(copy);
    thread->needs_full_checks = check_thread(thread)->undefined != NULL;
}

void pending_forget_copies(struct thread *thread)
{
    while (thread->needs_full_checks)
        pending_forget_copy(thread, check_thread(thread)->undefined->load);
}
