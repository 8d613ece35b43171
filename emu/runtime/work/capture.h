/* capture.h - recording streams' work into a graph, and what may not be done meanwhile.
 *
 * Each check reports a violation, invalidates the capture that it concerns and returns CUDA's
 * error.
 */
#ifndef CUEMU_RUNTIME_WORK_CAPTURE_H
#define CUEMU_RUNTIME_WORK_CAPTURE_H

#include "runtime/work/stream.h"

uint64_t capture_id(const struct capture *capture);
bool capture_is_invalidated(const struct capture *capture);
cudaError_t capture_add(struct stream *stream, const struct operation *operation);

/* The stream waits for an event that came after these nodes of a capture, or with id 0 for work
 * that was not captured. */
cudaError_t capture_join(struct stream *stream, uint64_t id, const struct node_set *nodes);

/* Before running work in the stream, or waiting for it. */
cudaError_t capture_check_idle(const struct stream *stream);

/* Before waiting for the whole device. */
cudaError_t capture_check_none(void);

/* Before a call such as cudaMalloc, whose effect a graph would not repeat. */
cudaError_t capture_check_unsafe(void);

/* The host asks about an event that this capture recorded. */
cudaError_t capture_refuse_event(uint64_t id, bool invalidates);

/* The stream is being destroyed. */
void capture_drop_stream(struct stream *stream);
void capture_abandon_all(void);

cudaError_t capture_begin(struct stream *stream, enum cudaStreamCaptureMode mode);
cudaError_t capture_end(const struct stream *stream, cudaGraph_t *graph);
cudaError_t capture_exchange_mode(enum cudaStreamCaptureMode *mode);

/* Every result but the status may be NULL. The arrays last until the next call. */
cudaError_t capture_get_status(const struct stream *stream, enum cudaStreamCaptureStatus *status,
                               unsigned long long *id);
cudaError_t capture_get_graph(const struct stream *stream, cudaGraph_t *graph,
                              const cudaGraphNode_t **tail, const cudaGraphEdgeData **edges,
                              size_t *count);

#endif
