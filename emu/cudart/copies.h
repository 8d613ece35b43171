/* copies.h - the API's many copies and fills, each put as an operation. */
#ifndef CUEMU_CUDART_COPIES_H
#define CUEMU_CUDART_COPIES_H

#include "cudart/operation.h"

struct operation copies_linear(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);
cudaError_t copies_3d(struct operation *operation, const struct cudaMemcpy3DParms *parameters);

#endif
