#include "repl/console/console.h"

#include "base/alloc.h"
#include "repl/console/commands.h"
#include "repl/console/reply.h"
#include "repl/console/show_stop.h"
#include "repl/engine/driver.h"

#include <stdlib.h>
#include <string.h>

/* A Ctrl-C that stopped no kernel was meant for the script. The flag is cleared only once it has
 * been seen, so one that comes later is left for the next command. */
static void handle_interrupt(struct console *console)
{
    if (!timeline_interrupted)
        return;
    driver_clear_interrupt(console->debugger);
    if (!console->has_shown_interrupt && input_abandon(&console->input))
        reply("\nInterrupted. The rest of the script is left out.\n");
    console->has_shown_interrupt = false;
}

static void interact(void *context, const struct stop *stop)
{
    struct console *console = context;
    struct debugger *debugger = console->debugger;
    console->has_shown_focus = false;
    show_stop(console, stop);
    while (!debugger->resumes_host && !debugger->quits) {
        enum line_origin origin;
        handle_interrupt(console);
        fflush(stdout);
        char *line = input_read(&console->input, debugger, &origin);
        if (origin == LINE_PIPED)
            driver_clear_interrupt(debugger);
        debugger->quits = !line;
        if (line && origin != LINE_TYPED && console->echoes)
            reply(*line ? PROMPT "%s\n" : "(cuemu)%s\n", line);
        if (line)
            command_execute(console, line, origin != LINE_QUEUED);
        free(line);
    }
    fflush(stdout);
}

static void notify(void *context, const char *text)
{
    (void)context;
    reply("%s\n", text);
    fflush(stdout);
}

void console_init(struct console *console, struct debugger *debugger, const char *commands)
{
    *console = (struct console){.debugger = debugger, .examine_format = 'x', .examine_size = 'w'};
    input_push(&console->input, commands);
    debugger->front_end = (struct front_end){console, interact, notify};
}

void console_free(struct console *console)
{
    for (size_t i = 0; i < console->display_count; i++)
        free(console->displays[i].text);
    free(console->displays);
    input_free(&console->input);
}

void console_save(const struct console *console, struct text *setup, struct text *commands)
{
    command_save_breakpoints(&console->debugger->breakpoints, setup);
    for (size_t i = 0; i < console->display_count; i++) {
        const struct display *display = &console->displays[i];
        text_addf(setup, display->format ? "display/%c" : "display", display->format);
        text_addf(setup, " %s\n", display->text);
    }
    command_save_settings(console, setup);
    text_add(setup, console->debugger->stops_at_next_launch ? "start\n" : "run\n");
    input_save(&console->input, commands);
}

void console_restore(struct console *console, const char *setup)
{
    char *lines = alloc_string(setup);
    reply_set_quiet(true);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        command_execute(console, line, false);
    reply_set_quiet(false);
    free(lines);
}
