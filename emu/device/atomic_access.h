/* atomic_access.h - what every atomic does first, be it a load, a store or a read-modify-write. */
#ifndef CUEMU_DEVICE_ATOMIC_ACCESS_H
#define CUEMU_DEVICE_ATOMIC_ACCESS_H

#include "check/access.h"
#include "device/atomic_operation.h"

/* Describes the access. If the order is sequentially consistent, this makes its fence. */
struct access atomic_access_begin(struct thread *thread, const struct cuemu_site *site,
                                  const struct operation *operation, const void *address);

/* Finds the bytes. False, after a report, if the access must not happen. */
bool atomic_access_resolve(struct thread *thread, const struct access *access,
                           struct target *target);

/* After a read-modify-write: the thread may be spinning, or may have ended another's wait. */
void atomic_access_note_outcome(struct thread *thread, const struct access *access, bool swaps,
                                uint64_t old, bool has_changed);

#endif
