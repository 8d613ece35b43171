/* pool.h - allocation in stream order. A pool only counts: it keeps no freed memory for reuse, so
 * that a stale pointer stays stale. */
#ifndef CUEMU_RUNTIME_WORK_POOL_H
#define CUEMU_RUNTIME_WORK_POOL_H

#include "runtime/work/operation.h"

struct pool; /* the object of a HANDLE_POOL */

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

/* Runs the check as if all graphs' memory were allocated, as it may be when the work runs. */
cudaError_t pool_check_as_if_live(cudaError_t (*check)(const struct operation *operation),
                                  const struct operation *operation);

/* A limit of 0 is none. The current pool is the chosen one while that lasts, else the default. */
cudaMemPool_t pool_new(uint64_t limit);
cudaError_t pool_destroy(cudaMemPool_t handle);
cudaMemPool_t pool_default(void);
cudaMemPool_t pool_current(void);
cudaError_t pool_choose(cudaMemPool_t handle);
cudaError_t pool_set_attribute(struct pool *pool, enum cudaMemPoolAttr attribute,
                               const void *value);
cudaError_t pool_get_attribute(const struct pool *pool, enum cudaMemPoolAttr attribute,
                               void *value);

/* The pool and the stream have been checked. */
cudaError_t pool_submit_allocation(void **pointer, size_t size, cudaMemPool_t pool,
                                   cudaStream_t handle);
cudaError_t pool_submit_free(void *pointer, cudaStream_t stream);

#endif
