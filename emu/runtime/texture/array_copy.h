/* array_copy.h - copies that may have an array at either end. Each reports what is wrong. */
#ifndef CUEMU_RUNTIME_TEXTURE_ARRAY_COPY_H
#define CUEMU_RUNTIME_TEXTURE_ARRAY_COPY_H

#include "runtime/work/copy.h"

/* These submit the copy. */
cudaError_t array_copy_2d(enum direction direction, cudaArray_const_t array, size_t x, size_t y,
                          struct box other, size_t width, size_t height, enum cudaMemcpyKind kind,
                          cudaStream_t stream);
cudaError_t array_copy_linear(enum direction direction, cudaArray_const_t array, size_t x, size_t y,
                              const void *other, size_t size, enum cudaMemcpyKind kind,
                              cudaStream_t stream);

/* Where a copy from one array to another reads. */
cudaError_t array_copy_source(cudaArray_const_t array, size_t x, size_t y, size_t width,
                              size_t height, enum cudaMemcpyKind kind, struct box *box);

cudaError_t array_copy_3d(struct operation *operation, const struct cudaMemcpy3DParms *parameters);

#endif
