/* event.c - making, recording, waiting for and timing events. */
#include "runtime/work/event.h"
#include "runtime/work/capture.h"

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return API(NEED(event) ?: event_create(event, cudaEventDefault));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return API(NEED(event) ?: event_create(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return API(handle_destroy(HANDLE_EVENT, event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return API(event_submit_record(event, stream, cudaEventRecordDefault));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    return API(VALID(flags <= cudaEventRecordExternal)
                   ?: event_submit_record(event, stream, flags));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    return API(VALID(flags <= cudaEventWaitExternal) ?: event_submit_wait(stream, event, flags));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return API(event_check_not_captured(event, true) ?: capture_check_unsafe()
        ?: event_query(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return API(event_check_not_captured(event, true) ?: capture_check_unsafe()
        ?: event_wait(event));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return API(event_check_not_captured(start, false) ?: event_check_not_captured(end, false)
        ?: event_query(start) ?: event_query(end) ?: event_elapsed(milliseconds, start, end));
}
