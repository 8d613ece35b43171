/* cmd_break.c - the commands that set, change and list breakpoints and watchpoints. */
#include "repl/console/commands.h"

#include "base/alloc.h"
#include "repl/console/label.h"
#include "repl/console/reply.h"
#include "repl/engine/condition.h"
#include "repl/engine/frame_view.h"
#include "repl/engine/watch.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Returns what comes before the word "if", to be freed, and points *condition after it. */
static char *split_at_if(const char *arguments, const char **condition)
{
    const char *at = arguments;
    while (*at && !((at == arguments || isspace((unsigned char)at[-1])) &&
                    strncmp(at, "if", 2) == 0 && strchr(" \t(", at[2])))
        at++;
    *condition = *at ? at + 2 + strspn(at + 2, " \t") : NULL;
    while (at > arguments && isspace((unsigned char)at[-1]))
        at--;
    return alloc_format("%.*s", (int)(at - arguments), arguments);
}

static bool locate(struct console *console, const char *location, struct breakpoint *breakpoint,
                   struct error *error)
{
    if (command_accept(&location, "launch")) {
        breakpoint->kind = BREAK_LAUNCH;
        if (*location && !command_count(location, &breakpoint->launch, error))
            return false;
        if (breakpoint->launch > 1 && !debugger_has_program(console->debugger))
            return FAIL(error, "a kernel that is run by itself has only one launch");
        breakpoint->text = alloc_format("launch%s%s", *location ? " " : "", location);
        return true;
    }
    return breakpoint_locate(console->debugger, location, console->listed, breakpoint, error);
}

static bool add_breakpoint(struct console *console, const char *arguments, bool is_temporary,
                           struct error *error)
{
    const char *condition;
    char *location = split_at_if(arguments, &condition);
    struct breakpoint made = {.is_temporary = is_temporary};
    bool valid = locate(console, location, &made, error) &&
                 condition_set(console->debugger, &made, condition, error);
    free(location);
    if (!valid) {
        free(made.text);
        return false;
    }
    const struct breakpoint *added = breakpoints_add(&console->debugger->breakpoints, made);
    reply("%s %u at ", label_breakpoint_kind(added->kind, added->is_temporary), added->number);
    if (added->kind == BREAK_FUNCTION)
        reply("%s: %s.\n", added->text, label_place(added->place));
    else
        reply("%s.\n",
              added->kind == BREAK_LAUNCH && !added->launch ? "every launch" : added->text);
    return true;
}

bool command_break(struct console *console, const char *arguments, struct error *error)
{
    return add_breakpoint(console, arguments, false, error);
}

bool command_tbreak(struct console *console, const char *arguments, struct error *error)
{
    return add_breakpoint(console, arguments, true, error);
}

static void show_watched(const struct debugger *debugger, const struct breakpoint *watch)
{
    reply("%s", watch->text);
    if (!watch->type)
        reply(", pending until a launch gives it a meaning");
    else if (watch->is_shared && watch->block == ANY_BLOCK)
        reply(", in every block");
    else if (watch->is_shared && debugger->timeline.launch)
        reply(", in block %s",
              label_range(watch->block, watch->block, debugger_config(debugger)->grid).text);
    reply("\n");
}

static bool add_watchpoint(struct debugger *debugger, const char *arguments,
                           enum breakpoint_kind kind, struct error *error)
{
    const char *condition;
    if (!command_accept(&arguments, "-l"))
        command_accept(&arguments, "-location");
    struct breakpoint made = {.kind = kind, .text = split_at_if(arguments, &condition)};
    struct expr *expr = frame_view_parse_in_focus(debugger, made.text, error);
    bool valid = expr && (!debugger->timeline.launch || watch_resolve(debugger, &made, error)) &&
                 condition_set(debugger, &made, condition, error);
    expr_free(expr);
    if (!valid) {
        free(made.text);
        return false;
    }
    const struct breakpoint *added = breakpoints_add(&debugger->breakpoints, made);
    reply("%s %u: ", label_breakpoint_kind(added->kind, added->is_temporary), added->number);
    show_watched(debugger, added);
    return true;
}

bool command_watch(struct console *console, const char *arguments, struct error *error)
{
    return add_watchpoint(console->debugger, arguments, WATCH_WRITE, error);
}

bool command_rwatch(struct console *console, const char *arguments, struct error *error)
{
    return add_watchpoint(console->debugger, arguments, WATCH_READ, error);
}

bool command_awatch(struct console *console, const char *arguments, struct error *error)
{
    return add_watchpoint(console->debugger, arguments, WATCH_ACCESS, error);
}

/* Reads "3" or "2-5" and the spaces after it. */
static bool read_range(const char **text, unsigned long *first, unsigned long *last)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return false;
    *first = *last = strtoul(*text, &end, 10);
    if (*end == '-' && isdigit((unsigned char)end[1]))
        *last = strtoul(end + 1, &end, 10);
    *text = end + strspn(end, " \t,");
    return !*end || *text > end;
}

static struct breakpoint *find_in_range(const struct breakpoints *list, unsigned long first,
                                        unsigned long last)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].number >= first && list->items[i].number <= last)
            return &list->items[i];
    return NULL;
}

static bool is_listed(const char *numbers, unsigned number)
{
    unsigned long first, last;
    bool listed = !*numbers;
    while (!listed && read_range(&numbers, &first, &last))
        listed = number >= first && number <= last;
    return listed;
}

enum change { CHANGE_DELETE, CHANGE_DISABLE, CHANGE_ENABLE };

static bool change_listed(struct debugger *debugger, const char *numbers, enum change change,
                          struct error *error)
{
    struct breakpoints *list = &debugger->breakpoints;
    command_accept(&numbers, "breakpoints");
    for (const char *at = numbers; *at;) {
        unsigned long first, last;
        if (!read_range(&at, &first, &last))
            return FAIL(error, "expected breakpoint numbers such as 2 or 4-6, not \"%s\"", numbers);
        if (!find_in_range(list, first, last))
            return FAIL(error, "no breakpoint number %lu", first);
    }
    for (size_t i = list->count; i-- > 0;) {
        if (!is_listed(numbers, list->items[i].number))
            continue;
        if (change == CHANGE_DELETE)
            breakpoints_remove(list, &list->items[i]);
        else
            list->items[i].is_enabled = change == CHANGE_ENABLE;
    }
    return true;
}

bool command_delete(struct console *console, const char *arguments, struct error *error)
{
    if (command_accept(&arguments, "display"))
        return command_undisplay(console, arguments, error);
    return change_listed(console->debugger, arguments, CHANGE_DELETE, error);
}

bool command_disable(struct console *console, const char *arguments, struct error *error)
{
    return change_listed(console->debugger, arguments, CHANGE_DISABLE, error);
}

bool command_enable(struct console *console, const char *arguments, struct error *error)
{
    return change_listed(console->debugger, arguments, CHANGE_ENABLE, error);
}

bool command_clear(struct console *console, const char *arguments, struct error *error)
{
    struct breakpoints *list = &console->debugger->breakpoints;
    struct breakpoint wanted = {0};
    size_t count = list->count;
    if (!locate(console, arguments, &wanted, error))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].kind == wanted.kind && strcmp(list->items[i].text, wanted.text) == 0) {
            reply("Deleted breakpoint %u.\n", list->items[i].number);
            breakpoints_remove(list, &list->items[i--]);
        }
    }
    if (list->count == count)
        error_set(error, "no breakpoint at %s", wanted.text);
    free(wanted.text);
    return list->count < count;
}

static struct breakpoint *take_breakpoint(struct debugger *debugger, const char **arguments,
                                          struct error *error)
{
    unsigned long first, last;
    if (!read_range(arguments, &first, &last) || first != last) {
        error_set(error, "a breakpoint's number must come first");
        return NULL;
    }
    struct breakpoint *breakpoint = find_in_range(&debugger->breakpoints, first, first);
    if (!breakpoint)
        error_set(error, "no breakpoint number %lu", first);
    return breakpoint;
}

bool command_ignore(struct console *console, const char *arguments, struct error *error)
{
    struct breakpoint *breakpoint = take_breakpoint(console->debugger, &arguments, error);
    uint64_t count;
    if (!breakpoint || !flags_parse_number("the count", arguments, 0, UINT64_MAX, &count, error))
        return false;
    breakpoint->ignores = count;
    if (count)
        reply("Will ignore next %" PRIu64 " crossing%s of breakpoint %u.\n", count,
              text_plural(count), breakpoint->number);
    else
        reply("Will stop next time breakpoint %u is reached.\n", breakpoint->number);
    return true;
}

bool command_condition(struct console *console, const char *arguments, struct error *error)
{
    struct breakpoint *breakpoint = take_breakpoint(console->debugger, &arguments, error);
    if (!breakpoint ||
        !condition_set(console->debugger, breakpoint, *arguments ? arguments : NULL, error))
        return false;
    if (!*arguments)
        reply("Breakpoint %u now unconditional.\n", breakpoint->number);
    return true;
}

static void show_breakpoint(const struct debugger *debugger, const struct breakpoint *breakpoint)
{
    static const char *const kinds[] = {
        [BREAK_LINE] = "breakpoint",      [BREAK_FUNCTION] = "breakpoint",
        [BREAK_LAUNCH] = "breakpoint",    [WATCH_WRITE] = "watchpoint",
        [WATCH_READ] = "read watchpoint", [WATCH_ACCESS] = "acc watchpoint",
    };
    reply("%-4u%-16s%-5s%-4s", breakpoint->number, kinds[breakpoint->kind],
          breakpoint->is_temporary ? "del" : "keep", breakpoint->is_enabled ? "y" : "n");
    if (breakpoint_is_watch(breakpoint))
        show_watched(debugger, breakpoint);
    else if (breakpoint->kind == BREAK_FUNCTION)
        reply("%s at %s\n", breakpoint->text, label_place(breakpoint->place));
    else
        reply("%s\n", breakpoint->text);
    if (breakpoint->condition)
        reply("\tstop only if %s\n", breakpoint->condition_text);
    if (breakpoint->hits)
        reply("\tbreakpoint already hit %" PRIu64 " time%s\n", breakpoint->hits,
              text_plural(breakpoint->hits));
    if (breakpoint->ignores)
        reply("\tignore next %" PRIu64 " hit%s\n", breakpoint->ignores,
              text_plural(breakpoint->ignores));
}

bool command_info_breakpoints(struct console *console, const char *arguments, struct error *error)
{
    const struct breakpoints *list = &console->debugger->breakpoints;
    if (!command_takes_nothing(arguments, error))
        return false;
    reply(list->count ? "Num Type            Disp Enb What\n" : "No breakpoints or watchpoints.\n");
    for (size_t i = 0; i < list->count; i++)
        show_breakpoint(console->debugger, &list->items[i]);
    return true;
}

void command_save_breakpoints(const struct breakpoints *list, struct text *out)
{
    static const char *const commands[] = {
        [BREAK_LINE] = "break",  [BREAK_FUNCTION] = "break", [BREAK_LAUNCH] = "break",
        [WATCH_WRITE] = "watch", [WATCH_READ] = "rwatch",    [WATCH_ACCESS] = "awatch",
    };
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
