/* cmd_run.c - the commands that move a launch, forwards and backwards. */
#include "repl/console/commands.h"

#include "repl/console/show_stop.h"
#include "repl/engine/control.h"
#include "repl/engine/reverse.h"

typedef const struct stop *step_function(struct debugger *debugger, struct error *error);

static bool start(struct console *console, const char *arguments, bool stops, struct error *error)
{
    if (*arguments)
        return FAIL(error, "arguments go on the command line of `cuemu debug'");
    const struct stop *stop = control_start(console->debugger, stops, error);
    if (stop)
        console->has_shown_focus = false;
    return show_stop(console, stop);
}

/* Each step is shown, as in gdb. */
static bool repeat(struct console *console, step_function *step, const char *arguments,
                   struct error *error)
{
    uint64_t count;
    if (!command_count(arguments, &count, error))
        return false;
    const struct stop *stop;
    do
        stop = step(console->debugger, error);
    while (show_stop(console, stop) && stop->may_repeat && --count && !timeline_interrupted);
    return stop != NULL;
}

bool command_run(struct console *console, const char *arguments, struct error *error)
{
    return start(console, arguments, false, error);
}

bool command_start(struct console *console, const char *arguments, struct error *error)
{
    return start(console, arguments, true, error);
}

bool command_continue(struct console *console, const char *arguments, struct error *error)
{
    uint64_t count;
    return command_count(arguments, &count, error) &&
           show_stop(console, control_continue(console->debugger, count, error));
}

bool command_step(struct console *console, const char *arguments, struct error *error)
{
    return repeat(console, control_step, arguments, error);
}

bool command_next(struct console *console, const char *arguments, struct error *error)
{
    return repeat(console, control_next, arguments, error);
}

bool command_finish(struct console *console, const char *arguments, struct error *error)
{
    step_function *finish =
        command_accept(&arguments, "launch") ? control_finish_launch : control_finish;
    return command_takes_nothing(arguments, error) &&
           show_stop(console, finish(console->debugger, error));
}

bool command_until(struct console *console, const char *arguments, struct error *error)
{
    return show_stop(console, control_until(console->debugger, arguments, console->listed, error));
}

bool command_step_warp(struct console *console, const char *arguments, struct error *error)
{
    uint64_t count;
    return command_count(arguments, &count, error) &&
           show_stop(console, control_step_group(console->debugger, WARP_SIZE, count, error));
}

bool command_step_block(struct console *console, const char *arguments, struct error *error)
{
    uint64_t count;
    return command_count(arguments, &count, error) &&
           show_stop(console,
                     control_step_group(console->debugger, MAX_BLOCK_THREADS, count, error));
}

bool command_barrier(struct console *console, const char *arguments, struct error *error)
{
    uint64_t count;
    return command_count(arguments, &count, error) &&
           show_stop(console, control_run_to_barrier(console->debugger, count, error));
}

bool command_reverse_step(struct console *console, const char *arguments, struct error *error)
{
    uint64_t count;
    return command_count(arguments, &count, error) &&
           show_stop(console, reverse_step(console->debugger, count, error));
}

bool command_reverse_next(struct console *console, const char *arguments, struct error *error)
{
    return repeat(console, reverse_next, arguments, error);
}

bool command_reverse_finish(struct console *console, const char *arguments, struct error *error)
{
    return command_takes_nothing(arguments, error) &&
           show_stop(console, reverse_finish(console->debugger, error));
}

bool command_reverse_continue(struct console *console, const char *arguments, struct error *error)
{
    return command_takes_nothing(arguments, error) &&
           show_stop(console, reverse_continue(console->debugger, error));
}

bool command_other(struct console *console, const char *arguments, struct error *error)
{
    return command_takes_nothing(arguments, error) &&
           show_stop(console, reverse_other_access(console->debugger, error));
}
