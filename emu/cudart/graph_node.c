/* graph_node.c - each kind of node, from its parameters and back to them. */
#include "runtime/work/graph_node.h"
#include "memory/address.h"
#include "runtime/texture/array_copy.h"
#include "runtime/work/kernel_launch.h"
#include "runtime/work/launch_attribute.h"
#include "runtime/work/pool.h"

static const struct operation *operation_of(cudaGraphNode_t node)
{
    return &node_of(node)->operation;
}

static struct draft kernel(const struct cudaKernelNodeParams *parameters)
{
    struct draft draft = {0};
    draft.status = kernel_launch_operation(&draft.operation, parameters);
    return draft;
}

static struct draft copy_3d(const struct cudaMemcpy3DParms *parameters)
{
    struct draft draft = {0};
    draft.status = array_copy_3d(&draft.operation, parameters);
    return draft;
}

static struct draft copy_1d(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return (struct draft){cudaSuccess, copy_linear(to, from, size, kind)};
}

static struct draft copy_symbol(enum direction direction, const void *symbol, size_t offset,
                                const void *other, size_t size, enum cudaMemcpyKind kind)
{
    struct draft draft = {0};
    draft.status =
        copy_symbol_operation(&draft.operation, direction, symbol, offset, other, size, kind);
    return draft;
}

static struct draft fill(const struct cudaMemsetParams *parameters)
{
    if (!parameters)
        return (struct draft){.status = NEED(parameters)};
    const unsigned size = parameters->elementSize;
    if (size != 1 && size != 2 && size != 4)
        return (struct draft){
            .status = call_misuse(cudaErrorInvalidValue, NULL,
                                  "is given elements of %u bytes, not of 1, 2 or 4", size)};
    if ((uintptr_t)parameters->dst % size)
        return (struct draft){
            .status = call_misuse(cudaErrorInvalidValue, NULL,
                                  "is given an address that is not a multiple of %u bytes", size)};
    const struct fill fill = {
        .to = {.address = (uintptr_t)parameters->dst, .pitch = parameters->pitch},
        .extent = {parameters->width * size, parameters->height, 1},
        .value = parameters->value,
        .value_size = size};
    return (struct draft){.operation = {.type = cudaGraphNodeTypeMemset, .fill = fill}};
}

static struct draft host(const struct cudaHostNodeParams *parameters)
{
    if (!parameters)
        return (struct draft){.status = NEED(parameters)};
    return (struct draft){
        .operation = {.type = cudaGraphNodeTypeHost, .host.parameters = *parameters}};
}

static struct draft nested(cudaGraph_t child)
{
    return (struct draft){handle_check(HANDLE_GRAPH, child),
                          {.type = cudaGraphNodeTypeGraph, .child = graph_of(child)}};
}

static struct draft recording(cudaEvent_t event)
{
    return (struct draft){.operation = {.type = cudaGraphNodeTypeEventRecord, .event = event}};
}

static struct draft waiting(cudaEvent_t event)
{
    return (struct draft){.operation = {.type = cudaGraphNodeTypeWaitEvent, .event = event}};
}

static struct draft allocating(struct cudaMemAllocNodeParams *parameters)
{
    struct draft draft = {.operation.type = cudaGraphNodeTypeMemAlloc};
    draft.status = NEED(parameters) ?: pool_check_properties(&parameters->poolProps)
        ?: VALID(parameters->bytesize > 0) ?: pool_lend(&parameters->dptr, parameters->bytesize);
    if (draft.status == cudaSuccess)
        draft.operation.memory.pointer = parameters->dptr;
    return draft;
}

static struct draft freeing(void *pointer)
{
    return (struct draft){pool_check_loan(pointer),
                          {.type = cudaGraphNodeTypeMemFree, .memory.pointer = pointer}};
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

static struct cudaPitchedPtr pitched(struct box box, struct cudaExtent extent)
{
    return make_cudaPitchedPtr(address_pointer(box.address), box.pitch, extent.width,
                               extent.height);
}

static struct cudaMemcpy3DParms copy_parameters(const struct copy *copy)
{
    if (copy->given.extent.width)
        return copy->given;
    return (struct cudaMemcpy3DParms){.srcPtr = pitched(copy->from, copy->extent),
                                      .dstPtr = pitched(copy->to, copy->extent),
                                      .extent = copy->extent,
                                      .kind = copy->kind};
}

static struct cudaMemsetParams fill_parameters(const struct fill *fill)
{
    return (struct cudaMemsetParams){.dst = address_pointer(fill->to.address),
                                     .pitch = fill->to.pitch,
                                     .value = fill->value,
                                     .elementSize = fill->value_size,
                                     .width = fill->extent.width / fill->value_size,
                                     .height = fill->extent.height};
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaKernelNodeParams *parameters)
{
    return API(graph_node_add(node, graph, after, count, kernel(parameters)));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *parameters)
{
    return API(graph_node_set(node, kernel(parameters)));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *parameters)
{
    return API(graph_node_set_in(executable, node, kernel(parameters)));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
                                         struct cudaKernelNodeParams *parameters)
{
    return API_QUERY(graph_node_check_type(node, cudaGraphNodeTypeKernel)
                         ?: GIVE(parameters, kernel_parameters(&operation_of(node)->kernel)));
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue *value)
{
    return API(graph_node_set_attribute(node, id, value));
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue *value)
{
    return API_QUERY(graph_node_check_type(node, cudaGraphNodeTypeKernel) ?: NEED(value) ?: launch_attribute_get(&operation_of(node)->kernel, id, value));
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from)
{
    return API(graph_node_copy_attributes(to, from));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaMemcpy3DParms *parameters)
{
    return API(graph_node_add(node, graph, after, count, copy_3d(parameters)));
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaMemcpy3DParms *parameters)
{
    return API(graph_node_set(node, copy_3d(parameters)));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemcpy3DParms *parameters)
{
    return API(graph_node_set_in(executable, node, copy_3d(parameters)));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *after, size_t count, void *to,
                                     const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return API(graph_node_add(node, graph, after, count, copy_1d(to, from, size, kind)));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *to, const void *from,
                                           size_t size, enum cudaMemcpyKind kind)
{
    return API(graph_node_set(node, copy_1d(to, from, size, kind)));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void *to, const void *from, size_t size,
                                               enum cudaMemcpyKind kind)
{
    return API(graph_node_set_in(executable, node, copy_1d(to, from, size, kind)));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                           const cudaGraphNode_t *after, size_t count,
                                           const void *symbol, const void *from, size_t size,
                                           size_t offset, enum cudaMemcpyKind kind)
{
    return API(graph_node_add(node, graph, after, count,
                              copy_symbol(INWARD, symbol, offset, from, size, kind)));
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void *symbol,
                                                 const void *from, size_t size, size_t offset,
                                                 enum cudaMemcpyKind kind)
{
    return API(graph_node_set(node, copy_symbol(INWARD, symbol, offset, from, size, kind)));
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const void *symbol,
                                                     const void *from, size_t size, size_t offset,
                                                     enum cudaMemcpyKind kind)
{
    return API(
        graph_node_set_in(executable, node, copy_symbol(INWARD, symbol, offset, from, size, kind)));
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                             const cudaGraphNode_t *after, size_t count, void *to,
                                             const void *symbol, size_t size, size_t offset,
                                             enum cudaMemcpyKind kind)
{
    return API(graph_node_add(node, graph, after, count,
                              copy_symbol(OUTWARD, symbol, offset, to, size, kind)));
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *to,
                                                   const void *symbol, size_t size, size_t offset,
                                                   enum cudaMemcpyKind kind)
{
    return API(graph_node_set(node, copy_symbol(OUTWARD, symbol, offset, to, size, kind)));
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void *to,
                                                       const void *symbol, size_t size,
                                                       size_t offset, enum cudaMemcpyKind kind)
{
    return API(
        graph_node_set_in(executable, node, copy_symbol(OUTWARD, symbol, offset, to, size, kind)));
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *parameters)
{
    return API_QUERY(graph_node_check_type(node, cudaGraphNodeTypeMemcpy)
                         ?: GIVE(parameters, copy_parameters(&operation_of(node)->copy)));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaMemsetParams *parameters)
{
    return API(graph_node_add(node, graph, after, count, fill(parameters)));
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaMemsetParams *parameters)
{
    return API(graph_node_set(node, fill(parameters)));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemsetParams *parameters)
{
    return API(graph_node_set_in(executable, node, fill(parameters)));
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *parameters)
{
    return API_QUERY(graph_node_check_type(node, cudaGraphNodeTypeMemset)
                         ?: GIVE(parameters, fill_parameters(&operation_of(node)->fill)));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *after, size_t count,
                                 const struct cudaHostNodeParams *parameters)
{
    return API(graph_node_add(node, graph, after, count, host(parameters)));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node,
                                       const struct cudaHostNodeParams *parameters)
{
    return API(graph_node_set(node, host(parameters)));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const struct cudaHostNodeParams *parameters)
{
    return API(graph_node_set_in(executable, node, host(parameters)));
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *parameters)
{
    return API_QUERY(graph_node_check_type(node, cudaGraphNodeTypeHost)
                         ?: GIVE(parameters, operation_of(node)->host.parameters));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *after, size_t count,
                                       cudaGraph_t child)
{
    return API(graph_node_add(node, graph, after, count, nested(child)));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child)
{
    return API(graph_node_set_in(executable, node, nested(child)));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child)
{
    return API_QUERY(graph_node_check_type(node, cudaGraphNodeTypeGraph)
                         ?: GIVE(child, graph_handle(operation_of(node)->child)));
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *after, size_t count,
                                        cudaEvent_t event)
{
    return API(graph_node_add(node, graph, after, count, recording(event)));
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event)
{
    return API(graph_node_set(node, recording(event)));
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event)
{
    return API(graph_node_set_in(executable, node, recording(event)));
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event)
{
    return API_QUERY(graph_node_check_type(node, cudaGraphNodeTypeEventRecord)
                         ?: GIVE(event, operation_of(node)->event));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                      const cudaGraphNode_t *after, size_t count, cudaEvent_t event)
{
    return API(graph_node_add(node, graph, after, count, waiting(event)));
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event)
{
    return API(graph_node_set(node, waiting(event)));
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event)
{
    return API(graph_node_set_in(executable, node, waiting(event)));
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event)
{
    return API_QUERY(graph_node_check_type(node, cudaGraphNodeTypeWaitEvent)
                         ?: GIVE(event, operation_of(node)->event));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *after, size_t count,
                                     struct cudaMemAllocNodeParams *parameters)
{
    return API(graph_node_add(node, graph, after, count, allocating(parameters)));
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *after, size_t count, void *pointer)
{
    return API(graph_node_add(node, graph, after, count, freeing(pointer)));
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *after, size_t count)
{
    return API(graph_node_add(node, graph, after, count,
                              (struct draft){.operation.type = cudaGraphNodeTypeEmpty}));
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type)
{
    return API_QUERY(handle_check(HANDLE_NODE, node) ?: GIVE(type, operation_of(node)->type));
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned is_enabled)
{
    return API(graph_node_set_enabled(executable, node, is_enabled));
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned *is_enabled)
{
    return API(graph_node_get_enabled(executable, node, is_enabled));
}
