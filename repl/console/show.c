#include "repl/console/show.h"

#include "repl/console/label.h"
#include "repl/console/reply.h"

#include <inttypes.h>

void show_focus_change(struct console *console)
{
    const struct debugger *debugger = console->debugger;
    const struct label name = label_thread(debugger, debugger->focus);
    if (!console->has_shown_focus && debugger_has_program(debugger))
        reply("[Switching to launch %" PRIu64 ", %s]\n", debugger->launch_number, name.text);
    else if (!console->has_shown_focus || !thread_id_equals(debugger->focus, console->shown_focus))
        reply("[Switching to %s]\n", name.text);
    console->has_shown_focus = true;
    console->shown_focus = debugger->focus;
}

static void add_argument(struct frame_view *view, const struct local *local, struct text *out)
{
    struct value value;
    struct binding binding = {0};
    text_addf(out, "%s%s=", out->length ? ", " : "", local->name);
    if (!names_lookup(view, local->name, &binding, &value, NULL))
        text_add(out, "<optimized out>");
    else if (!value_follow(&value, &view->environment, NULL) || !type_is_scalar(value.type) ||
             !frame_view_format(view, &value, 0, out, NULL))
        text_add(out, "...");
}

void show_frame(struct frame_view *view, size_t index)
{
    const struct frame *selected = view->frame, *frame = &view->frames.items[index];
    struct text arguments = {0};
    view->frame = frame;
    for (size_t i = 0; frame->scope && i < frame->scope->local_count; i++)
        if (frame->scope->locals[i].is_parameter && !frame->scope->locals[i].is_hidden)
            add_argument(view, &frame->scope->locals[i], &arguments);
    view->frame = selected;
    reply("%s (%s) at %s\n", frame->place.function ? frame->place.function : "??",
          text_string(&arguments), label_place(frame->place));
    text_free(&arguments);
}

static void show_frameless(const struct frame_view *view)
{
    const struct debugger *debugger = view->debugger;
    const enum thread_state state = timeline_thread_state(&debugger->timeline, view->who);
    if (debugger->timeline.now.kind == EVENT_START &&
        thread_id_equals(debugger->timeline.now.who, view->who))
        reply("%s () is about to start.\n", debugger_config(debugger)->kernel->info->name);
    else if (state == THREAD_NEW)
        reply("The thread has not started; `step' runs on to its first line.\n");
    else if (state == THREAD_EXITED)
        reply("The thread has exited; `reverse-step' goes back to its last line.\n");
    else
        reply("The thread is at an unknown place.\n");
}

void show_place(struct console *console, bool with_heading)
{
    struct frame_view view;
    frame_view_open_focus(&view, console->debugger);
    if (view.frame) {
        struct place place = view.frame->place;
        if (with_heading)
            show_frame(&view, view.frame - view.frames.items);
        if (!reply_source(place, place.line, place.line, NULL))
            reply("%u\tin %s\n", place.line, place.file ? place.file : "an unknown file");
        console->listed = place;
        console->listed_first = 0;
    } else {
        show_frameless(&view);
    }
    frame_view_close(&view);
}

/* One whose names are unknown here is left out, and one that fails otherwise says why. */
static void show_display(struct frame_view *view, const struct display *display)
{
    struct expr *expr = expr_parse(display->text, &view->environment, NULL);
    if (expr && expr_check_names(expr, &view->environment, NULL)) {
        struct value value;
        struct error error;
        struct text text = {0};
        if (!expr_evaluate(expr, &view->environment, &value, &error) ||
            !frame_view_format(view, &value, display->format, &text, &error))
            text_addf(&text, "<%s>", error.message);
        reply("%u: ", display->number);
        if (display->format)
            reply("/%c ", display->format);
        reply("%s = %s\n", display->text, text_string(&text));
        text_free(&text);
    }
    expr_free(expr);
}

void show_displays(struct console *console, unsigned first_number)
{
    struct frame_view view;
    frame_view_open_focus(&view, console->debugger);
    for (size_t i = 0; i < console->display_count; i++)
        if (console->displays[i].number >= first_number)
            show_display(&view, &console->displays[i]);
    frame_view_close(&view);
}

void show_value(struct debugger *debugger, const struct type *type, struct contents contents,
                char format)
{
    struct frame_view view;
    struct text text = {0};
    frame_view_open_focus(&view, debugger);
    if (type->kind == TYPE_POINTER && !format && !type->target->is_character && contents.written[0])
        text_addf(&text, "(%s) ", type->name);
    frame_view_format_contents(&view, type, &contents, format, &text);
    reply("$%zu = %s\n", history_add(&debugger->history, type, contents), text_string(&text));
    text_free(&text);
    frame_view_close(&view);
}
