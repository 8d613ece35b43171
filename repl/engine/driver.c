#include "repl/engine/driver.h"

#include "repl/engine/control.h"
#include "repl/engine/watch.h"

#include <signal.h>

static struct debugger *interruptible;

/* Host code cannot be stopped, so there the next launch is, and a second Ctrl-C ends the program.
 */
static void on_interrupt(int signal_number)
{
    struct debugger *debugger = interruptible;
    if (timeline_interrupted && debugger->resumes_host && !debugger->timeline.launch) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
    timeline_interrupted = 1;
    if (debugger->timeline.launch)
        debugger->session->device->interrupt = 1;
}

void driver_clear_interrupt(struct debugger *debugger)
{
    timeline_interrupted = 0;
    debugger->session->device->interrupt = 0;
}

static void interact(struct debugger *debugger, const struct stop *stop)
{
    debugger->resumes_host = false;
    debugger->front_end.interact(debugger->front_end.context, stop);
}

/* Going back to look must not lose what had been found, nor the results of a finished launch. */
static void abandon_launch(struct debugger *debugger)
{
    struct timeline *timeline = &debugger->timeline;
    if (timeline->furthest_result > timeline->now.number)
        timeline_seek(timeline, timeline->furthest_result);
    debugger->session->interrupted = timeline->now.kind != EVENT_END;
    if (debugger_has_program(debugger))
        debugger->program->quit(debugger);
}

static void drive(void *context, struct launch *launch)
{
    struct debugger *debugger = context;
    timeline_open(&debugger->timeline, launch);
    debugger->launch_number = debugger->session->device->launch_count;
    debugger->focus = (struct thread_id){0};
    debugger->frame_number = 0;
    debugger->race = (struct race){0};
    debugger->resumes_host = false;
    const struct stop *stop = debugger_has_program(debugger)
                                  ? control_enter_launch(debugger)
                                  : stop_without_thread(debugger, STOPPED_BEFORE_START);
    if (stop->kind != STOPPED_NOWHERE)
        interact(debugger, stop);
    if (debugger->quits)
        abandon_launch(debugger);
    watch_forget(debugger);
    timeline_close(&debugger->timeline);
    debugger->session->device->interrupt = 0;
}

void driver_attach(struct debugger *debugger, struct session *session)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    debugger->session = session;
    session->device->driver = (struct device_driver){debugger, drive};
    session->device->options.track_writers = true;
    session->device->hooks.progress = NULL;
    interruptible = debugger;
    sigaction(SIGINT, &action, NULL);
}

int driver_finish(struct debugger *debugger)
{
    const int status = session_finish(debugger->session, EXIT_CLEAN);
    signal(SIGINT, SIG_DFL);
    return status == EXIT_INTERRUPTED ? EXIT_CLEAN : status;
}

static void interact_in_host_code(struct debugger *debugger, const struct stop *stop)
{
    interact(debugger, stop);
    if (debugger->quits && !debugger->has_exited)
        debugger->program->quit(debugger);
}

void driver_host_started(struct debugger *debugger)
{
    if (!debugger->has_started)
        interact_in_host_code(debugger, stop_without_thread(debugger, STOPPED_BEFORE_START));
}

void driver_host_finding(struct debugger *debugger, const struct finding *finding)
{
    if (!debugger_stops_at_finding(debugger, finding))
        return;
    struct stop *stop = stop_without_thread(debugger, STOPPED_AT_HOST_FINDING);
    stop->finding = finding;
    interact_in_host_code(debugger, stop);
}

void driver_host_exited(struct debugger *debugger, int status)
{
    struct stop *stop = stop_without_thread(debugger, STOPPED_AT_PROGRAM_EXIT);
    stop->exit_status = status;
    debugger->has_exited = true;
    interact_in_host_code(debugger, stop);
}
