#include "runtime/work/graph_node.h"

#include "runtime/work/graph_edit.h"
#include "runtime/work/graph_exec.h"
#include "runtime/work/kernel_launch.h"
#include "runtime/work/launch_attribute.h"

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

/* A kernel's new parameters must suit the attributes that its node keeps. */
static cudaError_t replace(struct node *node, struct draft draft)
{
    if (draft.operation.type == cudaGraphNodeTypeKernel)
        launch_attribute_copy_all(&draft.operation.kernel, &node->operation.kernel);
    const cudaError_t status = check_draft(&draft);
    if (status == cudaSuccess)
        graph_replace(node, &draft.operation);
    return status;
}

cudaError_t graph_node_set(cudaGraphNode_t node, struct draft draft)
{
    return draft.status ?: graph_node_check_type(node, draft.operation.type) ?: replace(node_of(node), draft);
}

static cudaError_t take_attributes(struct node *node, const struct kernel_call *from)
{
    struct kernel_call call = node->operation.kernel;
    launch_attribute_copy_all(&call, from);
    const cudaError_t status = kernel_launch_check(&call);
    if (status == cudaSuccess)
        node->operation.kernel = call;
    return status;
}

cudaError_t graph_node_set_attribute(cudaGraphNode_t node, cudaLaunchAttributeID id,
                                     const cudaLaunchAttributeValue *value)
{
    const cudaError_t status = graph_node_check_type(node, cudaGraphNodeTypeKernel) ?: NEED(value);
    if (status != cudaSuccess)
        return status;
    struct kernel_call call = node_of(node)->operation.kernel;
    return launch_attribute_set(&call, id, value) ?: take_attributes(node_of(node), &call);
}

cudaError_t graph_node_copy_attributes(cudaGraphNode_t to, cudaGraphNode_t from)
{
    return graph_node_check_type(to, cudaGraphNodeTypeKernel) ?: graph_node_check_type(from, cudaGraphNodeTypeKernel)
        ?: take_attributes(node_of(to), &node_of(from)->operation.kernel);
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
    const bool is_kernel = draft.operation.type == cudaGraphNodeTypeKernel;
    const cudaError_t status = (is_kernel ? draft.status : check_draft(&draft)) ?: check_in(executable, node)
        ?: graph_node_check_type(node, draft.operation.type);
    if (status != cudaSuccess)
        return status;
    struct node *const copy = copy_in(executable, node);
    if (!is_kernel && graph_exec_compare_operations(&copy->operation, &draft.operation) !=
                          cudaGraphExecUpdateSuccess)
        return call_misuse(cudaErrorInvalidValue, "instantiate the graph again",
                           "changes a node by more than an executable graph allows");
    return replace(copy, draft);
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
