#include "runtime/check/host_flags.h"

#include "base/alloc.h"
#include "runtime/check/inflight.h"
#include "runtime/state/host_threads.h"

#include <stdlib.h>

struct page_flags {
    struct byte_set bytes[FLAG_USE_COUNT];
};

static uint64_t *new_polls;
static _Atomic size_t new_poll_count;

static struct mark probe_at(struct buffer *buffer, uint64_t address)
{
    const uint64_t offset = address - buffer->base;
    const uint16_t first = offset % PAGE_BYTES;
    return (struct mark){
        .buffer = buffer, .page = offset - first, .bytes = {.first = first, .end = first + 1}};
}

static void learn_of_writer(const struct mark *listed, const struct mark *probe, size_t offset,
                            void *context)
{
    (void)probe, (void)offset, (void)context;
    finished_work_learn(listed->work);
}

void host_flags_add(uint64_t address, enum flag_use use)
{
    struct buffer *const buffer = inflight_host_buffer(address, 1);
    if (!buffer)
        return;
    const struct mark probe = probe_at(buffer, address);
    struct page_flags *const flags =
        map_get(&buffer->flags, probe.page) ?: alloc_zeroed(1, sizeof *flags);
    map_put(&buffer->flags, probe.page, flags);
    size_t offset = 0;
    if (byte_set_meet(&flags->bytes[use], &probe.bytes, &offset))
        return;
    byte_set_add(&flags->bytes[use], probe.bytes.first, probe.bytes.end);
    if (use == FLAG_POLLED)
        *APPEND(new_polls, new_poll_count) = address;
}

void host_flags_settle(void)
{
    if (!new_poll_count)
        return;
    inflight_lock();
    for (size_t i = 0; i < new_poll_count; i++) {
        struct buffer *const buffer = inflight_host_buffer(new_polls[i], 1);
        if (!buffer)
            continue;
        const struct mark probe = probe_at(buffer, new_polls[i]);
        inflight_each_overlap(&probe, USE_BIT(WRITE) | USES_STRONG_WRITING, learn_of_writer, NULL);
    }
    free(new_polls);
    new_polls = NULL;
    new_poll_count = 0;
    inflight_unlock();
    inflight_retire(NULL);
}

bool host_flags_meet(const struct mark *mark, enum flag_use use)
{
    if (!mark->buffer->is_in_host_reach)
        return false;
    inflight_lock();
    const struct page_flags *const flags = map_get(&mark->buffer->flags, mark->page);
    size_t offset = 0;
    const bool meets = flags && byte_set_meet(&flags->bytes[use], &mark->bytes, &offset);
    inflight_unlock();
    return meets;
}

bool host_flags_may_be(const struct mark *mark)
{
    return mark->use == USE_VOLATILE_WRITE ||
           (mark->use == USE_ATOMIC && mark->work->has_system_scope);
}

bool host_flags_are_raised_by(const struct finished_work *work)
{
    const struct mark *mark = NULL;
    bool may_signal = false;
    LIST_FOREACH (mark, &work->marks, in_work) {
        if (!mark->buffer->is_in_host_reach || mark_access(mark) == ACCESS_READ)
            continue;
        if (host_flags_meet(mark, FLAG_POLLED))
            return true;
        may_signal |= host_flags_may_be(mark) || work->has_system_scope ||
                      (mark->use == USE_ATOMIC && finished_work_has_fences(work));
    }
    return may_signal && (work->entry || host_threads_count() > 1);
}

static void free_flags(void *value)
{
    struct page_flags *const flags = value;
    for (size_t i = 0; i < COUNT_OF(flags->bytes); i++)
        byte_set_free(&flags->bytes[i]);
    free(flags);
}

void host_flags_forget(const struct region *region)
{
    struct buffer *const buffer = inflight_host_buffer(region->base, 1);
    if (!buffer)
        return;
    inflight_lock();
    map_free(&buffer->flags, free_flags);
    inflight_unlock();
}
