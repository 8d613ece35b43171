/* host_flags.h - the bytes that host code uses as flags or locks, by volatile or atomic accesses.
 *
 * A host that polls a byte may do so in place of a wait, so all work that writes that byte, before
 * or after, counts as waited for.
 * Polling never waits for the API's lock, since its holder may be running a kernel that waits for
 * the polling thread.
 */
#ifndef CUEMU_RUNTIME_CHECK_HOST_FLAGS_H
#define CUEMU_RUNTIME_CHECK_HOST_FLAGS_H

#include "runtime/check/mark.h"

enum flag_use { FLAG_POLLED, FLAG_SET, FLAG_USE_COUNT };

/* The first byte stands for a flag. Hold the lock of inflight.h; the API's is not needed. */
void host_flags_add(uint64_t address, enum flag_use use);

/* Drops the work that wrote what the host has begun to poll since the last call. */
void host_flags_settle(void);

/* Whether some of the mark's bytes are a flag that the host uses in this way. */
bool host_flags_meet(const struct mark *mark, enum flag_use use);

/* Whether a kernel wrote the bytes as one writes a flag for the host. */
bool host_flags_may_be(const struct mark *mark);

/* Whether the work wrote to a flag that the host polls, or that uninstrumented code could. */
bool host_flags_are_raised_by(const struct finished_work *work);

/* Before the region is freed. */
void host_flags_forget(const struct region *region);

#endif
