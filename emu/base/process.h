/* process.h - running another program, never through a shell. */
#ifndef CUEMU_BASE_PROCESS_H
#define CUEMU_BASE_PROCESS_H

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"

/* Fill in the first members and leave the rest zero. */
struct process {
    const struct words *command; /* its first word is looked for on PATH */
    const char *file;            /* the program to run instead of that word; or NULL */
    const struct words *setenv;  /* NAME=VALUE, on top of this process's environment; or NULL */
    struct text *out, *err;      /* what it prints is appended; NULL leaves the stream as ours */
    int status;                  /* once it has ended: its exit status, or 128 plus the signal */

    pid_t pid;
    int out_file, err_file;
};

/* These fail only if the program could not be run; how it fared is in `status`.
 * Several processes may run at once. Each that has started must be waited for. */
bool process_start(struct process *process, struct error *error);
bool process_wait(struct process *process, struct error *error);
bool process_run(struct process *process, struct error *error);

#endif
