#include "launch/faults.h"

#include "base/alloc.h"
#include "base/os_signal.h"
#include "check/bad_access.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "launch/host.h"
#include "launch/uninstrumented.h"

#include <pthread.h>
#include <sys/mman.h>

enum { SIGNAL_STACK_BYTES = 512 * 1024 };

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
static struct sigaction previous_actions[NSIG];
static void (*host_fault_handler)(int signal, siginfo_t *info, void *context);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t exit_key;

static CUEMU_TLS struct {
    stack_t own, previous;
    bool in_fault;
} host;

static void pass_on(int signal, siginfo_t *info, void *context)
{
    if (host_fault_handler)
        host_fault_handler(signal, info, context);
    struct sigaction *const previous = &previous_actions[signal];
    const bool was_sent = info->si_code <= 0;
    if (os_signal_has_handler(previous))
        os_signal_deliver(previous, signal, info, context);
    else if (previous->sa_handler == SIG_DFL || !was_sent)
        os_signal_die(signal);
}

static void report_crash(struct thread *thread, const struct cuemu_site *site, int signal)
{
    const enum finding_kind kind = signal == SIGFPE ? FINDING_ARITHMETIC : FINDING_ASSERT;
    const struct tally_key key = {.kind = kind, .severity = SEVERITY_ERROR, .site = site};
    findings_set_status(thread, LAUNCH_TRAP);
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding =
        findings_create(thread, &key, "%s, which ended the thread",
                        signal == SIGFPE ? "integer division by zero" : "an illegal instruction");
    if (signal == SIGFPE)
        finding->hint = alloc_string("build with `cuemu cc` to get the GPU's value and go on.");
    findings_submit(thread, &key, finding);
}

static void report_signal(struct thread *thread, int signal, const struct access *access)
{
    if (signal == SIGFPE || signal == SIGILL)
        report_crash(thread, access->site, signal);
    else if (!uninstrumented_report_shared_overrun(thread, access))
        bad_access_report_fault(thread, access);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    struct thread *const thread = here.thread;
    if (!thread || here.worker->stopped || host.in_fault) {
        pass_on(signal, info, context);
        return;
    }
    host.in_fault = !launch_of(thread)->parallel;
    const uintptr_t address = (uintptr_t)info->si_addr;
    const struct cuemu_site *const site =
        uninstrumented_site_at(launch_of(thread), program_counter(context));
    if (signal == SIGSEGV && thread->fiber->low - address - 1 < FIBER_GUARD_BYTES) {
        stack_overflow_report(thread, site);
    } else {
        cuemu_rt_running.frame = NULL;
        const struct access access = {
            .site = site, .address = address, .kind = faulting_access(context)};
        report_signal(thread, signal, &access);
    }
    host.in_fault = false;
    schedule_exit();
}

void faults_install(void)
{
    /* The handler does not return to a faulting thread, so it must leave no signal blocked. */
    const struct sigaction ours = {.sa_sigaction = on_fault,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++) {
        struct sigaction old;
        if (os_signal_set(fault_signals[i], &ours, &old) == 0 && old.sa_sigaction != on_fault)
            previous_actions[fault_signals[i]] = old;
    }
    pthread_mutex_unlock(&lock);
}

struct sigaction *faults_host_action(int signal)
{
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        if (fault_signals[i] == signal)
            return &previous_actions[signal];
    return NULL;
}

void launch_on_host_fault(void (*handler)(int signal, siginfo_t *info, void *context))
{
    host_fault_handler = handler;
    faults_install();
    faults_prepare_thread();
}

static void release_signal_stack(void *unused)
{
    (void)unused;
    sigaltstack(&host.previous, NULL);
    munmap(host.own.ss_sp, host.own.ss_size);
}

static void create_exit_key(void)
{
    pthread_key_create(&exit_key, release_signal_stack);
}

void faults_prepare_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    host.in_fault = false;
    if (host.own.ss_sp)
        return;
    void *const stack = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return;
    host.own = (stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES};
    sigaltstack(&host.own, &host.previous);
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, stack);
}
