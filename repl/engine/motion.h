/* motion.h - running forward until a goal is reached or something else stops the launch.
 *
 * Nothing here changes the focus: that is stop.h's job.
 */
#ifndef CUEMU_REPL_ENGINE_MOTION_H
#define CUEMU_REPL_ENGINE_MOTION_H

#include "repl/engine/debugger.h"

enum goal_kind {
    GOAL_NONE,
    GOAL_OPEN_ANY,  /* the first line of whichever thread comes next */
    GOAL_OPEN,      /* the thread's first line */
    GOAL_ANY_LINE,  /* a line of whichever thread comes next */
    GOAL_STEP,      /* the thread's next line */
    GOAL_NEXT,      /* ... outside any call that it makes */
    GOAL_UNTIL,     /* ... and further down */
    GOAL_LOCATION,  /* the thread reaches `location`, or leaves its frame */
    GOAL_FINISH,    /* the thread leaves its frame */
    GOAL_STEP_MANY, /* each thread from `who` on has reached another line */
    GOAL_BARRIER,   /* all of the thread's block waits at a barrier, or has exited */
};

enum stop_on {
    STOP_ON_NOTHING,
    STOP_ON_MEMORY, /* findings and watchpoints */
    STOP_ON_THREAD, /* and breakpoints in the goal's thread */
    STOP_ON_ALL,
};

struct goal {
    enum goal_kind kind;
    enum stop_on stop_on;
    struct thread_id who;
    struct position from;
    struct breakpoint location;
    struct position *starts; /* of GOAL_STEP_MANY: one for each thread */
    bool *waiting;
    unsigned thread_count, waiting_count;
    uint64_t replay_limit; /* unless 0, this is a silent search of the past up to that event */
};

/* After a breakpoint or a write, those that stopped it are marked as hit. */
enum stop_kind motion_run(struct debugger *debugger, struct goal *goal);

/* Of the frame that many calls out from the thread's innermost. */
struct position motion_position(struct debugger *debugger, struct thread_id who, size_t frame);

/* timeline_seek, for a debugger. */
bool motion_seek(struct debugger *debugger, uint64_t number);

#endif
