/* program.c - the debugger inside a whole program.
 *
 * `cuemu debug` preloads libcuemu-debug.so, which is libcuemu with the debugger added and the same
 * soname, so the program uses it in the other's place. Running again is an exec.
 */
#include "runtime/state/program.h"

#include "base/alloc.h"
#include "repl/console/console.h"
#include "repl/console/label.h"
#include "repl/engine/driver.h"
#include "repl/preload/handover.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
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
static struct console console;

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
    (void)debugger;
    console_save(&console, &setup, &commands);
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
    _exit(driver_finish(debugger));
}

static void on_started(void *context, struct session *session, struct device *device)
{
    struct debugger *debugger = context;
    (void)device;
    driver_attach(debugger, session);
    console_restore(&console, origin.setup);
    driver_host_started(debugger);
}

static void on_host_finding(void *context, const struct finding *finding)
{
    if (getpid() == origin.process)
        driver_host_finding(context, finding);
}

static void on_crashed(void *context, int signal, struct place place)
{
    debugger_notify(context, "[The program received SIG%s in host code, at %s]",
                    sigabbrev_np(signal), label_place(place));
}

static void on_exiting(void *context, int status)
{
    if (getpid() == origin.process)
        driver_host_exited(context, status);
}

/* glibc passes a constructor the arguments of main. */
__attribute__((constructor)) static void load(int argc, char **argv)
{
    static const struct program_observer observer = {&the_debugger, on_started, on_host_finding,
                                                     on_crashed, on_exiting};
    static const struct debuggee program = {program_modules, quit, restart};
    (void)argc;
    if (!handover_receive(&origin.library, &origin.setup, &origin.commands))
        return;
    origin.arguments = copy_strings(argv);
    origin.environment = copy_strings(environ);
    origin.directory = open(".", O_PATH | O_CLOEXEC);
    origin.process = getpid();
    debugger_init(&the_debugger);
    the_debugger.program = &program;
    console_init(&console, &the_debugger, origin.commands);
    program_observe(&observer);
}
