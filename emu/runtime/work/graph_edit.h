/* graph_edit.h - listing and changing a graph's nodes and edges, as a program asks. */
#ifndef CUEMU_RUNTIME_WORK_GRAPH_EDIT_H
#define CUEMU_RUNTIME_WORK_GRAPH_EDIT_H

#include "runtime/work/graph.h"

/* Each reports a node that is not the graph's. */
cudaError_t graph_edit_check_members(const struct graph *graph, const cudaGraphNode_t *nodes,
                                     size_t count);
cudaError_t graph_edit_check_copied(const struct graph *copy, cudaGraphNode_t node);

cudaError_t graph_edit_add_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
                                 const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                 size_t count);
cudaError_t graph_edit_remove_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
                                    const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                    size_t count);
cudaError_t graph_edit_destroy_node(struct node *node);
cudaError_t graph_edit_destroy(cudaGraph_t graph);

/* The count is the room in the arrays, and becomes the number listed. Without arrays they count. */
cudaError_t graph_edit_list_nodes(const struct graph *graph, bool only_roots,
                                  cudaGraphNode_t *nodes, size_t *count);
cudaError_t graph_edit_list_edges(const struct graph *graph, cudaGraphNode_t *from,
                                  cudaGraphNode_t *to, cudaGraphEdgeData *edges, size_t *count);
cudaError_t graph_edit_list_neighbours(const struct node *node, bool later, cudaGraphNode_t *nodes,
                                       cudaGraphEdgeData *edges, size_t *count);

#endif
