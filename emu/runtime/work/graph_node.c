#include "runtime/work/graph_node.h"

#include "runtime/work/graph_edit.h"
#include "runtime/work/graph_exec.h"

static cudaError_t check_draft(const struct draft *draft)
{
    if (draft->status == cudaSuccess && operation_is_empty(&draft->operation))
        return call_misuse(cudaErrorInvalidValue, NULL,
                           "is given a size of 0, which no node may have");
    return draft->status ?: operation_check(&draft->operation);
}

cudaError_t graph_node_add(cudaGraphNode_t *node, cudaGraph_t handle, const cudaGraphNode_t *after,
                           size_t count, struct draft draft)
{
    cudaError_t status = draft.status ?: NEED(node) ?: handle_check(HANDLE_GRAPH, handle)
        ?: graph_edit_check_members(graph_of(handle), after, count) ?: check_draft(&draft);
    struct node_set before = {0};
    for (size_t i = 0; status == cudaSuccess && i < count; i++)
        node_set_add(&before, node_of(after[i])->index);
    if (status == cudaSuccess && before.count < count)
        status = call_misuse(cudaErrorInvalidValue, NULL, "is given the same dependency twice");
    if (status == cudaSuccess) {
        struct graph *const graph = graph_of(handle);
        const size_t index = graph_add(graph, &draft.operation, &before);
        *node = graph_node_handle(graph->nodes[index]);
    }
    node_set_free(&before);
    return status;
}

cudaError_t graph_node_check_type(cudaGraphNode_t node, enum cudaGraphNodeType type)
{
    return handle_check(HANDLE_NODE, node) ?: VALID(node_of(node)->operation.type == type);
}

static cudaError_t replace(struct node *node, struct operation operation)
{
    if (operation.type == cudaGraphNodeTypeKernel)
        operation.kernel.config.cooperative = node->operation.kernel.config.cooperative;
    graph_replace(node, &operation);
    return cudaSuccess;
}

cudaError_t graph_node_set(cudaGraphNode_t node, struct draft draft)
{
    return check_draft(&draft) ?: graph_node_check_type(node, draft.operation.type)
        ?: replace(node_of(node), draft.operation);
}

static struct node *copy_in(cudaGraphExec_t executable, cudaGraphNode_t node)
{
    return graph_find_copy(executable_of(executable), node_of(node));
}

static cudaError_t check_in(cudaGraphExec_t executable, cudaGraphNode_t node)
{
    return handle_check(HANDLE_EXECUTABLE, executable)
               ?: graph_edit_check_copied(executable_of(executable), node);
}

cudaError_t graph_node_set_in(cudaGraphExec_t executable, cudaGraphNode_t node, struct draft draft)
{
    const cudaError_t status = check_draft(&draft) ?: check_in(executable, node)
        ?: graph_node_check_type(node, draft.operation.type);
    if (status != cudaSuccess)
        return status;
    struct node *const copy = copy_in(executable, node);
    if (draft.operation.type != cudaGraphNodeTypeKernel &&
        graph_exec_compare_operations(&copy->operation, &draft.operation) !=
            cudaGraphExecUpdateSuccess)
        return call_misuse(cudaErrorInvalidValue, "instantiate the graph again",
                           "changes a node by more than an executable graph allows");
    return replace(copy, draft.operation);
}

static bool can_be_disabled(enum cudaGraphNodeType type)
{
    return type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemcpy ||
           type == cudaGraphNodeTypeMemset;
}

static cudaError_t check_switchable(cudaGraphExec_t executable, cudaGraphNode_t node)
{
    return check_in(executable, node) ?: VALID(can_be_disabled(node_of(node)->operation.type));
}

cudaError_t graph_node_set_enabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                   bool is_enabled)
{
    const cudaError_t status = check_switchable(executable, node);
    if (status == cudaSuccess)
        copy_in(executable, node)->is_disabled = !is_enabled;
    return status;
}

cudaError_t graph_node_get_enabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                   unsigned *is_enabled)
{
    return check_switchable(executable, node)
               ?: GIVE(is_enabled, !copy_in(executable, node)->is_disabled);
}
