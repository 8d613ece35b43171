/* progress.h - a bar on standard error for a launch that takes a while. Only on a terminal. */
#ifndef CUEMU_SESSION_PROGRESS_H
#define CUEMU_SESSION_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool on_terminal;
    bool is_shown;
    double started, drawn; /* in seconds */
};

void progress_init(struct progress *progress);
void progress_start(struct progress *progress);

/* Draws nothing in a launch's first second. */
void progress_update(struct progress *progress, const char *kernel, uint64_t done, uint64_t total);

/* Call it before printing anything else. */
void progress_erase(struct progress *progress);

#endif
