/* fingerprint.h - hashes of all that decides what a worker's threads do next: see cycle.h. */
#ifndef CUEMU_LAUNCH_FINGERPRINT_H
#define CUEMU_LAUNCH_FINGERPRINT_H

#include "core/state.h"

/* Of the running thread's stack, from this word to its top. */
uint64_t fingerprint_stack(const struct thread *thread, const uintptr_t *stack);

/* When every thread either waits for a lap to end, or cannot run. */
uint64_t fingerprint_threads(const struct worker *worker);

/* Of shared memory, and the global memory that the worker may have written. Adds the bytes that it
 * reads to the count. 0 if they are too many. */
uint64_t fingerprint_memory(const struct worker *worker, uint64_t *byte_count);

#endif
