/* signals.h - signals that would end the program before its report is written.
 *
 * cuemu's handler stands in for each such signal's default action. The program's own handlers run
 * as they would without it, and the program is never shown the stand-in.
 */
#ifndef CUEMU_CUDART_SIGNALS_H
#define CUEMU_CUDART_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/* With `takes_stops` false it takes only crashes, and leaves signals such as SIGINT alone. Call it
 * again in a forked child that is to report. */
void signals_start(bool takes_stops);

/* sigaction, as the program sees it. */
int signals_set_action(int number, const struct sigaction *action, struct sigaction *old);

/* Drops the program's handlers, as exec does. */
void signals_reset_actions(void);

/* The signal that has asked the program to stop, or 0. */
int signals_asked_to_stop(void);

/* Should writing the report hang, ends the process in some seconds: with the status of what has
 * been found, else by the signal unless that is 0, else with the program's own status. */
void signals_end_soon(int signal, int own_status);

/* Runs work that touches memory of the program's choosing. False if it faulted. */
bool signals_guard(void (*work)(void *context), void *context);

/* Reads memory that may not be there. */
bool signals_peek(void *to, const void *from, size_t size);

#endif
