/* cmd_stack.c - the commands about the focused thread's frames, their variables and their source.
 */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "repl/console/show.h"
#include "repl/engine/sites.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_LINES = 10 };

static bool open_with_frame(struct viewpoint *viewpoint, struct debugger *debugger,
                            struct error *error)
{
    if (!debugger_is_running(debugger, error))
        return false;
    viewpoint_open_focus(viewpoint, debugger);
    if (viewpoint->frame)
        return true;
    viewpoint_close(viewpoint);
    return FAIL(error, "no stack: the focused thread has not started, or has exited");
}

static void show_locals(struct viewpoint *viewpoint, bool parameters, const char *indent)
{
    const struct scope *scope = viewpoint->frame->scope;
    size_t shown = 0;
    for (size_t i = 0; scope && i < scope->local_count; i++) {
        const struct local *local = &scope->locals[i];
        struct binding binding = {0};
        struct value value;
        struct text text = {0};
        if (local->is_parameter != parameters || local->is_hidden)
            continue;
        if (!(parameters ? names_lookup(viewpoint, local->name, &binding, &value, NULL)
                         : names_local_value(viewpoint, local, &value, NULL)))
            text_add(&text, "<optimized out>");
        else if (!value_follow(&value, &viewpoint->environment, NULL) ||
                 !viewpoint_format(viewpoint, &value, 0, &text, NULL))
            text_add(&text, value.never_written ? "<never written>" : "<unreadable>");
        say("%s%s = %s\n", indent, local->name, text_string(&text));
        text_free(&text);
        shown++;
    }
    if (!scope)
        say("%sNo debug information; build with -g.\n", indent);
    else if (!shown)
        say("%sNo %s.\n", indent, parameters ? "arguments" : "locals");
}

static bool list_variables(struct debugger *debugger, const char *arguments, bool parameters,
                           struct error *error)
{
    struct viewpoint viewpoint;
    if (!command_takes_nothing(arguments, error) || !open_with_frame(&viewpoint, debugger, error))
        return false;
    show_locals(&viewpoint, parameters, "");
    viewpoint_close(&viewpoint);
    return true;
}

bool info_locals(struct debugger *debugger, const char *arguments, struct error *error)
{
    return list_variables(debugger, arguments, false, error);
}

bool info_args(struct debugger *debugger, const char *arguments, struct error *error)
{
    struct viewpoint viewpoint;
    viewpoint_open_focus(&viewpoint, debugger);
    const struct cuemu_kernel *kernel = debugger->timeline.launch && !viewpoint.frame
                                            ? debugger_config(debugger)->kernel->info
                                            : NULL;
    for (unsigned i = 0; kernel && i < kernel->parameter_count; i++) {
        struct value value;
        struct text text = {0};
        if (kernel->parameters[i].name && names_argument_value(&viewpoint, i, &value, NULL) &&
            viewpoint_format(&viewpoint, &value, 0, &text, NULL))
            say("%s = %s\n", kernel->parameters[i].name, text_string(&text));
        text_free(&text);
    }
    viewpoint_close(&viewpoint);
    return kernel || list_variables(debugger, arguments, true, error);
}

static void show_host_frame(size_t number, struct place place)
{
    say("#%-3zu%s%sat %s, in host code\n", number, place.function ? place.function : "launched ",
        place.function ? " () " : "", name_place(place));
}

bool command_backtrace(struct debugger *debugger, const char *arguments, struct error *error)
{
    const struct finding *finding = debugger->host_finding;
    bool full = command_accept(&arguments, "full");
    uint64_t limit = UINT64_MAX;
    struct viewpoint viewpoint;
    if (*arguments && !command_count(arguments, &limit, error))
        return false;
    for (size_t i = 0; finding && i <= finding->caller_count && i < limit; i++)
        show_host_frame(i, i ? finding->callers[i - 1] : finding->place);
    if (finding || !open_with_frame(&viewpoint, debugger, error))
        return finding != NULL;
    size_t count = viewpoint.frames.count;
    for (size_t i = 0; i < count && i < limit && !timeline_interrupted; i++) {
        say("#%-3zu", i);
        stop_show_frame(&viewpoint, i);
        viewpoint.frame = &viewpoint.frames.items[i];
        if (full)
            show_locals(&viewpoint, false, "        ");
    }
    if (limit < count)
        say("(More stack frames follow...)\n");
    else if (debugger_config(debugger)->place.file && limit > count)
        show_host_frame(count, debugger_config(debugger)->place);
    viewpoint_close(&viewpoint);
    return true;
}

static bool count_frames(struct debugger *debugger, size_t *count, struct error *error)
{
    struct viewpoint viewpoint;
    if (!open_with_frame(&viewpoint, debugger, error))
        return false;
    *count = viewpoint.frames.count;
    viewpoint_close(&viewpoint);
    return true;
}

static bool select_frame(struct debugger *debugger, size_t number)
{
    debugger->frame_number = number;
    say("#%-3zu", number);
    stop_show_place(debugger, true);
    return true;
}

bool command_frame(struct debugger *debugger, const char *arguments, struct error *error)
{
    size_t count;
    uint64_t number = debugger->frame_number;
    return count_frames(debugger, &count, error) &&
           (!*arguments ||
            options_parse_number("`frame'", arguments, 0, count - 1, &number, error)) &&
           select_frame(debugger, number);
}

bool command_up(struct debugger *debugger, const char *arguments, struct error *error)
{
    size_t count;
    uint64_t levels;
    if (!command_count(arguments, &levels, error) || !count_frames(debugger, &count, error))
        return false;
    size_t room = count - 1 - debugger->frame_number;
    if (!room)
        return FAIL(error, "the kernel's frame is selected; you can't go up");
    return select_frame(debugger, debugger->frame_number + (levels < room ? levels : room));
}

bool command_down(struct debugger *debugger, const char *arguments, struct error *error)
{
    size_t count, room = debugger->frame_number;
    uint64_t levels;
    if (!command_count(arguments, &levels, error) || !count_frames(debugger, &count, error))
        return false;
    if (!room)
        return FAIL(error, "the innermost frame is selected; you can't go down");
    return select_frame(debugger, room - (levels < room ? levels : room));
}

static unsigned lines_before(unsigned line, unsigned count)
{
    return line > count ? line - count : 1;
}

static bool list_lines(struct debugger *debugger, struct place place, unsigned first, unsigned last,
                       struct error *error)
{
    place.line = say_source(place, first, last, error);
    if (!place.line)
        return false;
    debugger->listed = place;
    debugger->listed_first = first;
    return true;
}

static bool list_range(struct debugger *debugger, const char *arguments, const char *comma,
                       struct error *error)
{
    char *location = alloc_format("%.*s", (int)(comma - arguments), arguments);
    const char *end = comma + 1 + strspn(comma + 1, " \t");
    struct place place;
    uint64_t last = 0;
    bool valid =
        sites_resolve(debugger, location, &place, error) &&
        (!*end || options_parse_number("the last line", end, place.line, UINT_MAX, &last, error));
    free(location);
    return valid && list_lines(debugger, place, place.line,
                               last ? last : place.line + LIST_LINES - 1, error);
}

bool command_list(struct debugger *debugger, const char *arguments, struct error *error)
{
    struct place place = debugger->listed;
    const char *comma = strrchr(arguments, ',');
    if (comma && !strchr(comma, '>'))
        return list_range(debugger, arguments, comma, error);
    if (strcmp(arguments, "-") == 0) {
        unsigned first = debugger->listed_first ? debugger->listed_first : place.line;
        return first > 1
                   ? list_lines(debugger, place, lines_before(first, LIST_LINES), first - 1, error)
                   : FAIL(error, "already at the start of the file");
    }
    if (!*arguments && debugger->listed_first)
        return list_lines(debugger, place, place.line + 1, place.line + LIST_LINES, error);
    if ((*arguments || !place.file) &&
        !sites_resolve(debugger, strcmp(arguments, ".") == 0 ? "" : arguments, &place, error))
        return false;
    unsigned first = lines_before(place.line, LIST_LINES / 2);
    return list_lines(debugger, place, first, first + LIST_LINES - 1, error);
}
