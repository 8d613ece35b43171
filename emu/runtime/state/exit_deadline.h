/* exit_deadline.h - ending the process although writing its report hangs. */
#ifndef CUEMU_RUNTIME_STATE_EXIT_DEADLINE_H
#define CUEMU_RUNTIME_STATE_EXIT_DEADLINE_H

#include <stdbool.h>

/* Ends the process in some seconds, by SIGALRM's handler: with the status of what has been found,
 * else by the signal unless that is 0, else with the program's own status. */
void exit_deadline_set(int signal, int own_status);
bool exit_deadline_is_set(void);

/* Ends it now. This is that handler. */
void exit_deadline_expire(int number);

#endif
