#include "repl/engine/watch.h"

#include "base/alloc.h"
#include "memory/memory.h"
#include "memory/shared_address.h"
#include "repl/engine/frame_view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool check_watchable(struct frame_view *view, const struct value *value,
                            struct breakpoint *watch, struct error *error)
{
    struct region room;
    const struct region *region =
        value->home == VALUE_IN_MEMORY ? frame_view_region(view, value->address, &room) : NULL;
    if (!region || region->space == CUEMU_SPACE_LOCAL)
        return FAIL(error,
                    "'%s' is not in global or shared memory; watch what a pointer points to "
                    "(p[3], p[0]@16), or follow a local with `break LINE if CONDITION'",
                    watch->text);
    if (!value->type->size || !region_contains(region, value->address, value->type->size))
        return FAIL(error, "'%s' is outside %s, which has %" PRIu64 " bytes", watch->text,
                    region->name ? region->name : "its allocation", region->size);
    watch->is_shared = region->space == CUEMU_SPACE_SHARED;
    return true;
}

bool watch_resolve(struct debugger *debugger, struct breakpoint *watch, struct error *error)
{
    if (debugger_config(debugger)->kernel->module->is_plain)
        return FAIL(error, "watchpoints need a library that was built by `cuemu cc'");
    struct frame_view view;
    struct value value;
    frame_view_open_focus(&view, debugger);
    bool resolved = frame_view_evaluate(&view, watch->text, &value, error) &&
                    check_watchable(&view, &value, watch, error);
    if (resolved) {
        watch->type = value.type;
        watch->address = value.address;
        watch->block = watch->is_shared && view.thread
                           ? thread_shared_owner(view.thread, value.address)
                           : ANY_BLOCK;
    }
    frame_view_close(&view);
    return resolved;
}

void watch_enter_launch(struct debugger *debugger)
{
    struct breakpoints *list = &debugger->breakpoints;
    for (size_t i = 0; i < list->count; i++) {
        struct breakpoint *watch = &list->items[i];
        if (watch->type && watch->block != ANY_BLOCK) {
            debugger_notify(debugger,
                            "Watchpoint %u deleted, because its block's shared memory is gone.",
                            watch->number);
            breakpoints_remove(list, &list->items[i--]);
        } else if (breakpoint_is_watch(watch) && !watch->type) {
            watch_resolve(debugger, watch, NULL);
        }
    }
}

static void read_touched(struct debugger *debugger, const struct breakpoint *watch,
                         struct thread_id who, struct contents *contents)
{
    struct frame_view view;
    frame_view_open(&view, debugger, who, 0);
    value_contents(&watch->touched, &view.environment, contents, NULL);
    frame_view_close(&view);
}

void watch_note_access(struct debugger *debugger, struct breakpoint *watch)
{
    const struct event *event = &debugger->timeline.now;
    uint64_t first = event->access.address, last = first + event->access.size - 1;
    struct value *part = &watch->touched;
    /* A watch on every block's variable moves to the block that is touched. */
    *part = value_at(watch->type, address_in_rank(watch->address, address_rank(first)));
    text_free(&watch->touched_indices);
    while (part->type->kind == TYPE_ARRAY && first >= part->address) {
        uint64_t size = part->type->target->size, index = (first - part->address) / size;
        if (index != (last - part->address) / size)
            break;
        text_addf(&watch->touched_indices, "[%" PRIu64 "]", index);
        *part = value_at(part->type->target, part->address + index * size);
    }
    contents_free(&watch->before);
    read_touched(debugger, watch, event->who, &watch->before);
}

void watch_take_snapshot(struct debugger *debugger)
{
    struct write_snapshot *write = &debugger->write;
    const struct launch *launch = debugger->timeline.launch;
    write->is_pending = true;
    write->event = debugger->timeline.now;
    const struct thread *thread = timeline_thread(&debugger->timeline, write->event.who);
    frames_read(&write->frames, launch, thread, SIZE_MAX);
    write->stack_size = 0;
    if (!write->frames.count || !write->frames.items[0].scope)
        return;
    struct thread_view view;
    thread_view(thread, &view);
    write->stack_address = write->frames.items[0].registers.sp;
    size_t size = view.stack_high - write->stack_address;
    write->stack = alloc_resize(write->stack, size, 1);
    if (launch_peek(launch, thread, write->stack_address, write->stack, NULL, size))
        write->stack_size = size;
}

void watch_arm(struct debugger *debugger)
{
    const struct event *event = &debugger->timeline.now;
    if (event->kind != EVENT_ACCESS || event->access.kind == ACCESS_READ)
        return;
    bool any = false;
    for (size_t i = 0; i < debugger->breakpoints.count; i++) {
        struct breakpoint *watch = &debugger->breakpoints.items[i];
        watch->is_armed = breakpoint_is_watch(watch) && breakpoint_covers(debugger, watch, event);
        if (watch->is_armed)
            watch_note_access(debugger, watch);
        any |= watch->is_armed;
    }
    if (any)
        watch_take_snapshot(debugger);
}

static bool has_changed(struct debugger *debugger, const struct breakpoint *watch)
{
    struct contents now;
    read_touched(debugger, watch, debugger->write.event.who, &now);
    bool changed = now.bytes && watch->before.bytes &&
                   memcmp(now.bytes, watch->before.bytes, watch->touched.type->size) != 0;
    contents_free(&now);
    return changed;
}

bool watch_may_precede_store(const struct write_snapshot *write, const struct event *event)
{
    return thread_id_equals(event->who, write->event.who) &&
           (event->kind == EVENT_FINDING ||
            (event->kind == EVENT_ACCESS && event->access.kind == ACCESS_READ));
}

static bool may_be_undone(struct debugger *debugger)
{
    if (!watch_may_precede_store(&debugger->write, &debugger->timeline.now))
        return false;
    for (size_t i = 0; i < debugger->breakpoints.count; i++)
        if (debugger->breakpoints.items[i].is_armed &&
            has_changed(debugger, &debugger->breakpoints.items[i]))
            return false;
    return true;
}

bool watch_complete(struct debugger *debugger, bool counts)
{
    struct write_snapshot *write = &debugger->write;
    if (may_be_undone(debugger))
        return false;
    bool any = false;
    write->is_pending = false;
    write->is_shown = true;
    for (size_t i = 0; i < debugger->breakpoints.count; i++) {
        struct breakpoint *watch = &debugger->breakpoints.items[i];
        watch->is_hit = watch->is_armed && watch->is_enabled &&
                        breakpoint_triggers(debugger, watch, write->event.who, counts);
        watch->is_armed = false;
        any |= watch->is_hit;
    }
    write->is_shown = any;
    return any;
}

static char *format_touched(struct frame_view *view, const struct breakpoint *watch,
                            const struct contents *contents)
{
    struct text text = {0};
    if (contents->bytes)
        frame_view_format_contents(view, watch->touched.type, contents, 0, &text);
    else
        text_add(&text, "<too large to show>");
    return text_take(&text);
}

void watch_fill_hit(struct debugger *debugger, const struct breakpoint *watch, bool is_write,
                    struct hit *hit)
{
    struct frame_view view;
    struct contents now;
    frame_view_open_focus(&view, debugger);
    read_touched(debugger, watch, debugger->focus, &now);
    hit->expression = alloc_string(watch->text);
    hit->element = alloc_string(text_string(&watch->touched_indices));
    hit->old_value = is_write ? format_touched(&view, watch, &watch->before) : NULL;
    hit->value = format_touched(&view, watch, &now);
    contents_free(&now);
    frame_view_close(&view);
}

void watch_forget(struct debugger *debugger)
{
    debugger->write.is_pending = debugger->write.is_shown = false;
}
