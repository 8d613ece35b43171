#include "repl/engine/reverse.h"

#include "base/alloc.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/motion.h"
#include "repl/engine/watch.h"

#include <stdlib.h>

enum { MAX_REVERSE_STEPS = 1 << 20 };

/* The events before this one are the past. */
static uint64_t present(const struct debugger *debugger)
{
    const struct event *now = &debugger->timeline.now;
    return now->number + (now->kind == EVENT_INTERRUPT);
}

/* False after Ctrl-C. */
static bool seek(struct debugger *debugger, uint64_t number)
{
    return !timeline_interrupted && motion_seek(debugger, number);
}

static const struct stop *interrupted(struct debugger *debugger)
{
    return stop_at_event(debugger, STOPPED_BY_INTERRUPT, (struct position){0});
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
    if (!(event->is_step || event->opens_thread) || !thread_id_equals(event->who, search->who))
        return false;
    struct position position = {.depth = 1, .line = event->site ? event->site->line : 0};
    for (const struct cuemu_frame *call = event->calls; call; call = call->parent) {
        position.depth += !(call->call->flags & CUEMU_SITE_SYSTEM);
        position.call = hash_number(position.call, (uintptr_t)call->call);
    }
    if (position.depth <= search->depth && !position_equals(position, search->previous)) {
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

static const struct stop *go_back_lines(struct debugger *debugger, size_t depth, size_t count)
{
    const uint64_t now = debugger->timeline.now.number;
    const struct position from = motion_position(debugger, debugger->focus, 0);
    bool is_short;
    const uint64_t number = find_line(debugger, present(debugger), depth, count, &is_short);
    if (!seek(debugger, number ? number : now))
        return interrupted(debugger);
    struct stop *stop = stop_keeping_focus(debugger, STOPPED_AT_GOAL, from);
    stop->detail = is_short ? DETAIL_START_OF_THREAD : DETAIL_NONE;
    stop->may_repeat = !is_short;
    return stop;
}

const struct stop *reverse_step(struct debugger *debugger, uint64_t count, struct error *error)
{
    if (!debugger_is_running(debugger, error))
        return NULL;
    if (count <= MAX_REVERSE_STEPS)
        return go_back_lines(debugger, SIZE_MAX, count);
    error_set(error, "one command goes back at most %d steps", MAX_REVERSE_STEPS);
    return NULL;
}

static size_t selected_depth(struct debugger *debugger)
{
    size_t depth = motion_position(debugger, debugger->focus, debugger->frame_number).depth;
    return depth ? depth : 1;
}

const struct stop *reverse_next(struct debugger *debugger, struct error *error)
{
    if (!debugger_is_running(debugger, error))
        return NULL;
    return go_back_lines(debugger, selected_depth(debugger), 1);
}

const struct stop *reverse_finish(struct debugger *debugger, struct error *error)
{
    if (!debugger_is_running(debugger, error))
        return NULL;
    if (selected_depth(debugger) > 1)
        return go_back_lines(debugger, selected_depth(debugger) - 1, 1);
    error_set(error, "\"reverse-finish\" is not meaningful in the outermost frame");
    return NULL;
}

/* The latest stop in the past, and the breakpoints that made it. */
struct past_stop {
    uint64_t number;
    enum stop_kind kind;
    bool *hits;
    struct contents *afterwards; /* of a write: what it left */
};

static void remember(struct debugger *debugger, struct past_stop *stop)
{
    struct frame_view view;
    frame_view_open(&view, debugger, debugger->write.event.who, 0);
    for (size_t i = 0; i < debugger->breakpoints.count; i++) {
        const struct breakpoint *breakpoint = &debugger->breakpoints.items[i];
        stop->hits[i] = breakpoint->is_hit;
        contents_free(&stop->afterwards[i]);
        if (breakpoint->is_hit && stop->kind == STOPPED_AT_WRITE)
            value_contents(&breakpoint->touched, &view.environment, &stop->afterwards[i], NULL);
    }
    frame_view_close(&view);
}

static void find_last_stop(struct debugger *debugger, struct past_stop *stop)
{
    uint64_t end = present(debugger);
    struct goal goal = {.stop_on = STOP_ON_ALL, .replay_limit = debugger->timeline.now.number};
    motion_seek(debugger, 0);
    for (;;) {
        enum stop_kind kind = motion_run(debugger, &goal);
        uint64_t number =
            kind == STOPPED_AT_WRITE ? debugger->write.event.number : debugger->timeline.now.number;
        if (kind == STOPPED_AT_LIMIT || kind == STOPPED_AT_END || timeline_interrupted ||
            number >= end)
            return;
        stop->number = number;
        stop->kind = kind;
        remember(debugger, stop);
    }
}

/* As in gdb, a write is undone, so its old value is the one that it had stored. */
static const struct stop *return_to(struct debugger *debugger, struct past_stop *stop)
{
    if (!seek(debugger, stop->number))
        return interrupted(debugger);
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
    return stop_at_event(debugger, stop->kind, (struct position){0});
}

static const struct stop *return_to_start(struct debugger *debugger)
{
    struct goal goal = {.kind = GOAL_OPEN_ANY};
    if (!seek(debugger, 0))
        return interrupted(debugger);
    struct stop *stop = stop_at_event(debugger, motion_run(debugger, &goal), goal.from);
    stop->detail = DETAIL_START_OF_LAUNCH;
    return stop;
}

const struct stop *reverse_continue(struct debugger *debugger, struct error *error)
{
    if (!debugger_is_running(debugger, error))
        return NULL;
    const size_t count = debugger->breakpoints.count;
    struct past_stop past = {.hits = alloc_zeroed(count + 1, sizeof *past.hits),
                             .afterwards = alloc_zeroed(count + 1, sizeof *past.afterwards)};
    if (count && debugger->timeline.now.number)
        find_last_stop(debugger, &past);
    const struct stop *stop = past.number ? return_to(debugger, &past) : return_to_start(debugger);
    for (size_t i = 0; i < count; i++)
        contents_free(&past.afterwards[i]);
    free(past.afterwards);
    free(past.hits);
    return stop;
}

static bool is_other_access(void *context, const struct event *event)
{
    const struct race *race = context;
    const struct access_event *access = &event->access;
    return event->kind == EVENT_ACCESS && thread_id_equals(event->who, race->other) &&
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

const struct stop *reverse_other_access(struct debugger *debugger, struct error *error)
{
    struct race *race = &debugger->race;
    if (!debugger_is_running(debugger, error))
        return NULL;
    if (!race->event || race->past != timeline_past(&debugger->timeline, race->event)) {
        error_set(error, "no race has stopped this run of the launch");
        return NULL;
    }
    const uint64_t now = debugger->timeline.now.number;
    const bool returns = now == race->other_event;
    if (!race->other_event)
        race->other_event = find_other_access(debugger);
    if (!race->other_event) {
        error_set(error, "the other access was made in a way that the debugger cannot stop at");
        return seek(debugger, now) ? NULL : interrupted(debugger);
    }
    if (!seek(debugger, returns ? race->event : race->other_event))
        return interrupted(debugger);
    struct stop *stop = stop_at_event(debugger, STOPPED_AT_GOAL, (struct position){0});
    stop->detail = returns ? DETAIL_LATER_ACCESS : DETAIL_EARLIER_ACCESS;
    return stop;
}
