/* life.h - the running program, as the rest of cudart/ sees it. program.h is the outside view. */
#ifndef CUEMU_RUNTIME_STATE_LIFE_H
#define CUEMU_RUNTIME_STATE_LIFE_H

#include "session/session.h"

/* Starts the program unless it has started. Needs no lock. */
void life_start(void);

/* Whether this process reports: false before the start, and in a forked child until life_claim.
 * Needs no lock. */
bool life_is_owner(void);

/* Makes a forked child one of the run's processes, with findings of its own. */
void life_claim(void);

/* Whether this process was forked from one that had used CUDA, and so cannot use it. */
bool life_is_forked_after_use(void);

/* False in a child of vfork. Needs no lock. */
bool life_has_own_memory(void);

/* In the parent before a fork, and in the child after it. */
void life_before_fork(void);
void life_after_fork(void);

struct session *life_session(void);
struct device *life_device(void);
const struct capability *life_capability(void);

/* Takes a finding about host code, prints it and shows it to the observer. */
void life_report(struct finding *finding);

/* Tells a debugger of the finding at this index of the device's list, if the list is that long. */
void life_announce(size_t index);

/* Tells the user and the observer that a signal is ending the program. */
void life_crashed(int signal, struct place place);

/* Writes the report and ends the process, by the signal if it is not 0 and nothing was found. */
__attribute__((noreturn)) void life_end(int signal);

/* The program is about to call _exit with this status. Returns the one to use instead. */
int life_leave(int status);

/* The program replaces itself by calling `exec`, which returns only if it fails. So does this. */
int life_exec(int (*exec)(const void *request), const void *request);

/* cuemu cannot do what the program asks: says so and ends the process with status 2. */
__attribute__((noreturn, format(printf, 1, 2))) void life_refuse(const char *format, ...);

#endif
