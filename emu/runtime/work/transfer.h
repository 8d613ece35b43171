/* transfer.h - checking and making copies and fills, of any shape and between any memories. */
#ifndef CUEMU_RUNTIME_WORK_TRANSFER_H
#define CUEMU_RUNTIME_WORK_TRANSFER_H

#include "runtime/work/operation.h"

/* Each reports what stops the transfer, and returns CUDA's error for it. */
cudaError_t transfer_check_copy(const struct copy *copy);
cudaError_t transfer_check_fill(const struct fill *fill);

bool transfer_is_empty(struct cudaExtent extent);

/* Whether the call that issues this copy or fill returns only when it is done. */
bool transfer_blocks_host(const struct operation *operation, bool is_async);

/* For a checked copy that cannot run yet. If its source is ordinary host memory, which the program
 * may reuse at once, the copy gets one of its own. */
cudaError_t transfer_stage(struct copy *copy);

/* Each checks first. */
cudaError_t transfer_copy(const struct copy *copy);
cudaError_t transfer_fill(const struct fill *fill);

/* Checks that kernels can use the memory at the address. `role` names it in a finding. */
cudaError_t transfer_check_device_pointer(const char *role, uint64_t address);

#endif
