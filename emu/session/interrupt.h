/* interrupt.h - turning Ctrl-C into a device's interrupt for the length of one launch. */
#ifndef CUEMU_SESSION_INTERRUPT_H
#define CUEMU_SESSION_INTERRUPT_H

#include "core/device.h"

/* A process that ignores SIGINT goes on ignoring it. */
void interrupt_catch(struct device *device);

/* Gives SIGINT back to the program, and says whether it came. */
bool interrupt_release(void);

#endif
