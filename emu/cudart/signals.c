#include "cudart/signals.h"

#include "base/alloc.h"
#include "core/signal_context.h"
#include "cudart/allocation.h"
#include "cudart/call.h"
#include "cudart/life.h"
#include "cudart/runner.h"
#include "memory/address.h"
#include "symbols/locate.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A crash may have come with the allocator's lock held, and then the report cannot be written. */
enum { CRASH_REPORT_SECONDS = 10 };

static __thread sigjmp_buf *guard __attribute__((tls_model("initial-exec")));
static pid_t owner;
static sem_t asked_to_stop;
static volatile sig_atomic_t stop_signal, crash_signal, late_status;

static void unblock(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

void signals_die(int number)
{
    signal(number, SIG_DFL);
    unblock(number);
    raise(number);
    _exit(EXIT_TROUBLE);
}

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

static struct finding *host_access_finding(const struct region *region, uint64_t address,
                                           enum access_kind access)
{
    const char *const verb = access == ACCESS_READ    ? "reads"
                             : access == ACCESS_WRITE ? "writes"
                                                      : "uses";
    const struct place unknown = {0};
    if (region && region->is_real && region->is_freed)
        return finding_new(FINDING_USE_AFTER_FREE, SEVERITY_ERROR, unknown,
                           "host code %s %s that was freed", verb, allocation_noun(region));
    if (region && region->is_real)
        return finding_new(FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, unknown,
                           "host code %s byte %" PRId64 " of %s that has %" PRIu64 " bytes", verb,
                           (int64_t)(address - region->base), allocation_noun(region),
                           region->size);
    struct finding *const finding = finding_new(FINDING_INVALID_POINTER, SEVERITY_ERROR, unknown,
                                                "host code %s device memory", verb);
    finding->hardware = alloc_string("the program crashes here");
    finding->hint = alloc_string("only kernels may follow a device pointer: move the data with "
                                 "cudaMemcpy, or allocate it with cudaMallocManaged");
    return finding;
}

/* The first thing that free does is read the size that it keeps before a block. */
static bool is_in_free(const struct region *region, uint64_t address, const ucontext_t *context)
{
    Dl_info place;
    return region && address == region->base - sizeof(size_t) &&
           dladdr(address_pointer((uintptr_t)program_counter(context)), &place) &&
           (uintptr_t)place.dli_saddr == (uintptr_t)free;
}

static struct finding *wrong_free_finding(const struct region *region)
{
    struct finding *const finding = finding_new(
        region->is_real ? FINDING_API_MISUSE : FINDING_INVALID_POINTER, SEVERITY_ERROR,
        (struct place){0}, "host code gives %s to free or delete", allocation_noun(region));
    finding->hardware = alloc_string("the program crashes here");
    finding->hint = alloc_string("release pinned memory with cudaFreeHost, and device or managed "
                                 "memory with cudaFree");
    return finding;
}

static void report_host_access(uint64_t address, const ucontext_t *context)
{
    const struct region *const region = memory_find(life_device()->memory, address);
    const enum access_kind access = faulting_access(context);
    struct finding *const finding = is_in_free(region, address, context)
                                        ? wrong_free_finding(region)
                                        : host_access_finding(region, address, access);
    finding->space = CUEMU_SPACE_GLOBAL;
    finding->access = access;
    finding->address = address;
    locate_finding(finding, program_counter(context));
    if (region)
        allocation_relate(finding, region);
    life_report(finding);
}

static void give_up(int number)
{
    (void)number;
    if (crash_signal)
        signals_die(crash_signal);
    _exit(late_status);
}

void signals_exit_soon(int status)
{
    late_status = status;
    /* A debugger may keep the program at its prompt for as long as it likes. */
    if (life_device()->driver.run)
        return;
    signal(SIGALRM, give_up);
    unblock(SIGALRM);
    alarm(CRASH_REPORT_SECONDS);
}

static void on_crash(int number, siginfo_t *info, void *context)
{
    const bool is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
    if (guard && is_access) {
        unblock(number);
        siglongjmp(*guard, 1);
    }
    if (getpid() != owner || crash_signal)
        return;
    crash_signal = number;
    signals_exit_soon(EXIT_TROUBLE);
    call_stop_others(true);
    const size_t before = life_device()->findings.count;
    if (is_access && memory_is_device_address((uintptr_t)info->si_addr))
        report_host_access((uintptr_t)info->si_addr, context);
    if (life_device()->findings.count == before) {
        struct place place = {0};
        locate_stack(program_counter(context), &place, 1);
        life_crashed(number, place);
    }
    life_end_if_guilty(number);
    alarm(0);
}

static bool on_fault(int number, siginfo_t *info, void *context)
{
    on_crash(number, info, context);
    return false;
}

static void on_abort(int number, siginfo_t *info, void *context)
{
    on_crash(number, info, context);
    signals_die(number);
}

static void on_stop(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    if (getpid() != owner)
        signals_die(number);
    stop_signal = number;
    life_device()->interrupt = 1;
    sem_post(&asked_to_stop);
}

/* A signal may come in the middle of malloc or stdio, so another thread writes the report. */
static void *await_stop(void *unused)
{
    (void)unused;
    while (sem_wait(&asked_to_stop) != 0 && errno == EINTR)
        ;
    call_stop_others(false);
    life_session()->interrupted = true;
    life_end(stop_signal);
}

static bool start_watcher(void)
{
    sem_init(&asked_to_stop, 0, 0);
    return runner_spawn(await_stop, NULL);
}

static void take(int number, void (*handler)(int number, siginfo_t *info, void *context))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(number, &action, NULL);
}

int signals_asked_to_stop(void)
{
    return stop_signal;
}

void signals_start(bool take_interrupt)
{
    owner = getpid();
    launch_on_host_fault(on_fault);
    take(SIGABRT, on_abort);
    if (take_interrupt && start_watcher()) {
        take(SIGINT, on_stop);
        take(SIGTERM, on_stop);
    }
}
