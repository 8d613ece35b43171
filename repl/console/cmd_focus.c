/* cmd_focus.c - the commands that choose a thread. */
#include "repl/console/commands.h"

#include "base/xyz.h"
#include "repl/console/label.h"
#include "repl/console/reply.h"
#include "repl/console/show.h"
#include "repl/console/show_stop.h"
#include "repl/engine/control.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void skip_spaces(const char **text)
{
    *text += strspn(*text, " \t");
}

/* Reads "3", "3,1" or "(3,1,0)", and gives its number in a grid or block of that size. */
static bool read_coordinates(const char **text, const char *what, struct xyz size, uint64_t *number,
                             struct error *error)
{
    unsigned long parts[3] = {0};
    const char *at = *text;
    bool parenthesized = *at == '(';
    at += parenthesized;
    for (size_t count = 0;; at++) {
        char *end;
        skip_spaces(&at);
        if (count == 3 || !isdigit((unsigned char)*at))
            return FAIL(error, "expected a %s as X, X,Y or X,Y,Z, not \"%s\"", what, *text);
        parts[count++] = strtoul(at, &end, 10);
        at = end;
        skip_spaces(&at);
        if (*at != ',')
            break;
    }
    if (parenthesized && *at++ != ')')
        return FAIL(error, "the ( in \"%s\" is not closed", *text);
    if (parts[0] >= size.x || parts[1] >= size.y || parts[2] >= size.z)
        return FAIL(error, "there is no %s (%lu,%lu,%lu); the last is %s", what, parts[0], parts[1],
                    parts[2], label_xyz((struct xyz){size.x - 1, size.y - 1, size.z - 1}).text);
    *number = xyz_to_linear((struct xyz){parts[0], parts[1], parts[2]}, size);
    skip_spaces(&at);
    *text = at;
    return true;
}

static bool read_index(const char **text, const char *what, unsigned count, unsigned *index,
                       struct error *error)
{
    char *end;
    unsigned long number = strtoul(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || number >= count)
        return FAIL(error, "expected a %s from 0 to %u", what, count - 1);
    *index = number;
    *text = end;
    skip_spaces(text);
    return true;
}

static bool read_choice(const struct debugger *debugger, const char **text, struct thread_id *who,
                        struct error *error)
{
    const struct launch_config *config = debugger_config(debugger);
    unsigned warps = (xyz_volume(config->block) + WARP_SIZE - 1) / WARP_SIZE;
    unsigned warp = who->thread / WARP_SIZE, lane = who->thread % WARP_SIZE;
    uint64_t thread;
    if (command_accept(text, "block"))
        return read_coordinates(text, "block", config->grid, &who->block, error);
    if (command_accept(text, "thread")) {
        if (!read_coordinates(text, "thread", config->block, &thread, error))
            return false;
        who->thread = thread;
        return true;
    }
    bool valid = command_accept(text, "warp") ? read_index(text, "warp", warps, &warp, error)
                 : command_accept(text, "lane")
                     ? read_index(text, "lane", WARP_SIZE, &lane, error)
                     : FAIL(error, "expected block, thread, warp or lane, not \"%s\"", *text);
    who->thread = warp * WARP_SIZE + lane;
    return valid;
}

static bool show_focus(const struct debugger *debugger)
{
    struct thread_id who = debugger->focus;
    reply("[Current focus: %s, warp %u, lane %u]\n", label_thread(debugger, who).text,
          who.thread / WARP_SIZE, who.thread % WARP_SIZE);
    return true;
}

static bool change_focus(struct console *console, const char *choices, struct error *error)
{
    struct debugger *debugger = console->debugger;
    struct thread_id who = debugger->focus;
    while (*choices)
        if (!read_choice(debugger, &choices, &who, error))
            return false;
    uint64_t count = xyz_volume(debugger_config(debugger)->block);
    if (who.thread >= count)
        return FAIL(error, "warp %u has only %" PRIu64 " lanes", who.thread / WARP_SIZE,
                    count % WARP_SIZE);
    console->has_shown_focus = false;
    if (!control_select_thread(debugger, who))
        return show_stop(console, control_run_to_thread(debugger, who));
    show_focus_change(console);
    show_place(console, true);
    return true;
}

bool command_cuda(struct console *console, const char *arguments, struct error *error)
{
    if (!debugger_in_launch(console->debugger, error))
        return false;
    const char *rest = arguments;
    while (command_accept(&rest, "block") || command_accept(&rest, "thread") ||
           command_accept(&rest, "warp") || command_accept(&rest, "lane") ||
           command_accept(&rest, "kernel"))
        continue;
    return *rest ? change_focus(console, arguments, error) : show_focus(console->debugger);
}

static bool focus_on(struct console *console, const char *what, const char *arguments,
                     struct error *error)
{
    struct text choices = {0};
    text_addf(&choices, "%s %s", what, arguments);
    bool changed = command_cuda(console, text_string(&choices), error);
    text_free(&choices);
    return changed;
}

bool command_thread(struct console *console, const char *arguments, struct error *error)
{
    return focus_on(console, "thread", arguments, error);
}

bool command_block(struct console *console, const char *arguments, struct error *error)
{
    return focus_on(console, "block", arguments, error);
}
