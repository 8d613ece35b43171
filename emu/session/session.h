/* session.h - one checked run as its user sees it: reports, progress, a summary, an exit status.
 *
 * This is the one part of the library that prints, and only for a client that starts a session:
 * `cuemu run`, the debugger, a whole program. It writes to standard error, except that what kernels
 * print goes to standard output. It never exits. Use it from one host thread at a time.
 */
#ifndef CUEMU_SESSION_SESSION_H
#define CUEMU_SESSION_SESSION_H

#include "core/launch.h"
#include "report/suppress.h"
#include "session/options.h"

enum { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2, EXIT_INTERRUPTED = 130 };

struct session {
    /* Its print, progress and notice hooks are set, and their context is the session. A client may
     * replace any of them, and reach its own state through `client`. */
    struct device *device;
    void *client;
    bool quiet;       /* a client may set it: findings and the summary are counted, not printed */
    bool interrupted; /* Ctrl-C ended a launch: stop, and call session_finish */
    bool failed;      /* a client sets it when an expectation fails: the status becomes 1 */
    bool trouble;     /* cuemu could not do the job, and has said why: the status becomes 2 */
    const struct options *options;
    struct suppressions suppressions;
    struct session_state *state;
};

/* Makes the device, reads the suppressions, and checks that the report files can be written. The
 * options must outlive the session. */
struct session *session_start(const struct options *options, struct error *error);

/* Tells it of a module that will run, before the first launch if possible. Without --cc, the first
 * one built with -arch chooses the capability. A module built for another architecture gets a note,
 * and one built without the plugin the line that says which checks are off. */
void session_add_module(struct session *session, const struct module *module);

/* launch_run, with a progress bar and Ctrl-C (unless the device has a driver), then session_flush.
 * A LAUNCH_FAILED is printed, and sets `trouble`. */
void session_launch(struct session *session, const struct launch_config *config,
                    struct launch_result *result);

/* Prints the device's findings that have not been shown. Call it after device_report. */
void session_flush(struct session *session);

/* Prints "cuemu: " and the message, safely, and sets `trouble`. */
__attribute__((format(printf, 2, 3))) void session_trouble(struct session *session,
                                                           const char *format, ...);

/* Whether the finding is not suppressed, and is an error or --strict makes it one. */
bool session_is_error(const struct session *session, const struct finding *finding);

/* Flushes, prints the summary and writes the report files. Returns the exit status, which is
 * `own_status` (a program's, else 0) if nothing is wrong. Only the first call prints and writes. */
int session_finish(struct session *session, int own_status);

/* Destroys the device too. */
void session_destroy(struct session *session);

#endif
