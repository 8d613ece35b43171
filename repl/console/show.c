#include "repl/console/show.h"

#include "base/xyz.h"
#include "repl/engine/watch.h"
#include "runtime/state/printf_buffer.h"

#include <inttypes.h>

struct label stop_name_thread(const struct debugger *debugger, struct thread_id who)
{
    const struct launch_config *config = debugger_config(debugger);
    struct label label;
    snprintf(label.text, sizeof label.text, "block %.36s, thread %.36s",
             name_xyz(xyz_from_linear(who.block, config->grid)).text,
             name_xyz(xyz_from_linear(who.thread, config->block)).text);
    return label;
}

void stop_focus(struct debugger *debugger, struct thread_id who)
{
    if (!debugger->has_shown_focus && debugger_has_program(debugger))
        say("[Switching to launch %" PRIu64 ", %s]\n", debugger->launch_number,
            stop_name_thread(debugger, who).text);
    else if (!debugger->has_shown_focus || !same_thread(who, debugger->focus))
        say("[Switching to %s]\n", stop_name_thread(debugger, who).text);
    debugger->has_shown_focus = true;
    debugger->focus = who;
    debugger->frame_number = 0;
}

static void add_argument(struct viewpoint *viewpoint, const struct local *local, struct text *out)
{
    struct value value;
    struct binding binding = {0};
    text_addf(out, "%s%s=", out->length ? ", " : "", local->name);
    if (!names_lookup(viewpoint, local->name, &binding, &value, NULL))
        text_add(out, "<optimized out>");
    else if (!value_follow(&value, &viewpoint->environment, NULL) || !type_is_scalar(value.type) ||
             !viewpoint_format(viewpoint, &value, 0, out, NULL))
        text_add(out, "...");
}

void stop_show_frame(struct viewpoint *viewpoint, size_t index)
{
    const struct frame *selected = viewpoint->frame, *frame = &viewpoint->frames.items[index];
    struct text arguments = {0};
    viewpoint->frame = frame;
    for (size_t i = 0; frame->scope && i < frame->scope->local_count; i++)
        if (frame->scope->locals[i].is_parameter && !frame->scope->locals[i].is_hidden)
            add_argument(viewpoint, &frame->scope->locals[i], &arguments);
    viewpoint->frame = selected;
    say("%s (%s) at %s\n", frame->place.function ? frame->place.function : "??",
        text_string(&arguments), name_place(frame->place));
    text_free(&arguments);
}

static void show_frameless(const struct viewpoint *viewpoint)
{
    const struct debugger *debugger = viewpoint->debugger;
    struct thread_view view = {.state = THREAD_EXITED};
    if (viewpoint->thread)
        thread_view(viewpoint->thread, &view);
    if (debugger->timeline.now.kind == EVENT_START &&
        same_thread(debugger->timeline.now.who, viewpoint->who))
        say("%s () is about to start.\n", debugger_config(debugger)->kernel->info->name);
    else if (view.state == THREAD_NEW)
        say("The thread has not started; `step' runs on to its first line.\n");
    else if (view.state == THREAD_EXITED)
        say("The thread has exited; `reverse-step' goes back to its last line.\n");
    else
        say("The thread is at an unknown place.\n");
}

void stop_show_place(struct debugger *debugger, bool with_heading)
{
    struct viewpoint viewpoint;
    viewpoint_open_focus(&viewpoint, debugger);
    if (viewpoint.frame) {
        struct place place = viewpoint.frame->place;
        if (with_heading)
            stop_show_frame(&viewpoint, viewpoint.frame - viewpoint.frames.items);
        if (!say_source(place, place.line, place.line, NULL))
            say("%u\tin %s\n", place.line, place.file ? place.file : "an unknown file");
        debugger->listed = place;
        debugger->listed_first = 0;
    } else {
        show_frameless(&viewpoint);
    }
    viewpoint_close(&viewpoint);
}

/* One whose names are unknown here is left out, and one that fails otherwise says why. */
static void show_display(struct viewpoint *viewpoint, const struct display *display)
{
    struct expr *expr = expr_parse(display->text, &viewpoint->environment, NULL);
    if (expr && expr_check_names(expr, &viewpoint->environment, NULL)) {
        struct value value;
        struct error error;
        struct text text = {0};
        if (!expr_evaluate(expr, &viewpoint->environment, &value, &error) ||
            !viewpoint_format(viewpoint, &value, display->format, &text, &error))
            text_addf(&text, "<%s>", error.message);
        say("%u: ", display->number);
        if (display->format)
            say("/%c ", display->format);
        say("%s = %s\n", display->text, text_string(&text));
        text_free(&text);
    }
    expr_free(expr);
}

void stop_show_displays(struct debugger *debugger, unsigned first_number)
{
    struct viewpoint viewpoint;
    viewpoint_open_focus(&viewpoint, debugger);
    for (size_t i = 0; i < debugger->display_count; i++)
        if (debugger->displays[i].number >= first_number)
            show_display(&viewpoint, &debugger->displays[i]);
    viewpoint_close(&viewpoint);
}

static void report_hits(struct debugger *debugger, enum access_kind access)
{
    struct breakpoints *list = &debugger->breakpoints;
    bool is_named = false;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].is_hit && breakpoint_is_watch(&list->items[i]))
            watch_report(debugger, &list->items[i], access);
    for (size_t i = 0; i < list->count; i++) {
        struct breakpoint *breakpoint = &list->items[i];
        if (!breakpoint->is_hit || breakpoint_is_watch(breakpoint))
            continue;
        if (!is_named)
            say("%s %u, ", breakpoint_title(breakpoint), breakpoint->number);
        is_named = true;
        if (breakpoint->is_temporary)
            breakpoints_remove(list, &list->items[i--]);
    }
}

static void report_finding(struct debugger *debugger)
{
    const struct event *event = &debugger->timeline.now;
    const struct finding *finding = event->finding;
    const struct launch_config *config = debugger_config(debugger);
    say_finding(finding);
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
        say("`other' goes to the other access.\n");
        break;
    }
}

static void report_end(struct debugger *debugger)
{
    size_t count = launch_findings(debugger->timeline.launch)->count;
    say("[Launch %" PRIu64 " of %s has ended, with ", debugger->launch_number,
        debugger_config(debugger)->kernel->info->name);
    if (count)
        say("%zu finding%s]\n", count, text_plural(count));
    else
        say("no findings]\n");
    debugger->frame_number = 0;
    debugger->has_shown_focus = false;
}

static void report_blocked(struct debugger *debugger)
{
    if (motion_position(debugger, debugger->focus, 0).depth)
        say("The thread waits for others; move one of them, or `set scheduler-locking off'.\n");
}

static void advise_rebuild(struct debugger *debugger)
{
    if (debugger->timeline.has_lines || debugger->has_advised_rebuild)
        return;
    debugger->has_advised_rebuild = true;
    if (debugger_config(debugger)->kernel->module->is_plain)
        say("This library was built without the plugin, so a thread stops only at its start and at "
            "barriers.\nFor every line, and for watchpoints, build it with `cuemu cc'.\n");
    else
        say("This kernel is optimized, so a thread stops only at memory accesses and barriers,\n"
            "and an argument that it changes may show the value that it was launched with.\n"
            "For every line and every local, build it with `cuemu cc' and no -O flag.\n");
}

void stop_report(struct debugger *debugger, enum outcome outcome, struct position from)
{
    const struct event *event = outcome == OUTCOME_WRITE && debugger->write.is_shown
                                    ? &debugger->write.event
                                    : &debugger->timeline.now;
    struct thread_id was = debugger->focus;
    if (debugger_has_program(debugger))
        printf_buffer_flush();
    advise_rebuild(debugger);
    if (outcome == OUTCOME_END) {
        report_end(debugger);
        return;
    }
    if (outcome == OUTCOME_INTERRUPT) {
        debugger->has_answered_interrupt = true;
        say("\nInterrupted.\n");
    }
    if (outcome == OUTCOME_FINDING)
        report_finding(debugger);
    if (outcome != OUTCOME_GOAL)
        stop_focus(debugger, event->who);
    debugger->frame_number = 0;
    if (outcome == OUTCOME_BREAKPOINT || outcome == OUTCOME_WRITE)
        report_hits(debugger, outcome == OUTCOME_WRITE ? ACCESS_WRITE : ACCESS_READ);
    if (outcome == OUTCOME_BLOCKED)
        report_blocked(debugger);
    struct position now = motion_position(debugger, debugger->focus, 0);
    bool is_same_call =
        same_thread(was, debugger->focus) && now.depth == from.depth && now.call == from.call;
    stop_show_place(debugger,
                    (outcome != OUTCOME_GOAL && outcome != OUTCOME_BLOCKED) || !is_same_call);
    stop_show_displays(debugger, 0);
}
