/* graph.h - operations and the order among them. graph_api.c puts CUDA's functions on top. */
#ifndef CUEMU_CUDART_GRAPH_H
#define CUEMU_CUDART_GRAPH_H

#include "cudart/operation.h"

/* Nodes of one graph, by index. Start from {0}. */
struct node_set {
    size_t *indices;
    size_t count;
};

bool node_set_has(const struct node_set *set, size_t index);
void node_set_add(struct node_set *set, size_t index);
void node_set_add_all(struct node_set *set, const struct node_set *more);
void node_set_free(struct node_set *set);

struct node {
    struct operation operation;
    struct node_set after;
    struct graph *graph;
    size_t index;
    cudaGraphNode_t handle; /* NULL until the program asks for it */
};

struct graph {
    struct node **nodes;
    size_t node_count;
    uint64_t id, original_id; /* a copy knows what it was made from */
    unsigned users;           /* a callback may let another thread destroy a running graph */
};

struct graph *graph_new(void);
struct graph *graph_copy(const struct graph *graph);
void graph_release(struct graph *graph);
void graph_release_object(void *graph); /* the same, for handle_new */

/* A handle that owns the graph. */
cudaGraph_t graph_publish(struct graph *graph);
cudaGraphNode_t graph_node_handle(struct node *node);

/* Keeps a copy of the operation, and returns the node's index. */
size_t graph_add(struct graph *graph, const struct operation *operation,
                 const struct node_set *after);
void graph_replace(struct node *node, const struct operation *operation);

/* Whether each node that nothing comes after is one of these. */
bool graph_ends_in(const struct graph *graph, const struct node_set *last);
bool graph_has_cycle(const struct graph *graph);

/* Runs the nodes in the order they were added, each after those that it depends on. */
cudaError_t graph_run(struct graph *graph);

#endif
