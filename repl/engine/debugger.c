#include "repl/engine/debugger.h"

#include "repl/console/commands.h"
#include "repl/console/reply.h"
#include "repl/engine/watch.h"
#include "runtime/state/program.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PRINT_ELEMENTS = 200 };

static struct debugger *interruptible;

/* Host code cannot be stopped, so there the next launch is, and a second Ctrl-C ends the program.
 */
static void on_interrupt(int signal_number)
{
    struct debugger *debugger = interruptible;
    if (timeline_interrupted && debugger->leaves_prompt && !debugger->timeline.launch) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
    timeline_interrupted = 1;
    if (debugger->timeline.launch)
        debugger->session->device->interrupt = 1;
}

void debugger_init(struct debugger *debugger)
{
    *debugger = (struct debugger){
        .settings = {.stop_at_findings = true, .print_elements = DEFAULT_PRINT_ELEMENTS},
        .examine_format = 'x',
        .examine_size = 'w',
    };
}

void debugger_free(struct debugger *debugger)
{
    if (interruptible == debugger)
        signal(SIGINT, SIG_DFL);
    command_undisplay(debugger, "", NULL);
    free(debugger->displays);
    breakpoints_free(&debugger->breakpoints);
    history_free(&debugger->history);
    input_free(&debugger->input);
    frames_free(&debugger->write.frames);
    free(debugger->write.stack);
}

static void clear_interrupt(struct debugger *debugger)
{
    timeline_interrupted = 0;
    debugger->session->device->interrupt = 0;
}

/* A Ctrl-C that stopped no kernel was meant for the script. The flag is cleared only once it has
 * been seen, so one that comes later is left for the next command. */
static void settle_interrupt(struct debugger *debugger)
{
    if (!timeline_interrupted)
        return;
    clear_interrupt(debugger);
    if (!debugger->has_answered_interrupt && input_abandon(&debugger->input))
        say("\nInterrupted. The rest of the script is left out.\n");
    debugger->has_answered_interrupt = false;
}

void debugger_prompt(struct debugger *debugger)
{
    debugger->leaves_prompt = false;
    while (!debugger->leaves_prompt && !debugger->quits) {
        enum line_origin origin;
        settle_interrupt(debugger);
        fflush(stdout);
        char *line = input_read(debugger, &origin);
        if (origin == LINE_PIPED)
            clear_interrupt(debugger);
        debugger->quits = !line;
        if (line && origin != LINE_TYPED && debugger->settings.echo)
            say(*line ? PROMPT "%s\n" : "(cuemu)%s\n", line);
        if (line)
            command_execute(debugger, line, origin != LINE_QUEUED);
        free(line);
    }
    fflush(stdout);
}

/* Going back to look must not lose what had been found, nor the results of a finished launch. */
static void abandon_launch(struct debugger *debugger)
{
    struct timeline *timeline = &debugger->timeline;
    if (timeline->verdict > timeline->now.number)
        timeline_seek(timeline, timeline->verdict);
    debugger->session->interrupted = timeline->now.kind != EVENT_END;
    if (debugger->quit)
        debugger->quit(debugger);
}

static void drive(void *context, struct launch *launch)
{
    struct debugger *debugger = context;
    timeline_open(&debugger->timeline, launch);
    debugger->launch_number = debugger->session->device->launch_count;
    debugger->focus = (struct thread_id){0};
    debugger->frame_number = 0;
    debugger->race = (struct race){0};
    debugger->has_shown_focus = debugger->leaves_prompt = false;
    if (debugger_has_program(debugger))
        command_enter_launch(debugger);
    if (!debugger->leaves_prompt)
        debugger_prompt(debugger);
    if (debugger->quits)
        abandon_launch(debugger);
    watch_forget(debugger);
    timeline_close(&debugger->timeline);
    debugger->session->device->interrupt = 0;
}

void debugger_attach(struct debugger *debugger, struct session *session)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    debugger->session = session;
    session->device->driver = (struct device_driver){debugger, drive};
    session->device->options.track_writers = true;
    session->device->hooks.progress = NULL;
    interruptible = debugger;
    sigaction(SIGINT, &action, NULL);
}

int debugger_finish(struct debugger *debugger)
{
    int status = session_finish(debugger->session, EXIT_CLEAN);
    return status == EXIT_INTERRUPTED ? EXIT_CLEAN : status;
}

const struct module *const *debugger_modules(const struct debugger *debugger, size_t *count)
{
    if (debugger_has_program(debugger))
        return (const struct module *const *)program_modules(count);
    *count = 1;
    return &debugger->module;
}

static bool explain_not_running(const struct debugger *debugger, struct error *error)
{
    if (debugger->has_started && !debugger->has_exited)
        return FAIL(error, "the program is in host code; `continue' goes on");
    return FAIL(error, "the %s is not being run; use `run' or `start'",
                debugger_has_program(debugger) ? "program" : "kernel");
}

bool debugger_in_launch(const struct debugger *debugger, struct error *error)
{
    return debugger->timeline.launch || explain_not_running(debugger, error);
}

bool debugger_is_running(const struct debugger *debugger, struct error *error)
{
    return (debugger->timeline.launch && debugger->has_started) ||
           explain_not_running(debugger, error);
}
