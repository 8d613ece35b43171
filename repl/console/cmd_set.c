/* cmd_set.c - `set` and `show`. */
#include "repl/console/commands.h"

#include "repl/console/reply.h"

#include <limits.h>
#include <string.h>

static bool read_switch(const char *arguments, bool *setting, struct error *error)
{
    if (*arguments && strcmp(arguments, "on") != 0 && strcmp(arguments, "off") != 0)
        return FAIL(error, "expected \"on\" or \"off\"");
    *setting = strcmp(arguments, "off") != 0;
    return true;
}

static bool set_locking(struct console *console, const char *arguments, struct error *error)
{
    return read_switch(arguments, &console->debugger->settings.scheduler_locking, error);
}

static bool set_findings(struct console *console, const char *arguments, struct error *error)
{
    return read_switch(arguments, &console->debugger->settings.stop_at_findings, error);
}

static bool set_echo(struct console *console, const char *arguments, struct error *error)
{
    return read_switch(arguments, &console->echoes, error);
}

static bool set_print(struct console *console, const char *arguments, struct error *error)
{
    uint64_t count = 0;
    if (!command_accept(&arguments, "elements"))
        return FAIL(error, "expected `set print elements N'");
    if (strcmp(arguments, "unlimited") != 0 &&
        !flags_parse_number("the count", arguments, 0, SIZE_MAX, &count, error))
        return false;
    console->debugger->settings.print_elements = count ? count : SIZE_MAX;
    return true;
}

static bool set_next_breakpoint(struct console *console, const char *arguments, struct error *error)
{
    uint64_t number;
    if (!flags_parse_number("the number", arguments, console->debugger->breakpoints.made + 1,
                            INT_MAX, &number, error))
        return false;
    console->debugger->breakpoints.made = number - 1;
    return true;
}

/* Scripts for gdb begin with these. */
static bool set_always_off(struct console *console, const char *arguments, struct error *error)
{
    (void)console;
    return strcmp(arguments, "off") == 0 || FAIL(error, "that is always off here");
}

const struct command set_table[] = {
    {"variable", " var ", command_set_variable, COMPLETE_EXPRESSION, .usage = "LVALUE = EXPR",
     .help = "Store a value. Going back before this point undoes it."},
    {"scheduler-locking", NULL, set_locking, COMPLETE_SWITCH, .usage = "on|off",
     .help = "Move only the focused thread, to try an interleaving by hand."},
    {"stop-at-findings", NULL, set_findings, COMPLETE_SWITCH, .usage = "on|off",
     .help = "Whether a finding stops the launch."},
    {"print", NULL, set_print, .usage = "elements N",
     .help = "Show at most N elements of an array; 0 for all."},
    {"echo", NULL, set_echo, COMPLETE_SWITCH, .usage = "on|off",
     .help = "Show each command that comes from a script or a pipe."},
    {"next-breakpoint", NULL, set_next_breakpoint, .usage = "N",
     .help = "The next breakpoint's number."},
    {"pagination", " confirm ", set_always_off, .usage = "off",
     .help = "Nothing is paged or confirmed."},
    {0},
};

bool command_set(struct console *console, const char *arguments, struct error *error)
{
    if (!*arguments)
        return command_help(console, "set", error);
    if (command_accept(&arguments, "var") || command_accept(&arguments, "variable") ||
        strchr(arguments, '='))
        return command_set_variable(console, arguments, error);
    const struct command *command = command_find(set_table, "set ", &arguments, error);
    return command && command->handler(console, arguments, error);
}

void command_save_settings(const struct console *console, struct text *out)
{
    const struct debugger_settings *settings = &console->debugger->settings;
    text_addf(out, "set scheduler-locking %s\n", settings->scheduler_locking ? "on" : "off");
    text_addf(out, "set stop-at-findings %s\n", settings->stop_at_findings ? "on" : "off");
    text_addf(out, "set print elements %zu\n",
              settings->print_elements == SIZE_MAX ? 0 : settings->print_elements);
    text_addf(out, "set echo %s\n", console->echoes ? "on" : "off");
}

bool command_show(struct console *console, const char *arguments, struct error *error)
{
    struct text text = {0};
    bool shown = false;
    command_save_settings(console, &text);
    for (const char *line = text_string(&text); *line; line += strcspn(line, "\n") + 1) {
        line += strlen("set ");
        if (strncmp(line, arguments, strlen(arguments)) == 0) {
            reply("%.*s\n", (int)strcspn(line, "\n"), line);
            shown = true;
        }
    }
    text_free(&text);
    return shown || FAIL(error, "there is no setting \"%s\"", arguments);
}
