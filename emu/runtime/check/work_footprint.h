/* work_footprint.h - turning what a finished task did to memory into marks. */
#ifndef CUEMU_RUNTIME_CHECK_WORK_FOOTPRINT_H
#define CUEMU_RUNTIME_CHECK_WORK_FOOTPRINT_H

#include "runtime/check/finished_work.h"

/* Marks what a kernel's footprint holds, or what the operation covers. Memory beyond the host's
 * reach is left out unless the operation's uses of all memory are recorded. */
void work_footprint_mark(struct finished_work *work, const struct operation *operation);

#endif
