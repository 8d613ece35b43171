/* event.h - events, which read the device's virtual clock and join streams to a capture. */
#ifndef CUEMU_RUNTIME_WORK_EVENT_H
#define CUEMU_RUNTIME_WORK_EVENT_H

#include "runtime/state/call.h"
#include "runtime/work/work_clock.h"

/* A record is issued, as the last work in this work clock. */
void event_note_record(cudaEvent_t handle, const struct work_clock *clock);

/* The device reaches it now. The event may have been destroyed since. */
void event_stamp(cudaEvent_t handle);

/* Adds the work that the event's latest record comes after. */
void event_join(cudaEvent_t handle, struct work_clock *into);

cudaError_t event_create(cudaEvent_t *event, unsigned flags);
cudaError_t event_submit_record(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags);
cudaError_t event_submit_wait(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags);

/* The check comes before either of the others. */
cudaError_t event_check_not_captured(cudaEvent_t handle, bool invalidates);
cudaError_t event_wait(cudaEvent_t handle);
cudaError_t event_query(cudaEvent_t handle);

/* Once event_query has found both to be over. */
cudaError_t event_elapsed(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

#endif
