/* replay.h - giving two programs, one after the other, the same standard input.
 *
 * A file is rewound. A pipe is copied as the first program runs, so that nobody waits for the end
 * of a pipe that neither program reads. A terminal is left alone, and asks twice.
 */
#ifndef CUEMU_GPU_REPLAY_H
#define CUEMU_GPU_REPLAY_H

#include "cc/process.h"

/* Start from {0}, and free `seen` afterwards. */
struct replay {
    struct text seen;
    int source, sink;
};

/* As process_run. */
bool replay_run(struct replay *replay, struct process *process, struct error *error);

#endif
