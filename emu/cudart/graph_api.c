/* graph_api.c - building, instantiating, updating and launching graphs. */
#include "cudart/copies.h"
#include "cudart/handle.h"
#include "cudart/kernel.h"
#include "cudart/life.h"
#include "cudart/stream.h"
#include "memory/address.h"

static struct graph *graph_of(cudaGraph_t handle)
{
    return handle_peek(HANDLE_GRAPH, handle);
}

static struct graph *executable_of(cudaGraphExec_t handle)
{
    return handle_peek(HANDLE_EXECUTABLE, handle);
}

static struct node *node_of(cudaGraphNode_t handle)
{
    return handle_peek(HANDLE_NODE, handle);
}

static cudaError_t check_member(uint64_t graph_id, cudaGraphNode_t handle)
{
    return handle_check(HANDLE_NODE, handle)
               ?: node_of(handle)->graph->id == graph_id
                  ? cudaSuccess
                  : call_misuse(cudaErrorInvalidValue, NULL, "is given a node of another graph");
}

static cudaError_t check_members(const struct graph *graph, const cudaGraphNode_t *nodes,
                                 size_t count)
{
    cudaError_t status = count ? NEED(nodes) : cudaSuccess;
    for (size_t i = 0; i < count && status == cudaSuccess; i++)
        status = check_member(graph->id, nodes[i]);
    return status;
}

static cudaError_t add(cudaGraphNode_t *node, cudaGraph_t handle, const cudaGraphNode_t *after,
                       size_t count, struct operation operation)
{
    const cudaError_t status = NEED(node) ?: handle_check(HANDLE_GRAPH, handle) ?: check_members(graph_of(handle), after, count) ?: operation_check(&operation);
    if (status != cudaSuccess)
        return status;
    struct graph *const graph = graph_of(handle);
    struct node_set before = {0};
    for (size_t i = 0; i < count; i++)
        node_set_add(&before, node_of(after[i])->index);
    const size_t index = graph_add(graph, &operation, &before);
    node_set_free(&before);
    *node = graph_node_handle(graph->nodes[index]);
    return cudaSuccess;
}

static cudaError_t fill_operation(struct operation *operation,
                                  const struct cudaMemsetParams *parameters)
{
    const unsigned size = parameters->elementSize;
    if (size != 1 && size != 2 && size != 4)
        return call_misuse(cudaErrorInvalidValue, NULL,
                           "is given elements of %u bytes, not of 1, 2 or 4", size);
    *operation = (struct operation){
        .type = cudaGraphNodeTypeMemset,
        .fill = {.to = {.address = (uintptr_t)parameters->dst, .pitch = parameters->pitch},
                 .extent = {parameters->width * size, parameters->height, 1},
                 .value = parameters->value,
                 .value_size = size},
    };
    return cudaSuccess;
}

static cudaError_t add_edges(const struct graph *graph, const cudaGraphNode_t *from,
                             const cudaGraphNode_t *to, size_t count)
{
    const cudaError_t status = check_members(graph, from, count) ?: check_members(graph, to, count);
    for (size_t i = 0; i < count && status == cudaSuccess; i++)
        node_set_add(&node_of(to[i])->after, node_of(from[i])->index);
    return status;
}

static cudaError_t list_nodes(const struct graph *graph, bool only_roots, cudaGraphNode_t *nodes,
                              size_t *count)
{
    size_t found = 0;
    for (size_t i = 0; i < graph->node_count && (!nodes || found < *count); i++) {
        if (only_roots && graph->nodes[i]->after.count > 0)
            continue;
        if (nodes)
            nodes[found] = graph_node_handle(graph->nodes[i]);
        found++;
    }
    for (size_t i = found; nodes && i < *count; i++)
        nodes[i] = NULL;
    *count = found;
    return cudaSuccess;
}

static cudaError_t check_kernel_node(cudaGraphNode_t handle)
{
    return handle_check(HANDLE_NODE, handle)
               ?: VALID(node_of(handle)->operation.type == cudaGraphNodeTypeKernel);
}

static struct cudaKernelNodeParams kernel_parameters(const struct kernel_call *call)
{
    const struct launch_config *const config = &call->config;
    return (struct cudaKernelNodeParams){
        .func = address_pointer((uintptr_t)call->stub),
        .gridDim = {config->grid.x, config->grid.y, config->grid.z},
        .blockDim = {config->block.x, config->block.y, config->block.z},
        .sharedMemBytes = (unsigned)config->shared_bytes,
        .kernelParams = (void **)config->args,
    };
}

static cudaError_t set_kernel(const struct graph *graph, size_t index,
                              const struct cudaKernelNodeParams *parameters)
{
    struct operation operation;
    const cudaError_t status =
        VALID(index < graph->node_count) ?: kernel_operation(&operation, parameters);
    if (status == cudaSuccess) {
        operation.kernel.config.cooperative =
            graph->nodes[index]->operation.kernel.config.cooperative;
        graph_replace(graph->nodes[index], &operation);
    }
    return status;
}

static cudaError_t instantiate(cudaGraphExec_t *executable, cudaGraph_t handle,
                               unsigned long long flags)
{
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
        life_refuse("launching graphs from device code is not supported");
    if (!handle_get(HANDLE_GRAPH, handle))
        return cudaErrorInvalidValue;
    if (graph_has_cycle(graph_of(handle)))
        return call_misuse(cudaErrorInvalidValue, NULL,
                           "is given a graph whose nodes depend on each other in a cycle");
    return GIVE(executable,
                handle_new(HANDLE_EXECUTABLE, graph_copy(graph_of(handle)), graph_release_object));
}

static enum cudaGraphExecUpdateResult compare_nodes(const struct node *old, const struct node *new)
{
    if (old->after.count != new->after.count)
        return cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; i < old->after.count; i++)
        if (!node_set_has(&new->after, old->after.indices[i]))
            return cudaGraphExecUpdateErrorTopologyChanged;
    return old->operation.type == new->operation.type ? cudaGraphExecUpdateSuccess
                                                      : cudaGraphExecUpdateErrorNodeTypeChanged;
}

static cudaError_t update(const struct graph *executable, const struct graph *graph,
                          cudaGraphExecUpdateResultInfo *info)
{
    *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateErrorTopologyChanged};
    if (executable->node_count != graph->node_count)
        return cudaErrorGraphExecUpdateFailure;
    for (size_t i = 0; i < graph->node_count; i++) {
        info->result = compare_nodes(executable->nodes[i], graph->nodes[i]);
        if (info->result != cudaGraphExecUpdateSuccess) {
            info->errorNode = graph_node_handle(graph->nodes[i]);
            return cudaErrorGraphExecUpdateFailure;
        }
    }
    for (size_t i = 0; i < graph->node_count; i++)
        graph_replace(executable->nodes[i], &graph->nodes[i]->operation);
    info->result = cudaGraphExecUpdateSuccess;
    return cudaSuccess;
}

static struct operation child_operation(struct graph *child)
{
    return (struct operation){.type = cudaGraphNodeTypeGraph, .child = child};
}

static cudaError_t launch(cudaGraphExec_t executable, cudaStream_t stream)
{
    const struct operation operation = child_operation(executable_of(executable));
    return stream_submit(stream, &operation);
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags)
{
    return API(VALID(flags == 0) ?: GIVE(graph, graph_publish(graph_new())));
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph)
{
    return API(handle_check(HANDLE_GRAPH, graph)
                   ?: GIVE(clone, graph_publish(graph_copy(graph_of(graph)))));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return API(handle_destroy(HANDLE_GRAPH, graph));
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaKernelNodeParams *parameters)
{
    struct operation operation = {0};
    return API(kernel_operation(&operation, parameters)
                   ?: add(node, graph, after, count, operation));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaMemcpy3DParms *parameters)
{
    struct operation operation = {0};
    return API(copies_3d(&operation, parameters) ?: add(node, graph, after, count, operation));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *after, size_t count, void *to,
                                     const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return API(add(node, graph, after, count, copies_linear(to, from, size, kind)));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaMemsetParams *parameters)
{
    struct operation operation = {0};
    return API(NEED(parameters) ?: fill_operation(&operation, parameters) ?: add(node, graph, after, count, operation));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *after, size_t count,
                                 const struct cudaHostNodeParams *parameters)
{
    return API(NEED(parameters)
                   ?: add(node, graph, after, count,
                          (struct operation){.type = cudaGraphNodeTypeHost, .host = *parameters}));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *after, size_t count,
                                       cudaGraph_t child)
{
    return API(handle_check(HANDLE_GRAPH, child)
                   ?: add(node, graph, after, count, child_operation(graph_of(child))));
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *after, size_t count)
{
    return API(add(node, graph, after, count, (struct operation){.type = cudaGraphNodeTypeEmpty}));
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *after, size_t count,
                                        cudaEvent_t event)
{
    return API(add(node, graph, after, count,
                   (struct operation){.type = cudaGraphNodeTypeEventRecord, .event = event}));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                      const cudaGraphNode_t *after, size_t count, cudaEvent_t event)
{
    return API(add(node, graph, after, count,
                   (struct operation){.type = cudaGraphNodeTypeWaitEvent, .event = event}));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count)
{
    return API(handle_check(HANDLE_GRAPH, graph) ?: add_edges(graph_of(graph), from, to, count));
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return API(handle_check(HANDLE_GRAPH, graph) ?: NEED(count) ?: list_nodes(graph_of(graph), false, nodes, count));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return API(handle_check(HANDLE_GRAPH, graph) ?: NEED(count) ?: list_nodes(graph_of(graph), true, nodes, count));
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type)
{
    return API(handle_check(HANDLE_NODE, node) ?: GIVE(type, node_of(node)->operation.type));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
                                         struct cudaKernelNodeParams *parameters)
{
    return API(check_kernel_node(node)
                   ?: GIVE(parameters, kernel_parameters(&node_of(node)->operation.kernel)));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *parameters)
{
    return API(check_kernel_node(node)
                   ?: set_kernel(node_of(node)->graph, node_of(node)->index, parameters));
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

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *parameters)
{
    return API(handle_check(HANDLE_EXECUTABLE, executable) ?: check_kernel_node(node) ?: check_member(executable_of(executable)->original_id, node)
               ?: set_kernel(executable_of(executable), node_of(node)->index, parameters));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info)
{
    return API(handle_check(HANDLE_EXECUTABLE, executable) ?: handle_check(HANDLE_GRAPH, graph) ?: NEED(info) ?: update(executable_of(executable), graph_of(graph), info));
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream)
{
    return API(handle_check(HANDLE_EXECUTABLE, executable) ?: stream_check(stream));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    return API(handle_check(HANDLE_EXECUTABLE, executable) ?: launch(executable, stream));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable)
{
    return API(handle_destroy(HANDLE_EXECUTABLE, executable));
}
