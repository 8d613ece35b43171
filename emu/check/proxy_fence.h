/* proxy_fence.h - whether a proxy fence lies between a write and an asynchronous read of it.
 *
 * Bulk copies and wgmma reach shared memory through the async proxy, which sees an ordinary write
 * only after fence.proxy.async. Any thread may execute that, if the write is ordered before the
 * fence and the fence before the read. Tensor maps have a proxy and a fence of their own. The
 * thread is always the running one.
 */
#ifndef CUEMU_CHECK_PROXY_FENCE_H
#define CUEMU_CHECK_PROXY_FENCE_H

#include "check/state.h"

void proxy_fence_execute(struct thread *thread);

/* The site's writes are asynchronous themselves, and need no fence. */
void proxy_fence_exempt(const struct thread *thread, const struct cuemu_site *site);

/* The write is to the shared memory of the thread's cluster. */
bool proxy_fence_follows(const struct thread *thread, stamp_t write);

/* The thread's block acquires the tensor map at the address, whose bytes have this digest. */
void proxy_fence_acquire_map(const struct thread *thread, uint64_t address, uint64_t digest);
bool proxy_fence_has_acquired(const struct thread *thread, uint64_t address, uint64_t digest);

void proxy_fence_finish_block(const struct block *block);

#endif
