#include "runtime/work/graph_edit.h"

#include "runtime/state/program.h"

#include <string.h>

static cudaError_t refuse_foreign_node(void)
{
    return call_misuse(cudaErrorInvalidValue, NULL, "is given a node of another graph");
}

cudaError_t graph_edit_check_members(const struct graph *graph, const cudaGraphNode_t *nodes,
                                     size_t count)
{
    cudaError_t status = count ? NEED(nodes) : cudaSuccess;
    for (size_t i = 0; i < count && status == cudaSuccess; i++)
        status = handle_check(HANDLE_NODE, nodes[i])
                     ?: node_of(nodes[i])->graph == graph ? cudaSuccess
                                                          : refuse_foreign_node();
    return status;
}

cudaError_t graph_edit_check_copied(const struct graph *copy, cudaGraphNode_t node)
{
    return handle_check(HANDLE_NODE, node)
               ?: graph_find_copy(copy, node_of(node)) ? cudaSuccess
                                                       : refuse_foreign_node();
}

static cudaError_t add_edge(const struct node *from, struct node *to)
{
    if (from == to || node_set_has(&to->after, from->index))
        return call_misuse(cudaErrorInvalidValue, NULL, "is given an edge %s",
                           from == to ? "from a node to itself" : "that the graph has already");
    node_set_add(&to->after, from->index);
    return cudaSuccess;
}

static cudaError_t remove_edge(const struct node *from, struct node *to)
{
    if (!node_set_has(&to->after, from->index))
        return call_misuse(cudaErrorInvalidValue, NULL, "is given an edge that the graph lacks");
    node_set_remove(&to->after, from->index);
    return cudaSuccess;
}

static cudaError_t edit_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
                              const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                              size_t count,
                              cudaError_t (*edit)(const struct node *from, struct node *to))
{
    cudaError_t status = handle_check(HANDLE_GRAPH, graph)
        ?: graph_edit_check_members(graph_of(graph), from, count)
        ?: graph_edit_check_members(graph_of(graph), to, count);
    for (size_t i = 0; i < count && status == cudaSuccess; i++) {
        if (edges && (edges[i].from_port || edges[i].to_port || edges[i].type))
            program_refuse("programmatic dependencies are not supported");
        status = edit(node_of(from[i]), node_of(to[i]));
    }
    return status;
}

cudaError_t graph_edit_add_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
                                 const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                 size_t count)
{
    return edit_edges(graph, from, to, edges, count, add_edge);
}

cudaError_t graph_edit_remove_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
                                    const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                    size_t count)
{
    return edit_edges(graph, from, to, edges, count, remove_edge);
}

/* A list for the program. Without an array it only counts. */
struct listing {
    cudaGraphNode_t *nodes;
    size_t room, count;
};

static void list(struct listing *listing, struct node *node)
{
    if (listing->nodes && listing->count == listing->room)
        return;
    if (listing->nodes)
        listing->nodes[listing->count] = graph_node_handle(node);
    listing->count++;
}

static cudaError_t close_list(const struct listing *listing, cudaGraphEdgeData *edges,
                              size_t *count)
{
    for (size_t i = listing->count; listing->nodes && i < listing->room; i++)
        listing->nodes[i] = NULL;
    if (listing->nodes && edges)
        memset(edges, 0, listing->room * sizeof *edges);
    *count = listing->count;
    return VALID(!listing->nodes || listing->room > 0);
}

cudaError_t graph_edit_list_nodes(const struct graph *graph, bool only_roots,
                                  cudaGraphNode_t *nodes, size_t *count)
{
    struct listing listing = {nodes, nodes ? *count : 0, 0};
    for (size_t i = 0; i < graph->node_count; i++)
        if (!only_roots || graph->nodes[i]->after.count == 0)
            list(&listing, graph->nodes[i]);
    return close_list(&listing, NULL, count);
}

cudaError_t graph_edit_list_edges(const struct graph *graph, cudaGraphNode_t *from,
                                  cudaGraphNode_t *to, cudaGraphEdgeData *edges, size_t *count)
{
    struct listing starts = {from, from ? *count : 0, 0}, ends = {to, starts.room, 0};
    for (size_t i = 0; i < graph->node_count; i++) {
        for (size_t j = 0; j < graph->nodes[i]->after.count; j++) {
            list(&starts, graph->nodes[graph->nodes[i]->after.indices[j]]);
            list(&ends, graph->nodes[i]);
        }
    }
    return close_list(&starts, edges, count) ?: close_list(&ends, NULL, count);
}

cudaError_t graph_edit_list_neighbours(const struct node *node, bool later, cudaGraphNode_t *nodes,
                                       cudaGraphEdgeData *edges, size_t *count)
{
    const struct graph *const graph = node->graph;
    struct listing listing = {nodes, nodes ? *count : 0, 0};
    for (size_t i = 0; !later && i < node->after.count; i++)
        list(&listing, graph->nodes[node->after.indices[i]]);
    for (size_t i = 0; later && i < graph->node_count; i++)
        if (node_set_has(&graph->nodes[i]->after, node->index))
            list(&listing, graph->nodes[i]);
    return close_list(&listing, edges, count);
}

cudaError_t graph_edit_destroy_node(struct node *node)
{
    if (node->graph->is_captured)
        return call_misuse(cudaErrorIllegalState, NULL, "is given a node of a capture in progress");
    graph_remove(node);
    return cudaSuccess;
}

cudaError_t graph_edit_destroy(cudaGraph_t graph)
{
    if (graph_of(graph)->is_lent)
        return call_misuse(cudaErrorInvalidValue, NULL,
                           "is given a graph that belongs to a node, or to a capture in progress");
    return handle_destroy(HANDLE_GRAPH, graph);
}
