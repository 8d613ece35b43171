/* Atomics and fences. One worker at a time runs those on global memory, so they are plain code. */
#include "check/ordering.h"
#include "check/undefined.h"
#include "core/schedule.h"
#include "core/spin.h"
#include "core/steps.h"
#include "core/workers.h"
#include "device/feature.h"

#include <cuemu/device/math_calls.h>
#include <float.h>
#include <math.h>
#include <string.h>

struct operation {
    enum cuemu_atomic atomic;
    enum cuemu_type type;
    enum cuemu_scope scope;
    unsigned size;
    bool is_shared;
};

static const uint8_t type_sizes[] = {
    [CUEMU_TYPE_I32] = 4,   [CUEMU_TYPE_U32] = 4,  [CUEMU_TYPE_I64] = 8,    [CUEMU_TYPE_U64] = 8,
    [CUEMU_TYPE_F32] = 4,   [CUEMU_TYPE_F64] = 8,  [CUEMU_TYPE_U16] = 2,    [CUEMU_TYPE_F16] = 2,
    [CUEMU_TYPE_F16X2] = 4, [CUEMU_TYPE_BF16] = 2, [CUEMU_TYPE_BF16X2] = 4,
};

/* In global memory the hardware's adder flushes subnormal floats to zero. */
static float flushed(float value, bool flushes)
{
    return flushes && fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

static uint64_t add_floats(uint32_t a, uint32_t b, bool flushes)
{
    union {
        uint32_t bits;
        float value;
    } left = {a}, right = {b};
    left.value = flushed(flushed(left.value, flushes) + flushed(right.value, flushes), flushes);
    return isnan(left.value) ? INT32_MAX : left.bits;
}

static uint64_t add_doubles(uint64_t a, uint64_t b)
{
    union {
        uint64_t bits;
        double value;
    } left = {a}, right = {b};
    left.value += right.value;
    return left.bits;
}

static uint64_t add_narrow(enum cuemu_narrow_format format, uint64_t a, uint64_t b)
{
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 16)
        sum |=
            (uint64_t)cuemu_rt_narrow_operation(NULL, format, CUEMU_OPERATION_ADD,
                                                (uint16_t)(a >> shift), (uint16_t)(b >> shift), 0)
            << shift;
    return sum;
}

static uint64_t add(const struct operation *operation, uint64_t a, uint64_t b)
{
    switch (operation->type) {
    case CUEMU_TYPE_F32:
        return add_floats((uint32_t)a, (uint32_t)b, !operation->is_shared);
    case CUEMU_TYPE_F64:
        return add_doubles(a, b);
    case CUEMU_TYPE_F16:
    case CUEMU_TYPE_F16X2:
        return add_narrow(CUEMU_NARROW_HALF, a, b);
    case CUEMU_TYPE_BF16:
    case CUEMU_TYPE_BF16X2:
        return add_narrow(CUEMU_NARROW_BFLOAT16, a, b);
    default:
        return a + b;
    }
}

static bool is_less(enum cuemu_type type, uint64_t a, uint64_t b)
{
    return type == CUEMU_TYPE_I32   ? (int32_t)a < (int32_t)b
           : type == CUEMU_TYPE_I64 ? (int64_t)a < (int64_t)b
                                    : a < b;
}

static uint64_t apply(const struct operation *operation, uint64_t old, uint64_t value,
                      uint64_t expected)
{
    switch (operation->atomic) {
    case CUEMU_ATOMIC_ADD:
        return add(operation, old, value);
    case CUEMU_ATOMIC_SUB:
        return old - value;
    case CUEMU_ATOMIC_MIN:
        return is_less(operation->type, value, old) ? value : old;
    case CUEMU_ATOMIC_MAX:
        return is_less(operation->type, old, value) ? value : old;
    case CUEMU_ATOMIC_INC:
        return old >= value ? 0 : old + 1;
    case CUEMU_ATOMIC_DEC:
        return old == 0 || old > value ? value : old - 1;
    case CUEMU_ATOMIC_AND:
        return old & value;
    case CUEMU_ATOMIC_OR:
        return old | value;
    case CUEMU_ATOMIC_XOR:
        return old ^ value;
    case CUEMU_ATOMIC_CAS:
        return old == expected ? value : old;
    default:
        return value;
    }
}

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

static uint64_t read_value(const unsigned char *host, unsigned size)
{
    uint64_t value = 0;
    if (size == 4)
        memcpy(&value, host, 4);
    else if (size == 8)
        memcpy(&value, host, 8);
    else
        memcpy(&value, host, 2);
    return value;
}

static void write_value(unsigned char *host, uint64_t value, unsigned size)
{
    if (size == 4)
        memcpy(host, &value, 4);
    else if (size == 8)
        memcpy(host, &value, 8);
    else
        memcpy(host, &value, 2);
}

/* Shuffled schedules also try other orders of one thread's atomics among the others'. */
static void maybe_give_way(struct thread *thread, const struct cuemu_site *site)
{
    const struct launch *const launch = launch_of(thread);
    if (launch->order.seed <= SEED_DESCENDING || launch->capability->lockstep)
        return;
    struct block *const block = thread->block;
    block->random = hash_number(block->random + block->rank, launch->order.seed);
    if (block->random % 2) {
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

__attribute__((noinline)) static uint64_t atomic_in_full(const struct cuemu_site *site,
                                                         unsigned form, void *address,
                                                         uint64_t value, uint64_t expected)
{
    struct thread *const thread = schedule_caller(site);
    const enum cuemu_type type = form >> 8 & 0xff;
    struct operation operation = {form & 0xff, type, form >> 16, type_sizes[type], false};
    const bool uses_result = !(site->flags & CUEMU_SITE_RESULT_UNUSED);
    struct access access = {
        .site = site,
        .address = (uintptr_t)address,
        .size = operation.size,
        .alignment = operation.size,
        .kind = ACCESS_ATOMIC,
        .use = operation.scope == CUEMU_SCOPE_BLOCK ? USE_BLOCK_ATOMIC : USE_ATOMIC,
        .observes = uses_result,
    };
    steps_charge(STEPS_PER_ATOMIC);
    maybe_give_way(thread, site);
    struct target target;
    if (!resolve(thread, &access, &target))
        return 0;
    operation.is_shared = target.view ? target.view->region->space == CUEMU_SPACE_SHARED
                                      : cuemu_rt_space_of(address) == CUEMU_SPACE_SHARED;
    if (launch_of(thread)->lacked_features != 1U << FEATURE_MASKLESS)
        feature_require(thread, site, feature_of(&operation));
    const uint64_t mask = UINT64_MAX >> (64 - 8 * operation.size);
    value &= mask;
    expected &= mask;
    if (target.view) {
        const uint64_t seen = read_value(target.host, operation.size);
        access.changes_nothing = (apply(&operation, seen, value, expected) & mask) == seen;
        if (uses_result || operation.atomic != CUEMU_ATOMIC_EXCH)
            undefined_check_load(thread, &access, &target);
        access_record(thread, &access, &target);
        undefined_note_store(thread, &access, &target);
    }
    /* Read again: a debugger may have stopped above, and let others run. */
    const uint64_t old = read_value(target.host, operation.size);
    const uint64_t result = apply(&operation, old, value, expected) & mask;
    write_value(target.host, result, operation.size);
    /* An exchange that changes the value has taken its lock. A sum may be a semaphore's try. */
    const bool swaps =
        operation.atomic == CUEMU_ATOMIC_CAS || operation.atomic == CUEMU_ATOMIC_EXCH;
    const bool may_poll =
        uses_result && (result == old || (!swaps && site->flags & CUEMU_SITE_POLL));
    if (may_poll && spin_observe(thread, site, access.address, old)) {
        steps_note_meeting(thread->block);
        spin_yield(thread, site);
    } else if (result != old) {
        spin_note_change(thread);
    }
    return old;
}

/* Most atomics are counts whose result nobody reads. */
uint64_t cuemu_rt_atomic(const struct cuemu_site *site, unsigned form, void *address,
                         uint64_t value, uint64_t expected)
{
    const enum cuemu_type type = form >> 8 & 0xff;
    const bool is_simple = here.thread && here.worker->launch->has_simple_atomics &&
                           site->flags & CUEMU_SITE_RESULT_UNUSED &&
                           (type == CUEMU_TYPE_I32 || type == CUEMU_TYPE_U32) &&
                           form == CUEMU_ATOMIC_FORM(CUEMU_ATOMIC_ADD, type, CUEMU_SCOPE_DEVICE);
    uint32_t *const host =
        is_simple && (uint32_t)value ? access_atomic_quickly((uintptr_t)address, site) : NULL;
    if (!host)
        return atomic_in_full(site, form, address, value, expected);
    steps_charge(STEPS_PER_ATOMIC);
    *host += (uint32_t)value;
    spin_note_change(here.thread);
    return 0;
}

void cuemu_rt_fence(const struct cuemu_site *site, int scope)
{
    ordering_fence(schedule_caller(site), scope);
}
