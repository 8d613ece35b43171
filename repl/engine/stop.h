/* stop.h - where a move ended and why, as data for a front end to show.
 *
 * A debugger has one stop, which it owns and which lasts until the next move.
 */
#ifndef CUEMU_REPL_ENGINE_STOP_H
#define CUEMU_REPL_ENGINE_STOP_H

#include "repl/engine/breakpoints.h"

enum stop_kind {
    STOPPED_AT_GOAL,
    STOPPED_AT_BREAKPOINT, /* or before a watched read */
    STOPPED_AT_WRITE,
    STOPPED_AT_FINDING,
    STOPPED_BLOCKED, /* the thread that moves alone can go no further */
    STOPPED_BY_INTERRUPT,
    STOPPED_AT_END,   /* of the launch */
    STOPPED_AT_LIMIT, /* of a search of the past; no front end sees it */

    /* These have no thread. */
    STOPPED_BEFORE_START,
    STOPPED_AT_HOST_FINDING,
    STOPPED_AT_PROGRAM_EXIT,
    STOPPED_NOWHERE, /* host code is to go on, so the front end must return from `interact` */
};

/* What a move has to tell besides. */
enum stop_detail {
    DETAIL_NONE,
    DETAIL_BLOCK_AT_BARRIER,
    DETAIL_BLOCK_ENDED,
    DETAIL_RAN_TO_THREAD,
    DETAIL_REPLAYED_TO_THREAD,
    DETAIL_THREAD_NEVER_STARTED,
    DETAIL_START_OF_LAUNCH,
    DETAIL_START_OF_THREAD,
    DETAIL_EARLIER_ACCESS,
    DETAIL_LATER_ACCESS,
};

/* Where a thread is, as far as stepping cares. */
struct position {
    size_t depth; /* 0 if it is new or has exited */
    uint64_t call;
    unsigned line;
};

static inline bool position_equals(struct position a, struct position b)
{
    return a.depth == b.depth && a.call == b.call && a.line == b.line;
}

/* A temporary breakpoint is deleted by the time that its hit is shown. */
struct hit {
    unsigned number;
    enum breakpoint_kind kind;
    bool is_temporary;
    /* Of a watchpoint: its expression, the element touched ("[3]" or ""), and that element's values
     * as text. A read has no old value. */
    char *expression, *element, *old_value, *value;
};

struct stop {
    enum stop_kind kind;
    enum stop_detail detail;
    struct thread_id thread; /* it has the focus, with its innermost frame selected */
    struct position position;
    bool is_same_call; /* as the one that the move started from */
    bool may_repeat;   /* a step went the whole way, and another can follow it */

    struct hit *hits;
    size_t hit_count;
    const struct finding *finding;
    bool has_other_access; /* the finding is a race that reverse_other_access can follow */
    size_t passed_findings;
    unsigned first_stepped, stepped_count; /* the threads that stepped together */
    const struct type *returned_type;      /* NULL unless `finish` caught a value */
    struct contents returned;
    int exit_status;
};

/* These replace the debugger's stop. `from` is where the focused thread was before the move. The
 * first moves the focus to the thread of the event; the second does so unless the goal was reached.
 */
struct stop *stop_at_event(struct debugger *debugger, enum stop_kind kind, struct position from);
struct stop *stop_keeping_focus(struct debugger *debugger, enum stop_kind kind,
                                struct position from);
struct stop *stop_without_thread(struct debugger *debugger, enum stop_kind kind);

void stop_free(struct stop *stop);

#endif
