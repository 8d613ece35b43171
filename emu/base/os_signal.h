/* os_signal.h - signals as the kernel has them, behind the stand-ins that a checked program sees.
 *
 * All of it is safe in a handler.
 */
#ifndef CUEMU_BASE_OS_SIGNAL_H
#define CUEMU_BASE_OS_SIGNAL_H

#include <signal.h>
#include <stdbool.h>

/* sigaction itself, whatever stands in front of that. */
int os_signal_set(int number, const struct sigaction *action, struct sigaction *old);

void os_signal_unblock(int number);

/* Whether the action is a function, and not SIG_DFL or SIG_IGN. */
bool os_signal_has_handler(const struct sigaction *action);

/* Calls the action's function as the kernel would: with its mask, and only once if it is a
 * one-shot. Call it from a handler, whose return restores the mask. */
void os_signal_deliver(struct sigaction *action, int number, siginfo_t *info, void *context);

/* Ends the process as the signal's default action does. */
__attribute__((noreturn)) void os_signal_die(int number);

#endif
