#include "runtime/work/operation.h"

#include "base/alloc.h"
#include "runtime/state/allocation.h"
#include "runtime/state/handle.h"
#include "runtime/work/graph.h"
#include "runtime/work/kernel_launch.h"
#include "runtime/work/pool.h"
#include "runtime/work/transfer.h"

#include <stdlib.h>
#include <string.h>

static cudaError_t check(const struct operation *operation)
{
    switch (operation->type) {
    case cudaGraphNodeTypeMemcpy:
        return transfer_check_copy(&operation->copy);
    case cudaGraphNodeTypeMemset:
        return transfer_check_fill(&operation->fill);
    case cudaGraphNodeTypeHost:
        return operation->host.callback ? cudaSuccess : NEED(operation->host.parameters.fn);
    case cudaGraphNodeTypeKernel:
        return kernel_launch_check(&operation->kernel);
    case cudaGraphNodeTypeMemFree:
        return allocation_check_free(operation->memory.pointer);
    case cudaGraphNodeTypeEventRecord:
    case cudaGraphNodeTypeWaitEvent:
        return handle_check(HANDLE_EVENT, operation->event);
    default:
        return cudaSuccess;
    }
}

cudaError_t operation_check(const struct operation *operation)
{
    return pool_check_as_if_live(check, operation);
}

bool operation_is_empty(const struct operation *operation)
{
    return (operation->type == cudaGraphNodeTypeMemcpy &&
            transfer_is_empty(operation->copy.extent)) ||
           (operation->type == cudaGraphNodeTypeMemset &&
            transfer_is_empty(operation->fill.extent));
}

/* Each gets the alignment of its type, which may be more than malloc's. */
static void **copy_arguments(const struct launch_config *config)
{
    const struct cuemu_kernel *const info = config->kernel->info;
    void **const args = alloc_zeroed(info->parameter_count + 1, sizeof *args);
    for (size_t i = 0; i < info->parameter_count; i++) {
        const struct cuemu_parameter *const parameter = &info->parameters[i];
        const size_t alignment =
            parameter->alignment > sizeof(void *) ? parameter->alignment : sizeof(void *);
        if (posix_memalign(&args[i], alignment, parameter->size + 1) != 0)
            internal_error("no memory for a kernel's argument");
        memcpy(args[i], config->args[i], parameter->size);
    }
    return args;
}

struct operation operation_keep(const struct operation *operation)
{
    struct operation kept = *operation;
    if (!kept.origin.name)
        kept.origin = call_origin();
    if (operation->type == cudaGraphNodeTypeKernel)
        kept.kernel.config.args = copy_arguments(&operation->kernel.config);
    if (operation->type == cudaGraphNodeTypeGraph) {
        kept.child = graph_copy(operation->child);
        kept.child->is_lent = true;
    }
    if (operation->type == cudaGraphNodeTypeMemAlloc)
        pool_hold(operation->memory.pointer);
    return kept;
}

void operation_release(struct operation *kept)
{
    if (kept->type == cudaGraphNodeTypeGraph)
        graph_destroy(kept->child);
    if (kept->type == cudaGraphNodeTypeMemAlloc)
        pool_let_go(kept->memory.pointer);
    if (kept->type == cudaGraphNodeTypeMemcpy)
        free(kept->copy.staged);
    if (kept->type != cudaGraphNodeTypeKernel)
        return;
    for (void *const *argument = kept->kernel.config.args; *argument; argument++)
        free(*argument);
    free((void *)kept->kernel.config.args);
}
