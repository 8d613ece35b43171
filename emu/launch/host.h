/* host.h - what a whole program's runtime needs of the engine, beside launching. */
#ifndef CUEMU_LAUNCH_HOST_H
#define CUEMU_LAUNCH_HOST_H

#include "core/signal_context.h"
#include "launch/faults.h"
#include "launch/host_constants.h"

/* The emulator handles SIGSEGV, SIGBUS, SIGFPE and SIGILL in device code. A fault anywhere else
 * goes to this function, if one is set. If that returns true the instruction is tried again;
 * otherwise the fault goes on to the handler that the program had before. */
void launch_on_host_fault(bool (*handler)(int signal, siginfo_t *info, void *context));

#endif
