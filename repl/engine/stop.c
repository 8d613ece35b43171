#include "repl/engine/stop.h"

#include "base/alloc.h"
#include "base/xyz.h"
#include "repl/engine/motion.h"
#include "repl/engine/watch.h"

#include <stdlib.h>

void stop_free(struct stop *stop)
{
    for (size_t i = 0; i < stop->hit_count; i++) {
        free(stop->hits[i].expression);
        free(stop->hits[i].element);
        free(stop->hits[i].old_value);
        free(stop->hits[i].value);
    }
    free(stop->hits);
    contents_free(&stop->returned);
}

struct stop *stop_without_thread(struct debugger *debugger, enum stop_kind kind)
{
    stop_free(&debugger->stop);
    debugger->stop = (struct stop){.kind = kind};
    return &debugger->stop;
}

static void collect_hits(struct debugger *debugger, struct stop *stop)
{
    struct breakpoints *list = &debugger->breakpoints;
    for (size_t i = 0; i < list->count; i++) {
        const struct breakpoint *breakpoint = &list->items[i];
        if (!breakpoint->is_hit)
            continue;
        struct hit *hit = APPEND(stop->hits, stop->hit_count);
        *hit = (struct hit){.number = breakpoint->number,
                            .kind = breakpoint->kind,
                            .is_temporary = breakpoint->is_temporary};
        if (breakpoint_is_watch(breakpoint))
            watch_fill_hit(debugger, breakpoint, stop->kind == STOPPED_AT_WRITE, hit);
        else if (breakpoint->is_temporary)
            breakpoints_remove(list, &list->items[i--]);
    }
}

/* False unless the current event is a race whose other thread is known. */
static bool remember_race(struct debugger *debugger)
{
    const struct event *event = &debugger->timeline.now;
    const struct finding *finding = event->finding;
    const struct launch_config *config = debugger_config(debugger);
    for (size_t i = 0; finding->kind == FINDING_RACE && i < finding->related_count; i++) {
        const struct related *other = &finding->related[i];
        if (!other->has_thread)
            continue;
        debugger->race = (struct race){
            .event = event->number,
            .past = timeline_past(&debugger->timeline, event->number),
            .other = {xyz_to_linear(other->block, config->grid),
                      xyz_to_linear(other->thread, config->block)},
            .stamp = other->stamp,
            .address = finding->address,
            .size = finding->size,
        };
        return true;
    }
    return false;
}

static struct stop *stop_in(struct debugger *debugger, enum stop_kind kind, struct thread_id who,
                            struct position from)
{
    struct stop *stop = stop_without_thread(debugger, kind);
    debugger->frame_number = 0;
    if (kind == STOPPED_AT_END)
        return stop;
    stop->thread = who;
    stop->position = motion_position(debugger, who, 0);
    stop->is_same_call = thread_id_equals(who, debugger->focus) &&
                         stop->position.depth == from.depth && stop->position.call == from.call;
    debugger->focus = who;
    if (kind == STOPPED_AT_FINDING) {
        stop->finding = debugger->timeline.now.finding;
        stop->has_other_access = remember_race(debugger);
    }
    if (kind == STOPPED_AT_BREAKPOINT || kind == STOPPED_AT_WRITE)
        collect_hits(debugger, stop);
    return stop;
}

struct stop *stop_at_event(struct debugger *debugger, enum stop_kind kind, struct position from)
{
    const struct write_snapshot *write = &debugger->write;
    const bool is_after_write = kind == STOPPED_AT_WRITE && write->is_shown;
    return stop_in(debugger, kind, is_after_write ? write->event.who : debugger->timeline.now.who,
                   from);
}

struct stop *stop_keeping_focus(struct debugger *debugger, enum stop_kind kind,
                                struct position from)
{
    return kind == STOPPED_AT_GOAL ? stop_in(debugger, kind, debugger->focus, from)
                                   : stop_at_event(debugger, kind, from);
}
