/* observer.h - the events of a launch, and the states of its threads, as a debugger sees them.
 *
 * Clients get this through launch/inspect.h.
 */
#ifndef CUEMU_CORE_OBSERVER_H
#define CUEMU_CORE_OBSERVER_H

#include "report/finding.h"

struct thread;

struct access_event {
    const struct cuemu_site *site;
    uint64_t address, size;
    enum cuemu_space space;
    enum access_kind kind;
    /* Equal for the accesses that one thread makes at one site between two synchronizations.
     * A race's "other-access" and a writer carry the stamp of the access they mean. */
    uint64_t stamp;
};

/* Each callback is optional, runs on the thread's own stack (keep it under 128 KiB), and returns
 * true to stop the launch there. The functions of launch/inspect.h may be called from it. */
struct observer {
    void *context;
    bool (*start)(void *context, struct thread *thread); /* before it enters the kernel */
    /* Before a line; also at a back edge, whose site lacks CUEMU_SITE_LINE. */
    bool (*line)(void *context, struct thread *thread, const struct cuemu_site *site);
    /* Before a valid access to global, shared or constant memory. */
    bool (*access)(void *context, struct thread *thread, const struct access_event *event);
    /* On arriving at a block's barrier; `last` if that completes it. */
    bool (*barrier)(void *context, struct thread *thread, const struct cuemu_site *site, bool last);
    /* On a finding's first occurrence, before the access. A race between two stores is shown
     * as an error, though it is listed as a warning if they prove equal. The thread is the one at
     * fault, which for a deadlock or a barrier need not be the one that ran last. */
    bool (*finding)(void *context, struct thread *thread, const struct finding *finding);
    bool (*exit)(void *context, struct thread *thread); /* after it has left the kernel */
};

enum stop_reason {
    STOP_OBSERVER,
    STOP_INTERRUPT,
    STOP_BLOCKED, /* the thread given to launch_run_only has to wait, or has exited */
    STOP_END,
};

enum thread_state {
    THREAD_NEW,
    THREAD_READY,
    THREAD_AT_BARRIER,
    THREAD_AT_NAMED_BARRIER, /* any barrier of PTX's within a block */
    THREAD_AT_MBARRIER,
    THREAD_AT_WARP_CALL,
    THREAD_AT_TILE_BARRIER,
    THREAD_AT_CLUSTER_BARRIER,
    THREAD_AT_GRID_BARRIER,
    THREAD_EXITED,
};

/* The thread and the line that made an access. */
struct writer {
    struct place place;
    struct xyz block, thread;
    uint64_t stamp;
};

#endif
