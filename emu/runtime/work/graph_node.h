/* graph_node.h - adding a graph's nodes, and changing what they do. */
#ifndef CUEMU_RUNTIME_WORK_GRAPH_NODE_H
#define CUEMU_RUNTIME_WORK_GRAPH_NODE_H

#include "runtime/work/graph.h"

/* What a node is to do, unless its parameters were refused. */
struct draft {
    cudaError_t status;
    struct operation operation;
};

cudaError_t graph_node_add(cudaGraphNode_t *node, cudaGraph_t handle, const cudaGraphNode_t *after,
                           size_t count, struct draft draft);
cudaError_t graph_node_set(cudaGraphNode_t node, struct draft draft);
cudaError_t graph_node_check_type(cudaGraphNode_t node, enum cudaGraphNodeType type);
cudaError_t graph_node_set_attribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                     const cudaLaunchAttributeValue *value);
cudaError_t graph_node_copy_attributes(cudaGraphNode_t to, cudaGraphNode_t from);

/* These are about the executable graph's copy of the node. */
cudaError_t graph_node_set_in(cudaGraphExec_t executable, cudaGraphNode_t node, struct draft draft);
cudaError_t graph_node_set_enabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                   bool is_enabled);
cudaError_t graph_node_get_enabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                   unsigned *is_enabled);

#endif
