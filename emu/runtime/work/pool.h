/* pool.h - allocation in stream order. A pool only counts: it keeps no freed memory for reuse, so
 * that a stale pointer stays stale. */
#ifndef CUEMU_RUNTIME_WORK_POOL_H
#define CUEMU_RUNTIME_WORK_POOL_H

#include "memory/memory.h"
#include "runtime/work/operation.h"

/* Memory from the pool, which may have been destroyed since, is freed. */
void pool_give_back(cudaMemPool_t handle, uint64_t size);

cudaError_t pool_check_properties(const struct cudaMemPoolProps *properties);

/* Memory for a graph's node. Its address is fixed now, and each launch brings it to life. */
cudaError_t pool_lend(void **pointer, size_t size);

/* Reports memory that a graph may not free, since none allocates it. */
cudaError_t pool_check_loan(void *pointer);

/* A kept operation that allocates the memory holds it, and keeps a loan's address reserved. */
void pool_hold(void *pointer);
void pool_let_go(void *pointer);

/* The device reaches the allocation. */
cudaError_t pool_begin_use(struct ordered_memory memory);

/* The region is freed. True if a graph holds it: then it has only been marked so. */
bool pool_retire(struct region *region);

/* Runs the check as if all graphs' memory were allocated, as it may be when the work runs. */
cudaError_t pool_check_as_if_live(cudaError_t (*check)(const struct operation *operation),
                                  const struct operation *operation);

#endif
