/* proxy_fence.h - whether a proxy fence lies between a write and an asynchronous read of it.
 *
 * Bulk copies and wgmma reach memory through the async proxy, which sees an ordinary write
 * only after fence.proxy.async. Any thread may execute that, if the write is ordered before the
 * fence and the fence before the read. Tensor maps have a proxy and a fence of their own. The
 * thread is always the running one.
 */
#ifndef CUEMU_CHECK_PROXY_FENCE_H
#define CUEMU_CHECK_PROXY_FENCE_H

#include "check/state.h"

/* The space is shared or global. */
void proxy_fence_execute(struct thread *thread, enum cuemu_space space);

/* The site's writes are asynchronous themselves, and need no fence. */
void proxy_fence_exempt(const struct thread *thread, const struct cuemu_site *site);

/* Always true for a write of another cluster, whose fences are not kept. */
bool proxy_fence_follows(const struct thread *thread, stamp_t write, enum cuemu_space space);

/* The thread's block acquires the tensor map at the address, whose bytes have this digest. */
void proxy_fence_acquire_map(const struct thread *thread, uint64_t address, uint64_t digest);
bool proxy_fence_has_acquired(const struct thread *thread, uint64_t address, uint64_t digest);

void proxy_fence_finish_block(const struct block *block);

#endif
