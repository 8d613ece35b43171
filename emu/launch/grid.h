/* grid.h - which block a worker runs next.
 *
 * A block normally runs to its end before the next starts. One that stalls stays resident while
 * others take turns, and each pass over the residents admits a few more. A cluster's blocks come
 * and go together, and take turns among themselves until they all stall.
 */
#ifndef CUEMU_LAUNCH_GRID_H
#define CUEMU_LAUNCH_GRID_H

#include "core/state.h"

struct worker *grid_create_worker(void);
void grid_destroy_worker(struct worker *worker);

/* Both are called on the worker's own host thread. Ending keeps its shadow of global memory. */
void grid_begin(struct worker *worker, struct launch *launch);
void grid_end(struct worker *worker);

enum stop_reason grid_run(struct worker *worker);

/* Makes as many blocks resident as the device holds. False if no more could be. */
bool grid_admit_all(struct worker *worker);

#endif
