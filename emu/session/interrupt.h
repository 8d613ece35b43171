/* interrupt.h - Ctrl-C and SIGTERM during a launch, which end it so that a report can be written.
 */
#ifndef CUEMU_SESSION_INTERRUPT_H
#define CUEMU_SESSION_INTERRUPT_H

#include "launch/gpu_device.h"

/* A signal that is being ignored stays so. One that comes again after some seconds ends the
 * process. */
void interrupt_catch(struct device *device);

/* Gives the signals back, and says whether the device was interrupted. */
bool interrupt_release(void);

/* The signal that last interrupted a device, or 0. */
int interrupt_signal(void);

/* From now on SIGTERM is not caught: a whole program decides what it means. */
void interrupt_leave_termination(void);

#endif
