#include "launch/uninstrumented.h"

#include "base/round.h"
#include "check/bad_access.h"
#include "check/undo.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "launch/host.h"
#include "launch/state.h"
#include "memory/address.h"

#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { GUARD_BYTES = 1 << 20, DYNAMIC_ALIGNMENT = 16, TICK_NANOSECONDS = 4 * 1000 * 1000 };

static CUEMU_TLS struct {
    timer_t id;
    bool exists;
    uint64_t progress, idle_ticks;
} timer;

void uninstrumented_invoke(void *const *args)
{
    const struct launch_plan *const plan = &here.worker->launch->plan;
    plan->module->plain.invoke(plan->module->plain.context, plan->config.kernel, args);
}

const struct cuemu_site *cuemu_rt_here(void)
{
    const uintptr_t call = (uintptr_t)__builtin_return_address(0) - 1;
    return module_site_at(plan_of(schedule_caller(NULL))->module, call);
}

const struct cuemu_site *uninstrumented_site_at(const struct launch *launch, uintptr_t pc)
{
    const struct module *const module = launch->plan.module;
    return module->is_plain && module_is_read_only(module, pc, 1) ? module_site_at(module, pc)
                                                                  : NULL;
}

/* A block's mapping holds its static variables while it is not running, and then its dynamic shared
 * memory between two guards. */
bool uninstrumented_create_shared(struct block *block)
{
    const struct launch_plan *const plan = &block->worker->launch->plan;
    const struct plain_support *const plain = &plan->module->plain;
    const uint64_t wanted = plan->config.shared_bytes;
    const size_t statics = round_up(plain->shared_bytes, (uint64_t)getpagesize());
    const size_t dynamic = round_up(wanted, (uint64_t)getpagesize());
    const size_t bytes = statics + dynamic + 2 * (size_t)GUARD_BYTES;
    unsigned char *const mapping = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    whole_block(block)->shared_mapped = bytes;
    struct check_block *const check = check_block(block);
    check->shared = mapping;
    check->real_static =
        (struct region){.base = (uintptr_t)plain->shared, .size = plain->shared_bytes};
    check->real_dynamic = (struct region){.kind = REGION_VARIABLE,
                                          .space = CUEMU_SPACE_SHARED,
                                          .base = (uintptr_t)mapping + bytes - GUARD_BYTES -
                                                  round_up(wanted, DYNAMIC_ALIGNMENT),
                                          .size = wanted};
    return mprotect(mapping, statics, PROT_READ | PROT_WRITE) == 0 &&
           mprotect(mapping + statics + GUARD_BYTES, dynamic, PROT_READ | PROT_WRITE) == 0;
}

void uninstrumented_destroy_shared(struct block *block)
{
    if (check_block(block)->shared)
        munmap(check_block(block)->shared, whole_block(block)->shared_mapped);
}

void uninstrumented_clear_shared(struct block *block)
{
    const struct check_block *const check = check_block(block);
    memset(check->shared, 0, check->real_static.size);
    memset(address_pointer(check->real_dynamic.base), 0, check->real_dynamic.size);
    /* If the block is reused at once, the variables still hold what its last use left. */
    if (block->worker->block == block)
        block->worker->block = NULL;
}

void uninstrumented_swap_shared(const struct block *block)
{
    const struct plain_support *const plain = &block->worker->launch->plan.module->plain;
    const struct block *const old = block->worker->block;
    if (!plain->shared_bytes)
        return;
    if (old)
        memcpy(check_block(old)->shared, plain->shared, plain->shared_bytes);
    memcpy(plain->shared, check_block(block)->shared, plain->shared_bytes);
}

unsigned char *uninstrumented_find_shared(const struct block *block, uint64_t address,
                                          uint64_t size)
{
    const struct check_block *const check = check_block(block);
    if (!block->worker->launch->plan.module->is_plain)
        return NULL;
    if (!region_contains(&check->real_static, address, size))
        return region_contains(&check->real_dynamic, address, size) ? address_pointer(address)
                                                                    : NULL;
    return block == block->worker->block ? address_pointer(address)
                                         : check->shared + (address - check->real_static.base);
}

bool uninstrumented_report_shared_overrun(struct thread *thread, const struct access *access)
{
    const struct region *const dynamic = &check_block(thread->block)->real_dynamic;
    const uint64_t offset = access->address - dynamic->base;
    if (!plan_of(thread)->module->is_plain ||
        offset + GUARD_BYTES >= dynamic->size + 2 * (uint64_t)GUARD_BYTES)
        return false;
    bad_access_report_outside(thread, access, dynamic, (int64_t)offset);
    return true;
}

static bool save_region(struct launch *launch, struct region *region)
{
    if (!region || !region->host || module_is_read_only(launch->plan.module, region->base, 1))
        return true;
    for (uint64_t page = 0; page < shadow_page_count(region->size); page++)
        if (!undo_save(launch, region, page))
            return false;
    return true;
}

bool uninstrumented_save_memory(struct launch *launch)
{
    if (!launch->plan.module->is_plain)
        return true;
    struct memory *const memory = launch->device->memory;
    bool saved = true;
    for (struct region *region = memory_first(memory); saved && region; region = region->next)
        saved = save_region(launch, region);
    for (size_t u = 0; u < launch->plan.module->unit_count; u++) {
        const struct cuemu_unit *const unit = launch->plan.module->units[u];
        for (uint32_t i = 0; saved && i < unit->variable_count; i++)
            saved = save_region(launch, memory_variable(memory, &unit->variables[i]));
    }
    return saved;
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
    timer.idle_ticks = timer.progress == worker->progress ? timer.idle_ticks + 1 : 0;
    timer.progress = worker->progress;
    const uintptr_t pc = program_counter(context);
    if (!module_is_read_only(launch->plan.module, pc, 1))
        return;
    cuemu_rt_running.fuel -= TICK_NANOSECONDS / 2;
    steps_note_meeting(thread->block);
    worker->next_heartbeat = 0;
    steps_check(thread, module_site_at(launch->plan.module, pc));
    /* A volatile flag may be what it waits for, so others get a turn. */
    if (timer.idle_ticks >= TICKS_BEFORE_YIELDING) {
        thread->block->stalled = timer.idle_ticks % TICKS_PER_BLOCK_TURN == 0;
        schedule_yield(thread, NULL);
    }
}

void uninstrumented_start_timer(const struct launch *launch)
{
    if (!launch->plan.module->is_plain)
        return;
    const int signal = SIGRTMAX - 3;
    const struct sigaction action = {.sa_sigaction = on_tick,
                                     .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART};
    sigaction(signal, &action, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    event._sigev_un._tid = gettid();
    timer.idle_ticks = 0;
    timer.exists = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer.id) == 0;
    const struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};
    if (timer.exists)
        timer_settime(timer.id, 0, &(struct itimerspec){.it_interval = tick, .it_value = tick},
                      NULL);
}

void uninstrumented_stop_timer(const struct launch *launch)
{
    if (launch->plan.module->is_plain && timer.exists)
        timer_delete(timer.id);
}
