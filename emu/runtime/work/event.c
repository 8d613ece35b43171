#include "runtime/work/event.h"

#include "base/alloc.h"
#include "runtime/state/handle.h"
#include "runtime/state/program.h"
#include "runtime/work/capture.h"
#include "runtime/work/queue.h"

#include <stdlib.h>

/* So that time passes even between two events with nothing between them. */
enum { RECORD_NANOSECONDS = 1000 };

struct event {
    unsigned flags;
    bool is_recorded;
    uint64_t time;
    struct work_clock clock;
    uint64_t capture_id;  /* of the capture that last recorded it, else 0 */
    struct node_set tail; /* then: the nodes that it comes after */
};

static void release(void *object)
{
    struct event *const event = object;
    node_set_free(&event->tail);
    work_clock_free(&event->clock);
    free(event);
}

cudaError_t event_create(cudaEvent_t *event, unsigned flags)
{
    if (flags >= 2 * cudaEventInterprocess ||
        (flags & cudaEventInterprocess && !(flags & cudaEventDisableTiming)))
        return cudaErrorInvalidValue;
    struct event *const made = alloc_zeroed(1, sizeof *made);
    made->flags = flags;
    *event = handle_new(HANDLE_EVENT, made, release);
    return cudaSuccess;
}

void event_note_record(cudaEvent_t handle, const struct work_clock *clock)
{
    struct event *const event = handle_peek(HANDLE_EVENT, handle);
    event->is_recorded = true;
    event->capture_id = 0;
    work_clock_free(&event->clock);
    work_clock_join(&event->clock, clock);
}

void event_stamp(cudaEvent_t handle)
{
    struct event *const event = handle_peek(HANDLE_EVENT, handle);
    program_device()->clock += RECORD_NANOSECONDS;
    if (event)
        event->time = program_device()->clock;
}

void event_join(cudaEvent_t handle, struct work_clock *into)
{
    const struct event *const event = handle_peek(HANDLE_EVENT, handle);
    work_clock_join(into, &event->clock);
}

static cudaError_t refuse_external(void)
{
    return call_misuse(
        cudaErrorIllegalState, "pass 0 as the flags",
        "is given the flag for an external event, and a stream that is not being captured");
}

cudaError_t event_submit_record(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags)
{
    struct event *const event = handle_get(HANDLE_EVENT, handle);
    const struct stream *const stream = event ? stream_get(stream_handle) : NULL;
    if (!stream)
        return HANDLE_ERROR;
    if (!stream->capture && flags == cudaEventRecordExternal)
        return refuse_external();
    if (stream->capture && capture_is_invalidated(stream->capture))
        return cudaErrorStreamCaptureInvalidated;
    if (!stream->capture || flags == cudaEventRecordExternal)
        return stream_submit(
            stream_handle,
            &(struct operation){.type = cudaGraphNodeTypeEventRecord, .event = handle});
    event->capture_id = capture_id(stream->capture);
    node_set_free(&event->tail);
    node_set_add_all(&event->tail, &stream->tail);
    return cudaSuccess;
}

cudaError_t event_submit_wait(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags)
{
    const struct event *const event = handle_get(HANDLE_EVENT, handle);
    struct stream *const stream = event ? stream_get(stream_handle) : NULL;
    if (!stream)
        return HANDLE_ERROR;
    if (!stream->capture && flags == cudaEventWaitExternal)
        return refuse_external();
    if (flags == cudaEventWaitExternal || (!stream->capture && !event->capture_id))
        return stream_submit(stream_handle, &(struct operation){.type = cudaGraphNodeTypeWaitEvent,
                                                                .event = handle});
    if (!event->capture_id && !event->is_recorded)
        return cudaSuccess;
    return capture_join(stream, event->capture_id, &event->tail);
}

static const struct event *event_of(cudaEvent_t handle)
{
    return handle_peek(HANDLE_EVENT, handle);
}

/* A wait for a captured event invalidates its capture; a question about its time does not. */
cudaError_t event_check_not_captured(cudaEvent_t handle, bool invalidates)
{
    return handle_check(HANDLE_EVENT, handle)
               ?: event_of(handle)->capture_id
                  ? capture_refuse_event(event_of(handle)->capture_id, invalidates)
                  : cudaSuccess;
}

cudaError_t event_wait(cudaEvent_t handle)
{
    queue_wait(&event_of(handle)->clock);
    return call_waited();
}

cudaError_t event_query(cudaEvent_t handle)
{
    const struct event *const event = event_of(handle);
    if (!event)
        return HANDLE_ERROR;
    return queue_query(&event->clock) ? call_waited() : cudaErrorNotReady;
}

static bool is_timed(cudaEvent_t handle)
{
    const struct event *const event = event_of(handle);
    return event && event->is_recorded && !(event->flags & cudaEventDisableTiming);
}

cudaError_t event_elapsed(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    if (!is_timed(start) || !is_timed(end))
        return cudaErrorInvalidResourceHandle;
    /* On a GPU it succeeds only once both are over, so a program may poll with it. */
    work_clock_learn(&event_of(start)->clock);
    work_clock_learn(&event_of(end)->clock);
    device_notice(program_device(),
                  "event times are virtual: they repeat from run to run, and are no benchmark");
    const int64_t nanoseconds = (int64_t)(event_of(end)->time - event_of(start)->time);
    return GIVE(milliseconds, (float)((double)nanoseconds / 1e6));
}
