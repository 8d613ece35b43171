/* child_run.h - running a whole program as a child process, and reading back its findings. */
#ifndef CUEMU_JOB_CHILD_RUN_H
#define CUEMU_JOB_CHILD_RUN_H

#include "job/input_tape.h"
#include "job/request.h"
#include "session/session.h"

/* Fill in the first members and leave the rest zero. */
struct child_run {
    const struct request *request; /* its target is argv[0], so every build prints the same one */
    const char *path;
    struct input_tape *tape; /* NULL leaves standard input as it is */
    bool captures_output, hides_errors;

    int status;
    struct text output;
    struct run_outcome outcome; /* of child_run_checked */
};

/* These fail only if the program could not be run. */
bool child_run_unchecked(struct child_run *run, struct error *error);

/* For a program built by `cuemu cc`. The suppressions must outlive the findings. */
bool child_run_checked(struct child_run *run, const struct options *options,
                       const struct suppressions *suppressions, struct error *error);

void child_run_free(struct child_run *run);

#endif
