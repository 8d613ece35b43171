/* program.c - the debugger inside a whole program.
 *
 * `cuemu debug` preloads libcuemu-debug.so, which is libcuemu with the debugger added and the same
 * soname, so the program uses it in the other's place. Running again is an exec.
 */
#include "cudart/program.h"

#include "base/alloc.h"
#include "repl/commands.h"
#include "repl/handover.h"
#include "repl/reply.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The process as it began, which its own code may since have changed. */
static struct {
    char *library, *setup, *commands;
    char **arguments, **environment;
    int directory;
    pid_t process;
} origin;

static struct debugger the_debugger;

static char **copy_strings(char *const *strings)
{
    char **copy = NULL;
    size_t count = 0;
    do
        *APPEND(copy, count) = alloc_string(*strings);
    while (*strings++);
    return copy;
}

static void restart(struct debugger *debugger, struct error *error)
{
    struct text setup = {0}, commands = {0};
    breakpoints_save(&debugger->breakpoints, &setup);
    for (size_t i = 0; i < debugger->display_count; i++) {
        const struct display *display = &debugger->displays[i];
        text_addf(&setup, display->format ? "display/%c" : "display", display->format);
        text_addf(&setup, " %s\n", display->text);
    }
    command_save_settings(debugger, &setup);
    text_add(&setup, debugger->stops_at_next_launch ? "start\n" : "run\n");
    input_save(&debugger->input, &commands);
    fflush(NULL);
    environ = origin.environment;
    if (handover_send(origin.library, text_string(&setup), text_string(&commands), error)) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        char *program = fchdir(origin.directory) == 0 ? realpath("/proc/self/exe", NULL) : NULL;
        if (program)
            execv(program, origin.arguments);
        error_set(error, "cannot start the program again: %s", strerror(errno));
        free(program);
    }
    text_free(&setup);
    text_free(&commands);
}

static void quit(struct debugger *debugger)
{
    fflush(NULL);
    debugger->session->interrupted = true;
    _exit(debugger_finish(debugger));
}

static void prompt_in_host_code(struct debugger *debugger)
{
    debugger_prompt(debugger);
    if (debugger->quits && !debugger->has_exited)
        quit(debugger);
}

static void on_started(void *context, struct session *session, struct device *device)
{
    struct debugger *debugger = context;
    (void)device;
    debugger_attach(debugger, session);
    input_push(&debugger->input, origin.commands);
    reply_set_quiet(true);
    for (char *rest = origin.setup, *line; (line = strsep(&rest, "\n"));)
        command_execute(debugger, line, false);
    reply_set_quiet(false);
    if (!debugger->has_started)
        prompt_in_host_code(debugger);
}

static void on_host_finding(void *context, const struct finding *finding)
{
    struct debugger *debugger = context;
    if (!debugger->settings.stop_at_findings || getpid() != origin.process ||
        suppressions_match(&debugger->session->suppressions, finding))
        return;
    say("[Stopped in host code by the finding %s, at %s]\n", finding_kind_name(finding->kind),
        name_place(finding->place));
    say_source(finding->place, finding->place.line, finding->place.line, NULL);
    debugger->listed = finding->place;
    debugger->listed_first = 0;
    debugger->host_finding = finding;
    prompt_in_host_code(debugger);
    debugger->host_finding = NULL;
}

static void on_crashed(void *context, int signal, struct place place)
{
    (void)context;
    say("[The program received SIG%s in host code, at %s]\n", sigabbrev_np(signal),
        name_place(place));
    fflush(stdout);
}

static void on_exiting(void *context, int status)
{
    struct debugger *debugger = context;
    if (getpid() != origin.process)
        return;
    debugger->has_exited = true;
    if (status)
        say("[The program exited with code %d]\n", status);
    else
        say("[The program exited normally]\n");
    prompt_in_host_code(debugger);
}

/* glibc passes a constructor the arguments of main. */
__attribute__((constructor)) static void load(int argc, char **argv)
{
    static const struct program_observer observer = {&the_debugger, on_started, on_host_finding,
                                                     on_crashed, on_exiting};
    (void)argc;
    if (!handover_receive(&origin.library, &origin.setup, &origin.commands))
        return;
    origin.arguments = copy_strings(argv);
    origin.environment = copy_strings(environ);
    origin.directory = open(".", O_PATH | O_CLOEXEC);
    origin.process = getpid();
    debugger_init(&the_debugger);
    the_debugger.quit = quit;
    the_debugger.restart = restart;
    program_observe(&observer);
}
