/* event.h - events, which read the device's virtual clock and join streams to a capture. */
#ifndef CUEMU_CUDART_EVENT_H
#define CUEMU_CUDART_EVENT_H

#include "cudart/call.h"

/* The device reaches the event now. */
cudaError_t event_stamp(cudaEvent_t handle);

/* The running work comes after the event. */
cudaError_t event_await(cudaEvent_t handle);

#endif
