/* Atomics and fences. One worker at a time updates global memory, so they are plain code. */
#include "check/enclosing_word.h"
#include "check/ordering.h"
#include "check/spin.h"
#include "check/uninitialized.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/atomic_operation.h"
#include "device/feature.h"
#include "device/running.h"
#include "device/state.h"

#include <limits.h>
#include <string.h>

static enum feature_id feature_of(const struct operation *operation)
{
    const bool adds = operation->atomic == CUEMU_ATOMIC_ADD;
    if (operation->type == CUEMU_TYPE_BF16 || operation->type == CUEMU_TYPE_BF16X2)
        return FEATURE_BFLOAT_ATOMICS;
    if (operation->size == 2)
        return FEATURE_NARROW_ATOMICS;
    if (operation->scope != CUEMU_SCOPE_DEVICE)
        return FEATURE_SCOPED_ATOMICS;
    if (adds && (operation->type == CUEMU_TYPE_F64 || operation->type == CUEMU_TYPE_F16X2))
        return FEATURE_DOUBLE_ATOMIC_ADD;
    if (adds && operation->type == CUEMU_TYPE_F32)
        return FEATURE_FLOAT_ATOMIC_ADD;
    if (operation->size == 4)
        return operation->is_shared ? FEATURE_SHARED_ATOMICS : FEATURE_GLOBAL_ATOMICS;
    if (!adds && operation->atomic != CUEMU_ATOMIC_EXCH && operation->atomic != CUEMU_ATOMIC_CAS)
        return FEATURE_WIDE_LOGIC_ATOMICS;
    return operation->is_shared ? FEATURE_WIDE_SHARED_ATOMICS : FEATURE_WIDE_GLOBAL_ATOMICS;
}

static void note_scope(const struct thread *thread, int scope)
{
    if (scope == CUEMU_SCOPE_SYSTEM)
        __atomic_store_n(&device_launch(launch_of(thread))->used_system_scope, true,
                         __ATOMIC_RELAXED);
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

static bool resolve(struct thread *thread, const struct access *access, struct target *target)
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

static bool swaps(const struct operation *operation)
{
    return operation->atomic == CUEMU_ATOMIC_CAS || operation->atomic == CUEMU_ATOMIC_EXCH;
}

static bool sums(const struct operation *operation)
{
    return operation->atomic == CUEMU_ATOMIC_ADD || operation->atomic == CUEMU_ATOMIC_SUB;
}

/* An atomic whose result is unused. Nothing here depends on the value in memory, which a deferred
 * one does not know. */
static void update(void *host, unsigned form, uint64_t value, bool is_shared)
{
    if (is_shared)
        atomic_update_shared(host, form, value);
    else if (here.worker->launch->parallel)
        atomic_log_atomic(here.worker, host, form, value);
    else
        atomic_update_global(host, form, value);
}

static inline void note_exchange(struct thread *thread, const struct access *access,
                                 const struct operation *operation, uint64_t old, uint64_t result)
{
    /* An exchange that changes the value has taken its lock. A sum may be a semaphore's try. */
    const bool may_poll =
        access->observes &&
        (result == old || (!swaps(operation) && access->site->flags & CUEMU_SITE_POLL));
    if (may_poll && spin_observe(thread, access->site, access->address, old)) {
        steps_note_meeting(thread->block);
        spin_yield(thread, access->site);
    } else if (result != old) {
        spin_note_change(thread);
    }
}

static inline uint64_t exchange(struct thread *thread, const struct access *access,
                                const struct operation *operation, void *host, uint64_t value,
                                uint64_t expected)
{
    uint64_t old = 0;
    uint64_t result = 0;
    do {
        old = atomic_read(host, operation->size);
        result = atomic_apply(operation, old, value, expected);
    } while (!atomic_replace(host, operation, old, result));
    note_exchange(thread, access, operation, old, result);
    return old;
}

/* The byte of an enclosing word that the atomic is for, if that is known. */
static uint64_t meant_bits(unsigned form, unsigned size)
{
    const unsigned byte = form >> CUEMU_ATOMIC_PART_SHIFT & (size - 1);
    return form & CUEMU_ATOMIC_PART ? (uint64_t)UINT8_MAX << CHAR_BIT * byte : 0;
}

/* See check/enclosing_word.h. */
__attribute__((noinline)) static uint64_t
exchange_part(struct thread *thread, struct access *access, const struct operation *operation,
              const struct target *target, uint64_t value, uint64_t expected, uint64_t meant)
{
    const uint64_t size = access_size_inside(access, target);
    uint64_t old = access_digest(target->host, size);
    const uint64_t changed = old ^ atomic_apply(operation, old, value, expected);
    access->changes_nothing = !changed;
    if (!enclosing_word_check_atomic(thread, access, target, changed | meant))
        return old;
    if (size == operation->size)
        return exchange(thread, access, operation, target->host, value, expected);
    old = access_digest(target->host, size);
    const uint64_t result = atomic_apply(operation, old, value, expected);
    memcpy(target->host, &result, size);
    note_exchange(thread, access, operation, old, result);
    return old;
}

static bool changes_nothing(const struct access *access, const struct operation *operation,
                            const void *host, uint64_t value, uint64_t expected)
{
    if (!access->observes && sums(operation))
        return !value;
    if (!operation->is_shared && here.worker->launch->parallel)
        return false;
    const uint64_t seen = atomic_read(host, operation->size);
    return atomic_apply(operation, seen, value, expected) == seen;
}

__attribute__((noinline)) static uint64_t atomic_in_full(const struct cuemu_site *site,
                                                         unsigned form, void *address,
                                                         uint64_t value, uint64_t expected)
{
    struct thread *const thread = schedule_caller(site);
    struct operation operation = atomic_operation_of(form);
    const bool uses_result = !(site->flags & CUEMU_SITE_RESULT_UNUSED);
    const bool only_updates = !uses_result && !swaps(&operation);
    note_scope(thread, (int)operation.scope);
    struct access access = {
        .site = site,
        .address = (uintptr_t)address,
        .size = operation.size,
        .alignment = operation.size,
        .kind = ACCESS_ATOMIC,
        .use = operation.scope == CUEMU_SCOPE_BLOCK ? USE_BLOCK_ATOMIC : USE_ATOMIC,
        .observes = uses_result,
        .scope = operation.scope,
    };
    steps_charge(STEPS_PER_ATOMIC);
    maybe_give_way(thread, site);
    struct target target;
    if (!resolve(thread, &access, &target))
        return 0;
    operation.is_shared = target.view ? target.view->region->space == CUEMU_SPACE_SHARED
                                      : cuemu_rt_space_of(address) == CUEMU_SPACE_SHARED;
    if (plan_of(thread)->lacked_features != 1U << FEATURE_MASKLESS)
        feature_require(thread, site, feature_of(&operation));
    value &= atomic_mask(&operation);
    expected &= atomic_mask(&operation);
    if (target.view && site->flags & CUEMU_SITE_ENCLOSING_WORD)
        return exchange_part(thread, &access, &operation, &target, value, expected,
                             meant_bits(form, operation.size));
    /* Workers that have joined go on, but none joins a launch in which they would mostly wait. */
    const struct launch *const launch = launch_of(thread);
    access.can_wait = launch->plan.may_defer && (only_updates || launch->parallel);
    if (access.can_wait && !only_updates && !operation.is_shared)
        atomic_log_await_turn(here.worker);
    if (target.view) {
        access.changes_nothing = changes_nothing(&access, &operation, target.host, value, expected);
        if (uses_result || operation.atomic != CUEMU_ATOMIC_EXCH)
            uninitialized_check_load(thread, &access, &target);
        /* A debugger may stop here and let others run, so the value is read afterwards. */
        access_record(thread, &access, &target);
        uninitialized_note_store(thread, &access, &target);
    }
    if (!only_updates)
        return exchange(thread, &access, &operation, target.host, value, expected);
    update(target.host, form, value, operation.is_shared);
    if (value && sums(&operation))
        spin_note_change(thread);
    return 0;
}

#define SUM_OF(type) CUEMU_ATOMIC_FORM(CUEMU_ATOMIC_ADD, CUEMU_TYPE_##type, CUEMU_SCOPE_DEVICE)

/* Most atomics are sums whose result nobody reads. */
uint64_t cuemu_rt_atomic(const struct cuemu_site *site, unsigned form, void *address,
                         uint64_t value, uint64_t expected)
{
    const bool counts = form == SUM_OF(I32) || form == SUM_OF(U32);
    const bool is_simple = here.thread && here.worker->launch->plan.has_simple_atomics &&
                           (site->flags & (CUEMU_SITE_RESULT_UNUSED | CUEMU_SITE_ENCLOSING_WORD)) ==
                               CUEMU_SITE_RESULT_UNUSED &&
                           (counts || form == SUM_OF(F32)) && (uint32_t)value;
    bool is_shared = false;
    uint32_t *const host =
        is_simple ? access_atomic_quickly((uintptr_t)address, site, &is_shared) : NULL;
    if (!host)
        return atomic_in_full(site, form, address, value, expected);
    steps_charge(STEPS_PER_ATOMIC);
    if (counts && (is_shared || !here.worker->launch->parallel))
        *host += (uint32_t)value;
    else
        update(host, form, (uint32_t)value, is_shared);
    spin_note_change(here.thread);
    return 0;
}

void cuemu_rt_fence(const struct cuemu_site *site, int form)
{
    struct thread *const thread = schedule_caller(site);
    note_scope(thread, form & CUEMU_FENCE_SCOPE_MASK);
    ordering_fence(thread, (unsigned)form);
}
