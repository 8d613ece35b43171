#include "repl/engine/breakpoints.h"

#include "base/alloc.h"
#include "repl/console/reply.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/sites.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct breakpoint *breakpoints_add(struct breakpoints *list, struct breakpoint breakpoint)
{
    breakpoint.number = ++list->made;
    breakpoint.is_enabled = true;
    memset(list->sites, 0, sizeof list->sites);
    list->items = alloc_resize(list->items, list->count + 1, sizeof breakpoint);
    list->items[list->count] = breakpoint;
    return &list->items[list->count++];
}

void breakpoints_remove(struct breakpoints *list, struct breakpoint *breakpoint)
{
    free(breakpoint->text);
    free(breakpoint->condition_text);
    expr_free(breakpoint->condition);
    text_free(&breakpoint->touched_indices);
    contents_free(&breakpoint->before);
    list->count--;
    memmove(breakpoint, breakpoint + 1,
            (list->items + list->count - breakpoint) * sizeof *breakpoint);
    memset(list->sites, 0, sizeof list->sites);
}

void breakpoints_free(struct breakpoints *list)
{
    while (list->count)
        breakpoints_remove(list, &list->items[list->count - 1]);
    free(list->items);
    list->items = NULL;
}

const char *breakpoint_title(const struct breakpoint *breakpoint)
{
    switch (breakpoint->kind) {
    case WATCH_WRITE:
        return "Watchpoint";
    case WATCH_READ:
        return "Read watchpoint";
    case WATCH_ACCESS:
        return "Access (read/write) watchpoint";
    default:
        return breakpoint->is_temporary ? "Temporary breakpoint" : "Breakpoint";
    }
}

bool breakpoint_is_at_site(const struct breakpoint *breakpoint, const struct cuemu_site *site)
{
    if (breakpoint->kind == BREAK_FUNCTION)
        return (site->flags & CUEMU_SITE_ENTRY) &&
               sites_function_matches(site->function, breakpoint->place.function);
    if (breakpoint->kind != BREAK_LINE || site->line != breakpoint->place.line || !site->file)
        return false;
    /* As in gdb, a `for` line and a statement of several lines stop once, where they begin. */
    if ((site->flags & CUEMU_SITE_LINE) && !sites_opens_line(site))
        return false;
    return strcmp(site->file, breakpoint->place.file) == 0 ||
           (strcmp(basename(site->file), basename(breakpoint->place.file)) == 0 &&
            sites_same_file(module_site_place(site), breakpoint->place));
}

static bool is_marked(struct breakpoints *list, const struct cuemu_site *site)
{
    size_t slot = (uintptr_t)site / sizeof *site % BREAKPOINT_SITE_CACHE;
    if (list->sites[slot].site != site) {
        list->sites[slot].site = site;
        list->sites[slot].is_marked = false;
        for (size_t i = 0; i < list->count; i++)
            list->sites[slot].is_marked |= breakpoint_is_at_site(&list->items[i], site);
    }
    return list->sites[slot].is_marked;
}

static bool watches(const struct breakpoint *watch, const struct event *event)
{
    const struct access_event *access = &event->access;
    if (!watch->type || event->kind != EVENT_ACCESS ||
        access->address >= watch->address + watch->type->size ||
        watch->address >= access->address + access->size)
        return false;
    if (watch->block != ANY_BLOCK && watch->block != event->who.block)
        return false;
    return watch->kind == WATCH_ACCESS ||
           access->kind != (watch->kind == WATCH_READ ? ACCESS_WRITE : ACCESS_READ);
}

bool breakpoints_may_cover(struct breakpoints *list, const struct event *event)
{
    if (!list->count)
        return false;
    if (event->opens_launch || (event->begins_line && is_marked(list, event->site)))
        return true;
    for (const struct breakpoint *breakpoint = list->items; breakpoint < list->items + list->count;
         breakpoint++)
        if (event->kind == EVENT_START ? event->opens_thread && breakpoint->kind == BREAK_FUNCTION
                                       : watches(breakpoint, event))
            return true;
    return false;
}

bool breakpoint_covers(const struct debugger *debugger, const struct breakpoint *breakpoint,
                       const struct event *event)
{
    if (!breakpoint->is_enabled)
        return false;
    if (breakpoint_is_watch(breakpoint))
        return watches(breakpoint, event);
    if (breakpoint->kind == BREAK_LAUNCH)
        return event->opens_launch &&
               (!breakpoint->launch || breakpoint->launch == debugger->launch_number);
    if (breakpoint->kind == BREAK_FUNCTION && event->kind == EVENT_START)
        return event->opens_thread &&
               sites_function_matches(debugger_config(debugger)->kernel->info->name,
                                      breakpoint->place.function);
    return event->begins_line && breakpoint_is_at_site(breakpoint, event->site);
}

static bool condition_holds(struct debugger *debugger, struct breakpoint *breakpoint,
                            struct thread_id who, bool speaks)
{
    struct viewpoint viewpoint;
    struct value value;
    struct error error;
    viewpoint_open(&viewpoint, debugger, who, 2);
    bool evaluated = expr_evaluate(breakpoint->condition, &viewpoint.environment, &value, &error) &&
                     value_load_single(&value, &viewpoint.environment, &error);
    viewpoint_close(&viewpoint);
    if (!evaluated && speaks)
        say("Error in testing the condition of breakpoint %u: %s.\n", breakpoint->number,
            error.message);
    if (evaluated && value.never_written && speaks && !breakpoint->has_warned) {
        breakpoint->has_warned = true;
        say("The condition of breakpoint %u counts as false where it reads a value that was never "
            "written.\n",
            breakpoint->number);
    }
    return !evaluated || (!value.never_written && value_is_true(&value));
}

bool breakpoint_triggers(struct debugger *debugger, struct breakpoint *breakpoint,
                         struct thread_id who, bool counts)
{
    if (breakpoint->condition && !condition_holds(debugger, breakpoint, who, counts))
        return false;
    if (!counts)
        return true;
    breakpoint->hits++;
    if (!breakpoint->ignores)
        return true;
    breakpoint->ignores--;
    return false;
}

void breakpoints_save(const struct breakpoints *list, struct text *out)
{
    static const char *const commands[] = {"break", "break", "break", "watch", "rwatch", "awatch"};
    for (const struct breakpoint *breakpoint = list->items; breakpoint < list->items + list->count;
         breakpoint++) {
        unsigned number = breakpoint->number;
        text_addf(out, "set next-breakpoint %u\n%s%s %s\n", number,
                  breakpoint->is_temporary ? "t" : "", commands[breakpoint->kind],
                  breakpoint->text);
        if (breakpoint->condition)
            text_addf(out, "condition %u %s\n", number, breakpoint->condition_text);
        if (breakpoint->ignores)
            text_addf(out, "ignore %u %" PRIu64 "\n", number, breakpoint->ignores);
        if (!breakpoint->is_enabled)
            text_addf(out, "disable %u\n", number);
    }
    text_addf(out, "set next-breakpoint %u\n", list->made + 1);
}
