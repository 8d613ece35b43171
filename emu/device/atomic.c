/* Read-modify-writes of up to 8 bytes. One worker at a time updates global memory, so they are
 * plain code. */
#include "check/enclosing_word.h"
#include "check/spin.h"
#include "check/uninitialized.h"
#include "core/schedule.h"
#include "core/steps.h"
#include "device/atomic_access.h"
#include "device/feature.h"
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
    atomic_access_note_outcome(thread, access, swaps(operation), old, result != old);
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
    atomic_access_note_outcome(thread, access, swaps(operation), old, result != old);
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
    struct operation operation = atomic_operation_of(form);
    if (operation.atomic == CUEMU_ATOMIC_LOAD || operation.atomic == CUEMU_ATOMIC_STORE)
        return (uint64_t)cuemu_rt_wide_atomic(site, form, address, value, 0, 0);
    struct thread *const thread = schedule_caller(site);
    struct access access = atomic_access_begin(thread, site, &operation, address);
    const bool only_updates = !access.observes && !swaps(&operation);
    struct target target;
    if (!atomic_access_resolve(thread, &access, &target))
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
        if (access.observes || operation.atomic != CUEMU_ATOMIC_EXCH)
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
    const unsigned sum = form & ~((unsigned)CUEMU_ORDER_RELAXED << CUEMU_ATOMIC_ORDER_SHIFT);
    const bool counts = sum == SUM_OF(I32) || sum == SUM_OF(U32);
    const bool is_simple = here.thread && here.worker->launch->plan.has_simple_atomics &&
                           (site->flags & (CUEMU_SITE_RESULT_UNUSED | CUEMU_SITE_ENCLOSING_WORD)) ==
                               CUEMU_SITE_RESULT_UNUSED &&
                           (counts || sum == SUM_OF(F32)) && (uint32_t)value;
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
