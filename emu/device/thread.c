/* What device code asks about its own thread, and the ways it reports or ends itself. */
#include "base/alloc.h"
#include "check/access.h"
#include "check/shared.h"
#include "core/findings.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/running.h"
#include "device/state.h"
#include "memory/address.h"

void running_report(const struct cuemu_site *site, enum finding_kind kind, enum severity severity,
                    enum launch_status status, const char *message, const char *hint)
{
    struct thread *const thread = schedule_caller(site);
    if (status != LAUNCH_OK)
        findings_set_status(thread, status);
    findings_report(thread, &(struct tally_key){.kind = kind, .severity = severity, .site = site},
                    message, NULL, hint);
}

void cuemu_rt_misuse(const struct cuemu_site *site, const char *kind, const char *message,
                     const char *hint)
{
    enum finding_kind parsed = FINDING_API_MISUSE;
    finding_kind_parse(kind, &parsed);
    running_report(site, parsed, SEVERITY_ERROR,
                   parsed == FINDING_MISALIGNED ? LAUNCH_MISALIGNED_ADDRESS : LAUNCH_OK, message,
                   hint);
}

void cuemu_rt_divided_by_zero(const struct cuemu_site *site)
{
    struct thread *const thread = schedule_caller(site);
    const struct tally_key key = {
        .kind = FINDING_ARITHMETIC, .severity = SEVERITY_WARNING, .site = site};
    if (!thread->taint)
        findings_report(
            thread, &key, "integer division by zero",
            "a GPU goes on silently: the quotient has all bits set, and cuemu gives the same.",
            "test the divisor first.");
}

void cuemu_rt_not_finite(const struct cuemu_site *site, int is_nan)
{
    if (!here.thread || !checks_include(here.worker->launch->plan.checks, FINDING_NAN) ||
        here.thread->taint)
        return;
    findings_report(
        schedule_caller(site),
        &(struct tally_key){.kind = FINDING_NAN, .severity = SEVERITY_WARNING, .site = site},
        is_nan ? "a NaN is made from finite operands" : "an infinity is made from finite operands",
        "a GPU goes on silently, and the value spreads.",
        is_nan ? "look for 0/0, or the root or logarithm of a negative number."
               : "look for a division by zero or an overflow.");
}

void cuemu_rt_assert_failed(const struct cuemu_site *site, const char *condition)
{
    struct thread *const thread = schedule_caller(site);
    const struct tally_key key = {.kind = FINDING_ASSERT, .severity = SEVERITY_ERROR, .site = site};
    findings_set_status(thread, condition ? LAUNCH_ASSERT : LAUNCH_TRAP);
    const bool follows = thread->taint & TAINT_ADDRESS && launch_of(thread)->tally_count;
    if (!follows && findings_is_new(thread, &key)) {
        struct finding *const finding =
            condition ? findings_create(thread, &key, "assertion failed: %s", condition)
                      : findings_create(thread, &key, "the thread executed a trap");
        finding->hardware = alloc_string("a GPU ends the launch, and every later call fails.");
        findings_submit(thread, &key, finding);
    }
    schedule_exit();
}

void cuemu_rt_exit_thread(void)
{
    schedule_caller(NULL);
    schedule_exit();
}

void cuemu_rt_callee(void (*target)(void), const struct cuemu_site *site)
{
    struct thread *const thread = schedule_caller(site);
    if (module_is_callee(plan_of(thread)->module, target))
        return;
    findings_set_status(thread, LAUNCH_ILLEGAL_ADDRESS);
    const struct tally_key key = {.kind = target ? FINDING_INVALID_POINTER : FINDING_NULL_POINTER,
                                  .severity = SEVERITY_ERROR,
                                  .site = site};
    if (!thread->taint)
        findings_report(
            thread, &key,
            target ? "call through a pointer that is no device function"
                   : "call through a null pointer",
            "a GPU faults.",
            "a function's address, or an object with virtual functions, must be made in device "
            "code: the host's are of no use there.");
    schedule_exit();
}

uint64_t cuemu_rt_clock(void)
{
    enum { CYCLES_PER_READING = 32 };
    struct thread *const thread = schedule_caller(NULL);
    steps_account(here.worker, thread, 0);
    thread->waited_cycles += CYCLES_PER_READING;
    device_worker(here.worker)->run.clock_readings++;
    struct launch *const launch = launch_of(thread);
    const uint64_t reading = thread->steps + thread->waited_cycles;
    uint64_t *const highest = &device_launch(launch)->run.latest_clock;
    uint64_t latest = __atomic_load_n(highest, __ATOMIC_RELAXED);
    while (reading > latest && !__atomic_compare_exchange_n(highest, &latest, reading, true,
                                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return launch->device->clock + reading;
}

void cuemu_rt_sleep(const struct cuemu_site *site, unsigned nanoseconds)
{
    enum { LONGEST_SLEEP = 1000 * 1000 };
    schedule_caller(site)->waited_cycles +=
        nanoseconds < LONGEST_SLEEP ? nanoseconds : LONGEST_SLEEP;
}

unsigned cuemu_rt_multiprocessor_count(void)
{
    return device_multiprocessors(&launch_of(schedule_caller(NULL))->device->options);
}

unsigned cuemu_rt_multiprocessor(void)
{
    return schedule_caller(NULL)->block->rank % cuemu_rt_multiprocessor_count();
}

unsigned cuemu_rt_dynamic_shared_size(void)
{
    return (unsigned)plan_of(schedule_caller(NULL))->config.shared_bytes;
}

int cuemu_rt_space_of(const void *address)
{
    const struct thread *const thread = schedule_caller(NULL);
    const uintptr_t at = (uintptr_t)address;
    if (address_is_local(at) || (at >= thread->fiber->low && at < thread->fiber->top))
        return CUEMU_SPACE_LOCAL;
    if (shared_has_real_address(thread->block, at))
        return CUEMU_SPACE_SHARED;
    const struct region *const region = access_region(thread, at);
    return region ? (int)region->space : CUEMU_SPACE_GLOBAL;
}

int cuemu_rt_is_grid_constant(const void *address)
{
    const unsigned owner = schedule_caller(NULL)->number;
    const uintptr_t at = (uintptr_t)address;
    const struct cuemu_variable *const local =
        address_is_local(at) ? address_decode_local(at, here.stack_top, owner).variable : NULL;
    return local && local->flags & CUEMU_VARIABLE_GRID_CONSTANT;
}
