#include "cudart/signals.h"

#include "base/alloc.h"
#include "base/os_signal.h"
#include "launch/host.h"
#include "memory/address.h"
#include "runtime/check/host_fault.h"
#include "runtime/state/call.h"
#include "runtime/state/life.h"
#include "runtime/work/helper_thread.h"
#include "symbols/locate.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A signal may come while a lock is held that the report needs. */
enum { REPORT_SECONDS = 5 };
enum { NANOSECONDS_PER_SECOND = 1000000000, WATCH_NANOSECONDS = NANOSECONDS_PER_SECOND / 10 };

/* Those whose default action ends the process, other than faults. */
static const int stop_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,   SIGTERM,
                                   SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGSYS};

static __thread sigjmp_buf *guard __attribute__((tls_model("initial-exec")));
static bool has_started, is_taken[NSIG];
static struct sigaction wanted[NSIG]; /* by the program */
static sem_t asked_to_stop;
static volatile sig_atomic_t stop_signal, has_crashed;
static volatile struct deadline {
    sig_atomic_t is_set, signal, own_status;
} deadline;

bool signals_guard(void (*work)(void *context), void *context)
{
    sigjmp_buf back;
    if (sigsetjmp(back, 0)) {
        guard = NULL;
        return false;
    }
    guard = &back;
    work(context);
    guard = NULL;
    return true;
}

struct peek {
    unsigned char *to;
    const volatile unsigned char *from;
    size_t size;
};

/* The bytes may well lie outside any object. */
__attribute__((no_sanitize("address"))) static void peek(void *context)
{
    const struct peek *const request = context;
    for (size_t i = 0; i < request->size; i++)
        request->to[i] = request->from[i];
}

bool signals_peek(void *to, const void *from, size_t size)
{
    return from && signals_guard(peek, &(struct peek){to, from, size});
}

static void give_up(int number)
{
    (void)number;
    const int status = session_status_so_far(life_session(), deadline.own_status);
    if (deadline.signal && status != EXIT_FINDINGS && status != EXIT_TROUBLE)
        os_signal_die(deadline.signal);
    syscall(SYS_exit_group, status);
}

void signals_end_soon(int signal, int own_status)
{
    /* A debugger may keep the program at its prompt for as long as it likes. */
    if (life_device()->driver.run)
        return;
    if (!deadline.is_set) {
        deadline = (struct deadline){.is_set = true, .signal = signal, .own_status = own_status};
        os_signal_set(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
        alarm(REPORT_SECONDS);
    }
    os_signal_unblock(SIGALRM);
}

static void on_crash(int number, siginfo_t *info, void *context)
{
    if (!life_is_owner())
        return;
    if (has_crashed)
        give_up(number);
    has_crashed = true;
    signals_end_soon(number, EXIT_CLEAN);
    call_stop_others(true);
    const size_t before = life_device()->findings.count;
    const bool is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
    if (is_access && memory_is_device_address((uintptr_t)info->si_addr))
        host_fault_report((uintptr_t)info->si_addr, context);
    if (life_device()->findings.count == before) {
        struct place place = {0};
        locate_stack(program_counter(context), &place, 1);
        life_crashed(number, place);
    }
    life_end(number);
}

/* The program's handler may well recover, so the run is not ended for it. */
static void report_handled_fault(siginfo_t *info, void *context)
{
    if (!life_is_owner() || !memory_is_device_address((uintptr_t)info->si_addr) || !call_try_lock())
        return;
    if (memory_find(life_device()->memory, (uintptr_t)info->si_addr))
        host_fault_report((uintptr_t)info->si_addr, context);
    call_unlock();
}

static bool on_fault(int number, siginfo_t *info, void *context)
{
    const bool is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
    if (guard && is_access)
        siglongjmp(*guard, 1);
    const struct sigaction *const action = faults_host_action(number);
    const int error = errno;
    if (has_crashed || action->sa_handler == SIG_DFL ||
        (action->sa_handler == SIG_IGN && info->si_code > 0))
        on_crash(number, info, context);
    else if (is_access)
        report_handled_fault(info, context);
    errno = error;
    return false;
}

__attribute__((noreturn)) static void end_by_stop_signal(void)
{
    signals_end_soon(stop_signal, EXIT_CLEAN);
    call_stop_others(true);
    life_session()->interrupted = true;
    life_end(stop_signal);
}

/* A signal from outside may come in the middle of anything, so another thread writes the report.
 * This one stays put meanwhile, as if it were dead, but not for good: it may hold a lock. */
static void on_stop(int number, const siginfo_t *info)
{
    if (!life_is_owner())
        os_signal_die(number);
    stop_signal = stop_signal ?: number;
    life_device()->interrupt = 1;
    const bool is_own = info->si_code <= 0 && info->si_pid == getpid();
    if (is_own && !call_is_running())
        end_by_stop_signal();
    signals_end_soon(stop_signal, EXIT_CLEAN);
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
    const bool is_handled = os_signal_has_handler(&wanted[number]);
    if (is_handled)
        os_signal_deliver(&wanted[number], number, info, context);
    if (number == SIGABRT && (!is_handled || is_inside_abort())) {
        on_crash(number, info, context);
        os_signal_die(number);
    }
    if (!is_handled)
        on_stop(number, info);
    errno = error;
}

/* A handler needs no stand-in, unless the default action can follow it unannounced. */
static struct sigaction real_action(int number, const struct sigaction *action)
{
    if (action->sa_handler == SIG_DFL)
        return (struct sigaction){.sa_sigaction = on_signal,
                                  .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigaction real = *action;
    if (action->sa_handler != SIG_IGN && (number == SIGABRT || action->sa_flags & SA_RESETHAND)) {
        real.sa_sigaction = on_signal;
        real.sa_flags = (int)((unsigned)action->sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    }
    return real;
}

static int set_fault_action(int number, const struct sigaction *action, struct sigaction *old)
{
    faults_install();
    const struct sigaction before = *faults_host_action(number);
    if (action)
        *faults_host_action(number) = *action;
    if (old)
        *old = before;
    return 0;
}

int signals_set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    /* A child of vfork shares these tables with its parent, but not its signals. */
    const bool is_managed = has_started && life_has_own_memory() && number > 0 && number < NSIG;
    if (is_managed && faults_host_action(number))
        return set_fault_action(number, action, old);
    if (!is_managed || !is_taken[number])
        return os_signal_set(number, action, old);
    const struct sigaction before = wanted[number];
    struct sigaction real, real_before;
    if (action) {
        wanted[number] = *action;
        real = real_action(number, action);
    }
    const bool may_set = action && !(number == SIGALRM && deadline.is_set);
    const int result = os_signal_set(number, may_set ? &real : NULL, &real_before);
    if (old && result == 0)
        *old = real_before.sa_sigaction == on_signal ? before : real_before;
    return result;
}

void signals_reset_actions(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (signals_set_action(number, NULL, &action) == 0 &&
            (number == SIGCHLD || os_signal_has_handler(&action)))
            signals_set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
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
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_nsec += WATCH_NANOSECONDS;
        until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
        until.tv_nsec %= NANOSECONDS_PER_SECOND;
        if (sem_clockwait(&asked_to_stop, CLOCK_MONOTONIC, &until) == 0)
            end_by_stop_signal();
        if (main_has_left() && runner_program_thread_count() == 0) {
            sigset_t none;
            sigemptyset(&none);
            pthread_sigmask(SIG_SETMASK, &none, NULL);
            exit(EXIT_CLEAN);
        }
    }
}

static void take(int number)
{
    struct sigaction action;
    if (is_taken[number] || os_signal_set(number, NULL, &action) != 0)
        return;
    is_taken[number] = true;
    signals_set_action(number, &action, NULL);
}

int signals_asked_to_stop(void)
{
    return stop_signal;
}

void signals_start(bool takes_stops)
{
    has_started = true;
    launch_on_host_fault(on_fault);
    take(SIGABRT);
    sem_init(&asked_to_stop, 0, 0);
    if (!takes_stops || !runner_spawn(watch, NULL))
        return;
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        take(stop_signals[i]);
}
