/* copy.h - the API's many copies and fills, each put as an operation. */
#ifndef CUEMU_CUDART_COPY_H
#define CUEMU_CUDART_COPY_H

#include "runtime/work/operation.h"

enum direction { INWARD, OUTWARD }; /* to or from a symbol or an array */

struct operation copies_linear(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);
cudaError_t copies_3d(struct operation *operation, const struct cudaMemcpy3DParms *parameters);
cudaError_t copies_symbol(struct operation *operation, enum direction direction, const void *symbol,
                          size_t offset, const void *other, size_t size, enum cudaMemcpyKind kind);

#endif
