/* cmd_stack.c - the commands about the focused thread's frames, variables and source. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "repl/console/label.h"
#include "repl/console/reply.h"
#include "repl/console/show.h"
#include "repl/engine/sites.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_LINES = 10 };

static bool open_with_frame(struct frame_view *view, struct debugger *debugger, struct error *error)
{
    if (!debugger_is_running(debugger, error))
        return false;
    frame_view_open_focus(view, debugger);
    if (view->frame)
        return true;
    frame_view_close(view);
    return FAIL(error, "no stack: the focused thread has not started, or has exited");
}

static void show_locals(struct frame_view *view, bool parameters, const char *indent)
{
    const struct scope *scope = view->frame->scope;
    size_t shown = 0;
    for (size_t i = 0; scope && i < scope->local_count; i++) {
        const struct local *local = &scope->locals[i];
        struct binding binding = {0};
        struct value value;
        struct text text = {0};
        if (local->is_parameter != parameters || local->is_hidden)
            continue;
        if (!(parameters ? names_lookup(view, local->name, &binding, &value, NULL)
                         : names_local_value(view, local, &value, NULL)))
            text_add(&text, "<optimized out>");
        else if (!value_follow(&value, &view->environment, NULL) ||
                 !frame_view_format(view, &value, 0, &text, NULL))
            text_add(&text, value.never_written ? "<never written>" : "<unreadable>");
        reply("%s%s = %s\n", indent, local->name, text_string(&text));
        text_free(&text);
        shown++;
    }
    if (!scope)
        reply("%sNo debug information; build with -g.\n", indent);
    else if (!shown)
        reply("%sNo %s.\n", indent, parameters ? "arguments" : "locals");
}

static bool list_variables(struct debugger *debugger, const char *arguments, bool parameters,
                           struct error *error)
{
    struct frame_view view;
    if (!command_takes_nothing(arguments, error) || !open_with_frame(&view, debugger, error))
        return false;
    show_locals(&view, parameters, "");
    frame_view_close(&view);
    return true;
}

bool command_info_locals(struct console *console, const char *arguments, struct error *error)
{
    return list_variables(console->debugger, arguments, false, error);
}

bool command_info_args(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    struct frame_view view;
    frame_view_open_focus(&view, debugger);
    const struct cuemu_kernel *kernel =
        debugger->timeline.launch && !view.frame ? debugger_config(debugger)->kernel->info : NULL;
    for (unsigned i = 0; kernel && i < kernel->parameter_count; i++) {
        struct value value;
        struct text text = {0};
        if (kernel->parameters[i].name && names_argument_value(&view, i, &value, NULL) &&
            frame_view_format(&view, &value, 0, &text, NULL))
            reply("%s = %s\n", kernel->parameters[i].name, text_string(&text));
        text_free(&text);
    }
    frame_view_close(&view);
    return kernel || list_variables(debugger, arguments, true, error);
}

static void show_host_frame(size_t number, struct place place)
{
    reply("#%-3zu%s%sat %s, in host code\n", number, place.function ? place.function : "launched ",
          place.function ? " () " : "", label_place(place));
}

bool command_backtrace(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    const struct finding *finding =
        debugger->stop.kind == STOPPED_AT_HOST_FINDING ? debugger->stop.finding : NULL;
    bool full = command_accept(&arguments, "full");
    uint64_t limit = UINT64_MAX;
    struct frame_view view;
    if (*arguments && !command_count(arguments, &limit, error))
        return false;
    for (size_t i = 0; finding && i <= finding->caller_count && i < limit; i++)
        show_host_frame(i, i ? finding->callers[i - 1] : finding->place);
    if (finding || !open_with_frame(&view, debugger, error))
        return finding != NULL;
    size_t count = view.frames.count;
    for (size_t i = 0; i < count && i < limit && !timeline_interrupted; i++) {
        reply("#%-3zu", i);
        show_frame(&view, i);
        view.frame = &view.frames.items[i];
        if (full)
            show_locals(&view, false, "        ");
    }
    if (limit < count)
        reply("(More stack frames follow...)\n");
    else if (debugger_config(debugger)->place.file && limit > count)
        show_host_frame(count, debugger_config(debugger)->place);
    frame_view_close(&view);
    return true;
}

static bool count_frames(struct debugger *debugger, size_t *count, struct error *error)
{
    struct frame_view view;
    if (!open_with_frame(&view, debugger, error))
        return false;
    *count = view.frames.count;
    frame_view_close(&view);
    return true;
}

static bool select_frame(struct console *console, size_t number)
{
    console->debugger->frame_number = number;
    reply("#%-3zu", number);
    show_place(console, true);
    return true;
}

bool command_frame(struct console *console, const char *arguments, struct error *error)
{
    size_t count;
    uint64_t number = console->debugger->frame_number;
    return count_frames(console->debugger, &count, error) &&
           (!*arguments ||
            flags_parse_number("`frame'", arguments, 0, count - 1, &number, error)) &&
           select_frame(console, number);
}

bool command_up(struct console *console, const char *arguments, struct error *error)
{
    struct debugger *debugger = console->debugger;
    size_t count;
    uint64_t levels;
    if (!command_count(arguments, &levels, error) || !count_frames(debugger, &count, error))
        return false;
    size_t room = count - 1 - debugger->frame_number;
    if (!room)
        return FAIL(error, "the kernel's frame is selected; you can't go up");
    return select_frame(console, debugger->frame_number + (levels < room ? levels : room));
}

bool command_down(struct console *console, const char *arguments, struct error *error)
{
    size_t count, room = console->debugger->frame_number;
    uint64_t levels;
    if (!command_count(arguments, &levels, error) ||
        !count_frames(console->debugger, &count, error))
        return false;
    if (!room)
        return FAIL(error, "the innermost frame is selected; you can't go down");
    return select_frame(console, room - (levels < room ? levels : room));
}

static unsigned lines_before(unsigned line, unsigned count)
{
    return line > count ? line - count : 1;
}

static bool list_lines(struct console *console, struct place place, unsigned first, unsigned last,
                       struct error *error)
{
    place.line = reply_source(place, first, last, error);
    if (!place.line)
        return false;
    console->listed = place;
    console->listed_first = first;
    return true;
}

static bool list_range(struct console *console, const char *arguments, const char *comma,
                       struct error *error)
{
    char *location = alloc_format("%.*s", (int)(comma - arguments), arguments);
    const char *end = comma + 1 + strspn(comma + 1, " \t");
    struct place place;
    uint64_t last = 0;
    bool valid =
        sites_resolve(console->debugger, location, console->listed, &place, error) &&
        (!*end || flags_parse_number("the last line", end, place.line, UINT_MAX, &last, error));
    free(location);
    return valid &&
           list_lines(console, place, place.line, last ? last : place.line + LIST_LINES - 1, error);
}

bool command_list(struct console *console, const char *arguments, struct error *error)
{
    struct place place = console->listed;
    const char *comma = strrchr(arguments, ',');
    if (comma && !strchr(comma, '>'))
        return list_range(console, arguments, comma, error);
    if (strcmp(arguments, "-") == 0) {
        unsigned first = console->listed_first ? console->listed_first : place.line;
        return first > 1
                   ? list_lines(console, place, lines_before(first, LIST_LINES), first - 1, error)
                   : FAIL(error, "already at the start of the file");
    }
    if (!*arguments && console->listed_first)
        return list_lines(console, place, place.line + 1, place.line + LIST_LINES, error);
    if ((*arguments || !place.file) &&
        !sites_resolve(console->debugger, strcmp(arguments, ".") == 0 ? "" : arguments,
                       console->listed, &place, error))
        return false;
    unsigned first = lines_before(place.line, LIST_LINES / 2);
    return list_lines(console, place, first, first + LIST_LINES - 1, error);
}
