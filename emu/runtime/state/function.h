/* function.h - a kernel's attributes and occupancy.
 *
 * Registers are not modelled, so only threads and shared memory limit how many blocks are resident.
 */
#ifndef CUEMU_RUNTIME_STATE_FUNCTION_H
#define CUEMU_RUNTIME_STATE_FUNCTION_H

#include "runtime/state/symbol_table.h"

/* Each reports a stub that is no kernel's. */
cudaError_t function_check(const void *stub);
cudaError_t function_get_attributes(struct cudaFuncAttributes *attributes, const void *stub);
cudaError_t function_set_attribute(const void *stub, enum cudaFuncAttribute attribute, int value);
cudaError_t function_occupancy(int *blocks, const void *stub, int block_size, size_t shared_bytes);

/* The dynamic shared memory that each of so many resident blocks can have. */
cudaError_t function_room_for_shared(size_t *shared_bytes, const struct function *function,
                                     int blocks, int block_size);

cudaError_t function_get_parameter(const struct cuemu_kernel *kernel, size_t index, size_t *offset,
                                   size_t *size);

#endif
