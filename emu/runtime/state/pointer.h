/* pointer.h - what kind of memory a pointer of the program points to. */
#ifndef CUEMU_RUNTIME_STATE_POINTER_H
#define CUEMU_RUNTIME_STATE_POINTER_H

#include "runtime/state/call.h"

struct cudaPointerAttributes pointer_attributes(const void *pointer);
cudaError_t pointer_host_flags(unsigned *flags, const void *pointer);

/* Whether both host code and kernels can follow it. */
bool pointer_is_mapped(const void *pointer);

/* Reports a range that is not within live managed memory. */
cudaError_t pointer_check_managed(const void *pointer, size_t size);

#endif
