/* event.h - events, which read the device's virtual clock and join streams to a capture. */
#ifndef CUEMU_RUNTIME_WORK_EVENT_H
#define CUEMU_RUNTIME_WORK_EVENT_H

#include "runtime/state/call.h"
#include "runtime/work/work_clock.h"

/* A record is issued, as the last work of the horizon. */
void event_record(cudaEvent_t handle, const struct horizon *horizon);

/* The device reaches it now. The event may have been destroyed since. */
void event_stamp(cudaEvent_t handle);

/* Adds the work that the event's latest record comes after. */
void event_join(cudaEvent_t handle, struct horizon *into);

#endif
