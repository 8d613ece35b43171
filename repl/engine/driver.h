/* driver.h - the debugger as a device's driver: the places from which its front end is called.
 *
 * On one kernel the whole dialogue takes place inside that launch. In a whole program, control goes
 * back to the host's code between launches.
 */
#ifndef CUEMU_REPL_ENGINE_DRIVER_H
#define CUEMU_REPL_ENGINE_DRIVER_H

#include "repl/engine/debugger.h"

/* Becomes the driver of the session's device, and takes over Ctrl-C for the whole process. */
void driver_attach(struct debugger *debugger, struct session *session);

/* Ends the session, gives up Ctrl-C and returns the exit status. To have quit early is no failure.
 */
int driver_finish(struct debugger *debugger);

/* Forgets a Ctrl-C, which would otherwise end the next move. */
void driver_clear_interrupt(struct debugger *debugger);

/* The events of a whole program's host code. They return when it is to go on. */
void driver_host_started(struct debugger *debugger);
void driver_host_finding(struct debugger *debugger, const struct finding *finding);
void driver_host_exited(struct debugger *debugger, int status);

#endif
