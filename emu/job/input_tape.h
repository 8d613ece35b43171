/* input_tape.h - giving the same standard input to several runs of a program.
 *
 * A file is wound back. A pipe is recorded as it is read, so one that never ends holds nothing up.
 * Anything else, such as a terminal, is left as it is.
 */
#ifndef CUEMU_JOB_INPUT_TAPE_H
#define CUEMU_JOB_INPUT_TAPE_H

#include "base/error.h"

#include <sys/types.h>

struct input_tape {
    off_t start;        /* of a file; else -1 */
    int source, record; /* of a pipe; else -1 */
    pid_t player;
};

bool input_tape_open(struct input_tape *tape, struct error *error);

/* Between these two, this process's standard input plays from the beginning. */
bool input_tape_play(struct input_tape *tape, struct error *error);
void input_tape_stop(struct input_tape *tape);

void input_tape_close(struct input_tape *tape);

#endif
