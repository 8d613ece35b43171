#include "cudart/program.h"

#include "base/text.h"
#include "cudart/allocation.h"
#include "cudart/call.h"
#include "cudart/host_copy.h"
#include "cudart/life.h"
#include "cudart/output.h"
#include "cudart/queue.h"
#include "cudart/registry.h"
#include "cudart/signals.h"
#include "report/render.h"

#include <pthread.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

static struct program_observer observer;
static struct options options;
static struct session *session;
static pid_t owner;     /* a forked child has a copy of the session, but no report of its own */
static bool is_program; /* else only a library in the process has called the API */
static bool has_concluded;

void program_observe(const struct program_observer *new_observer)
{
    observer = *new_observer;
}

bool life_is_owner(void)
{
    return getpid() == owner;
}

struct session *life_session(void)
{
    return session;
}

struct device *life_device(void)
{
    return session->device;
}

const struct capability *life_capability(void)
{
    return session->device->options.capability;
}

void life_announce(size_t index)
{
    const struct finding_list *const list = &session->device->findings;
    if (index < list->count && observer.host_finding)
        observer.host_finding(observer.context, list->items[index]);
}

void life_report(struct finding *finding)
{
    const size_t before = session->device->findings.count;
    device_report(session->device, finding);
    session_flush(session);
    life_announce(before);
}

void life_crashed(int signal, struct place place)
{
    struct text note = {0};
    text_addf(&note, "the program's host code ends with signal %d (%s)", signal, strsignal(signal));
    if (place.file)
        text_addf(&note, " at %s:%u", place.file, place.line);
    device_notice(session->device, text_string(&note));
    text_free(&note);
    if (observer.crashed)
        observer.crashed(observer.context, signal, place);
}

static int conclude(int own_status)
{
    has_concluded = true;
    output_finish();
    host_copy_report_lost_writes();
    if (!is_program && session->device->launch_count == 0 && session->device->findings.count == 0)
        session->quiet = true;
    const int status = session_finish(session, own_status);
    if (observer.exiting)
        observer.exiting(observer.context, status);
    return status;
}

/* Standard input is left alone, since another thread may be blocked in it with its lock. */
__attribute__((noreturn)) static void leave(int status)
{
    fflush(stdout);
    _exit(status);
}

void life_end_if_guilty(int signal)
{
    const int status = conclude(SIGNAL_STATUS + signal);
    if (status == EXIT_FINDINGS || status == EXIT_TROUBLE)
        leave(status);
    fflush(stdout);
}

void life_end(int signal)
{
    life_end_if_guilty(signal);
    if (signal)
        signals_die(signal);
    leave(EXIT_FINDINGS);
}

void life_refuse(const char *format, ...)
{
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_addv(&message, format, arguments);
    va_end(arguments);
    const struct place place = call_place();
    if (place.file)
        text_addf(&message, " (%s at %s:%u)", call_name(), place.file, place.line);
    session_trouble(session, "%s", text_string(&message));
    text_free(&message);
    life_end(0);
}

static void finish(int own_status, void *unused)
{
    (void)unused;
    if (!life_is_owner())
        return;
    call_stop_others(false);
    queue_drain();
    allocation_report_leaks("exit");
    const int status = conclude(own_status);
    /* glibc lets a handler exit again: the others still run, and streams are flushed. */
    if (status != own_status)
        exit(status);
}

/* This may be a signal's handler, or find another thread in the middle of anything. What the
 * program has not flushed is lost, as it would be without cuemu. */
int cuemu_rt_program_leaves(int status)
{
    /* An interrupted run is ended by cuemu or the debugger, which have seen to the report. */
    if (!life_is_owner() || has_concluded || session->interrupted)
        return status;
    has_concluded = true;
    signals_exit_soon(life_device()->findings.count ? EXIT_FINDINGS : status);
    call_stop_others(true);
    __fpurge(stdout);
    output_discard();
    return conclude(status);
}

static void finish_quickly(void)
{
    const int status = cuemu_rt_program_leaves(EXIT_CLEAN);
    if (status != EXIT_CLEAN)
        leave(status);
}

/* A handler that is added while destructors run comes after them all, so the report covers what
 * the program's own destructors do. */
__attribute__((destructor)) static void finish_last(void)
{
    if (session)
        on_exit(finish, NULL);
}

static void start(void)
{
    struct error error;
    options_init(&options);
    if (!options_parse_string(&options, getenv(OPTIONS_VARIABLE), &error) ||
        !(session = session_start(&options, &error))) {
        struct text message = {0};
        render_safe(&message, error.message);
        fprintf(stderr, "cuemu: %s\n", text_string(&message));
        leave(EXIT_TROUBLE);
    }
    owner = getpid();
    if (!registry_start(&error)) {
        session_trouble(session, "%s", error.message);
        life_end(0);
    }
    at_quick_exit(finish_quickly);
    signals_start(!observer.started);
    if (observer.started)
        observer.started(observer.context, session, session->device);
    output_start();
}

void life_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

void cuemu_rt_program_start(void)
{
    is_program = true;
    life_start();
}
