/* stream_race.h - races between kernels, copies, fills, allocations and frees that nothing puts in
 * order: no stream, event, edge of a graph or wait of the host's.
 *
 * Each finished task is compared with what other work did to the same pages (inflight.h).
 */
#ifndef CUEMU_RUNTIME_CHECK_STREAM_RACE_H
#define CUEMU_RUNTIME_CHECK_STREAM_RACE_H

#include "runtime/work/task.h"

bool races_are_checked(void);

/* Sets how much of a kernel's accesses its launch is to keep. In the legacy default stream, with no
 * memory that the host can reach, that is mostly nothing. */
void races_choose_footprint(struct task *task);

/* A kernel, copy, fill or allocation has been run, or a free is about to be. This also adds it to
 * the work in flight. */
void races_add(struct task *task);

#endif
