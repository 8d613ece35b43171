/* state.h - what the files of a session share. */
#ifndef CUEMU_SESSION_STATE_H
#define CUEMU_SESSION_STATE_H

#include "base/text.h"
#include "session/progress.h"
#include "session/session.h"

struct shown {
    uint64_t count;         /* the finding's, when it was printed */
    uint64_t *posted_count; /* in the shared log; may be NULL */
};

struct session_state {
    struct progress progress;
    bool colour;
    bool capability_is_chosen;
    bool is_finished, has_failed;
    bool is_child_incomplete; /* the run that session_adopt took over did not reach its end */
    char *root, *json_path, *sarif_path; /* absolute, since a program may change its directory */
    struct shown *shown;                 /* for each finding of the device */
    size_t shown_count;
    size_t errors, errors_written; /* those shown, and those in the report files so far */
    struct failure *failures;
    size_t failure_count;
    struct run_totals totals;
    uint64_t most_blocks; /* in any launch */

    struct shared_log *log; /* NULL if this is the run's only process */
    struct run_totals *posted_totals;
    size_t posted_unchecked;
};

/* The whole run so far. */
struct conclusion {
    struct report report;
    struct run_outcome others; /* the totals include this process's */
};

void session_summarize(struct session *session, const struct conclusion *conclusion);

/* Prints and posts the finding. Returns where the log keeps its count, or NULL. */
uint64_t *session_show(struct session *session, const struct finding *finding);

/* Brings the shared log up to date. */
void session_post(struct session *session);

/* Writes the report files as of now, marked incomplete, in case the process gets no other chance.
 */
void session_write_interim(struct session *session);

/* Writes the text to standard error, after all that standard output holds, and frees it. */
void session_say(struct session *session, struct text *text);

#endif
