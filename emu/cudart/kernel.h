/* kernel.h - launching kernels, and what a launch's outcome means to the API. */
#ifndef CUEMU_CUDART_KERNEL_H
#define CUEMU_CUDART_KERNEL_H

#include "cudart/operation.h"

/* The launch, at the user's call, as an operation that borrows the arguments. */
cudaError_t kernel_operation(struct operation *operation,
                             const struct cudaKernelNodeParams *parameters);

cudaError_t kernel_run(const struct kernel_call *call);

#endif
