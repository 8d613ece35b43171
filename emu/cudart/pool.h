/* pool.h - allocation in stream order. A pool only counts: it keeps no freed memory for reuse, so
 * that a stale pointer stays stale. */
#ifndef CUEMU_CUDART_POOL_H
#define CUEMU_CUDART_POOL_H

#include "cudart/call.h"

/* Memory from the pool, which may have been destroyed since, is freed. */
void pool_give_back(cudaMemPool_t handle, uint64_t size);

#endif
