#include "cudart/graph.h"

#include "base/alloc.h"
#include "cudart/handle.h"

#include <stdlib.h>

bool node_set_has(const struct node_set *set, size_t index)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->indices[i] == index)
            return true;
    return false;
}

void node_set_add(struct node_set *set, size_t index)
{
    if (!node_set_has(set, index))
        *APPEND(set->indices, set->count) = index;
}

void node_set_add_all(struct node_set *set, const struct node_set *more)
{
    for (size_t i = 0; i < more->count; i++)
        node_set_add(set, more->indices[i]);
}

void node_set_free(struct node_set *set)
{
    free(set->indices);
    *set = (struct node_set){0};
}

struct graph *graph_new(void)
{
    static uint64_t last_id;
    struct graph *const graph = alloc_zeroed(1, sizeof *graph);
    *graph = (struct graph){.id = ++last_id, .users = 1};
    return graph;
}

struct graph *graph_copy(const struct graph *graph)
{
    struct graph *const copy = graph_new();
    copy->original_id = graph->id;
    for (size_t i = 0; i < graph->node_count; i++)
        graph_add(copy, &graph->nodes[i]->operation, &graph->nodes[i]->after);
    return copy;
}

void graph_release(struct graph *graph)
{
    if (--graph->users > 0)
        return;
    for (size_t i = 0; i < graph->node_count; i++) {
        struct node *const node = graph->nodes[i];
        if (handle_peek(HANDLE_NODE, node->handle))
            handle_destroy(HANDLE_NODE, node->handle);
        operation_release(&node->operation);
        node_set_free(&node->after);
        free(node);
    }
    free(graph->nodes);
    free(graph);
}

void graph_release_object(void *graph)
{
    graph_release(graph);
}

cudaGraph_t graph_publish(struct graph *graph)
{
    return handle_new(HANDLE_GRAPH, graph, graph_release_object);
}

cudaGraphNode_t graph_node_handle(struct node *node)
{
    if (!node->handle)
        node->handle = handle_new(HANDLE_NODE, node, NULL);
    return node->handle;
}

size_t graph_add(struct graph *graph, const struct operation *operation,
                 const struct node_set *after)
{
    struct node *const node = alloc_zeroed(1, sizeof *node);
    *node = (struct node){
        .operation = operation_keep(operation), .graph = graph, .index = graph->node_count};
    node_set_add_all(&node->after, after);
    *APPEND(graph->nodes, graph->node_count) = node;
    return node->index;
}

void graph_replace(struct node *node, const struct operation *operation)
{
    /* The new one may borrow from the old. */
    const struct operation kept = operation_keep(operation);
    operation_release(&node->operation);
    node->operation = kept;
}

bool graph_ends_in(const struct graph *graph, const struct node_set *last)
{
    bool *const is_followed = alloc_zeroed(graph->node_count, sizeof *is_followed);
    for (size_t i = 0; i < graph->node_count; i++)
        for (size_t j = 0; j < graph->nodes[i]->after.count; j++)
            is_followed[graph->nodes[i]->after.indices[j]] = true;
    bool ends = true;
    for (size_t i = 0; i < graph->node_count && ends; i++)
        ends = is_followed[i] || node_set_has(last, i);
    free(is_followed);
    return ends;
}

static bool is_ready(const struct node *node, const bool *done)
{
    for (size_t i = 0; i < node->after.count; i++)
        if (!done[node->after.indices[i]])
            return false;
    return !done[node->index];
}

/* Visits every node that is on no cycle, unless one fails. One pass does it unless edges were
 * added afterwards. */
static cudaError_t walk(const struct graph *graph,
                        cudaError_t (*visit)(const struct operation *operation), size_t *visited)
{
    bool *const done = alloc_zeroed(graph->node_count, sizeof *done);
    cudaError_t status = cudaSuccess;
    *visited = 0;
    for (size_t before = SIZE_MAX; *visited != before && status == cudaSuccess;) {
        before = *visited;
        for (size_t i = 0; i < graph->node_count && status == cudaSuccess; i++) {
            if (!is_ready(graph->nodes[i], done))
                continue;
            status = visit ? visit(&graph->nodes[i]->operation) : cudaSuccess;
            done[i] = true;
            ++*visited;
        }
    }
    free(done);
    return status;
}

bool graph_has_cycle(const struct graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct operation *const operation = &graph->nodes[i]->operation;
        if (operation->type == cudaGraphNodeTypeGraph && graph_has_cycle(operation->child))
            return true;
    }
    size_t visited = 0;
    walk(graph, NULL, &visited);
    return visited < graph->node_count;
}

cudaError_t graph_run(struct graph *graph)
{
    size_t visited = 0;
    graph->users++;
    const cudaError_t status = walk(graph, operation_run, &visited);
    graph_release(graph);
    return status;
}
