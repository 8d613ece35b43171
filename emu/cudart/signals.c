/* signals.c - signals that would end the program before its report is written.
 *
 * cuemu's handler stands in for each such signal's default action (signal_action.h). The program's
 * own handlers run as they would without it.
 */
#include "base/alloc.h"
#include "base/deadline.h"
#include "base/os_signal.h"
#include "launch/host.h"
#include "runtime/check/host_fault.h"
#include "runtime/state/call.h"
#include "runtime/state/exit_deadline.h"
#include "runtime/state/host_threads.h"
#include "runtime/state/program.h"
#include "runtime/state/safe_read.h"
#include "runtime/state/signal_action.h"
#include "symbols/locate.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WATCH_NANOSECONDS = NANOSECONDS_PER_SECOND / 10 };

/* Those whose default action ends the process, other than faults. */
static const int stop_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,   SIGTERM,
                                   SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGSYS};

static sem_t asked_to_stop;
static volatile sig_atomic_t has_crashed;

static void on_crash(int number, siginfo_t *info, void *context)
{
    if (!program_is_owner())
        return;
    if (has_crashed)
        exit_deadline_expire(number);
    has_crashed = true;
    exit_deadline_set(number, EXIT_CLEAN);
    call_stop_others(true);
    const size_t before = program_device()->findings.count;
    const bool is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
    if (is_access && memory_is_device_address((uintptr_t)info->si_addr))
        host_fault_report((uintptr_t)info->si_addr, context);
    if (program_device()->findings.count == before) {
        struct place place = {0};
        locate_stack(program_counter(context), &place, 1);
        program_crashed(number, place);
    }
    program_end(number);
}

/* The program's handler may well recover, so the run is not ended for it. */
static void report_handled_fault(siginfo_t *info, void *context)
{
    if (!program_is_owner() || !memory_is_device_address((uintptr_t)info->si_addr) ||
        !call_try_lock())
        return;
    if (memory_find(program_device()->memory, (uintptr_t)info->si_addr))
        host_fault_report((uintptr_t)info->si_addr, context);
    call_unlock();
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    const bool is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
    if (is_access)
        safe_read_recover();
    const struct sigaction *const action = faults_host_action(number);
    const int error = errno;
    if (has_crashed || action->sa_handler == SIG_DFL ||
        (action->sa_handler == SIG_IGN && info->si_code > 0))
        on_crash(number, info, context);
    else if (is_access)
        report_handled_fault(info, context);
    errno = error;
}

__attribute__((noreturn)) static void end_by_stop_signal(void)
{
    exit_deadline_set(program_stop_signal(), EXIT_CLEAN);
    call_stop_others(true);
    program_session()->interrupted = true;
    program_end(program_stop_signal());
}

/* A signal from outside may come in the middle of anything, so another thread writes the report.
 * This one stays put meanwhile, as if it were dead, but not for good: it may hold a lock. */
static void on_stop(int number, const siginfo_t *info)
{
    if (!program_is_owner())
        os_signal_die(number);
    program_ask_to_stop(number);
    program_device()->interrupt = 1;
    const bool is_own = info->si_code <= 0 && info->si_pid == getpid();
    if (is_own && !call_is_running())
        end_by_stop_signal();
    exit_deadline_set(program_stop_signal(), EXIT_CLEAN);
    sem_post(&asked_to_stop);
    if (!call_is_running())
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_PER_SECOND / 2}, NULL);
}

/* abort ends the process when the handler returns, past any stand-in. */
static bool is_inside_abort(void)
{
    void *returns[16];
    const int depth = backtrace(returns, COUNT_OF(returns));
    for (int i = 0; i < depth; i++) {
        Dl_info place;
        if (dladdr((char *)returns[i] - 1, &place) && place.dli_sname &&
            strcmp(place.dli_sname, "abort") == 0)
            return true;
    }
    return false;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    const int error = errno;
    const bool is_handled = os_signal_has_handler(signal_action_wanted(number));
    if (is_handled)
        os_signal_deliver(signal_action_wanted(number), number, info, context);
    if (number == SIGABRT && (!is_handled || is_inside_abort())) {
        on_crash(number, info, context);
        os_signal_die(number);
    }
    if (!is_handled)
        on_stop(number, info);
    errno = error;
}

/* Linux takes this link away when the main thread calls pthread_exit. Unlike a count of the
 * threads, it needs no descriptor, whose number the program might be counting on. */
static bool main_has_left(void)
{
    char first;
    return readlink("/proc/self/exe", &first, 1) < 0 && errno == ENOENT;
}

/* A process lasts as long as any thread, so this one ends it after the last of the program's. */
static void *watch(void *unused)
{
    (void)unused;
    for (;;) {
        const struct timespec until = deadline_after(CLOCK_MONOTONIC, WATCH_NANOSECONDS);
        if (sem_clockwait(&asked_to_stop, CLOCK_MONOTONIC, &until) == 0)
            end_by_stop_signal();
        if (main_has_left() && host_threads_count() == 0) {
            sigset_t none;
            sigemptyset(&none);
            pthread_sigmask(SIG_SETMASK, &none, NULL);
            exit(EXIT_CLEAN);
        }
    }
}

/* A debugger owns signals such as SIGINT, so then only crashes are taken. */
static void take_signals(void)
{
    signal_action_start(on_signal);
    launch_on_host_fault(on_fault);
    signal_action_take(SIGABRT);
    sem_init(&asked_to_stop, 0, 0);
    if (program_is_observed() || !host_threads_spawn_own(watch, NULL))
        return;
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        signal_action_take(stop_signals[i]);
}

SUBSCRIBE(program_listener, .started = take_signals, .child_joined = take_signals);
