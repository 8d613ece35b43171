/* signal_action.h - the program's actions for signals, and those that Linux is given.
 *
 * A stand-in replaces the default action of each signal that is taken, and the program is never
 * shown it.
 */
#ifndef CUEMU_RUNTIME_STATE_SIGNAL_ACTION_H
#define CUEMU_RUNTIME_STATE_SIGNAL_ACTION_H

#include <signal.h>

void signal_action_start(void (*handler)(int number, siginfo_t *info, void *context));
void signal_action_take(int number);

/* What the stand-in is to do for a signal that is taken. */
struct sigaction *signal_action_wanted(int number);

/* sigaction, as the program sees it. */
int signal_action_set(int number, const struct sigaction *action, struct sigaction *old);

/* Drops the program's handlers, as exec does. */
void signal_action_reset_all(void);

#endif
