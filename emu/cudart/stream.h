/* stream.h - streams. Work runs as it is issued, so one holds nothing unless it is being captured.
 */
#ifndef CUEMU_CUDART_STREAM_H
#define CUEMU_CUDART_STREAM_H

#include "cudart/graph.h"
#include "cudart/waits.h"

enum { STREAM_LEAST_PRIORITY = 0, STREAM_GREATEST_PRIORITY = -5 };

struct stream {
    struct stream_order order;
    unsigned flags;
    int priority;
    struct cudaAccessPolicyWindow window;
    struct capture *capture; /* NULL unless its work goes into a graph */
    struct node_set tail;    /* then: the nodes that its next work comes after */
};

/* Takes the special handles too. NULL after a finding of HANDLE_ERROR. */
struct stream *stream_get(cudaStream_t handle);
cudaError_t stream_check(cudaStream_t handle);

/* The host waits for the stream. */
cudaError_t stream_wait(cudaStream_t handle);

/* Runs the operation, or adds it to the stream's capture. */
cudaError_t stream_submit(cudaStream_t handle, const struct operation *operation);

#endif
