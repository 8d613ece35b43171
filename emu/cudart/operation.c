#include "cudart/operation.h"

#include "base/alloc.h"
#include "cudart/event.h"
#include "cudart/graph.h"
#include "cudart/handle.h"
#include "cudart/kernel.h"
#include "cudart/transfer.h"
#include "cudart/waits.h"

#include <stdlib.h>
#include <string.h>

cudaError_t operation_check(const struct operation *operation)
{
    switch (operation->type) {
    case cudaGraphNodeTypeMemcpy:
        return transfer_check_copy(&operation->copy);
    case cudaGraphNodeTypeMemset:
        return transfer_check_fill(&operation->fill);
    case cudaGraphNodeTypeHost:
        return NEED(operation->host.fn);
    case cudaGraphNodeTypeEventRecord:
    case cudaGraphNodeTypeWaitEvent:
        return handle_check(HANDLE_EVENT, operation->event);
    default:
        return cudaSuccess;
    }
}

cudaError_t operation_run(const struct operation *operation)
{
    switch (operation->type) {
    case cudaGraphNodeTypeKernel:
        return kernel_run(&operation->kernel);
    case cudaGraphNodeTypeMemcpy:
        return transfer_copy(&operation->copy);
    case cudaGraphNodeTypeMemset:
        return transfer_fill(&operation->fill);
    case cudaGraphNodeTypeHost:
        waits_block_host();
        /* A GPU that has faulted calls no host function. */
        if (call_fault() == cudaSuccess && call_waited() == cudaSuccess)
            call_back(operation->host.fn, operation->host.userData);
        return cudaSuccess;
    case cudaGraphNodeTypeGraph:
        return graph_run(operation->child);
    case cudaGraphNodeTypeEventRecord:
        return event_stamp(operation->event);
    case cudaGraphNodeTypeWaitEvent:
        return event_await(operation->event);
    default:
        return cudaSuccess;
    }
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
    if (operation->type == cudaGraphNodeTypeKernel)
        kept.kernel.config.args = copy_arguments(&operation->kernel.config);
    if (operation->type == cudaGraphNodeTypeGraph)
        kept.child = graph_copy(operation->child);
    return kept;
}

void operation_release(struct operation *kept)
{
    if (kept->type == cudaGraphNodeTypeGraph)
        graph_release(kept->child);
    if (kept->type != cudaGraphNodeTypeKernel)
        return;
    for (void *const *argument = kept->kernel.config.args; *argument; argument++)
        free(*argument);
    free((void *)kept->kernel.config.args);
}
