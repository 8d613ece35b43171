/* windows.h - the cache of objects through which compiled code makes most accesses: see abi.h.
 *
 * The checks fill in a worker's windows. A thread that must call in for every access is given a set
 * that is always closed.
 */
#ifndef CUEMU_CORE_WINDOWS_H
#define CUEMU_CORE_WINDOWS_H

#include "core/state.h"

extern struct cuemu_window windows_closed[CUEMU_WINDOW_COUNT];

static inline void windows_choose(struct worker *worker, const struct thread *thread)
{
    const bool closed = worker->launch->careful || worker->has_pending || thread->needs_full_checks;
    cuemu_rt_running.windows = closed ? windows_closed : worker->windows;
}

static inline struct cuemu_window *windows_at(struct cuemu_window *windows, uint64_t address)
{
    return &windows[(address >> CUEMU_WINDOW_SHIFT) % CUEMU_WINDOW_COUNT];
}

#endif
