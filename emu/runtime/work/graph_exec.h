/* graph_exec.h - making an executable graph, and updating it from another graph. */
#ifndef CUEMU_RUNTIME_WORK_GRAPH_EXEC_H
#define CUEMU_RUNTIME_WORK_GRAPH_EXEC_H

#include "runtime/work/graph.h"

cudaError_t graph_exec_instantiate(cudaGraphExec_t *executable, cudaGraph_t handle,
                                   unsigned long long flags);
cudaError_t graph_exec_update(const struct graph *executable, const struct graph *graph,
                              cudaGraphExecUpdateResultInfo *info);

/* Whether an executable graph's operation may be replaced by the other. */
enum cudaGraphExecUpdateResult graph_exec_compare_operations(const struct operation *old,
                                                             const struct operation *new);

#endif
