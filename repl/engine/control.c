#include "repl/engine/control.h"

#include "base/alloc.h"
#include "base/xyz.h"
#include "repl/engine/motion.h"
#include "repl/engine/return_value.h"
#include "repl/engine/watch.h"

#include <stdlib.h>

static bool can_move(const struct debugger *debugger, struct error *error)
{
    if (!debugger_is_running(debugger, error))
        return false;
    if (debugger->timeline.now.kind != EVENT_END || debugger->write.is_shown)
        return true;
    return FAIL(error, "the launch has ended; `reverse-continue' goes back into it, and %s",
                debugger_has_program(debugger) ? "`continue' goes on with the program"
                                               : "`run' starts it again");
}

static void apply_locking(struct debugger *debugger)
{
    bool locks = debugger->settings.scheduler_locking &&
                 timeline_thread(&debugger->timeline, debugger->focus);
    timeline_run_only(&debugger->timeline, locks ? &debugger->focus : NULL);
}

static const struct stop *resume_host(struct debugger *debugger)
{
    debugger->resumes_host = true;
    return stop_without_thread(debugger, STOPPED_NOWHERE);
}

static const struct stop *run_on(struct debugger *debugger, bool stops_at_first_line)
{
    struct goal goal = {.kind = stops_at_first_line ? GOAL_OPEN_ANY : GOAL_NONE,
                        .stop_on = STOP_ON_ALL};
    const enum stop_kind kind = motion_run(debugger, &goal);
    if (kind == STOPPED_AT_END && debugger_has_program(debugger))
        return resume_host(debugger);
    return stop_at_event(debugger, kind, goal.from);
}

const struct stop *control_enter_launch(struct debugger *debugger)
{
    const bool stops = debugger->stops_at_next_launch;
    debugger->stops_at_next_launch = false;
    watch_enter_launch(debugger);
    return run_on(debugger, stops);
}

const struct stop *control_start(struct debugger *debugger, bool stops_at_first_line,
                                 struct error *error)
{
    if (debugger_has_program(debugger)) {
        debugger->stops_at_next_launch = stops_at_first_line;
        if (debugger->has_started) {
            debugger->program->restart(debugger, error);
            return NULL;
        }
        debugger->has_started = true;
        return resume_host(debugger);
    }
    for (size_t i = 0; i < debugger->breakpoints.count; i++)
        debugger->breakpoints.items[i].hits = 0;
    watch_forget(debugger);
    timeline_restart(&debugger->timeline);
    debugger->has_started = true;
    debugger->race = (struct race){0};
    return run_on(debugger, stops_at_first_line);
}

const struct stop *control_continue(struct debugger *debugger, uint64_t count, struct error *error)
{
    const bool is_in_host = !debugger->timeline.launch || debugger->timeline.now.kind == EVENT_END;
    if (debugger_has_program(debugger) && debugger->has_started && !debugger->has_exited &&
        is_in_host)
        return resume_host(debugger);
    if (!can_move(debugger, error))
        return NULL;
    for (size_t i = 0; count > 1 && i < debugger->breakpoints.count; i++)
        if (debugger->breakpoints.items[i].is_hit)
            debugger->breakpoints.items[i].ignores = count - 1;
    apply_locking(debugger);
    return run_on(debugger, false);
}

static bool has_exited(const struct debugger *debugger, struct thread_id who)
{
    return timeline_thread_state(&debugger->timeline, who) == THREAD_EXITED;
}

/* After a watchpoint's write, the thread is shown before an exit that has in truth happened. */
static bool focus_is_gone(const struct debugger *debugger)
{
    const struct write_snapshot *write = &debugger->write;
    return has_exited(debugger, debugger->focus) &&
           !(write->is_shown && thread_id_equals(write->event.who, debugger->focus));
}

static const struct stop *move_focused_thread(struct debugger *debugger, struct goal goal)
{
    goal.stop_on = STOP_ON_THREAD;
    goal.who = debugger->focus;
    goal.from =
        motion_position(debugger, goal.who, goal.kind == GOAL_STEP ? 0 : debugger->frame_number);
    if (focus_is_gone(debugger)) {
        goal = (struct goal){.kind = GOAL_ANY_LINE, .stop_on = STOP_ON_ALL};
        timeline_run_only(&debugger->timeline, NULL);
    } else {
        apply_locking(debugger);
    }
    const enum stop_kind kind = motion_run(debugger, &goal);
    struct contents returned = {0};
    const struct type *returned_type = return_value_collect(debugger, &returned);
    struct stop *stop = stop_at_event(debugger, kind, goal.from);
    stop->returned_type = returned_type;
    stop->returned = returned;
    stop->may_repeat = kind == STOPPED_AT_GOAL && !focus_is_gone(debugger);
    return stop;
}

const struct stop *control_step(struct debugger *debugger, struct error *error)
{
    const struct goal goal = {.kind = GOAL_STEP};
    return can_move(debugger, error) ? move_focused_thread(debugger, goal) : NULL;
}

const struct stop *control_next(struct debugger *debugger, struct error *error)
{
    const struct goal goal = {.kind = GOAL_NEXT};
    return can_move(debugger, error) ? move_focused_thread(debugger, goal) : NULL;
}

const struct stop *control_finish(struct debugger *debugger, struct error *error)
{
    if (!can_move(debugger, error))
        return NULL;
    if (!motion_position(debugger, debugger->focus, 0).depth) {
        error_set(error, "the focused thread is in no function");
        return NULL;
    }
    struct frame_view view;
    frame_view_open_focus(&view, debugger);
    return_value_await(&view);
    frame_view_close(&view);
    return move_focused_thread(debugger, (struct goal){.kind = GOAL_FINISH});
}

const struct stop *control_until(struct debugger *debugger, const char *location,
                                 struct place listed, struct error *error)
{
    struct goal goal = {.kind = *location ? GOAL_LOCATION : GOAL_UNTIL,
                        .location.is_enabled = true};
    if (!can_move(debugger, error) ||
        (*location && !breakpoint_locate(debugger, location, listed, &goal.location, error)))
        return NULL;
    const struct stop *stop = move_focused_thread(debugger, goal);
    free(goal.location.text);
    return stop;
}

const struct stop *control_finish_launch(struct debugger *debugger, struct error *error)
{
    if (!can_move(debugger, error))
        return NULL;
    struct goal goal = {.kind = GOAL_NONE, .stop_on = STOP_ON_MEMORY};
    timeline_run_only(&debugger->timeline, NULL);
    return stop_at_event(debugger, motion_run(debugger, &goal), goal.from);
}

/* A thread that had to wait gets a second turn, as the others may have released it by then. */
static enum stop_kind step_each_alone(struct debugger *debugger, struct thread_id first,
                                      unsigned count)
{
    bool has_moved[MAX_BLOCK_THREADS] = {false};
    for (unsigned turn = 0; turn < 2 * count; turn++) {
        struct thread_id who = {first.block, first.thread + turn % count};
        if (has_moved[turn % count] || has_exited(debugger, who))
            continue;
        struct goal goal = {.kind = GOAL_STEP,
                            .stop_on = STOP_ON_MEMORY,
                            .who = who,
                            .from = motion_position(debugger, who, 0)};
        timeline_run_only(&debugger->timeline, &who);
        enum stop_kind kind = motion_run(debugger, &goal);
        if (kind != STOPPED_AT_GOAL && kind != STOPPED_BLOCKED)
            return kind;
        has_moved[turn % count] = kind == STOPPED_AT_GOAL;
    }
    return STOPPED_AT_GOAL;
}

static enum stop_kind step_all(struct debugger *debugger, struct thread_id first, unsigned count)
{
    struct goal goal = {.kind = GOAL_STEP_MANY,
                        .stop_on = STOP_ON_MEMORY,
                        .who = first,
                        .starts = alloc_zeroed(count, sizeof *goal.starts),
                        .waiting = alloc_zeroed(count, sizeof *goal.waiting),
                        .thread_count = count};
    for (unsigned i = 0; i < count; i++) {
        struct thread_id who = {first.block, first.thread + i};
        goal.starts[i] = motion_position(debugger, who, 0);
        goal.waiting[i] = !has_exited(debugger, who);
        goal.waiting_count += goal.waiting[i];
    }
    timeline_run_only(&debugger->timeline, NULL);
    enum stop_kind kind = motion_run(debugger, &goal);
    free(goal.starts);
    free(goal.waiting);
    return kind;
}

static bool any_is_left(const struct debugger *debugger, struct thread_id who, unsigned count)
{
    for (; count--; who.thread++)
        if (!has_exited(debugger, who))
            return true;
    return false;
}

const struct stop *control_step_group(struct debugger *debugger, unsigned size, uint64_t times,
                                      struct error *error)
{
    if (!can_move(debugger, error))
        return NULL;
    const struct thread_id first = {debugger->focus.block, debugger->focus.thread / size * size};
    const unsigned left = xyz_volume(debugger_config(debugger)->block) - first.thread;
    const unsigned count = left < size ? left : size;
    if (!any_is_left(debugger, first, count)) {
        error_set(error, "all of those threads have exited");
        return NULL;
    }
    const struct position from = motion_position(debugger, debugger->focus, 0);
    enum stop_kind kind = STOPPED_AT_GOAL;
    while (times-- && kind == STOPPED_AT_GOAL && any_is_left(debugger, first, count) &&
           !timeline_interrupted)
        kind = debugger->settings.scheduler_locking ? step_each_alone(debugger, first, count)
                                                    : step_all(debugger, first, count);
    struct stop *stop = stop_keeping_focus(debugger, kind, from);
    stop->first_stepped = first.thread;
    stop->stepped_count = kind == STOPPED_AT_GOAL ? count : 0;
    return stop;
}

const struct stop *control_run_to_barrier(struct debugger *debugger, uint64_t times,
                                          struct error *error)
{
    if (!can_move(debugger, error))
        return NULL;
    struct goal goal = {
        .kind = GOAL_BARRIER, .stop_on = STOP_ON_MEMORY, .who = {debugger->focus.block}};
    const unsigned count = xyz_volume(debugger_config(debugger)->block);
    if (!any_is_left(debugger, goal.who, count)) {
        error_set(error, "all threads of the block have exited");
        return NULL;
    }
    const struct position from = motion_position(debugger, debugger->focus, 0);
    enum stop_kind kind = STOPPED_AT_GOAL;
    timeline_run_only(&debugger->timeline, NULL);
    while (times-- && kind == STOPPED_AT_GOAL && any_is_left(debugger, goal.who, count))
        kind = motion_run(debugger, &goal);
    struct stop *stop = stop_keeping_focus(debugger, kind, from);
    if (kind == STOPPED_AT_GOAL)
        stop->detail =
            any_is_left(debugger, goal.who, count) ? DETAIL_BLOCK_AT_BARRIER : DETAIL_BLOCK_ENDED;
    return stop;
}

bool control_select_thread(struct debugger *debugger, struct thread_id who)
{
    if (!timeline_thread(&debugger->timeline, who))
        return false;
    debugger->has_started = true;
    debugger->focus = who;
    debugger->frame_number = 0;
    return true;
}

const struct stop *control_run_to_thread(struct debugger *debugger, struct thread_id who)
{
    const struct launch *launch = debugger->timeline.launch;
    struct goal goal = {.kind = GOAL_OPEN, .who = who};
    const bool has_ended = launch_block_state(launch, who.block) == BLOCK_DONE ||
                           debugger->timeline.now.kind == EVENT_END;
    debugger->has_started = true;
    if (has_ended)
        motion_seek(debugger, 0);
    else
        timeline_run_only(&debugger->timeline, NULL);
    const size_t findings_before = launch_findings(launch)->count;
    enum stop_kind kind;
    do
        kind = motion_run(debugger, &goal);
    while (kind == STOPPED_BLOCKED);
    struct stop *stop = stop_at_event(debugger, kind, goal.from);
    stop->passed_findings = has_ended ? 0 : launch_findings(launch)->count - findings_before;
    if (kind == STOPPED_AT_END)
        stop->detail = DETAIL_THREAD_NEVER_STARTED;
    else if (kind == STOPPED_AT_GOAL)
        stop->detail = has_ended ? DETAIL_REPLAYED_TO_THREAD : DETAIL_RAN_TO_THREAD;
    return stop;
}
