/* timeline.h - a launch as a numbered sequence of events, in which one can move both ways.
 *
 * Going back is running again from the start. What the user did to the launch on the way, storing
 * to memory or letting one thread move alone, is logged and done again at the same event.
 */
#ifndef CUEMU_REPL_ENGINE_TIMELINE_H
#define CUEMU_REPL_ENGINE_TIMELINE_H

#include "launch/inspect.h"

#define TIMELINE_NO_LIMIT UINT64_MAX

struct thread_id {
    uint64_t block;
    unsigned thread;
};

enum event_kind {
    EVENT_BEGIN, /* no thread has run */
    EVENT_START,
    EVENT_LINE,
    EVENT_LOOP, /* a back edge, in code with line calls */
    EVENT_ACCESS,
    EVENT_BARRIER,
    EVENT_FINDING,
    EVENT_EXIT,
    EVENT_BLOCKED,   /* the thread that moves alone can go no further */
    EVENT_INTERRUPT, /* between two events, so it has the number of the one before */
    EVENT_END,
};

struct event {
    uint64_t number;
    enum event_kind kind;
    struct thread_id who;
    const struct cuemu_site *site;   /* of a line, a loop, an access or a barrier */
    const struct cuemu_frame *calls; /* in progress at a step */
    /* A step may end here: a line, or an access or a barrier in code without line calls. */
    bool is_step;
    bool stays;        /* a step that is where the thread's last one was: a loop on one line */
    bool begins_line;  /* a step that is not the rest of a line which the thread had begun */
    bool opens_thread; /* its first line, or its start in code without line calls */
    bool opens_launch; /* the first event that opens a thread */
    bool ends_barrier; /* the last thread has arrived */
    struct access_event access;
    uint64_t owner; /* of an access: the block whose shared memory it is in, if it is in any */
    const struct finding *finding; /* valid until the launch moves */
};

/* Runs on a device thread's stack for every event, so it must be quick and shallow. */
typedef bool event_filter(void *context, const struct event *event);

struct timeline {
    struct launch *launch;
    struct event now;
    bool has_lines;
    uint64_t furthest_result; /* the furthest finding or end reached since the user's last change,
                                 or 0 */
    struct timeline_state *state;
};

/* Set by a signal handler to end the current move early. The caller clears it. */
extern volatile sig_atomic_t timeline_interrupted;

void timeline_open(struct timeline *timeline, struct launch *launch);
void timeline_close(struct timeline *timeline);

/* Moves to the next event that the filter wants (it may be NULL), and at most to `limit`. It also
 * stops at the end, at an interrupt, and where a thread that moves alone is blocked. */
void timeline_advance(struct timeline *timeline, event_filter *filter, void *context,
                      uint64_t limit);

/* Moves to that event, earlier or later. False if an interrupt left it on the way. */
bool timeline_seek(struct timeline *timeline, uint64_t number);

/* Runs the launch from its start to the present again, for the filter to see each event. Ctrl-C
 * does not end it, but makes it return false. */
bool timeline_replay(struct timeline *timeline, event_filter *filter, void *context);

/* Runs the launch from its start, even past the present, where all threads are free to move, and
 * then returns to the present as if nothing had happened. `visit` is called at each event that the
 * filter wants, off the device thread's stack, and returns false when it has seen enough.
 * False if Ctrl-C came first. */
bool timeline_scan(struct timeline *timeline, event_filter *filter, event_filter *visit,
                   void *context);

/* Goes to the beginning, and forgets what the user did. */
void timeline_restart(struct timeline *timeline);

/* Stores to memory as that thread sees it, now and whenever this event is reached again. */
bool timeline_poke(struct timeline *timeline, struct thread_id who, uint64_t address,
                   const void *bytes, size_t size, struct error *error);

/* From here on only that thread moves; NULL for the seeded schedule. */
void timeline_run_only(struct timeline *timeline, const struct thread_id *who);

/* Differs once the user has changed what leads up to that event. */
uint64_t timeline_past(const struct timeline *timeline, uint64_t number);

/* NULL unless its block is resident. */
struct thread *timeline_thread(const struct timeline *timeline, struct thread_id who);

/* THREAD_EXITED if its block is not resident. */
enum thread_state timeline_thread_state(const struct timeline *timeline, struct thread_id who);

static inline bool thread_id_equals(struct thread_id a, struct thread_id b)
{
    return a.block == b.block && a.thread == b.thread;
}

#endif
