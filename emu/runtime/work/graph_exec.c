#include "runtime/work/graph_exec.h"

#include "memory/address.h"
#include "runtime/state/allocation.h"
#include "runtime/state/program.h"

static void replace(const struct graph *executable, size_t index, struct operation operation)
{
    if (operation.type == cudaGraphNodeTypeMemAlloc)
        operation.memory.may_be_live = executable->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    graph_replace(executable->nodes[index], &operation);
}

cudaError_t graph_exec_instantiate(cudaGraphExec_t *executable, cudaGraph_t handle,
                                   unsigned long long flags)
{
    enum {
        PLAIN_FLAGS =
            cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority
    };
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
        program_refuse("launching graphs from device code is not supported");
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

static cudaGraphExecUpdateResultInfo compare_graphs(const struct graph *old,
                                                    const struct graph *new);

static bool is_on_device(struct box box)
{
    const struct region *const region = allocation_find(address_pointer(box.address));
    return region && !region->is_real;
}

enum cudaGraphExecUpdateResult graph_exec_compare_operations(const struct operation *old,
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
    return graph_exec_compare_operations(&old->operation, &new->operation);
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

cudaError_t graph_exec_update(const struct graph *executable, const struct graph *graph,
                              cudaGraphExecUpdateResultInfo *info)
{
    *info = compare_graphs(executable, graph);
    if (info->result != cudaGraphExecUpdateSuccess)
        return cudaErrorGraphExecUpdateFailure;
    for (size_t i = 0; i < graph->node_count; i++)
        replace(executable, i, graph->nodes[i]->operation);
    return cudaSuccess;
}
