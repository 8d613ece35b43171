/* graph.c - whole graphs: their edges, and instantiating, updating and launching them. */
#include "runtime/work/graph_edit.h"
#include "runtime/work/graph_exec.h"
#include "runtime/work/stream.h"

static cudaError_t instantiate_with(cudaGraphExec_t *executable, cudaGraph_t graph,
                                    cudaGraphInstantiateParams *parameters)
{
    const cudaError_t status = graph_exec_instantiate(
        executable, graph, parameters->flags & ~(unsigned long long)cudaGraphInstantiateFlagUpload);
    parameters->errNode_out = NULL;
    parameters->result_out =
        status == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
    return status;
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
        ?: graph_edit_check_copied(graph_of(graph), node)
        ?: GIVE(copy, graph_node_handle(graph_find_copy(graph_of(graph), node_of(node)))));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph) ?: graph_edit_destroy(graph));
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node)
{
    return API_QUERY(handle_check(HANDLE_NODE, node) ?: graph_edit_destroy_node(node_of(node)));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count)
{
    return API_QUERY(graph_edit_add_edges(graph, from, to, NULL, count));
}

cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count)
{
    return API_QUERY(graph_edit_add_edges(graph, from, to, edges, count));
}

cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t *from,
                                           const cudaGraphNode_t *to,
                                           const cudaGraphEdgeData *edges, size_t count)
{
    return API_QUERY(graph_edit_remove_edges(graph, from, to, edges, count));
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph) ?: NEED(count)
        ?: graph_edit_list_nodes(graph_of(graph), false, nodes, count));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph) ?: NEED(count)
        ?: graph_edit_list_nodes(graph_of(graph), true, nodes, count));
}

cudaError_t cudaGraphGetEdges_v2(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                 cudaGraphEdgeData *edges, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_GRAPH, graph) ?: NEED(count) ?: VALID(!from == !to)
        ?: graph_edit_list_edges(graph_of(graph), from, to, edges, count));
}

cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                            cudaGraphEdgeData *edges, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_NODE, node) ?: NEED(count)
        ?: graph_edit_list_neighbours(node_of(node), false, nodes, edges, count));
}

cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                              cudaGraphEdgeData *edges, size_t *count)
{
    return API_QUERY(handle_check(HANDLE_NODE, node) ?: NEED(count)
        ?: graph_edit_list_neighbours(node_of(node), true, nodes, edges, count));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags)
{
    return API(graph_exec_instantiate(executable, graph, flags));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags)
{
    return API(graph_exec_instantiate(executable, graph, flags));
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
        ?: NEED(info) ?: graph_exec_update(executable_of(executable), graph_of(graph), info));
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
