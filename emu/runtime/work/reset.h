/* reset.h - returning the device to the state in which a program finds it. */
#ifndef CUEMU_RUNTIME_WORK_RESET_H
#define CUEMU_RUNTIME_WORK_RESET_H

#include "runtime/state/call.h"

/* Waits for all work first, and reports what is still allocated. */
cudaError_t reset_device(void);

#endif
