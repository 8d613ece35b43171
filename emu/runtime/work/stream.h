/* stream.h - streams, which put work in order. queue.h runs it. */
#ifndef CUEMU_RUNTIME_WORK_STREAM_H
#define CUEMU_RUNTIME_WORK_STREAM_H

#include "runtime/work/graph.h"

enum { STREAM_LEAST_PRIORITY = 0, STREAM_GREATEST_PRIORITY = -5 };

enum stream_kind { STREAM_LEGACY, STREAM_BLOCKING, STREAM_NON_BLOCKING, STREAM_KIND_COUNT };

struct stream {
    enum stream_kind kind;
    struct work_clock clock;
    uint64_t id;
    unsigned flags;
    int priority;
    enum cudaSynchronizationPolicy policy;
    struct cudaAccessPolicyWindow window;
    struct capture *capture; /* NULL unless its work goes into a graph */
    struct node_set tail;    /* then: the nodes that its next work comes after */
};

/* Takes the special handles too. NULL after a finding of HANDLE_ERROR. */
struct stream *stream_get(cudaStream_t handle);
cudaError_t stream_check(cudaStream_t handle);

/* The host waits for the stream, or asks about it. It may do neither during a capture. */
cudaError_t stream_check_waitable(cudaStream_t handle);
cudaError_t stream_wait(cudaStream_t handle);
cudaError_t stream_query(cudaStream_t handle);

/* Issues the operation, or adds it to the stream's capture. */
cudaError_t stream_submit(cudaStream_t handle, const struct operation *operation);

/* Issues work that does nothing here, but orders other streams if this is the default one. */
cudaError_t stream_submit_nothing(cudaStream_t handle);

cudaError_t stream_create(cudaStream_t *stream, unsigned flags, int priority);
cudaError_t stream_destroy(cudaStream_t handle);
cudaError_t stream_set_attribute(struct stream *stream, cudaStreamAttrID attribute,
                                 const cudaStreamAttrValue *value);
cudaError_t stream_get_attribute(const struct stream *stream, cudaStreamAttrID attribute,
                                 cudaStreamAttrValue *value);
cudaError_t stream_copy_attributes(struct stream *to, const struct stream *from);

#endif
