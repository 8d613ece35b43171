/* handover.h - passing commands to the debugger inside a whole program, across an exec.
 *
 * They travel in a file that has no name, whose descriptor is in the environment.
 */
#ifndef CUEMU_REPL_PRELOAD_HANDOVER_H
#define CUEMU_REPL_PRELOAD_HANDOVER_H

#include "base/error.h"

/* Sets up the environment so that the next program loads `library` and receives the commands.
 * Those of `setup` are executed first, and in silence. */
bool handover_send(const char *library, const char *setup, const char *commands,
                   struct error *error);

/* Gives all three for the caller to free, and puts the environment back as it was, so that the
 * program's own children run without a debugger. False if nothing was sent. */
bool handover_receive(char **library, char **setup, char **commands);

#endif
