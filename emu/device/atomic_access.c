#include "device/atomic_access.h"

#include "check/fence.h"
#include "check/spin.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/running.h"
#include "device/state.h"

/* Where there are no clusters, nvcc gives the device's scope for theirs. */
static enum cuemu_scope take_scope(const struct thread *thread, enum cuemu_scope scope)
{
    if (scope == CUEMU_SCOPE_SYSTEM)
        __atomic_store_n(&device_launch(launch_of(thread))->used_system_scope, true,
                         __ATOMIC_RELAXED);
    return scope == CUEMU_SCOPE_CLUSTER &&
                   capability_lacks(plan_of(thread)->capability, FEATURE_CLUSTERS)
               ? CUEMU_SCOPE_DEVICE
               : scope;
}

/* Shuffled schedules also try other orders of one thread's atomics among the others'. */
static void maybe_give_way(struct thread *thread, const struct cuemu_site *site)
{
    const struct launch *const launch = launch_of(thread);
    if (!seed_order_shuffles(launch->order.seed) || launch->plan.capability->lockstep)
        return;
    struct block *const block = thread->block;
    uint64_t *const random = &device_block(block)->run.random;
    *random = hash_number(*random + block->rank, launch->order.seed);
    if (*random % 2) {
        steps_note_meeting(block);
        steps_check(thread, site);
        schedule_yield(thread, site);
    }
}

static const struct {
    enum use loading, writing;
} uses[] = {
    [CUEMU_SCOPE_BLOCK] = {USE_BLOCK_POLL, USE_BLOCK_ATOMIC},
    [CUEMU_SCOPE_CLUSTER] = {USE_CLUSTER_POLL, USE_CLUSTER_ATOMIC},
    [CUEMU_SCOPE_DEVICE] = {USE_POLL, USE_ATOMIC},
    [CUEMU_SCOPE_SYSTEM] = {USE_POLL, USE_ATOMIC},
};

struct access atomic_access_begin(struct thread *thread, const struct cuemu_site *site,
                                  const struct operation *operation, const void *address)
{
    const enum cuemu_scope scope = take_scope(thread, operation->scope);
    const enum access_kind kind = operation->atomic == CUEMU_ATOMIC_LOAD    ? ACCESS_READ
                                  : operation->atomic == CUEMU_ATOMIC_STORE ? ACCESS_WRITE
                                                                            : ACCESS_ATOMIC;
    if (operation->order == CUEMU_ORDER_SEQ_CST)
        fence_order(thread, scope);
    if (kind == ACCESS_ATOMIC) {
        steps_charge(STEPS_PER_ATOMIC);
        maybe_give_way(thread, site);
    }
    return (struct access){
        .site = site,
        .address = (uintptr_t)address,
        .size = operation->size,
        .alignment = operation->size,
        .kind = kind,
        .use = kind == ACCESS_READ ? uses[scope].loading : uses[scope].writing,
        .order = operation->order,
        .scope = scope,
        .observes = kind != ACCESS_WRITE && !(site->flags & CUEMU_SITE_RESULT_UNUSED),
    };
}

bool atomic_access_resolve(struct thread *thread, const struct access *access,
                           struct target *target)
{
    if (!access_resolve(thread, access, target))
        return false;
    if (target->view || cuemu_rt_space_of((void *)(uintptr_t)access->address) != CUEMU_SPACE_LOCAL)
        return true;
    running_report(access->site, FINDING_INVALID_POINTER, SEVERITY_ERROR, LAUNCH_ILLEGAL_ADDRESS,
                   "an atomic on a local variable",
                   "atomics work on global and shared memory only, and a local needs none.");
    return false;
}

void atomic_access_note_outcome(struct thread *thread, const struct access *access, bool swaps,
                                uint64_t old, bool has_changed)
{
    /* An exchange that changes the value has taken its lock. A sum may be a semaphore's try. */
    const bool may_poll =
        access->observes && (!has_changed || (!swaps && access->site->flags & CUEMU_SITE_POLL));
    if (may_poll && spin_observe(thread, access->site, access->address, old)) {
        steps_note_meeting(thread->block);
        spin_yield(thread, access->site);
    } else if (has_changed) {
        spin_note_change(thread);
    }
}

void cuemu_rt_fence(const struct cuemu_site *site, int form)
{
    struct thread *const thread = schedule_caller(site);
    const unsigned limits = form & ~CUEMU_SCOPE_MASK;
    fence_order(thread, limits | take_scope(thread, form & CUEMU_SCOPE_MASK));
}
