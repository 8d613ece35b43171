/* graph.h - operations and the order among them. graph_edit.h, graph_node.h and graph_exec.h
 * check what a program asks of them. */
#ifndef CUEMU_RUNTIME_WORK_GRAPH_H
#define CUEMU_RUNTIME_WORK_GRAPH_H

#include "runtime/state/handle.h"
#include "runtime/work/queue.h"

/* Nodes of one graph, by index. Start from {0}. */
struct node_set {
    size_t *indices;
    size_t count;
};

bool node_set_has(const struct node_set *set, size_t index);
void node_set_add(struct node_set *set, size_t index);
void node_set_add_all(struct node_set *set, const struct node_set *more);
void node_set_remove(struct node_set *set, size_t index);
void node_set_free(struct node_set *set);

struct node {
    struct operation operation;
    struct node_set after;
    struct graph *graph;
    size_t index;
    uint64_t id, original_id; /* a copy knows what it was made from */
    cudaGraphNode_t handle;   /* NULL until the program asks for it */
    bool is_disabled;
};

struct graph {
    struct node **nodes;
    size_t node_count;
    cudaGraph_t handle; /* NULL until the program asks for it */
    bool is_lent;       /* a capture or a node owns it, and the program may not destroy it */
    bool is_captured;   /* a capture is still adding to it */
    /* Of an executable graph. */
    unsigned long long flags;
    struct work_clock last_launch;
};

struct graph *graph_new(void);
struct graph *graph_copy(const struct graph *graph);

/* Destroys its handle and those of its nodes too. */
void graph_destroy(struct graph *graph);

/* Destroying either kind of handle destroys the graph. */
cudaGraph_t graph_handle(struct graph *graph);
cudaGraphExec_t graph_executable_handle(struct graph *graph);
cudaGraphNode_t graph_node_handle(struct node *node);

/* The node of a copy that was made from this one, or NULL. */
struct node *graph_find_copy(const struct graph *copy, const struct node *original);

/* Keeps a copy of the operation, and returns the node's index. */
size_t graph_add(struct graph *graph, const struct operation *operation,
                 const struct node_set *after);
void graph_replace(struct node *node, const struct operation *operation);
void graph_remove(struct node *node);

/* Whether each node that nothing comes after is one of these. */
bool graph_ends_in(const struct graph *graph, const struct node_set *last);
bool graph_has_cycle(const struct graph *graph);

/* Queues the operation after the work in the clock, and adds it to that. A graph's nodes are queued
 * in the order they were added, each after those that it depends on. */
cudaError_t graph_issue(const struct operation *operation, struct work_clock *clock,
                        enum overlap overlap);

/* From a handle that has been checked to its object. */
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

#endif
