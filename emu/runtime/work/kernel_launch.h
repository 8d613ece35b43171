/* kernel_launch.h - launching kernels, and what a launch's outcome means to the API. */
#ifndef CUEMU_RUNTIME_WORK_KERNEL_LAUNCH_H
#define CUEMU_RUNTIME_WORK_KERNEL_LAUNCH_H

#include "runtime/work/operation.h"

/* The launch, at the user's call, as an operation that borrows the arguments. */
cudaError_t kernel_operation(struct operation *operation,
                             const struct cudaKernelNodeParams *parameters);

/* Reports a configuration that the device refuses. */
cudaError_t kernel_check(const struct kernel_call *call);

/* Before a launch. False if the device has failed, and runs no more. */
bool kernel_make_ready(void);

/* After it: keeps a fault for later calls, and returns what the launch's own call does. */
cudaError_t kernel_outcome(enum launch_status status);

#endif
