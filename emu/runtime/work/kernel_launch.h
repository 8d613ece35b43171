/* kernel_launch.h - launching kernels, and what a launch's outcome means to the API. */
#ifndef CUEMU_RUNTIME_WORK_KERNEL_LAUNCH_H
#define CUEMU_RUNTIME_WORK_KERNEL_LAUNCH_H

#include "runtime/work/operation.h"

struct launch_request {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    const char *file; /* NULL unless it was written with <<<...>>> */
    const void *caller;
    int line;
    bool cooperative;
    const cudaLaunchAttribute *attributes;
    size_t attribute_count;
    struct launch_request *outer; /* while it is pushed */
};

/* The launch, at the user's call, as an operation that borrows the arguments. */
cudaError_t kernel_launch_operation(struct operation *operation,
                                    const struct cudaKernelNodeParams *parameters);

/* Reports a configuration that the device refuses. */
cudaError_t kernel_launch_check(const struct kernel_call *call);

/* False if the device has failed, and runs no more. */
bool kernel_launch_may_run(void);

/* After a launch: keeps a fault for later calls, and returns what the launch's own call does. */
cudaError_t kernel_launch_outcome(enum launch_status status);

cudaError_t kernel_launch_submit(const void *stub, void **args,
                                 const struct launch_request *request);

/* The most blocks that one of its clusters could have, and how many of its clusters fit at once. */
struct cluster_room {
    int size, count;
};

cudaError_t kernel_launch_cluster_room(struct cluster_room *room, const void *stub,
                                       const struct launch_request *request);

/* A <<<...>>> waits on its thread's stack while the arguments are worked out, which may launch too.
 * The caller frees what it pops, which is NULL if there is none. Needs no lock. */
void kernel_launch_push(const struct launch_request *request);
struct launch_request *kernel_launch_pop(void);

#endif
