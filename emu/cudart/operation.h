/* operation.h - one piece of a stream's work, which is run at once or kept in a graph. */
#ifndef CUEMU_CUDART_OPERATION_H
#define CUEMU_CUDART_OPERATION_H

#include "core/launch.h"
#include "cudart/call.h"

struct graph;

/* Rows of bytes, in slices. */
struct box {
    uint64_t address;
    uint64_t pitch, slice_pitch;
};

struct copy {
    struct box to, from;
    struct cudaExtent extent; /* its width counts bytes */
    enum cudaMemcpyKind kind;
};

struct fill {
    struct box to;
    struct cudaExtent extent;
    uint32_t value;
    unsigned value_size;
};

struct kernel_call {
    struct launch_config config;
    const void *stub;
};

struct operation {
    enum cudaGraphNodeType type;
    union {
        struct kernel_call kernel;
        struct copy copy;
        struct fill fill;
        struct cudaHostNodeParams host;
        struct graph *child;
        cudaEvent_t event;
    };
};

/* Reports what can be known to be wrong before it runs. */
cudaError_t operation_check(const struct operation *operation);

/* Checks it again, since memory may have been freed, and does the work. */
cudaError_t operation_run(const struct operation *operation);

/* An operation borrows a kernel's arguments and a child graph. A kept one has its own. */
struct operation operation_keep(const struct operation *operation);
void operation_release(struct operation *kept);

#endif
