#include "runtime/work/capture.h"

#include "base/alloc.h"

#include <pthread.h>
#include <stdlib.h>

struct capture {
    uint64_t id;
    struct graph *graph;
    struct stream **streams; /* the first is where it began */
    size_t stream_count;
    enum cudaStreamCaptureMode mode;
    pthread_t thread;
    struct place began;
    bool is_invalidated;
    cudaGraphNode_t *shown_tail; /* lent to the program by cudaStreamGetCaptureInfo */
    struct capture *next;
};

static struct capture *captures;
static uint64_t last_id;
static __thread enum cudaStreamCaptureMode thread_mode;

uint64_t capture_id(const struct capture *capture)
{
    return capture->id;
}

static struct capture *find(uint64_t id)
{
    struct capture *capture = captures;
    while (capture && capture->id != id)
        capture = capture->next;
    return capture;
}

bool capture_is_invalidated(const struct capture *capture)
{
    return capture->is_invalidated;
}

static const char *hint_for(cudaError_t error)
{
    switch (error) {
    case cudaErrorStreamCaptureUnsupported:
        return "make this call before cudaStreamBeginCapture or after cudaStreamEndCapture";
    case cudaErrorStreamCaptureImplicit:
        return "pass the captured stream, or create it with cudaStreamNonBlocking";
    case cudaErrorStreamCaptureUnjoined:
        return "record an event in the other stream, and make this one wait for it";
    case cudaErrorStreamCaptureIsolation:
        return "wait for the event before the capture, or pass cudaEventWaitExternal";
    case cudaErrorCapturedEvent:
        return "a captured event only joins streams: record it with cudaEventRecordExternal";
    default:
        return NULL;
    }
}

static cudaError_t invalidate(struct capture *capture, cudaError_t error, const char *violation)
{
    struct finding *const finding = call_finding(FINDING_API_MISUSE, "%s", violation);
    finding->hint = alloc_string(hint_for(error));
    if (capture) {
        finding_relate(finding, "capture", capture->began, "the capture began here");
        capture->is_invalidated = true;
    }
    return call_report(finding, error);
}

static void enlist(struct capture *capture, struct stream *stream)
{
    stream->capture = capture;
    *APPEND(capture->streams, capture->stream_count) = stream;
}

static void dismiss(struct stream *stream)
{
    stream->capture = NULL;
    node_set_free(&stream->tail);
}

static void dissolve(struct capture *capture)
{
    struct capture **link = &captures;
    while (*link != capture)
        link = &(*link)->next;
    *link = capture->next;
    for (size_t i = 0; i < capture->stream_count; i++)
        dismiss(capture->streams[i]);
    if (capture->graph)
        graph_destroy(capture->graph);
    free(capture->streams);
    free(capture->shown_tail);
    free(capture);
}

void capture_drop_stream(struct stream *stream)
{
    struct capture *const capture = stream->capture;
    if (capture && capture->streams[0] == stream) {
        dissolve(capture);
    } else if (capture) {
        for (size_t i = 1; i < capture->stream_count; i++)
            if (capture->streams[i] == stream)
                capture->streams[i] = capture->streams[--capture->stream_count];
        dismiss(stream);
    }
}

void capture_abandon_all(void)
{
    while (captures)
        dissolve(captures);
}

cudaError_t capture_add(struct stream *stream, const struct operation *operation)
{
    if (stream->capture->is_invalidated)
        return cudaErrorStreamCaptureInvalidated;
    if (operation->type == cudaGraphNodeTypeGraph)
        return invalidate(stream->capture, cudaErrorStreamCaptureUnsupported,
                          "launches a graph in a stream that is being captured");
    const cudaError_t status = operation_check(operation);
    if (status != cudaSuccess) {
        stream->capture->is_invalidated = operation->type == cudaGraphNodeTypeKernel;
        return status;
    }
    const size_t index = graph_add(stream->capture->graph, operation, &stream->tail);
    node_set_free(&stream->tail);
    node_set_add(&stream->tail, index);
    return cudaSuccess;
}

cudaError_t capture_join(struct stream *stream, uint64_t id, const struct node_set *nodes)
{
    if (id == 0)
        return stream->capture
                   ? invalidate(stream->capture, cudaErrorStreamCaptureIsolation,
                                "makes a captured stream wait for work outside its capture")
                   : cudaSuccess;
    struct capture *const capture = find(id);
    if (!capture)
        return capture_refuse_event(id, true);
    if (stream->kind == STREAM_LEGACY)
        return invalidate(capture, cudaErrorStreamCaptureImplicit,
                          "makes the default stream wait for captured work");
    if (stream->capture && stream->capture != capture)
        return invalidate(stream->capture, cudaErrorStreamCaptureMerge, "would merge two captures");
    if (!stream->capture)
        enlist(capture, stream);
    node_set_add_all(&stream->tail, nodes);
    return cudaSuccess;
}

/* The capture that work in the stream would have to wait for, or NULL. */
static struct capture *implicit_capture(const struct stream *stream)
{
    for (struct capture *capture = captures; capture && stream->kind == STREAM_LEGACY;
         capture = capture->next)
        for (size_t i = 0; i < capture->stream_count; i++)
            if (capture->streams[i]->kind == STREAM_BLOCKING)
                return capture;
    return NULL;
}

cudaError_t capture_check_idle(const struct stream *stream)
{
    if (stream->capture)
        return invalidate(stream->capture, cudaErrorStreamCaptureUnsupported,
                          "waits for a stream that is being captured");
    struct capture *const capture = implicit_capture(stream);
    return capture
               ? invalidate(
                     capture, cudaErrorStreamCaptureImplicit,
                     "uses the default stream while a stream that it waits for is being captured")
               : cudaSuccess;
}

cudaError_t capture_check_none(void)
{
    return captures ? invalidate(captures, cudaErrorStreamCaptureUnsupported,
                                 "waits for the device while a stream is being captured")
                    : cudaSuccess;
}

cudaError_t capture_check_unsafe(void)
{
    for (struct capture *capture = captures; capture && thread_mode != cudaStreamCaptureModeRelaxed;
         capture = capture->next) {
        const bool forbids = pthread_equal(capture->thread, pthread_self())
                                 ? capture->mode != cudaStreamCaptureModeRelaxed
                                 : capture->mode == cudaStreamCaptureModeGlobal &&
                                       thread_mode == cudaStreamCaptureModeGlobal;
        if (forbids)
            return invalidate(capture, cudaErrorStreamCaptureUnsupported,
                              "is not allowed while a stream is being captured");
    }
    return cudaSuccess;
}

cudaError_t capture_refuse_event(uint64_t id, bool invalidates)
{
    struct capture *const capture = find(id);
    return invalidate(invalidates ? capture : NULL,
                      capture ? cudaErrorCapturedEvent : cudaErrorInvalidValue,
                      "is given an event that was last recorded in a capture");
}

cudaError_t capture_begin(struct stream *stream, enum cudaStreamCaptureMode mode)
{
    if (stream->kind == STREAM_LEGACY)
        return call_misuse(cudaErrorStreamCaptureUnsupported,
                           "capture a stream from cudaStreamCreate", "is given the default stream");
    if (stream->capture)
        return call_misuse(cudaErrorIllegalState, NULL,
                           "is given a stream that is already being captured");
    struct capture *const capture = alloc_zeroed(1, sizeof *capture);
    *capture = (struct capture){.id = ++last_id,
                                .graph = graph_new(),
                                .mode = mode,
                                .thread = pthread_self(),
                                .began = call_place(),
                                .next = captures};
    capture->graph->is_lent = capture->graph->is_captured = true;
    captures = capture;
    enlist(capture, stream);
    return cudaSuccess;
}

cudaError_t capture_end(const struct stream *stream, cudaGraph_t *graph)
{
    struct capture *const capture = stream->capture;
    if (graph)
        *graph = NULL;
    if (!capture)
        return call_misuse(cudaErrorIllegalState, NULL,
                           "is given a stream that is not being captured");
    if (capture->streams[0] != stream)
        return invalidate(capture, cudaErrorStreamCaptureUnmatched,
                          "is given another stream than the capture began in");
    if (capture->mode != cudaStreamCaptureModeRelaxed &&
        !pthread_equal(capture->thread, pthread_self()))
        return invalidate(capture, cudaErrorStreamCaptureWrongThread,
                          "is called by another host thread than began the capture");
    cudaError_t status = capture->is_invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
    if (status == cudaSuccess && !graph_ends_in(capture->graph, &stream->tail))
        status = invalidate(capture, cudaErrorStreamCaptureUnjoined,
                            "leaves work in another stream that this one never waited for");
    if (status == cudaSuccess && graph) {
        capture->graph->is_lent = capture->graph->is_captured = false;
        *graph = graph_handle(capture->graph);
        capture->graph = NULL;
    }
    dissolve(capture);
    return status;
}

cudaError_t capture_get_status(const struct stream *stream, enum cudaStreamCaptureStatus *status,
                               unsigned long long *id)
{
    const struct capture *const capture = stream->capture;
    if (implicit_capture(stream))
        return cudaErrorStreamCaptureImplicit;
    if (capture && id)
        *id = capture->id;
    return GIVE(status, !capture                  ? cudaStreamCaptureStatusNone
                        : capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                                  : cudaStreamCaptureStatusActive);
}

cudaError_t capture_get_graph(const struct stream *stream, cudaGraph_t *graph,
                              const cudaGraphNode_t **tail, const cudaGraphEdgeData **edges,
                              size_t *count)
{
    struct capture *const capture = stream->capture;
    if (!capture || capture->is_invalidated)
        return cudaSuccess;
    /* Each edge is of the default kind, which is all zeros. */
    free(capture->shown_tail);
    capture->shown_tail =
        alloc_zeroed(stream->tail.count + 1, sizeof(cudaGraphNode_t) + sizeof **edges);
    for (size_t i = 0; tail && i < stream->tail.count; i++)
        capture->shown_tail[i] = graph_node_handle(capture->graph->nodes[stream->tail.indices[i]]);
    if (graph)
        *graph = graph_handle(capture->graph);
    if (tail)
        *tail = capture->shown_tail;
    if (edges)
        *edges = (const cudaGraphEdgeData *)(capture->shown_tail + stream->tail.count);
    if (count)
        *count = stream->tail.count;
    return cudaSuccess;
}

cudaError_t capture_exchange_mode(enum cudaStreamCaptureMode *mode)
{
    const enum cudaStreamCaptureMode old = thread_mode;
    thread_mode = *mode;
    *mode = old;
    return cudaSuccess;
}
