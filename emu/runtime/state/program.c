#include "runtime/state/program.h"

#include "base/os_signal.h"
#include "base/text.h"
#include "cudart/exec_child.h"
#include "cudart/signals.h"
#include "report/render.h"
#include "runtime/check/host_symbol.h"
#include "runtime/state/allocation.h"
#include "runtime/state/call.h"
#include "runtime/state/life.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/symbol_table.h"
#include "runtime/work/queue.h"
#include "session/interrupt.h"
#include "session/report_files.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct program_observer observer;
static struct options options;
static struct session *session;
static struct shared_log *run_log;
static pid_t owner;      /* the process whose findings the session holds */
static pid_t forked_pid; /* this process, if fork made it */
static bool is_program;  /* else only a library in the process has called the API */
static bool is_forked_after_use;
static bool has_concluded;

void program_observe(const struct program_observer *new_observer)
{
    observer = *new_observer;
}

bool life_is_owner(void)
{
    return getpid() == owner;
}

bool life_has_own_memory(void)
{
    return getpid() == (forked_pid ?: owner);
}

bool life_is_forked_after_use(void)
{
    return is_forked_after_use;
}

static const char *options_text(void)
{
    return getenv(OPTIONS_VARIABLE) ?: "";
}

static void open_log(void)
{
    run_log = shared_log_open(getenv(SHARED_LOG_VARIABLE), options_text()) ?: shared_log_create();
    if (run_log)
        shared_log_lead(run_log);
}

/* A process that has not started may still have a child that uses CUDA. */
void life_before_fork(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_log);
}

void life_after_fork(void)
{
    forked_pid = getpid();
    is_forked_after_use |= call_has_been_made();
    has_concluded = false;
    call_reset_lock();
}

void life_claim(void)
{
    if (!forked_pid || owner == forked_pid)
        return;
    owner = forked_pid;
    output_discard();
    session_join(session, run_log);
    signals_start(!observer.started);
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
    life_claim();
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

static bool has_children_that_report(void)
{
    struct run_outcome outcome = {0};
    if (run_log && shared_log_lead(run_log))
        shared_log_read(run_log, NULL, &outcome);
    finding_list_clear(&outcome.findings);
    return outcome.processes > (session ? 1 : 0);
}

/* A leader that never called CUDA itself starts now, if its children did. */
static bool has_to_report(void)
{
    if (!session && has_children_that_report())
        life_start();
    return life_is_owner() && !has_concluded;
}

static int conclude(int own_status)
{
    has_concluded = true;
    if (!is_forked_after_use) {
        output_finish();
        host_copy_report_lost_writes();
    }
    if (!is_program && session->device->launch_count == 0 && session->device->findings.count == 0 &&
        !has_children_that_report())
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

void life_end(int signal)
{
    const int status = conclude(EXIT_SIGNALLED + signal);
    if (!signal || status == EXIT_FINDINGS || status == EXIT_TROUBLE)
        leave(signal || status == EXIT_TROUBLE ? status : EXIT_FINDINGS);
    fflush(stdout);
    os_signal_die(signal);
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
    if (!has_to_report())
        return;
    call_stop_others(false);
    /* A signal's handler may have called exit in the middle of a launch. */
    if (!is_forked_after_use && !call_is_running()) {
        queue_drain();
        allocation_report_leaks("exit");
    }
    const int status = conclude(own_status);
    /* glibc lets a handler exit again: the others still run, and streams are flushed. */
    if (status != own_status)
        exit(status);
}

/* This may be a signal's handler, or find another thread in the middle of anything. What the
 * program has not flushed is lost, as it would be without cuemu. */
int life_leave(int status)
{
    /* An interrupted run is ended by cuemu or the debugger, which have seen to the report. */
    if (!has_to_report() || session->interrupted)
        return status;
    has_concluded = true;
    signals_end_soon(0, status);
    call_stop_others(true);
    __fpurge(stdout);
    output_discard();
    return conclude(status);
}

/* Only a process that is still there can fail the run. So one that has findings stays, runs the
 * new program as its child, and ends when that does. */
static int exec_as_child(int (*exec)(const void *request), const void *request)
{
    const pid_t child = successor_start(exec, request);
    const int error = errno;
    call_unlock();
    errno = error;
    if (child < 0)
        return -1;
    signals_reset_actions();
    _exit(life_leave(successor_wait(child)));
}

int life_exec(int (*exec)(const void *request), const void *request)
{
    if (!has_to_report())
        return exec(request);
    call_lock();
    if (!is_forked_after_use)
        host_copy_report_lost_writes();
    if (run_log && shared_log_lead(run_log) && session_has_findings(session))
        return exec_as_child(exec, request);
    const bool was_quiet = session->quiet;
    session->quiet |= session->device->launch_count == 0 && !has_children_that_report();
    session_finish(session, EXIT_CLEAN);
    session->quiet = was_quiet;
    exec(request);
    const int error = errno;
    session_resume(session);
    call_unlock();
    errno = error;
    return -1;
}

static void finish_quickly(void)
{
    const int status = life_leave(EXIT_CLEAN);
    if (status != EXIT_CLEAN)
        leave(status);
}

/* A handler that is added while destructors run comes after them all, so the report covers what
 * the program's own destructors do. */
__attribute__((destructor)) static void finish_last(void)
{
    if (session || run_log)
        on_exit(finish, NULL);
}

/* The programs that this one starts become part of its run, unless it gives them other options. */
static void join_run(void)
{
    interrupt_leave_termination();
    session_join(session, run_log);
    char *const name = run_log && is_program ? shared_log_name(run_log, options_text()) : NULL;
    if (name)
        setenv(SHARED_LOG_VARIABLE, name, 1);
    free(name);
}

static void start(void)
{
    struct error error;
    call_lock();
    life_before_fork();
    options_init(&options);
    if (!run_log || shared_log_lead(run_log))
        report_files_withdraw(0, NULL);
    if (!options_parse_string(&options, options_text(), &error) ||
        !(session = session_start(&options, &error))) {
        struct text message = {0};
        render_safe(&message, error.message);
        fprintf(stderr, "cuemu: %s\n", text_string(&message));
        leave(EXIT_TROUBLE);
    }
    owner = getpid();
    join_run();
    if (!registry_start(&error)) {
        session_trouble(session, "%s", error.message);
        life_end(0);
    }
    at_quick_exit(finish_quickly);
    signals_start(!observer.started);
    if (observer.started)
        observer.started(observer.context, session, session->device);
    output_start();
    call_unlock();
}

void life_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

void cuemu_rt_program_start(uint64_t abi_mark)
{
    /* Nothing else is safe to call: the program may stand in front of the C library. */
    if (abi_mark != PROGRAM_ABI_MARK) {
        dprintf(STDERR_FILENO,
                "cuemu: this program was built by another version of cuemu; rebuild it\n");
        syscall(SYS_exit_group, EXIT_TROUBLE);
    }
    is_program = true;
    life_start();
}
