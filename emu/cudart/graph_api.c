/* graph_api.c - whole graphs: their edges, and instantiating, updating and launching them. */
#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/life.h"
#include "runtime/work/graph_edit.h"
#include "runtime/work/stream.h"

#include <string.h>

static cudaError_t refuse_stranger(void)
{
    return call_misuse(cudaErrorInvalidValue, NULL, "is given a node of another graph");
}

cudaError_t graph_check_members(const struct graph *graph, const cudaGraphNode_t *nodes,
                                size_t count)
{
    cudaError_t status = count ? NEED(nodes) : cudaSuccess;
    for (size_t i = 0; i < count && status == cudaSuccess; i++)
        status = handle_check(HANDLE_NODE, nodes[i])
                     ?: node_of(nodes[i])->graph == graph ? cudaSuccess
                                                          : refuse_stranger();
    return status;
}

cudaError_t graph_check_copied(const struct graph *copy, cudaGraphNode_t node)
{
    return handle_check(HANDLE_NODE, node)
               ?: graph_find_copy(copy, node_of(node)) ? cudaSuccess
                                                       : refuse_stranger();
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
        ?: graph_check_members(graph_of(graph), from, count)
        ?: graph_check_members(graph_of(graph), to, count);
    for (size_t i = 0; i < count && status == cudaSuccess; i++) {
        if (edges && (edges[i].from_port || edges[i].to_port || edges[i].type))
            life_refuse("programmatic dependencies are not supported");
        status = edit(node_of(from[i]), node_of(to[i]));
    }
    return status;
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

static cudaError_t list_nodes(const struct graph *graph, bool only_roots, cudaGraphNode_t *nodes,
                              size_t *count)
{
    struct listing listing = {nodes, nodes ? *count : 0, 0};
    for (size_t i = 0; i < graph->node_count; i++)
        if (!only_roots || graph->nodes[i]->after.count == 0)
            list(&listing, graph->nodes[i]);
    return close_list(&listing, NULL, count);
}

static cudaError_t list_edges(const struct graph *graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edges, size_t *count)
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

static cudaError_t list_neighbours(const struct node *node, bool later, cudaGraphNode_t *nodes,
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

static cudaError_t destroy_node(struct node *node)
{
    if (node->graph->is_captured)
        return call_misuse(cudaErrorIllegalState, NULL, "is given a node of a capture in progress");
    graph_remove(node);
    return cudaSuccess;
}

static cudaError_t destroy(cudaGraph_t graph)
{
    if (graph_of(graph)->is_lent)
        return call_misuse(cudaErrorInvalidValue, NULL,
                           "is given a graph that belongs to a node, or to a capture in progress");
    return handle_destroy(HANDLE_GRAPH, graph);
}

static void replace(const struct graph *executable, size_t index, struct operation operation)
{
    if (operation.type == cudaGraphNodeTypeMemAlloc)
        operation.memory.may_be_live = executable->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    graph_replace(executable->nodes[index], &operation);
}

static cudaError_t instantiate(cudaGraphExec_t *executable, cudaGraph_t handle,
                               unsigned long long flags)
{
    enum {
        PLAIN_FLAGS =
            cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority
    };
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
        life_refuse("launching graphs from device code is not supported");
    const cudaError_t status = NEED(executable) ?: handle_check(HANDLE_GRAPH, handle)
        ?: VALID((flags | PLAIN_FLAGS) == PLAIN_FLAGS);
    if (status != cudaSuccess)
        return status;
    if (graph_has_cycle(graph_of(handle)))
        return call_misuse(cudaErrorInvalidValue, NULL,
                           "is given a graph whose nodes depend on each other in a cycle");
    struct graph *const copy = graph_copy(graph_of(handle));
    copy->flags = flags;
    for (size_t i = 0; i < copy->node_count; i++)
        if (copy->nodes[i]->operation.type == cudaGraphNodeTypeMemAlloc)
            replace(copy, i, copy->nodes[i]->operation);
    *executable = graph_executable_handle(copy);
    return cudaSuccess;
}

static cudaError_t instantiate_with(cudaGraphExec_t *executable, cudaGraph_t graph,
                                    cudaGraphInstantiateParams *parameters)
{
    const cudaError_t status = instantiate(
        executable, graph, parameters->flags & ~(unsigned long long)cudaGraphInstantiateFlagUpload);
    parameters->errNode_out = NULL;
    parameters->result_out =
        status == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
    return status;
}

static cudaGraphExecUpdateResultInfo compare_graphs(const struct graph *old,
                                                    const struct graph *new);

static bool is_on_device(struct box box)
{
    const struct region *const region = allocation_find(address_pointer(box.address));
    return region && !region->is_real;
}

enum cudaGraphExecUpdateResult graph_compare_operations(const struct operation *old,
                                                        const struct operation *new)
{
    if (old->type != new->type)
        return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (old->type == cudaGraphNodeTypeGraph)
        return compare_graphs(old->child, new->child).result;
    if (old->type == cudaGraphNodeTypeKernel &&
        old->kernel.config.cooperative != new->kernel.config.cooperative)
        return cudaGraphExecUpdateErrorAttributesChanged;
    if (old->type == cudaGraphNodeTypeMemcpy &&
        (is_on_device(old->copy.to) != is_on_device(new->copy.to) ||
         is_on_device(old->copy.from) != is_on_device(new->copy.from)))
        return cudaGraphExecUpdateErrorParametersChanged;
    return cudaGraphExecUpdateSuccess;
}

static enum cudaGraphExecUpdateResult compare_nodes(const struct node *old, const struct node *new)
{
    if (old->after.count != new->after.count)
        return cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; i < old->after.count; i++)
        if (!node_set_has(&new->after, old->after.indices[i]))
            return cudaGraphExecUpdateErrorTopologyChanged;
    return graph_compare_operations(&old->operation, &new->operation);
}

static cudaGraphExecUpdateResultInfo compare_graphs(const struct graph *old,
                                                    const struct graph *new)
{
    if (old->node_count != new->node_count)
        return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateErrorTopologyChanged};
    for (size_t i = 0; i < new->node_count; i++) {
        const enum cudaGraphExecUpdateResult result = compare_nodes(old->nodes[i], new->nodes[i]);
        if (result != cudaGraphExecUpdateSuccess)
            return (cudaGraphExecUpdateResultInfo){result, graph_node_handle(new->nodes[i]), NULL};
    }
    return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
}

static cudaError_t update(const struct graph *executable, const struct graph *graph,
                          cudaGraphExecUpdateResultInfo *info)
{
    *info = compare_graphs(executable, graph);
    if (info->result != cudaGraphExecUpdateSuccess)
        return cudaErrorGraphExecUpdateFailure;
    for (size_t i = 0; i < graph->node_count; i++)
        replace(executable, i, graph->nodes[i]->operation);
    return cudaSuccess;
}

static cudaError_t launch(cudaGraphExec_t executable, cudaStream_t stream)
{
    return stream_submit(stream, &(struct operation){.type = cudaGraphNodeTypeGraph,
                                                     .child = executable_of(executable)});
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags)
{
    return API_QUERY(VALID(flags == 0) ?: GIVE(graph, graph_handle(graph_new())));
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph)
                         ?: GIVE(clone, graph_handle(graph_copy(graph_of(graph)))));
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *copy, cudaGraphNode_t node, cudaGraph_t graph)
{
    return API_QUERY(GIVE(copy, NULL) ?: handle_check(HANDLE_GRAPH, graph)
        ?: graph_check_copied(graph_of(graph), node)
        ?: GIVE(copy, graph_node_handle(graph_find_copy(graph_of(graph), node_of(node)))));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph) ?: destroy(graph));
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node)
{
    return API_QUERY(handle_check(HANDLE_NODE, node) ?: destroy_node(node_of(node)));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count)
{
    return API_QUERY(edit_edges(graph, from, to, NULL, count, add_edge));
}

cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count)
{
    return API_QUERY(edit_edges(graph, from, to, edges, count, add_edge));
}

cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t *from,
                                           const cudaGraphNode_t *to,
                                           const cudaGraphEdgeData *edges, size_t count)
{
    return API_QUERY(edit_edges(graph, from, to, edges, count, remove_edge));
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph) ?: NEED(count)
        ?: list_nodes(graph_of(graph), false, nodes, count));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph) ?: NEED(count)
        ?: list_nodes(graph_of(graph), true, nodes, count));
}

cudaError_t cudaGraphGetEdges_v2(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                 cudaGraphEdgeData *edges, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph) ?: NEED(count) ?: VALID(!from == !to)
        ?: list_edges(graph_of(graph), from, to, edges, count));
}

cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                            cudaGraphEdgeData *edges, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_NODE, node) ?: NEED(count)
        ?: list_neighbours(node_of(node), false, nodes, edges, count));
}

cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                              cudaGraphEdgeData *edges, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_NODE, node) ?: NEED(count)
        ?: list_neighbours(node_of(node), true, nodes, edges, count));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags)
{
    return API(instantiate(executable, graph, flags));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags)
{
    return API(instantiate(executable, graph, flags));
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *parameters)
{
    return API(NEED(parameters) ?: instantiate_with(executable, graph, parameters));
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags)
{
    return API(handle_check(HANDLE_EXECUTABLE, executable)
                   ?: GIVE(flags, executable_of(executable)->flags));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info)
{
    return API(handle_check(HANDLE_EXECUTABLE, executable) ?: handle_check(HANDLE_GRAPH, graph)
        ?: NEED(info) ?: update(executable_of(executable), graph_of(graph), info));
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream)
{
    return API(handle_check(HANDLE_EXECUTABLE, executable) ?: stream_submit_nothing(stream));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    return API(handle_check(HANDLE_EXECUTABLE, executable) ?: launch(executable, stream));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable)
{
    return API(handle_destroy(HANDLE_EXECUTABLE, executable));
}
