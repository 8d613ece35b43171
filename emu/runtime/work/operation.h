/* operation.h - a kernel, copy or other step of a stream, as a queue or a graph keeps it. task.h
 * runs it. */
#ifndef CUEMU_RUNTIME_WORK_OPERATION_H
#define CUEMU_RUNTIME_WORK_OPERATION_H

#include "launch/launch.h"
#include "runtime/state/call.h"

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
    struct cudaMemcpy3DParms given; /* if that is how the program put it; else zeros */
    void *staged;                   /* owned: see transfer_stage */
};

struct fill {
    struct box to;
    struct cudaExtent extent;
    uint32_t value;
    unsigned value_size;
};

/* The attributes of a launch that only a GPU's speed depends on. */
struct launch_hints {
    struct cudaAccessPolicyWindow window;
    enum cudaClusterSchedulingPolicy cluster_policy;
    int priority;
    unsigned carveout;
};

struct kernel_call {
    struct launch_config config;
    struct launch_hints hints;
    const void *stub;
    int dynamic_shared_limit; /* from cudaFuncSetAttribute, else -1 */
    bool has_polls;           /* as in struct function */
};

struct host_call {
    struct cudaHostNodeParams parameters;
    cudaStreamCallback_t callback; /* if set, it is called instead, with the next two */
    cudaStream_t stream;
    cudaError_t fault;
};

/* Memory that is allocated or freed in stream order. */
struct ordered_memory {
    void *pointer;
    bool may_be_live; /* a graph may allocate it again without a free */
};

struct operation {
    enum cudaGraphNodeType type;
    struct call_origin origin; /* the call that first had it kept */
    bool records_all_uses; /* of device memory too, since other work may come to run beside it */
    bool is_awaited;       /* the call that issues it waits for it */
    union {
        struct kernel_call kernel;
        struct copy copy;
        struct fill fill;
        struct host_call host;
        struct graph *child;
        cudaEvent_t event;
        struct ordered_memory memory;
    };
};

/* Reports what can be known to be wrong before it runs. */
cudaError_t operation_check(const struct operation *operation);

/* Whether it is a copy or a fill of no bytes. */
bool operation_is_empty(const struct operation *operation);

/* An operation borrows a kernel's arguments and a child graph. A kept one has its own. */
struct operation operation_keep(const struct operation *operation);
void operation_release(struct operation *kept);

#endif
