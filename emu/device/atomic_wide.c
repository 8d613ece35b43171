/* Atomics that move a value whole (loads, stores and 128-bit exchanges), and vectors of atomics. */
#include "check/enclosing_word.h"
#include "check/uninitialized.h"
#include "core/schedule.h"
#include "device/atomic_access.h"
#include "device/feature.h"

#include <limits.h>
#include <string.h>

enum { FIRST_WITH_WIDE_MOVES = 70, FIRST_WITH_WIDE_UPDATES = 90 };

/* A host thread may be using the same bytes, so each size is one instruction. */
static cuemu_wide read_whole(const void *host, unsigned size)
{
    switch (size) {
    case sizeof(uint8_t):
        return __atomic_load_n((const uint8_t *)host, __ATOMIC_ACQUIRE);
    case sizeof(uint16_t):
        return __atomic_load_n((const uint16_t *)host, __ATOMIC_ACQUIRE);
    case sizeof(uint32_t):
        return __atomic_load_n((const uint32_t *)host, __ATOMIC_ACQUIRE);
    case sizeof(uint64_t):
        return __atomic_load_n((const uint64_t *)host, __ATOMIC_ACQUIRE);
    default: {
        typedef uint64_t pair __attribute__((vector_size(16), may_alias, aligned(1)));
        const pair halves = *(const volatile pair *)host;
        return (cuemu_wide)halves[1] << 64 | halves[0];
    }
    }
}

#ifdef __x86_64__
__attribute__((target("cx16")))
#endif
static bool
replace_wide(void *host, cuemu_wide old, cuemu_wide value)
{
    if ((uintptr_t)host % sizeof value == 0)
        return __sync_bool_compare_and_swap((cuemu_wide *)host, old, value);
    memcpy(host, &value, sizeof value);
    return true;
}

static void write_whole(void *host, unsigned size, cuemu_wide value)
{
    switch (size) {
    case sizeof(uint8_t):
        __atomic_store_n((uint8_t *)host, (uint8_t)value, __ATOMIC_RELEASE);
        break;
    case sizeof(uint16_t):
        __atomic_store_n((uint16_t *)host, (uint16_t)value, __ATOMIC_RELEASE);
        break;
    case sizeof(uint32_t):
        __atomic_store_n((uint32_t *)host, (uint32_t)value, __ATOMIC_RELEASE);
        break;
    case sizeof(uint64_t):
        __atomic_store_n((uint64_t *)host, (uint64_t)value, __ATOMIC_RELEASE);
        break;
    default:
        while (!replace_wide(host, read_whole(host, size), value)) {
        }
    }
}

static cuemu_wide load(struct thread *thread, const struct access *access,
                       const struct target *target)
{
    access_give_way(thread, access, target);
    if (target->view && access->site->flags & CUEMU_SITE_ENCLOSING_WORD)
        return read_whole(enclosing_word_load(thread, access, target), access->size);
    if (target->view) {
        access_record(thread, access, target);
        uninitialized_check_load(thread, access, target);
    }
    return read_whole(target->host, access->size);
}

static void store(struct thread *thread, const struct access *access, const struct target *target,
                  cuemu_wide value)
{
    access_give_way(thread, access, target);
    if (target->view) {
        access_record(thread, access, target);
        uninitialized_note_store(thread, access, target);
        here.last_store = access->site;
    }
    write_whole(target->host, access->size, value);
}

static cuemu_wide exchange(struct thread *thread, struct access *access,
                           const struct target *target, cuemu_wide value,
                           const cuemu_wide *expected)
{
    cuemu_wide old = read_whole(target->host, sizeof old);
    if (target->view) {
        access->changes_nothing = old == value || (expected && old != *expected);
        if (access->observes || expected)
            uninitialized_check_load(thread, access, target);
        access_record(thread, access, target);
        uninitialized_note_store(thread, access, target);
    }
    bool changes = false;
    do {
        old = read_whole(target->host, sizeof old);
        changes = old != value && (!expected || old == *expected);
    } while (changes && !replace_wide(target->host, old, value));
    atomic_access_note_outcome(thread, access, true,
                               access_digest((const unsigned char *)&old, sizeof old), changes);
    return old;
}

static cuemu_wide move(const struct cuemu_site *site, const struct operation *operation,
                       void *address, cuemu_wide value, cuemu_wide expected)
{
    struct thread *const thread = schedule_caller(site);
    struct access access = atomic_access_begin(thread, site, operation, address);
    struct target target;
    if (!atomic_access_resolve(thread, &access, &target))
        return 0;
    if (access.kind == ACCESS_ATOMIC) {
        cuemu_rt_require(site, FIRST_WITH_WIDE_UPDATES, "128-bit atomics");
        return exchange(thread, &access, &target, value,
                        operation->atomic == CUEMU_ATOMIC_CAS ? &expected : NULL);
    }
    feature_require(thread, site, FEATURE_SCOPED_ATOMICS);
    if (operation->size == sizeof value)
        cuemu_rt_require(site, FIRST_WITH_WIDE_MOVES, "128-bit atomic loads and stores");
    if (access.kind == ACCESS_READ)
        return load(thread, &access, &target);
    store(thread, &access, &target, value);
    return 0;
}

/* The whole must be aligned and in global memory, but only each element is atomic. */
static cuemu_wide update_vector(const struct cuemu_site *site, unsigned form, void *address,
                                unsigned length, cuemu_wide values)
{
    const unsigned size = atomic_operation_of(form).size;
    const struct access whole = {.site = site,
                                 .address = (uintptr_t)address,
                                 .size = (uint64_t)length * size,
                                 .alignment = length * size,
                                 .kind = ACCESS_ATOMIC,
                                 .use = USE_ATOMIC};
    struct target target;
    cuemu_rt_require(site, FIRST_WITH_WIDE_UPDATES, "atomics on a vector");
    if (!atomic_access_resolve(schedule_caller(site), &whole, &target))
        return 0;
    cuemu_rt_global_access(site, whole.address, whole.size, CUEMU_GLOBAL_STORE,
                           "an atomic on a vector");
    cuemu_wide old = 0;
    for (unsigned at = 0; at < whole.size; at += size)
        old |= (cuemu_wide)cuemu_rt_atomic(site, form, (char *)address + at,
                                           (uint64_t)(values >> CHAR_BIT * at), 0)
               << CHAR_BIT * at;
    return old;
}

cuemu_wide cuemu_rt_wide_atomic(const struct cuemu_site *site, unsigned form, void *address,
                                cuemu_wide value, uint64_t expected_low, uint64_t expected_high)
{
    const struct operation operation = atomic_operation_of(form);
    const unsigned length_log = form >> CUEMU_ATOMIC_VECTOR_SHIFT & CUEMU_VECTOR_MASK;
    if (length_log)
        return update_vector(site, form - (length_log << CUEMU_ATOMIC_VECTOR_SHIFT), address,
                             1U << length_log, value);
    if (operation.atomic == CUEMU_ATOMIC_LOAD || operation.atomic == CUEMU_ATOMIC_STORE ||
        operation.size == sizeof value)
        return move(site, &operation, address, value,
                    (cuemu_wide)expected_high << 64 | expected_low);
    return cuemu_rt_atomic(site, form, address, (uint64_t)value, expected_low);
}
