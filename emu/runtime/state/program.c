#include "runtime/state/program.h"

#include "base/alloc.h"
#include "base/os_signal.h"
#include "base/text.h"
#include "report/render.h"
#include "runtime/state/call.h"
#include "runtime/state/printf_buffer.h"
#include "runtime/state/symbol_table.h"
#include "session/interrupt.h"
#include "session/report_files.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
static volatile sig_atomic_t stop_signal;
static struct module **modules;
static size_t module_count;

void program_observe(const struct program_observer *new_observer)
{
    observer = *new_observer;
}

bool program_is_observed(void)
{
    return observer.started;
}

bool program_is_owner(void)
{
    return getpid() == owner;
}

bool program_has_own_memory(void)
{
    return getpid() == (forked_pid ?: owner);
}

bool program_is_forked_after_use(void)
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
void program_before_fork(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_log);
}

void program_after_fork(void)
{
    forked_pid = getpid();
    is_forked_after_use |= call_has_been_made();
    has_concluded = false;
    call_reset_lock();
}

void program_claim(void)
{
    if (!forked_pid || owner == forked_pid)
        return;
    owner = forked_pid;
    printf_buffer_discard();
    session_join(session, run_log);
    NOTIFY(program_listener, child_joined);
}

struct session *program_session(void)
{
    return session;
}

struct device *program_device(void)
{
    return session->device;
}

const struct capability *program_capability(void)
{
    return session->device->options.capability;
}

bool program_checks(enum finding_kind kind)
{
    return checks_include(session->device->options.checks, kind);
}

struct module *const *program_modules(size_t *count)
{
    *count = module_count;
    return modules;
}

void program_add_module(struct module *module)
{
    *APPEND(modules, module_count) = module;
    session_add_module(session, module);
}

void program_announce(size_t index)
{
    const struct finding_list *const list = &session->device->findings;
    if (index < list->count && observer.host_finding)
        observer.host_finding(observer.context, list->items[index]);
}

void program_report(struct finding *finding)
{
    program_claim();
    const size_t before = session->device->findings.count;
    device_report(session->device, finding);
    session_flush(session);
    program_announce(before);
}

int program_stop_signal(void)
{
    return stop_signal;
}

void program_ask_to_stop(int signal)
{
    if (!stop_signal)
        stop_signal = signal;
}

void program_crashed(int signal, struct place place)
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

bool program_is_in_run(void)
{
    return session || run_log;
}

bool program_leads_run(void)
{
    return run_log && shared_log_lead(run_log);
}

void program_await_children(void)
{
    if (run_log && !has_concluded)
        shared_log_await_children(run_log);
}

bool program_has_children_that_report(void)
{
    struct run_outcome outcome = {0};
    if (program_leads_run())
        shared_log_read(run_log, NULL, &outcome);
    finding_list_clear(&outcome.findings);
    return outcome.processes > (session ? 1 : 0);
}

/* A leader that never called CUDA itself starts now, if its children did. */
bool program_has_to_report(void)
{
    if (!session && program_has_children_that_report())
        program_start();
    return program_is_owner() && !has_concluded;
}

void program_take_report(void)
{
    has_concluded = true;
}

int program_conclude(int own_status)
{
    program_take_report();
    if (!is_forked_after_use) {
        printf_buffer_finish();
        NOTIFY(program_listener, before_report);
    }
    if (!is_program && session->device->launch_count == 0 && session->device->findings.count == 0 &&
        !program_has_children_that_report())
        session->quiet = true;
    const int status = session_finish(session, own_status);
    if (observer.exiting)
        observer.exiting(observer.context, status);
    return status;
}

/* Standard input is left alone, since another thread may be blocked in it with its lock. */
void program_exit(int status)
{
    fflush(stdout);
    _exit(status);
}

void program_end(int signal)
{
    const int status = program_conclude(EXIT_SIGNALLED + signal);
    if (!signal || status == EXIT_FINDINGS || status == EXIT_TROUBLE)
        program_exit(signal || status == EXIT_TROUBLE ? status : EXIT_FINDINGS);
    fflush(stdout);
    os_signal_die(signal);
}

void program_refuse(const char *format, ...)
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
    program_end(0);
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
    program_before_fork();
    options_init(&options);
    if (!run_log || shared_log_lead(run_log))
        report_files_withdraw(0, NULL);
    if (!options_parse_string(&options, options_text(), &error) ||
        !(session = session_start(&options, &error))) {
        struct text message = {0};
        render_safe(&message, error.message);
        fprintf(stderr, "cuemu: %s\n", text_string(&message));
        program_exit(EXIT_TROUBLE);
    }
    owner = getpid();
    join_run();
    if (!symbol_table_start(&error)) {
        session_trouble(session, "%s", error.message);
        program_end(0);
    }
    NOTIFY(program_listener, started);
    if (observer.started)
        observer.started(observer.context, session, session->device);
    printf_buffer_start();
    call_unlock();
}

void program_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

void program_start_whole(void)
{
    is_program = true;
    program_start();
}
