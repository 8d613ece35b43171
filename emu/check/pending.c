#include "check/pending.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "check/race.h"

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
    struct pending *const pending = &worker->pending;
    pending->kind |= PENDING_COMPARE;
    pending->conflict = *conflict;
    pending->compared = view->host + (conflict->address - view->region->base);
    pending->old_hash = hash_compared(pending);
    access_choose_windows(worker, thread);
}

void pending_write_back(unsigned char *to, const unsigned char *from, size_t size)
{
    struct pending *const pending = &here.worker->pending;
    pending->kind |= PENDING_WRITE_BACK;
    pending->write_to = to;
    pending->write_from = from;
    pending->write_size = size;
    access_choose_windows(here.worker, here.thread);
}

void pending_finish(struct worker *worker)
{
    struct pending *const pending = &worker->pending;
    const unsigned kind = pending->kind;
    pending->kind = PENDING_NONE;
    if (kind & PENDING_WRITE_BACK)
        memcpy(pending->write_to, pending->write_from, pending->write_size);
    if (kind & PENDING_COMPARE)
        race_report(here.thread, &pending->conflict, hash_compared(pending) == pending->old_hash,
                    false);
    access_choose_windows(worker, here.thread);
}

void pending_add_copy(struct thread *thread, const struct cuemu_site *load,
                      const unsigned char *written, uint64_t offset, uint64_t size)
{
    struct undefined_copy *const copy = alloc_zeroed(1, sizeof *copy + bits_bytes(size));
    *copy = (struct undefined_copy){thread->undefined, load, size};
    bits_copy(copy->written, 0, written, offset, size);
    thread->undefined = copy;
    access_choose_windows(here.worker, thread);
}

const struct undefined_copy *pending_find_copy(const struct thread *thread,
                                               const struct cuemu_site *load)
{
    const struct undefined_copy *copy = thread->undefined;
    while (copy && copy->load != load)
        copy = copy->next;
    return copy;
}

void pending_forget_copy(struct thread *thread, const struct cuemu_site *load)
{
    struct undefined_copy **link = &thread->undefined;
    while (*link && (*link)->load != load)
        link = &(*link)->next;
    struct undefined_copy *const copy = *link;
    if (copy)
        *link = copy->next;
    free(copy);
}

void pending_forget_copies(struct thread *thread)
{
    while (thread->undefined)
        pending_forget_copy(thread, thread->undefined->load);
}
