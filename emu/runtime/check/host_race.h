/* host_race.h - host code that uses memory without waiting for a stream's work on it.
 *
 * Work runs as it is issued, so such a program still gets the result that it hoped for. To catch
 * it, compiled host code announces its accesses (cuemu/runtime/sharing.h), and each is held against
 * the work in flight. A write by any other code, or by the system, shows at the next wait,
 * when the bytes are no longer what the device left. Neither changes what the program sees.
 */
#ifndef CUEMU_RUNTIME_CHECK_HOST_RACE_H
#define CUEMU_RUNTIME_CHECK_HOST_RACE_H

#include "runtime/check/finished_work.h"

#include <cuemu/runtime/sharing.h>

struct host_access {
    uint64_t address, size;
    enum cuemu_host_access kind;
};

/* Whether a load, a store or a string meets work in flight. Either lock of inflight.h will do. */
bool host_race_has_rival(const struct host_access *access);

/* Whether no access of that kind within the range could, which is much quicker to tell. */
bool host_race_is_clear(uint64_t start, uint64_t size, enum cuemu_host_access kind);

/* Reports an access that has a rival. With a callee, all that is known is that the function is
 * given the address. */
void host_race_check(const struct host_access *access, const void *callee);

/* As inflight_add. */
void host_race_add(struct finished_work *work, bool keeps);

#endif
