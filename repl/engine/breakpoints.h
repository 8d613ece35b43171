/* breakpoints.h - the list of breakpoints and watchpoints, and which events concern them. */
#ifndef CUEMU_REPL_ENGINE_BREAKPOINTS_H
#define CUEMU_REPL_ENGINE_BREAKPOINTS_H

#include "base/text.h"
#include "repl/engine/timeline.h"
#include "repl/expr/expr.h"

#define ANY_BLOCK UINT64_MAX

struct debugger;

enum breakpoint_kind {
    BREAK_LINE,
    BREAK_FUNCTION,
    BREAK_LAUNCH,
    WATCH_WRITE,
    WATCH_READ,
    WATCH_ACCESS,
};

struct breakpoint {
    unsigned number;
    enum breakpoint_kind kind;
    bool is_enabled, is_temporary;
    char *text; /* a location that means the same anywhere, or the watched expression */
    struct place place;
    uint64_t launch; /* 0: every one */
    char *condition_text;
    struct expr *condition;
    uint64_t hits, ignores;
    bool has_warned; /* that its condition read what was never written */
    bool is_hit;     /* by the stop that is being reported */

    const struct type *type; /* of what is watched; NULL until a launch gives the text a meaning */
    uint64_t address;
    uint64_t block; /* whose shared memory it is in, or ANY_BLOCK */
    bool is_shared;
    bool is_armed; /* a write to it is under way */

    /* The part of the value that the latest access touched. */
    struct value touched;
    struct text touched_indices;
    struct contents before;
};

enum { BREAKPOINT_SITE_CACHE = 1024 };

/* Start from {0}. */
struct breakpoints {
    struct breakpoint *items;
    size_t count;
    unsigned made;
    struct {
        const struct cuemu_site *site;
        bool is_marked;
    } sites[BREAKPOINT_SITE_CACHE];
};

/* Pointers to breakpoints last until the next of these calls. */
struct breakpoint *breakpoints_add(struct breakpoints *list, struct breakpoint breakpoint);
void breakpoints_remove(struct breakpoints *list, struct breakpoint *breakpoint);
void breakpoints_free(struct breakpoints *list);

static inline bool breakpoint_is_watch(const struct breakpoint *breakpoint)
{
    return breakpoint->kind == WATCH_WRITE || breakpoint->kind == WATCH_READ ||
           breakpoint->kind == WATCH_ACCESS;
}

/* Sets the kind, the place and the text, which the caller frees unless the breakpoint is added.
 * The location and `listed` are those of sites_resolve. */
bool breakpoint_locate(struct debugger *debugger, const char *location, struct place listed,
                       struct breakpoint *breakpoint, struct error *error);

/* Whether the site is where a breakpoint on a line or a function stops. */
bool breakpoint_is_at_site(const struct breakpoint *breakpoint, const struct cuemu_site *site);

/* Quick, and true at least for every event that breakpoint_covers. */
bool breakpoints_may_cover(struct breakpoints *list, const struct event *event);

/* Whether it is enabled and the event is at its place, whatever its condition says. */
bool breakpoint_covers(const struct debugger *debugger, const struct breakpoint *breakpoint,
                       const struct event *event);

/* Evaluates the condition in that thread and, if `counts`, counts the hit against `ignore`. A
 * condition that fails is reported and stops, as in gdb. */
bool breakpoint_triggers(struct debugger *debugger, struct breakpoint *breakpoint,
                         struct thread_id who, bool counts);

#endif
