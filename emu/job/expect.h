/* expect.h - verifying a job's results against --expect. */
#ifndef CUEMU_JOB_EXPECT_H
#define CUEMU_JOB_EXPECT_H

#include "job/job.h"

/* Whether the request's expectation with this index holds. Prints nothing. */
bool expect_holds(const struct job *job, size_t index, const struct array *results);

/* Reports each expectation that fails, and records it with session_fail. */
void expect_report(const struct job *job, const struct array *results, struct session *session);

#endif
