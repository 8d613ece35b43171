/* reverse.c - the commands that go back. Each replays the past once to find where it wants to be,
 * and again to get there. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "repl/console/show.h"
#include "repl/engine/watch.h"

#include <stdlib.h>

enum { MAX_REVERSE_STEPS = 1 << 20 };

/* The events before this one are the past. */
static uint64_t present(const struct debugger *debugger)
{
    const struct event *now = &debugger->timeline.now;
    return now->number + (now->kind == EVENT_INTERRUPT);
}

/* Ends a journey at that event. After Ctrl-C it reports where the replay had got to instead. */
static bool arrive(struct debugger *debugger, uint64_t number)
{
    if (!timeline_interrupted && motion_seek(debugger, number))
        return true;
    stop_report(debugger, OUTCOME_INTERRUPT, (struct position){0});
    return false;
}

struct line_search {
    struct thread_id who;
    size_t depth;     /* lines in deeper calls are left out */
    uint64_t *latest; /* a ring of the events at which the thread came to a line */
    size_t room, found;
    struct position previous;
};

/* A thread may have made millions of steps, so this neither stops at them nor unwinds the stack. */
static bool note_line(void *context, const struct event *event)
{
    struct line_search *search = context;
    if (!(event->is_step || event->opens_thread) || !same_thread(event->who, search->who))
        return false;
    struct position position = {.depth = 1, .line = event->site ? event->site->line : 0};
    for (const struct cuemu_frame *call = event->calls; call; call = call->parent) {
        position.depth += !(call->call->flags & CUEMU_SITE_SYSTEM);
        position.call = hash_number(position.call, (uintptr_t)call->call);
    }
    if (position.depth <= search->depth && !same_position(position, search->previous)) {
        search->latest[search->found++ % search->room] = event->number;
        search->previous = position;
    }
    return false;
}

/* The event at which the focused thread came to a line, `count` lines back, leaving out those in
 * calls deeper than `depth`. Gives its first line if there are fewer, and 0 if there is none. */
static uint64_t find_line(struct debugger *debugger, uint64_t end, size_t depth, size_t count,
                          bool *is_short)
{
    struct timeline *timeline = &debugger->timeline;
    struct line_search search = {debugger->focus, depth, alloc_zeroed(count, sizeof(uint64_t)),
                                 .room = count};
    motion_seek(debugger, 0);
    while (timeline->now.number + 1 < end && timeline->now.kind != EVENT_END &&
           !timeline_interrupted)
        timeline_advance(timeline, note_line, &search, end - 1);
    *is_short = search.found < count;
    uint64_t number = search.latest[*is_short ? 0 : search.found % count];
    free(search.latest);
    return number;
}

static bool go_back_lines(struct debugger *debugger, size_t depth, size_t count)
{
    uint64_t now = debugger->timeline.now.number;
    struct position from = motion_position(debugger, debugger->focus, 0);
    bool is_short;
    uint64_t number = find_line(debugger, present(debugger), depth, count, &is_short);
    if (!arrive(debugger, number ? number : now))
        return false;
    if (is_short)
        say("No more reverse-execution history in this thread.\n");
    stop_focus(debugger, debugger->focus);
    stop_report(debugger, OUTCOME_GOAL, from);
    return !is_short;
}

bool command_reverse_step(struct debugger *debugger, const char *arguments, struct error *error)
{
    uint64_t count;
    if (!command_count(arguments, &count, error) || !debugger_is_running(debugger, error))
        return false;
    if (count > MAX_REVERSE_STEPS)
        return FAIL(error, "one command goes back at most %d steps", MAX_REVERSE_STEPS);
    go_back_lines(debugger, SIZE_MAX, count);
    return true;
}

static size_t selected_depth(struct debugger *debugger)
{
    size_t depth = motion_position(debugger, debugger->focus, debugger->frame_number).depth;
    return depth ? depth : 1;
}

bool command_reverse_next(struct debugger *debugger, const char *arguments, struct error *error)
{
    uint64_t count;
    if (!command_count(arguments, &count, error) || !debugger_is_running(debugger, error))
        return false;
    while (count-- && go_back_lines(debugger, selected_depth(debugger), 1) && !timeline_interrupted)
        continue;
    return true;
}

bool command_reverse_finish(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!command_takes_nothing(arguments, error) || !debugger_is_running(debugger, error))
        return false;
    if (selected_depth(debugger) == 1)
        return FAIL(error, "\"reverse-finish\" is not meaningful in the outermost frame");
    go_back_lines(debugger, selected_depth(debugger) - 1, 1);
    return true;
}

/* The latest stop in the past, and the breakpoints that made it. */
struct past_stop {
    uint64_t number;
    enum outcome outcome;
    bool *hits;
    struct contents *afterwards; /* of a write: what it left */
};

static void remember(struct debugger *debugger, struct past_stop *stop)
{
    struct viewpoint viewpoint;
    viewpoint_open(&viewpoint, debugger, debugger->write.event.who, 0);
    for (size_t i = 0; i < debugger->breakpoints.count; i++) {
        const struct breakpoint *breakpoint = &debugger->breakpoints.items[i];
        stop->hits[i] = breakpoint->is_hit;
        contents_free(&stop->afterwards[i]);
        if (breakpoint->is_hit && stop->outcome == OUTCOME_WRITE)
            value_contents(&breakpoint->touched, &viewpoint.environment, &stop->afterwards[i],
                           NULL);
    }
    viewpoint_close(&viewpoint);
}

static void find_last_stop(struct debugger *debugger, struct past_stop *stop)
{
    uint64_t end = present(debugger);
    struct goal goal = {.heed = HEED_ALL, .replay_limit = debugger->timeline.now.number};
    motion_seek(debugger, 0);
    for (;;) {
        enum outcome outcome = motion_run(debugger, &goal);
        uint64_t number =
            outcome == OUTCOME_WRITE ? debugger->write.event.number : debugger->timeline.now.number;
        if (outcome == OUTCOME_LIMIT || outcome == OUTCOME_END || timeline_interrupted ||
            number >= end)
            return;
        stop->number = number;
        stop->outcome = outcome;
        remember(debugger, stop);
    }
}

/* As in gdb, a write is undone, so its old value is the one that it had stored. */
static void return_to(struct debugger *debugger, struct past_stop *stop)
{
    if (!arrive(debugger, stop->number))
        return;
    for (size_t i = 0; i < debugger->breakpoints.count; i++) {
        struct breakpoint *breakpoint = &debugger->breakpoints.items[i];
        breakpoint->is_hit = stop->hits[i];
        if (!breakpoint->is_hit || !breakpoint_is_watch(breakpoint))
            continue;
        watch_note_access(debugger, breakpoint);
        struct contents before = breakpoint->before;
        breakpoint->before = stop->afterwards[i];
        stop->afterwards[i] = before;
    }
    stop_report(debugger, stop->outcome, (struct position){0});
}

static void return_to_start(struct debugger *debugger)
{
    struct goal goal = {.kind = GOAL_OPEN_ANY};
    if (!arrive(debugger, 0))
        return;
    enum outcome outcome = motion_run(debugger, &goal);
    say("No more reverse-execution history.\n");
    stop_focus(debugger, debugger->timeline.now.who);
    stop_report(debugger, outcome, goal.from);
}

bool command_reverse_continue(struct debugger *debugger, const char *arguments, struct error *error)
{
    if (!command_takes_nothing(arguments, error) || !debugger_is_running(debugger, error))
        return false;
    size_t count = debugger->breakpoints.count;
    struct past_stop stop = {.hits = alloc_zeroed(count + 1, sizeof *stop.hits),
                             .afterwards = alloc_zeroed(count + 1, sizeof *stop.afterwards)};
    if (count && debugger->timeline.now.number)
        find_last_stop(debugger, &stop);
    if (stop.number)
        return_to(debugger, &stop);
    else
        return_to_start(debugger);
    for (size_t i = 0; i < count; i++)
        contents_free(&stop.afterwards[i]);
    free(stop.afterwards);
    free(stop.hits);
    return true;
}

static bool is_other_access(void *context, const struct event *event)
{
    const struct race *race = context;
    const struct access_event *access = &event->access;
    return event->kind == EVENT_ACCESS && same_thread(event->who, race->other) &&
           access->stamp == race->stamp && access->address < race->address + race->size &&
           race->address < access->address + access->size;
}

static uint64_t find_other_access(struct debugger *debugger)
{
    struct timeline *timeline = &debugger->timeline;
    struct race *race = &debugger->race;
    motion_seek(debugger, 0);
    while (timeline->now.number < race->event && timeline->now.kind != EVENT_END &&
           !timeline_interrupted) {
        timeline_advance(timeline, is_other_access, race, race->event);
        if (is_other_access(race, &timeline->now))
            return timeline->now.number;
    }
    return 0;
}

bool command_other(struct debugger *debugger, const char *arguments, struct error *error)
{
    struct race *race = &debugger->race;
    if (!command_takes_nothing(arguments, error) || !debugger_is_running(debugger, error))
        return false;
    if (!race->event || race->past != timeline_past(&debugger->timeline, race->event))
        return FAIL(error, "no race has stopped this run of the launch");
    uint64_t now = debugger->timeline.now.number;
    bool returns = now == race->other_event;
    if (!race->other_event)
        race->other_event = find_other_access(debugger);
    if (!race->other_event)
        return !arrive(debugger, now) ||
               FAIL(error, "the other access was made in a way that the debugger cannot stop at");
    if (!arrive(debugger, returns ? race->event : race->other_event))
        return true;
    say("Before the %s of the race's two accesses; `other' goes to the %s.\n",
        returns ? "later" : "earlier", returns ? "earlier" : "later");
    stop_focus(debugger, debugger->timeline.now.who);
    stop_report(debugger, OUTCOME_GOAL, (struct position){0});
    return true;
}
