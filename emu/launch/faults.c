#include "launch/faults.h"

#include "base/alloc.h"
#include "base/os_signal.h"
#include "check/bad_access.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/signal_context.h"
#include "core/steps.h"
#include "launch/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SIGNAL_STACK_BYTES = 512 * 1024, TICK_NANOSECONDS = 4 * 1000 * 1000, DEEP_RECURSION = 64 };

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
static struct sigaction previous_actions[NSIG];
static bool (*host_fault_handler)(int signal, siginfo_t *info, void *context);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t exit_key;

static CUEMU_TLS struct {
    stack_t own, previous;
    bool in_fault;
    timer_t timer;
    bool has_timer;
    uint64_t progress, idle_ticks;
} host;

static void report_overflow(struct thread *thread, const struct cuemu_site *site)
{
    unsigned depth = 0;
    for (const struct cuemu_frame *frame = cuemu_rt_running.frame; frame; frame = frame->parent)
        depth++;
    /* Which line of a recursive function meets the end is chance. The call is what matters. */
    if (cuemu_rt_running.frame && (depth >= DEEP_RECURSION || !site)) {
        site = cuemu_rt_running.frame->call;
        cuemu_rt_running.frame = cuemu_rt_running.frame->parent;
    }
    const struct tally_key key = {
        .kind = FINDING_STACK_OVERFLOW, .severity = SEVERITY_ERROR, .site = site};
    findings_set_status(thread, LAUNCH_ILLEGAL_ADDRESS);
    if (!findings_is_new(thread, &key))
        return;
    struct finding *const finding = findings_finding(
        thread, &key, "the thread ran out of stack, of which a GPU gives it %u KiB at most",
        launch_of(thread)->capability->local_bytes / 1024);
    finding->space = CUEMU_SPACE_LOCAL;
    finding->hardware =
        alloc_string("a GPU faults with an illegal address, or refuses the launch.");
    finding->hint = alloc_string(depth >= DEEP_RECURSION
                                     ? "check that the recursion has a case that ends it."
                                     : "look for endless recursion, and move large local arrays to "
                                       "global memory.");
    findings_submit(thread, &key, finding);
}

void faults_stack_overflow(struct thread *thread, const struct cuemu_site *site)
{
    report_overflow(thread, site);
    schedule_exit();
}

void faults_device_code_on_host(const struct cuemu_site *site)
{
    fprintf(stderr, "cuemu: %s was called outside a launch; launch its kernel instead\n",
            site && site->function ? site->function : "device code");
    abort();
}

static void pass_on(int signal, siginfo_t *info, void *context)
{
    if (host_fault_handler && host_fault_handler(signal, info, context))
        return;
    struct sigaction *const previous = &previous_actions[signal];
    const bool was_sent = info->si_code <= 0;
    if (os_signal_has_handler(previous))
        os_signal_deliver(previous, signal, info, context);
    else if (previous->sa_handler == SIG_DFL || !was_sent)
        os_signal_die(signal);
}

static const struct cuemu_site *site_of_fault(const struct launch *launch, uintptr_t pc)
{
    if (!launch->module->is_plain || !module_is_read_only(launch->module, pc, 1))
        return NULL;
    return module_site_at(launch->module, pc);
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
        site_of_fault(launch_of(thread), program_counter(context));
    if (signal == SIGSEGV && thread->fiber->low - address - 1 < FIBER_GUARD_BYTES) {
        report_overflow(thread, site);
    } else {
        cuemu_rt_running.frame = NULL;
        bad_access_report_signal(thread, site, signal, address, faulting_access(context));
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

void launch_on_host_fault(bool (*handler)(int signal, siginfo_t *info, void *context))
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

/* Runs on the device thread's own stack, and acts only while that is in the kernel's own code. */
static void on_tick(int signal, siginfo_t *info, void *context)
{
    enum { TICKS_PER_BLOCK_TURN = 64, TICKS_BEFORE_YIELDING = 25 };
    (void)signal, (void)info;
    struct thread *const thread = here.thread;
    if (!thread || here.worker->stopped)
        return;
    struct worker *const worker = here.worker;
    const struct launch *const launch = worker->launch;
    host.idle_ticks = host.progress == worker->progress ? host.idle_ticks + 1 : 0;
    host.progress = worker->progress;
    const uintptr_t pc = program_counter(context);
    if (!module_is_read_only(launch->module, pc, 1))
        return;
    cuemu_rt_running.fuel -= TICK_NANOSECONDS / 2;
    steps_note_meeting(thread->block);
    worker->next_heartbeat = 0;
    steps_check(thread, module_site_at(launch->module, pc));
    /* A volatile flag may be what it waits for, so others get a turn. */
    if (host.idle_ticks >= TICKS_BEFORE_YIELDING) {
        thread->block->stalled = host.idle_ticks % TICKS_PER_BLOCK_TURN == 0;
        schedule_yield(thread, NULL);
    }
}

void faults_watch(const struct launch *launch)
{
    if (!launch->module->is_plain)
        return;
    const int signal = SIGRTMAX - 3;
    const struct sigaction action = {.sa_sigaction = on_tick,
                                     .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART};
    sigaction(signal, &action, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    event._sigev_un._tid = gettid();
    host.idle_ticks = 0;
    host.has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &host.timer) == 0;
    const struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};
    if (host.has_timer)
        timer_settime(host.timer, 0, &(struct itimerspec){tick, tick}, NULL);
}

void faults_unwatch(const struct launch *launch)
{
    if (launch->module->is_plain && host.has_timer)
        timer_delete(host.timer);
}
