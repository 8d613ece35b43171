#include "cudart/event.h"

#include "base/alloc.h"
#include "cudart/capture.h"
#include "cudart/handle.h"
#include "cudart/life.h"

#include <stdlib.h>

/* So that time passes even between two events with nothing between them. */
enum { RECORD_NANOSECONDS = 1000 };

struct event {
    unsigned flags;
    bool is_recorded;
    uint64_t time;
    struct horizon horizon;
    uint64_t capture_id;  /* of the capture that last recorded it, else 0 */
    struct node_set tail; /* then: the nodes that it comes after */
};

static void release(void *object)
{
    node_set_free(&((struct event *)object)->tail);
    free(object);
}

static cudaError_t create(cudaEvent_t *event, unsigned flags)
{
    if (flags & cudaEventInterprocess)
        life_refuse("sharing events between processes is not supported");
    if (flags > cudaEventInterprocess)
        return cudaErrorInvalidValue;
    struct event *const made = alloc_zeroed(1, sizeof *made);
    made->flags = flags;
    *event = handle_new(HANDLE_EVENT, made, release);
    return cudaSuccess;
}

cudaError_t event_stamp(cudaEvent_t handle)
{
    struct event *const event = handle_get(HANDLE_EVENT, handle);
    if (!event)
        return HANDLE_ERROR;
    event->time = life_device()->clock += RECORD_NANOSECONDS;
    event->is_recorded = true;
    event->capture_id = 0;
    event->horizon = waits_now();
    return cudaSuccess;
}

cudaError_t event_await(cudaEvent_t handle)
{
    const struct event *const event = handle_get(HANDLE_EVENT, handle);
    if (!event)
        return HANDLE_ERROR;
    waits_after(event->horizon);
    return cudaSuccess;
}

static cudaError_t record(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags)
{
    struct event *const event = handle_get(HANDLE_EVENT, handle);
    const struct stream *const stream = event ? stream_get(stream_handle) : NULL;
    if (!stream)
        return HANDLE_ERROR;
    if (!stream->capture || flags == cudaEventRecordExternal)
        return stream_submit(
            stream_handle,
            &(struct operation){.type = cudaGraphNodeTypeEventRecord, .event = handle});
    event->capture_id = capture_id(stream->capture);
    node_set_free(&event->tail);
    node_set_add_all(&event->tail, &stream->tail);
    return cudaSuccess;
}

static cudaError_t make_wait(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags)
{
    const struct event *const event = handle_get(HANDLE_EVENT, handle);
    struct stream *const stream = event ? stream_get(stream_handle) : NULL;
    if (!stream)
        return HANDLE_ERROR;
    if (flags == cudaEventWaitExternal || (!stream->capture && !event->capture_id))
        return stream_submit(stream_handle, &(struct operation){.type = cudaGraphNodeTypeWaitEvent,
                                                                .event = handle});
    if (!event->capture_id && !event->is_recorded)
        return cudaSuccess;
    return capture_join(stream, event->capture_id, &event->tail);
}

static cudaError_t wait_for(cudaEvent_t handle)
{
    const struct event *const event = handle_get(HANDLE_EVENT, handle);
    if (!event)
        return HANDLE_ERROR;
    if (event->capture_id)
        return capture_refuse_event(event->capture_id);
    waits_for_event(event->horizon);
    return call_waited();
}

static cudaError_t elapsed(float *milliseconds, const struct event *start, const struct event *end)
{
    if (!start->is_recorded || !end->is_recorded ||
        (start->flags | end->flags) & cudaEventDisableTiming)
        return cudaErrorInvalidResourceHandle;
    device_notice(life_device(),
                  "event times are virtual: they repeat from run to run, and are no benchmark");
    return GIVE(milliseconds, (float)((double)(int64_t)(end->time - start->time) / 1e6));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return API(NEED(event) ?: create(event, cudaEventDefault));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return API(NEED(event) ?: create(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return API(handle_destroy(HANDLE_EVENT, event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return API(record(event, stream, cudaEventRecordDefault));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    return API(VALID(flags <= cudaEventRecordExternal) ?: record(event, stream, flags));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    return API(VALID(flags <= cudaEventWaitExternal) ?: make_wait(stream, event, flags));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return API(wait_for(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return API(wait_for(event));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return API(wait_for(start) ?: wait_for(end) ?: elapsed(milliseconds, handle_peek(HANDLE_EVENT, start), handle_peek(HANDLE_EVENT, end)));
}
