/* motion.c - a quick filter picks events on the device thread's stack, and each that it picks is
 * examined on the debugger's, where there is room for libdw. */
#include "repl/engine/motion.h"

#include "base/xyz.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/watch.h"

struct move {
    struct debugger *debugger;
    struct goal *goal;
};

struct position motion_position(struct debugger *debugger, struct thread_id who, size_t frame)
{
    struct frame_view view;
    struct position position = {0};
    frame_view_open(&view, debugger, who, SIZE_MAX);
    const struct frames *frames = &view.frames;
    if (frame < frames->count)
        position = (struct position){frames->count - frame, frames_identity(frames, frame),
                                     frames->items[frame].place.line};
    frame_view_close(&view);
    return position;
}

bool motion_seek(struct debugger *debugger, uint64_t number)
{
    watch_forget(debugger);
    return timeline_seek(&debugger->timeline, number);
}

static bool concerns_goal(const struct goal *goal, const struct event *event)
{
    bool exits = event->kind == EVENT_EXIT, in_block = event->who.block == goal->who.block;
    unsigned member = event->who.thread - goal->who.thread;
    switch (goal->kind) {
    case GOAL_NONE:
        return false;
    case GOAL_OPEN_ANY:
        return event->opens_thread;
    case GOAL_ANY_LINE:
        return event->is_step || event->opens_thread;
    case GOAL_OPEN:
        return thread_id_equals(event->who, goal->who) && (event->opens_thread || exits);
    case GOAL_FINISH:
        return thread_id_equals(event->who, goal->who) &&
               ((event->site && event->kind != EVENT_LOOP) || exits);
    case GOAL_STEP_MANY:
        return in_block && member < goal->thread_count && goal->waiting[member] &&
               (event->is_step || exits);
    case GOAL_BARRIER:
        return in_block && (exits || (event->kind == EVENT_BARRIER && event->ends_barrier));
    default:
        return thread_id_equals(event->who, goal->who) &&
               ((event->is_step && !event->stays) || exits);
    }
}

static bool may_stop(void *context, const struct event *event)
{
    const struct move *move = context;
    struct debugger *debugger = move->debugger;
    if (concerns_goal(move->goal, event))
        return true;
    return move->goal->stop_on != STOP_ON_NOTHING &&
           (debugger->write.is_pending || event->kind == EVENT_FINDING ||
            breakpoints_may_cover(&debugger->breakpoints, event));
}

/* A thread that exits can be the last that a barrier waited for. */
static bool block_is_at_rest(const struct debugger *debugger, uint64_t block)
{
    for (unsigned i = xyz_volume(debugger_config(debugger)->block); i-- > 0;) {
        const enum thread_state state =
            timeline_thread_state(&debugger->timeline, (struct thread_id){block, i});
        if (state != THREAD_EXITED && state != THREAD_AT_BARRIER &&
            state != THREAD_AT_NAMED_BARRIER && state != THREAD_AT_CLUSTER_BARRIER)
            return false;
    }
    return true;
}

static bool all_have_moved(struct debugger *debugger, struct goal *goal, const struct event *event)
{
    unsigned member = event->who.thread - goal->who.thread;
    if (event->kind != EVENT_EXIT &&
        position_equals(motion_position(debugger, event->who, 0), goal->starts[member]))
        return false;
    goal->waiting[member] = false;
    return --goal->waiting_count == 0;
}

static bool has_arrived(struct debugger *debugger, const struct goal *goal,
                        const struct event *event)
{
    struct position now = motion_position(debugger, event->who, 0), from = goal->from;
    bool has_left = now.depth < from.depth || (now.depth == from.depth && now.call != from.call);
    switch (goal->kind) {
    case GOAL_STEP:
        return !position_equals(now, from);
    case GOAL_NEXT:
        return !from.depth || (now.depth <= from.depth && !position_equals(now, from));
    case GOAL_UNTIL:
        return !from.depth || has_left || (now.depth == from.depth && now.line > from.line);
    case GOAL_LOCATION:
        return has_left || breakpoint_covers(debugger, &goal->location, event);
    case GOAL_FINISH:
        return has_left;
    default:
        return true;
    }
}

static bool is_reached(struct debugger *debugger, struct goal *goal, const struct event *event)
{
    if (!concerns_goal(goal, event))
        return false;
    if (goal->kind == GOAL_STEP_MANY)
        return all_have_moved(debugger, goal, event);
    if (goal->kind == GOAL_BARRIER)
        return event->kind == EVENT_BARRIER || block_is_at_rest(debugger, goal->who.block);
    return event->kind == EVENT_EXIT || has_arrived(debugger, goal, event);
}

static bool hits_breakpoint(struct debugger *debugger, const struct goal *goal,
                            const struct event *event)
{
    bool checks_lines = goal->stop_on == STOP_ON_ALL || (goal->stop_on == STOP_ON_THREAD &&
                                                         thread_id_equals(event->who, goal->who));
    bool any = false;
    for (size_t i = 0; i < debugger->breakpoints.count; i++) {
        struct breakpoint *breakpoint = &debugger->breakpoints.items[i];
        bool is_watch = breakpoint_is_watch(breakpoint);
        breakpoint->is_hit =
            (is_watch ? event->access.kind == ACCESS_READ : checks_lines) &&
            breakpoint_covers(debugger, breakpoint, event) &&
            breakpoint_triggers(debugger, breakpoint, event->who, !goal->replay_limit);
        if (breakpoint->is_hit && is_watch)
            watch_note_access(debugger, breakpoint);
        any |= breakpoint->is_hit;
    }
    return any;
}

static bool should_stop(struct debugger *debugger, struct goal *goal, enum stop_kind *kind)
{
    const struct event *event = &debugger->timeline.now;
    bool checks_memory = goal->stop_on != STOP_ON_NOTHING, is_live = !goal->replay_limit;
    if (event->kind == EVENT_END)
        *kind = STOPPED_AT_END;
    else if (is_live && event->kind == EVENT_BLOCKED)
        *kind = STOPPED_BLOCKED;
    else if (is_live && checks_memory && event->kind == EVENT_FINDING &&
             debugger_stops_at_finding(debugger, event->finding))
        *kind = STOPPED_AT_FINDING;
    else if (checks_memory && hits_breakpoint(debugger, goal, event))
        *kind = STOPPED_AT_BREAKPOINT;
    else if (is_reached(debugger, goal, event))
        *kind = STOPPED_AT_GOAL;
    else if (timeline_interrupted && (event->site || event->kind == EVENT_INTERRUPT))
        *kind = STOPPED_BY_INTERRUPT;
    else
        return false;
    return true;
}

enum stop_kind motion_run(struct debugger *debugger, struct goal *goal)
{
    struct timeline *timeline = &debugger->timeline;
    struct write_snapshot *write = &debugger->write;
    struct move move = {debugger, goal};
    uint64_t limit = goal->replay_limit ? goal->replay_limit : TIMELINE_NO_LIMIT;
    enum stop_kind kind;
    if (write->is_shown) {
        write->is_shown = false;
        if (should_stop(debugger, goal, &kind))
            return kind;
    }
    if (goal->stop_on == STOP_ON_NOTHING)
        watch_forget(debugger);
    while (timeline->now.number < limit) {
        if (goal->stop_on != STOP_ON_NOTHING)
            watch_arm(debugger);
        timeline_advance(timeline, may_stop, &move, limit);
        if (write->is_pending && watch_complete(debugger, !goal->replay_limit))
            return STOPPED_AT_WRITE;
        if (should_stop(debugger, goal, &kind))
            return kind;
    }
    return STOPPED_AT_LIMIT;
}
