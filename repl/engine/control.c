/* control.c - the commands that run a launch on. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "base/xyz.h"
#include "repl/console/show.h"
#include "repl/engine/return_value.h"
#include "repl/engine/sites.h"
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

static void run_on(struct debugger *debugger, enum goal_kind kind)
{
    struct goal goal = {.kind = kind, .heed = HEED_ALL};
    enum outcome outcome = motion_run(debugger, &goal);
    if (outcome == OUTCOME_END && debugger_has_program(debugger)) {
        debugger->leaves_prompt = true;
        return;
    }
    if (outcome == OUTCOME_GOAL)
        stop_focus(debugger, debugger->timeline.now.who);
    stop_report(debugger, outcome, (struct position){0});
}

void command_enter_launch(struct debugger *debugger)
{
    bool stops = debugger->stops_at_next_launch;
    debugger->stops_at_next_launch = false;
    watch_enter_launch(debugger);
    run_on(debugger, stops ? GOAL_OPEN_ANY : GOAL_NONE);
}

static bool begin(struct debugger *debugger, const char *arguments, bool stops, struct error *error)
{
    if (*arguments)
        return FAIL(error, "arguments go on the command line of `cuemu debug'");
    if (debugger_has_program(debugger)) {
        debugger->stops_at_next_launch = stops;
        if (debugger->has_started) {
            debugger->restart(debugger, error);
            return false;
        }
        debugger->has_started = debugger->leaves_prompt = true;
        return true;
    }
    for (size_t i = 0; i < debugger->breakpoints.count; i++)
        debugger->breakpoints.items[i].hits = 0;
    watch_forget(debugger);
    timeline_restart(&debugger->timeline);
    debugger->has_started = true;
    debugger->has_shown_focus = false;
    debugger->race = (struct race){0};
    run_on(debugger, stops ? GOAL_OPEN_ANY : GOAL_NONE);
    return true;
}

bool command_run(struct debugger *debugger, const char *arguments, struct error *error)
{
    return begin(debugger, arguments, false, error);
}

bool command_start(struct debugger *debugger, const char *arguments, struct error *error)
{
    return begin(debugger, arguments, true, error);
}

bool command_continue(struct debugger *debugger, const char *arguments, struct error *error)
{
    uint64_t count;
    if (!command_count(arguments, &count, error))
        return false;
    bool is_in_host = !debugger->timeline.launch || debugger->timeline.now.kind == EVENT_END;
    if (debugger_has_program(debugger) && debugger->has_started && !debugger->has_exited &&
        is_in_host) {
        debugger->leaves_prompt = true;
        return true;
    }
    if (!can_move(debugger, error))
        return false;
    for (size_t i = 0; count > 1 && i < debugger->breakpoints.count; i++)
        if (debugger->breakpoints.items[i].is_hit)
            debugger->breakpoints.items[i].ignores = count - 1;
    apply_locking(debugger);
    run_on(debugger, GOAL_NONE);
    return true;
}

static bool has_exited(const struct debugger *debugger, struct thread_id who)
{
    const struct thread *thread = timeline_thread(&debugger->timeline, who);
    struct thread_view view = {.state = THREAD_EXITED};
    if (thread)
        thread_view(thread, &view);
    return view.state == THREAD_EXITED;
}

/* After a watchpoint's write, the thread is shown before an exit that has in truth happened. */
static bool focus_is_gone(const struct debugger *debugger)
{
    const struct write_snapshot *write = &debugger->write;
    return has_exited(debugger, debugger->focus) &&
           !(write->is_shown && same_thread(write->event.who, debugger->focus));
}

static bool move_focus(struct debugger *debugger, struct goal goal)
{
    goal.heed = HEED_THREAD;
    goal.who = debugger->focus;
    goal.from =
        motion_position(debugger, goal.who, goal.kind == GOAL_STEP ? 0 : debugger->frame_number);
    if (focus_is_gone(debugger)) {
        goal = (struct goal){.kind = GOAL_ANY_LINE, .heed = HEED_ALL};
        timeline_run_only(&debugger->timeline, NULL);
    } else {
        apply_locking(debugger);
    }
    enum outcome outcome = motion_run(debugger, &goal);
    struct contents returned;
    const struct type *type = returned_collect(debugger, &returned);
    if (outcome == OUTCOME_GOAL)
        stop_focus(debugger, debugger->timeline.now.who);
    stop_report(debugger, outcome, goal.from);
    if (type) {
        say("Value returned is ");
        command_show_value(debugger, type, returned, 0);
    }
    return outcome == OUTCOME_GOAL && !focus_is_gone(debugger);
}

static bool step_times(struct debugger *debugger, enum goal_kind kind, const char *arguments,
                       struct error *error)
{
    uint64_t count;
    if (!command_count(arguments, &count, error) || !can_move(debugger, error))
        return false;
    while (count-- && move_focus(debugger, (struct goal){.kind = kind}) && !timeline_interrupted)
        continue;
    return true;
}

bool command_step(struct debugger *debugger, const char *arguments, struct error *error)
{
    return step_times(debugger, GOAL_STEP, arguments, error);
}

bool command_next(struct debugger *debugger, const char *arguments, struct error *error)
{
    return step_times(debugger, GOAL_NEXT, arguments, error);
}

bool command_finish(struct debugger *debugger, const char *arguments, struct error *error)
{
    bool whole_launch = command_accept(&arguments, "launch");
    if (!command_takes_nothing(arguments, error) || !can_move(debugger, error))
        return false;
    if (whole_launch) {
        struct goal goal = {.kind = GOAL_NONE, .heed = HEED_MEMORY};
        timeline_run_only(&debugger->timeline, NULL);
        stop_report(debugger, motion_run(debugger, &goal), goal.from);
        return true;
    }
    if (!motion_position(debugger, debugger->focus, 0).depth)
        return FAIL(error, "the focused thread is in no function");
    struct viewpoint viewpoint;
    viewpoint_open_focus(&viewpoint, debugger);
    returned_await(&viewpoint);
    viewpoint_close(&viewpoint);
    move_focus(debugger, (struct goal){.kind = GOAL_FINISH});
    return true;
}

bool command_until(struct debugger *debugger, const char *arguments, struct error *error)
{
    struct goal goal = {.kind = *arguments ? GOAL_LOCATION : GOAL_UNTIL};
    struct place *place = &goal.location.place;
    if (!can_move(debugger, error) ||
        (*arguments && !(sites_resolve(debugger, arguments, place, error) &&
                         (place->function || sites_find_code(debugger, place, error)))))
        return false;
    goal.location.kind = place->function ? BREAK_FUNCTION : BREAK_LINE;
    goal.location.is_enabled = true;
    move_focus(debugger, goal);
    return true;
}

/* A thread that had to wait gets a second turn, as the others may have released it by then. */
static enum outcome step_each_alone(struct debugger *debugger, struct thread_id first,
                                    unsigned count)
{
    bool has_moved[MAX_BLOCK_THREADS] = {false};
    for (unsigned turn = 0; turn < 2 * count; turn++) {
        struct thread_id who = {first.block, first.thread + turn % count};
        if (has_moved[turn % count] || has_exited(debugger, who))
            continue;
        struct goal goal = {.kind = GOAL_STEP,
                            .heed = HEED_MEMORY,
                            .who = who,
                            .from = motion_position(debugger, who, 0)};
        timeline_run_only(&debugger->timeline, &who);
        enum outcome outcome = motion_run(debugger, &goal);
        if (outcome != OUTCOME_GOAL && outcome != OUTCOME_BLOCKED)
            return outcome;
        has_moved[turn % count] = outcome == OUTCOME_GOAL;
    }
    return OUTCOME_GOAL;
}

static enum outcome step_all(struct debugger *debugger, struct thread_id first, unsigned count)
{
    struct goal goal = {.kind = GOAL_STEP_MANY,
                        .heed = HEED_MEMORY,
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
    enum outcome outcome = motion_run(debugger, &goal);
    free(goal.starts);
    free(goal.waiting);
    return outcome;
}

static bool any_is_left(const struct debugger *debugger, struct thread_id who, unsigned count)
{
    for (; count--; who.thread++)
        if (!has_exited(debugger, who))
            return true;
    return false;
}

static bool step_group(struct debugger *debugger, const char *arguments, unsigned size,
                       struct error *error)
{
    uint64_t times;
    if (!command_count(arguments, &times, error) || !can_move(debugger, error))
        return false;
    struct thread_id first = {debugger->focus.block, debugger->focus.thread / size * size};
    unsigned left = xyz_volume(debugger_config(debugger)->block) - first.thread;
    unsigned count = left < size ? left : size;
    if (!any_is_left(debugger, first, count))
        return FAIL(error, "all of those threads have exited");
    struct position from = motion_position(debugger, debugger->focus, 0);
    enum outcome outcome = OUTCOME_GOAL;
    while (times-- && outcome == OUTCOME_GOAL && any_is_left(debugger, first, count) &&
           !timeline_interrupted)
        outcome = debugger->settings.scheduler_locking ? step_each_alone(debugger, first, count)
                                                       : step_all(debugger, first, count);
    if (outcome == OUTCOME_GOAL)
        command_list_threads(debugger, first.thread, count);
    stop_report(debugger, outcome, from);
    return true;
}

bool command_step_warp(struct debugger *debugger, const char *arguments, struct error *error)
{
    return step_group(debugger, arguments, WARP_SIZE, error);
}

bool command_step_block(struct debugger *debugger, const char *arguments, struct error *error)
{
    return step_group(debugger, arguments, MAX_BLOCK_THREADS, error);
}

bool command_barrier(struct debugger *debugger, const char *arguments, struct error *error)
{
    uint64_t times;
    if (!command_count(arguments, &times, error) || !can_move(debugger, error))
        return false;
    struct goal goal = {.kind = GOAL_BARRIER, .heed = HEED_MEMORY, .who = {debugger->focus.block}};
    unsigned count = xyz_volume(debugger_config(debugger)->block);
    if (!any_is_left(debugger, goal.who, count))
        return FAIL(error, "all threads of the block have exited");
    struct position from = motion_position(debugger, debugger->focus, 0);
    enum outcome outcome = OUTCOME_GOAL;
    timeline_run_only(&debugger->timeline, NULL);
    while (times-- && outcome == OUTCOME_GOAL && any_is_left(debugger, goal.who, count))
        outcome = motion_run(debugger, &goal);
    if (outcome == OUTCOME_GOAL)
        say(any_is_left(debugger, goal.who, count)
                ? "The block has gathered at a barrier.\n"
                : "The block has ended without another barrier.\n");
    stop_report(debugger, outcome, from);
    return true;
}
