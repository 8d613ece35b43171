#include "repl/engine/breakpoints.h"

#include "base/alloc.h"
#include "base/cxx_name.h"
#include "memory/shared_address.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/sites.h"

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

bool breakpoint_locate(struct debugger *debugger, const char *location, struct place listed,
                       struct breakpoint *breakpoint, struct error *error)
{
    struct place *place = &breakpoint->place;
    if (!sites_resolve(debugger, location, listed, place, error) ||
        (!place->function && !sites_find_code(debugger, place, error)))
        return false;
    breakpoint->kind = place->function ? BREAK_FUNCTION : BREAK_LINE;
    breakpoint->text = place->function ? alloc_string(place->function)
                                       : alloc_format("%s:%u", place->file, place->line);
    return true;
}

bool breakpoint_is_at_site(const struct breakpoint *breakpoint, const struct cuemu_site *site)
{
    if (breakpoint->kind == BREAK_FUNCTION)
        return (site->flags & CUEMU_SITE_ENTRY) &&
               cxx_name_fit(site->function, breakpoint->place.function) != NAME_FIT_NONE;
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
    const uint64_t address = address_in_rank(access->address, address_rank(watch->address));
    if (!watch->type || event->kind != EVENT_ACCESS ||
        address >= watch->address + watch->type->size || watch->address >= address + access->size)
        return false;
    if (watch->block != ANY_BLOCK && watch->block != event->owner)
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
        return event->opens_thread && cxx_name_fit(debugger_config(debugger)->kernel->info->name,
                                                   breakpoint->place.function) != NAME_FIT_NONE;
    return event->begins_line && breakpoint_is_at_site(breakpoint, event->site);
}

static bool condition_holds(struct debugger *debugger, struct breakpoint *breakpoint,
                            struct thread_id who, bool notifies)
{
    struct frame_view view;
    struct value value;
    struct error error;
    frame_view_open(&view, debugger, who, 2);
    bool evaluated = expr_evaluate(breakpoint->condition, &view.environment, &value, &error) &&
                     value_load_single(&value, &view.environment, &error);
    frame_view_close(&view);
    if (!evaluated && notifies)
        debugger_notify(debugger, "Error in testing the condition of breakpoint %u: %s.",
                        breakpoint->number, error.message);
    if (evaluated && value.never_written && notifies && !breakpoint->has_warned) {
        breakpoint->has_warned = true;
        debugger_notify(debugger,
                        "The condition of breakpoint %u counts as false where it reads a value "
                        "that was never written.",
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
