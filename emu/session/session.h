/* session.h - one checked run as its user sees it: reports, progress, a summary, an exit status.
 *
 * This is the one part of the library that prints, and only for a client that starts a session:
 * `cuemu run`, the debugger, a whole program. It writes to standard error, except that what kernels
 * print goes to standard output. It never exits. Use it from one host thread at a time.
 */
#ifndef CUEMU_SESSION_SESSION_H
#define CUEMU_SESSION_SESSION_H

#include "launch/launch.h"
#include "report/report.h"
#include "session/options.h"
#include "session/shared_log.h"

enum {
    EXIT_CLEAN = 0,
    EXIT_FINDINGS = 1,
    EXIT_TROUBLE = 2,
    EXIT_SIGNALLED = 128,
    EXIT_INTERRUPTED = 130
};

struct session {
    /* Its print, progress and notice hooks are set, and their context is the session. A client may
     * replace any of them, and reach its own state through `client`. */
    struct device *device;
    void *client;
    bool quiet;       /* a client may set it: findings and the summary are counted, not printed */
    bool interrupted; /* a signal or the debugger ended a launch: stop, and call session_finish */
    bool trouble;     /* cuemu could not do the job, and has said why: the status becomes 2 */
    struct place target; /* the source being run, for a result that has no place of its own */
    const struct options *options;
    struct suppressions suppressions;
    struct session_state *state;
};

/* Makes the device, reads the suppressions, and checks that the report files can be written and
 * replace no source. The options must outlive the session. */
struct session *session_start(const struct options *options, struct error *error);

/* Tells it of a module that will run, before the first launch if possible. Without --cc, the first
 * one built with -arch chooses the capability. A module built for another architecture gets a note.
 * The checks that one built without the plugin lacks are listed as unchecked. */
void session_add_module(struct session *session, const struct module *module);

/* Tells the device of the checks that a module built without the plugin goes without. */
void session_note_uninstrumented(const struct module *module, struct device *device);

/* Makes this process one of several in a run, or, in a forked child, one more: what the parent had
 * found is then forgotten. The log must outlive the session. */
void session_join(struct session *session, struct shared_log *log);

/* Takes over the findings of a program that ran as a child, which has shown them itself, and what
 * else its report said. For a quiet session that has no findings yet. */
void session_adopt(struct session *session, struct run_outcome *outcome);

/* launch_run, with a progress bar, Ctrl-C and SIGTERM (unless the device has a driver), then
 * session_flush. A LAUNCH_FAILED is printed, and sets `trouble`. */
void session_launch(struct session *session, const struct launch_config *config,
                    struct launch_result *result);

/* Prints the device's findings that have not been shown. Call it after device_report. */
void session_flush(struct session *session);

/* Prints "cuemu: " and the message, safely, and sets `trouble`. */
__attribute__((format(printf, 2, 3))) void session_trouble(struct session *session,
                                                           const char *format, ...);

/* Records a wrong result that the client has shown, for the report files. The status becomes 1. */
void session_fail(struct session *session, enum failure_kind kind, struct place place,
                  const char *message);

/* Whether the device has a finding that is not suppressed, and is an error or counts as one. */
bool session_has_errors(const struct session *session);

/* Flushes, prints the summary and writes the report files. Returns the exit status, which is
 * `own_status` (a program's, else 0) if nothing is wrong. Only the first call prints and writes.
 * Of a run's processes the leader does so for all, and so does any that outlives it. */
int session_finish(struct session *session, int own_status);

/* Whether this or another process of the run has found anything that is not suppressed. */
bool session_has_findings(const struct session *session);

/* The status that session_finish would return, as far as this process has flushed. It is safe in a
 * signal's handler. */
int session_status_so_far(const struct session *session, int own_status);

/* Takes session_finish back, for a process that goes on after all. */
void session_resume(struct session *session);

/* Destroys the device too. */
void session_destroy(struct session *session);

/* session_finish, then session_destroy. */
int session_end(struct session *session, int own_status);

#endif
