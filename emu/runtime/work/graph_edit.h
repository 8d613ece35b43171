/* graph_edit.h - from the handles of graphs and nodes to the objects, once they are checked. */
#ifndef CUEMU_RUNTIME_WORK_GRAPH_EDIT_H
#define CUEMU_RUNTIME_WORK_GRAPH_EDIT_H

#include "runtime/state/handle.h"
#include "runtime/work/graph.h"

static inline struct graph *graph_of(cudaGraph_t handle)
{
    return handle_peek(HANDLE_GRAPH, handle);
}

static inline struct graph *executable_of(cudaGraphExec_t handle)
{
    return handle_peek(HANDLE_EXECUTABLE, handle);
}

static inline struct node *node_of(cudaGraphNode_t handle)
{
    return handle_peek(HANDLE_NODE, handle);
}

/* Each reports a node that is not the graph's. */
cudaError_t graph_check_members(const struct graph *graph, const cudaGraphNode_t *nodes,
                                size_t count);
cudaError_t graph_check_copied(const struct graph *copy, cudaGraphNode_t node);

/* Whether an executable graph's operation may be replaced by the other. */
enum cudaGraphExecUpdateResult graph_compare_operations(const struct operation *old,
                                                        const struct operation *new);

#endif
