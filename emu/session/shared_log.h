/* shared_log.h - where the processes of one run put what they find, so that one report has it all.
 *
 * It is shared memory and has no descriptor, so a child keeps it whatever it closes, and what a
 * process has posted outlives it however it dies. A child that is forked inherits it. A program
 * that is started finds it through the environment. The first process to lead writes the report.
 */
#ifndef CUEMU_SESSION_SHARED_LOG_H
#define CUEMU_SESSION_SHARED_LOG_H

#include "report/finding.h"

#define SHARED_LOG_VARIABLE "CUEMU_RUN"

enum { SHARED_LOG_MIB = 16 };

struct shared_log;

/* One process's share, which it keeps up to date. */
struct run_totals {
    uint64_t launches, threads, dropped;
    bool trouble, has_ended;
};

/* What the processes have posted. Start from {0}, and clear the list when done. */
struct run_outcome {
    struct finding_list findings;
    struct run_totals totals; /* summed */
    unsigned processes;
    unsigned running;  /* those that have not ended */
    bool is_cut_short; /* the log ran out of room */
    bool is_complete;  /* these two as shared_log_note_report last had them */
    struct place target;
};

/* NULL if there is no memory. */
struct shared_log *shared_log_create(void);
void shared_log_close(struct shared_log *log);

/* The value of SHARED_LOG_VARIABLE for programs that run with this text of options; free it. */
char *shared_log_name(const struct shared_log *log, const char *options);

/* NULL if the log is gone, or was named for other options: that makes this a run of its own. */
struct shared_log *shared_log_open(const char *name, const char *options);

/* Makes this process the leader unless there is one. True if it is the leader. */
bool shared_log_lead(struct shared_log *log);

/* The leader gives its forked children some seconds to end, so that their findings reach its exit
 * status. It cannot wait for good: a child may be a daemon, or be waiting for the leader's end. */
void shared_log_await_children(struct shared_log *log);

/* Whether this process has to write the report as it ends: the leader does, and so does one that
 * outlives it. If true, no other process writes until shared_log_end_report. */
bool shared_log_begin_report(struct shared_log *log);
void shared_log_end_report(struct shared_log *log);

/* Keeps what a report says besides its findings, for a parent that writes it again. */
void shared_log_note_report(struct shared_log *log, struct place target, bool is_complete);

/* Adds this process, which then posts under the totals that it gets. NULL if there is no room. */
struct run_totals *shared_log_enter(struct shared_log *log);

/* Returns where the finding's count is kept, for later repeats; or NULL if there is no room. */
uint64_t *shared_log_post(struct shared_log *log, const struct run_totals *author,
                          const struct finding *finding);
void shared_log_post_unchecked(struct shared_log *log, const struct run_totals *author,
                               struct unchecked gap);

/* Adds all that was posted, except by this author, which may be NULL. */
void shared_log_read(struct shared_log *log, const struct run_totals *except,
                     struct run_outcome *outcome);

#endif
