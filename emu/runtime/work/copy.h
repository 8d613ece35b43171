/* copy.h - putting copies and fills as operations, and submitting them. transfer.h makes them. */
#ifndef CUEMU_RUNTIME_WORK_COPY_H
#define CUEMU_RUNTIME_WORK_COPY_H

#include "runtime/work/operation.h"

enum direction { INWARD, OUTWARD }; /* to or from a symbol or an array */

/* Stands for the default stream in a function without Async. */
#define COPY_SYNCHRONOUS ((cudaStream_t)3)

struct box copy_box(const void *pointer, size_t pitch);
struct box copy_pitched_box(struct cudaPitchedPtr pointer, struct cudaPos at);
struct operation copy_operation(struct box to, struct box from, struct cudaExtent extent,
                                enum cudaMemcpyKind kind);
struct operation copy_linear(void *to, const void *from, size_t size, enum cudaMemcpyKind kind);

/* Each reports what is wrong. */
cudaError_t copy_check_direction(enum direction direction, enum cudaMemcpyKind kind);
cudaError_t copy_symbol_operation(struct operation *operation, enum direction direction,
                                  const void *symbol, size_t offset, const void *other, size_t size,
                                  enum cudaMemcpyKind kind);

/* The host waits too, where it would on a GPU. The stream may be COPY_SYNCHRONOUS. */
cudaError_t copy_submit(struct operation operation, cudaStream_t handle);
cudaError_t copy_submit_2d(struct box to, struct box from, size_t width, size_t height,
                           enum cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t copy_submit_fill(struct box to, int value, struct cudaExtent extent,
                             cudaStream_t stream);

#endif
