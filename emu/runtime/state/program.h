/* program.h - the running CUDA program: its session, its one device and its final report.
 *
 * Nothing happens in a process until program_start is called in it. The ways in which a process
 * can end are cudart/process.c's and cudart/signals.c's to catch.
 */
#ifndef CUEMU_RUNTIME_STATE_PROGRAM_H
#define CUEMU_RUNTIME_STATE_PROGRAM_H

#include "runtime/state/listener.h"
#include "session/session.h"

/* How a debugger inside the process follows the program. Every member may be NULL. */
struct program_observer {
    void *context;

    /* Once, before the program's own code: the time to set device->driver. The observer owns
     * SIGINT, which the program then leaves alone. */
    void (*started)(void *context, struct session *session, struct device *device);

    /* A finding about host code, after it was printed and before the faulty call returns. */
    void (*host_finding)(void *context, const struct finding *finding);

    /* A signal is about to end the program. `place` may be unknown. */
    void (*crashed)(void *context, int signal, struct place place);

    /* The report is written, and the process is about to end with this status. */
    void (*exiting)(void *context, int status);
};

/* Call it from a constructor of the library itself, which runs before the program starts. */
void program_observe(const struct program_observer *observer);
bool program_is_observed(void);

struct program_listener {
    void (*started)(void);
    void (*child_joined)(void);  /* a forked child has begun to report: see program_claim */
    void (*before_report)(void); /* the last chance for a finding; an exec that fails repeats it */
};
DECLARE_LISTENERS(program_listener);

/* Reads CUEMU_OPTIONS and makes the device, unless that has been done. Needs no lock. */
void program_start(void);

/* The same, for a whole program. Without it, only a library in the process uses CUDA, and a run in
 * which nothing happened says nothing. */
void program_start_whole(void);

struct session *program_session(void);
struct device *program_device(void);
const struct capability *program_capability(void);
bool program_checks(enum finding_kind kind);

/* The modules that the program has loaded so far, the executable's first. */
struct module *const *program_modules(size_t *count);
void program_add_module(struct module *module);

/* Takes a finding about host code, prints it and shows it to the observer. */
void program_report(struct finding *finding);

/* Tells a debugger of the finding at this index of the device's list, if the list is that long. */
void program_announce(size_t index);

/* ---- Processes ---- */

/* Whether this process reports: false before the start, and in a forked child until program_claim.
 * Needs no lock. */
bool program_is_owner(void);

/* Makes a forked child one of the run's processes, with findings of its own. */
void program_claim(void);

/* Whether this process was forked from one that had used CUDA, and so cannot use it. */
bool program_is_forked_after_use(void);

/* False in a child of vfork. Needs no lock. */
bool program_has_own_memory(void);

/* In the parent before a fork, and in the child after it. */
void program_before_fork(void);
void program_after_fork(void);

/* Whether this process has started or forked, and whether it is the first of the run's. */
bool program_is_in_run(void);
bool program_leads_run(void);
bool program_has_children_that_report(void);

/* Before the end: see shared_log_await_children. */
void program_await_children(void);

/* ---- The end ---- */

/* Whether this process has yet to write its report. Needs no lock. */
bool program_has_to_report(void);

/* From now on it has not, since the caller is about to. Needs no lock. */
void program_take_report(void);

/* Writes the report, and returns the status to end with in place of the program's own. */
int program_conclude(int own_status);

/* The first signal that has asked the program to stop, or 0. Both are safe in a handler. */
int program_stop_signal(void);
void program_ask_to_stop(int signal);

/* Tells the user and the observer that a signal is ending the program. */
void program_crashed(int signal, struct place place);

/* Writes the report and ends the process, by the signal if it is not 0 and nothing was found. */
__attribute__((noreturn)) void program_end(int signal);

/* Flushes standard output, and ends the process without a report. */
__attribute__((noreturn)) void program_exit(int status);

/* cuemu cannot do what the program asks: says so and ends the process with status 2. */
__attribute__((noreturn, format(printf, 1, 2))) void program_refuse(const char *format, ...);

#endif
