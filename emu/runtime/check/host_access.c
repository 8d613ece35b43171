/* host_access.c - what compiled host code calls before an access (cuemu/runtime/sharing.h).
 *
 * Nearly all accesses race with nothing, and are let go here without the API's lock.
 */
#include "base/alloc.h"
#include "runtime/check/host_flags.h"
#include "runtime/check/host_race.h"
#include "runtime/check/inflight.h"
#include "runtime/state/host_visible.h"
#include "runtime/state/program.h"
#include "runtime/state/safe_read.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* Ranges in which this thread's accesses of one kind need no look, until more work is in flight. */
static __thread struct clearance {
    uint64_t start, changes;
    uint32_t size;
    enum cuemu_host_access kind;
} clearances[4];

static bool is_cleared(const struct host_access *access)
{
    for (size_t i = 0; i < COUNT_OF(clearances); i++) {
        const struct clearance *const clearance = &clearances[i];
        const uint64_t offset = access->address - clearance->start;
        if (offset < clearance->size && access->size <= clearance->size - offset &&
            clearance->kind == access->kind && clearance->changes == inflight_host_changes)
            return true;
    }
    return false;
}

static void clear(enum cuemu_host_access kind, uint64_t start, uint64_t size)
{
    memmove(clearances + 1, clearances, sizeof clearances - sizeof *clearances);
    clearances[0] = (struct clearance){start, inflight_host_changes,
                                       size < UINT32_MAX ? size : UINT32_MAX, kind};
}

/* Clears as wide a range around the access as has no rivals, so that its neighbours are quick. */
static void clear_around(const struct host_access *access)
{
    enum { WIDEST = PAGE_BYTES, NARROWEST = 64, STEP = 8 };
    for (uint64_t size = WIDEST; size >= NARROWEST; size /= STEP) {
        const uint64_t start = access->address - access->address % size;
        if (host_race_is_clear(start, size, access->kind)) {
            clear(access->kind, start, size);
            return;
        }
    }
}

/* A first look, which does not wait for a kernel that another thread is running. */
static bool is_harmless(const struct host_access *access)
{
    if (access->kind == CUEMU_HOST_POLLS || access->kind == CUEMU_HOST_SIGNALS) {
        host_flags_add(access->address, access->kind == CUEMU_HOST_POLLS ? FLAG_POLLED : FLAG_SET);
        clear(access->kind, access->address, access->size);
        return true;
    }
    if (host_race_has_rival(access))
        return false;
    clear_around(access);
    return true;
}

static bool needs_check(const struct host_access *access)
{
    if (call_is_running() || !program_checks(FINDING_RACE) || !inflight_lock())
        return false;
    const bool is_needed = !is_harmless(access);
    inflight_unlock();
    return is_needed && program_is_owner();
}

static void look_closely(const struct host_access *access, const void *callee)
{
    const int error = errno;
    if (needs_check(access)) {
        call_lock();
        host_race_check(access, callee);
        call_unlock();
    }
    errno = error;
}

/* A signal's handler may interrupt this, and must not wait for a lock that its thread has. */
__attribute__((noinline)) static void look_at(uint64_t address, uint64_t size,
                                              enum cuemu_host_access kind, const void *callee)
{
    static __thread bool is_looking;
    const struct host_access access = {.address = address, .size = size, .kind = kind};
    if (is_looking)
        return;
    is_looking = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (!is_cleared(&access))
        look_closely(&access, callee);
    atomic_signal_fence(memory_order_seq_cst);
    is_looking = false;
}

/* The system answers a bad pointer with an error, so looking must not fault either. */
__attribute__((noinline)) static void look_at_parts(const struct iovec *parts, size_t count,
                                                    enum cuemu_host_access kind)
{
    struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = count};
    struct iovec part;
    if (count == SIZE_MAX && !safe_read(&message, parts, sizeof message))
        return;
    for (size_t i = 0; message.msg_iovlen <= UIO_MAXIOV && i < message.msg_iovlen &&
                       safe_read(&part, &message.msg_iov[i], sizeof part);
         i++)
        look_at((uintptr_t)part.iov_base, part.iov_len, kind, NULL);
}

void cuemu_rt_host_accesses(const void *address, size_t size, int kind)
{
    if (kind == CUEMU_HOST_LOADS_PARTS || kind == CUEMU_HOST_STORES_PARTS)
        look_at_parts(address, size,
                      kind == CUEMU_HOST_LOADS_PARTS ? CUEMU_HOST_LOADS : CUEMU_HOST_STORES);
    else if (host_visible_may_overlap((uintptr_t)address, size))
        look_at((uintptr_t)address, size, kind, NULL);
}

void cuemu_rt_host_passes(const void *address, const void *callee)
{
    if (host_visible_may_overlap((uintptr_t)address, 1))
        look_at((uintptr_t)address, 1, CUEMU_HOST_LOADS, callee);
}
